package sparkfunc

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/sparkvalue"
)

// Numbers come to these functions as text, which keeps a decimal's digits and the sign of a zero.
var formatFunctions = []spark.Function{
	define("format", formatValue, text, text, text),
	define("format_decimal", func(a arguments) (any, error) { return formatNumber(a.text(0), a.text(1), false) }, text, text, text),
	define("format_double", func(a arguments) (any, error) { return formatNumber(a.text(0), a.text(1), true) }, text, text, text),
	define("to_char", toChar, text, text, text),
	define("to_number", toNumber, text, text, text),
}

// A conversion is one of those of Java's Formatter, such as %08.2f.
type conversion struct {
	flags            string
	width, precision int // -1 if not given
	verb             byte
}

var conversionForm = regexp.MustCompile(`^%([-+ 0,(]*)([1-9]\d{0,2})?(?:\.(\d{1,3}))?([sSdxXofeE])$`)

// allowedFlags are those of each verb.
var allowedFlags = map[byte]string{'s': "-", 'd': "-+ 0,(", 'x': "-0", 'o': "-0", 'f': "-+ 0,(", 'e': "-+ 0("}

var conversionOf = remembered(func(source string) (conversion, error) {
	refusal := fault.Unsupported("%s in a format is not supported", source)
	found := conversionForm.FindStringSubmatch(source)
	if found == nil {
		return conversion{}, refusal
	}
	c := conversion{flags: found[1], verb: found[4][0]}
	c.width, _ = strconv.Atoi(cmp.Or(found[2], "-1"))
	c.precision, _ = strconv.Atoi(cmp.Or(found[3], "-1"))
	verb := c.verb | 0x20
	if strings.Trim(c.flags, allowedFlags[verb]) != "" || c.has("-") && c.has("0") || c.has("+") && c.has(" ") ||
		c.width < 0 && (c.has("-") || c.has("0")) || c.precision >= 0 && strings.IndexByte("dxo", verb) >= 0 {
		return conversion{}, refusal
	}
	return c, nil
})

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

// formatValue takes a value's text, which is "null" for NULL and without a sign for %x and %o, and a conversion.
func formatValue(a arguments) (any, error) {
	c, err := conversionOf(a.text(1))
	if err != nil {
		return nil, err
	}
	s := a.text(0)
	switch verb := c.verb | 0x20; {
	case verb == 's' || s == "null":
		if units := utf16.Encode([]rune(s)); c.precision >= 0 && c.precision < len(units) {
			if s = string(utf16.Decode(units[:c.precision])); !strings.HasPrefix(a.text(0), s) {
				s = strings.TrimSuffix(s, "\ufffd") + "?" // Half of a pair.
			}
		}
	case verb == 'd':
		s = c.signed(strings.HasPrefix(s, "-"), strings.TrimPrefix(s, "-"))
	case verb == 'x' || verb == 'o':
		n, _ := strconv.ParseUint(s, 10, 64)
		s = c.signed(false, fmt.Sprintf("%"+string(verb), n))
	default:
		f, _ := strconv.ParseFloat(s, 64)
		s = c.float(f)
	}
	if c.verb < 'a' {
		s = upper(s)
	}
	padding := strings.Repeat(" ", max(c.width-len(utf16.Encode([]rune(s))), 0))
	if c.has("-") {
		return s + padding, nil
	}
	return padding + s, nil
}

// float rounds the digits that Java prints, half up. So 1.005 becomes 1.01, though it is a little less.
func (c conversion) float(f float64) string {
	if math.IsNaN(f) {
		return "NaN"
	} else if math.IsInf(f, 0) {
		c.flags = strings.NewReplacer("0", "", ",", "").Replace(c.flags)
		return c.signed(f < 0, "Infinity")
	} else if c.precision < 0 {
		c.precision = 6
	}
	digits := javaDigits(math.Abs(f))
	if c.verb == 'f' {
		return c.signed(math.Signbit(f), exactly(digits).FloatString(c.precision))
	}
	mantissa, power, _ := strings.Cut(digits, "e")
	exponent, _ := strconv.Atoi(power)
	if mantissa = exactly(mantissa).FloatString(c.precision); strings.HasPrefix(mantissa, "10") {
		mantissa, exponent = "1"+mantissa[2:], exponent+1
	}
	return c.signed(math.Signbit(f), fmt.Sprintf("%se%+03d", mantissa, exponent))
}

// javaDigits writes a finite number's digits as Java prints them, but with one before the point and always an exponent.
func javaDigits(f float64) string {
	const bits, digits = 128, 20 // More than a double has.
	printed, _ := new(big.Float).SetPrec(bits).SetString(sparkvalue.FloatingText(f, 64))
	return printed.Text('e', digits)
}

// exactly reads a number that is known to be well-formed.
func exactly(number string) *big.Rat {
	exact, _ := new(big.Rat).SetString(number)
	return exact
}

func (c conversion) signed(negative bool, digits string) string {
	var before, after string
	switch {
	case negative && c.has("("):
		before, after = "(", ")"
	case negative:
		before = "-"
	case c.has("+"):
		before = "+"
	case c.has(" "):
		before = " "
	}
	if c.has(",") {
		whole, _, _ := strings.Cut(digits, ".")
		digits = grouped(whole, 3) + digits[len(whole):]
	}
	if c.has("0") {
		digits = padLeft(digits, "0", c.width-len(before)-len(after))
	}
	return before + digits + after
}

func padLeft(s, pad string, width int) string { return strings.Repeat(pad, max(width-len(s), 0)) + s }

// grouped puts commas between groups of digits, unless their size is 0.
func grouped(digits string, size int) string {
	var out []byte
	for i := range len(digits) {
		if i > 0 && size > 0 && (len(digits)-i)%size == 0 {
			out = append(out, ',')
		}
		out = append(out, digits[i])
	}
	return string(out)
}
