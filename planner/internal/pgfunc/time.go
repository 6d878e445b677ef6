package pgfunc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A field is a part of a pattern of to_char, to_date or to_timestamp.
type field struct {
	// code is in upper case, and empty for text that stands for itself.
	code, written string
	// unpadded is for the prefix FM, and suffix is TH or th, which asks for an ordinal.
	unpadded bool
	suffix   string
}

// codes has all that PostgreSQL knows, the longer first, so that one which is not supported is not taken for text.
var codes = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH IDDD ID IW IYYY IYY IY I J
	MI MM MONTH MON MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

func fields(pattern string) (all []field) {
	for pattern != "" {
		var f field
		if pattern, f.unpadded = cutEither(pattern, "FM"); !f.unpadded {
			pattern, f.unpadded = cutEither(pattern, "TM") // It asks for the locale's names, unpadded.
		}
		if f.code = codeAt(pattern); f.code != "" {
			f.written, pattern = pattern[:len(f.code)], pattern[len(f.code):]
			if rest, ok := cutEither(pattern, "TH"); ok {
				f.suffix, pattern = pattern[:2], rest
			}
		} else if strings.HasPrefix(pattern, `"`) {
			quoted := quotedText.FindStringSubmatch(pattern)
			f.written, pattern = escaped.ReplaceAllString(quoted[1], "$1"), pattern[len(quoted[0]):]
		} else if rest, ok := strings.CutPrefix(pattern, `\"`); ok {
			f.written, pattern = `"`, rest
		} else if pattern != "" {
			f.written, pattern = pattern[:1], pattern[1:]
		}
		all = append(all, f)
	}
	return all
}

var quotedText, escaped = regexp.MustCompile(`(?s)^"((?:\\.|[^"])*)"?`), regexp.MustCompile(`(?s)\\(.)`)

func cutEither(text, upper string) (string, bool) {
	if rest, ok := strings.CutPrefix(text, upper); ok {
		return rest, true
	}
	return strings.CutPrefix(text, strings.ToLower(upper))
}

func codeAt(pattern string) string {
	for _, code := range codes {
		if len(pattern) < len(code) || pattern[0]&^0x20 != code[0] {
			continue
		}
		written, lower := pattern[:len(code)], strings.ToLower(code)
		if _, isName := names[code]; written == code || written == lower || isName && written == code[:1]+lower[1:] {
			return code
		}
	}
	return ""
}

type number struct {
	digits int
	of     func(time.Time) int
}

func isoYear(t time.Time) int    { year, _ := t.ISOWeek(); return year }
func isoWeek(t time.Time) int    { _, week := t.ISOWeek(); return week }
func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }
func hourOf12(t time.Time) int   { return (t.Hour()+11)%12 + 1 }
func secondOfDay(t time.Time) int {
	return t.Hour()*3600 + t.Minute()*60 + t.Second()
}

func fraction(digits, nanoseconds int) number {
	return number{digits, func(t time.Time) int { return t.Nanosecond() / nanoseconds }}
}

var numbers = map[string]number{
	"YYYY": {4, time.Time.Year}, "YY": {2, func(t time.Time) int { return t.Year() % 100 }}, "IYYY": {4, isoYear},
	"Q": {1, func(t time.Time) int { return (int(t.Month()) + 2) / 3 }}, "MM": {2, func(t time.Time) int { return int(t.Month()) }},
	"WW": {2, func(t time.Time) int { return (t.YearDay() + 6) / 7 }}, "W": {1, func(t time.Time) int { return (t.Day() + 6) / 7 }}, "IW": {2, isoWeek},
	"DDD": {3, time.Time.YearDay}, "DD": {2, time.Time.Day}, "D": {1, func(t time.Time) int { return int(t.Weekday()) + 1 }}, "ID": {1, isoWeekday},
	"HH24": {2, time.Time.Hour}, "HH12": {2, hourOf12}, "HH": {2, hourOf12}, "MI": {2, time.Time.Minute}, "SS": {2, time.Time.Second},
	"SSSS": {1, secondOfDay}, "SSSSS": {1, secondOfDay}, "MS": fraction(3, 1e6), "US": fraction(6, 1e3),
	"FF1": fraction(1, 1e8), "FF2": fraction(2, 1e7), "FF3": fraction(3, 1e6), "FF4": fraction(4, 1e5), "FF5": fraction(5, 1e4), "FF6": fraction(6, 1e3),
}

