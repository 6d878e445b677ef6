package packed

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
)

const (
	// rowsPerEntry is how many rows must share an entry, on average, for a dictionary to be worth having.
	rowsPerEntry = 4
	// keyRows is after how many rows without a repeat a column is taken for a key, which has no dictionary.
	keyRows = 2048
	// nullKey is no text's key.
	nullKey = 0x7f << 56
)

// packDictionary codes text or bytes that repeat, and returns a row of each distinct value, by
// code. It returns nil for other values.
func (c *Column) packDictionary(values arrow.Array) (distinct []int32) {
	if id := values.DataType().ID(); id != arrow.STRING && id != arrow.BINARY {
		return nil
	}
	offsets, data := columnar.TextBuffers(values)
	most := c.rows / rowsPerEntry
	if most > 0 && c.nulls == nil && isConstant(offsets, data) {
		c.encoding, c.codes = Dictionary, zeros
		return []int32{0}
	}
	text := func(row int32) []byte { return data[offsets[row]:offsets[row+1]] }
	// A hash table with linear probing, at most half full. It holds codes plus one.
	slotBits := bits.Len(uint(most)) + 1
	slots, codes := make([]int16, 1<<slotBits), make([]int16, c.rows)
	var keys []uint64 // by code
	for row := range int32(c.rows) {
		key, exact := uint64(nullKey), true
		if c.nulls == nil || c.nullBit(row) == 0 {
			key, exact = keyOf(data[offsets[row]:], int(offsets[row+1]-offsets[row]))
		}
		at := int(fibonacciHash(key) >> (64 - slotBits))
		for slots[at] != 0 && (keys[slots[at]-1] != key || !exact && !bytes.Equal(text(distinct[slots[at]-1]), text(row))) {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			if len(distinct) == most || row == keyRows && len(distinct) == keyRows {
				return nil
			}
			distinct, keys = append(distinct, row), append(keys, key)
			slots[at] = int16(len(distinct))
		}
		codes[row] = slots[at] - 1
	}
	c.encoding, c.codes = Dictionary, newCodes(codes, 0, uint64(len(distinct)-1))
	return distinct
}

// keyOf returns a number for the text of some length at the start of data. That of a short text is
// its bytes and length, and so is exact: no other text has it. That of a longer one is a hash with the top bit set.
func keyOf(data []byte, length int) (key uint64, exact bool) {
	const wordBytes = 8
	if length >= wordBytes {
		return xxh3.Hash(data[:length]) | 1<<63, false
	} else if len(data) < wordBytes {
		data = append(make([]byte, 0, wordBytes), data...)[:wordBytes]
	}
	return binary.LittleEndian.Uint64(data)&(1<<(8*length)-1) | uint64(length)<<56, true
}

// isConstant reports whether all rows have the same text. Their bytes then equal themselves, shifted by a row.
func isConstant(offsets []int32, data []byte) bool {
	length, end := offsets[1]-offsets[0], offsets[len(offsets)-1]
	for i, start := range offsets[1:] {
		if start-offsets[i] != length {
			return false
		}
	}
	return bytes.Equal(data[offsets[0]:end-length], data[offsets[1]:end])
}
