package sparkvalue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An intervalField has a size in months or microseconds, and is written after a separator unless it is the first.
type intervalField struct {
	unit      string
	size      uint64
	separator string
}

var intervalFields = []intervalField{
	{"year", 12, ""}, {"month", 1, "-"}, {"day", 86400e6, ""}, {"hour", 3600e6, " "}, {"minute", 60e6, ":"}, {"second", 1e6, ":"},
}

// IntervalText prints a count of months or of microseconds, as in INTERVAL '1 02' DAY TO HOUR. The units are in lower case.
func IntervalText(count int64, from, to string) string {
	first := max(slices.IndexFunc(intervalFields, func(f intervalField) bool { return f.unit == from }), 0)
	text, rest := "", uint64(count)
	if count < 0 {
		text, rest = "-", -rest
	}
	for i, field := range intervalFields[first:] {
		if i > 0 {
			text += field.separator
		}
		if field.separator == " " || field.separator == ":" {
			text += fmt.Sprintf("%02d", rest/field.size)
		} else {
			text += fmt.Sprint(rest / field.size)
		}
		if rest %= field.size; field.unit == to {
			break
		}
	}
	if to == "second" {
		text += fractionText(rest)
	}
	if from != to {
		to = from + " to " + to
	}
	return "INTERVAL '" + text + "' " + strings.ToUpper(to)
}

func fractionText(micros uint64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf(".%06d", micros), "0"), ".")
}

// CalendarText prints an interval that mixes months, days and time, as in 1 years 2 days 3.5 seconds.
func CalendarText(months, days, micros int64) string {
	var parts []string
	add := func(count int64, unit string) {
		if count != 0 {
			parts = append(parts, fmt.Sprint(count, " ", unit))
		}
	}
	add(months/12, "years")
	add(months%12, "months")
	add(days, "days")
	add(micros/3600e6, "hours")
	add(micros%3600e6/60e6, "minutes")
	if rest := micros % 60e6; rest > 0 {
		parts = append(parts, fmt.Sprintf("%d%s seconds", rest/1e6, fractionText(uint64(rest%1e6))))
	} else if rest < 0 {
		parts = append(parts, fmt.Sprintf("-%d%s seconds", -rest/1e6, fractionText(uint64(-rest%1e6))))
	}
	return cmp.Or(strings.Join(parts, " "), "0 seconds")
}
