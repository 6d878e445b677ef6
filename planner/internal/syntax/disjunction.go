package syntax

import (
	"maps"
	"slices"
	"strings"
)

// longOr is the number of terms from which an OR is kept from DuckDB's factoring.
const longOr = 50

// wrapLongOrs writes each long OR in the WHERE of a SELECT as CASE WHEN ... THEN true ELSE false END, which selects
// the same rows. From (a = 1 AND b = 2) OR (a = 3 AND b = 4), DuckDB would derive a = 1 OR a = 3, in time that grows
// with the square of the terms. It does that only where the OR is a whole condition.
//
// What it derives is of use if a and b belong to two sides of a join, so an OR that may span tables is left alone.
func wrapLongOrs(query node, ctes *scope) {
	if query.text("type") != "SELECT_NODE" {
		return
	}
	conditions := []node{query.child("where_clause")}
	if conditions[0].text("type") == "CONJUNCTION_AND" {
		conditions = conditions[0].children("children")
	}
	for _, condition := range conditions {
		if condition.text("type") != "CONJUNCTION_OR" || len(condition.children("children")) < longOr {
			continue
		}
		tables := qualifiers(condition)
		if len(tables) == 1 && (tables[0] != "" || query.child("from_table").isReference(ctes)) {
			check := map[string]any{"when_expr": map[string]any(maps.Clone(condition)), "then_expr": booleanNode("true")}
			condition.become(node{"class": "CASE", "type": "CASE_EXPR", "case_checks": []any{check}, "else_expr": booleanNode("false")})
		}
	}
}

// qualifiers returns what precedes the names of an expression's columns: "t" for t.a, and "" for a.
func qualifiers(expression node) []string {
	found := map[string]bool{}
	visitAll(expression, func(n node) {
		if path := n.names("column_names"); n.text("class") == "COLUMN_REF" {
			found[fold(strings.Join(path[:len(path)-1], "."))] = true
		}
	})
	return slices.Collect(maps.Keys(found))
}

func booleanNode(text string) map[string]any {
	return map[string]any{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": map[string]any{"kind": "BOOLEAN", "text": text}}
}
