package spark

import (
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
)

// timeParts name a time, or none if one is out of range or the zone is nil.
type timeParts struct {
	year, month, day, hour, minute, second, micros int

	zone *time.Location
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
	t := time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, c.micros*1000, time.UTC)
	year, month, day := t.Date()
	return t, c.zone != nil && year == c.year && int(month) == c.month && day == c.day && c.hour < 24 && c.minute < 60 && c.second < 60
}

// parse reads the whole of s by a pattern. The result is in zone, as s is unless it names another.
func parse(pattern, s string, zone *time.Location) (time.Time, bool, error) {
	parts, ok, err := parseParts(pattern, s, zone)
	t, valid := parts.in(zone)
	return t, ok && valid, err
}

// checkUnreadable is for text that does not fit a pattern. Spark 3 gives NULL for it, but fails if Spark 2 would have read it.
func checkUnreadable(pattern, s string) error {
	fields, _ := split(make([]field, 0, 16), pattern) // It has been split before.
	c := reading{zone: time.UTC, lenient: true}
	_, ok := c.readAll(fields, s)
	parts, agree := c.resolve()
	if _, valid := parts.wall(); ok && agree && valid {
		return fault.Invalid("%.100q fits the datetime pattern %q only loosely, which Spark 3 refuses; "+
			"the pattern must cover the whole text, and have a single letter for a field whose width varies", s, pattern)
	}
	return nil
}

// ParseWallTime reads the whole of s by a pattern, and ignores any zone that it names. The result is in UTC.
func ParseWallTime(pattern, s string) (time.Time, bool, error) {
	parts, ok, err := parseParts(pattern, s, time.UTC)
	t, valid := parts.wall()
	if err == nil && (!ok || !valid) {
		return t, false, checkUnreadable(pattern, s)
	}
	return t, err == nil, err
}

func parseParts(pattern, s string, zone *time.Location) (timeParts, bool, error) {
	fields, err := split(make([]field, 0, 16), pattern)
	if err != nil {
		return timeParts{}, false, err
	}
	for _, f := range fields {
		if strings.IndexByte("GEFQqOz", f.letter) >= 0 || f.letter == 'Z' && f.width == 4 {
			return timeParts{}, false, fault.Invalid("%q in the datetime pattern %q can format a time, but not parse one", f.letter, pattern)
		}
	}
	c := reading{zone: zone}
	rest, ok := c.readAll(fields, s)
	parts, agree := c.resolve()
	return parts, ok && agree && rest == "", nil
}

// fraction returns the microseconds of the digits after a decimal point.
func fraction(digits string) int { return atoi((digits + "000000")[:6]) }

// atoi is for text that is known to be a number, or empty.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
