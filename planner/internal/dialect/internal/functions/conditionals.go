package functions

import (
	"strings"
	"unicode/utf8"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var conditionals = []function{
	{names: "coalesce", args: "T, T...", build: coalesce},
	{names: "nvl ifnull", args: "T, T", build: coalesce},
	{names: "nvl2", args: "any, T, T", build: func(c *call) expr.Expr {
		return expr.Format(c.Args[1].Type, "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END", c.Args...)
	}},
	{names: "if", args: "boolean, T, T", build: func(c *call) expr.Expr {
		c.text = "(IF(" + expr.Texts(c.Args) + "))"
		return expr.Format(c.Args[1].Type, "CASE WHEN $1 THEN $2 ELSE $3 END", c.Args...)
	}},
	{names: "nullif", args: "any, any", build: func(c *call) expr.Expr {
		return c.Let(c.Args, func(v []expr.Expr) expr.Expr {
			return expr.Format(v[0].Type, "CASE WHEN $1 THEN NULL ELSE $2 END", c.Binary("=", v[0], v[1]), v[0])
		})
	}},
	{names: "nanvl", args: "double, double", result: "$1", sql: unlessNaN},
	{names: "nanvl", args: "float, float", result: "$1", sql: unlessNaN},
	{names: "nanvl", args: "float, void", result: "$1", sql: unlessNaN},
	{names: "greatest least", args: "ordered, ordered, ordered...", build: extreme},

	{names: "isnull", args: "any", build: func(c *call) expr.Expr { return c.printedAsItIs(c.Is(c.Args[0], false, "NULL")) }},
	{names: "isnotnull", args: "any", build: func(c *call) expr.Expr { return c.printedAsItIs(c.Is(c.Args[0], true, "NULL")) }},
	{names: "isnan", args: "double", result: "boolean", sql: "coalesce(isnan($1), false)"},
	{names: "equal_null", args: "any, any", build: func(c *call) expr.Expr { return c.Binary("<=>", c.Args[0], c.Args[1]) }},
	{names: "like ilike", args: `string, string, const string='\'`, build: like},
}

var conversions = []function{
	{names: "boolean tinyint smallint int bigint float double decimal string binary date timestamp", args: "any", build: func(c *call) expr.Expr {
		return c.printedAsItIs(c.Convert(c.Args[0], mustParse(c.Name)))
	}},
}

var session = []function{
	{names: "current_user user", result: "string", sql: `"current_user"()`, shown: "current_user"},
	{names: "current_database current_schema", result: "string", sql: `coalesce(nullif("current_schema"(), 'main'), 'default')`, shown: "current_database"},
	{names: "current_claim", args: "string", result: "string", sql: "current_claim($1)"}, // It is flightd's own.
	{names: "current_catalog", result: "string", sql: "'spark_catalog'"},
	{names: "current_timezone", result: "string", sql: "current_timezone()"},
}

const unlessNaN = "CASE WHEN isnan($1) THEN $2 ELSE $1 END"

func coalesce(c *call) expr.Expr { return expr.Format(c.Args[0].Type, "coalesce($*)", c.Args...) }

// extreme is greatest or least. Both skip NULLs, as DuckDB's do.
func extreme(c *call) expr.Expr {
	common, ok := types.Wider(expr.TypesOf(c.Args)...)
	if !ok {
		return expr.Invalid("%s needs values of one type, and has %s", c.Name, expr.TypeNames(c.Args))
	}
	args := c.ConvertAll(c.Args, common)
	if !common.IsNested() {
		return expr.Typed(common, c.Name+"($*)", args...)
	}
	for i, arg := range args {
		args[i] = c.With(arg, func(x expr.Expr) expr.Expr {
			return unlessNull(expr.Struct([]string{"key", "value"}, []expr.Expr{c.SortKey(x), x}), x)
		})
	}
	return expr.FieldAt(expr.Format(args[0].Type, c.Name+"($*)", args...), 1)
}

func like(c *call) expr.Expr {
	escape, _ := c.Args[2].Str()
	if utf8.RuneCountInString(escape) != 1 {
		return expr.Invalid("the escape of %s is one character", c.Name)
	}
	return c.printedAsItIs(c.Like(c.Args[0], c.Args[1], []rune(escape)[0], strings.HasPrefix(c.Name, "i")))
}
