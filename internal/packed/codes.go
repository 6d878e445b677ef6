package packed

import (
	"math"
	"unsafe"
)

// codes are an unsigned number for each row of a column, all of one width.
//
// The methods that select append the rows that pass to out[:0], which has room for all and may be
// the same memory as rows. They do not branch on the outcome, since that is often unpredictable.
type codes interface {
	size() int64
	// selectBetween passes the codes from low to high.
	selectBetween(low, high uint64, rows, out Rows) Rows
	// selectMarked passes the codes that have a mark of 1. Other marks are 0.
	selectMarked(marks []uint8, rows, out Rows) Rows
	// selectIn passes the codes that are in a set once base is added, or with negated those that are not.
	selectIn(set *integerSet, base int64, negated bool, rows, out Rows) Rows
}

type code interface {
	uint8 | uint16 | uint32 | uint64
}

type codesOf[C code] []C

// zeros are the codes of every column whose rows all have the same value.
var zeros = make(codesOf[uint8], MaxRows)

// newCodes returns the distances of values from base, the greatest of which is given.
func newCodes[T integer](values []T, base int64, greatest uint64) codes {
	switch {
	case greatest == 0:
		return zeros
	case greatest <= math.MaxUint8:
		return subtract[uint8](values, base)
	case greatest <= math.MaxUint16:
		return subtract[uint16](values, base)
	case greatest <= math.MaxUint32:
		return subtract[uint32](values, base)
	}
	return subtract[uint64](values, base)
}

func subtract[C code, T integer](values []T, base int64) codesOf[C] {
	out := make(codesOf[C], len(values))
	for i, value := range values {
		out[i] = C(int64(value) - base)
	}
	return out
}

func (c codesOf[C]) size() int64 {
	if unsafe.Pointer(&c[0]) == unsafe.Pointer(&zeros[0]) {
		return 0
	}
	return int64(len(c)) * int64(unsafe.Sizeof(c[0]))
}

func (c codesOf[C]) selectBetween(low, high uint64, rows, out Rows) Rows {
	least, width := C(low), C(high-low)
	out, passed := out[:len(rows)], 0
	if first, end, consecutive := rows.Span(); consecutive {
		for i, code := range c[first:end] {
			out[passed] = int32(first + i)
			passed += count(code-least <= width)
		}
		return out[:passed]
	}
	for _, row := range rows {
		out[passed] = row
		passed += count(c[row]-least <= width)
	}
	return out[:passed]
}

func (c codesOf[C]) selectMarked(marks []uint8, rows, out Rows) Rows {
	out, passed := out[:len(rows)], 0
	for _, row := range rows {
		out[passed] = row
		passed += int(marks[c[row]])
	}
	return out[:passed]
}

func (c codesOf[C]) selectIn(set *integerSet, base int64, negated bool, rows, out Rows) Rows {
	out, passed := out[:len(rows)], 0
	if set.sparse != nil {
		for _, row := range rows {
			out[passed] = row
			passed += count(set.hasSparse(base+int64(c[row])) != negated)
		}
		return out[:passed]
	}
	bitmap, shift, outside, flip := set.bitmap, uint64(base-set.least), set.outside, uint64(count(negated))
	for _, row := range rows {
		out[passed] = row
		bit := min(uint64(c[row])+shift, outside)
		passed += int(bitmap[bit/64]>>(bit%64)&1 ^ flip)
	}
	return out[:passed]
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
