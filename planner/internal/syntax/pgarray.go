package syntax

import (
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pgfunc"
)

// anyElement makes x IN (a, b) of x = ANY(ARRAY[a, b]) and of x = ANY('{a,b}'). As a subquery it would prune less.
// With any other array, the answer is null if the array is, where DuckDB would take that for an empty one.
func (t *translator) anyElement(n node, isFilter bool) {
	items := n.child("subquery").child("node").children("select_list")
	if n.text("subquery_type") != "ANY" || len(items) != 1 || items[0].text("function_name") != "unnest" || items[0].position() >= 0 {
		return
	}
	array := items[0].operands()[0]
	if text, ok := array.stringValue(); ok {
		array.replaceBy(t.arrayOf(text))
	}
	if elements := array.children("children"); n.text("comparison_type") == "COMPARE_EQUAL" && array.text("type") == "ARRAY_CONSTRUCTOR" && len(elements) > 0 {
		n.replaceBy(node{"class": "OPERATOR", "type": "COMPARE_IN", "children": asList(append([]node{n.child("child")}, elements...))})
		t.readQuoted(n, true)
	} else if !isFilter && array.text("type") != "ARRAY_CONSTRUCTOR" {
		t.wrap(n, "CASE WHEN $2 IS NOT NULL THEN $1 END", t.copyOf(array))
	}
}

// arrayOf returns ARRAY['a', 'b'] for {a,b}.
func (t *translator) arrayOf(text string) node {
	texts, ok := pgfunc.ParseArray(text)
	if !ok {
		t.fail(fault.Invalid("%q is not an array of one dimension, such as '{1,2}'", text))
	}
	elements := make([]node, len(texts))
	for i, element := range texts {
		if elements[i] = t.template("NULL"); element != nil {
			elements[i] = stringNode(*element)
		}
	}
	return arrayNode(elements)
}

func arrayNode(elements []node) node {
	return node{"class": "OPERATOR", "type": "ARRAY_CONSTRUCTOR", "children": asList(elements)}
}

// isArray reports whether an expression is written as one.
func isArray(n node) bool { return n.text("type") == "ARRAY_CONSTRUCTOR" || n.typeName() == "list" }

// subscripts makes a negative one lie before the array's start, where DuckDB would count from its end.
func (t *translator) subscripts(n node) {
	for _, subscript := range n.children("children")[1:] {
		isOmitted := subscript.text("function_name") == "list_value"
		if literal := subscript.child("literal"); !isOmitted && (literal == nil || literal.text("kind") == "INTEGER" && strings.HasPrefix(literal.text("text"), "-")) {
			t.wrap(subscript, "postgres_subscript($1)")
		}
	}
}
