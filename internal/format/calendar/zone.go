package calendar

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"hudiflight/internal/fault"
)

// Spark rebases by a table of its own, which today's time zone database does not reproduce.
//
//go:embed zones.txt
var zoneTable string

// A zone describes how the two calendars differ on the clock times of one time zone, in seconds.
type zone struct {
	offset int64 // from UTC, in the legacy calendar
	eras   []era // ascending; after the last, the clocks agree
}

// An era is a shift that applies to stored times before end.
type era struct{ shift, end int64 }

// shift returns the seconds that rebasing adds to a stored time.
func (z *zone) shift(second int64) int64 {
	days := dayShift(floorDiv(second+z.offset, secondsPerDay)) * secondsPerDay
	for _, e := range z.eras {
		if second < e.end {
			return days + e.shift
		}
	}
	return days
}

var zones = sync.OnceValue(func() map[string]*zone {
	all := map[string]*zone{}
	for line := range strings.Lines(zoneTable) {
		if fields := strings.Fields(line); fields[0] != "#" {
			z := &zone{offset: number(fields[1])}
			for rest := fields[2:]; len(rest) > 0; rest = rest[2:] {
				z.eras = append(z.eras, era{number(rest[0]), number(rest[1])})
			}
			all[fields[0]] = z
		}
	}
	return all
})

var customID = regexp.MustCompile(`^GMT([+-])(\d\d?)(?::?(\d\d))?$`)

func findZone(id string) (*zone, error) {
	if z := zones()[id]; z != nil {
		return z, nil
	} else if parts := customID.FindStringSubmatch(id); parts != nil {
		return &zone{offset: number(parts[1]+"1") * (3600*number(parts[2]) + 60*number(parts[3]))}, nil
	} else if strings.Contains(id, "/") {
		return nil, fault.Unsupported("a timestamp before 1900 is in Spark's legacy calendar and the unknown time zone %q; "+
			"rewrite the file with spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED", id)
	}
	return &zone{}, nil // java.util takes any other spelling for UTC, even "+08:00".
}

// number parses digits that are known to be well formed, or none.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
