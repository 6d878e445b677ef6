package packed

import (
	"math/bits"
	"slices"
)

const (
	// A set is a bitmap over its range if that takes at most denseBits, or denseBitsPerValue for each value.
	denseBits         = 1 << 20
	denseBitsPerValue = 1024
	// hashBitsPerValue lets one in this many absent values through to a search.
	hashBitsPerValue = 64
)

// An integerSet tells quickly whether it holds a value.
type integerSet struct {
	least, greatest int64
	// bitmap has a bit for each value from least on. Its bit outside is clear, and stands for all values out of range.
	bitmap  []uint64
	outside uint64
	// sparse holds the values if they lie too far apart for that. bitmap then has a bit for each hash of one.
	sparse    []int64
	hashShift int
}

// newIntegerSet takes ascending values, at least one.
func newIntegerSet(values []int64) *integerSet {
	s := &integerSet{least: values[0], greatest: values[len(values)-1]}
	if width := uint64(s.greatest - s.least); width < max(denseBits, denseBitsPerValue*uint64(len(values))) {
		s.bitmap, s.outside = make([]uint64, (width+1)/64+1), width+1
		for _, value := range values {
			s.mark(uint64(value - s.least))
		}
		return s
	}
	hashBits := bits.Len(uint(hashBitsPerValue * len(values)))
	s.sparse, s.hashShift, s.bitmap = values, 64-hashBits, make([]uint64, 1<<hashBits/64)
	for _, value := range values {
		s.mark(s.hash(value))
	}
	return s
}

func (s *integerSet) mark(bit uint64) { s.bitmap[bit/64] |= 1 << (bit % 64) }

func (s *integerSet) hash(value int64) uint64 {
	return fibonacciHash(uint64(value)) >> (s.hashShift & 63)
}

// fibonacciHash is good in its high bits.
func fibonacciHash(n uint64) uint64 { return n * 0x9e3779b97f4a7c15 }

func (s *integerSet) hasSparse(value int64) bool {
	bit := s.hash(value)
	return s.bitmap[bit/64]>>(bit%64)&1 != 0 && s.search(value)
}

func (s *integerSet) search(value int64) bool {
	_, found := slices.BinarySearch(s.sparse, value)
	return found
}
