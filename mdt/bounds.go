package mdt

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/calendar"
)

const (
	// wrapperScale is the scale of every decimal in version 1 of the statistics.
	wrapperScale = 15
	// minRowGroupRows is how many rows Parquet's writer takes before it considers a new row group.
	// A file with no more rows has only one.
	minRowGroupRows = 100
	// longText is the size in bytes from which a value can make Parquet omit a row group's
	// statistics.
	longText = 2048
	// A column that really is all null takes at most nullPageBytes for each nullPageRows, page
	// headers included.
	nullPageBytes, nullPageRows = 48, 1000
	// earliestMicros tells the units of a timestamp apart. As microseconds it is in 1973, and as
	// milliseconds three thousand years away.
	earliestMicros = 1e14
)

// A wrapper is a branch of the Avro union that holds a minimum or maximum, such as Hudi's
// IntWrapper.
type wrapper int

const (
	noWrapper wrapper = iota
	boolWrapper
	intWrapper
	longWrapper
	floatWrapper
	doubleWrapper
	bytesWrapper
	stringWrapper
	dateWrapper
	decimalWrapper
	timeWrapper
	timestampWrapper
	localDateWrapper
	wrappers
)

// A valueType is an ordinal of Hudi's ValueType.
type valueType int

const (
	untyped         valueType = 0
	intType         valueType = 3
	longType        valueType = 4
	decimalType     valueType = 10
	dateType        valueType = 12
	microsType      valueType = 16
	localMicrosType valueType = 19
)

// A bound is a stored minimum or maximum. Its wrapper says which field is set.
type bound struct {
	wrapper wrapper
	integer int64
	float   float64
	bytes   []byte
}

func readBound(c *avro.Cursor) bound {
	b := bound{wrapper: wrapper(c.Index(int(wrappers)))}
	switch b.wrapper {
	case noWrapper:
	case boolWrapper:
		if c.Bool() {
			b.integer = 1
		}
	case floatWrapper:
		b.float = float64(c.Float())
	case doubleWrapper:
		b.float = c.Double()
	case bytesWrapper, stringWrapper, decimalWrapper:
		b.bytes = c.Bytes()
	default:
		b.integer = c.Long()
	}
	return b
}

// safeRange returns a range that is sure to hold the column's values. It allows for the known ways
// in which writers get statistics wrong, and returns the zero Range if they cannot be trusted.
func (s *stats) safeRange(column arrow.Field) filter.Range {
	id := column.Type.ID()
	// When Parquet omits a row group's statistics, Hudi counts all of its rows as null, and takes
	// the bounds from the other row groups. That may have happened to long text with nulls, and to
	// an all-null column that is a timestamp (INT96 has no statistics) or too large to hold only
	// nulls.
	omitted := id == arrow.STRING && (s.bytes >= longText || s.bytes < 0) && s.nulls > 0 ||
		s.nulls == s.values && (id == arrow.TIMESTAMP || s.bytes < 0 || s.bytes > nullPageBytes*(1+s.values/nullPageRows))
	// Meta columns are never null, but a writer may have counted before it filled them in.
	omitted = omitted || strings.HasPrefix(column.Name, "_hoodie_") && s.nulls > 0
	switch {
	case s.values <= 0 || s.nulls < 0 || s.nulls > s.values && !s.computed || omitted && !s.computed || columnar.IsMillis(column):
		return filter.Range{}
	case s.nulls == s.values && !s.computed: // An expression index counts only the values that are not null.
		return filter.Range{NoValues: arrow.IsPrimitive(id) || id == arrow.STRING || id == arrow.DECIMAL128}
	}
	r := filter.Range{Min: s.value(s.min, column.Type, -1), Max: s.value(s.max, column.Type, +1), NoNulls: s.nulls == 0}
	// Hudi records 0 as both bounds of a row group with a NaN. A real minimum of 0 can be told from
	// that, because Parquet stores it as -0.
	fromNaN := s.mayHideNaN() && (s.max.float == 0 || s.min.float == 0 && !math.Signbit(s.min.float))
	if fromNaN || r.Min.IsNull() || r.Max.IsNull() || filter.Compare(r.Min, r.Max) > 0 {
		r.Min, r.Max = filter.Value{}, filter.Value{}
	}
	// The record does not say which calendar its file is in, and a date may have passed through java.sql.Date.
	return calendar.Widen(r, column.Type)
}

// mayHideNaN reports whether the bounds are floats with 0 between them. A row group with a NaN adds
// only 0 to the bounds, whatever else it holds. So such bounds are safe only if they come from a
// single row group.
func (s *stats) mayHideNaN() bool {
	return !s.computed && (s.min.wrapper == floatWrapper || s.min.wrapper == doubleWrapper) && s.min.float <= 0 && s.max.float >= 0
}

// value converts a lower (side -1) or upper (+1) bound to a value of the column's type. It returns
// null if the bound was recorded when the column had another type. Some types accept several
// wrappers, because compaction in Hudi 0.x moves a bound to the first that fits, as from decimal to
// bytes.
func (s *stats) value(b bound, column arrow.DataType, side int64) filter.Value {
	is := func(types ...valueType) bool { return slices.Contains(types, s.valueType) }
	switch id, w := column.ID(), b.wrapper; {
	case id == arrow.BOOL && w == boolWrapper:
		return filter.Bool(b.integer == 1)
	case arrow.IsInteger(id) && (w == intWrapper || w == longWrapper) && is(untyped, intType, longType),
		id == arrow.DATE32 && (w == dateWrapper || w == localDateWrapper || w == intWrapper && is(untyped, dateType)):
		return filter.Int(b.integer)
	case id == arrow.TIMESTAMP && (w == longWrapper || w == timestampWrapper) && is(untyped, microsType, localMicrosType):
		// Version 1 does not say whether a timestamp is in milliseconds or microseconds. It also
		// truncates a java.sql.Timestamp to milliseconds, so the bound is widened by one.
		if !is(untyped) {
			return filter.Int(b.integer)
		} else if b.integer >= earliestMicros {
			return filter.Int(b.integer + side*999)
		}
	case (id == arrow.FLOAT32 && w == floatWrapper || id == arrow.FLOAT64 && w == doubleWrapper) && !math.IsNaN(b.float):
		return filter.Float(b.float)
	case id == arrow.STRING && w == stringWrapper:
		return textBound(b.bytes, side)
	case id == arrow.DECIMAL128 && (w == decimalWrapper && is(untyped) || w == bytesWrapper && is(untyped, decimalType)):
		return decimalBound(b.bytes, s.scale, column.(*arrow.Decimal128Type).Scale)
	}
	return filter.Value{} // Binary columns end here too: Java orders their bytes as signed.
}

// textBound widens a string bound so that it holds in byte order. Java compares UTF-16 units, which
// order the characters from U+E000 on differently, so the bound is cut at the first of those.
func textBound(text []byte, side int64) filter.Value {
	at := slices.IndexFunc(text, func(b byte) bool { return b >= 0xee })
	switch {
	case at < 0:
		return filter.Text(string(text))
	case side < 0:
		return filter.Text(string(text[:at]))
	}
	return filter.Text(string(text[:at]) + "\xff")
}

// decimalBound rescales a big-endian two's complement integer, if that is exact.
func decimalBound(stored []byte, from, to int32) filter.Value {
	if len(stored) == 0 || len(stored) > 32 {
		return filter.Value{}
	}
	if rescaled, exact := columnar.Rescale(signedInteger(stored), from, to); exact {
		return filter.Decimal(rescaled)
	}
	return filter.Value{}
}

func signedInteger(stored []byte) *big.Int {
	n := new(big.Int).SetBytes(stored)
	if len(stored) > 0 && stored[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return n
}
