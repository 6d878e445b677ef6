// Package syntax checks that a statement is a harmless query, finds the tables
// and parameters in it, and writes it out again with others in their places.
//
// DuckDB does the parsing. The statement is then rewritten as text, by the
// positions in DuckDB's syntax tree, so that all else stays as the user wrote it.
package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
)

const (
	maxParameters = 65535
	// maxParts bounds a statement's SELECTs, joins and tables. DuckDB's time to plan
	// grows faster than they do, and it cannot be interrupted.
	maxParts = 1000
)

var errTooManyParts = fault.Limit("the statement has more than %d SELECTs, joins or tables, which is the limit; use VALUES or IN for long lists", maxParts)

// Limits bound a statement's size and its depth of brackets.
type Limits struct{ Bytes, Nesting int }

// A Statement is a checked query. It never changes.
type Statement struct {
	References []Reference
	// Parameters has the names of the parameters in order: "1", "2"... for positional ones.
	Parameters []string
	// Explain is the EXPLAIN, with its options, that the query came with. [Statement.SQL] leaves it out.
	Explain string
	// UsesSession reports a use of now(), current_schema() or their kin.
	UsesSession bool
	// Sorts reports an ORDER BY, also in a subquery or a CTE.
	Sorts bool

	text   string
	tokens tokens
	// parameterAt has each parameter's index, by position.
	parameterAt map[int]int
	edits       []edit // in order, and apart
}

// An edit replaces a span with a reference's relation, a parameter's value or nothing, and then with text.
type edit struct {
	span
	reference, parameter int // -1 for none
	text                 string
}

func replacement(where span, text string) edit { return edit{where, -1, -1, text} }

