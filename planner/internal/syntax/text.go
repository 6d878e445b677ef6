// Package syntax does the first two steps of a query, parse and rewrite.
//
// [Lex] holds a statement to its limits, and spells out the little syntax that DuckDB's parser
// lacks. [Parse] has DuckDB build the syntax tree, and checks that it is a harmless query.
// [Rewrite] takes the tables and parameters out of the tree, and has DuckDB print what is left
// as a [Statement], into which others can be put.
//
// For a client of PostgreSQL, [Parse] first changes the tree to give PostgreSQL's answer: see postgres.go.
package syntax

import (
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
)

// maxParts bounds a statement's SELECTs, joins and tables. DuckDB's time to plan
// grows faster than they do, and it cannot be interrupted.
const maxParts = 1000

var errTooManyParts = fault.Limit("the statement has more than %d SELECTs, joins or tables, which is the limit; use VALUES or IN for long lists", maxParts)

// Limits bound a statement's size and its depth of brackets.
type Limits struct{ Bytes, Nesting int }

func (limits Limits) checkText(sql string) error {
	if len(sql) > limits.Bytes {
		return fault.Limit("the statement has %d bytes, and the limit is %d (limits.statement_size)", len(sql), limits.Bytes)
	} else if !utf8.ValidString(sql) || strings.Contains(sql, "\x00") {
		return fault.Invalid("the statement is not UTF-8 text")
	}
	return nil
}

// A Text is a statement that is ready for DuckDB's parser.
type Text struct {
	// Constants are the values that the statement's [Text.Template] leaves out.
	Constants []Constant

	// explain is the EXPLAIN, with its options, that came before sql. DuckDB gives no tree for one.
	explain, sql string
	// parameters has their names in order: "1", "2"... for positional ones.
	parameters []string
	// asOf has the positions of the clauses that were written as AS OF.
	asOf []int
	// postgres and isEmpty are set by [LexPostgres].
	postgres bool
	isEmpty  func(path []string) bool
}

// Lex prepares a statement for parsing.
func Lex(sql string, limits Limits) (*Text, error) {
	return lexWith(sql, limits, lexing{templateBytes: maxTemplateBytes, find: findConstants})
}

// LexTranslation is [Lex] for a query that was translated from another dialect. That spells out
// every column and puts an aggregation in a subquery, neither of which should cost it its template.
func LexTranslation(sql string, limits Limits) (*Text, error) {
	return lexWith(sql, limits, lexing{templateBytes: limits.Bytes, find: findInnermostConstants})
}

// lexing is what differs between the kinds of text. Up to templateBytes, find gives the constants.
type lexing struct {
	templateBytes int
	find          func(ts tokens, starts []int) []Constant
	postgres      bool
}

func lexWith(sql string, limits Limits, how lexing) (*Text, error) {
	if err := limits.checkText(sql); err != nil {
		return nil, err
	}
	ts, text := lex(sql), &Text{postgres: how.postgres}
	if err := checkSize(ts, limits.Nesting); err != nil {
		return nil, err
	} else if err := checkCaseCopies(ts); err != nil {
		return nil, err
	}
	var err error
	if text.parameters, err = numberParameters(ts); err != nil {
		return nil, err
	} else if how.postgres {
		if ts, err = spellForDuckDB(ts); err != nil {
			return nil, err
		}
	}
	if n := explainPrefix(ts); n > 0 {
		text.explain, _ = ts[:n].join()
		text.explain, ts = text.explain+" ", ts[n:]
	}
	ts, lists := takeLongLists(expandAsOf(expandShorthands(ts)))
	var starts []int
	text.sql, starts = ts.join()
	for i, t := range ts {
		if t == timeTravel {
			text.asOf = append(text.asOf, starts[i])
		} else if list, ok := lists[i]; ok {
			list.start, list.length = starts[i], len(t.text)
			text.Constants = append(text.Constants, list)
		}
	}
	if len(sql) <= how.templateBytes && len(lists) == 0 {
		text.Constants = how.find(ts, starts)
	}
	return text, nil
}

// checkSize runs before the parser, which cannot be interrupted and recurses as deep as the brackets go.
func checkSize(ts tokens, maxNesting int) error {
	depth, parts := 0, 0
	for i, t := range ts {
		switch {
		case t.is("CASE"):
			depth++
		case t.is("END"):
			depth--
		case t.is("SELECT", "JOIN"), t.is("FROM", "VALUES", "TABLE") && ts.at(i-1).is("(", "UNION", "EXCEPT", "INTERSECT", "ALL", "DISTINCT", "NAME"):
			if parts++; parts > maxParts {
				return errTooManyParts
			}
		}
		if depth = max(depth+t.nesting(), 0); depth > maxNesting {
			return fault.Limit("the statement nests more than %d levels deep, which is the limit (limits.nesting)", maxNesting)
		}
	}
	return nil
}

// explainPrefix returns how many tokens ask for a plan rather than for rows.
func explainPrefix(ts tokens) int {
	switch {
	case !ts.at(0).is("EXPLAIN"):
		return 0
	case ts.at(1).is("ANALYZE", "ANALYSE"):
		return 2
	case ts.at(1).is("(") && ts.at(2).is("ANALYZE", "ANALYSE", "FORMAT"):
		end := 2
		for ts.at(end).kind == word || ts.at(end).is(",") {
			end++
		}
		if ts.at(end).is(")") {
			return end + 1
		}
	}
	return 1
}
