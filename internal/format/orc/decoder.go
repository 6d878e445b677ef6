package orc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/fault"
)

// blockSize is the most values decoded between checks for an error. A damaged count, larger than
// the streams hold, thus fails before much is allocated.
const blockSize = 1024

// elementBytes estimates what an element of a list or a map takes, apart from its strings.
const elementBytes = 8

var (
	errTooLarge = fault.Limit("the rows of one batch hold more than 2^31 bytes or elements")
	errRange    = fault.Corrupt("a value is out of its type's range")
)

// everyRow is the validity of a block whose parent has no nulls. It is never changed.
var everyRow = slices.Repeat([]bool{true}, blockSize)

// An appender decodes a value for each valid row, and appends the rows to its builder.
type appender func(valid []bool)

// A decoder reads one node into its builder.
type decoder struct {
	present *bitRuns // nil if it has no nulls of its own
	valid   []bool
	append  appender
	err     *error
}

func (s *stripeReader) decoder(n *node, b array.Builder) *decoder {
	d := &decoder{append: s.appender(n, b), err: s.err}
	if s.streams[streamID{uint64(n.id), streamPresent}].length > 0 {
		d.present = s.bits(n, streamPresent)
	}
	return d
}

func (d *decoder) read(n int) {
	for ; n > 0 && *d.err == nil; n -= blockSize {
		d.readUnder(everyRow[:min(n, blockSize)])
	}
}

// readUnder reads one row for each row of the parent, given which of those are valid. The file
// stores nothing for a row whose parent is null.
func (d *decoder) readUnder(parent []bool) {
	if d.present == nil {
		d.append(parent)
		return
	}
	d.valid = d.valid[:0]
	for _, stored := range parent {
		d.valid = append(d.valid, stored && d.present.next())
	}
	d.append(d.valid)
}

func (s *stripeReader) appender(n *node, b array.Builder) appender {
	switch n.kind {
	case kindBoolean:
		return values(b, s.bits(n, streamData).next)
	case kindByte:
		runs := byteRuns{in: s.open(n, streamData)}
		return values(b, func() int32 { return int32(int8(runs.next())) })
	case kindShort, kindInt:
		return values(b, narrow[int32](s.signed(n, streamData)))
	case kindDate:
		return values(b, narrow[arrow.Date32](s.signed(n, streamData)))
	case kindLong:
		return values(b, s.signed(n, streamData).next)
	case kindFloat:
		in := s.open(n, streamData)
		return values(b, func() float32 { return math.Float32frombits(bits.ReverseBytes32(uint32(in.bigEndian(4)))) })
	case kindDouble:
		in := s.open(n, streamData)
		return values(b, func() float64 { return math.Float64frombits(bits.ReverseBytes64(in.bigEndian(8))) })
	case kindDecimal:
		return values(b, s.decimals(n))
	case kindTimestamp, kindInstant:
		return values(b, s.timestamps(n))
	case kindBinary:
		return s.bytes(n, b.(*array.BinaryBuilder))
	case kindList:
		list := b.(*array.ListBuilder)
		return s.repeated(n, list.AppendValues, list.ValueBuilder())
	case kindMap:
		return s.maps(n, b.(*array.MapBuilder))
	case kindStruct:
		return s.structs(n, b.(*array.StructBuilder))
	case kindUnion:
		return s.unions(n, b.(*array.StructBuilder))
	}
	return s.bytes(n, b.(*array.StringBuilder).BinaryBuilder)
}

// values makes the appender of a type of fixed width.
func values[T any](b array.Builder, next func() T) appender {
	builder := b.(interface{ AppendValues([]T, []bool) })
	var decoded []T
	return func(valid []bool) {
		decoded = slices.Grow(decoded[:0], len(valid))[:len(valid)]
		clear(decoded)
		for i, ok := range valid {
			if ok {
				decoded[i] = next()
			}
		}
		builder.AppendValues(decoded, valid)
	}
}

func narrow[T ~int32](runs *intRuns) func() T {
	return func() T {
		v := runs.next()
		if int64(T(v)) != v {
			runs.in.fail(errRange)
		}
		return T(v)
	}
}

