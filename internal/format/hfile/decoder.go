package hfile

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

var (
	errOverrun = errors.New("a length overruns its block")
	errVarint  = errors.New("malformed variable-length integer")
)

// decoder consumes a byte slice. After its first failure, which it keeps in
// err, it is empty and yields zeros.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.rest, d.err = nil, err
	}
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail(errOverrun)
		return nil
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

// uint reads a big-endian integer of the given number of bytes.
func (d *decoder) uint(width uint64) (n uint64) {
	for _, b := range d.take(width) {
		n = n<<8 | uint64(b)
	}
	return n
}

// vlong reads a non-negative Hadoop varint. A first byte below 0x80 is the
// value; 0x8f to 0x88 announce one to eight bytes. So 300 is 8e 01 2c.
func (d *decoder) vlong() uint64 {
	switch first := d.uint(1); {
	case first < 0x80:
		return first
	case first >= 0x88 && first <= 0x8f:
		return d.uint(0x90 - first)
	default:
		d.fail(errVarint)
		return 0
	}
}

// uvarint reads a protobuf varint.
func (d *decoder) uvarint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail(errVarint)
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// key reads an HBase key of n bytes: u16 row length, row, and then a family,
// qualifier, timestamp and type, which Hudi does not use.
func (d *decoder) key(n uint64) []byte {
	key := d.take(n)
	if len(key) < 2 || int(binary.BigEndian.Uint16(key)) > len(key)-2 {
		d.fail(errors.New("a row overruns its key"))
		return nil
	}
	return key
}

// fields calls visit with each field of a protobuf message: with n if it is a
// varint, with data if it is length-prefixed. A malformed message fails d.
func (d *decoder) fields(message []byte, visit func(field protowire.Number, n uint64, data []byte)) {
	for len(message) > 0 {
		field, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			d.fail(protowire.ParseError(size))
			return
		}
		_, _, tagSize := protowire.ConsumeTag(message)
		switch kind {
		case protowire.VarintType:
			n, _ := protowire.ConsumeVarint(message[tagSize:])
			visit(field, n, nil)
		case protowire.BytesType:
			data, _ := protowire.ConsumeBytes(message[tagSize:])
			visit(field, 0, data)
		}
		message = message[size:]
	}
}
