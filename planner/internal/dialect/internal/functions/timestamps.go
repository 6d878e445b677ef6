package functions

import (
	"fmt"
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

const (
	usualPattern = "string='yyyy-MM-dd HH:mm:ss'"
	clockFields  = "int, int, int, int, int, decimal(16,6)"
)

var timestamps = []function{
	{names: "now current_timestamp", result: "timestamp", sql: "now()"},
	{names: "localtimestamp", result: "timestamp_ntz", sql: "now()"},
	{names: "hour", args: "time", build: func(c *call) expr.Expr {
		if c.Args[0].Type == types.String || c.Args[0].Type == types.Timestamp {
			return c.indexable(types.Int, "hour($1)", types.Timestamp)
		}
		return clockPart("hour($1)")(c)
	}},
	{names: "minute", args: "time", build: clockPart("minute($1)")},
	{names: "second", args: "time", build: clockPart("second($1)")},

	{names: "date_format", args: "time, string", build: func(c *call) expr.Expr {
		return c.indexable(types.String, "date_format($1, $2)", types.Timestamp)
	}},
	{names: "from_unixtime", args: "bigint, " + usualPattern, result: "string", sql: "from_unixtime($1, $2)"},
	{names: "unix_timestamp", build: func(c *call) expr.Expr {
		return c.printedAsItIs(c.invoke("unix_timestamp", c.invoke("current_timestamp")))
	}},
	{names: "unix_timestamp to_unix_timestamp", args: "time, " + usualPattern, build: unixTimestamp},
	{names: "to_timestamp to_timestamp_ltz try_to_timestamp", args: "time", build: func(c *call) expr.Expr {
		return c.indexable(types.Timestamp, "to_timestamp($1)", types.Timestamp)
	}},
	{names: "to_timestamp to_timestamp_ltz try_to_timestamp", args: "numeric", build: fromSeconds},
	{names: "to_timestamp to_timestamp_ltz try_to_timestamp", args: "any, string", build: parsing(types.Timestamp, "spark_to_timestamp($1, $2)")},
	{names: "to_timestamp_ntz", args: "time", build: func(c *call) expr.Expr { return c.Convert(c.Args[0], types.TimestampNTZ) }},
	{names: "to_timestamp_ntz", args: "string!, string", build: parsing(types.TimestampNTZ, "spark_parse_wall_time($1, $2)")},

	{names: "timestamp_seconds", args: "numeric!", build: fromSeconds},
	{names: "timestamp_millis", args: "integral", result: "timestamp", sql: "make_timestamptz(CAST($1 AS BIGINT) * 1000)"},
	{names: "timestamp_micros", args: "integral", result: "timestamp", sql: "make_timestamptz(CAST($1 AS BIGINT))"},
	{names: "unix_seconds", args: "timestamp!", build: sinceEpoch(1_000_000)},
	{names: "unix_millis", args: "timestamp!", build: sinceEpoch(1000)},
	{names: "unix_micros", args: "timestamp!", result: "bigint", sql: "epoch_us($1)"},
	{names: "make_timestamp_ntz", args: clockFields, build: makeWallTime},
	{names: "make_timestamp make_timestamp_ltz", args: clockFields + ", string?", build: func(c *call) expr.Expr {
		if len(c.Args) == 7 {
			return instantIn(makeWallTime(c), c.Args[6])
		}
		return c.Convert(makeWallTime(c), types.Timestamp)
	}},

	// These two take a timestamp for what the clocks show in UTC, whatever the session's zone.
	{names: "from_utc_timestamp", args: "timestamp, string", result: "timestamp", sql: "make_timestamptz(epoch_us(spark_wall_time_in($1, $2)))"},
	{names: "to_utc_timestamp", args: "timestamp, string", result: "timestamp", sql: "spark_instant_in(make_timestamp(epoch_us($1)), $2)"},
	{names: "convert_timezone", args: "string, string, timestamp_ntz", build: func(c *call) expr.Expr {
		return expr.Format(types.TimestampNTZ, "spark_wall_time_in($1, $2)", instantIn(c.Args[2], c.Args[0]), c.Args[1])
	}},
	{names: "convert_timezone", args: "string, timestamp_ntz", build: func(c *call) expr.Expr {
		return c.printedAsItIs(c.invoke("convert_timezone", c.invoke("current_timezone"), c.Args[0], c.Args[1]))
	}},

	{names: "date_trunc", args: "string, timestamp", build: func(c *call) expr.Expr {
		return c.byUnit(c.Args[0], c.Args[1], slices.Concat(dateUnits, clockUnits), c.truncate)
	}},
	{names: "timestampadd", args: "const string, int, time", build: addUnits},
	{names: "timestampdiff", args: "const string, timestamp, timestamp", build: unitsBetween},
}

// onClock returns what the session's clocks show at a time of any type.
func (c *call) onClock(x expr.Expr) expr.Expr { return c.WallTime(c.asTimestamp(x)) }

// asTimestamp leaves a timestamp without a zone as it is.
func (c *call) asTimestamp(x expr.Expr) expr.Expr {
	if x.Type == types.TimestampNTZ {
		return x
	}
	return c.Convert(x, types.Timestamp)
}

func fromSeconds(c *call) expr.Expr { return c.Convert(c.Args[0], types.Timestamp) }

func clockPart(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr { return expr.Typed(types.Int, template, c.onClock(c.Args[0])) }
}

func sinceEpoch(unitMicros int64) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		return expr.FloorDivide(expr.Format(types.BigInt, "epoch_us($1)", c.Args[0]), unitMicros)
	}
}

