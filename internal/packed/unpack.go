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
	u := unpacker{mem: columnar.WithoutZeroing(mem)}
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

// An unpacker collects the buffers of an array. They are not zeroed.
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
	valid[len(valid)-1] = 0
	bitutil.SetBitsTo(arrow.GetBytes(valid), 0, int64(len(rows)), true)
	c.ClearNulls(rows, valid, 0)
	return len(rows) - bitutil.CountSetBits(arrow.GetBytes(valid), 0, len(rows))
}

// plainText copies each run of consecutive rows at once.
func (u *unpacker) plainText(c *Column, rows Rows) {
	from, data := columnar.TextBuffers(c.values)
	offsets := newBuffer[int32](u, len(rows)+1)
	setOffsets(offsets, from, rows)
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
	setOffsets(offsets, from, codes)
	text := newBuffer[byte](u, int(offsets[len(rows)]))
	if 0 <= c.widest && c.widest <= shortBytes && c.values.Len() <= min(len(rows), maxShortEntries) {
		done := copyShort(text, offsets, codes, from, data)
		offsets, codes = offsets[done:], codes[done:]
	}
	for i, code := range codes {
		copy(text[offsets[i]:], data[from[code]:from[code+1]])
	}
}

// setOffsets sets those of the values that have some indexes in from.
func setOffsets(offsets, from, indexes []int32) {
	var end int32
	offsets[0], offsets = 0, offsets[1:][:len(indexes)]
	for i, at := range indexes {
		end += from[at+1] - from[at]
		offsets[i] = end
	}
}

const (
	shortBytes      = 32
	maxShortEntries = 256
)

// copyShort copies short entries of a small dictionary with moves of a fixed size, which need no call. The next
// value overwrites what one copies too much. It stops near the end of text, and returns how many values it has copied.
func copyShort(text []byte, offsets, codes, from []int32, data []byte) int {
	var entries [maxShortEntries][shortBytes]byte
	for code, end := range from[1:] {
		copy(entries[code][:], data[from[code]:end])
	}
	for i, code := range codes {
		to := text[offsets[i]:]
		if len(to) < shortBytes {
			return i
		}
		*(*[shortBytes]byte)(to) = entries[uint8(code)]
	}
	return len(codes)
}
