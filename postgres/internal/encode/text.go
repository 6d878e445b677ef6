package encode

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/internal/pgtype"
)

// text returns the appender of the text format.
func (e *Encoder) text(values arrow.Array) appender {
	switch v := values.(type) {
	case *array.Null:
		return nil
	case *array.String:
		return e.validText(v)
	case *array.Int32:
		return func(out []byte, row int) []byte { return strconv.AppendInt(out, int64(v.Value(row)), 10) }
	case *array.Int64:
		return func(out []byte, row int) []byte { return strconv.AppendInt(out, v.Value(row), 10) }
	case *array.Uint64:
		return func(out []byte, row int) []byte { return strconv.AppendUint(out, v.Value(row), 10) }
	case *array.Float32:
		return func(out []byte, row int) []byte { return appendFloat(out, float64(v.Value(row)), 32) }
	case *array.Float64:
		return func(out []byte, row int) []byte { return appendFloat(out, v.Value(row), 64) }
	case *array.Decimal128:
		scale := int(v.DataType().(*arrow.Decimal128Type).Scale)
		return func(out []byte, row int) []byte { return appendDecimal(out, v.Value(row), scale) }
	case *array.Boolean:
		return func(out []byte, row int) []byte { return append(out, "ft"[bit(v.Value(row))]) }
	case interface{ Value(int) []byte }:
		return func(out []byte, row int) []byte { return hex.AppendEncode(append(out, `\x`...), v.Value(row)) }
	case *array.Date32:
		return func(out []byte, row int) []byte { return appendDate(out, int32(v.Value(row))) }
	case *array.Time64:
		unit := int64(v.DataType().(*arrow.Time64Type).Unit.Multiplier())
		return func(out []byte, row int) []byte {
			nanoseconds := int64(v.Value(row)) * unit
			return appendClock(out, nanoseconds/1e9, nanoseconds%1e9)
		}
	case *array.Timestamp:
		return e.timestampText(v, ' ')
	case *array.MonthDayNanoInterval:
		return func(out []byte, row int) []byte { return appendInterval(out, v.Value(row)) }
	}
	if integer := integers(values); integer != nil {
		return func(out []byte, row int) []byte { return strconv.AppendInt(out, integer(row), 10) }
	} else if t := pgtype.Of(values.DataType()); t.ElementOID != 0 {
		return e.arrayText(values.(array.ListLike))
	} else if t.Name == "json" {
		return e.json(values)
	}
	return e.unsupported(values)
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// integers returns the reader of a column whose values all fit in 64 bits with a sign, and nil for any other.
func integers(values arrow.Array) func(row int) int64 {
	switch v := values.(type) {
	case *array.Int8:
		return widened(v.Values())
	case *array.Int16:
		return widened(v.Values())
	case *array.Int32:
		return widened(v.Values())
	case *array.Int64:
		return widened(v.Values())
	case *array.Uint8:
		return widened(v.Values())
	case *array.Uint16:
		return widened(v.Values())
	case *array.Uint32:
		return widened(v.Values())
	}
	return nil
}

func widened[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) func(int) int64 {
	return func(row int) int64 { return int64(values[row]) }
}

// validText replaces bytes that are not UTF-8, as a query does that runs in DuckDB. Drivers would fail on them.
func (e *Encoder) validText(values *array.String) appender {
	if values.Len() == 0 {
		return nil
	}
	offsets, data := columnar.TextBuffers(values)
	e.hasNUL = e.hasNUL || bytes.IndexByte(data[offsets[0]:offsets[len(offsets)-1]], 0) >= 0
	if columnar.ValidText(offsets, data) {
		return func(out []byte, row int) []byte { return append(out, data[offsets[row]:offsets[row+1]]...) }
	}
	return func(out []byte, row int) []byte {
		return append(out, bytes.ToValidUTF8(data[offsets[row]:offsets[row+1]], []byte(string(utf8.RuneError)))...)
	}
}

var quotedInArray = newByteSet("{},\"\\ \t\n\r\v\f")

// arrayText writes a list as {1,NULL,"a b"}.
func (e *Encoder) arrayText(lists array.ListLike) appender {
	elements := cellsOf(lists.ListValues(), e.text(lists.ListValues()))
	return func(out []byte, row int) []byte {
		out = append(out, '{')
		from, to := lists.ValueOffsets(row)
		for i := int(from); i < int(to); i++ {
			if i > int(from) {
				out = append(out, ',')
			}
			if elements.isNull(i) {
				out = append(out, "NULL"...)
				continue
			}
			start := len(out)
			out = elements.append(out, i)
			if value := out[start:]; len(value) == 0 || quotedInArray.anyIn(value) || bytes.EqualFold(value, []byte("NULL")) {
				out, value = e.takeBack(out, start)
				out = appendQuoted(out, value, '"', '\\')
			}
		}
		return append(out, '}')
	}
}

// appendQuoted puts the escape before each quote and each escape in a value.
func appendQuoted(out, value []byte, quote, escape byte) []byte {
	out = append(out, quote)
	for _, b := range value {
		if b == quote || b == escape {
			out = append(out, escape)
		}
		out = append(out, b)
	}
	return append(out, quote)
}
