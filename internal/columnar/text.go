package columnar

import (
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
	valid := utf8.Valid(data[offsets[0]:end])
	for _, start := range offsets {
		valid = valid && (start == end || utf8.RuneStart(data[start]))
	}
	return valid
}
