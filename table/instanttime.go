package table

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"hudiflight/internal/fault"
)

const instantLayout = "20060102150405.000"

var (
	digitsOnly   = regexp.MustCompile(`^(\d{8}|\d{14}|\d{17,20})$`)
	calendarTime = regexp.MustCompile(`^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T]+(\d\d?:\d\d)(:\d\d(?:\.\d+)?)?)? *(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
)

// ParseTime converts a time that a user wrote to an instant time. It accepts 8, 14 or 17
// digits, which are in the writer's zone like every instant. It also accepts dates and
// timestamps that begin with the year, which are UTC unless they have an offset.
func (t *Timeline) ParseTime(text string) (string, error) {
	clean := strings.ToUpper(strings.TrimSpace(text))
	if isBootstrapInstant(clean) {
		return clean, nil
	} else if digitsOnly.MatchString(clean) {
		instant := clean + strings.Repeat("0", max(17-len(clean), 0))
		if _, err := t.Time(instant); err == nil {
			return instant, nil
		}
	} else if part := calendarTime.FindStringSubmatch(clean); part != nil {
		offset := strings.ReplaceAll(part[6], ":", "") + "00"
		if !strings.ContainsAny(offset, "+-") {
			offset = "+0000"
		}
		formatted := part[1] + "-" + part[2] + "-" + part[3] + " " + cmp.Or(part[4], "0:00") + cmp.Or(part[5], ":00") + offset[:5]
		if moment, err := time.Parse("2006-1-2 15:04:05-0700", formatted); err == nil {
			return t.InstantAt(moment), nil
		}
	}
	return "", fault.Invalid("%q is not a time; write an instant such as '20250131235959000', or the year first, as in '2025-01-31 23:59:59' or, with a zone's offset, '2025-01-31 23:59:59+01:00'", text)
}

// InstantAt formats a moment as an instant time, as the table's writer would.
func (t *Timeline) InstantAt(moment time.Time) string {
	if moment = moment.In(t.zone()); moment.Year() > 9999 {
		return "99991231235959999" // A five-digit year would sort before every instant.
	}
	return strings.Replace(moment.Format(instantLayout), ".", "", 1)
}

// Time returns the moment that an instant's time stands for. A bootstrap's instant is no time, so
// for that it returns when the commit's file was written.
func (t *Timeline) Time(instant string) (time.Time, error) {
	if isBootstrapInstant(instant) && !t.writes[instant].Archived() {
		return t.writes[instant].file.Modified, nil
	}
	instant += strings.Repeat("0", max(17-len(instant), 0))
	return time.ParseInLocation(instantLayout, instant[:14]+"."+instant[14:17], t.zone())
}

func (t *Timeline) zone() *time.Location {
	if zone := t.table.options.Zone; zone != nil && !strings.EqualFold(t.config.Get("hoodie.table.timeline.timezone"), "UTC") {
		return zone
	}
	return time.UTC
}
