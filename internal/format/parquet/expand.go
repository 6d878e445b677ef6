package parquet

import (
	"encoding/binary"
	"math"

	"hudiflight/internal/fault"
)

// Sinks read only PLAIN values and dictionary indices. This file rewrites the
// rarer encodings as PLAIN, a page at a time.

var (
	errDelta       = fault.Corrupt("the delta-encoded values are malformed")
	errPageTooLong = fault.Limit("a page holds more than 2 GiB of values")
)

// expand rewrites src, which holds at most limit values of e, into dst.
func expand(dst *buffer, src []byte, enc encoding, e *element, limit int) error {
	dst.resize(0)
	in := cursor{rest: src}
	switch {
	case len(src) == 0:
		return nil
	case enc == encodingDelta && e.physical == typeInt32:
		return expandDelta[int32](dst, &in, limit)
	case enc == encodingDelta && e.physical == typeInt64:
		return expandDelta[int64](dst, &in, limit)
	case enc == encodingDeltaLength && e.physical == typeByteArray, enc == encodingDeltaBytes && e.isBytes():
		return expandDeltaBytes(dst, &in, enc == encodingDeltaBytes, e.width(), limit)
	case enc == encodingStreamSplit && e.width() > 0:
		return expandStreamSplit(dst, src, e.width())
	}
	return fault.Unsupported("encoding %d is not supported for physical type %d", enc, e.physical)
}

// expandStreamSplit decodes BYTE_STREAM_SPLIT: the first byte of every value,
// then the second of every value, and so on.
func expandStreamSplit(dst *buffer, src []byte, width int) error {
	if len(src)%width != 0 {
		return fault.Corrupt("%d bytes do not split into %d streams", len(src), width)
	}
	out, n := dst.resize(len(src)), len(src)/width
	for stream := range width {
		for i, b := range src[stream*n:][:n] {
			out[i*width+stream] = b
		}
	}
	return nil
}

// expandDelta decodes DELTA_BINARY_PACKED.
//
//	header  values per block, miniblocks per block, values in all: varints
//	        the first value: zigzag
//	block   the least delta: zigzag
//	        each miniblock's bit width: a byte
//	        each miniblock's deltas above the least, packed
//
// The last miniblock in use is padded; those after it have only their widths.
func expandDelta[T int32 | int64](dst *buffer, in *cursor, limit int) error {
	perBlock, miniblocks, left, value := in.uvarint(), in.uvarint(), in.uvarint(), T(in.zigzag())
	if in.failed || left > uint64(limit) || perBlock > math.MaxInt32 || miniblocks == 0 ||
		miniblocks > perBlock || perBlock%(8*miniblocks) != 0 {
		return errDelta
	}
	if left*uint64(sizeOf[T]()) > math.MaxInt32 {
		return errPageTooLong
	}
	if left > 0 {
		view[T](dst.extend(sizeOf[T]()))[0] = value
		left--
	}
	perMiniblock := perBlock / miniblocks
	for left > 0 && !in.failed {
		least := T(in.zigzag())
		for _, width := range in.take(miniblocks) {
			if left == 0 {
				break
			}
			packed := in.take(perMiniblock / 8 * uint64(width))
			if in.failed || width > 64 {
				return errDelta
			}
			out := view[T](dst.extend(int(min(left, perMiniblock)) * sizeOf[T]()))
			mask := uint64(1)<<width - 1
			for i := range out {
				bit := uint(i) * uint(width)
				delta := word(packed, bit/8) >> (bit % 8)
				if width > 56 {
					delta |= word(packed, bit/8+8) << (64 - bit%8)
				}
				value += least + T(delta&mask)
				out[i] = value
			}
			left -= uint64(len(out))
		}
	}
	if in.failed {
		return errDelta
	}
	return nil
}

// expandDeltaBytes decodes DELTA_LENGTH_BYTE_ARRAY: delta-encoded lengths, then the values' bytes.
// With shared set it decodes DELTA_BYTE_ARRAY. That starts with the length of the prefix that each
// value shares with the one before, and then holds only the suffixes. width is the length of every
// value, or 0 if lengths vary.
func expandDeltaBytes(dst *buffer, in *cursor, shared bool, width, limit int) error {
	var prefixBuf, suffixBuf buffer
	defer prefixBuf.release()
	defer suffixBuf.release()
	if shared {
		if err := expandDelta[int32](&prefixBuf, in, limit); err != nil {
			return err
		}
	}
	if err := expandDelta[int32](&suffixBuf, in, limit); err != nil {
		return err
	}
	if !shared {
		clear(prefixBuf.resize(len(suffixBuf.bytes)))
	}
	prefixes, suffixes := view[uint32](prefixBuf.bytes), view[uint32](suffixBuf.bytes)
	if len(prefixes) != len(suffixes) {
		return errDelta
	}
	var previous []byte
	for i, prefix := range prefixes {
		suffix := in.take(uint64(suffixes[i]))
		size := int(prefix) + len(suffix)
		if in.failed || int(prefix) > len(previous) || width > 0 && size != width {
			return errDelta
		}
		if len(dst.bytes)+size > math.MaxInt32 {
			return errPageTooLong
		}
		// Extending may move the bytes, so the previous value is found by position.
		from := len(dst.bytes) - len(previous)
		if width == 0 {
			binary.LittleEndian.PutUint32(dst.extend(4), uint32(size))
		}
		previous = dst.extend(size)
		copy(previous[:prefix], dst.bytes[from:])
		copy(previous[prefix:], suffix)
	}
	return nil
}
