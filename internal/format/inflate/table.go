package inflate

import (
	"math/bits"
	"slices"
	"sync"
)

// A table's first level is indexed by this many bits of input. For longer words
// it links to a second level, which is indexed by the rest of maxWordBits.
const (
	headerBits   = 7
	symbolBits   = 11
	distanceBits = 8
	maxWordBits  = 15
)

// tables decode the two codes of a block. In a complete code, at least two
// words share each second-level table.
type tables struct {
	symbols   [1<<symbolBits + allSymbols/2<<(maxWordBits-symbolBits)]entry
	distances [1<<distanceBits + allDistances/2<<(maxWordBits-distanceBits)]entry
	// mostlyLiterals says that a branch on noMatch would be well predicted.
	mostlyLiterals bool
}

var fixedTables = sync.OnceValue(func() *tables {
	run := func(length uint8, n int) []uint8 { return slices.Repeat([]uint8{length}, n) }
	t := new(tables)
	new(builder).build(t, slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)), run(5, allDistances), true)
	return t
})

// A word is a Huffman code word, with its first bit lowest, and its table entry.
type word struct {
	bits  uint32
	entry entry
}

// A builder is scratch memory for making tables.
type builder struct {
	words  [allSymbols]word     // of the code last assigned, by length and then symbol
	starts [maxWordBits + 2]int // in words, by length

	// tails are the sequences that could still take one more literal in front; their entries have
	// already shifted their own literal to make room. Those with a literal form one prefix code and
	// those without another, which bounds their number.
	tails      [1<<symbolBits + allSymbols + maxSequenceLength]word
	tailStarts [symbolBits + 2]int
}

// build makes the tables of a block from the lengths of its code words. It reports false if the
// lengths do not form valid codes.
func (b *builder) build(t *tables, symbols, distances []uint8, fuse bool) bool {
	if !b.assign(distances, meanings.distances[:], 1|1<<valueShift) {
		return false
	}
	b.fill(t.distances[:], distanceBits, false)
	if !b.assign(symbols, meanings.symbols[:], 1) {
		return false
	}
	b.fill(t.symbols[:], symbolBits, fuse)

	// A word of n bits is used about once in 2^n times.
	matches := 0
	for _, n := range symbols[endOfBlock:] {
		matches += 1 << maxWordBits >> n & (1<<maxWordBits - 1)
	}
	t.mostlyLiterals = matches < 1<<maxWordBits*2/5
	return true
}

// assign finds the words of the canonical Huffman code with the given lengths.
// A word's entry is its symbol's meaning plus unit for each of its bits.
func (b *builder) assign(lengths []uint8, meanings []entry, unit entry) bool {
	var counts, at [maxWordBits + 1]int
	for _, n := range lengths {
		counts[n&maxWordBits]++
	}
	var next [maxWordBits + 1]uint16 // by length, with the first bit highest
	used, total := 0, 0
	for n := 1; n <= maxWordBits; n++ {
		b.starts[n], at[n], next[n] = total, total, uint16(used<<1)
		used += counts[n] << (maxWordBits - n)
		total += counts[n]
	}
	b.starts[maxWordBits+1] = total
	// A code must be complete, unless it is empty or has a single word of one bit.
	if used != 1<<maxWordBits && (total > 1 || total != counts[1]) {
		return false
	}
	for symbol, n := range lengths {
		if n &= maxWordBits; n > 0 {
			b.words[at[n]] = word{uint32(bits.Reverse16(next[n])), meanings[symbol] + entry(n)*unit}
			at[n]++
			next[n] += 1 << (16 - n)
		}
	}
	return true
}

func (b *builder) wordsOf(n int) []word { return b.words[b.starts[n]:b.starts[n+1]] }

// fill makes the table of the code last assigned. The table for words of up to
// n bits is that for n-1 bits twice over, plus the words of n bits.
func (b *builder) fill(table []entry, firstBits int, fuse bool) {
	table[0] = special | kindInvalid
	for n := 1; n <= firstBits; n++ {
		copy(table[1<<(n-1):1<<n], table)
		for _, w := range b.wordsOf(n) {
			table[w.bits] = w.entry
		}
		if fuse {
			b.fuse(table, n)
		}
	}
	var second []entry
	free, size := 1<<firstBits, 1<<(maxWordBits-firstBits)
	for n := firstBits + 1; n <= maxWordBits; n++ {
		for _, w := range b.wordsOf(n) {
			rest := int(w.bits >> firstBits)
			if rest == 0 { // The first word with this prefix.
				table[w.bits] = special | kindLink | entry(free)<<valueShift
				second, free = table[free:free+size], free+size
			}
			for ; rest < len(second); rest += 1 << (n - firstBits) {
				second[rest] = w.entry
			}
		}
	}
}

// fuse adds the entries that decode several things in exactly n bits: a length with its extra bits,
// or a literal followed by a tail.
func (b *builder) fuse(table []entry, n int) {
	tails := b.tails[:b.tailStarts[n]]
	enter := func(bits uint32, e entry) {
		table[bits] = e
		if e.literals() < 2 && n < symbolBits {
			tails = append(tails, word{bits, e&^(0xff<<valueShift) | e&(0xff<<valueShift)<<8})
		}
	}
	for _, w := range b.wordsOf(n) {
		if w.entry&special == 0 {
			enter(w.bits, w.entry)
		}
	}
	for first := 1; first < n; first++ {
		rest := n - first
		fitting := b.tails[b.tailStarts[rest]:b.tailStarts[rest+1]]
		for _, w := range b.wordsOf(first) {
			switch e := w.entry; {
			case e&noMatch != 0:
				for _, tail := range fitting {
					enter(w.bits|tail.bits<<first, e&^noMatch+tail.entry)
				}
			case e&(special|anyKind) == special && e.extra() == uint(rest):
				for extra := range min(1<<rest, maxSequenceLength+1-e.value()) {
					enter(w.bits|uint32(extra)<<first, entry(e.value()+extra)<<lengthShift|entry(n))
				}
			}
		}
	}
	b.tailStarts[n+1] = len(tails)
}
