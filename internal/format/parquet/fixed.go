package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A fixedSink is the sink of values that take width bytes in a page and are a T
// in Arrow.
type fixedSink[T any] struct {
	width int
	// decode fills dst with the selected PLAIN values of src.
	decode func(dst []T, src []byte, width int, sel selection) error

	dictionary    []T
	dictionaryBuf buffer

	batch *batch
	out   output
	n     int // values in out
}

func (s *fixedSink[T]) setDictionary(page buffer, n int) error {
	defer page.release()
	if s.width == 0 || n > len(page.bytes)/s.width {
		return errFewValues
	}
	s.dictionary = view[T](s.dictionaryBuf.resize(n * sizeOf[T]()))
	return s.decode(s.dictionary, page.bytes, s.width, nil)
}

func (s *fixedSink[T]) begin(b *batch) {
	s.batch, s.n = b, 0
	s.out.atLeast(b.mem, b.rows*sizeOf[T]())
}

// extend returns room for n more values.
func (s *fixedSink[T]) extend(n int) []T {
	s.n += n
	return view[T](s.out.reserve(s.batch, s.n*sizeOf[T]()))[s.n-n : s.n]
}

func (s *fixedSink[T]) plain(src []byte, n int, sel selection) ([]byte, error) {
	if n*s.width > len(src) {
		return nil, errFewValues
	}
	return src[n*s.width:], s.decode(s.extend(sel.count(n)), src, s.width, sel)
}

func (s *fixedSink[T]) gather(indices []uint32) error {
	dst, dictionary := s.extend(len(indices))[:len(indices)], s.dictionary
	for i, index := range indices {
		if uint(index) >= uint(len(dictionary)) {
			return errBadIndex
		}
		dst[i] = dictionary[index]
	}
	return nil
}

func (s *fixedSink[T]) repeat(index uint32, n int) error {
	if uint(index) >= uint(len(s.dictionary)) {
		return errBadIndex
	}
	fill(s.extend(n), s.dictionary[index])
	return nil
}

func (s *fixedSink[T]) finish(to slots) (second, third *memory.Buffer, err error) {
	buf := s.out.take(s.batch.mem, to.n*sizeOf[T]())
	if to.nulls > 0 {
		spread(view[T](buf.Bytes()), s.n, to.valid.Bytes())
	}
	return buf, nil, nil
}

func (s *fixedSink[T]) release() {
	s.out.release()
	s.dictionaryBuf.release()
}

// spread moves the first n values to the valid slots, and zeroes the others.
// Working backwards, it overwrites only what it has moved already.
func spread[T any](values []T, n int, valid []byte) {
	var zero T
	for i := len(valid) - 1; n > 0; i-- {
		for set := valid[i]; set != 0; {
			bit := bits.Len8(set) - 1
			set &^= 1 << bit
			n--
			v := values[n]
			values[n] = zero
			values[8*i+bit] = v
		}
	}
}

// A boolSink collects a byte for each value, and packs them into bits at the end. Both encodings of
// booleans reach it as indices into the dictionary {0, 1}.
type boolSink struct{ fixedSink[uint8] }

func (s *boolSink) finish(to slots) (second, third *memory.Buffer, err error) {
	unpacked, _, _ := s.fixedSink.finish(to)
	defer unpacked.Release()
	buf := newBuffer(s.batch.mem, int(bitutil.BytesForBits(int64(to.n))))
	packAtLeast(buf.Bytes(), unpacked.Bytes(), 1)
	return buf, nil, nil
}

func decodeSame[T any](dst []T, src []byte, _ int, sel selection) error {
	values := view[T](src)
	if sel == nil {
		copy(dst, values)
	}
	for i, at := range sel {
		dst[i] = values[at]
	}
	return nil
}

func decodeUint32s(dst []int64, src []byte, _ int, sel selection) error {
	values := view[uint32](src)
	for i := range dst {
		dst[i] = int64(values[sel.at(i)])
	}
	return nil
}

// decodeInt96s converts INT96 timestamps to microseconds. Each is 8 bytes of nanoseconds within the
// day and 4 bytes of Julian day, both little-endian.
func decodeInt96s(dst []int64, src []byte, width int, sel selection) error {
	const julianEpoch, microsPerDay = 2_440_588, 86_400_000_000
	for i := range dst {
		v := src[sel.at(i)*width:]
		nanos, day := int64(binary.LittleEndian.Uint64(v)), int32(binary.LittleEndian.Uint32(v[8:]))
		dst[i] = (int64(day)-julianEpoch)*microsPerDay + nanos/1000
	}
	return nil
}

func decodeIntDecimals[T int32 | int64](dst []decimal128.Num, src []byte, _ int, sel selection) error {
	values := view[T](src)
	for i := range dst {
		v := int64(values[sel.at(i)])
		dst[i] = decimal128.New(v>>63, uint64(v))
	}
	return nil
}

// decodeBigEndianDecimals decodes two's complement integers of width bytes.
func decodeBigEndianDecimals(dst []decimal128.Num, src []byte, width int, sel selection) error {
	// Load 8 bytes at a value's start, and shift out those that are not its leading bytes.
	shift := uint(-width) % 8 * 8
	switch {
	case width <= 8:
		for i := range dst {
			v := int64(bits.ReverseBytes64(word(src, uint(sel.at(i)*width)))) >> shift
			dst[i] = decimal128.New(v>>63, uint64(v))
		}
	case width <= 16:
		for i := range dst {
			at := uint(sel.at(i) * width)
			hi, lo := bits.ReverseBytes64(word(src, at)), bits.ReverseBytes64(word(src, at+uint(width)-8))
			dst[i] = decimal128.New(int64(hi)>>shift, lo)
		}
	default:
		for i := range dst {
			var ok bool
			if dst[i], ok = bigEndianDecimal(src[sel.at(i)*width:][:width]); !ok {
				return errDecimal
			}
		}
	}
	return nil
}

// bigEndianDecimal decodes a two's complement integer of any length, and
// reports whether it is one that fits.
func bigEndianDecimal(b []byte) (decimal128.Num, bool) {
	if len(b) == 0 {
		return decimal128.Num{}, false
	}
	hi := int64(int8(b[0])) >> 7
	lo := uint64(hi)
	for _, next := range b {
		if hi<<8>>8 != hi {
			return decimal128.Num{}, false
		}
		hi, lo = hi<<8|int64(lo>>56), lo<<8|uint64(next)
	}
	return decimal128.New(hi, lo), true
}
