package syntax

import "hudiflight/planner/internal/pgfunc"

// rowTemplates join the test of a row's first field, $1 against $2, and that of the other fields, $3.
var rowTemplates = map[string]pgfunc.Template{
	"COMPARE_EQUAL":                "$1 = $2 AND $3",
	"COMPARE_NOTEQUAL":             "$1 <> $2 OR $3",
	"COMPARE_LESSTHAN":             "$1 < $2 OR $1 = $2 AND $3",
	"COMPARE_LESSTHANOREQUALTO":    "$1 < $2 OR $1 = $2 AND $3",
	"COMPARE_GREATERTHAN":          "$1 > $2 OR $1 = $2 AND $3",
	"COMPARE_GREATERTHANOREQUALTO": "$1 > $2 OR $1 = $2 AND $3",
}

// fields returns those of a row such as (a, b), and nil for any other expression.
func (n node) fields() []node {
	if n.text("class") != "FUNCTION" || fold(n.text("function_name")) != "row" {
		return nil
	}
	return n.operands()
}

// compareRows compares (a, b) with (c, d) field by field. DuckDB would take a null for the greatest of values.
func (t *translator) compareRows(n node) {
	left, right, template := n.child("left").fields(), n.child("right").fields(), rowTemplates[n.text("type")]
	if template == "" || len(left) == 0 || len(left) != len(right) {
		return
	} else if len(left) > maxExpressionDepth {
		t.fail(errTooDeep)
		return
	}
	last := len(left) - 1
	joined := comparisonNode(n.text("type"), left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		joined = t.template(template, left[i], right[i], joined)
	}
	n.replaceBy(joined)
}

// findRow makes comparisons of (a, b) IN ((1, 2), (3, 4)), for [translator.compareRows].
func (t *translator) findRow(n node) {
	operands, comparison, conjunction := n.children("children"), "COMPARE_EQUAL", "CONJUNCTION_OR"
	if operands[0].fields() == nil {
		return
	} else if n.text("type") == "COMPARE_NOT_IN" {
		comparison, conjunction = "COMPARE_NOTEQUAL", "CONJUNCTION_AND"
	}
	var tests []node
	for _, item := range operands[1:] {
		if t.err != nil {
			return
		}
		tests = append(tests, comparisonNode(comparison, t.copyOf(operands[0]), item))
	}
	n.replaceBy(conjunctionNode(conjunction, tests))
	t.compareRows(n) // A list of one leaves no conjunction.
}

// testRow makes IS NULL and IS NOT NULL ask about every field of a row.
func (t *translator) testRow(n node) {
	var tests []node
	for _, field := range n.children("children")[0].fields() {
		tests = append(tests, node{"class": "OPERATOR", "type": n["type"], "children": asList([]node{field})})
	}
	if tests != nil {
		n.replaceBy(conjunctionNode("CONJUNCTION_AND", tests))
	}
}

func comparisonNode(kind string, left, right node) node {
	return node{"class": "COMPARISON", "type": kind, "left": map[string]any(left), "right": map[string]any(right)}
}

func conjunctionNode(kind string, parts []node) node {
	if len(parts) == 1 {
		return parts[0]
	}
	return node{"class": "CONJUNCTION", "type": kind, "children": asList(parts)}
}
