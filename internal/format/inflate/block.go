package inflate

import (
	"encoding/binary"
	"sync"
)

// A decoder holds the place in a DEFLATE stream, and the tables of its block.
type decoder struct {
	src, dst []byte
	bit      uint // the next bit of src; zeros are read past its end
	out      int  // the next byte of dst

	dynamic tables
	builder builder
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// inflate decodes the stream that src begins with. It returns the size of the
// output, and what follows the stream.
func (d *decoder) inflate(dst, src []byte) (n int, rest []byte, err error) {
	d.src, d.dst, d.bit, d.out = src, dst, 0, 0
	defer func() { d.src, d.dst = nil, nil }()
	for last := false; !last; {
		last = d.take(1) == 1
		err := d.block()
		if d.bit > 8*uint(len(src)) {
			return 0, nil, errTruncated
		}
		if err != nil {
			return 0, nil, err
		}
	}
	return d.out, src[(d.bit+7)/8:], nil
}

func (d *decoder) block() error {
	const stored, fixed, dynamic = 0, 1, 2
	switch d.take(2) {
	case stored:
		return d.copyStored()
	case fixed:
		return d.decodeSymbols(fixedTables())
	case dynamic:
		if d.readTables() {
			return d.decodeSymbols(&d.dynamic)
		}
	}
	return errMalformed
}

// peek returns at least 57 bits of src from the given one on.
func peek(src []byte, bit uint) uint64 {
	at := bit / 8
	if at+8 <= uint(len(src)) {
		return binary.LittleEndian.Uint64(src[at:at+8]) >> (bit % 8)
	}
	var padded [8]byte
	copy(padded[:], src[min(at, uint(len(src))):])
	return binary.LittleEndian.Uint64(padded[:]) >> (bit % 8)
}

func low(bits uint64, n uint) int { return int(bits & (1<<(n&63) - 1)) }

func (d *decoder) take(n uint) int {
	bits := peek(d.src, d.bit)
	d.bit += n
	return low(bits, n)
}

// copyStored decodes a block that is, from the next whole byte on, a 16-bit
// size, its complement, and that many bytes.
func (d *decoder) copyStored() error {
	d.bit = (d.bit + 7) &^ 7
	size, complement := d.take(16), d.take(16)
	from := int(d.bit / 8)
	switch {
	case size^complement != 0xffff:
		return errMalformed
	case size > len(d.src)-from:
		return errTruncated
	case size > len(d.dst)-d.out:
		return errSize
	}
	d.out += copy(d.dst[d.out:], d.src[from:from+size])
	d.bit += 8 * uint(size)
	return nil
}

// readTables decodes the header of a dynamic block. The header gives the code word lengths of the
// block's two Huffman codes. Those lengths are themselves Huffman-coded, in a third code that comes
// first.
func (d *decoder) readTables() bool {
	symbols, distances, given := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	if symbols > usedSymbols || distances > usedDistances {
		return false
	}
	var headerLengths [len(headerOrder)]uint8
	for _, symbol := range headerOrder[:given] {
		headerLengths[symbol] = uint8(d.take(3))
	}
	var header [1 << headerBits]entry
	if !d.builder.assign(headerLengths[:], meanings.header[:], 1) {
		return false
	}
	d.builder.fill(header[:], headerBits, false)

	var all [usedSymbols + usedDistances]uint8
	lengths := all[:symbols+distances]
	if !d.readLengths(lengths, &header) {
		return false
	}
	const worthFusing = 1 << 10 // bytes of input; for fewer, fusing table entries costs more than it saves
	return d.builder.build(&d.dynamic, lengths[:symbols], lengths[symbols:], len(d.src)-int(d.bit/8) >= worthFusing)
}

var headerOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readLengths fills the zeroed lengths.
func (d *decoder) readLengths(lengths []uint8, header *[1 << headerBits]entry) bool {
	const repeatPrevious, fewZeros, manyZeros = 16, 17, 18
	i := 0
	for i < len(lengths) {
		e := header[low(peek(d.src, d.bit), headerBits)]
		if e&special != 0 {
			return false
		}
		d.bit += e.bits()
		switch symbol := e.value(); symbol {
		case repeatPrevious:
			end := i + 3 + d.take(2)
			if i == 0 || end > len(lengths) {
				return false
			}
			for ; i < end; i++ {
				lengths[i] = lengths[i-1]
			}
		case fewZeros:
			i += 3 + d.take(3)
		case manyZeros:
			i += 11 + d.take(7)
		default:
			lengths[i] = uint8(symbol)
			i++
		}
	}
	return i == len(lengths)
}
