package packed

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// Unpack returns some rows, at least one, as an array that the caller releases.
func (c *Column) Unpack(mem memory.Allocator, rows Rows) (arrow.Array, error) {
	if first, end, consecutive := rows.Span(); c.encoding == Plain && consecutive {
		return array.NewSlice(c.values, int64(first), int64(end)), nil
	} else if c.encoding == Plain && !arrow.IsBaseBinary(c.dataType.ID()) {
		return columnar.Take(mem, c.values, rows)
	}
	u := unpacker{mem: mem}
	defer func() { memory.ReleaseBuffers(u.buffers) }()
	nulls := u.validity(c, rows)
	switch {
	case c.encoding == Plain:
		u.plainText(c, rows)
	case c.encoding == Dictionary:
		u.dictionaryText(c, rows)
	case c.widest == arrow.Int32SizeBytes:
		Integers(c, rows, newBuffer[int32](&u, len(rows)))
	case c.widest == arrow.Int64SizeBytes:
		Integers(c, rows, newBuffer[int64](&u, len(rows)))
	default:
		Decimals(c, rows, newBuffer[decimal128.Num](&u, len(rows)))
	}
	data := array.NewData(c.dataType, len(rows), u.buffers, nil, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data), nil
}

// An unpacker collects the buffers of an array.
type unpacker struct {
	mem     memory.Allocator
	buffers []*memory.Buffer
}

func newBuffer[T byte | int32 | int64 | uint64 | decimal128.Num](u *unpacker, n int) []T {
	buffer := memory.NewResizableBuffer(u.mem)
	buffer.Resize(len(arrow.GetBytes(make([]T, 1))) * n)
	u.buffers = append(u.buffers, buffer)
	return arrow.GetData[T](buffer.Bytes())
}

func (u *unpacker) validity(c *Column, rows Rows) (nulls int) {
	if c.nulls == nil {
		u.buffers = append(u.buffers, nil)
		return 0
	}
	valid := newBuffer[uint64](u, (len(rows)+63)/64)
	bitutil.SetBitsTo(arrow.GetBytes(valid), 0, int64(len(rows)), true)
	c.ClearNulls(rows, valid, 0)
	return len(rows) - bitutil.CountSetBits(arrow.GetBytes(valid), 0, len(rows))
}

// plainText copies each run of consecutive rows at once.
func (u *unpacker) plainText(c *Column, rows Rows) {
	from, data := columnar.TextBuffers(c.values)
	offsets := newBuffer[int32](u, len(rows)+1)
	for i, row := range rows {
		offsets[i+1] = offsets[i] + from[row+1] - from[row]
	}
	text := newBuffer[byte](u, int(offsets[len(rows)]))
	for first, end := 0, 1; first < len(rows); first, end = end, end+1 {
		for end < len(rows) && rows[end] == rows[end-1]+1 {
			end++
		}
		copy(text[offsets[first]:offsets[end]], data[from[rows[first]]:])
	}
}

func (u *unpacker) dictionaryText(c *Column, rows Rows) {
	from, data := columnar.TextBuffers(c.values)
	offsets := newBuffer[int32](u, len(rows)+1)
	if c.values.Len() == 1 {
		for i := range offsets {
			offsets[i] = int32(i) * from[1]
		}
		text := newBuffer[byte](u, int(offsets[len(rows)]))
		for filled := copy(text, data[:from[1]]); filled < len(text); {
			filled += copy(text[filled:], text[:filled])
		}
		return
	}
	scratch := u.mem.Allocate(arrow.Int32SizeBytes * len(rows))
	defer u.mem.Free(scratch)
	codes := arrow.GetData[int32](scratch)[:len(rows)]
	Integers(c, rows, codes)
	var size int32
	for i, code := range codes {
		size += from[code+1] - from[code]
		offsets[i+1] = size
	}
	text := newBuffer[byte](u, int(size))
	// A move of a fixed size needs no call. The next value overwrites what it copies too much.
	const moved = 32
	data = data[:cap(data)]
	for i, code := range codes {
		if to, value := text[offsets[i]:], data[from[code]:]; c.widest <= moved && c.widest >= 0 && len(to) >= moved && len(value) >= moved {
			*(*[moved]byte)(to) = [moved]byte(value)
		} else {
			copy(to, value[:from[code+1]-from[code]])
		}
	}
}
