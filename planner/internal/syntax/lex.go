package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"hudiflight/internal/sqltext"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a keyword, a bare name or a number
	quotedName
	plainString
	fancyString // E'...' or $$...$$
	parameter
	symbol // one character
)

type token struct {
	kind tokenKind
	text string
	// gap is the space and the comments before the token.
	gap string
}

// is reports whether the token is one of some symbols or upper-case keywords.
func (t token) is(options ...string) bool {
	for _, option := range options {
		if (t.kind == word || t.kind == symbol) && len(t.text) == len(option) && strings.EqualFold(t.text, option) {
			return true
		}
	}
	return false
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// unquoted returns what a name or a plain string stands for.
func (t token) unquoted() string {
	if t.kind == word || len(t.text) < 2 {
		return t.text
	}
	quote := t.text[:1]
	return strings.ReplaceAll(t.text[1:len(t.text)-1], quote+quote, quote)
}

type tokens []token

// at returns an empty token outside the statement.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// closing returns the index of the bracket that closes the one at open.
func (ts tokens) closing(open int) int {
	for i, depth := open, 0; i < len(ts); i++ {
		if depth += ts[i].nesting(); depth == 0 {
			return i
		}
	}
	return len(ts) - 1
}

func (t token) nesting() int {
	if t.is("(", "[", "{") {
		return 1
	} else if t.is(")", "]", "}") {
		return -1
	}
	return 0
}

// pathEnd returns the index that follows a dotted name.
func (ts tokens) pathEnd(first int) int {
	for ts.at(first+1).is(".") && ts.at(first+2).isName() {
		first += 2
	}
	return first + 1
}

// lex splits a statement into tokens. DuckDB judges whether they make sense.
func lex(sql string) tokens {
	var found tokens
	for at, lastEnd := 0, 0; at < len(sql); {
		kind, length := next(sql[at:])
		if kind != endOfText {
			found, lastEnd = append(found, token{kind, sql[at : at+length], sql[lastEnd:at]}), at+length
		}
		at += length
	}
	return found
}

// words returns the tokens of some SQL that is to be put between others.
func words(sql string) tokens { return lex(" " + sql) }

// join returns the text of the tokens, and where each starts in it. Comments and unusual spaces
// become plain spaces, since DuckDB would report shifted positions after them. Line numbers stay.
func (ts tokens) join() (sql string, starts []int) {
	var out strings.Builder
	starts = make([]int, len(ts))
	for i, t := range ts {
		for _, r := range t.gap {
			if r != '\n' {
				r = ' '
			}
			out.WriteRune(r)
		}
		starts[i] = out.Len()
		out.WriteString(t.text)
	}
	return out.String(), starts
}

// next measures what starts a text. Space and comments have no kind.
func next(text string) (tokenKind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case sqltext.IsSpace(first):
		return endOfText, size
	case strings.HasPrefix(text, "--"):
		return endOfText, run(text, func(r rune) bool { return r != '\n' && r != '\r' })
	case strings.HasPrefix(text, "/*"):
		return endOfText, commentLength(text)
	case first == '\'':
		return plainString, quotedLength(text, false)
	case first == '"' || first == '`':
		return quotedName, quotedLength(text, false)
	case (first == 'e' || first == 'E') && strings.HasPrefix(text[1:], "'"):
		return fancyString, 1 + quotedLength(text[1:], true)
	case first == '?':
		return parameter, 1 + run(text[1:], isDigit)
	case first == '$':
		return afterDollar(text)
	case isWordPart(first):
		return word, run(text, func(r rune) bool { return isWordPart(r) || r == '$' })
	}
	return symbol, size
}

func afterDollar(text string) (tokenKind, int) {
	if digits := run(text[1:], isDigit); digits > 0 {
		return parameter, 1 + digits
	}
	name := 1 + run(text[1:], isWordPart)
	if !strings.HasPrefix(text[name:], "$") {
		return parameter, name
	}
	tag := text[:name+1]
	body, _, _ := strings.Cut(text[len(tag):], tag)
	return fancyString, min(len(body)+2*len(tag), len(text))
}

func quotedLength(text string, backslashEscapes bool) int {
	for i := 1; i < len(text); i++ {
		if backslashEscapes && text[i] == '\\' || text[i] == text[0] && strings.HasPrefix(text[i+1:], text[:1]) {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}

func commentLength(text string) int {
	for i, depth := 0, 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "/*") {
			i, depth = i+1, depth+1
		} else if strings.HasPrefix(text[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func run(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	return r == '_' || isDigit(r) || unicode.IsLetter(r) || r >= utf8.RuneSelf && !sqltext.IsSpace(r)
}

// SplitName reads a table's name as it would be written in a query. It returns nil if it is not one.
func SplitName(text string) (path []string) {
	ts := lex(text)
	if !ts.at(0).isName() || ts.pathEnd(0) != len(ts) {
		return nil
	}
	for i := 0; i < len(ts); i += 2 {
		path = append(path, ts[i].unquoted())
	}
	return path
}
