package javaregex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A step matches a part of a pattern at an offset, and then all that follows that part.
type step func(s *search, at int) bool

// A search is the state of matching one text.
type search struct {
	text   string
	groups Match
	// end is where the latest part that is matched on its own ended.
	end int
	// lookedFrom is where the innermost look-behind has to end.
	lookedFrom int
	loop       *loop
	// Once either is used up, every step fails.
	stepsLeft, depthLeft int
}

// A loop counts the rounds of a repetition that is being matched.
type loop struct {
	count int
	outer *loop
}

func accept(s *search, at int) bool {
	s.end = at
	return true
}

func (s *search) spend() bool {
	s.stepsLeft--
	return s.stepsLeft >= 0
}

// advance returns the offset after a character of a set, or -1.
func (s *search) advance(members set, at int) int {
	if r, size := utf8.DecodeRuneInString(s.text[at:]); s.spend() && size > 0 && members.has(r) {
		return at + size
	}
	return -1
}

func (s *search) back(at int) int {
	_, size := utf8.DecodeLastRuneInString(s.text[:at])
	return at - size
}

func compile(n *node, next step) step {
	switch n.kind {
	case character:
		return func(s *search, at int) bool {
			at = s.advance(n.set, at)
			return at >= 0 && next(s, at)
		}
	case sequence:
		for i := len(n.parts) - 1; i >= 0; i-- {
			next = compile(n.parts[i], next)
		}
		return next
	case choice:
		return compileChoice(n, next)
	case group:
		return compileGroup(n, next)
	case repetition:
		if n.parts[0].kind == character && !n.lazy {
			return compileRun(n, next)
		}
		return compileLoop(n, next)
	case atomic:
		body := compile(n.parts[0], accept)
		return func(s *search, at int) bool { return body(s, at) && next(s, s.end) }
	case backReference:
		return func(s *search, at int) bool {
			earlier, matched := s.groups.Group(s.text, n.number)
			s.stepsLeft -= len(earlier)
			return matched && s.spend() && strings.HasPrefix(s.text[at:], earlier) && next(s, at+len(earlier))
		}
	}
	holds := compileAssertion(n)
	return func(s *search, at int) bool { return s.spend() && holds(s, at) != n.negated && next(s, at) }
}

func compileChoice(n *node, next step) step {
	options := make([]step, len(n.parts))
	for i, part := range n.parts {
		options[i] = compile(part, next)
	}
	return func(s *search, at int) bool {
		for _, option := range options {
			if s.spend() && option(s, at) {
				return true
			}
		}
		return false
	}
}

func compileGroup(n *node, next step) step {
	body := compile(n.parts[0], func(s *search, at int) bool {
		g := &s.groups[n.number]
		before := *g
		if g.start, g.end = g.opened, at; next(s, at) {
			return true
		}
		*g = before
		return false
	})
	return func(s *search, at int) bool {
		g := &s.groups[n.number]
		before := g.opened
		g.opened = at
		matched := s.spend() && body(s, at)
		g.opened = before
		return matched
	}
}

// compileRun repeats one character greedily, without recursion.
func compileRun(n *node, next step) step {
	return func(s *search, at int) bool {
		count := 0
		for ; count < n.max; count++ {
			after := s.advance(n.parts[0].set, at)
			if after < 0 {
				break
			}
			at = after
		}
		for ; count >= n.min && s.spend(); count, at = count-1, s.back(at) {
			if next(s, at) {
				return true
			}
		}
		return false
	}
}

func compileLoop(n *node, next step) step {
	var body step
	depth := n.size()
	round := func(s *search, at int, state *loop) bool {
		outer := s.loop
		leave := func() bool {
			s.loop = state.outer
			return next(s, at)
		}
		again := func() bool {
			s.loop = &loop{state.count + 1, state.outer}
			return state.count < n.max && body(s, at)
		}
		if s.depthLeft -= depth; s.depthLeft < 0 {
			s.stepsLeft = 0
		}
		var matched bool
		switch {
		case !s.spend():
		case state.count < n.min:
			matched = again()
		case n.lazy:
			matched = leave() || again()
		default:
			matched = again() || leave()
		}
		s.loop, s.depthLeft = outer, s.depthLeft+depth
		return matched
	}
	body = compile(n.parts[0], func(s *search, at int) bool { return round(s, at, s.loop) })
	return func(s *search, at int) bool { return round(s, at, &loop{outer: s.loop}) }
}

func compileAssertion(n *node) step {
	switch n.kind {
	case lookAhead:
		return compile(n.parts[0], accept)
	case lookBehind:
		return compileLookBehind(n.parts[0])
	case textStart:
		return func(_ *search, at int) bool { return at == 0 }
	case textEnd:
		return func(s *search, at int) bool { return at == len(s.text) }
	case lastLineEnd:
		return func(s *search, at int) bool { return at+s.lineBreak(at) == len(s.text) }
	case lineEnd:
		return func(s *search, at int) bool { return at == len(s.text) || s.lineBreak(at) > 0 }
	case lineStart:
		return func(s *search, at int) bool {
			before, _ := utf8.DecodeLastRuneInString(s.text[:at])
			return at < len(s.text) && (at == 0 || lineTerminators.has(before) && !s.insideCRLF(at))
		}
	}
	return func(s *search, at int) bool { return (at > 0 && s.inWord(s.back(at))) != s.inWord(at) }
}

func compileLookBehind(n *node) step {
	body := compile(n, func(s *search, at int) bool { return at == s.lookedFrom })
	return func(s *search, at int) (matched bool) {
		outer := s.lookedFrom
		s.lookedFrom = at
		for length := 0; length <= n.longest && !matched && s.spend(); length, at = length+1, s.back(at) {
			if matched = length >= n.shortest && body(s, at); at == 0 {
				break
			}
		}
		s.lookedFrom = outer
		return matched
	}
}

func (s *search) insideCRLF(at int) bool { return at > 0 && strings.HasPrefix(s.text[at-1:], "\r\n") }

// lineBreak returns the bytes of the line break that starts at an offset, or 0.
func (s *search) lineBreak(at int) int {
	if strings.HasPrefix(s.text[at:], "\r\n") {
		return 2
	} else if r, size := utf8.DecodeRuneInString(s.text[at:]); lineTerminators.has(r) && !s.insideCRLF(at) {
		return size
	}
	return 0
}

// inWord reports whether a character is a letter, a digit, an underscore or an accent on a letter or digit.
func (s *search) inWord(at int) bool {
	r, _ := utf8.DecodeRuneInString(s.text[at:])
	if r == '_' {
		return true
	}
	for unicode.Is(unicode.Mn, r) && at > 0 && s.spend() {
		at = s.back(at)
		r, _ = utf8.DecodeRuneInString(s.text[at:])
	}
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && unicode.Is(Known, r)
}
