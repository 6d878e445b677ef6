package columnar

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// promote converts a primitive column whose type the table has since changed.
// Most of Hudi's promotions pass through Java's text for the value, even float
// to double: 0.1f becomes 0.1, not 0.10000000149.
func promote(mem memory.Allocator, column arrow.Array, want arrow.DataType, millis bool) (arrow.Array, error) {
	builder := array.NewBuilder(mem, want)
	defer builder.Release()
	add := promotion(column, builder, millis)
	if add == nil {
		return nil, fault.Unsupported("a column stored as %s cannot be read as the table's %s", column.DataType(), want)
	}
	builder.Reserve(column.Len())
	for row := range column.Len() {
		if column.IsNull(row) {
			builder.AppendNull()
		} else if err := add(row); err != nil {
			return nil, fault.Corrupt("the stored value %q is not a valid %s", Text(column, row), want)
		}
	}
	return builder.NewArray(), nil
}

// promotion returns the function that appends a row of column to builder, or nil.
func promotion(column arrow.Array, builder array.Builder, millis bool) func(row int) error {
	have := column.DataType().ID()
	if integer := integers(column); integer != nil {
		switch b := builder.(type) {
		case *array.Int64Builder:
			return func(row int) error { b.Append(integer(row)); return nil }
		case *array.Float32Builder:
			return func(row int) error { b.Append(float32(integer(row))); return nil }
		case *array.Float64Builder:
			return func(row int) error { b.Append(float64(integer(row))); return nil }
		case *array.Date32Builder:
			if have == arrow.INT32 {
				return func(row int) error { b.Append(arrow.Date32(integer(row))); return nil }
			}
		case *array.TimestampBuilder:
			micros := toMicros(column.DataType(), millis)
			return func(row int) error { b.Append(arrow.Timestamp(micros(integer(row)))); return nil }
		}
	}
	number := arrow.IsInteger(have) || arrow.IsFloating(have) || have == arrow.DECIMAL128
	allowed := false
	switch builder.Type().ID() {
	case arrow.FLOAT64:
		allowed = have == arrow.FLOAT32
	case arrow.DECIMAL128:
		allowed = number || have == arrow.STRING
	case arrow.STRING:
		allowed = number || have == arrow.DATE32 || have == arrow.BOOL
	case arrow.DATE32:
		allowed = have == arrow.STRING
	}
	if !allowed {
		return nil
	}
	return func(row int) error { return AppendText(builder, Text(column, row)) }
}

func integers(column arrow.Array) func(row int) int64 {
	switch c := column.(type) {
	case *array.Int32:
		return func(row int) int64 { return int64(c.Value(row)) }
	case *array.Int64:
		return c.Value
	case *array.Timestamp:
		return func(row int) int64 { return int64(c.Value(row)) }
	}
	return nil
}

func toMicros(have arrow.DataType, millis bool) func(int64) int64 {
	unit := arrow.Microsecond
	if t, ok := have.(*arrow.TimestampType); ok {
		unit = t.Unit
	}
	switch {
	case unit == arrow.Nanosecond:
		return func(n int64) int64 { return time.Unix(0, n).UnixMicro() }
	case unit == arrow.Millisecond || millis:
		return func(n int64) int64 { return n * 1000 }
	}
	return func(n int64) int64 { return n }
}

// Text formats a primitive value that is not null as Java does, which is how Hudi writes it in
// record keys. A timestamp is its count of microseconds.
func Text(column arrow.Array, row int) string {
	switch c := column.(type) {
	case *array.Int32: // ValueStr gives the same, but slowly.
		return strconv.Itoa(int(c.Value(row)))
	case *array.Int64:
		return strconv.FormatInt(c.Value(row), 10)
	case *array.Float32:
		return FloatText(float64(c.Value(row)), 32)
	case *array.Float64:
		return FloatText(c.Value(row), 64)
	case *array.Decimal128:
		return DecimalText(c.Value(row), c.DataType().(*arrow.Decimal128Type).Scale)
	case *array.Timestamp:
		return strconv.FormatInt(int64(c.Value(row)), 10)
	case *array.Binary:
		return c.ValueString(row)
	}
	return column.ValueStr(row)
}

// FloatText formats a float of the given width in bits as Java does: 10.0, 1.0E7.
func FloatText(f float64, bits int) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, +1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	format := byte('f')
	if f != 0 && (math.Abs(f) < 1e-3 || math.Abs(f) >= 1e7) {
		format = 'e'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(f, format, -1, bits), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		power, _ := strconv.Atoi(exponent)
		digits += "E" + strconv.Itoa(power)
	}
	return digits
}

// DecimalText formats a decimal with every digit of its scale: 1.50, not 1.5.
func DecimalText(n decimal128.Num, scale int32) string { return string(AppendDecimal(nil, n, scale)) }

// AppendDecimal appends [DecimalText].
func AppendDecimal(text []byte, n decimal128.Num, scale int32) []byte {
	first := len(text) // of the digits
	if low := int64(n.LowBits()); n.HighBits() == low>>63 {
		text = strconv.AppendInt(text, low, 10)
	} else {
		text = n.BigInt().Append(text, 10)
	}
	if scale <= 0 {
		return text
	} else if text[first] == '-' {
		first++
	}
	for len(text)-first <= int(scale) {
		text = slices.Insert(text, first, '0')
	}
	return slices.Insert(text, len(text)-int(scale), '.')
}

// AppendText parses a primitive value and appends it. It is the inverse of [Text]. It also accepts
// a timestamp as a date and time, which is in UTC unless it names a zone.
func AppendText(builder array.Builder, text string) error {
	switch b := builder.(type) {
	case *array.StringBuilder:
		b.Append(text)
		return nil
	case *array.BinaryBuilder:
		b.AppendString(text)
		return nil
	case *array.Decimal128Builder:
		n, err := parseDecimal(text, b.Type().(*arrow.Decimal128Type))
		if err == nil {
			b.Append(n)
		}
		return err
	case *array.TimestampBuilder:
		if micros, err := strconv.ParseInt(text, 10, 64); err == nil {
			b.Append(arrow.Timestamp(micros))
			return nil
		}
	}
	if text == array.NullValueStr {
		return strconv.ErrSyntax
	}
	return builder.AppendValueFromString(text)
}

// parseDecimal rounds half away from zero, as Spark's cast does.
func parseDecimal(text string, t *arrow.Decimal128Type) (decimal128.Num, error) {
	text = strings.TrimSpace(text)
	// Parsing as a float first keeps a huge exponent away from big.Rat.
	if f, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(f) < 1e-100 {
		return decimal128.Num{}, nil
	} else if err == nil && math.Abs(f) < 1e39 {
		if exact, ok := new(big.Rat).SetString(text); ok {
			unscaled, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(int(t.Scale)), ".", "", 1), 10)
			if unscaled.BitLen() < 128 && decimal128.FromBigInt(unscaled).FitsInPrecision(t.Precision) {
				return decimal128.FromBigInt(unscaled), nil
			}
		}
	}
	return decimal128.Num{}, fmt.Errorf("%q does not fit %s", text, t)
}
