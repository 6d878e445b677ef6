package functions

import (
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var miscellany = []function{
	{names: "typeof", args: "any", build: func(c *call) expr.Expr {
		name := expr.String(c.Args[0].Type.String())
		if c.Args[0].Aggregate { // It still makes the query one of groups.
			return expr.Format(types.String, "$1", name, c.Args[0])
		}
		return name
	}},
	{names: "raise_error", args: "string", result: "void", sql: "error(coalesce($1, 'NULL'))"},
	{names: "assert_true", args: "boolean, string?", build: func(c *call) expr.Expr {
		if len(c.Args) == 1 {
			c.Args = append(c.Args, expr.String("'"+c.Args[0].Text+"' is not true!"))
			c.text = "assert_true(" + expr.Texts(c.Args) + ")"
		}
		return expr.Typed(types.Null, "CASE WHEN $1 THEN NULL ELSE error(coalesce($2, 'NULL')) END", c.Args...)
	}},
	{names: "uuid", result: "string", sql: "uuid()", volatile: true},

	// A bitmap holds 32,768 bits.
	{names: "bitmap_bucket_number", args: "bigint", result: "bigint", sql: "CASE WHEN $1 > 0 THEN 1 + ($1 - 1) // 32768 ELSE $1 // 32768 END"},
	{names: "bitmap_bit_position", args: "bigint", result: "bigint", sql: "CASE WHEN $1 > 0 THEN ($1 - 1) % 32768 ELSE -($1 % 32768) END"},
	{names: "bitmap_count", args: "binary!", result: "bigint", sql: "CASE WHEN octet_length($1) = 0 THEN 0 ELSE bit_count(CAST($1 AS BIT)) END"},
}
