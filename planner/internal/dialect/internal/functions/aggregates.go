package functions

import (
	"fmt"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var aggregates = []function{
	{names: "count", args: "any, any...", build: count},
	{names: "count_if", args: "boolean", build: func(c *call) expr.Expr { return c.aggregateWhere(types.BigInt, "count($1)", "$1", c.Args[0]) }},
	{names: "sum try_sum", args: "numeric", build: sum},
	{names: "sum try_sum", args: "interval", build: func(c *call) expr.Expr {
		return c.intervalTotal(c.Args[0].Type, func(total, _ expr.Expr) expr.Expr { return total })
	}},
	{names: "avg mean try_avg", args: "numeric", build: func(c *call) expr.Expr { return c.average(c.Args[0]) }},
	{names: "avg mean try_avg", args: "interval", build: func(c *call) expr.Expr {
		return c.intervalTotal(widestInterval(c.Args[0].Type), func(total, count expr.Expr) expr.Expr { return c.Binary("/", total, count) })
	}},
	{names: "sum try_sum avg mean try_avg", args: "timestamp!", build: func(c *call) expr.Expr {
		seconds := c.Convert(c.Args[0], types.Double)
		if c.Args = []expr.Expr{seconds}; strings.HasSuffix(c.Name, "sum") {
			return sum(c)
		}
		return c.average(seconds)
	}},
	{names: "min max", args: "ordered", build: func(c *call) expr.Expr {
		if x := c.Args[0]; x.Type.IsNested() {
			return c.aggregate(x.Type, "arg_"+c.Name+"($1, $2)", x, c.SortKey(x))
		}
		return c.aggregate(c.Args[0].Type, c.Name+"($1)", c.Args[0])
	}},
	{names: "min_by max_by", args: "any, ordered", build: func(c *call) expr.Expr {
		return c.aggregate(c.Args[0].Type, "arg_"+c.Name[:3]+"_null($1, $2)", c.Args[0], c.SortKey(c.Args[1]))
	}},
	{names: "first first_value any_value", args: "any, const boolean!=false", build: edge("first")},
	{names: "last last_value", args: "any, const boolean!=false", build: edge("last")},
	{names: "mode", args: "ordered", result: "$1", sql: "mode($1)"},
	{names: "collect_list array_agg", args: "any", build: collect("$1"), shown: "collect_list"},
	{names: "collect_set", args: "ordered", build: collect("list_sort(list_distinct($1))")},
	{names: "bool_and every", args: "boolean", result: "boolean", sql: "bool_and($1)"},
	{names: "bool_or any some", args: "boolean", result: "boolean", sql: "bool_or($1)"},
	{names: "bit_and", args: "integral", result: "$1", sql: "bit_and($1)"},
	{names: "bit_or", args: "integral", result: "$1", sql: "bit_or($1)"},
	{names: "bit_xor", args: "integral", result: "$1", sql: "bit_xor($1)"},
}

// count counts the rows in which no argument is NULL.
func count(c *call) expr.Expr {
	switch first := c.Args[0]; {
	case len(c.Args) > 1:
		return c.aggregateWhere(types.BigInt, "count(row($*))", allPresent(len(c.Args)), c.Args...)
	case first.Known && !first.IsNull() && !c.Distinct:
		return c.aggregate(types.BigInt, "count(*)")
	}
	return c.aggregate(types.BigInt, "count($1)", c.Args[0])
}

// allPresent returns a template for the condition that none of so many arguments is NULL.
func allPresent(args int) string {
	tests := make([]string, args)
	for i := range tests {
		tests[i] = fmt.Sprintf("$%d IS NOT NULL", i+1)
	}
	return strings.Join(tests, " AND ")
}

// sum of integers raises an error where Spark's wraps around.
func sum(c *call) expr.Expr {
	x := c.Args[0]
	switch {
	case x.Type.Kind == types.DecimalKind:
		return c.decimalSum(x)
	case x.Type.IsFloating(): // Spark starts from 0, and so never gives -0.
		return expr.Format(types.Double, "$1 + 0e0", c.aggregate(types.Double, "sum($1)", c.Convert(x, types.Double)))
	case c.Name == "try_sum":
		return expr.Format(types.BigInt, "TRY_CAST($1 AS BIGINT)", c.aggregate(types.BigInt, "sum($1)", x))
	}
	return c.aggregate(types.BigInt, "sum($1)", x).As(types.BigInt)
}

// decimalSum has ten more digits, and is NULL if it needs more than those. Past 38 digits DuckDB raises an error.
func (c *call) decimalSum(x expr.Expr) expr.Expr {
	total := c.aggregate(types.Decimal(types.MaxPrecision, x.Type.Scale), "sum($1)", x)
	return c.Convert(total, types.Decimal(x.Type.Precision+10, x.Type.Scale))
}

func (c *call) average(x expr.Expr) expr.Expr {
	if x.Type.IsIntegral() {
		return c.aggregate(types.Double, "avg($1)", x)
	} else if x.Type.IsFloating() {
		return c.aggregate(types.Double, "avg($1)", c.Convert(x, types.Double))
	}
	result, count := types.Decimal(x.Type.Precision+4, x.Type.Scale+4), c.aggregate(types.BigInt, "count($1)", x)
	if result.Precision > 15 {
		return c.Quotient(c.decimalSum(x), count.As(types.Decimal(18, 0)), result)
	}
	// Spark averages short decimals as doubles, which decides how a tie is rounded.
	template := fmt.Sprintf("round(CAST($1 AS DOUBLE) * 1e%d) / $2 / 1e%[1]d", x.Type.Scale)
	return c.Convert(expr.Format(types.Double, template, c.aggregate(x.Type, "sum($1)", x), count), result)
}

func widestInterval(t types.Type) types.Type {
	if t.Kind == types.YearMonthKind {
		return types.YearMonth
	}
	return types.DayTime
}

// intervalTotal finishes the sum and the count of some intervals. An overflow is an error, but NULL for try_sum and try_avg.
func (c *call) intervalTotal(result types.Type, finish func(total, count expr.Expr) expr.Expr) expr.Expr {
	parts := []expr.Expr{c.aggregate(types.BigInt, "sum($1)", expr.Count(c.Args[0])), c.aggregate(types.BigInt, "count($1)", c.Args[0])}
	body := func(v []expr.Expr) expr.Expr { return finish(expr.IntervalOf(result, v[0]), v[1]) }
	if strings.HasPrefix(c.Name, "try_") {
		return c.Try(parts, body)
	}
	return body(parts)
}

// edge gives the first or the last value.
func edge(side string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		x := c.Args[0]
		if c.text = c.Name + "(" + c.distinctText() + x.Text + ")"; c.IgnoreNulls && c.Name != "any_value" {
			c.text = side + "(" + x.Text + ")"
		}
		switch c.IgnoreNulls = c.IgnoreNulls || c.Args[1].Value == true; {
		case c.Over != nil:
			return c.aggregate(x.Type, side+"_value($1"+c.nullTreatment()+")", x)
		case c.IgnoreNulls:
			return c.aggregateWhere(x.Type, side+"($1)", "$1 IS NOT NULL", x)
		}
		return c.aggregate(x.Type, side+"($1)", x)
	}
}

// collect applies a template to the list of the values that are not NULL.
func collect(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		result := types.Array(c.Args[0].Type)
		return expr.Typed(result, "coalesce("+template+", [])", c.aggregateWhere(result, "list($1)", "$1 IS NOT NULL", c.Args[0]))
	}
}
