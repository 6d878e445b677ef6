package dialect

import (
	"slices"
	"strconv"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

// generators make several rows of each row of one subquery. Each is an unnest in a further select list, which
// DuckDB streams in order and moves filters through, unlike a lateral join. All those layers have the subquery's
// alias, so its columns keep their SQL.
type generators struct {
	alias string
	// arrays have a struct for each row.
	arrays []expr.Expr
}

func isGenerator(item ast.Item) bool {
	call, ok := item.Value.(*ast.Call)
	if !ok {
		return false
	}
	kind, _ := functions.KindOf(call.Name)
	return kind == functions.Generator
}

// startGenerating makes one subquery of the rows of a FROM for which a condition holds.
func (t *translator) startGenerating(from relation, where string) (generators, relation) {
	inner := from.project(from.columns, where)
	if len(from.columns) == 0 {
		inner = from.project([]column{{value: expr.Int(1)}}, where)
	}
	alias := t.newName("t")
	return generators{alias: alias}, relation{sql: "(" + inner.sql + ") AS " + alias, columns: columnsUnder(alias, from.columns)}
}

// add returns the columns of a call, under the given names if there are any. An outer one has a row of NULLs in place of no rows.
func (g *generators) add(s scope, call *ast.Call, outer bool, names []string) ([]column, error) {
	array := s.buildCall(call, nil)
	if outer {
		array = expr.Format(array.Type, "CASE WHEN len($1) > 0 THEN $1 ELSE [$2] END", array, expr.Null(array.Type.Element()))
	}
	if array.Err != nil {
		return nil, array.Err
	} else if array.Window {
		return nil, unsupported("a window function within %s", call.Name)
	}
	columns := g.addArray(s, array)
	if names != nil && len(names) != len(columns) {
		return nil, fault.Invalid("%s gives %d columns here, and has %d aliases", call.Name, len(columns), len(names))
	}
	for i, name := range names {
		columns[i].name = name
	}
	return columns, firstError(valuesOf(columns)...)
}

func (g *generators) addArray(s scope, array expr.Expr) []column {
	element := expr.Column(g.alias+"."+generatedName(len(g.arrays)), "", array.Type.Element())
	g.arrays = append(g.arrays, array)
	s.generators++
	return mapped(element.Type.Fields(), func(field types.Field) column {
		value := s.env.Field(element, field.Name)
		return column{name: field.Name, value: expr.Column(value.SQL, field.Name, field.Type).From(value)}
	})
}

func generatedName(i int) string { return "g" + strconv.Itoa(i+1) }

// over returns what follows FROM, given the subquery with its alias.
func (g *generators) over(from string) string {
	for i, array := range g.arrays {
		from = "(SELECT *, unnest(" + array.SQL + ") AS " + generatedName(i) + " FROM " + from + ") AS " + g.alias
	}
	return from
}

func (s scope) lateralView(n *ast.LateralView) (relation, error) {
	input, err := s.relation(n.Input)
	if err != nil {
		return relation{}, err
	}
	generated, input := s.startGenerating(input, "")
	columns, err := generated.add(s.over(input.columns), n.Generator, n.Outer, n.Alias.Columns)
	if err != nil {
		return relation{}, err
	}
	for i := range columns {
		columns[i].qualifier = []string{n.Alias.Name}
	}
	r := relation{sql: generated.over(input.sql), columns: slices.Concat(input.columns, columns)}
	return r, s.spend(r.sql)
}
