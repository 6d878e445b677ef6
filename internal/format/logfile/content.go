package logfile

import (
	"cmp"
	"encoding/base64"
	"io"
	"math"
	"math/big"

	"github.com/RoaringBitmap/roaring/v2"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/kryo"
)

// content returns a cursor that holds the block's whole content.
func (b *Block) content(file io.ReaderAt) *cursor {
	c := &cursor{file: file, offset: b.contentOffset, end: b.contentOffset + b.contentSize}
	c.ahead, c.offset = c.take(b.contentSize), b.contentOffset
	return c
}

func (b *Block) damaged(c *cursor) error {
	return cmp.Or(c.err, fault.Corrupt("the block at offset %d does not hold what it declares", b.Offset))
}

// Datums returns the records of an Avro or CDC block. The content is an i32
// version, an i32 count, and each record after its i32 length.
func (b *Block) Datums(file io.ReaderAt) ([][]byte, error) {
	c := b.content(file)
	c.integer(4)
	count := c.integer(4)
	if count < 0 || count > b.contentSize/4 {
		return nil, b.damaged(c)
	}
	datums := make([][]byte, count)
	for i := range datums {
		datums[i] = c.take(c.integer(4))
	}
	if c.overrun || c.offset != c.end {
		return nil, b.damaged(c)
	}
	return datums, nil
}

// Deletes returns the records of a delete block. The content is an i32 version,
// an i32 length, and Kryo (versions 1 and 2) or Avro (version 3). With several
// ordering fields, a record's Ordering is a []any.
func (b *Block) Deletes(file io.ReaderAt) ([]kryo.Delete, error) {
	c := b.content(file)
	version := c.integer(4)
	data := c.take(c.integer(4))
	switch {
	case c.overrun:
		return nil, b.damaged(c)
	case version == 1 || version == 2:
		return kryo.Deletes(data)
	case version != 3:
		return nil, fault.Unsupported("delete blocks of version %d are not supported", version)
	}
	// One HoodieDeleteRecordList, whose schema is not stored.
	var deletes []kryo.Delete
	records := avro.NewCursor(data)
	text := func() string {
		if records.Index(2) == 0 {
			return ""
		}
		return string(records.Bytes())
	}
	records.Items(func() {
		deletes = append(deletes, kryo.Delete{Key: text(), Partition: text(), Ordering: orderingValue(records, false)})
	})
	return deletes, records.Err()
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
//
// The header is Base64 of a 64-bit Roaring bitmap: a little-endian count of
// 32-bit bitmaps, each after its high 32 bits. No file has 2³¹ rows.
func (b *Block) Positions(baseInstant string, count int) []uint32 {
	const oneLowBitmap = "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	data, err := base64.StdEncoding.DecodeString(b.positions)
	if err != nil || b.positionsBase != baseInstant || len(data) < len(oneLowBitmap) || string(data[:len(oneLowBitmap)]) != oneLowBitmap {
		return nil
	}
	rows := roaring.New()
	if _, err := rows.FromBuffer(data[len(oneLowBitmap):]); err != nil || rows.Validate() != nil {
		return nil
	}
	if count == 0 || rows.GetCardinality() != uint64(count) || rows.Maximum() > math.MaxInt32 {
		return nil
	}
	return rows.ToArray()
}
