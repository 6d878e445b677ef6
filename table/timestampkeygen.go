package table

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// maxZoneOffset is more than any time zone differs from UTC.
const maxZoneOffset = 18 * time.Hour

// A timestampKeyGen holds the settings of Hudi's timestamp key generator, which formats a
// column's value with a Joda pattern in some zone. A path therefore gives only a span of time:
// 2024/01/31 stands for a whole day.
type timestampKeyGen struct {
	output, input string          // the Joda patterns of the path, and of a string column
	zone          *time.Location  // nil if not recorded
	units         []time.Duration // those that an integer column may count in
}

var (
	gmtOffset = regexp.MustCompile(`^GMT([+-])(\d\d?)(?::?(\d\d))?$`)
	timeUnits = map[string]time.Duration{
		"DAYS": 24 * time.Hour, "HOURS": time.Hour, "MINUTES": time.Minute, "SECONDS": time.Second,
		"MILLISECONDS": time.Millisecond, "MICROSECONDS": time.Microsecond, "NANOSECONDS": time.Nanosecond,
	}
)

func newTimestampKeyGen(c *Config) *timestampKeyGen {
	get := func(key string) string {
		return cmp.Or(c.Get("hoodie.keygen.timebased."+key), c.Get("hoodie.deltastreamer.keygen.timebased."+key))
	}
	g := &timestampKeyGen{output: get("output.dateformat"), zone: javaZone(cmp.Or(get("timezone"), get("output.timezone")))}
	if input := get("input.dateformat"); !strings.Contains(input, cmp.Or(get("input.dateformat.list.delimiter.regex"), ",")) {
		g.input = input
	}
	unit := map[string]string{
		"EPOCHMILLISECONDS": "MILLISECONDS", "EPOCHMICROSECONDS": "MICROSECONDS", "UNIX_TIMESTAMP": "SECONDS",
		"SCALAR": strings.ToUpper(get("timestamp.scalar.time.unit")),
	}[get("timestamp.type")]
	for name, length := range timeUnits {
		if name == unit || timeUnits[unit] == 0 { // Before version 8 the unit is not recorded.
			g.units = append(g.units, length)
		}
	}
	return g
}

func javaZone(name string) *time.Location {
	if part := gmtOffset.FindStringSubmatch(name); part != nil {
		offset, _ := time.ParseDuration(part[1] + part[2] + "h" + cmp.Or(part[3], "0") + "m")
		return time.FixedZone(name, int(offset.Seconds()))
	}
	// Java and Go disagree on abbreviations.
	if zone, err := time.LoadLocation(name); err == nil && (name == "UTC" || name == "GMT" || strings.Contains(name, "/")) {
		return zone
	}
	return nil
}

// ranges returns the values of a column of the given type that are written to a partition's
// path, or to the paths that start with it. It returns nil if they may be any.
func (g *timestampKeyGen) ranges(text string, column arrow.DataType) []filter.Range {
	start, end, ok := parseSpan(g.output, text)
	// The generator puts nulls in 1970, and all rows if its unit is set wrongly, so such a
	// path proves nothing.
	if !ok || start.Year() <= 1970 {
		return nil
	}
	from, to := start.Add(-maxZoneOffset), end.Add(maxZoneOffset)
	if g.zone != nil {
		// Around a change of the clocks, either offset may have applied.
		_, early := from.In(g.zone).Zone()
		_, late := to.In(g.zone).Zone()
		from, to = start.Add(-time.Duration(max(early, late))*time.Second), end.Add(-time.Duration(min(early, late))*time.Second)
		if _, changes := start.Add(-maxZoneOffset).In(g.zone).ZoneBounds(); !changes.IsZero() && changes.Before(end.Add(maxZoneOffset)) {
			from, to = from.Add(-time.Hour), to.Add(time.Hour)
		}
	}
	between := func(from, to time.Time, unit time.Duration) filter.Range {
		return filter.Range{Min: filter.Int(countOf(from, unit)), Max: filter.Int(countOf(to.Add(-1), unit)), NoNulls: true}
	}
	switch column.ID() {
	case arrow.INT32, arrow.INT64:
		var ranges []filter.Range
		for _, unit := range g.units {
			ranges = append(ranges, between(from, to, unit))
		}
		return ranges
	case arrow.TIMESTAMP:
		if column.(*arrow.TimestampType).TimeZone == "" {
			from, to = from.Add(-maxZoneOffset), to.Add(maxZoneOffset)
		}
		return []filter.Range{between(from, to, time.Microsecond)}
	case arrow.DATE32:
		return []filter.Range{between(from.Add(-maxZoneOffset), to.Add(maxZoneOffset), 24*time.Hour)}
	case arrow.STRING:
		return g.textRange(from.Add(-maxZoneOffset), to.Add(maxZoneOffset))
	}
	return nil
}

