package parquet

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

var errTooManyBytes = fault.Limit("one batch holds more than 2 GiB of strings")

// A span is where a value's bytes are in a page.
type span struct{ start, length uint32 }

// A bytesSink is the sink of strings and binaries. A PLAIN value is a 4-byte
// little-endian length and that many bytes, or just width bytes.
type bytesSink struct {
	width int // 0 when it varies

	dictionary     []span
	dictionaryBuf  buffer
	dictionaryPage buffer

	batch         *batch
	offsets, data output
	n, size       int // values in offsets, and bytes in data
}

// scan fills spans with the positions of the first values of src, and returns the bytes after them.
func (s *bytesSink) scan(spans []span, src []byte) ([]byte, error) {
	if s.width > 0 {
		if len(spans) > len(src)/s.width {
			return nil, errFewValues
		}
		for i := range spans {
			spans[i] = span{uint32(i * s.width), uint32(s.width)}
		}
		return src[len(spans)*s.width:], nil
	}
	at := uint(0)
	for i := range spans {
		length := binary.LittleEndian.Uint32(src[at : at+4]) // This may read into the slack.
		spans[i] = span{uint32(at + 4), length}
		if at += 4 + uint(length); at > uint(len(src)) {
			return nil, errFewValues
		}
	}
	return src[at:], nil
}

func (s *bytesSink) setDictionary(page buffer, n int) error {
	s.dictionaryPage = page
	if n > len(page.bytes) {
		return errFewValues
	}
	s.dictionary = view[span](s.dictionaryBuf.resize(n * sizeOf[span]()))
	_, err := s.scan(s.dictionary, page.bytes)
	return err
}

func (s *bytesSink) begin(b *batch) {
	s.batch, s.n, s.size = b, 0, 0
	s.offsets.atLeast(b.mem, 4*(b.rows+1))
}

// extend makes room for n more values that total size bytes. It returns the place for their end
// offsets, and the whole data buffer, including its slack.
func (s *bytesSink) extend(n, size int, longest uint32) (ends []int32, data []byte, err error) {
	if err := s.batch.spend(size, int(longest)); err != nil {
		return nil, nil, err
	} else if size > math.MaxInt32-s.size {
		return nil, nil, errTooManyBytes
	}
	s.n, s.size = s.n+n, s.size+size
	ends = view[int32](s.offsets.reserve(s.batch, 4*(s.n+1)))[s.n+1-n : s.n+1]
	return ends, s.data.reserve(s.batch, s.size+slack), nil
}

func (s *bytesSink) plain(src []byte, n int, sel selection) ([]byte, error) {
	spans := s.batch.spans[:n]
	rest, err := s.scan(spans, src)
	if err != nil {
		return nil, err
	}
	spans = spans[:sel.count(n)]
	var size int
	var longest uint32
	for i := range spans {
		v := spans[:n][sel.at(i)]
		spans[i] = v
		size, longest = size+int(v.length), max(longest, v.length)
	}
	return rest, s.append(src, spans, size, longest)
}

func (s *bytesSink) gather(indices []uint32) error {
	spans, dictionary := s.batch.spans[:len(indices)], s.dictionary
	var size int
	var longest uint32
	for i, index := range indices {
		if uint(index) >= uint(len(dictionary)) {
			return errBadIndex
		}
		v := dictionary[index]
		spans[i] = v
		size, longest = size+int(v.length), max(longest, v.length)
	}
	return s.append(s.dictionaryPage.bytes, spans, size, longest)
}

// append copies spans of src, which total size bytes.
func (s *bytesSink) append(src []byte, spans []span, size int, longest uint32) error {
	at := uint(s.size)
	ends, data, err := s.extend(len(spans), size, longest)
	if err != nil {
		return err
	}
	ends = ends[:len(spans)]
	// Copying a fixed size needs no call and no branch on the length. The excess bytes are
	// overwritten by the next value, or land in the slack.
	switch {
	case longest <= 16:
		for i, v := range spans {
			copy16(data, at, src, uint(v.start))
			at += uint(v.length)
			ends[i] = int32(at)
		}
	case longest <= 32:
		for i, v := range spans {
			copy32(data, at, src, uint(v.start))
			at += uint(v.length)
			ends[i] = int32(at)
		}
	case longest <= 64:
		for i, v := range spans {
			copy32(data, at, src, uint(v.start))
			copy32(data, at+32, src, uint(v.start)+32)
			at += uint(v.length)
			ends[i] = int32(at)
		}
	default:
		for i, v := range spans {
			at += uint(copy(data[at:], src[v.start:][:v.length]))
			ends[i] = int32(at)
		}
	}
	return nil
}

func copy16(dst []byte, to uint, src []byte, from uint) {
	*(*[16]byte)(dst[to : to+16]) = [16]byte(src[from : from+16])
}

func copy32(dst []byte, to uint, src []byte, from uint) {
	d, s := (*[32]byte)(dst[to:to+32]), (*[32]byte)(src[from:from+32])
	*(*[16]byte)(d[:16]) = [16]byte(s[:16])
	*(*[16]byte)(d[16:]) = [16]byte(s[16:])
}

func (s *bytesSink) repeat(index uint32, n int) error {
	if uint(index) >= uint(len(s.dictionary)) {
		return errBadIndex
	}
	v, at := s.dictionary[index], s.size
	ends, data, err := s.extend(n, n*int(v.length), v.length)
	if err != nil {
		return err
	}
	data = data[at:s.size]
	for done := copy(data, s.dictionaryPage.bytes[v.start:][:v.length]); done < len(data); {
		done += copy(data[done:], data[:done])
	}
	for i := range ends {
		at += int(v.length)
		ends[i] = int32(at)
	}
	return nil
}

func (s *bytesSink) finish(to slots) (second, third *memory.Buffer, err error) {
	buf := s.offsets.take(s.batch.mem, 4*(to.n+1))
	if to.nulls > 0 && s.n > 0 {
		// Backwards, so that an offset is read before it is overwritten.
		offsets, valid, n := view[int32](buf.Bytes()), to.valid.Bytes(), s.n
		for i := to.n - 1; i >= n; i-- {
			offsets[i+1] = offsets[n]
			n -= int(valid[i>>3] >> (i & 7) & 1)
		}
	}
	return buf, s.data.take(s.batch.mem, s.size), nil
}

func (s *bytesSink) release() {
	s.offsets.release()
	s.data.release()
	s.dictionaryBuf.release()
	s.dictionaryPage.release()
}

// A varDecimalSink is the sink of decimals stored as byte arrays of any length.
type varDecimalSink struct{ bytesSink }

func (s *varDecimalSink) finish(to slots) (second, third *memory.Buffer, err error) {
	offsetBuf, data, _ := s.bytesSink.finish(to)
	defer offsetBuf.Release()
	defer data.Release()
	buf := newBuffer(s.batch.mem, to.n*sizeOf[decimal128.Num]())
	values, offsets := view[decimal128.Num](buf.Bytes()), view[int32](offsetBuf.Bytes())
	for i := range values {
		if to.nulls > 0 && bitutil.BitIsNotSet(to.valid.Bytes(), i) {
			continue
		}
		var ok bool
		if values[i], ok = bigEndianDecimal(data.Bytes()[offsets[i]:offsets[i+1]]); !ok {
			buf.Release()
			return nil, nil, errDecimal
		}
	}
	return buf, nil, nil
}
