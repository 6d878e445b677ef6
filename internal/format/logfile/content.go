package logfile

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"math/big"

	"github.com/RoaringBitmap/roaring/v2"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/kryo"
)

// contentCursor returns a cursor that holds the first step bytes of the block's content.
func (b *Block) contentCursor(file io.ReaderAt, step int64) *cursor {
	c := &cursor{file: file, offset: b.contentOffset, end: b.contentOffset + b.contentSize}
	c.peek(step)
	return c
}

// peek returns the next n bytes, or all that are left, without moving on.
func (c *cursor) peek(n int64) []byte {
	n = min(n, c.end-c.offset)
	c.fill(n)
	return c.ahead[:min(n, int64(len(c.ahead)))]
}

func (b *Block) damaged(c *cursor) error {
	return cmp.Or(c.err, fault.Corrupt("the block at offset %d does not hold what it declares", b.Offset))
}

// EstimateRecords returns about how many records an Avro or delete block holds, without reading it.
func (b *Block) EstimateRecords() int64 {
	const deleteBytes = 50
	if b.nativeDeletes != nil {
		return *b.nativeDeletes
	}
	count := int64(binary.BigEndian.Uint32(b.contentStart[4:]))
	if b.Kind == Delete {
		count = b.contentSize / deleteBytes
		if listed, _ := binary.Varint(b.contentStart[8:]); binary.BigEndian.Uint32(b.contentStart[:]) == 3 {
			count = max(count, listed, -listed) // Hudi lists them all under one count.
		}
	}
	return min(count, b.contentSize)
}

// Datums returns the records of an Avro or CDC block.
func (b *Block) Datums(file io.ReaderAt) ([][]byte, error) {
	return whole(b.DatumsInSteps(file, b.contentSize))
}

// whole joins the steps of a block.
func whole[T any](steps iter.Seq2[[]T, error]) (all []T, _ error) {
	for step, err := range steps {
		if err != nil {
			return nil, err
		} else if all == nil {
			all = step
		} else {
			all = append(all, step...)
		}
	}
	return all, nil
}

// DatumsInSteps yields the records of an Avro or CDC block, about step bytes of them at a time.
// The content is an i32 version, an i32 count, and each record after its i32 length.
func (b *Block) DatumsInSteps(file io.ReaderAt, step int64) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		c := b.contentCursor(file, step)
		c.integer(4)
		count := c.integer(4)
		if count < 0 || count > b.contentSize/4 {
			c.overrun = true
		}
		for left := count; left > 0 && !c.overrun; {
			end := c.offset + int64(len(c.peek(max(step, 1))))
			datums := make([][]byte, 0, min(left, count/(b.contentSize/(step+1)+1)+1))
			for ; left > 0 && !c.overrun && (c.offset < end || len(datums) == 0); left-- {
				datums = append(datums, c.take(c.integer(4)))
			}
			if !c.overrun && !yield(datums, nil) {
				return
			}
		}
		if c.overrun || c.offset != c.end {
			yield(nil, b.damaged(c))
		}
	}
}

// Deletes returns the records of a delete block. With several ordering fields, a record's
// Ordering is a []any.
func (b *Block) Deletes(file io.ReaderAt) ([]kryo.Delete, error) {
	return whole(b.DeletesInSteps(file, b.contentSize))
}

// DeletesInSteps yields the records of a delete block, about step bytes of them at a time. The
// content is an i32 version, an i32 length, and Avro (version 3) or Kryo (versions 1 and 2).
// Kryo's records can refer to any earlier one, so they come in one step.
func (b *Block) DeletesInSteps(file io.ReaderAt, step int64) iter.Seq2[[]kryo.Delete, error] {
	return func(yield func([]kryo.Delete, error) bool) {
		if b.nativeDeletes != nil {
			b.parquetDeletes(file, step, yield)
			return
		}
		c := b.contentCursor(file, step)
		version, size := c.integer(4), c.integer(4)
		switch {
		case c.overrun || size < 0 || size > c.end-c.offset:
			yield(nil, b.damaged(c))
		case version == 3:
			c.end = c.offset + size
			avroDeletes(c, max(step, 1), yield)
		case version != 1 && version != 2:
			yield(nil, fault.Unsupported("delete blocks of version %d are not supported", version))
		default:
			if data := c.take(size); c.overrun {
				yield(nil, b.damaged(c))
			} else {
				yield(kryo.Deletes(data))
			}
		}
	}
}

