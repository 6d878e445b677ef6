package syntax

import (
	"slices"
)

// A Question is a call of PostgreSQL's about the session or the catalog, such as 'trips'::regclass. Each request
// answers it with a constant, so that the statement can be cached, and the answer can still narrow a scan.
type Question struct {
	Function  string
	Arguments []Given
}

// A Given is a constant, or else the parameter with an index.
type Given struct {
	Text      string
	Parameter int // -1 for a constant
}

// askedFunctions has the least and the most arguments of each.
var askedFunctions = map[string][2]int{
	"version": {0, 0}, "pg_backend_pid": {0, 0}, "to_regclass": {1, 1}, "current_setting": {1, 2}, "set_config": {3, 3},
}

func (t *translator) askCall(n node, function string, operands []node) bool {
	counts, ok := askedFunctions[function]
	return ok && counts[0] <= len(operands) && len(operands) <= counts[1] && t.ask(n, function, operands...)
}

// ask puts a hole in a node's place, unless an argument is neither a constant nor a parameter.
func (t *translator) ask(n node, function string, operands ...node) bool {
	question := Question{Function: function}
	for _, operand := range operands {
		if isText(operand.typeName()) && len(operand.child("type_expr").children("children")) == 0 {
			operand = operand.child("child")
		}
		given := Given{operand.child("literal").text("text"), slices.Index(t.text.parameters, fold(operand.text("identifier")))}
		if kind := operand.child("literal").text("kind"); given.Parameter < 0 && kind != "STRING" && kind != "BOOLEAN" {
			return false
		}
		question.Arguments = append(question.Arguments, given)
	}
	index := slices.IndexFunc(t.questions, func(q Question) bool { return q.Function == function && slices.Equal(q.Arguments, question.Arguments) })
	if index < 0 {
		index, t.questions = len(t.questions), append(t.questions, question)
	}
	n.replaceBy(parameterNode(hole{valueHole, len(t.text.parameters) + len(t.text.Constants) + index}.name()))
	return true
}
