package sparkfunc

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

const maxFractionDigits = 340

// A numberPattern is one of those of Java's DecimalFormat, such as $#,##0.00.
type numberPattern struct {
	prefix, suffix           string
	group, minWhole          int
	minFraction, maxFraction int
	alwaysPoint, percent     bool
}

var (
	numberPatternForm = regexp.MustCompile(`^([^#0,.;'‰¤E-]*)((?:[#,]*#)?,?(?:[0,]*0)?)(\.(0*)#*)?([^#0,.;'‰¤E-]*)$`)
	decimalForm       = regexp.MustCompile(`^-?\d{0,40}\.?\d{1,40}$`)
)

var numberPatternOf = remembered(func(source string) (numberPattern, error) {
	found := numberPatternForm.FindStringSubmatch(cmp.Or(source, "#,##0"))
	if found == nil || found[2] == "" || strings.HasSuffix(found[2], ",") || strings.Count(source, "%") > 1 || len(found[2]) > 100 || len(found[3]) > 1+maxFractionDigits {
		return numberPattern{}, fault.Unsupported("the number pattern '%.80s' is not supported; write one such as $#,##0.00 or 0.0%%", source)
	}
	whole, fraction := found[2], found[3]
	p := numberPattern{
		prefix: found[1], suffix: found[5], minWhole: strings.Count(whole, "0"), minFraction: len(found[4]), maxFraction: max(len(fraction)-1, 0),
		alwaysPoint: fraction == ".", percent: strings.Contains(source, "%"),
	}
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		p.group = len(whole) - 1 - comma
	}
	if fraction != "" && p.minWhole+p.minFraction == 0 { // Java reads #.## as 0.##.
		p.minWhole = 1
	}
	return p, nil
})

// formatNumber is format_number, which rounds half to even.
func formatNumber(number, pattern string, isDouble bool) (string, error) {
	p, err := numberPatternOf(pattern)
	if err != nil {
		return "", err
	}
	var sign, digits string
	if strings.HasPrefix(number, "-") {
		sign, number = "-", number[1:]
	}
	if isDouble {
		f, _ := strconv.ParseFloat(number, 64)
		if p.percent {
			f *= 100
		}
		if math.IsNaN(f) {
			return "NaN", nil
		} else if math.IsInf(f, 0) {
			return sign + p.prefix + "∞" + p.suffix, nil
		}
		digits = roundDouble(f, p.maxFraction)
	} else if !decimalForm.MatchString(number) {
		return "", fault.Invalid("%.80q is not a decimal", number)
	} else if exact := exactly(number); p.percent {
		digits = roundHalfEven(exact.Mul(exact, big.NewRat(100, 1)), p.maxFraction)
	} else {
		digits = roundHalfEven(exact, p.maxFraction)
	}
	return sign + p.prefix + p.layOut(digits) + p.suffix, nil
}

// roundDouble goes by the digits that Java prints, and by the exact value only to break a tie.
func roundDouble(f float64, places int) string {
	digits := javaDigits(f)
	printed := exactly(digits)
	if needed, _ := printed.FloatPrec(); needed <= places {
		return printed.FloatString(places)
	} else if f < 0.001 && needed == places+1 && strings.HasPrefix(strings.ReplaceAll(digits, "0", ""), "5.e") { // Java takes its 5.0E-4 for an exact tie.
		return "0"
	}
	return strconv.FormatFloat(f, 'f', places, 64)
}

func roundHalfEven(exact *big.Rat, places int) string {
	if needed, _ := exact.FloatPrec(); needed == places+1 {
		digits := exact.FloatString(needed)
		kept := strings.TrimSuffix(digits[:len(digits)-1], ".")
		if digits[len(digits)-1] == '5' && kept[len(kept)-1]%2 == 0 {
			return kept
		}
	}
	return exact.FloatString(places)
}

func (p numberPattern) layOut(digits string) string {
	whole, fraction, _ := strings.Cut(digits, ".")
	whole, fraction = padLeft(strings.TrimLeft(whole, "0"), "0", p.minWhole), strings.TrimRight(fraction, "0")
	if fraction += strings.Repeat("0", max(p.minFraction-len(fraction), 0)); whole+fraction == "" {
		whole = "0"
	}
	if fraction != "" || p.alwaysPoint {
		fraction = "." + fraction
	}
	return grouped(whole, p.group) + fraction
}
