package sparkjson

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/sparkvalue"
)

// The letters of short escapes, and what each stands for.
const (
	escapeLetters = "\"\\btnfr/'"
	escaped       = "\"\\\b\t\n\f\r/'"
	// Only so many of them are written.
	writtenEscapes = 7
)

var errHalfCharacter = fault.Unsupported(`JSON with a \u escape for half of a character is not supported`)

// unescape reads the escape that a text starts with. Its size is 0 if it is malformed.
func unescape(text string) (_ rune, size int) {
	if len(text) >= 6 && text[1] == 'u' {
		if unit, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(unit), 6
		}
	} else if len(text) >= 2 {
		if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
			return rune(escaped[i]), 2
		}
	}
	return 0, 0
}

// A reader remembers if it met something that it cannot give as Spark would.
type reader struct {
	err error
	// keepsPairs is set where Spark does not escape characters beyond U+FFFF.
	keepsPairs bool
}

// text returns the characters of a string.
func (r *reader) text(v value) string {
	rest := string(v[1 : len(v)-1])
	var out []byte
	for {
		at := strings.IndexByte(rest, '\\')
		if at < 0 && out == nil {
			return rest
		} else if at < 0 {
			return string(out) + rest
		}
		c, size := unescape(rest[at:])
		if out, rest = append(out, rest[:at]...), rest[at+size:]; utf16.IsSurrogate(c) {
			var low rune
			if strings.HasPrefix(rest, `\`) {
				low, size = unescape(rest)
				rest = rest[size:]
			}
			if c = utf16.DecodeRune(c, low); c == utf8.RuneError {
				r.err = errHalfCharacter
			}
		}
		out = utf8.AppendRune(out, c)
	}
}

// plain returns the characters of a string, and any other value as JSON.
func (r *reader) plain(v value) string {
	if v.isString() {
		return r.text(v)
	}
	return r.copy(v)
}

// copy writes a value without spaces, and its strings and numbers in Spark's spelling.
func (r *reader) copy(v value) string {
	var out []byte
	s := scanner{text: string(v), allowNonFinite: true, allowControls: true}
	for c := s.peek(); c != 0; c = s.peek() {
		if strings.IndexByte("{}[]:,", c) >= 0 {
			out, s.at = append(out, c), s.at+1
			continue
		}
		switch token, _ := s.value(); {
		case token.isString():
			out = appendQuoted(out, r.text(token), r.keepsPairs)
		case token == "-0":
			out = append(out, '0')
		case token.isNumber() && !token.isWhole():
			out = appendFloat(out, token.float(64))
		default:
			out = append(out, token...)
		}
	}
	return string(out)
}

// float is infinite for a number that is too large.
func (v value) float(bits int) float64 {
	f, _ := strconv.ParseFloat(string(v), bits)
	return f
}

func appendFloat(out []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(out, quote(sparkvalue.FloatingText(f, 64))...)
	}
	return append(out, sparkvalue.FloatingText(f, 64)...)
}

func quote(text string) string { return string(appendQuoted(nil, text, true)) }

func appendQuoted(out []byte, text string, keepPairs bool) []byte {
	out = append(out, '"')
	for _, c := range text {
		if i := strings.IndexRune(escaped[:writtenEscapes], c); i >= 0 {
			out = append(out, '\\', escapeLetters[i])
		} else if c < ' ' {
			out = fmt.Appendf(out, `\u%04X`, c)
		} else if high, low := utf16.EncodeRune(c); high != utf8.RuneError && !keepPairs {
			out = fmt.Appendf(out, `\u%04X\u%04X`, high, low)
		} else {
			out = utf8.AppendRune(out, c)
		}
	}
	return append(out, '"')
}

// Array returns texts as a JSON array.
func Array(texts []string) string {
	out := []byte{'['}
	for i, text := range texts {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendQuoted(out, text, true)
	}
	return string(append(out, ']'))
}
