package ast

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"hudiflight/internal/spark"
	"hudiflight/internal/sqltext"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a keyword or a bare name
	quotedName
	text
	number
	symbol
)

type token struct {
	kind tokenKind
	// value has neither quotes nor escapes. key is what the grammar matches: a word in upper case, or a symbol.
	value, key string
	start, end int
	// closing is the index of the token that closes a bracket, or 0.
	closing int
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

var (
	numberPattern = regexp.MustCompile(`^(?i:\d+[LSY]|(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?(?:BD|D|F)?)`)
	// Spark puts a setting's value in place of these before it parses, even within a string.
	variablePattern = regexp.MustCompile(`\$\{\S+?\}`)
	longSymbols     = []string{"<=>", "<>", "!=", "<=", ">=", "==", "!<", "!>", "||", "->", "=>"}
	synonyms        = map[string]string{"!": "NOT", "==": "=", "<>": "!=", "!<": ">=", "!>": "<=", "REGEXP": "RLIKE", "MINUS": "EXCEPT"}
)

// lex fills p.tokens. Hints are comments to it.
func (p *parser) lex() {
	var open []int
	for at := p.skipSpace(0); at < len(p.sql); {
		t := p.tokenAt(at)
		if synonym, ok := synonyms[t.key]; ok {
			t.key = synonym
		}
		if t.key == "(" {
			open = append(open, len(p.tokens))
		} else if last := len(open) - 1; t.key == ")" && last >= 0 {
			p.tokens[open[last]].closing, open = len(p.tokens), open[:last]
		}
		if len(open) > p.limits.Nesting {
			p.tooDeep()
		}
		p.tokens, at = append(p.tokens, t), p.skipSpace(t.end)
	}
}

func (p *parser) skipSpace(at int) int {
	for at < len(p.sql) {
		rest := p.sql[at:]
		switch r, size := utf8.DecodeRuneInString(rest); {
		case sqltext.IsSpace(r):
			at += size
		case strings.HasPrefix(rest, "--"):
			at += lineCommentLength(rest)
		case strings.HasPrefix(rest, "/*"):
			at = p.commentEnd(at)
		default:
			return at
		}
	}
	return at
}

// lineCommentLength lets a backslash carry the comment on to the next line.
func lineCommentLength(comment string) int {
	for i := range len(comment) {
		if comment[i] == '\r' || comment[i] == '\n' && comment[i-1] != '\\' {
			return i
		}
	}
	return len(comment)
}

func (p *parser) commentEnd(start int) int {
	for i, depth := start, 0; i < len(p.sql); i++ {
		if strings.HasPrefix(p.sql[i:], "/*") {
			i, depth = i+1, depth+1
		} else if strings.HasPrefix(p.sql[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	panic(p.invalidAt(start, "a comment is not closed"))
}

func (p *parser) tokenAt(at int) token {
	rest := p.sql[at:]
	wordLength := len(rest) - len(strings.TrimLeftFunc(rest, isWordPart))
	if first := rest[0]; first == '.' || '0' <= first && first <= '9' {
		// A name may start with digits, as 30days does.
		if n := len(numberPattern.FindString(rest)); n > 0 && strings.IndexFunc(rest[n:min(n+1, len(rest))], isWordPart) < 0 {
			return token{kind: number, value: rest[:n], start: at, end: at + n}
		}
	}
	switch first := rest[0]; {
	case first == '`':
		return p.quotedNameAt(at)
	case first == '\'' || first == '"':
		return p.textAt(at, false)
	case (first == 'r' || first == 'R') && len(rest) > 1 && (rest[1] == '\'' || rest[1] == '"'):
		return p.textAt(at+1, true)
	case wordLength > 0:
		return token{kind: word, value: rest[:wordLength], key: strings.ToUpper(rest[:wordLength]), start: at, end: at + wordLength}
	case strings.HasPrefix(rest, "${"):
		p.unsupported("substituting a ${variable}")
	}
	_, size := utf8.DecodeRuneInString(rest)
	for _, long := range longSymbols {
		if strings.HasPrefix(rest, long) {
			size = len(long)
			break
		}
	}
	return token{kind: symbol, value: rest[:size], key: rest[:size], start: at, end: at + size}
}

func (p *parser) quotedNameAt(start int) token {
	for i := start + 1; i < len(p.sql); i++ {
		if strings.HasPrefix(p.sql[i:], "``") {
			i++
		} else if p.sql[i] == '`' {
			p.refuseVariable(p.sql[start:i])
			return token{kind: quotedName, value: strings.ReplaceAll(p.sql[start+1:i], "``", "`"), start: start, end: i + 1}
		}
	}
	panic(p.invalidAt(start, "a name in backticks is not closed"))
}

// textAt reads a string. A doubled quote is no escape: it ends one string and starts the next.
func (p *parser) textAt(start int, raw bool) token {
	for i := start + 1; i < len(p.sql); i++ {
		if p.sql[i] == '\\' && !raw {
			i++
		} else if p.sql[i] == p.sql[start] {
			value := p.sql[start+1 : i]
			if p.refuseVariable(value); !raw {
				value = spark.Unescape(value)
			}
			return token{kind: text, value: value, start: start, end: i + 1}
		}
	}
	panic(p.invalidAt(start, "a string is not closed"))
}

func (p *parser) refuseVariable(within string) {
	if variable := variablePattern.FindString(within); variable != "" {
		p.unsupported("substituting a variable such as " + variable)
	}
}

func isWordPart(r rune) bool { return r == '_' || unicode.IsDigit(r) || unicode.IsLetter(r) }
