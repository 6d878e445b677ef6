package encode

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

const secondsPerDay = 24 * 60 * 60

// A zone gives a location's offsets, and remembers between which instants the last one holds.
type zone struct {
	location     *time.Location
	from, to     int64
	offsetWithin int64
}

func (z *zone) offsetAt(second int64) int64 {
	if second < z.from || second >= z.to {
		moment := time.Unix(second, 0).In(z.location)
		_, offset := moment.Zone()
		z.from, z.to, z.offsetWithin = math.MinInt64, math.MaxInt64, int64(offset)
		start, end := moment.ZoneBounds()
		if !start.IsZero() {
			z.from = start.Unix()
		}
		if !end.IsZero() {
			z.to = end.Unix()
		}
	}
	return z.offsetWithin
}

// appendInfinity writes the largest value of a type, or its negation, which stand for no day.
func appendInfinity(out []byte, negative bool) []byte {
	if negative {
		out = append(out, '-')
	}
	return append(out, "infinity"...)
}

func appendDate(out []byte, days int32) []byte {
	if days == math.MaxInt32 || days == -math.MaxInt32 {
		return appendInfinity(out, days < 0)
	}
	out, era := appendDay(out, int64(days))
	return append(out, era...)
}

// appendDay writes a day since 1970, and returns what must end the value if that is before the year 1.
func appendDay(out []byte, days int64) (_ []byte, era string) {
	year, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	if year < 1 {
		year, era = 1-year, " BC"
	}
	if year > 9999 {
		out = strconv.AppendInt(out, int64(year/10000), 10)
	}
	out = appendPair(appendPair(out, int64(year/100%100)), int64(year%100))
	return appendPair(append(appendPair(append(out, '-'), int64(month)), '-'), int64(day)), era
}

func appendPair(out []byte, n int64) []byte { return append(out, '0'+byte(n/10), '0'+byte(n%10)) }

// appendClock writes a time of day, or a longer span.
func appendClock(out []byte, seconds, nanoseconds int64) []byte {
	hours := seconds / 3600
	if hours > 99 {
		out = strconv.AppendInt(out, hours/100, 10)
	}
	out = append(appendPair(out, hours%100), ':')
	out = append(appendPair(out, seconds/60%60), ':')
	if out = appendPair(out, seconds%60); nanoseconds != 0 {
		out = bytes.TrimRight(appendPadded(append(out, '.'), uint64(nanoseconds), 9), "0")
	}
	return out
}

// floorDivide returns a remainder that is never negative.
func floorDivide(n, by int64) (quotient, remainder int64) {
	if quotient, remainder = n/by, n%by; remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

// timestampText puts a space between day and time, or T for JSON, whose offsets always have minutes.
func (e *Encoder) timestampText(values *array.Timestamp, separator byte) appender {
	t := values.DataType().(*arrow.TimestampType)
	unit, zoned := int64(t.Unit.Multiplier()), t.TimeZone != ""
	perSecond := int64(time.Second) / unit
	return func(out []byte, row int) []byte {
		value := int64(values.Value(row))
		if value == math.MaxInt64 || value == -math.MaxInt64 {
			return appendInfinity(out, value < 0)
		}
		second, fraction := floorDivide(value, perSecond)
		var offset int64
		if zoned {
			offset = e.zone.offsetAt(second)
		}
		day, second := floorDivide(second+offset, secondsPerDay)
		out, era := appendDay(out, day)
		if out = appendClock(append(out, separator), second, fraction*unit); zoned {
			out = appendOffset(out, offset, separator == 'T')
		}
		return append(out, era...)
	}
}

func appendOffset(out []byte, seconds int64, withMinutes bool) []byte {
	out, seconds = append(out, "+-"[bit(seconds < 0)]), max(seconds, -seconds)
	if out = appendPair(out, seconds/3600); withMinutes || seconds%3600 != 0 {
		out = appendPair(append(out, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		out = appendPair(append(out, ':'), seconds%60)
	}
	return out
}

// appendInterval writes one such as 1 year 2 mons -3 days +04:05:06. A part that follows a negative one has its sign.
func appendInterval(out []byte, span arrow.MonthDayNanoInterval) []byte {
	start, afterNegative := len(out), false
	begin := func(n int64) {
		if len(out) > start {
			out = append(out, ' ')
		}
		if n < 0 {
			out = append(out, '-')
		} else if afterNegative {
			out = append(out, '+')
		}
		afterNegative = n < 0
	}
	units := [...]string{" year", " mon", " day"}
	for i, n := range [...]int64{int64(span.Months / 12), int64(span.Months % 12), int64(span.Days)} {
		if n != 0 {
			begin(n)
			if out = append(strconv.AppendInt(out, max(n, -n), 10), units[i]...); n != 1 {
				out = append(out, 's')
			}
		}
	}
	if span.Nanoseconds != 0 || len(out) == start {
		begin(span.Nanoseconds)
		seconds, fraction := span.Nanoseconds/1e9, span.Nanoseconds%1e9
		out = appendClock(out, max(seconds, -seconds), max(fraction, -fraction))
	}
	return out
}
