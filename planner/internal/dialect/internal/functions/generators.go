package functions

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var generators = []function{
	{names: "explode explode_outer posexplode posexplode_outer", args: "array", build: explode},
	{names: "explode explode_outer posexplode posexplode_outer", args: "map", build: explode},
	{names: "inline inline_outer", args: "array", build: func(c *call) expr.Expr {
		if c.Args[0].Type.Element().Kind != types.StructKind {
			return expr.Invalid("%s takes an array of structs, and not %s", c.Name, c.Args[0].Type.Spark())
		}
		return c.outerIfNamedSo(c.Args[0])
	}},
	{names: "stack", args: "const int!, any, any...", build: stack},
	{names: "json_tuple", args: "string!, string!, string!...", build: func(c *call) expr.Expr {
		return c.Let(c.Args, func(args []expr.Expr) expr.Expr {
			members := mapped(args[1:], func(name expr.Expr) expr.Expr {
				return expr.Format(types.String, "spark_json_member($*)", args[0], name)
			})
			return arrayOf(expr.Struct(numberedNames("c", len(members)), members))
		})
	}},
}

func explode(c *call) expr.Expr {
	items, names, columns := c.Args[0], []string{"col"}, func(item expr.Expr) []expr.Expr { return []expr.Expr{item} }
	if items.Type.Kind == types.MapKind {
		items, names, columns = mapEntries(items), []string{"key", "value"}, fieldsOf
	}
	row := c.Function([]types.Type{items.Type.Element(), types.BigInt}, func(v []expr.Expr) expr.Expr {
		if strings.HasPrefix(c.Name, "pos") {
			return expr.Struct(slices.Insert(names, 0, "pos"), slices.Insert(columns(v[0]), 0, expr.Typed(types.Int, "$1 - 1", v[1])))
		}
		return expr.Struct(names, columns(v[0]))
	})
	return c.outerIfNamedSo(expr.Format(types.Array(row.Type), "list_transform($*)", items, row))
}

// outerIfNamedSo puts a row of NULLs in place of none.
func (c *call) outerIfNamedSo(rows expr.Expr) expr.Expr {
	if !strings.HasSuffix(c.Name, "_outer") {
		return expr.Format(rows.Type, "$1", rows)
	}
	return expr.Typed(rows.Type, "CASE WHEN len($1) > 0 THEN $1 ELSE [NULL] END", rows)
}

// stack deals its values out into rows, and fills the last ones with NULLs.
func stack(c *call) expr.Expr {
	const maxRows = 1000 // DuckDB's memory grows faster than a list that is written out.
	count, _ := c.Args[0].Int()
	if count < 1 || count > maxRows {
		return expr.Invalid("stack makes from 1 to %d rows, and not %s", maxRows, c.Args[0].Text)
	}
	height, values := int(count), c.Args[1:]
	width := (len(values) + height - 1) / height
	values = slices.Concat(values, slices.Repeat([]expr.Expr{expr.Null(types.Null)}, width*height-len(values)))
	rows := slices.Collect(slices.Chunk(values, width))
	for i := range width {
		column := c.Unify("a column of stack", mapped(rows, func(row []expr.Expr) expr.Expr { return row[i] })...)
		for j, row := range rows {
			row[i] = column[j]
		}
	}
	return arrayOf(mapped(rows, func(row []expr.Expr) expr.Expr { return expr.Struct(numberedNames("col", width), row) })...)
}

func numberedNames(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}
