package javaregex

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// A set of characters is in order, with gaps between its spans.
type set []span

type span struct{ first, last rune }

// spans makes a set from each range's first and last character.
func spans(bounds string) set {
	var s set
	for pair := range slices.Chunk([]rune(bounds), 2) {
		s = append(s, span{pair[0], pair[1]})
	}
	return s.normal()
}

var (
	lineTerminators = spans("\n\n\r\r\u0085\u0085\u2028\u2029")

	shortClasses = map[rune]set{
		'd': spans("09"), 's': spans("\t\r  "), 'w': spans("09AZ__az"), 'v': spans("\n\r\u0085\u0085\u2028\u2029"),
		'h': spans("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"),
	}
	posixClasses = map[string]set{
		"Lower": spans("az"), "Upper": spans("AZ"), "ASCII": spans("\x00\x7f"), "Alpha": spans("AZaz"), "Digit": spans("09"),
		"Alnum": spans("09AZaz"), "Punct": spans("!/:@[`{~"), "Graph": spans("!~"), "Print": spans(" ~"), "Blank": spans("\t\t  "),
		"Cntrl": spans("\x00\x1f\x7f\x7f"), "XDigit": spans("09AFaf"), "Space": spans("\t\r  "),
	}
)

// Known holds the characters of Java 17's version of Unicode. To Java, later ones are not letters and have no case.
var Known = rangetable.Assigned("13.0.0")

var knownSet = sync.OnceValue(func() set { return setOf(Known) })

// property returns the class that \p names: one of POSIX, a general category or a script.
func property(name string) (set, bool) {
	if class, ok := posixClasses[name]; ok {
		return class, true
	}
	name, prefixed := strings.CutPrefix(name, "Is")
	table := unicode.Categories[name]
	if table == nil && prefixed {
		table = unicode.Scripts[name]
	}
	if table == nil || name == "Cn" || name == "Cs" {
		return nil, false
	} else if name == "C" { // It includes what is not assigned.
		return append(setOf(table), knownSet().complement()...).normal(), true
	}
	return setOf(table).intersect(knownSet()), true
}

func setOf(table *unicode.RangeTable) set {
	var s set
	add := func(first, last, stride rune) {
		if stride == 1 {
			s = append(s, span{first, last})
			return
		}
		for r := first; r <= last; r += stride {
			s = append(s, span{r, r})
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return s.normal()
}

// normal sorts and joins any spans, in place.
func (s set) normal() set {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	joined := s[:0]
	for _, next := range s {
		if end := len(joined) - 1; end >= 0 && next.first <= joined[end].last+1 {
			joined[end].last = max(joined[end].last, next.last)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

func (s set) complement() set {
	var gaps set
	from := rune(0)
	for _, taken := range s {
		if taken.first > from {
			gaps = append(gaps, span{from, taken.first - 1})
		}
		from = taken.last + 1
	}
	if from <= unicode.MaxRune {
		gaps = append(gaps, span{from, unicode.MaxRune})
	}
	return gaps
}

func (s set) intersect(other set) set {
	return append(s.complement(), other.complement()...).normal().complement()
}

func (s set) has(r rune) bool {
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].last < r {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(s) && s[low].first <= r
}

// passesUTF16 reports whether the set holds a character that Java stores as a pair, or a half of one.
func (s set) passesUTF16() bool {
	return len(s.intersect(set{{0xd800, 0xdfff}, {0x10000, unicode.MaxRune}})) > 0
}
