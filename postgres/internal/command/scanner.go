package command

import (
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/sqltoken"
	"hudiflight/postgres/internal/sqlstate"
)

const (
	// endOfText is the kind of the empty token, since no token is a gap.
	endOfText   = sqltoken.Gap
	word        = sqltoken.Word
	quotedName  = sqltoken.QuotedName
	plainString = sqltoken.PlainString
	fancyString = sqltoken.FancyString
	symbol      = sqltoken.Symbol
)

type token struct {
	kind sqltoken.Kind
	text string
}

// is reports whether the token is one of some keywords or symbols, such as "FROM|IN".
func (t token) is(options string) bool {
	if t.kind != word && t.kind != symbol {
		return false
	}
	for option := range strings.SplitSeq(options, "|") {
		if strings.EqualFold(t.text, option) {
			return true
		}
	}
	return false
}

// isPlaceholder tells $1 from the parameters that only DuckDB has, such as ? and $name.
func (t token) isPlaceholder() bool {
	return t.kind == sqltoken.Parameter && t.text[0] == '$' && sqltoken.Digits(t.text[1:]) > 0
}

// A scanner reads a text token by token. Copy it to look ahead.
type scanner struct {
	rest string
	// spark is set for Spark's dialect, where a backslash escapes a quote.
	spark bool
}

// next takes a token. A quote or a comment that is never closed takes the rest of the text, as a symbol.
func (s *scanner) next() token {
	first := sqltoken.First
	if s.spark {
		first = sqltoken.FirstInSpark
	}
	for s.rest != "" {
		kind, length, closed := first(s.rest)
		t := token{kind, s.rest[:length]}
		if s.rest = s.rest[length:]; !closed {
			return token{symbol, t.text}
		} else if t.text[0] == '"' { // Drivers quote the names of cursors so, whatever the dialect.
			return token{quotedName, t.text}
		} else if kind != sqltoken.Gap {
			return t
		}
	}
	return token{}
}

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

func (s *scanner) atEnd() bool { return s.peek().kind == endOfText }

// take passes over a phrase, such as "WITH|WITHOUT HOLD", if all of it comes next.
func (s *scanner) take(phrase string) bool {
	ahead := *s
	for options := range strings.FieldsSeq(phrase) {
		if !ahead.next().is(options) {
			return false
		}
	}
	*s = ahead
	return true
}

// name takes an identifier, which is folded to lower case unless it is quoted. It returns "" if none comes next.
func (s *scanner) name() string {
	switch s.peek().kind {
	case word:
		return strings.ToLower(s.next().text)
	case quotedName:
		return unquote(s.next().text)
	}
	return ""
}

func unquote(quoted string) string {
	quote := quoted[:1]
	return strings.ReplaceAll(quoted[1:len(quoted)-1], quote+quote, quote)
}

var escape = regexp.MustCompile(`(?s)''|\\(?:[0-7]{3}|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)`)

// unescape reads the inside of an E'...' string.
func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		if meaning, _, _, err := strconv.UnquoteChar(sequence, '\''); err == nil {
			return string(meaning)
		}
		return sequence[1:]
	})
}

// text takes a string constant, if one comes next.
func (s *scanner) text() (_ string, ok bool) {
	switch t := s.peek(); {
	case t.kind == plainString:
		return unquote(s.next().text), true
	case t.kind == fancyString && t.text[0]|0x20 == 'e':
		return unescape(s.next().text[2 : len(t.text)-1]), true
	}
	return "", false
}

// bracketed takes what lies between a parenthesis, which has been taken, and the one that closes it.
func (s *scanner) bracketed() (_ string, closed bool) {
	start := s.rest
	for depth := 1; !s.atEnd(); {
		if t := s.next(); t.is("(") {
			depth++
		} else if t.is(")") {
			if depth--; depth == 0 {
				return start[:len(start)-len(s.rest)-1], true
			}
		}
	}
	return "", false
}

// end fails unless the statement has been read whole. usage says how to write it.
func (s *scanner) end(usage string) error {
	if s.atEnd() {
		return nil
	}
	return s.misuse(usage)
}

func (s *scanner) misuse(usage string) error {
	if s.atEnd() {
		return sqlstate.SyntaxError.Errorf("the statement ends too soon; write %s", usage)
	}
	return sqlstate.SyntaxError.Errorf("syntax error at or near %.40q; write %s", s.peek().text, usage)
}
