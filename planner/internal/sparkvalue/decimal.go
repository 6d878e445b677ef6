package sparkvalue

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// DecimalText respells a decimal as Java's BigDecimal does, with an exponent if its first digit is past the sixth place.
func DecimalText(plain string) string {
	sign, unsigned := cutSign(plain)
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := atLeastZero(strings.TrimLeft(whole+fraction, "0"))
	exponent := len(digits) - 1 - len(fraction)
	if exponent >= -6 {
		return sign + strings.TrimSuffix(atLeastZero(whole)+"."+fraction, ".")
	}
	return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "E" + strconv.Itoa(exponent)
}

// calculate applies +, -, *, /, % or DIV to two decimals without a limit on digits, and rounds half up to a scale.
func calculate(operator, left, right string, scale int) (string, bool) {
	a, okA := readRational(left)
	b, okB := readRational(right)
	if divides := operator != "+" && operator != "-" && operator != "*"; !okA || !okB || divides && b.Sign() == 0 {
		return "", false
	}
	switch operator {
	case "+":
		a.Add(a, b)
	case "-":
		a.Sub(a, b)
	case "*":
		a.Mul(a, b)
	case "/":
		a.Quo(a, b)
	case "%":
		a.Sub(a, new(big.Rat).Mul(b, truncate(new(big.Rat).Quo(a, b))))
	default:
		a = truncate(a.Quo(a, b))
	}
	return a.FloatString(min(max(scale, 0), maxPrecision)), true
}

func readRational(s string) (*big.Rat, bool) {
	plain, _ := ReadDecimal(s) // It bounds the exponent.
	return new(big.Rat).SetString(plain)
}

func truncate(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(r.Num(), r.Denom())) }

// round rounds a double's text, and not its exact value: 1.005 is a little less than it reads, and still becomes 1.01.
func round(f float64, places int, halfEven bool) float64 {
	if f == 0 || math.IsNaN(f) || math.IsInf(f, 0) {
		return f
	}
	digits, point := javaDigits(math.Abs(f), 64)
	if places >= len(digits)-point {
		return f
	} else if places < -point {
		return 0
	}
	kept, dropped := digits[:point+places], digits[point+places:]
	n, _ := strconv.ParseUint(kept, 10, 64) // Without digits, 0.
	if dropped > "5" || dropped == "5" && (!halfEven || n%2 == 1) {
		n++
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatUint(n, 10)+"e"+strconv.Itoa(-places), 64) // Out of range, it is infinite.
	return math.Copysign(rounded, f)
}