// unixTimestamp ignores the pattern unless it has text to read. It takes a timestamp without a zone for one in UTC.
func unixTimestamp(c *call) expr.Expr {
	switch x := c.Args[0]; x.Type {
	case types.TimestampNTZ:
		return expr.Format(types.BigInt, "epoch_us($1) // 1000000", x)
	case types.Timestamp:
		return expr.Format(types.BigInt, "spark_unix_timestamp($1)", x)
	case types.Date:
		return expr.Format(types.BigInt, "unix_timestamp($1)", x)
	default:
		return expr.Format(types.BigInt, "spark_unix_timestamp($1, $2)", c.Convert(x, types.String), c.Args[1])
	}
}

// parsing reads text by a pattern, and treats other times as [unixTimestamp] does.
func parsing(result types.Type, template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		switch x := c.Args[0]; {
		case x.Type == types.TimestampNTZ:
			return expr.Format(result, "make_timestamptz(epoch_us($1))", x)
		case x.Type.IsDatetime():
			return c.Convert(x, result)
		default:
			return expr.Format(result, template, c.Convert(x, types.String), c.Args[1])
		}
	}
}

func instantIn(wall, zone expr.Expr) expr.Expr {
	return expr.Format(types.Timestamp, "spark_instant_in($1, $2)", wall, zone)
}

// makeWallTime gives NULL for a field that is out of range. The second 60 is the start of the next minute.
func makeWallTime(c *call) expr.Expr {
	const template = "CASE WHEN $4 BETWEEN 0 AND 23 AND $5 BETWEEN 0 AND 59 AND $6 BETWEEN 0 AND 60 " +
		"THEN make_date($1, $2, $3) + to_microseconds(($4 * 60 + $5) * CAST(60000000 AS BIGINT) + CAST($6 * 1000000 AS BIGINT)) END"
	return c.Try(c.Args[:6], func(v []expr.Expr) expr.Expr { return expr.Format(types.TimestampNTZ, template, v...) })
}

// dateUnits and clockUnits have Spark's names for each unit to truncate to. The first is also DuckDB's.
var (
	dateUnits  = [][]string{{"year", "yyyy", "yy"}, {"quarter"}, {"month", "mm", "mon"}, {"week"}}
	clockUnits = [][]string{{"day", "dd"}, {"hour"}, {"minute"}, {"second"}, {"millisecond"}, {"microsecond"}}
)

// byUnit truncates x to the unit that has a name, and gives NULL for an unknown one.
func (c *call) byUnit(name, x expr.Expr, units [][]string, truncate func(x expr.Expr, unit string) expr.Expr) expr.Expr {
	if name.Known {
		text, _ := name.Str()
		if at := slices.IndexFunc(units, func(names []string) bool { return slices.Contains(names, strings.ToLower(text)) }); at >= 0 {
			return truncate(x, units[at][0])
		}
		return expr.Null(x.Type)
	}
	return c.Let([]expr.Expr{name, x}, func(v []expr.Expr) expr.Expr {
		template, args := "CASE", []expr.Expr{v[0]}
		for _, names := range units {
			args = append(args, truncate(v[1], names[0]))
			template += fmt.Sprintf(" WHEN lower($1) IN ('%s') THEN $%d", strings.Join(names, "', '"), len(args))
		}
		return expr.Format(x.Type, template+" END", args...)
	})
}

func (c *call) truncate(x expr.Expr, unit string) expr.Expr {
	template := "date_trunc('" + unit + "', $1)"
	if c.InUTC() {
		return expr.Format(x.Type, template, x)
	} else if slices.ContainsFunc(dateUnits, func(names []string) bool { return names[0] == unit }) {
		return c.Convert(expr.Format(types.TimestampNTZ, template, c.WallTime(x)), x.Type)
	}
	return c.With(x, func(x expr.Expr) expr.Expr {
		return c.OnClock(x, func(wall expr.Expr) expr.Expr { return expr.Format(wall.Type, template, wall) })
	})
}
