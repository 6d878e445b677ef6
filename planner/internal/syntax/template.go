package syntax

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/filter"
)

const (
	// maxTemplateBytes keeps the search for constants from slowing a long statement.
	maxTemplateBytes = 4096
	maxConstants     = 16
)

// A Constant is left out of a statement's template. It is a whole number or a string that the
// WHERE of a lone SELECT compares with, or all the items of a long IN list.
type Constant struct {
	SQL string
	// Value is null for a list. Table is set for one: a query of its items, which can stand for them.
	Value filter.Value
	Table string

	start, length int
}

// Template returns the statement without its constants. Look-ups of different
// keys have the same template, and so can share a [Statement] in a cache.
func (t *Text) Template() string {
	var out strings.Builder
	if t.postgres {
		out.WriteString("\x00") // The same words mean something else.
	}
	out.WriteString(t.explain)
	copied := 0
	for _, c := range t.Constants {
		out.WriteString(t.sql[copied:c.start])
		out.WriteByte(0) // No statement has one of its own.
		copied = c.start + c.length
	}
	out.WriteString(t.sql[copied:])
	return out.String()
}

var afterWhere = []string{"GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET", "USING", "UNION", "EXCEPT", "INTERSECT", ";"}

// findConstants returns none for a statement with parameters, joins or subqueries. It works
// on tokens, so that a look-up whose template is cached needs no parser.
func findConstants(ts tokens, starts []int) (found []Constant) {
	depth, inWhere := 0, false
	for i, t := range ts {
		if t.kind == parameter || t.is("JOIN") || i > 0 && t.is("SELECT") && !ts[0].is("FROM") {
			return nil
		} else if depth += t.nesting(); depth == 0 {
			inWhere = t.is("WHERE") && !ts.at(i-1).is("AS", ".") || inWhere && !t.is(afterWhere...)
		}
		if !inWhere || !ts.isCompared(i) {
			continue
		} else if value := t.value(); !value.IsNull() {
			found = append(found, Constant{SQL: t.text, Value: value, start: starts[i], length: len(t.text)})
		}
	}
	if len(found) > maxConstants {
		return nil
	}
	return found
}

// findInnermostConstants is [findConstants] for a SELECT, or for the last of several that each read only the next.
func findInnermostConstants(ts tokens, starts []int) []Constant {
	startsPart := func(t token) bool { return t.is("SELECT", "JOIN") }
	for len(ts) > 0 {
		inner := 1 + slices.IndexFunc(ts[1:], startsPart)
		if inner == 0 || !ts[inner-1].is("(") || !ts.at(inner-2).is("FROM") {
			break
		}
		end := ts.closing(inner - 1)
		if end < inner || slices.ContainsFunc(ts[end:], startsPart) {
			break
		}
		ts, starts = ts[inner:end], starts[inner:end]
	}
	return findConstants(ts, starts)
}

// value returns what a whole number or a closed string means, and otherwise null.
func (t token) value() filter.Value {
	if t.kind == plainString && strings.Count(t.text, "'")%2 == 0 {
		return filter.Text(t.unquoted())
	} else if n, err := strconv.ParseInt(t.text, 10, 64); err == nil {
		return filter.Int(n)
	}
	return filter.Value{}
}

// isCompared reports whether a token is all of the right side of a comparison.
func (ts tokens) isCompared(i int) bool {
	before, after := ts.at(i-1), ts.at(i+1)
	return (before.is("=", "<", ">", "BETWEEN") || before.is("AND") && ts.at(i-3).is("BETWEEN")) &&
		(after.kind == endOfText || after.is("AND", "OR", ")") || after.is(afterWhere...))
}
