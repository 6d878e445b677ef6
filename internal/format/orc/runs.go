package orc

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/internal/fault"
)

const (
	minRepeat = 3
	maxRun    = 512
)

// byteRuns decodes run-length encoded bytes. A header h below 128 repeats the
// next byte h+3 times; any other is followed by 256-h literal bytes.
type byteRuns struct {
	in      *stream
	left    int
	literal bool
	value   byte
}

func (r *byteRuns) next() byte {
	if r.left == 0 {
		header := int(r.in.byte())
		if r.literal = header >= 128; r.literal {
			r.left = 256 - header
		} else {
			r.left, r.value = header+minRepeat, r.in.byte()
		}
	}
	if r.left--; r.literal {
		return r.in.byte()
	}
	return r.value
}

// bitRuns decodes booleans, which are the bits of byteRuns from the highest down.
type bitRuns struct {
	bytes      byteRuns
	bits, mask byte
}

func (r *bitRuns) next() bool {
	if r.mask >>= 1; r.mask == 0 {
		r.bits, r.mask = r.bytes.next(), 0x80
	}
	return r.bits&r.mask != 0
}

// intRuns decodes run-length encoded integers, a run at a time.
type intRuns struct {
	in         *stream
	signed, v2 bool
	run        []int64 // what is left of the current run
	buffer     [maxRun]int64
}

func (r *intRuns) next() int64 {
	if len(r.run) == 0 {
		r.nextRun()
	}
	v := r.run[0]
	r.run = r.run[1:]
	return v
}

func (r *intRuns) nextRun() {
	header := int(r.in.byte())
	if !r.v2 {
		r.version1(header)
		return
	}
	const shortRepeat, direct, patchedBase, delta = 0, 1, 2, 3
	if header>>6 == shortRepeat {
		r.run = r.buffer[:header&7+minRepeat]
		r.steps(r.decode(r.in.bigEndian(header>>3+1)), 0)
		return
	}
	// The others start with 2 bits of encoding, 5 of width and 9 of length.
	width := widths[header>>1&31]
	r.run = r.buffer[:(header&1<<8|int(r.in.byte()))+1]
	switch header >> 6 {
	case direct:
		r.unpack(r.run, width)
		for i, v := range r.run {
			r.run[i] = r.decode(uint64(v))
		}
	case patchedBase:
		r.patched(width)
	case delta:
		r.deltas(width)
	}
}

// widths maps a 5-bit code to a number of bits.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

func (r *intRuns) decode(v uint64) int64 {
	if r.signed {
		return protowire.DecodeZigZag(v)
	}
	return int64(v)
}

// version1 is like byteRuns, but its values are varints and its repeats have a step.
func (r *intRuns) version1(header int) {
	if header < 128 {
		r.run = r.buffer[:header+minRepeat]
		step := int8(r.in.byte())
		r.steps(r.decode(r.in.varint()), int64(step))
		return
	}
	r.run = r.buffer[:256-header]
	for i := range r.run {
		r.run[i] = r.decode(r.in.varint())
	}
}

func (r *intRuns) steps(first, step int64) {
	for i := range r.run {
		r.run[i] = first + int64(i)*step
	}
}

// deltas reads a delta run: a first value, a first step, and the magnitudes of the other steps,
// which have the first step's sign. The narrowest width means that all steps are equal.
func (r *intRuns) deltas(width int) {
	first := r.decode(r.in.varint())
	step := protowire.DecodeZigZag(r.in.varint())
	if r.steps(first, step); width == widths[0] || len(r.run) <= 2 {
		return
	}
	r.unpack(r.run[2:], width)
	for i := 2; i < len(r.run); i++ {
		if step < 0 {
			r.run[i] = -r.run[i]
		}
		r.run[i] += r.run[i-1]
	}
}

// patched reads a patched-base run: a base as sign and magnitude, then the low bits of each value's
// distance from the base, then a patch for each outlier. A patch is the gap since the previous
// outlier and the high bits.
func (r *intRuns) patched(width int) {
	third, fourth := int(r.in.byte()), int(r.in.byte())
	baseBytes, patchWidth, gapWidth := third>>5+1, widths[third&31], fourth>>5+1
	stored, sign := r.in.bigEndian(baseBytes), uint64(1)<<(8*baseBytes-1)
	base := int64(stored &^ sign)
	if stored&sign != 0 {
		base = -base
	}
	r.unpack(r.run, width)

	code, _ := slices.BinarySearch(widths[:], patchWidth+gapWidth)
	if code == len(widths) {
		r.in.fail(fault.Corrupt("a patch has more than 64 bits"))
		return
	}
	patches := make([]int64, fourth&31)
	r.unpack(patches, widths[code])
	var at uint64
	for _, patch := range patches {
		if at += uint64(patch) >> patchWidth; at >= uint64(len(r.run)) {
			r.in.fail(fault.Corrupt("a patch lies outside its run"))
			return
		}
		r.run[at] |= patch & (1<<patchWidth - 1) << width
	}
	for i := range r.run {
		r.run[i] += base
	}
}

// unpack reads big-endian values of width bits, up to the end of a byte.
func (r *intRuns) unpack(dst []int64, width int) {
	var bits uint64 // Widths above 32 are whole bytes, so this never overflows.
	held, mask := 0, uint64(1)<<width-1
	for i := range dst {
		for ; held < width; held += 8 {
			bits = bits<<8 | uint64(r.in.byte())
		}
		held -= width
		dst[i] = int64(bits >> held & mask)
	}
}
