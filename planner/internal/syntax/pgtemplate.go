package syntax

import (
	"encoding/json"
	"maps"
	"strconv"
	"sync"

	"hudiflight/planner/internal/pgfunc"
)

// parsedTemplates has the tree of each. They are flightd's own, and so are few.
var parsedTemplates sync.Map

// noPosition is how a node says that the user did not write it.
const noPosition = json.Number("18446744073709551615")

// template returns the tree of an expression with operands in it, which it takes over.
func (t *translator) template(template pgfunc.Template, operands ...node) node {
	parsed, ok := parsedTemplates.Load(template)
	if !ok {
		tree, err := decodeTree(t.ctx, "SELECT "+string(template), t.grammar)
		if err != nil {
			t.fail(err)
			return node{}
		}
		expression := tree.children("statements")[0].child("node").children("select_list")[0]
		visitAll(expression, func(n node) {
			if n["query_location"] != nil {
				n["query_location"] = noPosition
			}
		})
		parsed, _ = parsedTemplates.LoadOrStore(template, expression)
	}
	var uncounted int
	result, used := node(deepCopy(map[string]any(parsed.(node)), &uncounted).(map[string]any)), make([]bool, len(operands))
	_ = walk(result, nil, func(n node, _ *scope) error { // The visitor never fails.
		if n.text("class") != "PARAMETER" {
			return nil
		}
		number, _ := strconv.Atoi(n.text("identifier"))
		operand := operands[number-1]
		if used[number-1] {
			operand = t.copyOf(operand)
		}
		used[number-1] = true
		delete(n, "query_location")
		n.replaceBy(operand)
		return errSkipChildren
	})
	return result
}

// source returns the tree of what may follow FROM.
func (t *translator) source(template pgfunc.Template) node {
	return t.template("(FROM " + template + ")").child("subquery").child("node").child("from_table")
}

// wrap puts a template in the place of its first operand.
func (t *translator) wrap(n node, template pgfunc.Template, more ...node) {
	n.replaceBy(t.template(template, append([]node{n}, more...)...))
}

// replaceBy puts another expression in a node's place, under the node's alias.
func (n node) replaceBy(other node) {
	other = maps.Clone(other)
	delete(other, "alias")
	n.become(other, "alias")
}

// copyOf fails once the tree has grown too much, which nested templates would make it do exponentially.
func (t *translator) copyOf(n node) node {
	if t.spareNodes < 0 {
		t.fail(errTooManyCopies)
	}
	return deepCopy(map[string]any(n), &t.spareNodes).(map[string]any)
}

func deepCopy(value any, spareNodes *int) any {
	switch value := value.(type) {
	case []any:
		copied := make([]any, len(value))
		for i, element := range value {
			copied[i] = deepCopy(element, spareNodes)
		}
		return copied
	case map[string]any:
		*spareNodes--
		copied := make(map[string]any, len(value))
		for key, child := range value {
			copied[key] = deepCopy(child, spareNodes)
		}
		return copied
	}
	return value
}

func stringNode(text string) node { return constantNode("STRING", text) }

func constantNode(kind, text string) node {
	return node{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": map[string]any{"kind": kind, "text": text}}
}

func asList(nodes []node) []any {
	list := make([]any, len(nodes))
	for i, n := range nodes {
		list[i] = map[string]any(n)
	}
	return list
}
