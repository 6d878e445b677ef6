package spark

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
)

// timeParts are the parts of a time that have been parsed so far.
type timeParts struct {
	year, month, day, hour, minute, second, micros int

	yearDay            int
	afternoon, morning bool
	zone               *time.Location
}

// in returns the time in a zone, or false for parts that name no time, such as 30 February.
func (c timeParts) in(zone *time.Location) (time.Time, bool) {
	wall, ok := c.wall()
	if !ok {
		return time.Time{}, false
	}
	t := javazone.At(wall, c.zone).In(zone)
	return t, time.UnixMicro(t.UnixMicro()).Equal(t)
}

// wall is like in, but ignores the parts' zone, and gives the time in UTC.
func (c timeParts) wall() (time.Time, bool) {
	if c.afternoon && c.hour < 12 {
		c.hour += 12
	}
	day := time.Date(c.year, time.Month(c.month), c.day, 0, 0, 0, 0, time.UTC)
	ok := int(day.Month()) == c.month && day.Day() == c.day && c.hour < 24 && (!c.morning || c.hour < 12) && c.minute < 60 && c.second < 60
	if c.yearDay > 0 {
		day = time.Date(c.year, 1, c.yearDay, 0, 0, 0, 0, time.UTC)
	}
	if !ok || c.zone == nil || day.Year() != c.year {
		return time.Time{}, false
	}
	return time.Date(c.year, day.Month(), day.Day(), c.hour, c.minute, c.second, c.micros*1000, time.UTC), true
}

// parse reads the whole of s by a pattern. The result is in zone, as s is unless it names another.
func parse(pattern, s string, zone *time.Location) (time.Time, bool, error) {
	parts, ok, err := parseParts(pattern, s, zone)
	t, valid := parts.in(zone)
	return t, ok && valid, err
}

// ParseWallTime reads the whole of s by a pattern, and ignores any zone that it names. The result is in UTC.
func ParseWallTime(pattern, s string) (time.Time, bool, error) {
	parts, ok, err := parseParts(pattern, s, time.UTC)
	t, valid := parts.wall()
	return t, ok && valid, err
}

func parseParts(pattern, s string, zone *time.Location) (timeParts, bool, error) {
	fields, err := split(make([]field, 0, 16), pattern)
	if err != nil {
		return timeParts{}, false, err
	}
	for _, f := range fields {
		if strings.IndexByte("GEFQqOz", f.letter) >= 0 {
			return timeParts{}, false, fault.Invalid("%q in the datetime pattern %q can format a time, but not parse one", f.letter, pattern)
		}
	}
	c := timeParts{year: 1970, month: 1, day: 1, zone: zone}
	rest, ok := c.readAll(fields, s)
	return c, ok && rest == "", nil
}

func (c *timeParts) readAll(fields []field, s string) (string, bool) {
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

var offsetPrefix = regexp.MustCompile(`^(?:Z|[+-]\d\d(?::?\d\d){0,2})`)

// read takes one field from the start of s, and returns the rest.
func (c *timeParts) read(f field, s string, reserved int) (string, bool) {
	digits := len(s) - len(strings.TrimLeft(s, "0123456789"))
	if _, ok := f.number(time.Time{}); ok {
		if f.letter == 'y' && f.width != 2 && reserved < 0 {
			return s, false // In Spark the year then takes every digit.
		} else if f.width == 1 || f.letter == 'y' && f.width == 3 || f.letter == 'D' {
			digits = min(digits-max(reserved, 0), 9)
		} else {
			digits = min(digits, f.width)
		}
		if digits < f.width {
			return s, false
		}
		return s[digits:], c.set(f, atoi(s[:digits]))
	}
	switch f.letter {
	case 'S':
		digits = min(digits, f.width)
		c.micros = fraction(s[:digits])
		return s[digits:], digits > 0
	case 'M', 'L':
		for c.month = 1; c.month <= 12; c.month++ {
			if rest, ok := cutFold(s, f.words(time.Date(0, time.Month(c.month), 1, 0, 0, 0, 0, time.UTC))); ok {
				return rest, true
			}
		}
		return s, false
	case 'a':
		if rest, ok := cutFold(s, "PM"); ok {
			c.afternoon = true
			return rest, true
		}
		c.morning = true
		return cutFold(s, "AM")
	case 'X', 'x', 'Z':
		offset := offsetPrefix.FindString(s)
		c.zone = Zone(offset)
		return s[len(offset):], offset != ""
	case 'V':
		name, _, _ := strings.Cut(s, " ")
		c.zone = Zone(name)
		return s[len(name):], name != ""
	}
	return cutFold(s, f.literal)
}

func (c *timeParts) set(f field, n int) bool {
	switch f.letter {
	case 'y':
		if c.year = n; f.width == 2 {
			c.year += 2000
		}
	case 'M', 'L':
		c.month = n
	case 'd':
		c.day = n
	case 'D':
		c.yearDay = n
		return n > 0
	case 'H':
		c.hour = n
	case 'k':
		c.hour = n % 24
		return n >= 1 && n <= 24
	case 'K':
		c.hour = n
		return n < 12
	case 'h':
		c.hour = n % 12
		return n >= 1 && n <= 12
	case 'm':
		c.minute = n
	case 's':
		c.second = n
	}
	return true
}

func cutFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// fraction returns the microseconds of the digits after a decimal point.
func fraction(digits string) int { return atoi((digits + "000000")[:6]) }

// atoi is for text that is known to be a number, or empty.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
