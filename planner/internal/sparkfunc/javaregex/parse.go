package javaregex

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
)

// A class such as \p{L} takes kilobytes.
const maxDepth, maxProperties = 100, 32

// A parser keeps its first error, and then sees no more text.
type parser struct {
	*Pattern
	rest  string
	flags flags
	depth int
	// closed has the groups that have ended, by number.
	closed map[int]*node
	// properties counts the uses of \p.
	properties int
	err        error
}

type flags struct{ ignoreCase, dotAll, multiline bool }

func (p *parser) fail(err error) { p.err, p.rest = cmp.Or(p.err, err), "" }

func (p *parser) invalid(what string) {
	p.fail(fault.Invalid("the regular expression '%.200s' has %s; remember that a backslash is written twice in a string", p.source, what))
}

func (p *parser) refuse(what string) { p.fail(p.unsupported(what)) }

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// takeMatch returns the groups of a form that comes next, or nil.
func (p *parser) takeMatch(form *regexp.Regexp) []string {
	found := form.FindStringSubmatch(p.rest)
	if found != nil {
		p.rest = p.rest[len(found[0]):]
	}
	return found
}

func (p *parser) next() rune {
	if p.rest == "" {
		p.invalid("an unexpected end")
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

var escapeOrQuote = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.`)

// unquote spells each character between \Q and \E by its number.
func unquote(source string) string {
	return escapeOrQuote.ReplaceAllStringFunc(source, func(found string) string {
		quoted, isQuote := strings.CutPrefix(found, `\Q`)
		if !isQuote {
			return found
		}
		var spelled strings.Builder
		for _, r := range strings.TrimSuffix(quoted, `\E`) {
			spelled.WriteString(byNumber(r))
		}
		return spelled.String()
	})
}

func (p *parser) choice() *node {
	options := []*node{p.sequence()}
	for p.take("|") {
		options = append(options, p.sequence())
	}
	if len(options) == 1 {
		return options[0]
	}
	return measured(node{kind: choice, parts: options})
}

func (p *parser) sequence() *node {
	var parts []*node
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		if atom := p.atom(); atom != nil {
			parts = append(parts, p.repeated(atom))
		}
	}
	return measured(node{kind: sequence, parts: parts})
}

var quantifier = regexp.MustCompile(`^(?:([?*+])|\{(\d{1,9})(,(\d{0,9}))?\})([?+]?)`)

func (p *parser) repeated(atom *node) *node {
	found := p.takeMatch(quantifier)
	if found == nil {
		return atom
	}
	n := node{kind: repetition, parts: []*node{atom}, max: unbounded, lazy: found[5] == "?"}
	switch found[1] {
	case "?":
		n.max = 1
	case "+":
		n.min = 1
	case "":
		if n.min = number(found[2], 10); found[3] == "" {
			n.max = n.min
		} else if found[4] != "" {
			n.max = number(found[4], 10)
		}
	}
	if n.max < n.min {
		p.invalid("the impossible count " + found[0])
	} else if atom.shortest == 0 && found[1] != "?" {
		p.refuse("repeating what may be empty")
	}
	if found[5] == "+" {
		n.parts[0] = measured(node{kind: atomic, parts: []*node{atom}})
		return measured(node{kind: atomic, parts: []*node{measured(n)}})
	}
	return measured(n)
}

// number reads digits that are known to be few and valid.
func number(digits string, base int) int {
	n, _ := strconv.ParseInt(digits, base, 64)
	return int(n)
}

// atom returns nil for flags.
func (p *parser) atom() *node {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return oneOf(p.class())
	case '\\':
		return p.escapedAtom()
	case '.':
		if p.flags.dotAll {
			return oneOf(set{}.complement())
		}
		return oneOf(lineTerminators.complement())
	case '^':
		if p.flags.multiline {
			return &node{kind: lineStart}
		}
		return &node{kind: textStart}
	case '$':
		if p.flags.multiline {
			return &node{kind: lineEnd}
		}
		return &node{kind: lastLineEnd}
	case '?', '*', '+', '{':
		p.invalid("a " + string(r) + " that repeats nothing")
		return nil
	default:
		return oneOf(p.span(r, r))
	}
}

func oneOf(s set) *node { return measured(node{kind: character, set: s}) }

var (
	groupName = regexp.MustCompile(`^\?<([a-zA-Z][a-zA-Z0-9]*)>`)
	flagGroup = regexp.MustCompile(`^\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])`)
)

func (p *parser) group() *node {
	outer := p.flags
	var n node
	if name := p.takeMatch(groupName); name != nil || !strings.HasPrefix(p.rest, "?") {
		n = node{kind: group, number: len(p.unreliable)}
		p.unreliable = append(p.unreliable, false)
		if name != nil {
			if p.names[name[1]] != 0 {
				p.invalid("two groups named " + name[1])
			}
			p.names[name[1]] = n.number
		}
	} else if found := p.takeMatch(flagGroup); found != nil {
		p.setFlags(found[1], true)
		if p.setFlags(found[2], false); found[3] == ")" {
			return nil
		}
		n.kind = sequence
	} else {
		n = p.specialGroup()
	}
	if p.depth++; p.depth > maxDepth {
		p.refuse("nesting this deep")
	}
	if n.parts = []*node{p.choice()}; !p.take(")") {
		p.invalid("a ( without its )")
	}
	p.depth, p.flags = p.depth-1, outer
	if n.kind == lookBehind {
		if n.parts[0].longest == unbounded || n.has(atomic) {
			p.refuse("a look-behind that is possessive or of any length")
		}
		p.splitsPairs = p.splitsPairs || n.contains(func(n *node) bool { return n.set.passesUTF16() })
	}
	whole := measured(n)
	if n.kind == group {
		p.closed[n.number] = whole
	}
	return whole
}

func (p *parser) specialGroup() node {
	switch {
	case p.take("?>"):
		return node{kind: atomic}
	case p.take("?="):
		return node{kind: lookAhead}
	case p.take("?!"):
		return node{kind: lookAhead, negated: true}
	case p.take("?<="):
		return node{kind: lookBehind}
	case p.take("?<!"):
		return node{kind: lookBehind, negated: true}
	}
	p.invalid("an unknown kind of group")
	return node{kind: sequence}
}

func (p *parser) setFlags(letters string, on bool) {
	for _, letter := range letters {
		switch letter {
		case 'i':
			p.flags.ignoreCase = on
		case 's':
			p.flags.dotAll = on
		case 'm':
			p.flags.multiline = on
		default:
			p.refuse("the flag " + string(letter))
		}
	}
}
