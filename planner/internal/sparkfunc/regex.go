package sparkfunc

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/sparkfunc/javaregex"
	"hudiflight/planner/internal/sparkfunc/sparkjson"
)

var regexFunctions = []spark.Function{
	define("rlike", withPattern(matches), boolean, text, text),
	define("regexp_instr", withPattern(firstPosition), long, text, text),
	define("regexp_extract", withPattern(extract), text, text, text, long),
	define("regexp_extract_all", withPattern(extractAll), text, text, text, long),
	define("regexp_replace", withPattern(replaceAll), text, text, text, text, long),
	define("split", splitText, text, text, text, long),
}

var compiled = remembered(javaregex.Compile)

// withPattern adapts a function of a text, a pattern and further arguments.
func withPattern(f func(s string, p *javaregex.Pattern, rest arguments) (any, error)) func(arguments) (any, error) {
	return func(a arguments) (any, error) {
		p, err := compiled(a.text(1))
		if err != nil {
			return nil, err
		}
		return f(a.text(0), p, a[2:])
	}
}

func matches(s string, p *javaregex.Pattern, _ arguments) (any, error) {
	found := false
	err := p.Find(s, func(javaregex.Match) bool {
		found = true
		return false
	})
	return found, err
}

// firstPosition counts in UTF-16, as Java does.
func firstPosition(s string, p *javaregex.Pattern, _ arguments) (any, error) {
	var position int64
	err := p.Find(s, func(m javaregex.Match) bool {
		start, _ := m.Bounds()
		position = int64(len(utf16.Encode([]rune(s[:start])))) + 1
		return false
	})
	return position, err
}

func extract(s string, p *javaregex.Pattern, rest arguments) (any, error) {
	found, err := groups(s, p, rest.int(0), false)
	return strings.Join(found, ""), err
}

func extractAll(s string, p *javaregex.Pattern, rest arguments) (any, error) {
	found, err := groups(s, p, rest.int(0), true)
	return sparkjson.Array(found), err
}

// groups returns one group of the first match, or of all.
func groups(s string, p *javaregex.Pattern, number int, all bool) (found []string, err error) {
	if err := p.CheckGroup(number); err != nil {
		return nil, err
	}
	err = p.Find(s, func(m javaregex.Match) bool {
		group, _ := m.Group(s, number)
		found = append(found, group)
		return all
	})
	return found, err
}

func replaceAll(s string, p *javaregex.Pattern, rest arguments) (any, error) {
	replacement, err := p.Replacement(rest.text(0))
	if err != nil {
		return nil, err
	}
	kept, searched, err := cutAt(s, rest.int(1))
	if err != nil || searched == "" && kept != "" || s == "" && rest.int(1) > 1 {
		return s, err
	}
	out, done := []byte(kept), 0
	var tooLong error
	err = p.Find(searched, func(m javaregex.Match) bool {
		start, end := m.Bounds()
		out, done = replacement.Append(append(out, searched[done:start]...), searched, m), end
		tooLong = checkGrowth(len(s)+len(rest.text(0)), len(out))
		return tooLong == nil
	})
	return string(out) + searched[done:], cmp.Or(err, tooLong)
}

// cutAt cuts a text before a position, which counts from 1.
func cutAt(s string, position int) (before, after string, err error) {
	if position < 1 {
		return "", "", fault.Invalid("the position must be 1 or more, and is %d", position)
	}
	for at, r := range s {
		if position--; position == 0 {
			return s[:at], s[at:], nil
		} else if utf16.RuneLen(r) > 1 {
			return "", "", fault.Unsupported("a position after an emoji or another character beyond U+FFFF is not supported")
		}
	}
	return s, "", nil
}

// splitText takes an empty pattern for the characters, and then drops those past the limit.
func splitText(a arguments) (any, error) {
	if a.text(1) != "" || a.text(0) == "" {
		return withPattern(split)(a)
	}
	characters := strings.Split(a.text(0), "")
	if limit := a.int(2); limit > 0 && limit < len(characters) {
		characters = characters[:limit]
	}
	return sparkjson.Array(characters), nil
}

// split gives at most limit pieces, if that is positive.
func split(s string, p *javaregex.Pattern, rest arguments) (any, error) {
	var pieces []string
	limit, done := rest.int(0), 0
	err := p.Find(s, func(m javaregex.Match) bool {
		if len(pieces)+1 == limit {
			return false
		} else if start, end := m.Bounds(); end > 0 {
			pieces, done = append(pieces, s[done:start]), end
		}
		return true
	})
	return sparkjson.Array(append(pieces, s[done:])), err
}
