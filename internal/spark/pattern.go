package spark

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
)

// A field is a piece of a datetime pattern: a run of one letter, or else literal text.
type field struct {
	letter  byte
	width   int
	literal string
}

// maxWidth holds Spark's pattern letters, and how often each may repeat.
var maxWidth = [128]int{
	'G': 4, 'y': 6, 'D': 3, 'M': 4, 'L': 4, 'd': 2, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1,
	'h': 2, 'K': 2, 'k': 2, 'H': 2, 'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

// split appends the fields of a pattern. The brackets around an optional
// section become fields with those letters.
func split(fields []field, pattern string) ([]field, error) {
	for rest, quoted := pattern, false; rest != "" || quoted; {
		if rest == "" {
			return nil, fault.Invalid("the datetime pattern %q lacks a closing quote", pattern)
		}
		next := field{width: 1}
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "''") && (quoted || !strings.HasPrefix(rest, "'''")):
			next = field{width: 2, literal: "'"}
		case c == '\'':
			rest, quoted = rest[1:], !quoted
			continue
		case !quoted && c == '%' && len(rest) > 1 && (isLetter(rest[1]) || len(rest) > 2 && rest[1] == '-' && isLetter(rest[2])): // As for strftime.
			return nil, notInPattern(rest[:2], pattern)
		case !quoted && (c == '[' || c == ']'):
			next.letter = c
		case !quoted && isLetter(c):
			next = field{letter: c, width: len(rest) - len(strings.TrimLeft(rest, rest[:1]))}
			if next.width > maxWidth[c] {
				return nil, notInPattern(rest[:next.width], pattern)
			}
		default:
			next.literal = rest[:1]
		}
		fields, rest = append(fields, next), rest[next.width:]
	}
	return fields, nil
}

func notInPattern(part, pattern string) error {
	return fault.Invalid("%q is not allowed in the datetime pattern %q; write one as for Spark, such as %q, with other text in single quotes", part, pattern, defaultPattern)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// format formats a time by a pattern.
func format(pattern string, t time.Time) (string, error) {
	fields, err := split(make([]field, 0, 16), pattern)
	out := make([]byte, 0, 32)
	for _, f := range fields {
		if f.letter == 'z' && t.Location() != time.UTC {
			return "", fault.Unsupported("z in the datetime pattern %q is not supported in the time zone %s; write VV or XXX", pattern, t.Location())
		} else if f.letter == 'y' && t.Year() < 1 && slices.ContainsFunc(fields, func(f field) bool { return f.letter == 'G' }) {
			n, _ := f.number(time.Date(1-t.Year(), 1, 1, 0, 0, 0, 0, time.UTC)) // Beside an era, a year counts within it.
			out = f.appendNumber(out, n)
		} else if n, ok := f.number(t); ok {
			out = f.appendNumber(out, n)
		} else {
			out = append(out, f.words(t)...)
		}
	}
	return string(out), err
}

func (f field) appendNumber(out []byte, n int) []byte {
	if n < 0 {
		out, n = append(out, '-'), -n
	}
	digits := strconv.Itoa(n)
	if f.letter == 'y' && f.width >= 4 && len(digits) > f.width && !strings.HasSuffix(string(out), "-") {
		out = append(out, '+')
	}
	for range f.width - len(digits) {
		out = append(out, '0')
	}
	return append(out, digits...)
}

func (f field) number(t time.Time) (int, bool) {
	switch f.letter {
	case 'y':
		if f.width == 2 {
			return max(t.Year(), -t.Year()) % 100, true
		}
		return t.Year(), true
	case 'M', 'L':
		return int(t.Month()), f.width <= 2
	case 'Q', 'q':
		return quarterOf(t), f.width <= 2
	case 'D':
		return t.YearDay(), true
	case 'd':
		return t.Day(), true
	case 'F':
		return (t.Day()-1)%7 + 1, true
	case 'H':
		return t.Hour(), true
	case 'k':
		return (t.Hour()+23)%24 + 1, true
	case 'K':
		return t.Hour() % 12, true
	case 'h':
		return (t.Hour()+11)%12 + 1, true
	case 'm':
		return t.Minute(), true
	case 's':
		return t.Second(), true
	}
	return 0, false
}

func (f field) words(t time.Time) string {
	either := func(short, full string) string {
		if f.width == 4 {
			return full
		}
		return short
	}
	switch f.letter {
	case 'G':
		if t.Year() < 1 {
			return either("BC", "Before Christ")
		}
		return either("AD", "Anno Domini")
	case 'M', 'L':
		return t.Format(either("Jan", "January"))
	case 'E':
		return t.Format(either("Mon", "Monday"))
	case 'Q', 'q':
		return either("Q"+strconv.Itoa(quarterOf(t)), [...]string{"1st", "2nd", "3rd", "4th"}[quarterOf(t)-1]+" quarter")
	case 'a':
		return t.Format("PM")
	case 'S':
		return fmt.Sprintf("%09d", t.Nanosecond())[:f.width]
	case 'V':
		return t.Location().String()
	case 'z':
		return either("UTC", "Coordinated Universal Time")
	case 'O', 'X', 'x', 'Z':
		return f.offset(t)
	}
	return f.literal
}

// offset writes how far a time's zone is from UTC.
func (f field) offset(t time.Time) string {
	_, seconds := t.Zone()
	width, localized := f.width, f.letter == 'O' || f.letter == 'Z' && f.width == 4
	switch {
	case localized && seconds == 0:
		return "GMT"
	case localized && width == 4:
		return "GMT" + field{letter: 'x', width: 5}.offset(t)
	case localized:
		short := strings.TrimSuffix(field{letter: 'x', width: 5}.offset(t), ":00")
		return "GMT" + short[:1] + strings.TrimPrefix(short[1:], "0")
	case seconds == 0 && (f.letter == 'X' || f.letter == 'Z' && width == 5):
		return "Z"
	case f.letter == 'Z' && width < 5, width == 1 && seconds/60%60 != 0:
		width = 2
	case width >= 4 && seconds%60 == 0:
		width -= 2
	}
	return t.Format([...]string{"-07", "-0700", "-07:00", "-070000", "-07:00:00"}[width-1])
}

func quarterOf(t time.Time) int { return (int(t.Month()) + 2) / 3 }
