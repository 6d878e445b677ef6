package filter

import (
	"hash/maphash"
	"math/bits"
)

const (
	// sieveBitsPerValue lets about one in this many absent values through to a search.
	sieveBitsPerValue = 256
	minSieveBits      = 1 << 16
	maxSieveBits      = 1 << 25
)

var textSeed = maphash.MakeSeed()

// A sieve rules out most values that are not in a set with one test of a bit, where a search takes
// a dozen steps. A value's bit is its number, less the set's first, modulo the sieve's size.
type sieve struct {
	words []uint64
	first int64
	// exact reports that no two integers within the set's range share a bit, so that no search is needed.
	exact bool
}

// newSieve takes the sorted values of a set. It returns nil if they are few, or neither integers nor text.
func newSieve(values []Value) *sieve {
	if len(values) <= fewValues {
		return nil
	}
	first, last := values[0], values[len(values)-1]
	if first.kind != last.kind || first.kind != intKind && first.kind != textKind {
		return nil
	}
	size := uint64(min(max(sieveBitsPerValue*len(values), minSieveBits), maxSieveBits))
	s := &sieve{first: first.low, exact: first.kind == intKind && uint64(last.low-first.low) < size}
	if s.exact {
		size = max(uint64(last.low-first.low)+1, 64)
	}
	s.words = make([]uint64, 1<<bits.Len64(size-1)/64)
	for _, value := range values {
		number := value.low
		if value.kind == textKind {
			number = hashText(value.text)
		}
		word, bit := s.place(number)
		*word |= 1 << bit
	}
	return s
}

func hashText(text string) int64 { return int64(maphash.String(textSeed, text)) }

func (s *sieve) place(number int64) (word *uint64, bit uint64) {
	offset := uint64(number - s.first)
	return &s.words[offset/64&uint64(len(s.words)-1)], offset % 64
}

func (s *sieve) passes(number int64) bool {
	word, bit := s.place(number)
	return *word>>bit&1 != 0
}