// Parse checks a statement. tree returns DuckDB's syntax tree of a text, as JSON.
func Parse(sql string, limits Limits, tree func(sql string) (string, error)) (*Statement, error) {
	ts, err := lexWithin(sql, limits)
	if err != nil {
		return nil, err
	}
	s := &Statement{text: expand(sql, ts)}
	s.tokens = lex(s.text)
	if n := explainPrefix(s.tokens); n > 0 {
		s.Explain = s.text[:s.tokens[n-1].end] + " "
		s.edits = append(s.edits, replacement(span{0, s.tokens[n-1].end}, ""))
	}
	clauses := asOfClauses(s.tokens)
	for _, each := range clauses {
		s.edits = append(s.edits, replacement(each.clause, ""))
	}
	parse := func(sql string) (*findings, error) {
		parsed, err := tree(sql)
		if err != nil {
			return nil, err
		}
		return check(sql, parsed)
	}
	found, err := parse(blank(s.text, s.edits))
	if err != nil {
		return nil, err
	}
	if len(found.sources) > maxParts {
		return nil, errTooManyParts
	}
	s.UsesSession, s.Sorts = found.usesSession, found.sorts
	if err := cmp.Or(s.numberParameters(), s.findReferences(found, clauses)); err != nil {
		return nil, err
	}
	slices.SortFunc(s.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	if err := s.placeParameters(found); err != nil {
		return nil, err
	}
	return s, s.verify(parse)
}

func lexWithin(sql string, limits Limits) (tokens, error) {
	if len(sql) > limits.Bytes {
		return nil, fault.Limit("the statement has %d bytes, and the limit is %d (limits.statement_size)", len(sql), limits.Bytes)
	} else if !utf8.ValidString(sql) || strings.Contains(sql, "\x00") {
		return nil, fault.Invalid("the statement is not UTF-8 text")
	}
	ts, depth, parts := lex(sql), 0, 0
	for i, t := range ts {
		switch {
		case t.is("CASE"):
			depth++
		case t.is("END"):
			depth--
		case t.is("SELECT", "JOIN"), t.is("FROM", "VALUES", "TABLE") && ts.at(i-1).is("(", "UNION", "EXCEPT", "INTERSECT", "ALL", "DISTINCT", "NAME"):
			if parts++; parts > maxParts {
				return nil, errTooManyParts
			}
		}
		if depth = max(depth+t.nesting(), 0); depth > limits.Nesting {
			return nil, fault.Limit("the statement nests more than %d levels deep, which is the limit (limits.nesting)", limits.Nesting)
		}
	}
	return ts, nil
}

// blank hides spans from the parser without moving the rest.
func blank(text string, edits []edit) string {
	blanked := []byte(text)
	for _, e := range edits {
		copy(blanked[e.start:e.end], strings.Repeat(" ", e.end-e.start))
	}
	return string(blanked)
}

func (s *Statement) numberParameters() error {
	s.parameterAt = map[int]int{}
	named := map[string]int{}
	for _, t := range s.tokens {
		if t.kind != parameter {
			continue
		}
		name := cmp.Or(fold(t.text[1:]), strconv.Itoa(len(s.Parameters)+1))
		if !isDigit(rune(name[0])) {
			if _, seen := named[name]; !seen {
				named[name], s.Parameters = len(s.Parameters), append(s.Parameters, name)
			}
			s.parameterAt[t.start] = named[name]
			continue
		}
		number, err := strconv.Atoi(name)
		if err != nil || number < 1 || number > maxParameters {
			return fault.Limit("parameters are numbered from 1 to %d, which %s is not", maxParameters, name)
		}
		for len(s.Parameters) < number {
			s.Parameters = append(s.Parameters, strconv.Itoa(len(s.Parameters)+1))
		}
		s.parameterAt[t.start] = number - 1
	}
	return nil
}

var errUnplaced = fault.Unsupported("a table or a parameter stands where flightd cannot replace it; write the query as SELECT ... FROM table")

// placeParameters adds an edit for each parameter that is not within another
// edit. A value is safe only where DuckDB, too, sees a parameter.
func (s *Statement) placeParameters(found *findings) error {
	var merged []edit
	others, covered := s.edits, 0
	for _, t := range s.tokens {
		for len(others) > 0 && others[0].start <= t.start {
			if others[0].start < covered {
				return errUnplaced
			}
			merged, covered, others = append(merged, others[0]), others[0].end, others[1:]
		}
		if t.kind == parameter && t.start >= covered {
			if !found.parameters[t.start] {
				return errUnplaced
			}
			merged = append(merged, edit{t.span, -1, s.parameterAt[t.start], ""})
		}
	}
	s.edits = slices.Concat(merged, others)
	return nil
}

// verify checks the rewritten statement again, if where an edit ends was the lexer's opinion alone.
func (s *Statement) verify(parse func(string) (*findings, error)) error {
	if !slices.ContainsFunc(s.References, func(r Reference) bool { return r.Function != "" || r.At != nil }) {
		return nil
	}
	found, err := parse(s.SQL(slices.Repeat([]string{"(SELECT 1)"}, len(s.References)), slices.Repeat([]string{"(NULL)"}, len(s.Parameters))))
	if err == nil && len(found.sources)+len(found.parameters) > 0 {
		return errUnplaced
	}
	return err
}

// SQL returns the query with a table's name or a subquery for each reference,
// and an expression for each parameter.
func (s *Statement) SQL(relations, parameters []string) string {
	return s.render(span{0, len(s.text)}, s.edits, relations, parameters)
}

// Expression returns an argument's text, with an expression for each parameter. It is not checked.
func (s *Statement) Expression(argument Argument, parameters []string) string {
	var edits []edit
	for _, t := range argument.tokens {
		if t.kind == parameter {
			edits = append(edits, edit{t.span, -1, s.parameterAt[t.start], ""})
		}
	}
	return s.render(span{argument.tokens[0].start, argument.tokens[len(argument.tokens)-1].end}, edits, nil, parameters)
}

func (s *Statement) render(whole span, edits []edit, relations, parameters []string) string {
	var out strings.Builder
	for _, e := range edits {
		out.WriteString(s.text[whole.start:e.start] + " ")
		if e.reference >= 0 {
			out.WriteString(relations[e.reference])
		} else if e.parameter >= 0 {
			out.WriteString(parameters[e.parameter])
		}
		out.WriteString(e.text + " ")
		whole.start = e.end
	}
	return out.String() + s.text[whole.start:whole.end]
}
