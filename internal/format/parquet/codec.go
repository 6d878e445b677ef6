package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"hudiflight/internal/format/inflate"
)

type codec int32

const (
	codecNone codec = iota
	codecSnappy
	codecGzip
	codecLZO
	codecBrotli
	codecHadoopLZ4
	codecZstd
	codecLZ4
)

var errWrongSize = errors.New("the size is not the one declared")

func (c codec) supported() bool { return c >= codecNone && c <= codecLZ4 && c != codecLZO }

// maxExpansion bounds how many bytes one compressed byte can stand for.
func (c codec) maxExpansion() int64 {
	switch c {
	case codecNone:
		return 1
	case codecSnappy:
		return 22
	case codecHadoopLZ4, codecLZ4:
		return 255
	case codecGzip:
		return 1032
	case codecZstd:
		return 1 << 15
	}
	return 1 << 17 // Brotli has no useful bound; this is that of a megabyte of zeros in 8 bytes.
}

// decompress expands src to exactly the length of dst, which must have slack. verified says that
// src has already passed a checksum.
func (c codec) decompress(dst, src []byte, verified bool) error {
	switch c {
	case codecSnappy:
		if n, err := snappy.DecodedLen(src); err != nil || n != len(dst) {
			return errWrongSize
		}
		_, err := snappy.Decode(dst, src)
		return err
	case codecGzip:
		if verified {
			return inflate.GzipVerified(dst, src)
		}
		return inflate.Gzip(dst, src)
	case codecBrotli:
		return readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
	case codecZstd:
		return unzstd(dst, src)
	case codecHadoopLZ4:
		if unframeLZ4(dst, src) {
			return nil
		}
		return unLZ4(dst, src) // Early parquet-cpp wrote bare blocks under this codec.
	case codecLZ4:
		return unLZ4(dst, src)
	}
	if len(src) != len(dst) {
		return errWrongSize
	}
	copy(dst, src)
	return nil
}

func readExactly(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return errWrongSize
	}
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errWrongSize
	}
	return nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unzstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if err != nil {
		return err
	}
	if len(out) != len(dst) {
		return errWrongSize
	}
	if &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}

func unLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errWrongSize
	}
	return err
}

// unframeLZ4 decodes Hadoop's framing, and reports whether it filled dst. Each
// frame is its decompressed size, then blocks until that size is reached, each
// after its compressed size. Sizes are 4 bytes, big-endian.
func unframeLZ4(dst, src []byte) bool {
	in := cursor{rest: src}
	size := func() uint64 {
		if b := in.take(4); len(b) == 4 {
			return uint64(binary.BigEndian.Uint32(b))
		}
		return 0
	}
	for len(in.rest) > 0 {
		left := size()
		if left > uint64(len(dst)) {
			return false
		}
		for left > 0 {
			n, err := lz4.UncompressBlock(in.take(size()), dst[:left])
			if err != nil || in.failed {
				return false
			}
			dst, left = dst[n:], left-uint64(n)
		}
	}
	return len(dst) == 0 && !in.failed
}
