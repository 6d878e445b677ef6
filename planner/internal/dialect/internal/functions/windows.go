package functions

import (
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var windows = []function{
	{names: "row_number", result: "int", sql: "row_number()"},
	{names: "rank dense_rank", args: "any...", build: ranking(types.Int)},
	{names: "percent_rank", args: "any...", build: ranking(types.Double)},
	{names: "cume_dist", result: "double", sql: "cume_dist()"},
	{names: "ntile", args: "const int!=1", result: "int", sql: "ntile($1)"},
	{names: "lag lead", args: "any, const int=1, any=NULL", build: neighbour},
	{names: "nth_value", args: "any, const int", build: nthValue},
}

// ranking ignores its arguments, as Spark does.
func ranking(result types.Type) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		c.text = strings.ToUpper(c.Name) + "()"
		return c.aggregate(result, c.Name+"()").As(result)
	}
}

func (c *call) nullTreatment() string {
	if c.IgnoreNulls {
		return " IGNORE NULLS"
	}
	return ""
}

func neighbour(c *call) expr.Expr {
	x, offset, fallback := c.Args[0], c.Args[1], c.Args[2]
	if offset.IsNull() || !types.CastsImplicitly(fallback.Type, x.Type) {
		return expr.Invalid("%s takes an offset that is not NULL, and a default of the type %s", c.Name, x.Type.Spark())
	}
	return c.aggregate(x.Type, c.Name+"($1, $2, $3"+c.nullTreatment()+")", x, offset, c.Convert(fallback, x.Type))
}

func nthValue(c *call) expr.Expr {
	if n, _ := c.Args[1].Int(); n < 1 {
		return expr.Invalid("nth_value counts from 1")
	}
	c.text = "nth_value(" + expr.Texts(c.Args) + ")" + strings.ToLower(c.nullTreatment())
	return c.aggregate(c.Args[0].Type, "nth_value($1, $2"+c.nullTreatment()+")", c.Args...)
}
