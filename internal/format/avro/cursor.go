package avro

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/fault"
)

// A Cursor reads Avro's binary encoding. After the first error it returns zero
// values, so callers check [Cursor.Err] once, at the end.
//
// Integers are zigzag varints; floats are little-endian; bytes and strings are a
// length and the bytes; a union is a branch's index and its value; arrays and
// maps are blocks, each a count and the items, ending with an empty one.
type Cursor struct {
	rest []byte
	err  error
}

// NewCursor returns a cursor at the start of data.
func NewCursor(data []byte) *Cursor { return &Cursor{rest: data} }

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// Len returns how many bytes are left.
func (c *Cursor) Len() int { return len(c.rest) }

func (c *Cursor) fail(problem string) {
	if c.rest = nil; c.err == nil {
		c.err = fault.Corrupt("bad Avro record: %s", problem)
	}
}

// Long reads an int or a long.
func (c *Cursor) Long() int64 {
	if len(c.rest) > 0 && c.rest[0] < 0x80 {
		b := int64(c.rest[0])
		c.rest = c.rest[1:]
		return b>>1 ^ -(b & 1)
	}
	value, n := binary.Varint(c.rest)
	if n <= 0 {
		c.fail("an integer is cut short")
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

// Index reads a union's branch or an enum's symbol, out of count.
func (c *Cursor) Index(count int) int {
	index := c.Long()
	if index < 0 || index >= int64(count) {
		c.fail("a branch or symbol is out of range")
		return 0
	}
	return int(index)
}

func (c *Cursor) take(n int64) []byte {
	if n < 0 || n > int64(len(c.rest)) {
		c.fail("a value overruns the record")
		return nil
	}
	value := c.rest[:n]
	c.rest = c.rest[n:]
	return value
}

// Bytes reads bytes or a string. The result shares the cursor's memory.
func (c *Cursor) Bytes() []byte { return c.take(c.Long()) }

// Bool reads a boolean.
func (c *Cursor) Bool() bool {
	b := c.take(1)
	return len(b) == 1 && b[0] == 1
}

// Float reads a float.
func (c *Cursor) Float() float32 {
	if b := c.take(4); len(b) == 4 {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

// Double reads a double.
func (c *Cursor) Double() float64 {
	if b := c.take(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Items calls read once for each item of an array or a map.
func (c *Cursor) Items(read func()) {
	for count := c.Long(); count != 0; count = c.Long() {
		if count < 0 {
			count = -count
			c.Long() // The block's size in bytes.
		}
		for ; count != 0 && c.err == nil; count-- {
			before := len(c.rest)
			if read(); len(c.rest) == before {
				c.fail("an array's items take no space") // Otherwise a damaged count could loop almost forever.
			}
		}
	}
}

// decimal converts a big-endian two's complement integer.
func (c *Cursor) decimal(b []byte) decimal128.Num {
	var high, low uint64
	if len(b) > 0 && b[0] >= 0x80 {
		high, low = math.MaxUint64, math.MaxUint64
	}
	sign := byte(high)
	for i, next := range b {
		if len(b)-i > 16 && next != sign {
			c.fail("a decimal has more than 38 digits")
		}
		high, low = high<<8|low>>56, low<<8|uint64(next)
	}
	return decimal128.New(int64(high), low)
}
