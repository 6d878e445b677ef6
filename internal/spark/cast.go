package spark

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"hudiflight/internal/javazone"
)

const looseClock = `(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*)(\D.*)?|([^\d.].*))?)?)?`

// What Spark's casts from text accept. The groups are the fields from the year to the fraction, and a zone after or in place of that.
var (
	looseDate      = regexp.MustCompile(`(?s)^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$`)
	looseTimestamp = regexp.MustCompile(`(?s)^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T]` + looseClock + `)?)?)?$`)
	looseTimeOfDay = regexp.MustCompile(`(?s)^()()()T?` + looseClock + `$`)
)

// CastDate reads text as a cast to DATE does. The result is the day's start in UTC.
func CastDate(s string) (time.Time, bool) {
	day, ok := looseParts(looseDate, s, time.UTC).wall()
	return day, ok && dayOf(day) == int64(int32(dayOf(day)))
}

func castDate(s string, _ *time.Location) (time.Time, bool) { return CastDate(s) }

// CastTimestamp reads text as a cast to TIMESTAMP does. The result is in zone, as s is unless it names another.
func CastTimestamp(s string, zone *time.Location) (time.Time, bool) {
	if !IsTimeOfDay(s) {
		return looseParts(looseTimestamp, s, zone).in(zone)
	}
	parts := looseParts(looseTimeOfDay, s, zone)
	today := time.Now().In(cmp.Or(parts.zone, zone))
	parts.year, parts.month, parts.day = today.Year(), int(today.Month()), today.Day()
	return parts.in(zone)
}

// CastWallTime reads text as a cast to TIMESTAMP_NTZ does, which ignores a zone. The result is in UTC.
func CastWallTime(s string) (time.Time, bool) {
	t, ok := looseParts(looseTimestamp, s, time.UTC).wall()
	return t, ok && time.UnixMicro(t.UnixMicro()).Equal(t)
}

// IsTimeOfDay reports whether text starts as 12:30 or T12 does. A cast to TIMESTAMP gives it today's date.
func IsTimeOfDay(s string) bool {
	s = trimControls(s)
	return strings.HasPrefix(s, "T") || strings.Contains(s[:min(len(s), 3)], ":")
}

// NamesZone reports whether the text of a timestamp ends in a zone.
func NamesZone(s string) bool {
	return looseParts(looseTimestamp, s, nil).zone != nil
}

func trimControls(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' || r == 0x7f })
}

// looseParts returns parts that name no time if s does not have the form.
func looseParts(form *regexp.Regexp, s string, zone *time.Location) timeParts {
	var part [10]string
	if copy(part[:], form.FindStringSubmatch(trimControls(s))) == 0 {
		return timeParts{}
	} else if name := part[8] + part[9]; name != "" {
		zone = Zone(trimControls(name))
	}
	return timeParts{
		year: atoi(part[1]), month: atoi(cmp.Or(part[2], "1")), day: atoi(cmp.Or(part[3], "1")),
		hour: atoi(part[4]), minute: atoi(part[5]), second: atoi(part[6]), micros: fraction(part[7]), zone: zone,
	}
}

var (
	offsetName = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::([0-5]?\d)(?::([0-5]\d))?)?|(\d\d)([0-5]\d)([0-5]\d)?)$`)
	regionName = regexp.MustCompile(`^[A-Z][\w+-]*(?:/[A-Z][\w+-]*)*$`)
	// regions holds those that have been loaded, by name, since loading one reads a file.
	regions sync.Map
)

// Zone returns the zone that a value names, or nil. Unlike a session's, its name must be spelled just as Java spells it.
func Zone(name string) *time.Location {
	if name == "Z" || name == "UT" || name == "UTC" {
		return time.UTC
	} else if zone, ok := regions.Load(name); ok {
		return zone.(*time.Location)
	} else if part := offsetName.FindStringSubmatch(name); part != nil {
		seconds := atoi(part[2]+part[5])*3600 + atoi(part[3]+part[6])*60 + atoi(part[4]+part[7])
		if seconds > 18*3600 {
			return nil
		}
		return time.FixedZone(name, atoi(part[1]+"1")*seconds)
	} else if !regionName.MatchString(name) {
		return nil
	}
	zone, err := javazone.Load(name)
	if err != nil || zone == time.Local {
		return nil
	}
	regions.Store(name, zone)
	return zone
}
