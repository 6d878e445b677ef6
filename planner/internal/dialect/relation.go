package dialect

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
)

// A column is a value that has a name in Spark.
type column struct {
	name string
	// qualifier is the table's name or alias, after its database if it has one.
	qualifier []string
	value     expr.Expr
	// hidden is set for a key of USING that has been merged into another. Only a qualified star includes it.
	hidden bool
	// repeated is set if a subquery has selected the same before, which makes its name no more ambiguous.
	repeated bool
}

// A result is a whole query. In its SQL the columns are named by [positionName].
type result struct {
	sql     string
	columns []column
}

// A relation is what may follow FROM, and the columns that it brings into scope. The zero relation is one row without columns.
type relation struct {
	sql     string
	columns []column
	isJoin  bool
}

func positionName(i int) string { return "c" + strconv.Itoa(i+1) }

func namesOf(columns []column) []string {
	return mapped(columns, func(c column) string { return c.name })
}

func valuesOf(columns []column) []expr.Expr {
	return mapped(columns, func(c column) expr.Expr { return c.value })
}

func visible(columns []column) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.hidden })
}

func mapped[From, To any](all []From, each func(From) To) []To {
	results := make([]To, len(all))
	for i, one := range all {
		results[i] = each(one)
	}
	return results
}

func sqlList(values []expr.Expr) string {
	return strings.Join(mapped(values, func(x expr.Expr) string { return x.SQL }), ", ")
}

func firstError(values ...expr.Expr) error { return expr.Expr{}.From(values...).Err }

// selectList names the values by their positions.
func selectList(values []expr.Expr) string {
	var out strings.Builder
	for i, value := range values {
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(value.SQL + " AS " + positionName(i))
	}
	return out.String()
}

// clause returns nothing for an empty body.
func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return " " + keyword + " " + body
}

// project returns some columns of the rows for which a condition holds, if there is one.
func (r relation) project(columns []column, where string) result {
	return result{"SELECT " + selectList(valuesOf(columns)) + clause("FROM", r.sql) + clause("WHERE", where), columns}
}

// under gives the relation's columns a qualifier.
func (r relation) under(qualifier []string) relation {
	for i := range r.columns {
		r.columns[i].qualifier = qualifier
	}
	return r
}

// derive makes a relation of a query.
func (t *translator) derive(r result) relation {
	alias := t.newName("t")
	return relation{sql: "(" + r.sql + ") AS " + alias, columns: columnsUnder(alias, r.columns)}
}

// columnsUnder returns a result's columns as they are seen from outside.
func columnsUnder(alias string, inner []column) []column {
	type identity struct{ name, sql string }
	columns, seen := slices.Clone(inner), make(map[identity]bool, len(inner))
	for i, c := range inner {
		id := identity{c.name, c.value.SQL}
		columns[i].repeated, seen[id] = c.repeated || seen[id] && !c.value.Volatile, true
		columns[i].value = expr.Column(alias+"."+positionName(i), c.name, c.value.Type)
	}
	return columns
}

// aliased returns columns under a table's new name, and under their own if it gives them any.
func aliased(columns []column, alias ast.Alias) ([]column, error) {
	columns = visible(columns)
	if alias.Columns != nil && len(alias.Columns) != len(columns) {
		return nil, fault.Invalid("%d names are given for the columns of %s, which has %d", len(alias.Columns), alias.Name, len(columns))
	}
	qualifier := []string{alias.Name}
	for i := range columns {
		if columns[i].qualifier = qualifier; alias.Columns != nil {
			columns[i].name, columns[i].repeated = alias.Columns[i], false
		}
	}
	return columns, nil
}
