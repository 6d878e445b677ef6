package ast

import "slices"

func operation(operator string, arguments ...Expr) Expr { return &Operation{operator, arguments} }

func negatedIf(not bool, e Expr) Expr {
	if not {
		return operation("NOT", e)
	}
	return e
}

func (p *parser) expression() Expr {
	defer p.returnTo(p.height)
	p.deepen()
	return p.junction("OR", func() Expr { return p.junction("AND", p.negation) })
}

func (p *parser) junction(operator string, operand func() Expr) Expr {
	first := operand()
	if !p.at(operator) {
		return first
	}
	operands := []Expr{first}
	for p.take(operator) {
		operands = append(operands, operand())
	}
	return &Operation{operator, operands}
}

func (p *parser) negation() Expr {
	if !p.take("NOT") {
		return p.predicate(p.value(0))
	}
	defer p.returnTo(p.height)
	p.deepen()
	return operation("NOT", p.negation())
}

var negatable = []string{"BETWEEN", "IN", "RLIKE", "LIKE", "ILIKE"}

// predicate reads the test that may follow a value.
func (p *parser) predicate(value Expr) Expr {
	if p.take("IS") {
		return p.isTest(value)
	}
	not := slices.Contains(negatable, p.peek(1).key) && p.take("NOT")
	switch operator := p.takeOneOf(negatable...); operator {
	case "":
		return value
	case "BETWEEN":
		low := p.value(0)
		p.expect("AND")
		value = operation(operator, value, low, p.value(0))
	case "IN":
		// In x IN ((SELECT 1)), Spark sees a list of one value.
		if p.opensQuery(0) && p.peek(1).closing+1 != p.peek(0).closing {
			value = &InQuery{value, p.bracketedQuery()}
		} else {
			value = &Operation{operator, append([]Expr{value}, bracketed(p, p.expression)...)}
		}
	case "RLIKE":
		value = operation(operator, value, p.value(0))
	default:
		return p.like(operator, value, not)
	}
	return negatedIf(not, value)
}

func (p *parser) isTest(value Expr) Expr {
	not := p.take("NOT")
	if p.take("DISTINCT", "FROM") {
		return negatedIf(!not, operation("<=>", value, p.value(0)))
	}
	switch what := p.takeOneOf("NULL", "UNKNOWN", "TRUE", "FALSE"); {
	case what == "":
		panic(p.expected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM"))
	case what == "TRUE" || what == "FALSE":
		return negatedIf(not, operation("<=>", value, &Literal{Kind: Boolean, Text: what}))
	case not:
		return operation("IS NOT NULL", value)
	}
	return operation("IS NULL", value)
}

// like returns an operation on the value, the pattern and perhaps the escape character.
func (p *parser) like(operator string, value Expr, not bool) Expr {
	if p.peek(1).key == "(" && p.atOneOf("ANY", "SOME", "ALL") {
		return p.likeMany(operator, value, not)
	}
	arguments := []Expr{value, p.value(0)}
	if p.peek(1).kind == text && p.take("ESCAPE") {
		arguments = append(arguments, &Literal{Kind: String, Text: p.advance().value})
	}
	return negatedIf(not, &Operation{operator, arguments})
}

// likeMany reads ANY or ALL, and a list of patterns.
func (p *parser) likeMany(operator string, value Expr, not bool) Expr {
	many := &LikeMany{Value: value, Name: "likeany", Tests: &Operation{Operator: "OR"}}
	if p.advance().key == "ALL" {
		many.Name, many.Tests.Operator = "likeall", "AND"
	}
	if not {
		many.Name = "not" + many.Name
	}
	for _, pattern := range bracketed(p, p.expression) {
		many.Tests.Arguments = append(many.Tests.Arguments, negatedIf(not, operation(operator, value, pattern)))
	}
	if operator == "ILIKE" {
		many.Value = &Call{Name: "lower", Arguments: []Expr{value}}
	}
	return many
}

// precedence has the binary operators, all of which associate to the left.
var precedence = map[string]int{
	"=": 1, "!=": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "<=>": 1,
	"|": 2, "^": 3, "&": 4,
	"+": 5, "-": 5, "||": 5,
	"*": 6, "/": 6, "%": 6, "DIV": 6,
}

// value reads operands, and the operators between them that have a precedence above some.
func (p *parser) value(above int) Expr {
	defer p.returnTo(p.height)
	left := p.signed()
	for precedence[p.peek(0).key] > above {
		p.deepen()
		operator := p.advance().key
		left = operation(operator, left, p.value(precedence[operator]))
	}
	return left
}

func (p *parser) signed() Expr {
	defer p.returnTo(p.height)
	if p.at("-") && p.peek(1).kind == number { // The sign belongs to the literal, so that -2147483648 is an INT.
		p.next++
		return &Literal{Kind: Number, Text: "-" + p.advance().value}
	} else if sign := p.takeOneOf("-", "+", "~"); sign != "" {
		p.deepen()
		return operation(sign, p.signed())
	}
	for value := p.primary(); ; p.deepen() {
		if p.take("[") {
			value = operation("[]", value, p.value(0))
			p.expect("]")
		} else if p.take(".") {
			value = &Field{value, p.name()}
		} else {
			return value
		}
	}
}
