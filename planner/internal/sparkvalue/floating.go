package sparkvalue

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// FloatingText prints a number of 32 or 64 bits as Java does up to version 17, the last that Spark 3.5 runs on.
func FloatingText(f float64, size int) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.Signbit(f):
		return "-" + FloatingText(-f, size)
	case math.IsInf(f, 0):
		return "Infinity"
	case f == 0:
		return "0.0"
	}
	digits, point := javaDigits(f, size)
	switch {
	case point > 7 || point < -2:
		return digits[:1] + "." + atLeastZero(digits[1:]) + "E" + strconv.Itoa(point-1)
	case point <= 0:
		return "0." + strings.Repeat("0", -point) + digits
	}
	digits += strings.Repeat("0", max(point-len(digits), 0))
	return digits[:point] + "." + atLeastZero(digits[point:])
}

func atLeastZero(digits string) string {
	if digits == "" {
		return "0"
	}
	return digits
}

// javaDigits returns the digits of a positive number, and how many come before the point. They are mostly the fewest
// that identify it, but not always: Java prints 2e23 as 1.9999999999999998E23.
func javaDigits(f float64, size int) (digits string, point int) {
	fraction, exponent := math.Frexp(f)
	precision := min(53, exponent+1074) // Subnormal numbers have fewer bits.
	if size == 32 {
		precision = min(24, exponent+149)
	}
	if f == math.Trunc(f) && f < 1<<63 {
		return wholeDigits(uint64(f), exponent-precision-2)
	}
	shortest, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, size), "e")
	if size == 64 && len(shortest) <= 16 && f > 1e-300 && f < 1e15 && fraction != 0.5 {
		point, _ = strconv.Atoi(power)
		return strings.Replace(shortest, ".", "", 1), point + 1
	}
	return generateDigits(fraction, exponent, precision)
}

// wholeDigits rounds away only the digits that lie wholly within so many uncertain bits.
func wholeDigits(n uint64, uncertainBits int) (digits string, point int) {
	unit := uint64(1)
	for uncertainBits > 1 && unit*10 <= 1<<uncertainBits {
		unit *= 10
	}
	digits = strconv.FormatUint((n+unit/2)/unit*unit, 10)
	return strings.TrimRight(digits, "0"), len(digits)
}

// generateDigits is Steele and White's method: it divides out digits until the rest is within half a bit of either end.
// Java does so in 32 or 64 bits where the operands fit, and its overflows there decide some last digits.
func generateDigits(fraction float64, exponent, precision int) (digits string, point int) {
	power := int(math.Floor((2*fraction-1.5)*0.289529654 + 0.176091259 + float64(exponent-1)*0.301029995663981))
	mantissa := uint64(math.Ldexp(fraction, 53))
	mantissa >>= bits.TrailingZeros64(mantissa)
	// f / 10^power is rest / unit, and margin is half a bit on that scale. Each is a power of five times one of two.
	restTwos, unitTwos, marginTwos := exponent-bits.Len64(mantissa), power, exponent-precision-1
	if mantissa == 1 {
		marginTwos-- // The next smaller number is half as far away.
	}
	common := min(restTwos, unitTwos, marginTwos)
	scaled := func(fives, twos int) *big.Int {
		n := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(max(fives, 0))), nil)
		return n.Lsh(n, uint(twos-common))
	}
	ten, rest, unit, margin := big.NewInt(10), scaled(-power, restTwos), scaled(power, unitTwos), scaled(-power, marginTwos)
	tenUnits, restBits := new(big.Int).Mul(unit, ten), bits.Len64(mantissa)+rest.BitLen()
	if power >= 0 {
		restBits-- // Java's estimate is exact when there are no fives.
	}
	rest.Mul(rest, new(big.Int).SetUint64(mantissa))
	width := max(restBits, tenUnits.BitLen())
	overflow := wrapping(width)

	var n uint64
	var low, high bool
	count := 0
	for digit := new(big.Int); !low && !high; {
		digit.QuoRem(rest, unit, rest)
		rest.Mul(rest, ten)
		overflow(margin.Mul(margin, ten))
		above := overflow(new(big.Int).Add(rest, margin)).Cmp(tenUnits)
		low, high = rest.Cmp(margin) < 0 || margin.Sign() <= 0, above > 0 || above == 0 && width >= 64 || margin.Sign() <= 0
		n, count = n*10+digit.Uint64(), count+1
		first := power
		if n == 0 && !high { // The power was estimated too high.
			first--
		}
		if count == 1 && (first < -3 || first >= 8) { // With an exponent there is a second digit.
			low, high = false, false
		}
	}
	if half := overflow(overflow(rest.Lsh(rest, 1)).Sub(rest, tenUnits)).Sign(); high && (!low || half > 0 || half == 0 && n%2 == 1) {
		n++
	}
	digits = strconv.FormatUint(n, 10)
	return strings.TrimRight(digits, "0"), power + 1 + len(digits) - count
}

// wrapping returns the function that makes a number overflow as in the narrowest of Java's integers that has over so many bits.
func wrapping(width int) func(*big.Int) *big.Int {
	return func(n *big.Int) *big.Int {
		if width >= 64 {
			return n
		}
		low := int64(new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
		if width < 32 {
			low = int64(int32(low))
		}
		return n.SetInt64(low)
	}
}
