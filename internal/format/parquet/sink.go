package parquet

import (
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

var (
	errFewValues = fault.Corrupt("the page has too few values")
	errBadIndex  = fault.Corrupt("a dictionary index is out of range")
	errDecimal   = fault.Corrupt("a decimal does not fit in 16 bytes")
)

// A sink collects the values of one leaf in Arrow buffers. Between begin and finish it is given the
// values that are not null, at most blockSize at a time.
type sink interface {
	// setDictionary takes over a page of n PLAIN values, even when it fails.
	setDictionary(page buffer, n int) error

	begin(b *batch)
	// plain appends the selected ones of the first n PLAIN values of src, which
	// has slack, and returns what follows the n.
	plain(src []byte, n int, sel selection) (rest []byte, err error)
	// gather appends values of the dictionary.
	gather(indices []uint32) error
	// repeat appends one value of the dictionary n times.
	repeat(index uint32, n int) error
	// finish spreads the values out to leave room for nulls. It hands over the array's buffers
	// after the validity bitmap: second holds values or offsets, and third the data of byte arrays.
	finish(s slots) (second, third *memory.Buffer, err error)

	release()
}

// slots describes the positions of an array: how many there are, and which are null.
type slots struct {
	n, nulls int
	valid    *memory.Buffer // nil when there are no nulls
}

func (f *Footer) newSink(n *node) sink {
	e, width := n.element, n.element.width()
	switch kind := e.annotation.kind; {
	case f.inLegacyCalendar(e):
		return f.rebasingSink(n)
	case kind == kindDecimal && e.physical == typeByteArray:
		return new(varDecimalSink)
	case kind == kindDecimal && e.physical == typeFixedLenByteArray:
		return &fixedSink[decimal128.Num]{width: width, decode: decodeBigEndianDecimals}
	case kind == kindDecimal && e.physical == typeInt32:
		return &fixedSink[decimal128.Num]{width: width, decode: decodeIntDecimals[int32]}
	case kind == kindDecimal:
		return &fixedSink[decimal128.Num]{width: width, decode: decodeIntDecimals[int64]}
	case kind == kindWideUnsigned:
		return &fixedSink[int64]{width: width, decode: decodeUint32s}
	case e.isBytes():
		return &bytesSink{width: width}
	case e.physical == typeBoolean:
		return &boolSink{fixedSink[uint8]{dictionary: []uint8{0, 1}}}
	case e.physical == typeInt96:
		return &fixedSink[int64]{width: width, decode: decodeInt96s}
	case width == 4:
		return &fixedSink[uint32]{width: width, decode: decodeSame[uint32]}
	}
	return &fixedSink[uint64]{width: width, decode: decodeSame[uint64]}
}
