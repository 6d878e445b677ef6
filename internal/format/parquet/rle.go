package parquet

import (
	"encoding/binary"
	"math"
)

// An rleDecoder decodes the RLE/bit-packing hybrid encoding of levels, dictionary indices and
// booleans: runs of values that are width bits wide. A run begins with a varint.
//
//	n<<1      n copies of one value, which follows in whole bytes, little-endian
//	n<<1 | 1  8n values, packed from the lowest bit of each byte up
//
// At width 3, the bytes 06 05 03 88 C6 FA are 5 5 5 0 1 2 3 4 5 6 7.
//
// Methods report false when the runs are malformed or end too soon.
type rleDecoder struct {
	runs  []byte // those not yet begun; they have slack
	width uint   // at most 32

	left   int    // values in the current run
	value  uint32 // of a repeated run
	packed []byte // of a packed run; nil in a repeated one
	at     int    // the index in packed of the next value
}

// ready begins a run, if the current one is used up.
func (h *rleDecoder) ready() bool { return h.left > 0 || h.nextRun() }

func (h *rleDecoder) nextRun() bool {
	for h.left == 0 {
		head, n := binary.Uvarint(h.runs)
		if n <= 0 || head > math.MaxUint32 {
			return false
		}
		rest, count := h.runs[n:], int(head>>1)
		h.packed, h.at, h.value = nil, 0, 0
		switch {
		case head&1 == 0:
			size := int(h.width+7) / 8
			if size > len(rest) {
				return false
			}
			h.value = binary.LittleEndian.Uint32(rest[:4]) & uint32(1<<(8*size)-1)
			if uint64(h.value)>>h.width != 0 {
				return false
			}
			h.left, h.runs = count, rest[size:]
		case count*int(h.width) <= len(rest):
			size := count * int(h.width)
			h.left, h.packed, h.runs = 8*count, rest[:size], rest[size:]
		default: // Some writers leave out the padding of the last run.
			h.left, h.packed, h.runs = 8*len(rest)/int(h.width), rest, nil
		}
	}
	return true
}

func (h *rleDecoder) consume(n int) {
	h.left -= n
	h.at += n
}

// constant reports whether the next n values all lie in one repeated run, and returns that run's
// value. It does not consume them.
func (h *rleDecoder) constant(n int) (uint32, bool) {
	ok := h.ready() && h.packed == nil && h.left >= n
	return h.value, ok
}

// readRLE fills dst with the next values.
func readRLE[T uint8 | uint32](h *rleDecoder, dst []T) bool {
	for len(dst) > 0 {
		if !h.ready() {
			return false
		}
		n := min(len(dst), h.left)
		if h.packed == nil {
			fill(dst[:n], T(h.value))
		} else {
			unpack(dst[:n], h.packed, h.at, h.width)
		}
		h.consume(n)
		dst = dst[n:]
	}
	return true
}

// pick consumes n values, and puts the selected ones at the front of dst, which
// has room for n.
func (h *rleDecoder) pick(dst []uint32, n int, sel selection) bool {
	// Unpacking a value with its neighbours costs a fraction of finding it alone.
	if sel.count(n) > n/2 {
		ok := readRLE(h, dst[:n])
		for i, at := range sel {
			dst[i] = dst[at]
		}
		return ok
	}
	for from, i := 0, 0; from < n; {
		if !h.ready() {
			return false
		}
		to := min(n, from+h.left)
		for ; i < len(sel) && int(sel[i]) < to; i++ {
			dst[i] = h.value
			if h.packed != nil {
				dst[i] = unpackOne(h.packed, h.at+int(sel[i])-from, h.width)
			}
		}
		h.consume(to - from)
		from = to
	}
	return true
}

// word loads the 8 bytes at b[at:], which may reach into b's slack.
func word(b []byte, at uint) uint64 { return binary.LittleEndian.Uint64(b[at : at+8]) }

func unpackOne(src []byte, i int, width uint) uint32 {
	bit := uint(i) * width
	return uint32(word(src, bit/8) >> (bit % 8) & (1<<(width&63) - 1))
}

// unpack fills dst with the packed values of src from the index first on.
func unpack[T uint8 | uint32](dst []T, src []byte, first int, width uint) {
	for ; len(dst) > 0 && first%8 != 0; dst, first = dst[1:], first+1 {
		dst[0] = T(unpackOne(src, first, width))
	}
	// Eight values fill width bytes, and up to width 16 four of them fit a word.
	if width <= 16 {
		w, mask := width&31, uint64(1)<<width-1
		for at := uint(first) / 8 * w; len(dst) >= 8; dst, first, at = dst[8:], first+8, at+w {
			a, b := word(src, at), word(src, at+w/2)>>(w%2*4)
			dst[0], dst[4] = T(a&mask), T(b&mask)
			a, b = a>>w, b>>w
			dst[1], dst[5] = T(a&mask), T(b&mask)
			a, b = a>>w, b>>w
			dst[2], dst[6] = T(a&mask), T(b&mask)
			a, b = a>>w, b>>w
			dst[3], dst[7] = T(a&mask), T(b&mask)
		}
	}
	for i := range dst {
		dst[i] = T(unpackOne(src, first+i, width))
	}
}
