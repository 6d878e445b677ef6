package javaregex

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

var (
	assertions = map[string]node{
		"A": {kind: textStart}, "z": {kind: textEnd}, "Z": {kind: lastLineEnd}, "b": {kind: wordBoundary}, "B": {kind: wordBoundary, negated: true},
	}
	controls = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f', 'a': '\a', 'e': 0x1b}

	assertion = regexp.MustCompile(`^[AzZbB]`)
	reference = regexp.MustCompile(`^(?:([1-9]\d{0,8})|k<(\w+)>)`)
	numbered  = regexp.MustCompile(`^(?:0([0-3][0-7]{2}|[0-7]{1,2})|x([[:xdigit:]]{2})|x\{([[:xdigit:]]{1,6})\}|u([[:xdigit:]]{4}))`)
	className = regexp.MustCompile(`^(?:[dDsSwWhHvV]|[pP](?:\{([^}]*)\}|([A-Z])))`)
)

// escapedAtom reads what follows a backslash outside brackets.
func (p *parser) escapedAtom() *node {
	if found := p.takeMatch(assertion); found != nil {
		return measured(assertions[found[0]])
	} else if found := p.takeMatch(reference); found != nil {
		target := p.closed[max(number(found[1], 10), p.names[found[2]])]
		if target == nil || p.flags.ignoreCase {
			p.refuse(`the reference \` + found[0] + ", to no earlier group or ignoring case,")
			return nil
		}
		return &node{kind: backReference, number: target.number, shortest: target.shortest, longest: unbounded}
	} else if class, ok := p.namedClass(); ok {
		return oneOf(class)
	}
	r := p.escapedCharacter()
	return oneOf(p.span(r, r))
}

func (p *parser) escapedCharacter() rune {
	if found := p.takeMatch(numbered); found != nil {
		r := rune(number(found[1], 8) + number(found[2]+found[3]+found[4], 16))
		if utf16.IsSurrogate(r) || r > unicode.MaxRune {
			p.refuse(`\` + found[0] + ", which is not a whole character,")
		}
		return r
	}
	r := p.next()
	if control, ok := controls[r]; ok {
		return control
	} else if posixClasses["Alnum"].has(r) {
		p.refuse(`\` + string(r))
	}
	return r
}

// namedClass reads a class such as \d or \p{L}, after its backslash.
func (p *parser) namedClass() (class set, ok bool) {
	found := p.takeMatch(className)
	if found == nil {
		return nil, false
	}
	letter, name := rune(found[0][0]), found[1]+found[2]
	if class, ok = shortClasses[unicode.ToLower(letter)]; !ok {
		if p.properties++; p.properties > maxProperties {
			p.refuse(`using \p this often`)
		} else if class, ok = property(name); !ok {
			p.refuse(`\` + found[0])
		} else if p.flags.ignoreCase && (class.has('a') != class.has('A') || strings.HasSuffix(name, "Lt")) {
			p.refuse(`\` + found[0] + " with the flag i")
		}
	}
	if unicode.IsUpper(letter) {
		return class.complement(), true
	}
	return class, true
}

// class reads what follows an opening bracket.
func (p *parser) class() set {
	if p.depth++; p.depth > maxDepth {
		p.refuse("nesting this deep")
	}
	negated := p.take("^")
	members := p.members()
	for p.take("&&") {
		// Java has rules of its own for an operand that is empty, or that mixes brackets with single characters.
		if !p.take("[") {
			p.refuse("&& before anything but a class in brackets")
		}
		members = members.intersect(p.class())
	}
	if p.rest == "" {
		p.invalid("a [ without its ]")
	} else if !p.take("]") {
		p.refuse("&& before anything but a class in brackets")
	}
	if p.depth--; negated {
		return members.complement()
	}
	return members
}

// members reads at least one member of a class, so the first may be a closing bracket.
func (p *parser) members() set {
	if strings.HasPrefix(p.rest, "&&") {
		p.refuse("&& at the start of a class")
	}
	all := p.member()
	for p.rest != "" && p.rest[0] != ']' && !strings.HasPrefix(p.rest, "&&") {
		all = append(all, p.member()...)
	}
	return all.normal()
}

// member returns a set that the caller may change.
func (p *parser) member() set {
	first := p.next()
	switch first {
	case '[':
		return p.class()
	case '\\':
		if strings.HasPrefix(p.rest, "v-") {
			p.refuse(`\v at the start of a range`)
		} else if class, ok := p.namedClass(); ok {
			return append(set{}, class...)
		}
		first = p.escapedCharacter()
	}
	if strings.HasPrefix(p.rest, "-]") || strings.HasPrefix(p.rest, "-[") || !p.take("-") {
		return p.span(first, first)
	}
	last := p.next()
	if last == '\\' {
		last = p.escapedCharacter()
	}
	if last < first {
		p.invalid("a range that runs backwards")
	}
	return p.span(first, last)
}

// span returns a range of characters. Java ignores the case of ASCII letters only.
func (p *parser) span(first, last rune) set {
	s := set{{first, last}}
	if !p.flags.ignoreCase {
		return s
	}
	const caseBit = 'a' - 'A'
	for _, letters := range s.intersect(posixClasses["Alpha"]) {
		s = append(s, span{letters.first ^ caseBit, letters.last ^ caseBit})
	}
	return s.normal()
}
