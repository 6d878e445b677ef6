package types

import (
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

const maxNesting = 100

var named = map[string]Type{
	"void": Null, "boolean": Boolean, "tinyint": TinyInt, "byte": TinyInt, "smallint": SmallInt, "short": SmallInt,
	"int": Int, "integer": Int, "bigint": BigInt, "long": BigInt, "float": Float, "real": Float, "double": Double,
	"string": String, "binary": Binary, "date": Date, "timestamp": Timestamp, "timestamp_ltz": Timestamp, "timestamp_ntz": TimestampNTZ,
}

// Parse reads a type as Spark spells it, such as array<struct<a: int>>.
func Parse(text string) (Type, error) {
	p := newParser(text)
	return p.finish(p.dataType(0))
}

// ParseSchema is like [Parse], but also reads a list of columns, such as "a INT, b STRING", as a struct.
func ParseSchema(text string) (Type, error) {
	if t, err := Parse(text); err == nil {
		return t, nil
	}
	p := newParser(text)
	return p.finish(p.fields(0))
}

var token = regexp.MustCompile("`(?:[^`]|``)*`|'(?:[^'\\\\]|\\\\.)*'|\\w+|\\S")

// A parser remembers a failure, after which it has no more tokens.
type parser struct {
	text   string
	tokens []string
	failed bool
}

func newParser(text string) *parser {
	return &parser{text: text, tokens: token.FindAllString(text, -1)}
}

func (p *parser) finish(t Type) (Type, error) {
	if p.failed || len(p.tokens) > 0 {
		return Null, fault.Invalid("%.200q is not one of Spark's types, such as INT, DECIMAL(10,2) or ARRAY<STRING>", p.text)
	}
	return t, nil
}

func (p *parser) require(ok bool) {
	if !ok {
		p.failed, p.tokens = true, nil
	}
}

func (p *parser) next() (word string) {
	if p.require(len(p.tokens) > 0); !p.failed {
		word, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return word
}

func (p *parser) accept(word string) bool {
	return len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word) && p.next() != ""
}

func (p *parser) expect(word string) { p.require(p.accept(word)) }

func (p *parser) number() int {
	n, err := strconv.Atoi(p.next())
	p.require(err == nil)
	return n
}

func (p *parser) dataType(depth int) Type {
	p.require(depth <= maxNesting)
	switch word := strings.ToLower(p.next()); word {
	case "decimal", "dec", "numeric":
		return p.decimal()
	case "char", "character", "varchar": // A cast ignores the length.
		p.expect("(")
		p.number()
		p.expect(")")
		return String
	case "interval":
		return p.interval()
	case "array", "map", "struct":
		p.expect("<")
		defer p.expect(">")
		if word == "struct" {
			return p.fields(depth)
		}
		first := p.dataType(depth + 1)
		if word == "array" {
			return Array(first)
		}
		p.expect(",")
		return Map(first, p.dataType(depth+1))
	default:
		t, ok := named[word]
		p.require(ok)
		return t
	}
}

func (p *parser) decimal() Type {
	precision, scale := 10, 0
	if p.accept("(") {
		if precision = p.number(); p.accept(",") {
			scale = p.number()
		}
		p.expect(")")
	}
	p.require(precision >= 1 && precision <= MaxPrecision && scale <= precision)
	return Decimal(precision, scale)
}

func (p *parser) interval() Type {
	if len(p.tokens) == 0 {
		return CalendarInterval
	}
	from, ok := UnitNamed(p.tokens[0])
	if !ok {
		return CalendarInterval
	}
	to := from
	if p.next(); p.accept("to") {
		to, ok = UnitNamed(p.next())
		p.require(ok && from < to && (from <= Month) == (to <= Month))
	}
	return Interval(from, to)
}

func (p *parser) fields(depth int) Type {
	var fields []Field
	for more := true; more; more = p.accept(",") {
		name := p.next()
		if len(name) > 1 && name[0] == '`' {
			name = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
		}
		p.accept(":")
		fields = append(fields, Field{name, p.dataType(depth + 1)})
		if p.accept("not") {
			p.expect("null")
		}
		if p.accept("comment") {
			p.next()
		}
	}
	return Struct(fields...)
}
