package packed

import (
	"bytes"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
)

// rowsPerEntry is how many rows must share an entry, on average, for a dictionary to be worth having.
const rowsPerEntry = 4

// packDictionary codes text or bytes that repeat, and returns a row of each distinct value, by
// code. It returns nil for other values.
func (c *Column) packDictionary(values arrow.Array) (distinct []int32) {
	if id := values.DataType().ID(); id != arrow.STRING && id != arrow.BINARY {
		return nil
	}
	offsets, data := columnar.TextBuffers(values)
	text := func(row int32) []byte { return data[offsets[row]:offsets[row+1]] }
	most := values.Len() / rowsPerEntry
	// A hash table with linear probing, at most half full. It holds codes plus one, as nullSlot does.
	slots, nullSlot := make([]int16, 2<<bits.Len(uint(most))), int16(0)
	codes := make([]int16, values.Len())
	for row := range int32(values.Len()) {
		slot := &nullSlot
		if c.nulls == nil || c.nullBit(row) == 0 {
			value := text(row)
			for at := xxh3.Hash(value); ; at++ {
				if slot = &slots[at&uint64(len(slots)-1)]; *slot == 0 || bytes.Equal(text(distinct[*slot-1]), value) {
					break
				}
			}
		}
		if *slot == 0 {
			if len(distinct) == most {
				return nil
			}
			distinct = append(distinct, row)
			*slot = int16(len(distinct))
		}
		codes[row] = *slot - 1
	}
	c.encoding, c.codes = Dictionary, newCodes(codes, 0, uint64(len(distinct)-1))
	return distinct
}
