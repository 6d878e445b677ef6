package syntax

import (
	"cmp"
	"maps"
	"slices"

	"hudiflight/planner/internal/pgfunc"
)

// tableFunction names the one column of a function in FROM after its alias, and makes a row of a scalar function there.
func (t *translator) tableFunction(n node) {
	call := n.child("function")
	call.unqualify()
	name, operands := n.functionName(), call.operands()
	_, isScalar := pgfunc.Function(name, len(operands))
	switch {
	case name == "pg_get_keywords":
		n.become(t.source("pg_catalog.pg_get_keywords"), "alias", "column_name_alias")
		return
	case isScalar || slices.Contains(scalarSources, name):
		call.replaceBy(t.template("unnest([$1])", call))
	case name == "generate_series":
		t.series(operands)
	case name != "unnest":
		call[sourceMark] = true
		return
	}
	if call[sourceMark] = true; len(n.names("column_name_alias")) == 0 && n.text("alias") != "" {
		n["column_name_alias"] = namePath(n.text("alias"))
	} else if n.text("alias") == "" && name != n.functionName() {
		n["alias"], n["column_name_alias"] = name, namePath(name)
	}
}

// series makes instants of the dates that bound a generate_series, and gives its quoted constants a type.
func (t *translator) series(operands []node) {
	if len(operands) != 3 {
		return
	}
	for i, bound := range operands[:2] {
		if _, isString := bound.stringValue(); !isString {
			t.wrap(bound, pgfunc.AsInstant)
		} else if other := operands[1-i]; !other.isValue() {
			t.wrap(bound, "cast_to_type($1, $2)", t.template(pgfunc.AsInstant, t.copyOf(other)))
		}
	}
}

// scalarSources are functions of DuckDB's own that clients select from.
var scalarSources = []string{"version", "current_schema", "current_database", "now"}

// showEmpty lets DuckDB see that a relation has no rows, so that it reads nothing that is joined to it.
func (t *translator) showEmpty(table node) {
	path, empty := table.tablePath(), t.source("(FROM t WHERE false)")
	empty["alias"] = cmp.Or(table.text("alias"), path[len(path)-1])
	inner := maps.Clone(table)
	delete(inner, "column_name_alias")
	empty.child("subquery").child("node")["from_table"] = map[string]any(inner)
	delete(empty, "column_name_alias")
	table.become(empty, "column_name_alias")
}

func (t *translator) findEmptyAliases() {
	t.emptyAliases = map[string]bool{}
	_ = walk(t.query, nil, func(n node, ctes *scope) error { // The visitor never fails.
		if n["class"] != nil || n["query_location"] == nil {
			return nil
		}
		alias, path := fold(n.text("alias")), n.tablePath()
		if alias == "" && len(path) > 0 {
			alias = fold(path[len(path)-1])
		}
		soFar, seen := t.emptyAliases[alias]
		t.emptyAliases[alias] = (soFar || !seen) && len(path) > 0 && n.isReference(ctes) && t.text.isEmpty(path)
		return nil
	})
}

// equatesEmpty reports whether a condition needs a value from a relation without rows, and so is never true.
// DuckDB does not see that from within a subquery, and would read pg_attribute whole for it.
func (t *translator) equatesEmpty(condition node) bool {
	isOfEmpty := func(operand node) bool {
		path := operand.names("column_names")
		return len(path) == 2 && t.emptyAliases[fold(path[0])]
	}
	if condition.text("type") == "CONJUNCTION_AND" {
		return slices.ContainsFunc(condition.children("children"), t.equatesEmpty)
	}
	return condition.text("type") == "COMPARE_EQUAL" && (isOfEmpty(condition.child("left")) || isOfEmpty(condition.child("right")))
}
