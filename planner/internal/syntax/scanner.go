package syntax

import (
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/internal/sqltoken"
)

var errSecondStatement = fault.Forbidden("a second statement is not allowed; send one at a time")

// A scanner reads the statements that neither dialect's parser sees, token by token. Copy it to look ahead.
type scanner struct {
	rest string
	// spark is set for Spark's dialect, where a backslash escapes and double quotes make a string.
	spark bool
}

// next takes a token. A quote that is never closed takes the rest of the text, as a symbol.
func (s *scanner) next() token {
	first := sqltoken.First
	if s.spark {
		first = sqltoken.FirstInSpark
	}
	for s.rest != "" {
		kind, length, closed := first(s.rest)
		t := token{kind: kind, text: s.rest[:length]}
		if s.rest = s.rest[length:]; kind == sqltoken.Gap {
			continue
		} else if !closed {
			t.kind = symbol
		}
		return t
	}
	return token{}
}

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

// take passes over a phrase, such as "FROM|IN" or "CREATE TABLE", if all of it comes next.
func (s *scanner) take(phrase string) bool {
	ahead := *s
	for options := range strings.FieldsSeq(phrase) {
		if !ahead.next().is(strings.Split(options, "|")...) {
			return false
		}
	}
	*s = ahead
	return true
}

// takeBeforeName passes over a phrase only if a name follows, since the phrase may be a name itself.
func (s *scanner) takeBeforeName(phrase string) bool {
	ahead := *s
	if !ahead.take(phrase) || !ahead.peek().isName() {
		return false
	}
	*s = ahead
	return true
}

// path takes a dotted name, or returns nil.
func (s *scanner) path() (path []string) {
	for more := s.peek().isName(); more; more = s.takeBeforeName(".") {
		path = append(path, s.next().unquoted())
	}
	return path
}

// text takes a string.
func (s *scanner) text() (text string, ok bool) {
	if s.peek().kind != plainString {
		return "", false
	} else if !s.spark {
		return s.next().unquoted(), true
	}
	var joined strings.Builder
	for s.peek().kind == plainString { // Spark joins neighbours, so 'it''s' has no apostrophe.
		quoted := s.next().text
		joined.WriteString(spark.Unescape(quoted[1 : len(quoted)-1]))
	}
	return joined.String(), true
}

// value takes a string, a quoted name, or whatever comes before the next of some symbols, such as -3 or Europe/Oslo.
func (s *scanner) value(until ...string) string {
	if text, ok := s.text(); ok {
		return text
	} else if s.peek().kind == quotedName {
		return s.next().unquoted()
	}
	var bare strings.Builder
	for afterWord := false; !s.atEnd() && !s.peek().is(until...); {
		t := s.next()
		if afterWord && t.kind == word {
			bare.WriteByte(' ')
		}
		bare.WriteString(t.text)
		afterWord = t.kind == word
	}
	return bare.String()
}

func (s *scanner) atEnd() bool { return s.peek().kind == endOfText || s.peek().is(";") }

// end fails unless the statement has been read whole. usage says how to write it.
func (s *scanner) end(usage string) error {
	if !s.atEnd() {
		return s.misuse(usage)
	}
	for s.take(";") {
		if !s.atEnd() {
			return errSecondStatement
		}
	}
	return nil
}

func (s *scanner) misuse(usage string) error {
	if s.atEnd() {
		return fault.Invalid("the statement ends too soon; write %s", usage)
	}
	return fault.Invalid("syntax error at or near %q; write %s", s.peek().text, usage)
}