// names has Go's layout for each, and the width that it is padded to.
var names = map[string]struct {
	layout string
	width  int
}{"MONTH": {"January", 9}, "MON": {"Jan", 3}, "DAY": {"Monday", 9}, "DY": {"Mon", 3}}

func errCode(code string) error { return fmt.Errorf("the pattern %s is not supported", code) }

// formatTime is to_char.
func formatTime(t time.Time, zoned bool, pattern string) (any, error) {
	if t.Year() < 1 || t.Year() > 9999 {
		return nil, fmt.Errorf("the year %d is not supported", t.Year())
	} else if pattern == "" {
		return nil, nil
	}
	var out strings.Builder
	for _, f := range fields(pattern) {
		text, err := f.format(t, zoned)
		if err != nil {
			return nil, err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (f field) format(t time.Time, zoned bool) (string, error) {
	if n, ok := numbers[f.code]; ok {
		if f.unpadded && !isFraction(f.code) {
			n.digits = 1
		}
		return fmt.Sprintf("%0*d%s", n.digits, n.of(t), inCase(f.suffix, ordinal(n.of(t)))), nil
	} else if name, ok := names[f.code]; ok {
		if f.unpadded {
			name.width = 0
		}
		return fmt.Sprintf("%-*s", name.width, inCase(f.written, t.Format(name.layout))), nil
	}
	switch offset := t.Format("-07:00"); f.code {
	case "":
		return f.written, nil
	case "AM", "PM":
		return inCase(f.written, t.Format("PM")), nil
	case "OF":
		return strings.TrimSuffix(offset, ":00"), nil
	case "TZH":
		return offset[:3], nil
	case "TZM":
		return offset[4:], nil
	case "TZ":
		if !zoned {
			return "", nil
		}
		return inCase(f.written, t.Format("MST")), nil
	}
	return "", errCode(f.code)
}

func isFraction(code string) bool {
	return code == "MS" || code == "US" || strings.HasPrefix(code, "FF")
}

// inCase gives a word the letter case of a model, and nothing for no model.
func inCase(model, word string) string {
	switch model {
	case "":
		return ""
	case strings.ToUpper(model):
		return strings.ToUpper(word)
	case strings.ToLower(model):
		return strings.ToLower(word)
	}
	return word
}

func ordinal(n int) string {
	if n%10 > 3 || n%100/10 == 1 {
		return "th"
	}
	return []string{"th", "st", "nd", "rd"}[n%10]
}

var posixZone = regexp.MustCompile(`^(?:[A-Za-z]{3,})?([+-]?)(\d{1,2})(?::(\d\d))?$`)

// zoneName returns DuckDB's name for a zone. In an offset such as UTC+2, PostgreSQL counts hours to the west.
func zoneName(zone string) (string, error) {
	offset := posixZone.FindStringSubmatch(zone)
	if offset == nil {
		if !strings.Contains(zone, "/") && !sameEverywhere.MatchString(zone) {
			return "", fmt.Errorf("the time zone %q is ambiguous; name a region, such as Europe/Oslo", zone)
		}
		return zone, nil
	}
	hours, _ := strconv.Atoi(offset[2])
	minutes, _ := strconv.Atoi("0" + offset[3])
	if offset[1] == "-" {
		return fmt.Sprintf("GMT+%02d:%02d", hours, minutes), nil
	}
	return fmt.Sprintf("GMT-%02d:%02d", hours, minutes), nil
}

// sameEverywhere leaves out abbreviations such as PST, which has summer time in DuckDB and none in PostgreSQL.
var sameEverywhere = regexp.MustCompile(`(?i)^(UTC|GMT|EST|MST|HST|[a-z]{5,}|[a-z]{3}\d[a-z]{3})$`)
