package command

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/sqltext"
	"hudiflight/postgres/internal/sqlstate"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a keyword, a bare name or digits
	quotedName
	plainString
	fancyString // E'...' or $$...$$
	placeholder // $1
	symbol      // one character, or a quote that is never closed and all that follows it
)

type token struct {
	kind tokenKind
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

// A scanner reads a text token by token. Copy it to look ahead.
type scanner struct {
	rest string
	// spark is set for Spark's dialect, where a backslash escapes a quote.
	spark bool
}

func (s *scanner) next() token {
	for s.rest != "" {
		kind, length := s.measure()
		t := token{kind, s.rest[:length]}
		if s.rest = s.rest[length:]; kind != endOfText {
			return t
		}
	}
	return token{}
}

// measure returns what starts the text. Space and comments have no kind.
func (s *scanner) measure() (_ tokenKind, length int) {
	text := s.rest
	switch first, size := utf8.DecodeRuneInString(text); {
	case sqltext.IsSpace(first):
		return endOfText, size
	case strings.HasPrefix(text, "--"):
		return endOfText, run(text, func(r rune) bool { return r != '\n' && r != '\r' })
	case strings.HasPrefix(text, "/*"):
		return measureComment(text)
	case first == '\'':
		return measureQuoted(plainString, text, 0, s.spark)
	case first == '"' || first == '`':
		return measureQuoted(quotedName, text, 0, s.spark && first == '"')
	case (first == 'e' || first == 'E') && strings.HasPrefix(text[1:], "'"):
		return measureQuoted(fancyString, text, 1, true)
	case s.spark && (first == 'r' || first == 'R') && strings.IndexAny(text[1:min(2, len(text))], `'"`) == 0:
		return measureQuoted(fancyString, text, 1, false)
	case first == '$':
		return measureDollar(text)
	case isWordPart(first):
		return word, run(text, func(r rune) bool { return isWordPart(r) || r == '$' })
	default:
		return symbol, size
	}
}

func measureComment(text string) (tokenKind, int) {
	for i, depth := 0, 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "/*") {
			i, depth = i+1, depth+1
		} else if strings.HasPrefix(text[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return endOfText, i + 1
			}
		}
	}
	return symbol, len(text)
}

func measureQuoted(kind tokenKind, text string, open int, backslashEscapes bool) (tokenKind, int) {
	for i, quote := open+1, text[open]; i < len(text); i++ {
		if backslashEscapes && text[i] == '\\' || text[i] == quote && i+1 < len(text) && text[i+1] == quote {
			i++
		} else if text[i] == quote {
			return kind, i + 1
		}
	}
	return symbol, len(text)
}

func measureDollar(text string) (tokenKind, int) {
	if digits := run(text[1:], isDigit); digits > 0 {
		return placeholder, 1 + digits
	}
	name := 1 + run(text[1:], isWordPart)
	if !strings.HasPrefix(text[name:], "$") {
		return symbol, 1
	}
	tag := text[:name+1]
	if body, _, closed := strings.Cut(text[len(tag):], tag); closed {
		return fancyString, len(body) + 2*len(tag)
	}
	return symbol, len(text)
}

func run(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	return r == '_' || isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf && !sqltext.IsSpace(r)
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
