package functions

import (
	"fmt"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var dates = []function{
	{names: "current_date curdate", result: "date", sql: "today()", shown: "current_date"},
	{names: "to_date", args: "datetime!", build: toDate},
	{names: "to_date", args: "string", build: toDate},
	{names: "to_date", args: "any, string", build: func(c *call) expr.Expr {
		if c.Args[0].Type.IsDatetime() {
			return c.Convert(c.invoke("to_timestamp", c.Args...), types.Date)
		}
		return expr.Format(types.Date, "spark_to_date($1, $2)", c.Convert(c.Args[0], types.String), c.Args[1])
	}},
	{names: "make_date", args: "int, int, int", build: func(c *call) expr.Expr {
		return c.Try(c.Args, func(v []expr.Expr) expr.Expr { return expr.Format(types.Date, "make_date($*)", v...) })
	}},
	{names: "date_from_unix_date", args: "int", result: "date", sql: "DATE '1970-01-01' + $1"},
	{names: "unix_date", args: "date!", result: "int", sql: "$1 - DATE '1970-01-01'"},

	{names: "year", args: "time", build: func(c *call) expr.Expr {
		if x := c.Args[0]; x.Type == types.Timestamp { // DuckDB counts an instant's year within its era.
			return expr.Typed(types.Int, "year($1)", c.Convert(x, types.Date))
		}
		return datePart("year($1)")(c)
	}},
	{names: "month", args: "time", build: datePart("month($1)")},
	{names: "day dayofmonth", args: "time", build: datePart("day($1)")},
	{names: "quarter", args: "date", result: "int", sql: "quarter($1)"},
	{names: "dayofyear", args: "date", result: "int", sql: "dayofyear($1)"},
	{names: "dayofweek", args: "date", result: "int", sql: "dayofweek($1) + 1"},
	{names: "weekday", args: "date", result: "int", sql: "isodow($1) - 1"},
	{names: "weekofyear", args: "date", result: "int", sql: "week($1)"},
	{names: "extract date_part datepart", args: "const string, any", build: extract},

	{names: "date_add dateadd", args: "time, any", build: addDays("$1 + $2", "dateadd($1, $2)"), shown: "date_add"},
	{names: "date_sub", args: "time, any", build: addDays("$1 - $2", "date_sub($1, $2)")},
	{names: "datediff date_diff", args: "date, date", result: "int", sql: "$1 - $2"},
	{names: "add_months", args: "date, int", result: "date", sql: "$1 + to_months($2)"},
	{names: "months_between", args: "timestamp, timestamp, boolean=true", build: monthsBetween, strict: true},
	{names: "last_day", args: "date", result: "date", sql: "last_day($1)"},
	{names: "next_day", args: "date, string", result: "date", sql: "$1 + CAST((" + weekdayNumber() + " - isodow($1) + 6) % 7 + 1 AS INTEGER)"},
	{names: "trunc", args: "date, string", build: func(c *call) expr.Expr {
		return c.byUnit(c.Args[1], c.Args[0], dateUnits, func(day expr.Expr, unit string) expr.Expr {
			return expr.Typed(types.Date, "date_trunc('"+unit+"', $1)", day)
		})
	}},
}

// indexable fills a template that is written as in the default dialect, where an expression index knows it.
// It reads a column of text or of times as it is. Any other first argument is converted.
func (c *call) indexable(result types.Type, template string, to types.Type) expr.Expr {
	args := append([]expr.Expr{}, c.Args...)
	if x := args[0]; !x.Varies || x.Type != types.String && !x.Type.IsDatetime() {
		args[0] = c.Convert(x, to)
	}
	if len(args) == 1 && args[0].Type == result {
		return args[0]
	}
	return expr.Typed(result, template, args...)
}

func toDate(c *call) expr.Expr { return c.indexable(types.Date, "to_date($1)", types.Date) }

func datePart(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr { return c.indexable(types.Int, template, types.Date) }
}

func addDays(toDate, toOther string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		days := c.Args[1]
		if _, isText := days.Str(); isText {
			days = c.TryCast(days, types.Int)
		}
		if days.IsNull() && !c.Args[1].IsNull() || days.Type != types.Null && (!days.Type.IsIntegral() || days.Type == types.BigInt) {
			return expr.Invalid("%s takes a number of days that is an INT, which %.100s is not", c.Name, c.Args[1].Text)
		}
		c.Args = []expr.Expr{c.Args[0], c.Convert(days, types.Int)}
		if c.Args[0].Type == types.Date {
			return expr.Format(types.Date, toDate, c.Args...)
		}
		return c.indexable(types.Date, toOther, types.Date)
	}
}

// weekdayNumber returns a template for the ISO number of the day that $2 names.
func weekdayNumber() string {
	template := "CASE upper($2)"
	for i, day := range strings.Fields("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY") {
		template += fmt.Sprintf(" WHEN '%s' THEN %d WHEN '%s' THEN %[2]d WHEN '%[4]s' THEN %[2]d", day[:2], i+1, day[:3], day)
	}
	return template + " END"
}

// monthsBetween counts whole months between equal or last days of two months. Otherwise a month has 31 days.
func monthsBetween(c *call) expr.Expr {
	end, start := c.Args[0], c.Args[1]
	endDay, startDay := c.Convert(end, types.Date), c.Convert(start, types.Date)
	secondsInto := func(instant, day expr.Expr) expr.Expr {
		return expr.Format(types.BigInt, "(epoch_us($1) - epoch_us($2)) // 1000000", instant, c.Convert(day, types.Timestamp))
	}
	const template = "(year($1) - year($2)) * 12 + month($1) - month($2) + CASE WHEN day($1) = day($2) OR $1 = last_day($1) AND $2 = last_day($2) " +
		"THEN 0e0 ELSE ((day($1) - day($2)) * 86400 + $3 - $4) / (31 * 86400e0) END"
	months := expr.Format(types.Double, template, endDay, startDay, secondsInto(end, endDay), secondsInto(start, startDay))
	return expr.Format(types.Double, "CASE WHEN $2 THEN floor($1 * 1e8 + 0.5) / 1e8 ELSE $1 END", months, c.Args[2])
}
