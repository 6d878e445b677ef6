package functions

import (
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A shift counts only the low five or six bits of its distance, as in Java.
var bits = []function{
	{names: "shiftleft", args: "int, int", build: wrapping("CAST($1 AS BIGINT) * (CAST(1 AS BIGINT) << ($2 & 31))")},
	{names: "shiftleft", args: "bigint, int", build: wrapping("CAST($1 AS HUGEINT) * (CAST(1 AS HUGEINT) << ($2 & 63))")},
	{names: "shiftright", args: "int, int", result: "$1", sql: "$1 >> ($2 & 31)"},
	{names: "shiftright", args: "bigint, int", result: "$1", sql: "$1 >> ($2 & 63)"},
	{names: "shiftrightunsigned", args: "int, int", build: wrapping("($1 & 4294967295) >> ($2 & 31)")},
	{names: "shiftrightunsigned", args: "bigint, int", build: wrapping("($1 & 18446744073709551615) >> ($2 & 63)")},
	{names: "bit_count", args: "integral", result: "int", sql: "bit_count(CAST($1 AS BIGINT))"},
	{names: "bit_count", args: "boolean", result: "int", sql: "$1"},
	{names: "bit_get getbit", args: "integral, int", build: bitAt, strict: true},
}

// wrapping keeps as many low bits of a template's result as the first argument has.
func wrapping(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		return expr.Wrap(expr.Format(types.BigInt, template, c.Args...), c.Args[0].Type)
	}
}

func bitAt(c *call) expr.Expr {
	const template = "CASE WHEN $2 >= 0 AND $2 < $3 THEN (CAST($1 AS BIGINT) >> $2) & 1 ELSE error('the position of a bit is outside its number') END"
	return expr.Typed(types.TinyInt, template, c.Args[0], c.Args[1], expr.Int(c.Args[0].Type.Bits()))
}
