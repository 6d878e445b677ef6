// Package packed holds blocks of decoded values compactly, in forms that can be filtered as they
// are and turned into Arrow's or DuckDB's vectors in one pass.
//
// A [Column] is up to [MaxRows] values, in one of three encodings. A [Filter] selects [Rows] of
// columns, and a [Batch] is such a selection that has not been unpacked yet.
package packed

import (
	"math/bits"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// An Encoding says what a column's codes mean.
type Encoding uint8

// The encodings.
const (
	// Plain columns have no codes. [Column.Values] has a value for each row.
	Plain Encoding = iota
	// Integer columns hold integers, dates, timestamps or decimals. A row's code is its distance from the least value.
	Integer
	// Dictionary columns hold text or bytes. A row's code is an index into [Column.Values], which may hold a null.
	Dictionary
)

// A Column is immutable, and belongs to the garbage collector.
type Column struct {
	dataType arrow.DataType
	rows     int
	encoding Encoding
	codes    codes
	base     int64       // the value of the code 0
	greatest int64       // of an Integer column
	values   arrow.Array // nil for an Integer column
	nulls    []uint64    // has a bit set for each null row, or is nil if there is none
	bounds   filter.Range
	// widest is the most bytes that one value takes, or -1 if the column is not flat.
	widest int
}

// heap allocates what columns keep.
var heap = memory.NewGoAllocator()

// Pack copies an array of 1 to [MaxRows] values.
func Pack(values arrow.Array) (*Column, error) {
	c := &Column{dataType: values.DataType(), rows: values.Len(), nulls: nullsOf(values)}
	c.bounds.NoNulls, c.bounds.NoValues = c.nulls == nil, values.NullN() == values.Len()
	if c.packIntegers(values) {
		return c, nil
	}
	var err error
	if distinct := c.packDictionary(values); distinct != nil {
		c.values, err = columnar.Take(heap, values, distinct)
	} else {
		c.values, err = array.Concatenate([]arrow.Array{values}, heap)
	}
	if err == nil {
		c.values, err = columnar.Join(heap, c.dataType, []arrow.Array{c.values})
	}
	if err != nil {
		return nil, err
	}
	c.bounds.Min, c.bounds.Max = extremes(c.values)
	c.widest = widest(c.values)
	return c, nil
}

// Encoding returns how the column is packed.
func (c *Column) Encoding() Encoding { return c.encoding }

// DataType returns the type of the values.
func (c *Column) DataType() arrow.DataType { return c.dataType }

// Values returns the rows of a [Plain] column, or the entries of a [Dictionary]. Do not release it.
func (c *Column) Values() arrow.Array { return c.values }

// HasNulls reports whether any row is null.
func (c *Column) HasNulls() bool { return c.nulls != nil }

// Widest returns the most bytes that one value takes, if the column is flat: its values are not
// nested, and any text is valid UTF-8.
func (c *Column) Widest() (bytes int, flat bool) { return c.widest, c.widest >= 0 }

// Size returns the bytes that the column takes.
func (c *Column) Size() int64 {
	size := int64(unsafe.Sizeof(*c)) + int64(8*len(c.nulls))
	if c.codes != nil {
		size += c.codes.size()
	}
	if c.values != nil {
		const arrayBytes = 512 // its description, and the padding of its buffers
		size += arrayBytes + columnar.Size(c.values)
	}
	return size
}

// ClearNulls clears a bit for each of the rows that is null: bit at+i for rows[i].
func (c *Column) ClearNulls(rows Rows, valid []uint64, at int) {
	if c.nulls == nil {
		return
	}
	first, end, consecutive := rows.Span()
	if !consecutive {
		for i, row := range rows {
			valid[uint(at+i)/64] &^= c.nullBit(row) << (uint(at+i) % 64)
		}
		return
	}
	for word := first / 64; word*64 < end; word++ {
		for nulls := c.nulls[word]; nulls != 0; nulls &= nulls - 1 {
			if row := word*64 + bits.TrailingZeros64(nulls); first <= row && row < end {
				valid[uint(at+row-first)/64] &^= 1 << (uint(at+row-first) % 64)
			}
		}
	}
}

// nullBit returns 1 for a null row of a column that has nulls, and otherwise 0.
func (c *Column) nullBit(row int32) uint64 { return c.nulls[uint32(row)/64] >> (uint32(row) % 64) & 1 }

func nullsOf(values arrow.Array) []uint64 {
	if values.NullN() == 0 {
		return nil
	}
	nulls := make([]uint64, (values.Len()+63)/64)
	for row := range values.Len() {
		if values.IsNull(row) {
			nulls[row/64] |= 1 << (row % 64)
		}
	}
	return nulls
}

// extremes returns the least and the greatest value, or nulls if there are none or they have no order.
func extremes(values arrow.Array) (least, greatest filter.Value) {
	if text, ok := values.(*array.String); ok && text.NullN() == 0 {
		low, high := text.Value(0), text.Value(0)
		for row := range text.Len() {
			if value := text.Value(row); value > high {
				high = value
			} else if value < low {
				low = value
			}
		}
		return filter.Text(low), filter.Text(high)
	}
	for row := range values.Len() {
		switch value := filter.ValueAt(values, row); {
		case value.IsNull():
		case least.IsNull():
			least, greatest = value, value
		case filter.Compare(value, least) < 0:
			least = value
		case filter.Compare(value, greatest) > 0:
			greatest = value
		}
	}
	return least, greatest
}

func widest(values arrow.Array) int {
	switch values := values.(type) {
	case *array.Boolean:
		return 1
	case *array.Float32, *array.Float64:
		return values.DataType().(arrow.FixedWidthDataType).Bytes()
	case *array.Decimal128:
		// One of 18 digits or fewer is plain only if it has more digits than its type allows.
		if values.DataType().(*arrow.Decimal128Type).Precision > 18 {
			return arrow.Decimal128SizeBytes
		}
	case *array.String, *array.Binary:
		offsets, data := columnar.TextBuffers(values)
		if values.DataType().ID() == arrow.STRING && !columnar.ValidText(offsets, data) {
			return -1
		}
		var longest int32
		for i, end := range offsets[1:] {
			longest = max(longest, end-offsets[i])
		}
		return int(longest)
	}
	return -1
}
