package packed

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/filter"
)

type integer interface {
	~int16 | ~int32 | ~int64 | ~uint32
}

// packIntegers reports whether the values are integers of at most 64 bits, which it has packed.
func (c *Column) packIntegers(values arrow.Array) bool {
	value := filter.Int
	switch values := values.(type) {
	case *array.Int32:
		setCodes(c, values.Values())
	case *array.Date32:
		setCodes(c, values.Values())
	case *array.Int64:
		setCodes(c, values.Values())
	case *array.Timestamp:
		setCodes(c, values.Values())
	case *array.Decimal128:
		narrow := make([]int64, values.Len())
		for row, wide := range values.Values() {
			if narrow[row] = int64(wide.LowBits()); wide.HighBits() != narrow[row]>>63 && values.IsValid(row) {
				return false
			}
		}
		setCodes(c, narrow)
		value = func(n int64) filter.Value { return filter.Decimal(decimal128.FromI64(n)) }
	default:
		return false
	}
	c.encoding, c.widest = Integer, c.dataType.(arrow.FixedWidthDataType).Bytes()
	c.bounds.Min, c.bounds.Max = value(c.base), value(c.greatest)
	return true
}

func setCodes[T integer](c *Column, values []T) {
	if c.nulls != nil {
		values = fillNulls(c, values)
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, value := range values {
		least, greatest = min(least, int64(value)), max(greatest, int64(value))
	}
	c.base, c.greatest, c.codes = least, greatest, newCodes(values, least, uint64(greatest-least))
}

// fillNulls returns a copy in which the null rows have the value of another row, so that they do not widen the codes.
func fillNulls[T integer](c *Column, values []T) []T {
	var filler T
	for row, value := range values {
		if c.nullBit(int32(row)) == 0 {
			filler = value
			break
		}
	}
	values = slices.Clone(values)
	for row := range values {
		if c.nullBit(int32(row)) != 0 {
			values[row] = filler
		}
	}
	return values
}

// Integers writes the values of some rows of an [Integer] column, or their codes in a [Dictionary].
// A null integer gets the value of some other row.
func Integers[T integer](c *Column, rows Rows, out []T) {
	switch codes := c.codes.(type) {
	case codesOf[uint8]:
		add(codes, T(c.base), rows, out)
	case codesOf[uint16]:
		add(codes, T(c.base), rows, out)
	case codesOf[uint32]:
		add(codes, T(c.base), rows, out)
	case codesOf[uint64]:
		add(codes, T(c.base), rows, out)
	}
}

func add[C code, T integer](codes []C, base T, rows Rows, out []T) {
	out = out[:len(rows)]
	first, end, consecutive := rows.Span()
	if !consecutive {
		for i, row := range rows {
			out[i] = base + T(codes[row])
		}
		return
	}
	// Go does not unroll loops, and unrolled this one is twice as fast.
	for codes = codes[first:end]; len(codes) >= 8 && len(out) >= 8; codes, out = codes[8:], out[8:] {
		out[0], out[1], out[2], out[3] = base+T(codes[0]), base+T(codes[1]), base+T(codes[2]), base+T(codes[3])
		out[4], out[5], out[6], out[7] = base+T(codes[4]), base+T(codes[5]), base+T(codes[6]), base+T(codes[7])
	}
	for i, code := range codes {
		out[i] = base + T(code)
	}
}

// Decimals is [Integers] for values of 128 bits.
func Decimals(c *Column, rows Rows, out []decimal128.Num) {
	var narrow [256]int64
	for some := range slices.Chunk(rows, len(narrow)) {
		Integers(c, some, narrow[:])
		for i, value := range narrow[:len(some)] {
			out[i] = decimal128.New(value>>63, uint64(value))
		}
		out = out[len(some):]
	}
}
