// Package sqltoken finds where the tokens of a statement end, so that all who read SQL ahead of DuckDB
// agree on what is a string or a comment. It does not judge whether the tokens make sense.
package sqltoken

import (
	"strings"
	"unicode/utf8"

	"hudiflight/internal/sqltext"
)

// A Kind is a class of tokens.
type Kind uint8

// The kinds of token.
const (
	Gap  Kind = iota // space or a comment
	Word             // a keyword, a bare name or digits
	QuotedName
	PlainString
	FancyString // E'...', $$...$$, or Spark's r'...'
	Parameter   // ?, ?1, $1 or $name
	Symbol      // one character
)

// First measures what starts a text, which must not be empty. A quote or a comment that is never closed takes all of it.
func First(text string) (_ Kind, length int, closed bool) {
	switch first, size := utf8.DecodeRuneInString(text); {
	case sqltext.IsSpace(first):
		return Gap, size, true
	case strings.HasPrefix(text, "--"):
		return Gap, run(text, func(r rune) bool { return r != '\n' && r != '\r' }), true
	case strings.HasPrefix(text, "/*"):
		return comment(text)
	case first == '\'':
		return quoted(PlainString, text, 0, doubling)
	case first == '"' || first == '`':
		return quoted(QuotedName, text, 0, doubling)
	case (first == 'e' || first == 'E') && strings.HasPrefix(text[1:], "'"):
		return quoted(FancyString, text, 1, doubling|backslash)
	case first == '?':
		return Parameter, 1 + Digits(text[1:]), true
	case first == '$':
		return afterDollar(text)
	case isWordPart(first):
		return Word, run(text, func(r rune) bool { return isWordPart(r) || r == '$' }), true
	default:
		return Symbol, size, true
	}
}

// FirstInSpark is [First] for Spark's dialect, where a backslash escapes and double quotes make a string. 'it”s' is two strings there.
func FirstInSpark(text string) (_ Kind, length int, closed bool) {
	isQuote := func(at int) bool { return at < len(text) && (text[at] == '\'' || text[at] == '"') }
	if isQuote(0) {
		return quoted(PlainString, text, 0, backslash)
	} else if (text[0] == 'r' || text[0] == 'R') && isQuote(1) {
		return quoted(FancyString, text, 1, 0)
	}
	return First(text)
}

func afterDollar(text string) (_ Kind, length int, closed bool) {
	if digits := Digits(text[1:]); digits > 0 {
		return Parameter, 1 + digits, true
	}
	name := 1 + NameLength(text[1:])
	if !strings.HasPrefix(text[name:], "$") {
		return Parameter, name, true
	}
	tag := text[:name+1]
	body, _, closed := strings.Cut(text[len(tag):], tag)
	return FancyString, min(len(body)+2*len(tag), len(text)), closed
}

// escapes are the ways to write a quote within quotes.
type escapes uint8

const (
	doubling escapes = 1 << iota
	backslash
)

// quoted measures a token whose first quote is at open.
func quoted(kind Kind, text string, open int, by escapes) (_ Kind, length int, closed bool) {
	for i, quote := open+1, text[open]; i < len(text); i++ {
		if by&backslash != 0 && text[i] == '\\' || by&doubling != 0 && text[i] == quote && i+1 < len(text) && text[i+1] == quote {
			i++
		} else if text[i] == quote {
			return kind, i + 1, true
		}
	}
	return kind, len(text), false
}

func comment(text string) (_ Kind, length int, closed bool) {
	for i, depth := 0, 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "/*") {
			i, depth = i+1, depth+1
		} else if strings.HasPrefix(text[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return Gap, i + 1, true
			}
		}
	}
	return Gap, len(text), false
}

// Digits returns how many a text starts with.
func Digits(text string) int { return run(text, isDigit) }

// NameLength returns how many of a text's first bytes could be in a name without quotes.
func NameLength(text string) int { return run(text, isWordPart) }

func run(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	return r == '_' || isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r >= utf8.RuneSelf && !sqltext.IsSpace(r)
}
