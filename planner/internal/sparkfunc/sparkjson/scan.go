// Package sparkjson reads JSON as Spark does, where DuckDB would not: strings may be in single quotes,
// what follows the first value is ignored, and numbers are written again in Java's way.
package sparkjson

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of Spark's parser, past which a text is malformed.
const (
	maxDepth  = 1000
	maxDigits = 1000
)

// A value is the text of one well-formed value, without space around it.
type value string

func (v value) isString() bool { return v[0] == '"' || v[0] == '\'' }
func (v value) isNumber() bool { return !v.isString() && !strings.ContainsAny(string(v[:1]), "{[tfn") }
func (v value) isWhole() bool  { return v.isNumber() && !strings.ContainsAny(string(v), ".eEIN") }

// A scanner checks and skips values. After a failure, at and depth tell where that was.
type scanner struct {
	text      string
	at, depth int
	inString  bool
	// from_json allows NaN and Infinity, and the other functions allow control characters in strings.
	allowNonFinite, allowControls bool
}

// first returns the value that a text starts with.
func first(text string) (value, bool) { return (&scanner{text: text, allowControls: true}).root() }

func (s *scanner) root() (value, bool) {
	v, ok := s.value()
	return v, ok && (!v.isNumber() || s.at == len(s.text) || isSpace(s.text[s.at]))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// peek skips space, and returns the next byte or 0.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; !isSpace(c) {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	found := s.peek() == c
	if found {
		s.at++
	}
	return found
}

func (s *scanner) value() (_ value, ok bool) {
	c := s.peek()
	start := s.at
	switch c {
	case '{':
		ok = s.container('}')
	case '[':
		ok = s.container(']')
	case '"', '\'':
		ok = s.string()
	default:
		ok = s.word("true", "false", "null") || s.allowNonFinite && s.word(nonFinite...) || s.number()
	}
	return value(s.text[start:s.at]), ok
}

func (s *scanner) container(end byte) bool {
	if s.at, s.depth = s.at+1, s.depth+1; s.depth > maxDepth {
		return false
	}
	for more := s.peek() != end; more; more = s.take(',') {
		if c := s.peek(); end == '}' && (c != '"' && c != '\'' || !s.string() || !s.take(':')) {
			return false
		} else if _, ok := s.value(); !ok {
			return false
		}
	}
	if !s.take(end) {
		return false
	}
	s.depth--
	return true
}

func (s *scanner) string() bool {
	quote := s.text[s.at]
	s.inString = true
	for s.at++; s.at < len(s.text); s.at++ {
		switch c := s.text[s.at]; {
		case c == quote:
			s.at, s.inString = s.at+1, false
			return true
		case c == '\\':
			_, size := unescape(s.text[s.at:])
			if size == 0 {
				return false
			}
			s.at += size - 1
		case c < ' ' && !s.allowControls:
			return false
		}
	}
	return false
}

var nonFinite = []string{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}

func (s *scanner) word(words ...string) bool {
	for _, word := range words {
		if rest, found := strings.CutPrefix(s.text[s.at:], word); found {
			if next, _ := utf8.DecodeRuneInString(rest); next != '_' && !unicode.IsLetter(next) && !unicode.IsDigit(next) {
				s.at += len(word)
				return true
			}
		}
	}
	return false
}

func (s *scanner) number() bool {
	skip := func(oneOf string) bool {
		found := s.at < len(s.text) && strings.IndexByte(oneOf, s.text[s.at]) >= 0
		if found {
			s.at++
		}
		return found
	}
	count := 0
	digits := func() bool {
		before := count
		for skip("0123456789") {
			count++
		}
		return count > before
	}
	skip("-")
	if start := s.at; !digits() || count > 1 && s.text[start] == '0' || skip(".") && !digits() {
		return false
	} else if skip("eE") {
		if skip("+-"); !digits() {
			return false
		}
	}
	return count <= maxDigits
}

// members yields the names and values of an object, or the elements of an array with empty names.
func (v value) members() iter.Seq2[value, value] {
	return func(yield func(name, member value) bool) {
		s := scanner{text: string(v[:len(v)-1]), at: 1, allowNonFinite: true, allowControls: true}
		for more := s.peek() != 0; more; more = s.take(',') {
			var name value
			if v[0] == '{' {
				name, _ = s.value()
				s.take(':')
			}
			if member, _ := s.value(); !yield(name, member) {
				return
			}
		}
	}
}