// length returns the next length, which must fit an Arrow offset once added to total.
func (r *intRuns) length(total int) int {
	switch n := uint64(r.next()); {
	case n > math.MaxInt32:
		r.in.fail(errRange)
	case int(n) > math.MaxInt32-total:
		r.in.fail(errTooLarge)
	default:
		return int(n)
	}
	return 0
}

func (s *stripeReader) bytes(n *node, b *array.BinaryBuilder) appender {
	open := s.directBytes
	if s.encoding(n).dictionary {
		open = s.dictionaryBytes
	}
	next := open(n)
	return func(valid []bool) {
		for _, ok := range valid {
			if !ok {
				b.AppendNull()
				continue
			}
			value := next()
			if s.batch.skipping {
				value = nil
			} else if !s.spend(len(value), len(value)) {
				return
			} else if len(value) > math.MaxInt32-b.DataLen() {
				s.fail(errTooLarge)
				return
			}
			b.Append(value)
		}
	}
}

func (s *stripeReader) directBytes(n *node) func() []byte {
	data, lengths := s.open(n, streamData), s.unsigned(n, streamLength)
	var value []byte
	return func() []byte {
		value = data.append(value[:0], lengths.length(0))
		return value
	}
}

func (s *stripeReader) dictionaryBytes(n *node) func() []byte {
	data, lengths, indices := s.open(n, streamDictionary), s.unsigned(n, streamLength), s.unsigned(n, streamData)
	var entries []byte
	offsets := []int32{0}
	for left := s.encoding(n).entries; left > 0 && *s.err == nil; left-- {
		entries = data.append(entries, lengths.length(len(entries)))
		// Entries are distinct, so at most one is empty.
		if offsets = append(offsets, int32(len(entries))); len(offsets)-2 > len(entries) {
			s.fail(fault.Corrupt("a dictionary repeats an entry"))
		}
	}
	return func() []byte {
		i := uint64(indices.next())
		if i >= uint64(len(offsets)-1) {
			s.fail(fault.Corrupt("a value lies outside its dictionary"))
			return nil
		}
		return entries[offsets[i]:offsets[i+1]]
	}
}

// repeated makes the appender of a list or a map, whose children go to elements.
func (s *stripeReader) repeated(n *node, appendRows func(offsets []int32, valid []bool), elements ...array.Builder) appender {
	lengths := s.unsigned(n, streamLength)
	children := s.children(n, func(i int) array.Builder { return elements[i] })
	var offsets []int32
	return func(valid []bool) {
		first := elements[0].Len()
		end := first
		offsets = offsets[:0]
		for _, ok := range valid {
			if offsets = append(offsets, int32(end)); ok {
				end += lengths.length(end)
			}
		}
		if !s.spend(elementBytes*(end-first), 0) {
			return
		}
		appendRows(offsets, valid)
		for _, child := range children {
			child.read(end - first)
		}
	}
}

func (s *stripeReader) maps(n *node, b *array.MapBuilder) appender {
	appendMaps := s.repeated(n, b.AppendValues, b.KeyBuilder(), b.ItemBuilder())
	return func(valid []bool) {
		if appendMaps(valid); b.KeyBuilder().NullN() > 0 {
			s.fail(fault.Unsupported("a map has a null key"))
		}
	}
}

func (s *stripeReader) children(n *node, builder func(int) array.Builder) []*decoder {
	children := make([]*decoder, len(n.children))
	for i, child := range n.children {
		children[i] = s.decoder(child, builder(i))
	}
	return children
}

func (s *stripeReader) structs(n *node, b *array.StructBuilder) appender {
	fields := s.children(n, b.FieldBuilder)
	return func(valid []bool) {
		b.AppendValues(valid)
		for _, field := range fields {
			field.readUnder(valid)
		}
	}
}

func (s *stripeReader) unions(n *node, b *array.StructBuilder) appender {
	members, runs := s.children(n, b.FieldBuilder), byteRuns{in: s.open(n, streamData)}
	var tags [blockSize]int
	var chosen [blockSize]bool
	return func(valid []bool) {
		b.AppendValues(valid)
		for row, ok := range valid {
			if tags[row] = -1; ok {
				tags[row] = int(runs.next())
			}
			if tags[row] >= len(members) {
				s.fail(errRange)
			}
		}
		for tag, member := range members {
			for row := range valid {
				chosen[row] = tags[row] == tag
			}
			member.readUnder(chosen[:len(valid)])
		}
	}
}
