package pgfunc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var readable = []string{"YYYY", "YY", "MM", "DD", "DDD", "HH24", "HH12", "HH", "MI", "SS", "MS", "US"}

// parseTime is to_timestamp, and returns the microseconds of a time on the clock. As in PostgreSQL, any
// separator fits any other, and the text may end before the pattern does, or after it.
func parseTime(text, pattern string) (int64, error) {
	read, rest, all := map[string]int{}, text, fields(pattern)
	for i, f := range all {
		if rest == "" {
			break
		}
		// A number is as long as its digits run, unless another follows at once.
		adjoins := i+1 < len(all) && numbers[all[i+1].code].digits > 0 && !f.unpadded
		var ok bool
		if f.code == "" {
			rest = skip(rest, f.written)
		} else if !slices.Contains(readable, f.code) && !slices.Contains([]string{"MONTH", "MON", "AM", "PM"}, f.code) || f.suffix != "" {
			return 0, errCode(f.code + f.suffix)
		} else if rest, ok = f.read(strings.TrimLeft(rest, " "), adjoins, read); !ok {
			return 0, fmt.Errorf("%q does not fit the pattern %s at %s", text, pattern, f.written)
		}
	}
	t, ok := assemble(read)
	if !ok {
		return 0, fmt.Errorf("%q has a field that is out of range", text)
	}
	return t.UnixMicro(), nil
}

// skip passes over what a pattern's own text stands for: a character for each letter, and else at most one separator.
func skip(rest, literal string) string {
	for _, c := range []byte(literal) {
		isSeparator := func(c byte) bool { return c < unicode.MaxASCII && !isDigit(c) && !unicode.IsLetter(rune(c)) }
		if rest != "" && (!isSeparator(c) || isSeparator(rest[0])) {
			rest = rest[1:]
		}
	}
	return rest
}

func (f field) read(text string, adjoins bool, into map[string]int) (rest string, ok bool) {
	takeOneOf := func(key string, words ...string) (string, bool) {
		at := slices.IndexFunc(words, func(word string) bool { return len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) })
		if into[key] = at + 1; at < 0 {
			return "", false
		}
		return text[len(words[at]):], true
	}
	if f.code == "AM" || f.code == "PM" {
		return takeOneOf("half", "AM", "PM")
	} else if name, ok := names[f.code]; ok {
		var months []string
		for month := range time.Month(12) {
			months = append(months, time.Date(1, month+1, 1, 0, 0, 0, 0, time.UTC).Format(name.layout))
		}
		return takeOneOf("MM", months...)
	}
	width, digits := numbers[f.code].digits, leading(text, "0123456789")
	if adjoins && len(digits) < width {
		return "", false
	} else if adjoins {
		digits = digits[:width]
	}
	rest = text[len(digits):]
	if isFraction(f.code) && digits != "" {
		digits += strings.Repeat("0", max(width-len(digits), 0))
	}
	value, err := strconv.Atoi(digits)
	into[f.code] = value
	return rest, err == nil
}

func assemble(read map[string]int) (t time.Time, ok bool) {
	year, month, day, hour := max(read["YYYY"], 1), max(read["MM"], 1), max(read["DD"], 1), read["HH24"]
	if short, ok := read["YY"]; ok {
		if year = short; short < 70 {
			year += 2000
		} else if short < 100 {
			year += 1900
		}
	} else if read["YYYY"] == 0 {
		return t, false // PostgreSQL would take 1 BC.
	}
	_, has12 := read["HH12"]
	if _, hasShort := read["HH"]; has12 || hasShort || read["half"] > 0 {
		if hour += read["HH12"] + read["HH"]; hour < 1 || hour > 12 {
			return t, false
		}
		hour = hour%12 + 12*max(read["half"]-1, 0)
	}
	micros := read["MS"]*1000 + read["US"]
	t = time.Date(year, time.Month(month), day, hour, read["MI"], read["SS"], micros*1000, time.UTC)
	ok = year <= 9999 && month <= 12 && t.Day() == day && int(t.Month()) == month && hour < 24 && read["MI"] < 60 && read["SS"] < 60 && micros < 1e6
	if read["DDD"] > 0 && read["MM"]+read["DD"] == 0 {
		t = t.AddDate(0, 0, read["DDD"]-1)
	}
	return t, ok && t.Year() == year
}
