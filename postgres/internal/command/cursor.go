package command

import (
	"math"
	"strconv"

	"hudiflight/postgres/internal/sqlstate"
)

type (
	// Declare opens a cursor. With Hold, it outlives its transaction.
	Declare struct {
		Text
		Name         string
		Binary, Hold bool
	}
	// Fetch takes up to Count rows of a cursor. With Move, they are not sent.
	Fetch struct {
		Name  string
		Count int64
		Move  bool
	}
	// Close closes a cursor, or all if it has no name.
	Close struct{ Name string }
)

// Tag implements [Command].
func (Declare) Tag() string { return "DECLARE CURSOR" }

// Tag implements [Command].
func (f Fetch) Tag() string {
	if f.Move {
		return "MOVE"
	}
	return "FETCH"
}

// Tag implements [Command].
func (c Close) Tag() string {
	if c.Name == "" {
		return "CLOSE CURSOR ALL"
	}
	return "CLOSE CURSOR"
}

func (s *scanner) declare() (_ Command, err error) {
	const usage = "DECLARE name [BINARY] CURSOR [WITH HOLD] FOR query"
	d := Declare{Name: s.name()}
	for !s.take("CURSOR") {
		if s.take("BINARY") {
			d.Binary = true
		} else if !s.take("ASENSITIVE|INSENSITIVE|SCROLL") && !s.take("NO SCROLL") {
			return nil, s.misuse(usage)
		}
	}
	s.take("WITHOUT HOLD")
	if d.Hold = s.take("WITH HOLD"); d.Name == "" || !s.take("FOR") || s.atEnd() {
		return nil, s.misuse(usage)
	}
	d.Text, err = s.query(s.rest)
	return d, err
}

// query reads the one that another statement holds.
func (s *scanner) query(sql string) (Text, error) {
	if first := (&scanner{sql, s.spark}).peek(); first.is(writes) {
		return Text{}, errReadOnly(first.text)
	} else if first.is("SET|RESET|USE") {
		return Text{}, sqlstate.SyntaxError.Errorf("syntax error at or near %q; write a query there", first.text)
	}
	return newText(sql, s.spark)
}

var errForwardOnly = sqlstate.FeatureNotSupported.Errorf("a cursor only moves forward, by NEXT, ALL or a count above 0; declare it again to start over")

func (s *scanner) fetch(verb string) (Command, error) {
	usage := verb + " [FORWARD] [count | ALL] FROM cursor"
	f := Fetch{Count: 1, Move: verb == "MOVE"}
	if ahead := *s; ahead.name() != "" && ahead.atEnd() { // It may be called next.
		f.Name = s.name()
		return f, nil
	}
	if s.take("PRIOR|FIRST|LAST|ABSOLUTE|RELATIVE|BACKWARD|-") || s.take("FORWARD -") {
		return nil, errForwardOnly
	}
	if s.take("NEXT|FORWARD"); s.take("ALL") {
		f.Count = math.MaxInt64
	} else if count, err := strconv.ParseInt(s.peek().text, 10, 64); err == nil {
		if f.Count, _ = count, s.next(); count == 0 {
			return nil, errForwardOnly
		}
	}
	s.take("FROM|IN")
	if f.Name = s.name(); f.Name == "" {
		return nil, s.misuse(usage)
	}
	return f, s.end(usage)
}
