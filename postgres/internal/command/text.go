package command

import (
	"math"
	"strconv"
	"strings"

	"hudiflight/postgres/internal/sqlstate"
)

// A Text is a query's SQL, and where its placeholders are.
type Text struct {
	SQL          string
	Placeholders []Placeholder
}

// A Placeholder is one use of a parameter, such as $1.
type Placeholder struct {
	// Index counts the parameters from 0.
	Index int
	// Quantified reports that it is all that ANY, SOME or ALL has in its parentheses, and so stands for an array.
	Quantified bool
	// Operand reports that an arithmetic operator is next to it.
	Operand bool

	start, end int
	// quantifier is where ANY starts, and quantifierEnd where it ends.
	quantifier, quantifierEnd int
}

// arithmetic has the operators. In ~*, the star is none.
const arithmetic = "+|-|*|/|%"

func newText(sql string, spark bool) (Text, error) {
	text := Text{SQL: sql}
	if !strings.Contains(sql, "$") {
		return text, nil
	}
	var before [2]struct {
		token
		end int
	}
	s := scanner{sql, spark}
	for t := s.next(); t.kind != endOfText; t = s.next() {
		end := len(sql) - len(s.rest)
		if t.isPlaceholder() {
			number, err := strconv.Atoi(t.text[1:])
			if err != nil || number < 1 || number > math.MaxUint16 {
				return Text{}, sqlstate.UndefinedParameter.Errorf("there is no parameter %.20s; they are numbered from 1 to %d", t.text, math.MaxUint16)
			}
			text.Placeholders = append(text.Placeholders, Placeholder{
				Index: number - 1, Quantified: before[0].is("ANY|SOME|ALL") && before[1].is("(") && s.peek().is(")"),
				Operand: before[1].is(arithmetic) && !before[0].is("~") || s.peek().is(arithmetic),
				start:   end - len(t.text), end: end, quantifier: before[0].end - len(before[0].text), quantifierEnd: before[0].end,
			})
		}
		before[0] = before[1]
		before[1].token, before[1].end = t, end
	}
	return text, nil
}

// Inner returns the text itself, and so the query of each command that holds one.
func (t Text) Inner() Text { return t }

// Parameters returns how many there are, which is the highest number of a placeholder.
func (t Text) Parameters() (count int) {
	for _, p := range t.Placeholders {
		count = max(count, p.Index+1)
	}
	return count
}

// Fill returns the SQL with each placeholder spelled anew.
func (t Text) Fill(spell func(Placeholder) string) string {
	var filled strings.Builder
	at := 0
	for _, p := range t.Placeholders {
		filled.WriteString(t.SQL[at:p.start])
		filled.WriteString(spell(p))
		at = p.end
	}
	if at == 0 {
		return t.SQL
	}
	return filled.String() + t.SQL[at:]
}

// Unquantified returns the text with x = ($1) for each x = ANY($1), which gives the parameter the type of an element.
func (t Text) Unquantified() Text {
	sql := []byte(t.SQL)
	for _, p := range t.Placeholders {
		if p.Quantified {
			copy(sql[p.quantifier:p.quantifierEnd], "    ")
		}
	}
	return Text{string(sql), t.Placeholders}
}

// MayQuoteColumns reports whether a text in Spark's dialect reads a table and has double quotes. Spark takes
// them for a string, where PostgreSQL's tools mean a column. A query on pg_catalog is not read as Spark's.
func (t Text) MayQuoteColumns() bool {
	var quotes, reads bool
	for s := (scanner{t.SQL, true}); !s.atEnd(); {
		next := s.next()
		if next.is("pg_catalog") && s.take(".") {
			return false
		}
		quotes, reads = quotes || next.text[0] == '"', reads || next.is("FROM")
	}
	return quotes && reads
}
