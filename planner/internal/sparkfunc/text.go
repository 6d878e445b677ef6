package sparkfunc

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/sparkfunc/javaregex"
)

var textFunctions = []spark.Function{
	define("lower", ofText(lower), text, text),
	define("upper", ofText(upper), text, text),
	define("initcap", ofText(initcap), text, text),
	define("soundex", ofText(soundex), text, text),
	define("luhn_check", ofText(passesLuhn), boolean, text),
	define("levenshtein", levenshtein, long, text, text),
	define("mask", mask, text, text, text, text, text, text),
	define("substring_index", substringIndex, text, text, text, long),
}

func upper(s string) string {
	result, _, _ := transform.String(runes.If(runes.In(javaregex.Known), cases.Upper(language.Und), nil), s)
	return result
}

func lower(s string) string {
	var out strings.Builder
	letters := []rune(s)
	for i, r := range letters {
		switch {
		case r == 'İ':
			out.WriteString("i\u0307")
		case r == 'Σ' && hasCasedInWord(letters, i, -1) && !hasCasedInWord(letters, i, +1):
			out.WriteRune('ς')
		case r < utf8.RuneSelf || unicode.Is(javaregex.Known, r):
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// hasCasedInWord looks to one side of a letter.
func hasCasedInWord(letters []rune, at, direction int) bool {
	last, separator := letters[at], rune(0)
	for at += direction; at >= 0 && at < len(letters); at += direction {
		switch r := letters[at]; {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) && !isCased(r):
		case !isWordLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r):
			if separator != 0 {
				return false
			}
			separator = r
		case separator != 0 && !continuesWord(last, separator, r):
			return false
		case isCased(r):
			return true
		default:
			last, separator = r, 0
		}
	}
	return false
}

// alsoCased are the modifiers and Roman numerals that Java takes to have a case.
var alsoCased = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x2b0, Hi: 0x2b8, Stride: 1}, {Lo: 0x2c0, Hi: 0x2c1, Stride: 1}, {Lo: 0x2e0, Hi: 0x2e4, Stride: 1},
	{Lo: 0x345, Hi: 0x37a, Stride: 0x37a - 0x345}, {Lo: 0x1d2c, Hi: 0x1d61, Stride: 1}, {Lo: 0x2160, Hi: 0x217f, Stride: 1},
}}

func isCased(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt, alsoCased) }

func isWordLetter(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Mc) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// continuesWord reports whether Java takes a separator between two letters, or two digits, for a part of one word.
func continuesWord(a, separator, b rune) bool {
	if isWordLetter(a) && isWordLetter(b) {
		return unicode.In(separator, unicode.Pd, unicode.Pc) || strings.ContainsRune(`"'.‧`, separator)
	}
	return unicode.IsNumber(a) && unicode.IsNumber(b) && strings.ContainsRune(`"',.٫`, separator)
}

// initcap starts a word only after a space.
func initcap(s string) string {
	before := ' '
	return strings.Map(func(r rune) rune {
		starts := before == ' '
		if before = r; starts && utf16.RuneLen(r) == 1 && unicode.Is(javaregex.Known, r) {
			return unicode.ToTitle(r)
		}
		return r
	}, lower(s))
}

// soundex leaves alone a text that does not start with a letter of ASCII.
func soundex(s string) string {
	const codes, silent = "01230127022455012623017202", '7'
	codeOf := func(c byte) (byte, bool) {
		if i := c | 0x20 - 'a'; int(i) < len(codes) {
			return codes[i], true
		}
		return '0', false
	}
	if s == "" {
		return s
	}
	last, isLetter := codeOf(s[0])
	if !isLetter {
		return s
	}
	out := []byte{s[0] &^ 0x20}
	for i := 1; i < len(s) && len(out) < 4; i++ {
		if code, _ := codeOf(s[i]); code != silent {
			if code != '0' && code != last {
				out = append(out, code)
			}
			last = code
		}
	}
	return (string(out) + "000")[:4]
}

func passesLuhn(s string) bool {
	sum, digits := 0, []rune(s)
	for i, r := range digits {
		if !unicode.IsDigit(r) || utf16.RuneLen(r) > 1 {
			return false
		}
		zero := r // Every script has its digits in a run.
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		digit := int(r-zero) << ((len(digits) - 1 - i) % 2)
		sum += digit/10 + digit%10
	}
	return s != "" && sum%10 == 0
}

func levenshtein(args arguments) (any, error) {
	const maxSteps = 1 << 26 // A query cannot be cancelled within a call.
	a, b := []rune(args.text(0)), []rune(args.text(1))
	if len(a)*len(b) > maxSteps {
		return nil, fault.Limit("texts of %d and %d characters are too long to compare; take their substrings", len(a), len(b))
	}
	distances := make([]int, len(b)+1)
	for j := range distances {
		distances[j] = j
	}
	for i := range a {
		diagonal := distances[0]
		distances[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, distances[j+1] = distances[j+1], min(diagonal, distances[j]+1, distances[j+1]+1)
		}
	}
	return int64(distances[len(b)]), nil
}

// mask takes what replaces capitals, small letters, digits and all else. An empty text keeps them.
func mask(a arguments) (any, error) {
	const other = 4
	var out strings.Builder
	for _, r := range a.text(0) {
		class, units := other, utf16.RuneLen(r)
		for i, table := range []*unicode.RangeTable{unicode.Lu, unicode.Ll, unicode.Nd} {
			if units == 1 && unicode.Is(table, r) && unicode.Is(javaregex.Known, r) {
				class = i + 1
			}
		}
		if replacement := a.text(class); replacement != "" {
			out.WriteString(strings.Repeat(replacement, units))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

// substringIndex counts delimiters that overlap, too.
func substringIndex(a arguments) (any, error) {
	s, delimiter, count := a.text(0), a.text(1), a.int(2)
	if delimiter == "" || count == 0 {
		return "", nil
	}
	for at := -1; count > 0; count-- {
		next := strings.Index(s[at+1:], delimiter)
		if at += 1 + next; next < 0 {
			return s, nil
		} else if count == 1 {
			return s[:at], nil
		}
	}
	for end := len(s); ; count++ {
		at := strings.LastIndex(s[:end], delimiter)
		if end = at + len(delimiter) - 1; at < 0 {
			return s, nil
		} else if count == -1 {
			return s[end+1:], nil
		}
	}
}
