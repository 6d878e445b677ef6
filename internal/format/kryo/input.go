package kryo

import (
	"unicode/utf16"

	"hudiflight/internal/fault"
)

// input reads Kryo's scalars. After its first failure, which it keeps in err,
// it yields zeros.
type input struct {
	data   []byte
	offset int
	err    error
}

func (in *input) corrupt(format string, args ...any) {
	if in.err == nil {
		in.err = fault.Corrupt("Kryo data is damaged at offset %d: "+format, append([]any{in.offset}, args...)...)
	}
}

func (in *input) remaining() int { return len(in.data) - in.offset }

// has reports whether n more bytes can be read, and fails if not.
func (in *input) has(n int) bool {
	if n < 0 || n > in.remaining() {
		in.corrupt("%d bytes are needed and %d remain", n, in.remaining())
	}
	return in.err == nil
}

func (in *input) take(n int) []byte {
	if !in.has(n) {
		return nil
	}
	in.offset += n
	return in.data[in.offset-n : in.offset]
}

func (in *input) byte() byte { return byte(in.fixed(1)) }

// fixed reads a big-endian integer of the given number of bytes.
func (in *input) fixed(width int) (n uint64) {
	for _, b := range in.take(width) {
		n = n<<8 | uint64(b)
	}
	return n
}

// uvarlong reads seven bits a byte, lowest first, while the top bit is set.
// Unlike in protobuf, a ninth byte is the last and gives all its eight bits.
func (in *input) uvarlong() (n uint64) {
	for shift := 0; shift < 56; shift += 7 {
		b := in.byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	return n | uint64(in.byte())<<56
}

// uvarint reads a count or an id.
func (in *input) uvarint() int {
	n := in.uvarlong()
	if n >= 1<<31 {
		in.corrupt("%d is too large for a count", n)
		return 0
	}
	return int(n)
}

// varlong reads a zigzag-coded integer.
func (in *input) varlong() int64 {
	n := in.uvarlong()
	return int64(n>>1) ^ -int64(n&1)
}

func (in *input) varint() int32 {
	n := in.varlong()
	if int64(int32(n)) != n {
		in.corrupt("%d is too large for an int", n)
	}
	return int32(n)
}

// bytes reads an array: its length plus one, then its bytes.
func (in *input) bytes() []byte { return in.take(in.uvarint() - 1) }

// string reads either of two forms, told apart by the first byte's top bit:
//
//	6b 65 f9     "key": ASCII, with the top bit set on the last byte
//	82 c3 a9     "é": the number of UTF-16 units plus one, then each as UTF-8
//
// In the count's first byte, 0x40 says that a varint holds the higher bits.
func (in *input) string() string {
	start := in.offset
	first := in.byte()
	if first < 0x80 {
		return in.ascii(start)
	}
	count := int(first & 0x3f)
	if first&0x40 != 0 {
		count |= in.uvarint() << 6
	}
	if !in.has(count - 1) {
		return ""
	}
	units := make([]uint16, count-1)
	for i := range units {
		units[i] = in.utf16Unit()
	}
	return string(utf16.Decode(units))
}

func (in *input) ascii(start int) string {
	for in.err == nil {
		if last := in.byte(); last >= 0x80 {
			return string(in.data[start:in.offset-1]) + string(rune(last&0x7f))
		}
	}
	return ""
}

// utf16Unit cannot use package utf8, which rejects the halves of a surrogate pair.
func (in *input) utf16Unit() uint16 {
	next := func() uint16 { return uint16(in.byte() & 0x3f) }
	switch b := uint16(in.byte()); {
	case b < 0x80:
		return b
	case b>>5 == 0b110:
		return b&0x1f<<6 | next()
	case b>>4 == 0b1110:
		return b&0x0f<<12 | next()<<6 | next()
	default:
		in.corrupt("malformed string")
		return 0
	}
}
