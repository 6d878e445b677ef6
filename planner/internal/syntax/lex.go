package syntax

import (
	"strings"

	"hudiflight/internal/sqltoken"
)

const (
	// endOfText is the kind of the empty token, since no token is a gap.
	endOfText   = sqltoken.Gap
	word        = sqltoken.Word
	quotedName  = sqltoken.QuotedName
	plainString = sqltoken.PlainString
	fancyString = sqltoken.FancyString
	parameter   = sqltoken.Parameter
	symbol      = sqltoken.Symbol
)

type token struct {
	kind sqltoken.Kind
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
		kind, length, _ := sqltoken.First(sql[at:])
		if kind != sqltoken.Gap {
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
