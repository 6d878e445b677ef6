package sparkvalue

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const (
	decimalDigits = "0123456789"
	maxPrecision  = 38
)

// trimJava is Java's String.trim.
func trimJava(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }

func onlyDigits(s string) bool { return strings.TrimLeft(s, decimalDigits) == "" }

func cutSign(s string) (sign, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[:1], s[1:]
	}
	return "", s
}

// ReadInteger is the cast from text to BIGINT. A plain cast drops a fraction, where try_cast refuses it.
func ReadInteger(s string, dropFraction bool) (int64, bool) {
	s = strings.TrimFunc(s, func(r rune) bool { return r <= ' ' || r == 0x7f })
	whole, fraction, hasPoint := strings.Cut(s, ".")
	if hasPoint && (!dropFraction || !onlyDigits(fraction)) {
		return 0, false
	} else if _, digits := cutSign(whole); hasPoint && digits == "" {
		return 0, true
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil
}

var hexFloating = regexp.MustCompile(`^[+-]?0[xX](?:[[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][+-]?\d+$`)

// ReadFloating is the cast from text to FLOAT or DOUBLE. It returns a spelling that Go and DuckDB both read.
func ReadFloating(s string) (string, bool) {
	s = trimJava(s)
	if _, _, _, ok := splitNumber(s); ok {
		return s, true
	}
	sign, word := cutSign(s)
	if strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") {
		return sign + "inf", true
	} else if word == "NaN" || strings.EqualFold(s, "nan") {
		return "nan", true
	} else if last := len(s) - 1; last > 0 && strings.ContainsRune("dDfF", rune(s[last])) {
		s = s[:last]
	}
	if hexFloating.MatchString(s) {
		f, _ := strconv.ParseFloat(s, 64) // Out of range, it is infinite.
		return strconv.FormatFloat(f, 'g', -1, 64), true
	}
	_, _, _, ok := splitNumber(s)
	return s, ok
}

// splitNumber reads text such as -1.5e3. The point follows so many of the digits, which start with no zero.
func splitNumber(s string) (sign, digits string, point int64, ok bool) {
	sign, s = cutSign(s)
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		if _, exponent := cutSign(s[at+1:]); exponent == "" || !onlyDigits(exponent) {
			return "", "", 0, false
		}
		point, _ = strconv.ParseInt(s[at+1:], 10, 40) // Out of range, it is the nearest.
		s = s[:at]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	all := whole + fraction
	digits = strings.TrimLeft(all, "0")
	return sign, digits, point + int64(len(digits)-len(fraction)), all != "" && onlyDigits(all)
}

// ReadDecimal is the cast from text to a decimal, short of rounding. It returns a number without an exponent.
func ReadDecimal(s string) (string, bool) {
	sign, digits, point, ok := splitNumber(strings.Map(asciiDigit, trimJava(s)))
	if digits == "" { // Java counts a digit for zero too.
		digits, point = "0", point+1
	}
	if !ok || point > maxPrecision || point < math.MinInt32 {
		return "", false
	} else if point < -maxPrecision {
		return "0", true
	} else if point <= 0 {
		digits, point = strings.Repeat("0", int(1-point))+digits, 1
	}
	digits += strings.Repeat("0", max(int(point)+1-len(digits), 0))
	return sign + digits[:point] + "." + digits[point:min(len(digits), int(point)+maxPrecision+1)], true
}

// asciiDigit turns the digits of other scripts, which Java reads too, into ASCII. Each script has its ten in a row.
func asciiDigit(r rune) rune {
	if r > unicode.MaxASCII {
		for _, script := range unicode.Nd.R16 {
			if r >= rune(script.Lo) && r <= rune(script.Hi) {
				return '0' + (r-rune(script.Lo))%10
			}
		}
	}
	return r
}

// convertBase is Spark's conv. The number is unsigned and has 64 bits, unless the new base is negative.
func convertBase(s string, from, to int) (string, bool) {
	base := max(to, -to)
	if s = strings.Trim(s, " "); s == "" || from < 2 || from > 36 || base < 2 || base > 36 {
		return "", false
	}
	s, negative := strings.CutPrefix(s, "-")
	if end := strings.IndexFunc(s, func(r rune) bool {
		_, err := strconv.ParseUint(string(r), from, 8)
		return err != nil
	}); end >= 0 {
		s = s[:end]
	}
	n, _ := strconv.ParseUint(s, from, 64) // Without digits it is 0, and out of range the greatest, as in Spark.
	switch overflowsSigned := n > math.MaxInt64; {
	case to > 0 && negative && overflowsSigned:
		n = math.MaxUint64
	case to > 0 && negative:
		n = -n
	case to < 0 && overflowsSigned:
		n, negative = -n, true
	}
	digits := strings.ToUpper(strconv.FormatUint(n, base))
	if negative && to < 0 {
		return "-" + digits, true
	}
	return digits, true
}
