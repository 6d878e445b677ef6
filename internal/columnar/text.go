package columnar

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
)

// TextBuffers returns the buffers of a string or binary array that has rows. Row i is data[offsets[i]:offsets[i+1]].
func TextBuffers(values arrow.Array) (offsets []int32, data []byte) {
	buffers := values.Data().Buffers()
	if buffers[2] != nil {
		data = buffers[2].Bytes()
	}
	return view[int32](buffers[1].Bytes())[values.Data().Offset():][:values.Len()+1], data
}

// ValidText reports whether each row is valid UTF-8.
func ValidText(offsets []int32, data []byte) bool {
	end := offsets[len(offsets)-1]
	if IsASCII(data[offsets[0]:end]) {
		return true
	}
	valid := utf8.Valid(data[offsets[0]:end])
	for _, start := range offsets {
		valid = valid && (start == end || utf8.RuneStart(data[start]))
	}
	return valid
}

// IsASCII reports whether no byte has its top bit set.
func IsASCII(text []byte) bool {
	word := binary.LittleEndian.Uint64
	for ; len(text) >= 32; text = text[32:] {
		if (word(text)|word(text[8:])|word(text[16:])|word(text[24:]))&0x8080808080808080 != 0 {
			return false
		}
	}
	var all byte
	for _, b := range text {
		all |= b
	}
	return all < utf8.RuneSelf
}
