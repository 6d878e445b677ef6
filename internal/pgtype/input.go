package pgtype

import (
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// ParseBytes reads a bytea: \x and hexadecimal digits, or else bytes as they are, with \\ and \ooo for some.
func ParseBytes(text string) (data []byte, ok bool) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		data, err := hex.DecodeString(digits)
		return data, err == nil
	}
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		if data = append(data, plain...); !escaped {
			return data, true
		} else if strings.HasPrefix(rest, `\`) {
			data, text = append(data, '\\'), rest[1:]
		} else if octal, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8); err == nil && len(rest) >= 3 {
			data, text = append(data, byte(octal)), rest[3:]
		} else {
			return nil, false
		}
	}
}

var (
	shortYear = regexp.MustCompile(`^\s*\d\d?[-/ ]\d\d?[-/ ]\d\d?\b`)
	// zoneAfterTime matches an abbreviation such as PST, and an offset such as UTC+2.
	zoneAfterTime = regexp.MustCompile(`(?i)^\s*\d+[-/].*:\d\d(?:\.\d+)? ?([a-z]{3}(?:[+-][\d:]+)?)\s*$`)
	fixedZone     = regexp.MustCompile(`(?i)^(UTC|GMT|EST|MST|HST)$`)
)

// CheckTime refuses the text of a date or a timestamp that DuckDB would read as another than PostgreSQL does.
// For DuckDB, 1/2/24 is in the year 1, PST has summer time, and UTC+2 lies east of Greenwich.
func CheckTime(text string) error {
	if zone := zoneAfterTime.FindStringSubmatch(text); shortYear.MatchString(text) || zone != nil && !fixedZone.MatchString(zone[1]) {
		return fault.Invalid("the date or time %.60q is ambiguous; write it as 2025-01-31 or 2025-01-31 13:00:00+02", text)
	}
	return nil
}
