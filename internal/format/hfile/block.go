package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
)

// block is a data or index block in the form that is cached. Its entries have
// been checked, and a table after them allows binary search:
//
//	       entries, as in parseData or parseIndex
//	n×u32  where each entry's key starts
//	u32    n
//	u8     flags
type block []byte

const (
	blockFooterSize = 5

	flagData     = 1 << 0 // the entries are cells, not pointers
	flagUnsorted = 1 << 1 // the rows follow no known order

	// pointerSize is the u64 offset and u32 stored size before an index key.
	pointerSize = 12
)

// newBlock takes over entries, and their spare capacity.
func newBlock(entries []byte, keyStarts []int, flags byte) block {
	b := block(slices.Grow(entries, 4*len(keyStarts)+blockFooterSize))
	for _, start := range keyStarts {
		b = binary.BigEndian.AppendUint32(b, uint32(start))
	}
	b = binary.BigEndian.AppendUint32(b, uint32(len(keyStarts)))
	b = append(b, flags)
	if !b.sortedBy(bytes.Compare) && !b.sortedBy(compareUTF16) {
		b[len(b)-1] |= flagUnsorted
	}
	return b
}

// parseData checks the cells of a data block:
//
//	u32 key length, u32 value length, key, value
//	u16 tags length, tags    if the file has tags
//	vlong version            if the file has MVCC versions
func (f *File) parseData(payload []byte) (block, error) {
	keyStarts := make([]int, 0, len(payload)/64)
	d := decoder{rest: payload}
	for len(d.rest) > 0 {
		keySize, valueSize := d.uint(4), d.uint(4)
		keyStarts = append(keyStarts, len(payload)-len(d.rest))
		d.key(keySize)
		d.take(valueSize)
		if f.tags {
			d.take(d.uint(2))
		}
		if f.mvcc {
			d.vlong()
		}
	}
	if d.err != nil {
		return nil, fmt.Errorf("cell %d: %w", len(keyStarts)-1, d.err)
	}
	return newBlock(payload, keyStarts, flagData), nil
}

// parseIndex checks a leaf or intermediate index block:
//
//	u32        n
//	(n+1)×u32  where each entry starts, counted from the first, and where the last ends
//	n entries  pointer, key
//
// A key sorts at or before the first key of its child, and at or after the last
// of the child before. HBase shortens it, so it need not occur in the file.
func parseIndex(payload []byte) (block, error) {
	d := decoder{rest: payload}
	bounds := decoder{rest: d.take(4 * (d.uint(4) + 1))}
	entries := d.rest
	var keyStarts []int
	for start := bounds.uint(4); len(bounds.rest) > 0 && d.err == nil; {
		end := bounds.uint(4)
		d.take(pointerSize)
		keyStarts = append(keyStarts, len(entries)-len(d.rest))
		d.key(end - start - pointerSize)
		start = end
	}
	if len(d.rest) > 0 {
		d.fail(errSurplus)
	}
	if d.err != nil {
		return nil, d.err
	}
	return newBlock(entries, keyStarts, 0), nil
}

var errSurplus = errors.New("the index has more entries than it declares")

// parseRoot converts the n entries of a root index block to those of any other
// index block, by dropping the lengths:
//
//	pointer, varint key length, key
func parseRoot(payload []byte, n uint64, varint func(*decoder) uint64) (block, error) {
	var keyStarts []int
	entries := make([]byte, 0, len(payload))
	d := decoder{rest: payload}
	for ; n > 0 && d.err == nil; n-- {
		entries = append(entries, d.take(pointerSize)...)
		keyStarts = append(keyStarts, len(entries))
		entries = append(entries, d.key(varint(&d))...)
	}
	if len(d.rest) > 0 {
		d.fail(errSurplus)
	}
	if d.err != nil {
		return nil, d.err
	}
	return newBlock(entries, keyStarts, 0), nil
}

func (b block) uint32(at int) int { return int(binary.BigEndian.Uint32(b[at:])) }

func (b block) len() int { return b.uint32(len(b) - blockFooterSize) }

func (b block) has(flag byte) bool { return b[len(b)-1]&flag != 0 }

func (b block) keyStart(i int) int { return b.uint32(len(b) - blockFooterSize - 4*(b.len()-i)) }

func (b block) row(i int) []byte {
	at := b.keyStart(i)
	return slices.Clip(b[at+2:][:binary.BigEndian.Uint16(b[at:])])
}

// value returns the value of cell i of a data block.
func (b block) value(i int) []byte {
	at := b.keyStart(i)
	return slices.Clip(b[at+b.uint32(at-8):][:b.uint32(at-4)])
}

// child returns where entry i of an index block points.
func (b block) child(i int) (offset, size int64) {
	at := b.keyStart(i)
	return int64(binary.BigEndian.Uint64(b[at-pointerSize:])), int64(b.uint32(at - 4))
}

// search returns the first entry whose row is at or after key, or b.len().
func (b block) search(key []byte, compare func(a, b []byte) int) int {
	return sort.Search(b.len(), func(i int) bool { return compare(b.row(i), key) >= 0 })
}

func (b block) sortedBy(compare func(a, b []byte) int) bool {
	for i := 1; i < b.len(); i++ {
		if compare(b.row(i-1), b.row(i)) > 0 {
			return false
		}
	}
	return true
}
