package parquet

import "encoding/binary"

// The types of Thrift's compact protocol.
const (
	thriftNone = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

// maxThriftDepth is far more nesting than any Parquet structure has.
const maxThriftDepth = 32

// A cursor consumes bytes. After its first failure it yields only zeros, so a
// caller checks failed once, at the end.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) fail() { c.rest, c.failed = nil, true }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.fail()
		return nil
	}
	b := c.rest[:n]
	c.rest = c.rest[n:]
	return b
}

func (c *cursor) byte() byte {
	if b := c.take(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

// prefixed consumes a 4-byte little-endian length and that many bytes.
func (c *cursor) prefixed() []byte {
	if b := c.take(4); len(b) == 4 {
		return c.take(uint64(binary.LittleEndian.Uint32(b)))
	}
	return nil
}

func (c *cursor) uvarint() uint64 {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[n:]
	return v
}

func (c *cursor) zigzag() int64 {
	v := c.uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// A thrift decodes the compact protocol, in which Parquet writes its metadata.
//
//	struct   fields, then a zero byte
//	field    a byte (id minus the previous id)<<4 | type, then the value; with a
//	         difference of 0 the id follows as an integer. A bool is its type alone.
//	list     a byte length<<4 | type, then the values; with a length of 15 the
//	         real one follows as a varint. A bool takes one byte.
//	integer  zigzag varint
//	binary   varint length, then the bytes
//
// Range over fields or elements, and call the method of the expected type for
// each value of interest. The others are skipped.
type thrift struct {
	cursor
	pending byte // the type of the value at the cursor; thriftNone once consumed
	depth   int
}

func newThrift(b []byte) *thrift {
	return &thrift{cursor: cursor{rest: b}, pending: thriftStruct}
}

// expect claims the pending value, whose type must lie between first and last.
func (t *thrift) expect(first, last byte) {
	if t.pending < first || t.pending > last || t.depth > maxThriftDepth {
		t.fail()
	}
	t.pending = thriftNone
}

// fields yields the id of each field of a struct.
func (t *thrift) fields(yield func(id int) bool) {
	t.expect(thriftStruct, thriftStruct)
	t.depth++
	id := 0
	for head := t.byte(); head != 0; head = t.byte() {
		if id += int(head >> 4); head>>4 == 0 {
			id = int(t.zigzag())
		}
		t.pending = head & 15
		if !yield(id) {
			return
		}
		t.skip()
	}
	t.depth--
}

// elements yields the index of each element of a list.
func (t *thrift) elements(yield func(i int) bool) {
	t.expect(thriftList, thriftSet)
	head := t.byte()
	n := uint64(head >> 4)
	if n == 15 {
		n = t.uvarint()
	}
	t.depth++
	for i := 0; uint64(i) < n && !t.failed; i++ {
		t.beginElement(head & 15)
		if !yield(i) {
			return
		}
		t.skip()
	}
	t.depth--
}

func (t *thrift) beginElement(typ byte) {
	t.pending = typ
	switch typ {
	case thriftNone:
		t.fail()
	case thriftTrue, thriftFalse:
		t.pending = thriftFalse
		if t.byte() == thriftTrue {
			t.pending = thriftTrue
		}
	}
}

func (t *thrift) bool() bool {
	v := t.pending == thriftTrue
	t.expect(thriftTrue, thriftFalse)
	return v
}

func (t *thrift) int64() int64 {
	t.expect(thriftI16, thriftI64)
	return t.zigzag()
}

func (t *thrift) int32() int32 {
	v := t.int64()
	if v != int64(int32(v)) {
		t.fail()
		return 0
	}
	return int32(v)
}

// size reads an i32 that must not be negative.
func (t *thrift) size() int {
	v := t.int32()
	if v < 0 {
		t.fail()
		return 0
	}
	return int(v)
}

func (t *thrift) string() string { return string(t.binary()) }

// binary returns bytes of the input, not a copy.
func (t *thrift) binary() []byte {
	t.expect(thriftBinary, thriftBinary)
	return t.take(t.uvarint())
}

// encodedList consumes a list, and returns the bytes of the input that hold it.
func (t *thrift) encodedList() []byte {
	start := t.rest
	t.elements(func(int) bool { return true })
	return start[:len(start)-len(t.rest)]
}

// union returns the id of the one field that a union has set.
func (t *thrift) union() (set int) {
	for id := range t.fields {
		set = id
	}
	return set
}

// skip consumes the pending value, if there is one.
func (t *thrift) skip() {
	switch t.pending {
	case thriftNone, thriftTrue, thriftFalse:
	case thriftByte:
		t.take(1)
	case thriftI16, thriftI32, thriftI64:
		t.uvarint()
	case thriftDouble:
		t.take(8)
	case thriftBinary:
		t.take(t.uvarint())
	case thriftList, thriftSet:
		t.elements(func(int) bool { return true })
	case thriftStruct:
		t.fields(func(int) bool { return true })
	default: // Parquet has no maps.
		t.fail()
	}
	t.pending = thriftNone
}
