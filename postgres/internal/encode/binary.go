package encode

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/pgtype"
	"hudiflight/postgres/internal/sqlstate"
)

// PostgreSQL counts time from the year 2000.
const (
	epochDays         = 10957
	epochMicroseconds = epochDays * secondsPerDay * 1_000_000
)

var (
	errNanoseconds = sqlstate.DatetimeFieldOverflow.Errorf("a value has nanoseconds, which the binary format lacks; cast it to TIMESTAMP, TIME or VARCHAR")
	errTimeRange   = sqlstate.DatetimeFieldOverflow.Errorf("a value is outside the years of the binary format; cast it to VARCHAR")
)

// binary returns the appender of a type's binary format, in which numbers are big-endian.
func (e *Encoder) binary(values arrow.Array, as pgtype.Type) appender {
	if as.Name == "text" || as.Name == "json" {
		return e.text(values)
	} else if integer := integers(values); integer != nil {
		return integerAs(integer, as)
	}
	switch v := values.(type) {
	case *array.Boolean:
		return func(out []byte, row int) []byte { return append(out, bit(v.Value(row))) }
	case *array.Float32:
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint32(out, math.Float32bits(v.Value(row)))
		}
	case *array.Float64:
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(out, math.Float64bits(v.Value(row)))
		}
	case *array.Uint64:
		return func(out []byte, row int) []byte { return appendNumeric(out, decimal128.FromU64(v.Value(row)), 0) }
	case *array.Decimal128:
		scale := int(v.DataType().(*arrow.Decimal128Type).Scale)
		return func(out []byte, row int) []byte { return appendNumeric(out, v.Value(row), scale) }
	case interface{ Value(int) []byte }:
		return func(out []byte, row int) []byte { return append(out, v.Value(row)...) }
	case *array.Date32:
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint32(out, uint32(e.sinceEpoch(int64(v.Value(row)), epochDays, math.MaxInt32)))
		}
	case *array.Time64:
		unit := v.DataType().(*arrow.Time64Type).Unit.Multiplier()
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(out, uint64(e.microseconds(int64(v.Value(row)), unit)))
		}
	case *array.Timestamp:
		unit := v.DataType().(*arrow.TimestampType).Unit.Multiplier()
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(out, uint64(e.sinceEpoch(e.microseconds(int64(v.Value(row)), unit), epochMicroseconds, math.MaxInt64)))
		}
	case *array.MonthDayNanoInterval:
		return func(out []byte, row int) []byte {
			span := v.Value(row)
			out = binary.BigEndian.AppendUint64(out, uint64(e.microseconds(span.Nanoseconds, time.Nanosecond)))
			return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, uint32(span.Days)), uint32(span.Months))
		}
	case array.ListLike:
		return e.binaryArray(v, as.Builtin().Type())
	}
	return e.text(values)
}

func integerAs(integer func(int) int64, as pgtype.Type) appender {
	switch as.Name {
	case "int2":
		return func(out []byte, row int) []byte { return binary.BigEndian.AppendUint16(out, uint16(integer(row))) }
	case "int4":
		return func(out []byte, row int) []byte { return binary.BigEndian.AppendUint32(out, uint32(integer(row))) }
	case "int8":
		return func(out []byte, row int) []byte { return binary.BigEndian.AppendUint64(out, uint64(integer(row))) }
	case "float8":
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(out, math.Float64bits(float64(integer(row))))
		}
	}
	return func(out []byte, row int) []byte { return appendNumeric(out, decimal128.FromI64(integer(row)), 0) }
}

// microseconds converts a count of some unit, and leaves an infinite one as it is.
func (e *Encoder) microseconds(count int64, unit time.Duration) int64 {
	switch factor := int64(unit / time.Microsecond); {
	case factor == 1 || count == math.MaxInt64 || count == -math.MaxInt64:
		return count
	case factor == 0 && count%1000 != 0:
		e.err = errNanoseconds
	case factor == 0:
		return count / 1000
	case count*factor/factor != count:
		e.err = errTimeRange
	default:
		return count * factor
	}
	return 0
}

// sinceEpoch moves a count from 1970 to 2000. The largest is infinity to both DuckDB and PostgreSQL. Minus infinity
// is its negation to the first, and the least value to the second.
func (e *Encoder) sinceEpoch(count, epoch, largest int64) int64 {
	switch {
	case count == largest:
		return count
	case count == -largest:
		return count - 1
	case count < epoch-largest:
		e.err = errTimeRange
	}
	return count - epoch
}

// binaryArray writes these numbers of 32 bits, and then each element after its length:
//
//	dimensions  1, or 0 for an empty array, which ends after the OID
//	has nulls   0 or 1
//	OID         of the elements
//	length, and the index of the first element
func (e *Encoder) binaryArray(lists array.ListLike, element pgtype.Type) appender {
	elements := cellsOf(lists.ListValues(), e.binary(lists.ListValues(), element))
	return func(out []byte, row int) []byte {
		from, to := lists.ValueOffsets(row)
		out = append(out, 0, 0, 0, bit(to > from), 0, 0, 0, 0)
		hasNulls := len(out) - 1
		if out = binary.BigEndian.AppendUint32(out, element.OID); to > from {
			out = append(binary.BigEndian.AppendUint32(out, uint32(to-from)), 0, 0, 0, 1)
		}
		for i := int(from); i < int(to); i++ {
			out = elements.appendSized(out, i)
			out[hasNulls] |= bit(elements.isNull(i))
		}
		return out
	}
}
