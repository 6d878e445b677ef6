// Package inflate decompresses gzip data whose size is known in advance, from one buffer into
// another. It therefore needs none of the window, the reader and the resumable state of a streaming
// decoder.
//
// Columnar data mixes literals and matches unpredictably, so an ordinary decoder spends much of its
// time on mispredicted branches. Here one table entry stands for up to two literals and a match
// length, and the amd64 assembly takes the same path whichever of them it holds. The build tag
// purego leaves the assembly out.
//
// The formats are specified in RFC 1952 (gzip) and RFC 1951 (DEFLATE).
package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

var (
	errHeader    = errors.New("the gzip header is malformed")
	errChecksum  = errors.New("the gzip data fails its checksum")
	errTruncated = errors.New("the gzip data ends too soon")
	errMalformed = errors.New("the gzip data is malformed")
	errSize      = errors.New("the gzip data is not of the size declared")
)

// Gzip decompresses the members of src, which must fill dst exactly. It touches
// nothing outside the two slices. Every error means that src is damaged.
func Gzip(dst, src []byte) error { return gunzip(dst, src, true) }

// GzipVerified is [Gzip] for a src that has already passed a checksum. It skips the CRC of the
// output.
func GzipVerified(dst, src []byte) error { return gunzip(dst, src, false) }

// gunzip decodes members, each of which is
//
//	header | DEFLATE blocks | CRC-32 of the output | its size, both 4 bytes little-endian
func gunzip(dst, src []byte, checksum bool) error {
	const trailerBytes = 8
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	for {
		blocks, ok := skipHeader(src)
		if !ok {
			return errHeader
		}
		n, rest, err := d.inflate(dst, blocks)
		switch {
		case err != nil:
			return err
		case len(rest) < trailerBytes:
			return errTruncated
		case checksum && crc32.ChecksumIEEE(dst[:n]) != binary.LittleEndian.Uint32(rest):
			return errChecksum
		case uint32(n) != binary.LittleEndian.Uint32(rest[4:]):
			return errSize
		}
		if dst, src = dst[n:], rest[trailerBytes:]; len(src) == 0 {
			break
		}
	}
	if len(dst) > 0 {
		return errSize
	}
	return nil
}

// skipHeader returns what follows a member's header.
func skipHeader(src []byte) (rest []byte, ok bool) {
	const magic, fixedBytes = "\x1f\x8b\x08", 10
	const hasCRC, hasExtra, hasName, hasComment, reserved = 2, 4, 8, 16, 0xe0
	if len(src) < fixedBytes || string(src[:len(magic)]) != magic || src[3]&reserved != 0 {
		return nil, false
	}
	flags, rest := src[3], src[fixedBytes:]
	if flags&hasExtra != 0 {
		if len(rest) < 2 || len(rest)-2 < int(binary.LittleEndian.Uint16(rest)) {
			return nil, false
		}
		rest = rest[2:][binary.LittleEndian.Uint16(rest):]
	}
	for _, text := range [...]byte{hasName, hasComment} {
		if flags&text != 0 {
			if _, rest, ok = bytes.Cut(rest, []byte{0}); !ok {
				return nil, false
			}
		}
	}
	if flags&hasCRC != 0 {
		sum := crc32.ChecksumIEEE(src[:len(src)-len(rest)])
		if len(rest) < 2 || uint16(sum) != binary.LittleEndian.Uint16(rest) {
			return nil, false
		}
		rest = rest[2:]
	}
	return rest, true
}
