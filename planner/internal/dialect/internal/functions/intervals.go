package functions

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

const (
	secondsField = "decimal(18,6)=0.000000"
	// timeMicros is a template for so many hours, minutes and seconds.
	timeMicros = "(CAST($1 AS BIGINT) * 60 + $2) * 60000000 + CAST(CAST($3 AS DECIMAL(38,6)) * 1000000 AS BIGINT)"
)

var intervals = []function{
	{names: "make_ym_interval", args: "int=0, int=0", result: "interval year to month", sql: "to_months($1 * 12 + $2)"},
	{names: "make_dt_interval", args: "int=0, int=0, int=0, " + secondsField, build: func(c *call) expr.Expr {
		return expr.IntervalOf(types.DayTime, expr.Format(types.BigInt, "$1 * 86400000000 + $2", c.Args[0], expr.Format(types.BigInt, timeMicros, c.Args[1:]...)))
	}},
	{names: "make_interval", args: "int=0, int=0, int=0, int=0, int=0, int=0, " + secondsField, build: makeInterval},
}

// makeInterval gives NULL for an overflow. It refuses a time that would overflow only in Arrow, which counts nanoseconds.
func makeInterval(c *call) expr.Expr {
	micros := expr.Format(types.BigInt, "CASE WHEN abs($1) > 9e15 THEN "+expr.Raise("an interval with over 285 years of hours")+" ELSE $1 END",
		expr.Format(types.BigInt, timeMicros, c.Args[4:]...))
	return c.Try(append(c.Args[:4:4], micros), func(v []expr.Expr) expr.Expr {
		return expr.Format(types.CalendarInterval, "to_months($1 * 12 + $2) + to_days($3 * 7 + $4) + to_microseconds($5)", v...)
	})
}

// unitOf returns the interval that a unit of timestampadd or timestampdiff stands for.
func (c *call) unitOf() expr.Expr {
	name, _ := c.Args[0].Str()
	if strings.EqualFold(name, "quarter") {
		return expr.Interval(expr.IntervalPart{Amount: "3", Unit: "month"})
	} else if strings.EqualFold(name, "dayofyear") && c.Name == "timestampadd" {
		name = "day"
	}
	return expr.Interval(expr.IntervalPart{Amount: "1", Unit: name})
}

// addUnits adds days and more on the clock, and hours and less as time that passes, however many they are.
func addUnits(c *call) expr.Expr {
	unit, x := c.unitOf(), c.asTimestamp(c.Args[2])
	if unit.Type.From > types.Day && x.Type == types.Timestamp {
		return expr.Format(x.Type, "make_timestamptz(epoch_us($1) + $2 * $3)", x, expr.Count(unit), c.Args[1])
	}
	return c.Binary("+", x, c.Binary("*", unit, c.Args[1]))
}

// unitsBetween counts whole units on the clock.
func unitsBetween(c *call) expr.Expr {
	unit, start, end := c.unitOf(), c.WallTime(c.Args[1]), c.WallTime(c.Args[2])
	if unit.Type.Kind != types.YearMonthKind {
		return expr.Format(types.BigInt, "(epoch_us($2) - epoch_us($1)) // $3", start, end, expr.Count(unit)).From(unit)
	}
	return c.Let([]expr.Expr{start, end}, func(v []expr.Expr) expr.Expr {
		// The last day counts only if it reaches the first day's time. A month counts only if it reaches the first's day.
		const lastWholeDay = "CAST($1 AS DATE) + CAST((epoch_us($2) - epoch_us($1)) // 86400000000 AS INTEGER)"
		const months = "((year($2) - year($1)) * 12 * 32 + (month($2) - month($1)) * 32 + day($2) - day($1)) // 32 // $3"
		return expr.Format(types.BigInt, months, v[0], expr.Format(types.Date, lastWholeDay, v...), expr.Count(unit))
	})
}

// fieldNames has the names of each field of extract. The first is that of the function that gives it, if there is one.
var fieldNames = [][]string{
	{"year", "y", "years", "yr", "yrs"}, {"yearofweek"}, {"quarter", "qtr"}, {"month", "mon", "mons", "months"}, {"weekofyear", "week", "w", "weeks"},
	{"day", "d", "days"}, {"dayofweek", "dow"}, {"dayofweek_iso", "dow_iso"}, {"dayofyear", "doy"},
	{"hour", "h", "hours", "hr", "hrs"}, {"minute", "m", "min", "mins", "minutes"}, {"second", "s", "sec", "seconds", "secs"},
}

func extract(c *call) expr.Expr {
	name, _ := c.Args[0].Str()
	x := c.Args[1]
	if c.Name != "date_part" {
		c.text = c.Name + "(" + c.Args[0].Text + " FROM " + x.Text + ")"
	}
	at := slices.IndexFunc(fieldNames, func(names []string) bool { return slices.Contains(names, strings.ToLower(name)) })
	if c.Args[0].IsNull() {
		return expr.Null(types.Double)
	} else if at < 0 {
		return expr.Invalid("%.100q is not a field of a time, such as YEAR, DOW or HOUR", name)
	}
	switch field := fieldNames[at][0]; {
	case x.Type.IsInterval() || x.Type == types.CalendarInterval:
		return c.With(x, func(x expr.Expr) expr.Expr { return intervalField(field, x) })
	case !types.CastsImplicitly(x.Type, types.Date):
		return expr.Invalid("a value of the type %s has no field %s", x.Type.Spark(), name)
	case field == "yearofweek":
		return expr.Typed(types.Int, "isoyear($1)", c.Convert(x, types.Date))
	case field == "dayofweek_iso":
		return expr.Typed(types.Int, "isodow($1)", c.Convert(x, types.Date))
	case field == "second":
		return secondsOfMinute(expr.Format(types.BigInt, "microsecond($1)", c.onClock(x)))
	default:
		return c.invoke(field, x)
	}
}

func secondsOfMinute(micros expr.Expr) expr.Expr {
	return expr.Typed(types.Decimal(8, 6), "CAST($1 % 60000000 AS DECIMAL(8,0)) * 0.000001", micros)
}

func intervalField(field string, x expr.Expr) expr.Expr {
	unit, ok := types.UnitNamed(field)
	if !ok || x.Type.IsInterval() && (unit < x.Type.From || unit > x.Type.To) {
		return expr.Invalid("an %s has no field %s", x.Type, field)
	}
	months, days, micros := expr.CalendarParts(x)
	switch unit {
	case types.Year:
		return expr.Typed(types.Int, "$1 // 12", months)
	case types.Month:
		return expr.Typed(types.TinyInt, "$1 % 12", months)
	case types.Day:
		return expr.Typed(types.Int, "$1 + $2 // 86400000000", days, micros)
	case types.Hour:
		return expr.Typed(types.TinyInt, "$1 // 3600000000 % 24", micros)
	case types.Minute:
		return expr.Typed(types.TinyInt, "$1 // 60000000 % 60", micros)
	}
	return secondsOfMinute(micros)
}
