package inflate

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
)

// A composer writes valid streams that no compressor would: codes of any shape
// and depth, whose rarest words are used as often as their commonest.
type composer struct {
	*rand.Rand
	stream, plain []byte
	bits          int
}

// compose returns a gzip member and what it stands for.
func compose(seed uint64) (member, plain []byte) {
	c := composer{Rand: rand.New(rand.NewPCG(seed, 0))}
	for left := c.IntN(4); left >= 0; left-- {
		c.put(1-min(left, 1), 1)
		if c.IntN(5) == 0 {
			c.storedBlock()
		} else {
			c.dynamicBlock()
		}
	}
	return wrap(c.stream, c.plain), c.plain
}

func wrap(stream, plain []byte) []byte {
	member := append([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"), stream...)
	member = binary.LittleEndian.AppendUint32(member, crc32.ChecksumIEEE(plain))
	return binary.LittleEndian.AppendUint32(member, uint32(len(plain)))
}

func (c *composer) put(value, n int) {
	for i := range n {
		if c.bits%8 == 0 {
			c.stream = append(c.stream, 0)
		}
		c.stream[c.bits/8] |= byte(value>>i&1) << (c.bits % 8)
		c.bits++
	}
}

func (c *composer) storedBlock() {
	size := c.IntN(1 << c.IntN(16))
	c.put(0, 2)
	c.put(0, -c.bits&7)
	c.put(size, 16)
	c.put(^size, 16)
	for range size {
		c.plain = append(c.plain, byte(c.Uint32()))
		c.put(int(c.plain[len(c.plain)-1]), 8)
	}
}

// A code gives each symbol a word, or a length of 0.
type code struct{ lengths, words, used []int }

// canonical numbers the words as RFC 1951 section 3.2.2 says.
func canonical(lengths []int) code {
	k := code{lengths: lengths, words: make([]int, len(lengths))}
	for n, next := 1, 0; n <= maxWordBits; n, next = n+1, next*2 {
		for symbol, length := range lengths {
			if length == n {
				k.words[symbol], k.used = next, append(k.used, symbol)
				next++
			}
		}
	}
	return k
}

// randomCode grows a tree by splitting leaves. The symbol needed gets a word.
func (c *composer) randomCode(symbols, needed int) code {
	depths, deepen := []int{1, 1}, c.Float64()
	for want := 2 + c.IntN(1+(symbols-2)>>c.IntN(4)); len(depths) < want; {
		i := len(depths) - 1
		if c.Float64() > deepen {
			i = c.IntN(len(depths))
		}
		if depths[i] < maxWordBits {
			depths[i]++
			depths = append(depths, depths[i])
		}
	}
	lengths := slices.Concat(depths, make([]int, symbols-len(depths)))
	c.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	if lengths[needed] == 0 {
		i := slices.Index(lengths, slices.Max(lengths))
		lengths[i], lengths[needed] = 0, lengths[i]
	}
	return canonical(lengths)
}

func (c *composer) putWord(k code, symbol int) {
	for i := k.lengths[symbol] - 1; i >= 0; i-- {
		c.put(k.words[symbol]>>i, 1)
	}
}

func (c *composer) dynamicHeader(symbols, distances code) {
	c.put(2, 2)
	c.put(len(symbols.lengths)-257, 5)
	c.put(len(distances.lengths)-1, 5)
	c.put(len(headerOrder)-4, 4)
	header := canonical(append(slices.Repeat([]int{4}, 16), 0, 0, 0))
	for _, symbol := range headerOrder {
		c.put(header.lengths[symbol], 3)
	}
	for _, n := range slices.Concat(symbols.lengths, distances.lengths) {
		c.putWord(header, n)
	}
}

// The tables of RFC 1951 section 3.2.5, each closed by the first value too large.
var (
	leastLengths   = []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99, 115, 131, 163, 195, 227, 259}
	leastDistances = []int{
		1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65, 97, 129, 193, 257, 385, 513, 769,
		1025, 1537, 2049, 3073, 4097, 6145, 8193, 12289, 16385, 24577, 32769,
	}
)

// putExtra writes random extra bits for the i'th range, and returns their value.
func (c *composer) putExtra(least []int, i int) int {
	size := least[i+1] - least[i]
	extra := c.IntN(size)
	for bit := 1; bit < size; bit *= 2 {
		c.put(extra/bit, 1)
	}
	return least[i] + extra
}

func (c *composer) dynamicBlock() {
	symbols, distances := c.randomCode(usedSymbols, endOfBlock), c.randomCode(usedDistances, 0)
	c.dynamicHeader(symbols, distances)
	for range c.IntN(3000) {
		symbol := symbols.used[c.IntN(1+c.IntN(len(symbols.used)))]
		far := distances.used[c.IntN(len(distances.used))]
		switch {
		case symbol < endOfBlock:
			c.putWord(symbols, symbol)
			c.plain = append(c.plain, byte(symbol))
		case symbol > endOfBlock && leastDistances[far+1]-1 <= len(c.plain):
			c.putWord(symbols, symbol)
			length := maxLength
			if symbol < usedSymbols-1 {
				length = c.putExtra(leastLengths, symbol-endOfBlock-1)
			}
			c.putWord(distances, far)
			distance := c.putExtra(leastDistances, far)
			for range length {
				c.plain = append(c.plain, c.plain[len(c.plain)-distance])
			}
		}
	}
	c.putWord(symbols, endOfBlock)
}
