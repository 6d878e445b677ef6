package ast

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
)

// maxHeight bounds chains of operators, joins and UNIONs, which make a tree deep without brackets.
const maxHeight = 1000

// maxParts bounds SELECTs and, apart from those, tables, as the planner does.
const maxParts = 1000

// Limits bound a statement's size and its depth of brackets.
type Limits struct{ Bytes, Nesting int }

// A parser descends through the grammar without ever going back. It panics with a [refusal] to give up.
type parser struct {
	sql    string
	limits Limits
	tokens []token
	next   int
	height int
	// selects and sources count what [maxParts] bounds.
	selects, sources int
	statement        Statement
	// named has the places of the parameters that have names.
	named map[string]int
}

type refusal struct{ error }

// Parse reads one query.
func Parse(sql string, limits Limits) (_ *Statement, err error) {
	if len(sql) > limits.Bytes {
		return nil, fault.Limit("the statement has %d bytes, and the limit is %d (limits.statement_size)", len(sql), limits.Bytes)
	} else if !utf8.ValidString(sql) || strings.Contains(sql, "\x00") {
		return nil, fault.Invalid("the statement is not UTF-8 text")
	}
	defer func() {
		cause := recover()
		if refused, ok := cause.(refusal); ok {
			err = refused.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	p := &parser{sql: sql, limits: limits, named: map[string]int{}}
	p.lex()
	if p.peek(0).kind == endOfText || p.at(";") {
		return nil, fault.Invalid("the statement is empty")
	} else if p.atOneOf(otherStatements...) {
		return nil, errNotAQuery
	}
	p.statement.Query = p.query()
	ended := false
	for p.take(";") {
		ended = true
	}
	if p.peek(0).kind == endOfText {
		return &p.statement, nil
	} else if ended {
		return nil, fault.Forbidden("a second statement is not allowed; send one at a time")
	}
	panic(p.expected("the end of the statement"))
}

var (
	otherStatements = strings.Fields(`ADD ALTER ANALYZE CACHE CALL CLEAR COMMENT COPY CREATE DELETE DESC DESCRIBE DROP GRANT INSERT LIST LOAD
		MERGE MSCK REFRESH REPAIR REPLACE RESET REVOKE RUN SET SHOW TRUNCATE UNCACHE UPDATE USE`)
	errNotAQuery = fault.Forbidden("a statement other than one query is not allowed, since flightd only reads; use SELECT, SHOW, DESCRIBE or EXPLAIN")
)

// peek returns the token that lies so far ahead.
func (p *parser) peek(ahead int) token {
	if p.next+ahead >= len(p.tokens) {
		return token{start: len(p.sql), end: len(p.sql)}
	}
	return p.tokens[p.next+ahead]
}

func (p *parser) advance() token {
	p.next++
	return p.peek(-1)
}

// at reports whether a run of keywords or symbols comes next.
func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			return false
		}
	}
	return true
}

func (p *parser) atOneOf(keys ...string) bool { return slices.Contains(keys, p.peek(0).key) }

// take passes a run of keywords or symbols if it comes next.
func (p *parser) take(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	p.next += len(keys)
	return true
}

// takeOneOf returns the key that it passed, or "".
func (p *parser) takeOneOf(keys ...string) string {
	if !p.atOneOf(keys...) {
		return ""
	}
	return p.advance().key
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.take(key) {
			panic(p.expected(key))
		}
	}
}

func (p *parser) name() string {
	if !p.peek(0).isName() {
		panic(p.expected("a name"))
	}
	return p.advance().value
}

func (p *parser) path() []string {
	path := []string{p.name()}
	for p.at(".") && p.peek(1).isName() {
		p.next++
		path = append(path, p.name())
	}
	return path
}

// list reads items that commas separate.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.take(",") {
		items = append(items, item())
	}
	return items
}

// bracketed reads a list in brackets.
func bracketed[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expect(")")
	return items
}

// oneOrBracketed reads a list in brackets, or one item without them.
func oneOrBracketed[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return bracketed(p, item)
	}
	return []T{item()}
}

// deepen notes a further level of the tree. A rule that calls it defers returnTo.
func (p *parser) deepen() {
	if p.height++; p.height > maxHeight {
		panic(refusal{fault.Limit("the statement nests more than %d operators, joins or queries deep, which is the limit", maxHeight)})
	}
}

func (p *parser) count(parts *int) {
	if *parts++; *parts > maxParts {
		panic(refusal{fault.Limit("the statement has more than %d SELECTs or tables, which is the limit; use VALUES or IN for long lists", maxParts)})
	}
}

func (p *parser) returnTo(height int) { p.height = height }

func (p *parser) tooDeep() {
	panic(refusal{fault.Limit("the statement nests more than %d levels deep, which is the limit (limits.nesting)", p.limits.Nesting)})
}

func (p *parser) expected(what string) refusal {
	found := p.peek(0)
	if found.kind == endOfText {
		return p.invalidAt(found.start, "syntax error at the end of the statement: expected "+what)
	}
	shown := []rune(p.sql[found.start:found.end])
	return p.invalidAt(found.start, "syntax error at "+string(shown[:min(len(shown), 40)])+": expected "+what)
}

func (p *parser) invalidAt(at int, message string) refusal {
	return refusal{fault.Invalid("%s (line %d)", message, 1+strings.Count(p.sql[:at], "\n"))}
}

func (p *parser) unsupported(what string) {
	panic(refusal{fault.Unsupported("%s is not supported in the Spark dialect", what)})
}
