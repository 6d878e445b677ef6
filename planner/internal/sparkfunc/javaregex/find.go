package javaregex

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
)

// A text may take baseSteps, and stepsPerByte more for its length. maxNodesDeep bounds the stack, which overflows sooner in Java.
const (
	baseSteps    = 1 << 20
	stepsPerByte = 1 << 10
	maxNodesDeep = 100_000
)

// A Match holds the offsets of each group. Group 0 is the whole.
type Match []struct{ start, end, opened int }

// Bounds returns the offsets of the whole match.
func (m Match) Bounds() (start, end int) { return m[0].start, m[0].end }

// Group returns a group's part of the text, and whether it took part in the match.
func (m Match) Group(text string, number int) (string, bool) {
	if g := m[number]; g.start >= 0 {
		return text[g.start:g.end], true
	}
	return "", false
}

// Find passes each match to visit, until that returns false. A match is only valid during the call.
func (p *Pattern) Find(text string, visit func(Match) bool) error {
	if p.splitsPairs && strings.ContainsFunc(text, isPair) {
		return p.pairError()
	}
	s := &search{text: text, groups: make(Match, len(p.unreliable)), stepsLeft: baseSteps + stepsPerByte*len(text), depthLeft: maxNodesDeep}
	anchored := p.anchored()
	for at := 0; at <= len(text) && (at == 0 || !anchored); {
		for i := range s.groups {
			s.groups[i].start = -1
		}
		s.stepsLeft -= len(s.groups)
		matched := p.run(s, at)
		if s.stepsLeft < 0 {
			return fault.Limit("the regular expression '%.200s' backtracks too much on a text of %d bytes; anchor it, or do without nested repetitions", p.source, len(text))
		} else if matched && !visit(s.groups) {
			return nil
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if _, end := s.groups.Bounds(); matched && end > at {
			at = end
		} else if at += max(size, 1); matched && isPair(r) && !anchored {
			return p.pairError()
		}
	}
	return nil
}

func isPair(r rune) bool { return r > 0xffff }

func (p *Pattern) pairError() error {
	return p.unsupported("an empty match or a look-behind in text with an emoji or another character beyond U+FFFF, which Java may cut in two,")
}

// A Replacement is what takes the place of a match.
type Replacement []piece

// A piece is text, or a group if that is not negative.
type piece struct {
	text  string
	group int
}

var replacementPiece = regexp.MustCompile(`(?s)^(?:([^\\$]+)|\\(.)|\$(\d)|\$\{([a-zA-Z][a-zA-Z0-9]*)\})`)

// Replacement reads a text in which $1 and ${name} stand for groups, and a backslash escapes.
func (p *Pattern) Replacement(source string) (Replacement, error) {
	var pieces Replacement
	for rest := source; rest != ""; {
		found := replacementPiece.FindStringSubmatch(rest)
		if found == nil || found[4] != "" && p.names[found[4]] == 0 {
			return nil, fault.Invalid(`the replacement '%s' has a $ that names no group, or ends in a backslash; put a backslash before either to mean itself`, source)
		}
		rest = rest[len(found[0]):]
		if text := found[1] + found[2]; text != "" {
			pieces = append(pieces, piece{text, -1})
			continue
		}
		group := max(number(found[3], 10), p.names[found[4]])
		for found[3] != "" && rest != "" && shortClasses['d'].has(rune(rest[0])) && group*10+int(rest[0]-'0') < len(p.unreliable) {
			group, rest = group*10+int(rest[0]-'0'), rest[1:]
		}
		if err := p.CheckGroup(group); err != nil {
			return nil, err
		}
		pieces = append(pieces, piece{group: group})
	}
	return pieces, nil
}

// Append appends what replaces a match in a text.
func (r Replacement) Append(out []byte, text string, m Match) []byte {
	for _, piece := range r {
		if piece.group >= 0 {
			piece.text, _ = m.Group(text, piece.group)
		}
		out = append(out, piece.text...)
	}
	return out
}

// RE2 spells the replacement for RE2, which can name only nine groups.
func (r Replacement) RE2() (string, bool) {
	var out strings.Builder
	for _, piece := range r {
		if piece.group > 9 {
			return "", false
		} else if piece.group >= 0 {
			out.Write([]byte{'\\', '0' + byte(piece.group)})
		}
		out.WriteString(strings.ReplaceAll(piece.text, `\`, `\\`))
	}
	return out.String(), true
}
