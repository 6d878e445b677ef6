package orc

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is an encoded Protocol Buffers message, whose fields are found by number. It shares the
// flag malformed with the messages around and inside it, so callers check that once.
type message struct {
	bytes     []byte
	malformed *bool
}

// A field holds a number or, if it is length-delimited, bytes.
type field struct {
	message
	number  uint64
	present bool
}

func newMessage(b []byte) message { return message{b, new(bool)} }

// all yields each occurrence of a field.
func (m message) all(wanted protowire.Number) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := m.bytes; len(rest) > 0; {
			id, typ, size := protowire.ConsumeField(rest)
			if size < 0 {
				*m.malformed = true
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			value := rest[tagSize:size]
			if rest = rest[size:]; id != wanted {
				continue
			}
			f := field{message: message{malformed: m.malformed}, present: true}
			switch typ {
			case protowire.VarintType:
				f.number, _ = protowire.ConsumeVarint(value)
			case protowire.Fixed64Type:
				f.number, _ = protowire.ConsumeFixed64(value)
			case protowire.BytesType:
				f.bytes, _ = protowire.ConsumeBytes(value)
			}
			if !yield(f) {
				return
			}
		}
	}
}

// get returns a field, which is zero or empty if absent.
func (m message) get(id protowire.Number) field {
	last := field{message: message{malformed: m.malformed}}
	for f := range m.all(id) {
		last = f
	}
	return last
}

// numbers returns a repeated integer field, packed or not.
func (m message) numbers(id protowire.Number) (numbers []uint64) {
	for f := range m.all(id) {
		if f.bytes == nil {
			numbers = append(numbers, f.number)
		}
		for rest := f.bytes; len(rest) > 0; {
			n, size := protowire.ConsumeVarint(rest)
			if size < 0 {
				*m.malformed = true
				return nil
			}
			numbers, rest = append(numbers, n), rest[size:]
		}
	}
	return numbers
}
