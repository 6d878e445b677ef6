package spark

import (
	"cmp"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// inUTC returns the result type of a function of time, and the function that widens a range
// computed in the writer's zone so that it holds in UTC.
func inUTC(function, pattern string, column arrow.DataType, zone *time.Location) (arrow.DataType, func(filter.Range) filter.Range) {
	behind, ahead := offsets(zone)
	stamp, _ := column.(*arrow.TimestampType)
	instants := stamp != nil && stamp.TimeZone != "" || function == "from_unixtime"
	// A wall-clock time moves too: text can name a zone, and clocks skip hours.
	s := zoneMargin{earlier: ahead, later: behind}
	if !instants {
		s = zoneMargin{max(ahead, behind), max(ahead, behind)}
	}
	result, moves, widen := long, instants, s.counts(24*time.Hour)
	switch function {
	case "from_unixtime", "date_format":
		result, moves, widen = text, true, s.text(cmp.Or(pattern, defaultPattern))
	case "unix_timestamp":
		moves, widen = !instants, s.counts(time.Second)
	case "to_timestamp":
		result, moves, widen = zoned, !instants, s.counts(time.Microsecond)
	case "to_date", "date_add", "date_sub":
		result, moves = date, instants || pattern != ""
	case "month":
		widen = within(1, 12, widen)
	case "day":
		widen = within(1, 28, widen)
	case "hour":
		moves, widen = instants || stamp == nil, within(0, 23, s.counts(time.Hour))
	}
	if !moves || s == (zoneMargin{}) {
		return result, unchanged
	}
	return result, func(r filter.Range) filter.Range {
		if r.Min.IsNull() || r.Max.IsNull() {
			return filter.Range{}
		}
		return widen(r)
	}
}

// offsets returns how far a zone has ever been behind UTC and ahead of it. A nil zone is unknown,
// and may be 18 hours off either way.
func offsets(zone *time.Location) (behind, ahead time.Duration) {
	if zone == nil {
		return 18 * time.Hour, 18 * time.Hour
	}
	for t := time.Date(1800, 1, 1, 0, 0, 0, 0, zone); !t.IsZero() && t.Year() < 2037; _, t = t.ZoneBounds() {
		_, seconds := t.Zone()
		offset := time.Duration(seconds) * time.Second
		behind, ahead = max(behind, -offset), max(ahead, offset)
	}
	return behind, ahead
}

// A zoneMargin is how far a time as a query sees it may lie from the same time as the writer saw
// it. Its methods return functions that widen a range whose bounds are both set.
type zoneMargin struct{ earlier, later time.Duration }

// counts widens a range of whole units. Months and years are widened as days are, by one at most.
func (s zoneMargin) counts(unit time.Duration) func(filter.Range) filter.Range {
	units := func(d time.Duration) int64 { return int64((d + unit - 1) / unit) }
	return func(r filter.Range) filter.Range {
		return filter.Range{Min: filter.Int(intOf(r.Min) - units(s.earlier)), Max: filter.Int(intOf(r.Max) + units(s.later))}
	}
}

// within wraps widen for a part of a date, such as the month. If the wider range passes first or
// last, the part may have wrapped around, so nothing is known.
func within(first, last int64, widen func(filter.Range) filter.Range) func(filter.Range) filter.Range {
	return func(r filter.Range) filter.Range {
		if wide := widen(r); intOf(wide.Min) >= first && intOf(wide.Max) <= last && intOf(r.Min) >= first {
			return wide
		}
		return filter.Range{}
	}
}

// text widens a range of formatted times, if the pattern sorts as time does.
func (s zoneMargin) text(pattern string) func(filter.Range) filter.Range {
	next, sorts := stepOf(pattern)
	return func(r filter.Range) filter.Range {
		first, okFirst, _ := parse(pattern, textOf(r.Min), time.UTC)
		last, okLast, _ := parse(pattern, textOf(r.Max), time.UTC)
		if !sorts || !okFirst || !okLast || first.Year() <= 1 || last.Year() >= 9998 {
			return filter.Range{}
		}
		low, _ := format(pattern, first.Add(-s.earlier))
		high, _ := format(pattern, next(last).Add(s.later-1))
		return filter.Range{Min: filter.Text(low), Max: filter.Text(high)}
	}
}

// stepOf returns the function that advances a time by a pattern's last field,
// and whether the fields run from the year down, each of a fixed width.
func stepOf(pattern string) (next func(time.Time) time.Time, sorts bool) {
	const descending = "yMdHmsS"
	fields, err := split(nil, pattern)
	seen := 0
	for _, f := range fields {
		switch {
		case f.letter == 0:
		case seen < len(descending) && f.letter == descending[seen] && (f.letter == 'S' || f.width == 2 && seen > 0 || f.width == 4 && seen == 0):
			seen++
		default:
			return nil, false
		}
	}
	return func(t time.Time) time.Time {
		var step [6]int
		step[min(seen, len(step))-1] = 1
		return time.Date(t.Year()+step[0], t.Month()+time.Month(step[1]), t.Day()+step[2], t.Hour()+step[3], t.Minute()+step[4], t.Second()+step[5], t.Nanosecond(), time.UTC)
	}, err == nil && seen > 0
}