// countOf returns the whole units from the epoch to a later time.
func countOf(t time.Time, unit time.Duration) int64 {
	switch {
	case unit >= time.Second:
		return t.Unix() / int64(unit/time.Second)
	case unit >= time.Microsecond:
		return t.UnixMicro() / int64(unit/time.Microsecond)
	case t.Year() >= 2262:
		return math.MaxInt64
	}
	return t.UnixNano()
}

// textRange bounds strings by their year alone: Joda accepts months and days
// without padding, and those do not sort by time.
func (g *timestampKeyGen) textRange(from, to time.Time) []filter.Range {
	if !strings.HasPrefix(g.input, "yyyy") || to.Year() >= 9999 {
		return nil
	}
	return []filter.Range{{
		Min: filter.Text(strconv.Itoa(from.Year())), Max: filter.Text(strconv.Itoa(to.Year() + 1)), NoNulls: true,
		MayHold: func(v filter.Value) bool {
			text, _ := v.Any().(string)
			start, end, ok := parseSpan(g.input, text)
			return !ok || start.Before(to) && end.After(from)
		},
	}}
}

// parseSpan parses text by a Joda pattern, and returns the span of wall-clock time that it
// stands for. The text may end after any field: by yyyy/MM/dd, "2024/01" is all of January.
// Only the year, month, day and hour count; parsing stops at the first field of another kind.
func parseSpan(pattern, text string) (start, end time.Time, ok bool) {
	const letters = "yMdH"
	values := [len(letters)]int{-1, -1, -1, -1}
	for quoted := false; pattern != "" && text != ""; {
		letter := pattern[0]
		if letter == '\'' {
			quoted, pattern = !quoted, pattern[1:]
			continue
		} else if quoted || letter|0x20 < 'a' || letter|0x20 > 'z' {
			if text[0] != letter {
				return start, end, false
			}
			pattern, text = pattern[1:], text[1:]
			continue
		}
		width := len(pattern) - len(strings.TrimLeft(pattern, string(letter)))
		field := strings.IndexByte(letters, letter)
		if letter == 'Y' {
			field = 0
		}
		if field < 0 || field == 0 && width != 4 || field > 0 && width != 2 {
			text = ""
			break
		}
		n, err := strconv.ParseUint(text[:min(width, len(text))], 10, 16)
		if err != nil || len(text) < width {
			return start, end, false
		}
		values[field], pattern, text = int(n), pattern[width:], text[width:]
	}
	if text != "" || values[0] < 0 {
		return start, end, false
	}
	first, last := [len(letters)]int{0, 1, 1, 0}, 0
	for i := 0; i < len(values) && values[i] >= 0; i++ {
		first[i], last = values[i], i
	}
	next := first
	next[last]++
	date := func(v [len(letters)]int) time.Time {
		return time.Date(v[0], time.Month(v[1]), v[2], v[3], 0, 0, 0, time.UTC)
	}
	start = date(first)
	return start, date(next), start.Day() == first[2] && int(start.Month()) == first[1]
}
