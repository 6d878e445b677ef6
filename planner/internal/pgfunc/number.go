package pgfunc

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var numberPattern = regexp.MustCompile(`^(FM)?([90][90,]*)?(\.[90]*)?(%?)$`)

// formatNumber is to_char for patterns of digits, groups and a decimal point, such as FM999,990.00.
func formatNumber(number, pattern string) (string, error) {
	parts := numberPattern.FindStringSubmatch(strings.NewReplacer("G", ",", "D", ".").Replace(strings.ToUpper(pattern)))
	value, isNumber := new(big.Rat).SetString(number)
	if !isNumber || strings.Contains(number, "/") {
		return "", fmt.Errorf("to_char takes a date, a timestamp or a finite number, not %s", number)
	} else if parts == nil || parts[2]+parts[3] == "" {
		return "", fmt.Errorf("%w; a number's may have FM, 9, 0, commas, a point and %%", errCode(pattern))
	}
	unpadded, wholePlaces, hasPoint, places := parts[1] != "", parts[2], parts[3] != "", strings.TrimPrefix(parts[3], ".")
	digits, negative := strings.CutPrefix(value.FloatString(len(places)), "-")
	whole, decimals, _ := strings.Cut(digits, ".")
	negative = negative && strings.Trim(digits, "0.") != ""

	room := len(wholePlaces) - strings.Count(wholePlaces, ",")
	if whole == "0" && (places != "" || room == 0) {
		whole = ""
	}
	if len(whole) > room {
		whole, decimals = strings.Repeat("#", room), strings.Repeat("#", len(places))
	} else if unpadded {
		kept := strings.LastIndex(places, "0") + 1
		if decimals = decimals[:kept] + strings.TrimRight(decimals[kept:], "0"); whole+decimals == "" {
			whole = "0"
		}
	}
	text := grouped(whole, wholePlaces)
	if negative {
		text = "-" + text
	}
	if !unpadded {
		text = fmt.Sprintf("%*s", len(wholePlaces)+1, text)
	}
	if hasPoint {
		text += "." + decimals
	}
	return text + parts[4], nil
}

// grouped writes digits into places from the right. From the first 0 on, places without a digit get a zero.
func grouped(digits, places string) (text string) {
	for i := len(places) - 1; i >= 0 && (digits != "" || strings.Contains(places[:i+1], "0")); i-- {
		if places[i] == ',' {
			text = "," + text
		} else if digits == "" {
			text = "0" + text
		} else {
			text, digits = digits[len(digits)-1:]+text, digits[:len(digits)-1]
		}
	}
	return text
}

// withinScale refuses a number that would lose digits as a decimal of textScale.
func withinScale(number string) (string, error) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimSpace(number)), "e")
	shift, _ := strconv.Atoi(exponent) // The cast refuses what is no number.
	if _, decimals, _ := strings.Cut(mantissa, "."); len(strings.TrimRight(decimals, "0"))-shift > textScale {
		return "", fmt.Errorf("%s has more than %d decimals; cast it to numeric(precision, scale) or to double precision", number, textScale)
	}
	return number, nil
}

// prettySize is pg_size_pretty.
func prettySize(bytes int64) string {
	size, units := float64(bytes), []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && math.Abs(math.Round(size)) >= 10<<10 {
		size, units = size/(1<<10), units[1:]
	}
	return fmt.Sprintf("%.0f %s", math.Round(size), units[0])
}
