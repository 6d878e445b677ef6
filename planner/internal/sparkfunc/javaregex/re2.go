package javaregex

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// RE2 returns a pattern for RE2 with the same groups, which finds the same first match. It finds the same further ones too, unless
// [Pattern.MatchesEmpty]. If except is not empty, that only holds for texts in which RE2 does not find except.
func (p *Pattern) RE2() (pattern, except string, ok bool) {
	if p.root.has(atomic, lookAhead, lookBehind, backReference, lineStart, lineEnd) {
		return "", "", false
	}
	if p.root.has(wordBoundary) { // RE2's words are of ASCII.
		except = `[^\x00-\x7f]`
	}
	if p.root.has(lastLineEnd) { // RE2's text ends after its last line break.
		except = strings.TrimPrefix(except+"|"+lineTerminators.re2()+`\z`, "|")
	}
	var out strings.Builder
	p.root.writeRE2(&out)
	_, err := syntax.Parse(out.String(), syntax.Perl) // RE2 limits counts.
	return out.String(), except, err == nil
}

// Literal returns the one text that the pattern matches, if it is that simple and not empty.
func (p *Pattern) Literal() (string, bool) {
	var text []rune
	for _, n := range p.root.parts {
		if p.root.kind != sequence || len(n.set) != 1 || n.set[0].first != n.set[0].last {
			return "", false
		}
		text = append(text, n.set[0].first)
	}
	return string(text), len(text) > 0
}

func (n *node) writeRE2(out *strings.Builder) {
	enclose := func(open, between, end string) {
		out.WriteString(open)
		for i, part := range n.parts {
			if i > 0 {
				out.WriteString(between)
			}
			part.writeRE2(out)
		}
		out.WriteString(end)
	}
	switch n.kind {
	case character:
		out.WriteString(n.set.re2())
	case sequence:
		enclose("", "", "")
	case choice:
		enclose("(?:", "|", ")")
	case group:
		enclose("(", "", ")")
	case repetition:
		if enclose("(?:", "", fmt.Sprintf("){%d,", n.min)); n.max < unbounded {
			fmt.Fprint(out, n.max)
		}
		if out.WriteByte('}'); n.lazy {
			out.WriteByte('?')
		}
	case textStart:
		out.WriteByte('^')
	case textEnd, lastLineEnd:
		out.WriteByte('$')
	case wordBoundary:
		if n.negated {
			out.WriteString(`\B`)
		} else {
			out.WriteString(`\b`)
		}
	}
}

func (s set) re2() string {
	if len(s) == 0 {
		return `[^\x00-\x{10ffff}]`
	} else if only := s[0].first; len(s) == 1 && only == s[0].last && posixClasses["Print"].has(only) {
		return regexp.QuoteMeta(string(only))
	}
	var out strings.Builder
	for _, members := range s {
		out.WriteString(byNumber(members.first) + "-" + byNumber(members.last))
	}
	return "[" + out.String() + "]"
}

// byNumber spells a character in a way that both Java and RE2 read.
func byNumber(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }
