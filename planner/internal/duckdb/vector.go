package duckdb

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/columnar"
)

// vectorRows is the most rows that DuckDB takes at once.
var vectorRows = int(capi.VectorSize())

func valuesOf[T any](vector capi.Vector, rows int) []T {
	return unsafe.Slice((*T)(capi.VectorGetData(vector)), rows)
}

// writeVector copies the rows [from, from+rows) of a column into a fresh vector.
// DuckDB wants the fields of a null struct to be null too: inherited is the struct's validity.
func writeVector(vector capi.Vector, column arrow.Array, from, rows int, inherited []byte) error {
	if rows == 0 {
		return nil
	}
	valid, err := writeValidity(vector, column, from, rows, inherited)
	if err != nil {
		return err
	}
	switch c := column.(type) {
	case *array.Null:
	case *array.Boolean:
		for i, out := 0, valuesOf[bool](vector, rows); i < rows; i++ {
			out[i] = c.Value(from + i)
		}
	case *array.Decimal128:
		writeDecimals(vector, c.Values()[from:from+rows], c.DataType().(*arrow.Decimal128Type).Precision)
	case *array.MonthDayNanoInterval:
		for i, out := 0, valuesOf[arrow.MonthDayNanoInterval](vector, rows); i < rows; i++ {
			out[i] = c.Value(from + i)
			out[i].Nanoseconds /= 1000 // DuckDB has microseconds in their place.
		}
	case *array.String:
		return writeText(vector, c.ValueOffsets()[from:from+rows+1], bytesOf(c))
	case *array.Binary:
		return writeStrings(vector, c.ValueOffsets()[from:from+rows+1], bytesOf(c))
	case *array.Struct:
		for i := range c.NumField() {
			if err := writeVector(capi.StructVectorGetChild(vector, capi.IdxT(i)), c.Field(i), from, rows, valid); err != nil {
				return err
			}
		}
	case *array.FixedSizeList:
		first, end := c.ValueOffsets(from)
		return writeVector(capi.ArrayVectorGetChild(vector), c.ListValues(), int(first), rows*int(end-first), nil)
	case array.ListLike:
		return writeList(vector, c, from, rows)
	default:
		width := column.DataType().(arrow.FixedWidthDataType).Bytes()
		copy(valuesOf[byte](vector, rows*width), column.Data().Buffers()[1].Bytes()[(column.Data().Offset()+from)*width:])
	}
	return nil
}

// writeValidity returns the vector's bitmap, which is laid out as Arrow's, or nil if no row is null.
func writeValidity(vector capi.Vector, column arrow.Array, from, rows int, inherited []byte) ([]byte, error) {
	// A slice has not counted its nulls, and column.NullN would write the count while other threads read it.
	if column.Data().NullN() == 0 && inherited == nil {
		return nil, nil
	} else if err := makeValidity(vector); err != nil {
		return nil, err
	}
	valid := unsafe.Slice((*byte)(capi.VectorGetValidity(vector)), (rows+7)/8)
	if own := column.NullBitmapBytes(); len(own) > 0 {
		bitutil.CopyBitmap(own, column.Data().Offset()+from, rows, valid, 0)
	} else if column.DataType().ID() == arrow.NULL {
		clear(valid)
	}
	for i, bits := range inherited {
		valid[i] &= bits
	}
	return valid, nil
}

// decimalWidth returns the bytes in which DuckDB holds a decimal of so many digits.
func decimalWidth(precision int32) int {
	switch {
	case precision <= 4:
		return 2
	case precision <= 9:
		return 4
	case precision <= 18:
		return 8
	}
	return 16
}

func writeDecimals(vector capi.Vector, values []decimal128.Num, precision int32) {
	switch decimalWidth(precision) {
	case 2:
		narrow(valuesOf[int16](vector, len(values)), values)
	case 4:
		narrow(valuesOf[int32](vector, len(values)), values)
	case 8:
		narrow(valuesOf[int64](vector, len(values)), values)
	default:
		copy(valuesOf[decimal128.Num](vector, len(values)), values)
	}
}

func narrow[T int16 | int32 | int64](out []T, values []decimal128.Num) {
	for i, value := range values {
		out[i] = T(value.LowBits())
	}
}

func writeList(vector capi.Vector, list array.ListLike, from, rows int) error {
	first, _ := list.ValueOffsets(from)
	_, last := list.ValueOffsets(from + rows - 1)
	size := int(last - first)
	if err := resizeList(vector, size); err != nil {
		return err
	}
	entries := valuesOf[struct{ offset, length int64 }](vector, rows)
	for i := range entries {
		start, end := list.ValueOffsets(from + i)
		entries[i].offset, entries[i].length = start-first, end-start
	}
	return writeVector(capi.ListVectorGetChild(vector), list.ListValues(), int(first), size, nil)
}

func bytesOf(column arrow.Array) []byte {
	if buffer := column.Data().Buffers()[2]; buffer != nil {
		return buffer.Bytes()
	}
	return nil
}

// A duckString is a 4-byte length, and then either up to 12 bytes padded with
// zeros, or the first 4 bytes and a pointer to them all.
type duckString struct{ head, tail uint64 }

const maxInline = 12

// newDuckString returns the string of so many bytes at the start of data. If it is long, its pointer is left to set.
func newDuckString(data []byte, length uint64) duckString {
	if len(data) < maxInline {
		data = padded(data)
	}
	mask := &inlineMasks[min(length, maxInline)]
	return duckString{length | uint64(binary.LittleEndian.Uint32(data))<<32&mask.head, binary.LittleEndian.Uint64(data[4:]) & mask.tail}
}

func padded(data []byte) []byte { return append(make([]byte, 0, maxInline), data...)[:maxInline] }

// inlineMasks have, for each length, the bits that hold a string's bytes.
var inlineMasks = func() (masks [maxInline + 1]duckString) {
	for length := range uint64(len(masks)) {
		masks[length] = duckString{(1<<(8*length) - 1) << 32, 1<<(8*(max(length, 4)-4)) - 1}
	}
	return masks
}()

// writeText replaces bytes that are not UTF-8, as Spark does. DuckDB's functions would read past them.
func writeText(vector capi.Vector, offsets []int32, data []byte) error {
	if !columnar.ValidText(offsets, data) {
		var mended []byte
		mendedOffsets := make([]int32, len(offsets))
		for i, end := range offsets[1:] {
			mended = append(mended, bytes.ToValidUTF8(data[offsets[i]:end], []byte(string(utf8.RuneError)))...)
			mendedOffsets[i+1] = int32(len(mended))
		}
		offsets, data = mendedOffsets, mended
	}
	return writeStrings(vector, offsets, data)
}

// writeStrings hands DuckDB all of the bytes as one string, and points into its copy.
func writeStrings(vector capi.Vector, offsets []int32, data []byte) error {
	out := valuesOf[duckString](vector, len(offsets)-1)
	var base uint64 // where data[0] would lie in the copy
	for i := range out {
		start, length := offsets[i], uint64(offsets[i+1]-offsets[i])
		value := newDuckString(data[start:], length)
		if length > maxInline {
			if base == 0 {
				if err := assignString(vector, i, data[start:offsets[len(out)]]); err != nil {
					return err
				}
				base = out[i].tail - uint64(start)
			}
			value.tail = base + uint64(start)
		}
		out[i] = value
	}
	return nil
}
