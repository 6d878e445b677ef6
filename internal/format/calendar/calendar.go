// Package calendar rebases dates and timestamps from Spark's legacy calendar, as
// Spark 3 does when it reads them.
//
// The legacy calendar is java.util's: Julian before 1582-10-15, and with a zone's present standard
// offset for all times before 1900. SQL's is Gregorian throughout, and knows local mean times.
// Rebasing keeps the year, month, day and clock time, and changes the number: 0001-01-01 is day
// -719164 in the legacy calendar, and becomes day -719162.
package calendar

import (
	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

const (
	secondsPerDay = 86_400
	// From these on, the calendars agree.
	firstGregorianDay = -141_427       // 1582-10-15
	firstZonedSecond  = -2_208_988_800 // 1900-01-01
)

// RebaseDates rebases days since 1970 in place.
func RebaseDates(days []int32) {
	for i, day := range days {
		if day < firstGregorianDay {
			days[i] += int32(dayShift(int64(day)))
		}
	}
}

// RebaseTimestamps rebases times since 1970 in place. zoneID is the writer's, as
// Java names it, and is looked up only if a time is old enough to need it.
func RebaseTimestamps(times []int64, unit arrow.TimeUnit, zoneID string) (err error) {
	var z *zone
	perSecond := perSecond(unit)
	for i, t := range times {
		if t >= firstZonedSecond*perSecond {
			continue
		}
		if z == nil {
			if z, err = findZone(zoneID); err != nil {
				return err
			}
		}
		times[i] += z.shift(floorDiv(t, perSecond)) * perSecond
	}
	return nil
}

// Widen loosens a range of dates or timestamps so that it holds whether or not its values are
// rebased. Modern bounds, and ranges of other types, stay as they are.
func Widen(r filter.Range, of arrow.DataType) filter.Range {
	// Bounds from modern on are safe: its margin is larger than any shift near the cut-over.
	var modern int64
	switch t := of.(type) {
	case *arrow.Date32Type:
		modern = firstGregorianDay + 30
	case *arrow.TimestampType:
		modern = (firstZonedSecond + 2*secondsPerDay) * perSecond(t.Unit)
	default:
		return r
	}
	if least, ok := r.Min.Any().(int64); ok && least < modern {
		r.Min = filter.Value{}
	}
	if greatest, ok := r.Max.Any().(int64); ok && greatest < modern {
		r.Max = filter.Int(modern)
	}
	return r
}

// dayShift returns the days that rebasing adds to a day. The calendars drift a day apart at each 29
// February that only the Julian calendar has. That date itself becomes 1 March.
func dayShift(day int64) int64 {
	if day >= firstGregorianDay {
		return 0
	}
	const firstOfMarchInYear0, daysIn4Years = -719_470, 1461
	year := floorDiv(4*(day-firstOfMarchInYear0)+3, daysIn4Years) // taken to begin in March
	return 2 - floorDiv(year, 100) + floorDiv(year, 400)
}

func perSecond(unit arrow.TimeUnit) int64 {
	return int64(arrow.Second.Multiplier() / unit.Multiplier())
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
