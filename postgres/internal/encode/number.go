package encode

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// appendFloat writes the fewest digits that give the number back, with an exponent where PostgreSQL has one.
func appendFloat(out []byte, f float64, width int) []byte {
	least, limit := 1e-4, 1e15
	if width == 32 {
		least, limit = float64(float32(1e-4)), 1e6
	}
	switch size := math.Abs(f); {
	case size == 0 || least <= size && size < limit:
		return strconv.AppendFloat(out, f, 'f', -1, width)
	case math.IsInf(f, 1):
		return append(out, "Infinity"...)
	case math.IsInf(f, -1):
		return append(out, "-Infinity"...)
	}
	return strconv.AppendFloat(out, f, 'e', -1, width)
}

// maxDigits is the length of the largest number of 128 bits.
const maxDigits = 39

// appendMagnitude appends the digits of a number, without its sign.
func appendMagnitude(out []byte, n decimal128.Num) []byte {
	const lowDigits, lowLimit = 19, 1e19
	n = n.Abs()
	if n.HighBits() == 0 {
		return strconv.AppendUint(out, n.LowBits(), 10)
	}
	high, low := bits.Div64(uint64(n.HighBits()), n.LowBits(), lowLimit)
	return appendPadded(strconv.AppendUint(out, high, 10), low, lowDigits)
}

// appendPadded appends the last digits of a number, with leading zeros.
func appendPadded(out []byte, n uint64, digits int) []byte {
	out = append(out, make([]byte, digits)...)
	for i := len(out) - 1; i >= len(out)-digits; i, n = i-1, n/10 {
		out[i] = '0' + byte(n%10)
	}
	return out
}

// appendDecimal takes a scale from 0 to 38, which are all that SQL's decimals have.
func appendDecimal(out []byte, n decimal128.Num, scale int) []byte {
	if n.Sign() < 0 {
		out = append(out, '-')
	}
	var buffer [maxDigits]byte
	digits := appendMagnitude(buffer[:0], n)
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(out, digits...)
	case whole > 0:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(appendPadded(append(out, "0."...), 0, -whole), digits...)
	}
}

// appendNumeric writes a numeric's binary form, which is all numbers of 16 bits:
//
//	count   how many groups follow the scale
//	weight  the power of 10,000 that the first group is multiplied by
//	sign    0, or 0x4000 if it is negative
//	scale   how many digits to show after the point
//	groups  of four decimal digits each, counted from the point, without groups of zeros at either end
//
// So -12345.6 is 3, 1, 0x4000, 1, and then 1, 2345, 6000.
func appendNumeric(out []byte, n decimal128.Num, scale int) []byte {
	const zeros = "000"
	var buffer [maxDigits + 2*len(zeros)]byte
	digits := appendMagnitude(append(buffer[:0], zeros...), n)
	padding := -scale & 3
	digits = append(digits, zeros[:padding]...)
	digits = digits[len(digits)%4:]
	weight := (len(digits)-scale-padding)/4 - 1
	for len(digits) > 0 && string(digits[len(digits)-4:]) == "0000" {
		digits = digits[:len(digits)-4]
	}
	if len(digits) == 0 {
		weight = 0
	}
	for _, field := range [...]int{len(digits) / 4, weight, int(bit(n.Sign() < 0)) << 14, scale} {
		out = binary.BigEndian.AppendUint16(out, uint16(field))
	}
	for ; len(digits) > 0; digits = digits[4:] {
		group := uint16(digits[0]-'0')*1000 + uint16(digits[1]-'0')*100 + uint16(digits[2]-'0')*10 + uint16(digits[3]-'0')
		out = binary.BigEndian.AppendUint16(out, group)
	}
	return out
}
