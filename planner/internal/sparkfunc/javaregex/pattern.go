// Package javaregex reads regular expressions as Java 17 does.
//
// Most patterns can be written for RE2, which DuckDB runs in linear time: see [Pattern.RE2]. But RE2 has no look-around
// or back reference, and differs on "$", "\b" and empty matches. For those a [Pattern] backtracks by itself, within a limit.
package javaregex

import (
	"fmt"
	"slices"

	"hudiflight/internal/fault"
)

const maxPatternBytes = 64 << 10

// A Pattern is safe for concurrent use.
type Pattern struct {
	source string
	root   *node
	names  map[string]int
	// unreliable tells for each group whether Java may report what it matched on a path that was later given up.
	unreliable []bool
	// splitsPairs is set if Java might test the pattern between the two halves of a character beyond U+FFFF.
	splitsPairs bool
	run         step
}

type kind int

const (
	character kind = iota
	sequence
	choice
	group
	repetition
	atomic
	lookAhead
	lookBehind
	backReference
	textStart
	textEnd
	lastLineEnd
	lineStart
	lineEnd
	wordBoundary
)

// unbounded is the greatest count of a repetition, and the greatest length of a match.
const unbounded = 1<<31 - 1

// A node is a part of a pattern.
type node struct {
	kind     kind
	parts    []*node
	set      set // of a character
	number   int // of a group, or of the one that is referred to
	min, max int // of a repetition
	lazy     bool
	negated  bool
	// shortest and longest bound the characters that the node consumes.
	shortest, longest int
}

// measured returns n with its lengths, given those of its parts.
func measured(n node) *node {
	switch n.kind {
	case character:
		n.shortest, n.longest = 1, 1
	case sequence, group, atomic:
		for _, part := range n.parts {
			n.shortest, n.longest = min(n.shortest+part.shortest, unbounded), min(n.longest+part.longest, unbounded)
		}
	case choice:
		n.shortest = unbounded
		for _, part := range n.parts {
			n.shortest, n.longest = min(n.shortest, part.shortest), max(n.longest, part.longest)
		}
	case repetition:
		n.shortest, n.longest = min(n.min*n.parts[0].shortest, unbounded), min(n.max*n.parts[0].longest, unbounded)
	}
	return &n
}

// contains reports whether n or anything in it passes a test.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.parts, func(part *node) bool { return part.contains(test) })
}

// size counts n and the nodes in it.
func (n *node) size() int {
	size := 1
	for _, part := range n.parts {
		size += part.size()
	}
	return size
}

func (n *node) has(kinds ...kind) bool {
	return n.contains(func(n *node) bool { return slices.Contains(kinds, n.kind) })
}

// Compile fails for a pattern that Java refuses, and for the few that it would be unsafe to imitate.
func Compile(source string) (*Pattern, error) {
	if len(source) > maxPatternBytes {
		return nil, fault.Limit("a regular expression may have %d bytes, and this one has %d", maxPatternBytes, len(source))
	}
	p := &Pattern{source: source, names: map[string]int{}, unreliable: []bool{false}}
	reader := parser{Pattern: p, rest: unquote(source), closed: map[int]*node{}}
	if p.root = reader.choice(); reader.rest != "" {
		reader.invalid("a ) without its (")
	}
	if reader.err != nil {
		return nil, reader.err
	}
	p.markUnreliable(p.root, false)
	if p.root.contains(func(n *node) bool { return n.kind == backReference && p.unreliable[n.number] }) {
		return nil, p.unsupported("a reference to a group inside a repetition or a look-around")
	}
	p.splitsPairs = p.splitsPairs || p.MatchesEmpty() && !p.anchored() && p.root.has(lookAhead, lookBehind, wordBoundary)
	p.run = compile(&node{kind: group, parts: []*node{p.root}}, accept)
	return p, nil
}

func (p *Pattern) markUnreliable(n *node, inside bool) {
	switch n.kind {
	case group:
		p.unreliable[n.number] = inside
	case atomic, lookAhead, lookBehind:
		inside = true
	case repetition:
		if body := n.parts[0]; n.max > 1 && body.kind == group {
			p.unreliable[body.number], n = inside, body
			inside = true
		} else if n.max > 1 {
			inside = true
		}
	}
	for _, part := range n.parts {
		p.markUnreliable(part, inside)
	}
}

// MatchesEmpty reports whether a match may have no characters.
func (p *Pattern) MatchesEmpty() bool { return p.root.shortest == 0 }

// anchored reports whether a match can only be at the start of a text.
func (p *Pattern) anchored() bool {
	return p.root.kind == sequence && len(p.root.parts) > 0 && p.root.parts[0].kind == textStart
}

// CheckGroup fails unless the pattern has a group of that number, whose text can be told.
func (p *Pattern) CheckGroup(number int) error {
	if number < 0 || number >= len(p.unreliable) {
		return fault.Invalid("the regular expression '%.200s' has no group %d; ask for one from 0, the whole match, to %d", p.source, number, len(p.unreliable)-1)
	} else if p.unreliable[number] {
		return p.unsupported(fmt.Sprintf("taking group %d from inside a repetition or a look-around", number))
	}
	return nil
}

func (p *Pattern) unsupported(what string) error {
	return fault.Unsupported("%s is not supported, in the regular expression '%.200s'", what, p.source)
}
