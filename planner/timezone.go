package planner

import (
	"strings"
	"time"

	"hudiflight/internal/javazone"
)

var wallClockSpelling = strings.NewReplacer("/", "-", "T", " ", "t", " ")

// withZone places a date or a time that names a commit in the session's time zone, unless it has an
// offset of its own. Any other text, such as an instant, stays as it is.
func (r resolver) withZone(text string) string {
	if r.zone == time.UTC {
		return text
	}
	plain := strings.Join(strings.Fields(wallClockSpelling.Replace(text)), " ")
	for _, layout := range []string{"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2"} {
		if wall, err := time.Parse(layout, plain); err == nil {
			return javazone.At(wall, r.zone).UTC().Format(time.RFC3339Nano)
		}
	}
	return text
}