// avroDeletes reads one HoodieDeleteRecordList, whose schema is not stored. Its records have no
// lengths, so each step ends with one that is cut short, and the next step starts at that one.
func avroDeletes(c *cursor, step int64, yield func([]kryo.Delete, error) bool) {
	var left int64 // of the records that the array's last count announced
	for ended := false; !ended; {
		data := c.peek(step)
		if c.err != nil {
			yield(nil, c.err)
			return
		}
		records, isLast := avro.NewCursor(data), int64(len(data)) == c.end-c.offset
		var deletes []kryo.Delete
		for used := 0; ; {
			next, leftAfter := nextDelete(records, left)
			if ended = leftAfter < 0 && records.Err() == nil; ended || records.Err() != nil {
				c.seek(c.offset + int64(used))
				break
			}
			deletes, left, used = append(deletes, next), leftAfter, len(data)-records.Len()
		}
		switch {
		case !ended && isLast:
			yield(nil, records.Err())
			return
		case len(deletes) == 0:
			step *= 2
		case !yield(deletes, nil):
			return
		}
	}
}

// nextDelete reads a record, after the array's next count if none is left of the last. At the
// array's end, it returns a negative number as what is left.
func nextDelete(records *avro.Cursor, left int64) (kryo.Delete, int64) {
	if left == 0 {
		if left = records.Long(); left < 0 {
			left = max(-left, 1)
			records.Long() // Their size in bytes.
		} else if left == 0 {
			return kryo.Delete{}, -1
		}
	}
	text := func() string {
		if records.Index(2) == 0 {
			return ""
		}
		return string(records.Bytes())
	}
	return kryo.Delete{Key: text(), Partition: text(), Ordering: orderingValue(records, false)}, left - 1
}

// orderingValue reads the union of wrappers in HoodieDeleteRecordList.avsc.
func orderingValue(c *avro.Cursor, inList bool) any {
	switch c.Index(13) {
	case 0:
		return nil
	case 1:
		return c.Bool()
	case 2:
		return int32(c.Long())
	case 3, 10:
		return c.Long()
	case 4:
		return c.Float()
	case 5:
		return c.Double()
	case 6:
		return c.Bytes()
	case 7:
		return string(c.Bytes())
	case 8:
		return kryo.Date(c.Long())
	case 9:
		b := c.Bytes()
		unscaled := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return kryo.Decimal{Unscaled: unscaled, Scale: 15}
	case 11:
		return kryo.Timestamp(c.Long())
	}
	if inList { // The last branch is a local date inside a list, and otherwise a list.
		return kryo.Date(c.Long())
	}
	var values []any
	if c.Index(2) == 1 {
		c.Items(func() { values = append(values, orderingValue(c, true)) })
	}
	return values
}

// Positions returns, for each of a block's count records, the row of the base file that it changes.
// It returns nil unless the block has exactly count positions and they refer to the base file
// written at baseInstant. The caller must then merge by key.
func (b *Block) Positions(baseInstant string, count int) []uint32 {
	rows := b.PositionSet(baseInstant)
	if rows == nil || rows.GetCardinality() != uint64(count) {
		return nil
	}
	return rows.ToArray()
}

// PositionSet is [Block.Positions] for a caller that checks the count itself.
//
// The header is Base64 of a 64-bit Roaring bitmap: a little-endian count of
// 32-bit bitmaps, each after its high 32 bits. No file has 2³¹ rows.
func (b *Block) PositionSet(baseInstant string) *roaring.Bitmap {
	const oneLowBitmap = "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	data, err := base64.StdEncoding.DecodeString(b.positions)
	if err != nil || b.positionsBase != baseInstant || len(data) < len(oneLowBitmap) || string(data[:len(oneLowBitmap)]) != oneLowBitmap {
		return nil
	}
	rows := roaring.New()
	if _, err := rows.FromBuffer(data[len(oneLowBitmap):]); err != nil || rows.Validate() != nil {
		return nil
	}
	if rows.IsEmpty() || rows.Maximum() > math.MaxInt32 {
		return nil
	}
	return rows
}
