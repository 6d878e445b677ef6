package orc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"hudiflight/internal/fault"
)

const (
	codecNone = iota
	codecZlib
	codecSnappy
	_ // LZO
	codecLZ4
	codecZstd
)

const (
	defaultChunk = 256 << 10
	maxChunk     = 8 << 20 // A chunk's header has 23 bits for its length.
	maxMessage   = 256 << 20
)

var (
	errMalformed = fault.Corrupt("a message is malformed")
	errShort     = fault.Corrupt("a stream ends before its values do")
	errOversized = errors.New("it exceeds the file's chunk size")
)

// A codec is a file's compression, and the most that one chunk expands to.
type codec struct{ kind, chunk int }

func newCodec(kind, chunk uint64) (codec, error) {
	if !slices.Contains([]uint64{codecNone, codecZlib, codecSnappy, codecLZ4, codecZstd}, kind) {
		return codec{}, fault.Unsupported("ORC compression %d is not supported: write with zlib, Snappy, LZ4 or zstd", kind)
	}
	if chunk == 0 {
		chunk = defaultChunk
	}
	return codec{int(kind), int(min(chunk, maxChunk))}, nil
}

var (
	inflaters   = sync.Pool{New: func() any { return flate.NewReader(nil) }}
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxChunk))
	})
)

// decompress expands one chunk, into scratch if that is large enough.
func (c codec) decompress(scratch, src []byte) ([]byte, error) {
	switch c.kind {
	case codecZlib:
		inflater := inflaters.Get().(io.Reader)
		defer inflaters.Put(inflater)
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(src), nil); err != nil {
			return nil, err
		}
		out := bytes.NewBuffer(scratch[:0])
		n, err := out.ReadFrom(io.LimitReader(inflater, int64(c.chunk)+1))
		if n > int64(c.chunk) {
			return nil, errOversized
		}
		return out.Bytes(), err
	case codecSnappy:
		if n, err := snappy.DecodedLen(src); err == nil && n > c.chunk {
			return nil, errOversized
		}
		return snappy.Decode(scratch[:cap(scratch)], src)
	case codecLZ4:
		const maxExpansion = 255
		size := min(c.chunk, maxExpansion*len(src))
		scratch = slices.Grow(scratch[:0], size)[:size]
		n, err := lz4.UncompressBlock(src, scratch)
		return scratch[:max(n, 0)], err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(src, scratch[:0])
}

// message decompresses a whole message.
func (c codec) message(stored []byte) (message, error) {
	var whole []byte
	var err error
	for s := (stream{codec: c, stored: stored, err: &err}); len(s.stored) > 0 && err == nil; {
		s.nextChunk()
		if len(whole)+len(s.chunk) > maxMessage {
			return message{}, fault.Limit("it is larger than %d bytes", maxMessage)
		}
		whole = append(whole, s.chunk...)
	}
	return newMessage(whole), err
}

// A stream decompresses its bytes as they are needed. The streams of a column
// share its first error, and yield zeros once they cannot go on.
type stream struct {
	codec   codec
	stored  []byte // the chunks yet to be opened
	chunk   []byte // what is left of the open one
	scratch []byte
	err     *error
}

func (s *stream) fail(err error) {
	if *s.err == nil {
		*s.err = err
	}
	s.stored, s.chunk = nil, nil
}

// nextChunk opens a chunk. It starts with 3 little-endian bytes: twice its
// length, plus one if it was left uncompressed.
func (s *stream) nextChunk() {
	const headerBytes = 3
	if s.codec.kind == codecNone && len(s.stored) > 0 {
		s.chunk, s.stored = s.stored, nil
		return
	}
	if len(s.stored) < headerBytes {
		s.fail(errShort)
		return
	}
	header := int(binary.LittleEndian.Uint16(s.stored)) | int(s.stored[2])<<16
	end := headerBytes + header>>1
	if end > len(s.stored) {
		s.fail(errShort)
		return
	}
	s.chunk, s.stored = s.stored[headerBytes:end], s.stored[end:]
	if header&1 == 0 {
		var err error
		s.scratch, err = s.codec.decompress(s.scratch, s.chunk)
		if s.chunk = s.scratch; err != nil {
			s.fail(fault.Corrupt("a chunk cannot be decompressed: %w", err))
		}
	}
}

// more opens chunks until one has a byte left, and reports whether it found one.
func (s *stream) more() bool {
	for len(s.chunk) == 0 && *s.err == nil {
		s.nextChunk()
	}
	return len(s.chunk) > 0
}

func (s *stream) byte() byte {
	if len(s.chunk) == 0 && !s.more() {
		return 0
	}
	b := s.chunk[0]
	s.chunk = s.chunk[1:]
	return b
}

// append adds the next n bytes to dst. It grows dst only as bytes arrive, since n may be damaged.
func (s *stream) append(dst []byte, n int) []byte {
	for n > 0 && s.more() {
		step := min(n, len(s.chunk))
		dst, s.chunk, n = append(dst, s.chunk[:step]...), s.chunk[step:], n-step
	}
	return dst
}

func (s *stream) varint() (v uint64) {
	for shift := 0; shift < 64; shift += 7 {
		b := s.byte()
		if v |= uint64(b&0x7f) << shift; b < 0x80 {
			return v
		}
	}
	s.fail(fault.Corrupt("an integer has more than 64 bits"))
	return 0
}

func (s *stream) bigEndian(bytes int) (v uint64) {
	for range bytes {
		v = v<<8 | uint64(s.byte())
	}
	return v
}
