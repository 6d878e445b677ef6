package javazone

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"hudiflight/internal/fault"
)

const maxOffsetMinutes = 18 * 60

var (
	utcName    = regexp.MustCompile(`^(?i)(Z|UT|(Etc/)?(UTC|GMT|Zulu))?$`)
	offsetName = regexp.MustCompile(`^(?i:UTC|GMT|UT)?([+-])(\d\d?)(?::?([0-5]\d))?$`)
	// regionName leaves out the other files that a system keeps among its zones, such as localtime.
	regionName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
	letters    = regexp.MustCompile(`[A-Za-z]+`)

	// regions holds those that have been loaded, by name, since loading one reads a file.
	regions sync.Map
)

// Parse reads a zone as a user types it: a region such as Europe/Oslo, one of Java's abbreviations, or
// an offset such as +05:30 or UTC-8. The zone's String is a spelling that Parse and Arrow both read.
// UTC under any name, and an empty name, give [time.UTC].
func Parse(text string) (*time.Location, error) {
	name := strings.TrimSpace(text)
	if utcName.MatchString(name) {
		return time.UTC, nil
	} else if part := offsetName.FindStringSubmatch(name); part != nil {
		hours, _ := strconv.Atoi(part[2])
		minutes, _ := strconv.Atoi(part[3]) // Without them, 0.
		if total := hours*60 + minutes; total == 0 {
			return time.UTC, nil
		} else if total <= maxOffsetMinutes {
			seconds, _ := strconv.Atoi(part[1] + strconv.Itoa(total*60))
			return time.FixedZone(fmt.Sprintf("%s%02d:%02d", part[1], hours, minutes), seconds), nil
		}
	}
	capitalized := letters.ReplaceAllStringFunc(name, func(word string) string { return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) })
	for _, spelling := range []string{name, capitalized, strings.ToUpper(name)} {
		if zone, ok := regions.Load(spelling); ok {
			return zone.(*time.Location), nil
		} else if !regionName.MatchString(spelling) || spelling == "Local" {
			continue
		} else if zone, err := Load(spelling); err == nil {
			regions.Store(spelling, zone)
			return zone, nil
		}
	}
	return nil, fault.Invalid("%q is not a time zone such as Europe/Oslo (with its capitals), UTC or +05:30", text)
}

// At returns the instant at which a zone's clocks show what wall shows in UTC. As in Java, a time
// that they skip moves forward by the gap, and one that they show twice is the first.
func At(wall time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return wall
	}
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(wall.Add(-24*time.Hour)), offset(wall.Add(24*time.Hour))
	if offset(wall.Add(-before)) != before && offset(wall.Add(-after)) == after {
		return wall.Add(-after).In(zone)
	}
	return wall.Add(-before).In(zone)
}
