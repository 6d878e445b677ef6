package ast

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

const maxParameters = 65535

var literalTypes = strings.Fields("DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ X")

func (p *parser) primary() Expr {
	switch first, second := p.peek(0), p.peek(1); {
	case first.kind == number:
		return &Literal{Kind: Number, Text: p.advance().value}
	case first.kind == text:
		var joined strings.Builder
		for p.peek(0).kind == text {
			joined.WriteString(p.advance().value)
		}
		return &Literal{Kind: String, Text: joined.String()}
	case p.take("NULL"):
		return &Literal{Kind: Null}
	case p.atOneOf("TRUE", "FALSE"):
		return &Literal{Kind: Boolean, Text: p.advance().key}
	case second.kind == text && p.atOneOf(literalTypes...):
		return &Literal{Kind: LiteralKind(p.advance().key), Text: p.advance().value}
	case p.at("INTERVAL") && (second.kind == text || p.atIntervalPart(1)):
		return p.interval()
	case p.at("?"), p.at(":") && second.isName():
		return p.parameter()
	case p.take("*"):
		return &Star{}
	case p.take("CASE"):
		return p.caseWhen()
	case p.at("EXISTS") && p.opensQuery(1):
		p.next++
		return &Exists{Query: p.bracketedQuery()}
	case p.at("("):
		return p.inBrackets()
	case first.isName() && second.key == "->":
		return p.lambda()
	case first.isName() && second.key == "(":
		return p.callForm()
	case !first.isName() || p.atOneOf("SELECT", "FROM", "WHERE") && second.kind != symbol:
		panic(p.expected("an expression"))
	}
	path := p.path()
	if p.take(".", "*") {
		return &Star{Of: path}
	} else if p.at("(") {
		p.unsupported("the function " + strings.Join(path, "."))
	}
	return &Name{Path: path}
}

func (p *parser) inBrackets() Expr {
	if p.opensQuery(0) {
		return &Subquery{Query: p.bracketedQuery()}
	} else if closing := p.peek(0).closing; closing > 0 && p.peek(closing+1-p.next).key == "->" {
		return p.lambda()
	}
	items := bracketed(p, p.item)
	if len(items) > 1 {
		return &Row{Items: items, Bare: true}
	} else if items[0].Aliases != nil {
		p.next -= 2
		panic(p.expected(")"))
	}
	return items[0].Value
}

func (p *parser) lambda() Expr {
	parameters := oneOrBracketed(p, p.name)
	p.expect("->")
	return &Lambda{parameters, p.expression()}
}

func (p *parser) caseWhen() Expr {
	var subject Expr
	if !p.at("WHEN") {
		subject = p.expression()
	}
	c := &Case{}
	for p.expect("WHEN"); ; {
		condition := p.expression()
		if subject != nil {
			condition = operation("=", subject, condition)
		}
		p.expect("THEN")
		if c.Branches = append(c.Branches, condition, p.expression()); !p.take("WHEN") {
			break
		}
	}
	if p.take("ELSE") {
		c.Branches = append(c.Branches, p.expression())
	}
	p.expect("END")
	return c
}

func (p *parser) parameter() Expr {
	names := &p.statement.Parameters
	name, positional := strconv.Itoa(len(*names)+1), p.advance().key == "?"
	if !positional {
		name = strings.ToLower(p.name())
		if index, seen := p.named[name]; seen {
			return &Parameter{Index: index}
		}
	}
	if len(*names) > 0 && positional != (len(p.named) == 0) {
		panic(p.invalidAt(p.peek(-1).start, "parameters are either all ? or all :name"))
	} else if len(*names) == maxParameters {
		panic(refusal{fault.Limit("the statement has more than %d parameters, which is the limit", maxParameters)})
	} else if !positional {
		p.named[name] = len(*names)
	}
	*names = append(*names, name)
	return &Parameter{Index: len(*names) - 1}
}

var timeUnits = strings.Fields("YEAR MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND")

// atIntervalPart reports whether a number or a string, perhaps with a sign, and then a unit lie so far ahead.
func (p *parser) atIntervalPart(ahead int) bool {
	if sign := p.peek(ahead).key; sign == "-" || sign == "+" {
		ahead++
	}
	kind := p.peek(ahead).kind
	return (kind == number || kind == text) && slices.Contains(timeUnits, strings.TrimSuffix(p.peek(ahead+1).key, "S"))
}

func (p *parser) interval() Expr {
	if p.expect("INTERVAL"); !p.atIntervalPart(0) {
		return &Literal{Kind: "INTERVAL", Text: p.advance().value}
	}
	interval := &Interval{}
	for p.atIntervalPart(0) {
		sign, value := p.takeOneOf("-", "+"), strings.TrimSpace(p.advance().value)
		if sign == "-" {
			if unsigned, negative := strings.CutPrefix(value, "-"); negative {
				value = unsigned
			} else {
				value = "-" + value
			}
		}
		interval.Values, interval.Units = append(interval.Values, value), append(interval.Units, p.advance().key)
	}
	if len(interval.Units) == 1 && p.take("TO") {
		interval.To = strings.ToUpper(p.name())
	}
	return interval
}
