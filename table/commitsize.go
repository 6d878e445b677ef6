package table

import (
	"slices"
	"strings"
	"unsafe"
)

// mapEntryBytes is about what an entry of a map takes, apart from the text and elements that it points to.
const mapEntryBytes = 80

// compact shrinks a commit that has just been decoded, and returns about how many bytes it then
// takes. A write's other strings mostly repeat its path or the previous write, and can share those.
func (c *Commit) compact() int64 {
	size := int64(unsafe.Sizeof(*c)) + instantBytes
	var previousCommit string
	for partition, writes := range c.Writes {
		if cap(writes) > len(writes) {
			writes = slices.Clone(writes)
			c.Writes[partition] = writes
		}
		size += mapEntryBytes + textBytes(partition) + int64(cap(writes))*int64(unsafe.Sizeof(Write{}))
		for i := range writes {
			w := &writes[i]
			size += textBytes(w.Path) + textBytes(w.BaseFile) + share(&w.FileID, w.Path) + share(&w.PreviousCommit, previousCommit)
			if previousCommit = w.PreviousCommit; w.MinEventTime != nil {
				size += 16
			}
		}
	}
	for partition, groups := range c.Replaced {
		size += mapEntryBytes + textBytes(partition) + int64(cap(groups))*int64(unsafe.Sizeof(""))
		for _, id := range groups {
			size += textBytes(id)
		}
	}
	for key, value := range c.Extra {
		size += mapEntryBytes + textBytes(key) + textBytes(value)
	}
	return size
}

// share makes text point into other, if other contains it. It returns the bytes that text still
// takes of its own.
func share(text *string, other string) int64 {
	at := strings.Index(other, *text)
	if at < 0 {
		return textBytes(*text)
	}
	*text = other[at : at+len(*text)]
	return 0
}

// textBytes rounds a string's length up, about as the allocator does.
func textBytes(text string) int64 { return int64(len(text)+15) &^ 15 }
