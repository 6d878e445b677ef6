package spark

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape returns what the text between the quotes of a string constant means in Spark's dialect.
func Unescape(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted
	}
	return escapePattern.ReplaceAllStringFunc(quoted, unescape)
}

var (
	escapePattern = regexp.MustCompile(`(?s)(?:\\u[[:xdigit:]]{4})+|\\U[[:xdigit:]]{8}|\\[01][0-7]{2}|\\.`)
	// The last two keep their backslashes, for LIKE.
	escapes = map[string]string{`\0`: "\x00", `\b`: "\b", `\n`: "\n", `\r`: "\r", `\t`: "\t", `\Z`: "\x1a", `\%`: `\%`, `\_`: `\_`}
)

func unescape(escape string) string {
	code := func(digits string, base int) rune {
		n, _ := strconv.ParseUint(digits, base, 32) // The pattern has checked them.
		return rune(n)
	}
	var decoded []rune
	switch meaning, known := escapes[escape]; {
	case known:
		return meaning
	case utf8.RuneCountInString(escape) == 2:
		return escape[1:]
	case escape[1] == 'U':
		decoded = append(decoded, code(escape[2:], 16))
	case escape[1] == 'u':
		for digits := range strings.SplitSeq(escape[2:], `\u`) {
			unit, last := code(digits, 16), len(decoded)-1
			if last >= 0 && utf16.DecodeRune(decoded[last], unit) != utf8.RuneError {
				decoded[last] = utf16.DecodeRune(decoded[last], unit)
			} else {
				decoded = append(decoded, unit)
			}
		}
	default:
		decoded = append(decoded, code(escape[1:], 8))
	}
	for i, r := range decoded {
		if !utf8.ValidRune(r) {
			decoded[i] = '?' // As Java writes half of a surrogate pair in UTF-8.
		}
	}
	return string(decoded)
}
