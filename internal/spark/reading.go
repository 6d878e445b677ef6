package spark

import (
	"regexp"
	"strings"
	"time"
)

// readLetters are those whose values a reading keeps. Here h counts from 0, and a is 0 or 1.
const readLetters = "yMdDHhamsS"

// A reading is what has been parsed so far.
type reading struct {
	values [len(readLetters)]int
	given  [len(readLetters)]bool
	zone   *time.Location
	// lenient takes a number of any width, and a month's name in either length.
	lenient bool
}

// put reports false if the field has been given another value.
func (c *reading) put(letter byte, n int) bool {
	at := strings.IndexByte(readLetters, letter)
	agrees := !c.given[at] || c.values[at] == n
	c.values[at], c.given[at] = n, true
	return agrees
}

func (c *reading) get(letter byte, otherwise int) int {
	if at := strings.IndexByte(readLetters, letter); c.given[at] {
		return c.values[at]
	}
	return otherwise
}

// resolve reports false if fields contradict each other, as 13 AM does.
func (c *reading) resolve() (_ timeParts, agree bool) {
	year, hour := c.get('y', 1970), c.get('H', 12*c.get('a', 0)+c.get('h', 0))
	agree = c.put('a', hour/12) && c.put('h', hour%12)
	if yearDay := c.get('D', -1); yearDay >= 0 {
		day := time.Date(year, 1, yearDay, 0, 0, 0, 0, time.UTC)
		agree = agree && day.Year() == year && c.put('M', int(day.Month())) && c.put('d', day.Day())
	}
	return timeParts{year, c.get('M', 1), c.get('d', 1), hour, c.get('m', 0), c.get('s', 0), c.get('S', 0), c.zone}, agree
}

func (c *reading) readAll(fields []field, s string) (string, bool) {
	for i := 0; i < len(fields); i++ {
		if fields[i].letter != '[' {
			var ok bool
			if s, ok = c.read(fields[i], s, digitsAhead(fields[i+1:])); !ok {
				return s, false
			}
			continue
		}
		start, trial := i+1, *c
		for depth := 1; depth > 0 && i+1 < len(fields); {
			i++
			depth += map[byte]int{'[': +1, ']': -1}[fields[i].letter]
		}
		if rest, ok := trial.readAll(fields[start:i+1], s); ok {
			*c, s = trial, rest
		}
	}
	return s, true
}

// digitsAhead counts the digits that the following numeric fields need: in "yMMdd" the year must
// leave four. It returns -1 if a fraction follows them directly.
func digitsAhead(fields []field) (digits int) {
	for _, f := range fields {
		if f.letter == 'S' {
			return -1
		} else if _, ok := f.number(time.Time{}); !ok {
			break
		}
		digits += f.width
	}
	return digits
}

// offsetForms are those of X to XXXXX.
var offsetForms = [...]*regexp.Regexp{
	regexp.MustCompile(`^[+-]\d\d(?:\d\d)?`), regexp.MustCompile(`^[+-]\d{4}`), regexp.MustCompile(`^[+-]\d\d:\d\d`),
	regexp.MustCompile(`^[+-]\d{4}(?:\d\d)?`), regexp.MustCompile(`^[+-]\d\d:\d\d(?::\d\d)?`),
}

// read takes one field from the start of s, and returns the rest.
func (c *reading) read(f field, s string, reserved int) (string, bool) {
	if _, ok := f.number(time.Time{}); ok {
		return c.readNumber(f, s, reserved)
	}
	switch f.letter {
	case 'S':
		digits := min(leadingDigits(s), f.width)
		return s[digits:], digits > 0 && c.put('S', fraction(s[:digits]))
	case 'M', 'L':
		for month := time.January; month <= time.December; month++ {
			name := f.words(time.Date(0, month, 1, 0, 0, 0, 0, time.UTC))
			if rest, ok := cutFold(s, month.String()); ok && c.lenient {
				return rest, c.put('M', int(month))
			} else if c.lenient {
				name = name[:3]
			}
			if rest, ok := cutFold(s, name); ok {
				return rest, c.put('M', int(month))
			}
		}
		return s, false
	case 'a':
		if rest, ok := cutFold(s, "PM"); ok {
			return rest, c.put('a', 1)
		}
		rest, ok := cutFold(s, "AM")
		return rest, ok && c.put('a', 0)
	case 'X', 'x', 'Z':
		if rest, ok := cutFold(s, "Z"); ok && (f.letter == 'X' || f.letter == 'Z' && f.width == 5) {
			c.zone = time.UTC
			return rest, true
		} else if f.letter == 'Z' && f.width < 5 {
			f.width = 2
		}
		offset := offsetForms[f.width-1].FindString(s)
		c.zone = Zone(offset)
		return s[len(offset):], c.zone != nil
	case 'V': // It takes no abbreviation, such as PST.
		name, _, _ := strings.Cut(s, " ")
		c.zone = Zone(name)
		return s[len(name):], c.zone == time.UTC || c.zone != nil && c.zone.String() == name
	}
	return cutFold(s, f.literal)
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }

func (c *reading) readNumber(f field, s string, reserved int) (string, bool) {
	if c.lenient && reserved == 0 {
		s, f.width = strings.TrimLeft(s, " \t"), 1
	} else if c.lenient {
		reserved = 0
	}
	wholeYear, sign := f.letter == 'y' && f.width != 2, ""
	if wholeYear && (strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+")) {
		sign, s = s[:1], s[1:]
	}
	digits := min(leadingDigits(s), f.width)
	if f.width == 1 || f.letter == 'D' || wholeYear && (f.width == 3 || sign != "") {
		digits = min(leadingDigits(s)-max(reserved, 0), 9)
	}
	// Before a fraction Spark lets the year take every digit. A plus is for a year that is wider than its field.
	if digits < f.width || wholeYear && reserved < 0 || sign == "+" && (f.width < 4 || digits == f.width) {
		return s, false
	}
	n, rest := atoi(sign+s[:digits]), s[digits:]
	switch f.letter {
	case 'y':
		if !wholeYear {
			n += 2000
		}
	case 'L':
		f.letter = 'M'
	case 'k':
		return rest, n >= 1 && n <= 24 && c.put('H', n%24)
	case 'K':
		return rest, n < 12 && c.put('h', n)
	case 'h':
		return rest, n >= 1 && n <= 12 && c.put('h', n%12)
	}
	return rest, c.put(f.letter, n)
}

func cutFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
