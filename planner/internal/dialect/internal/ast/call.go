package ast

import (
	"slices"
	"strings"
)

// callForm reads a call, or one of the forms that look like one but have keywords between their arguments.
func (p *parser) callForm() Expr {
	switch name := p.peek(0).key; {
	case name == "CAST" || name == "TRY_CAST":
		return p.cast()
	case p.take("STRUCT", "(", ")"):
		return &Row{}
	case p.take("STRUCT"):
		return &Row{Items: bracketed(p, p.item)}
	case name == "EXTRACT" && p.peek(3).key == "FROM":
		return p.keywordCall("extract", func() []Expr {
			field := &Literal{Kind: String, Text: p.name()}
			p.expect("FROM")
			return []Expr{field, p.value(0)}
		})
	case name == "POSITION" && p.hasKeyword("IN"):
		return p.keywordCall("locate", func() []Expr { return p.valuesBetween("IN") })
	case (name == "SUBSTRING" || name == "SUBSTR") && p.hasKeyword("FROM"):
		return p.keywordCall("substring", func() []Expr { return p.valuesBetween("FROM", "FOR") })
	case name == "OVERLAY" && p.hasKeyword("PLACING"):
		return p.keywordCall("overlay", func() []Expr { return p.valuesBetween("PLACING", "FROM", "FOR") })
	case name == "TRIM" && p.hasKeyword("FROM"):
		return p.trim()
	case unitFunctions[name] != "" && p.atUnitAndTwoMore():
		return p.keywordCall(unitFunctions[name], func() []Expr {
			unit := &Literal{Kind: String, Text: p.advance().value}
			p.expect(",")
			return append([]Expr{unit}, list(p, p.expression)...)
		})
	}
	return p.call()
}

// unitFunctions take a unit as a bare word, and then mean these.
var unitFunctions = map[string]string{
	"TIMESTAMPADD": "timestampadd", "DATEADD": "timestampadd", "DATE_ADD": "timestampadd",
	"TIMESTAMPDIFF": "timestampdiff", "DATEDIFF": "timestampdiff", "DATE_DIFF": "timestampdiff",
}

// atUnitAndTwoMore tells date_add(DAY, 1, t) from date_add(day, 1), where day is a column.
func (p *parser) atUnitAndTwoMore() bool {
	unit := p.peek(2).key
	return (slices.Contains(timeUnits, unit) || unit == "QUARTER" || unit == "DAYOFYEAR") && p.peek(3).key == "," && p.countInCall(",") == 2
}

func (p *parser) hasKeyword(key string) bool { return p.countInCall(key) > 0 }

// countInCall counts a keyword or a symbol between the brackets of the call that comes next, but not within further brackets.
func (p *parser) countInCall(key string) (count int) {
	for i := p.next + 2; i < p.peek(1).closing; i = max(i, p.tokens[i].closing) + 1 {
		if p.tokens[i].key == key {
			count++
		}
	}
	return count
}

func (p *parser) keywordCall(name string, arguments func() []Expr) *Call {
	p.next += 2
	p.deepen()
	call := &Call{Name: name, Arguments: arguments()}
	p.expect(")")
	return call
}

// valuesBetween reads a value, and another after each of the keywords, up to the first that is missing.
func (p *parser) valuesBetween(keywords ...string) []Expr {
	values := []Expr{p.value(0)}
	for _, keyword := range keywords {
		if !p.take(keyword) {
			break
		}
		values = append(values, p.value(0))
	}
	return values
}

// trim returns trim, ltrim or rtrim of the characters to remove, if they are given, and the text.
func (p *parser) trim() Expr {
	name := map[string]string{"LEADING": "l", "TRAILING": "r"}[p.peek(2).key] + "trim"
	return p.keywordCall(name, func() []Expr {
		if p.takeOneOf("BOTH", "LEADING", "TRAILING"); p.take("FROM") {
			return []Expr{p.value(0)}
		}
		return p.valuesBetween("FROM")
	})
}

func (p *parser) cast() Expr {
	cast := &Cast{Try: p.advance().key == "TRY_CAST"}
	closing := p.advance().closing
	cast.Value = p.expression()
	p.expect("AS")
	var words []string
	for p.next < closing {
		t := p.advance()
		words = append(words, p.sql[t.start:t.end])
	}
	cast.Type = strings.Join(words, " ")
	p.expect(")")
	return cast
}

func (p *parser) call() *Call {
	call := &Call{Name: strings.ToLower(p.name())}
	if p.expect("("); !p.at(")") {
		call.Distinct, call.Arguments = p.quantifier(), list(p, p.expression)
		if p.at("=>") {
			p.unsupported("naming an argument of " + call.Name)
		}
		call.IgnoreNulls = p.take("IGNORE", "NULLS")
	}
	p.expect(")")
	if p.take("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.WithinGroup = new(p.sortKey())
		p.expect(")")
	}
	if p.take("FILTER", "(") {
		p.expect("WHERE")
		call.Filter = p.expression()
		p.expect(")")
	}
	call.IgnoreNulls = !p.take("RESPECT", "NULLS") && p.take("IGNORE", "NULLS") || call.IgnoreNulls
	if p.take("OVER") {
		call.Over = p.window()
	}
	return call
}
