package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

var errLevelsDisagree = fault.Corrupt("the levels of a nested column disagree")

// assemble builds the Arrow array of n, of the given length, from the levels and values that its
// leaves have read. The levels of any leaf beneath a node give the node's nulls and list offsets,
// so it uses the first.
func (c *Column) assemble(n *node, length int) (arrow.ArrayData, error) {
	l := &c.leaves[n.leaf-c.root.leaf]
	s := l.slots(c.mem, n.levels)
	buffers := append(make([]*memory.Buffer, 0, 3), s.valid)
	var children []arrow.ArrayData
	defer func() {
		for _, buf := range buffers {
			if buf != nil {
				buf.Release()
			}
		}
		for _, child := range children {
			child.Release()
		}
	}()
	if s.n != length {
		return nil, l.withOffset(errLevelsDisagree)
	}

	childLength := length
	switch n.typ.ID() {
	case arrow.STRUCT:
	case arrow.LIST, arrow.MAP:
		buffers = append(buffers, newBuffer(c.mem, 4*(length+1)))
		offsets := view[int32](buffers[1].Bytes())
		if !l.listOffsets(offsets, n.levels) {
			return nil, l.withOffset(errLevelsDisagree)
		}
		childLength = int(offsets[length])
	default:
		second, third, err := l.sink.finish(s)
		if err != nil {
			return nil, l.withOffset(err)
		}
		if buffers = append(buffers, second); third != nil {
			buffers = append(buffers, third)
		}
	}
	for _, child := range n.children {
		data, err := c.assemble(child, childLength)
		if err != nil {
			return nil, err
		}
		children = append(children, data)
	}
	if n.typ.ID() == arrow.MAP && children[0].Children()[0].NullN() > 0 {
		return nil, l.withOffset(fault.Corrupt("a map has a null key"))
	}
	return array.NewData(n.typ, length, buffers, children, s.nulls, 0), nil
}

// slots returns the length and the validity bitmap of the array that has the given levels.
func (l *leaf) slots(mem memory.Allocator, at levels) slots {
	everyEntry := at.rep == l.node.rep
	if everyEntry && len(l.defs.bytes) == 0 {
		return slots{n: l.entries}
	}
	l.completeDefs()
	defs := l.defs.bytes
	if !l.pageReader.flat {
		var buf buffer
		defer buf.release()
		own, n := buf.resize(len(defs)), int32(0)
		for i, rep := range l.reps.bytes {
			own[n] = defs[i]
			n += oneIf(rep <= at.rep) & oneIf(defs[i] >= at.slot)
		}
		defs = own[:n]
	}
	s := slots{n: len(defs)}
	if at.def > at.slot {
		s.valid = newBuffer(mem, int(bitutil.BytesForBits(int64(s.n))))
		packAtLeast(s.valid.Bytes(), defs, at.def)
		if s.nulls = s.n - bitutil.CountSetBits(s.valid.Bytes(), 0, s.n); s.nulls == 0 {
			s.valid.Release()
			s.valid = nil
		}
	}
	return s
}

// listOffsets fills the offsets of the list that has the given levels. It
// reports false if an entry continues a list that is null or empty.
func (l *leaf) listOffsets(offsets []int32, list levels) bool {
	l.completeDefs()
	element, defs := list.inList(), l.defs.bytes
	var slot, elements, orphans int32
	var previous uint8
	for i, rep := range l.reps.bytes {
		def := defs[i]
		offsets[slot] = elements // Overwritten unless this entry begins a slot.
		slot += oneIf(rep <= list.rep) & oneIf(def >= list.slot)
		elements += oneIf(rep <= element.rep) & oneIf(def >= element.slot)
		orphans |= oneIf(rep >= element.rep) & oneIf(min(def, previous) < element.slot)
		previous = def
	}
	offsets[slot] = elements
	return orphans == 0
}

// packAtLeast sets bit i of the zeroed bitmap when levels[i] >= least. Both are
// below 128.
func packAtLeast(bitmap []byte, levels []uint8, least uint8) {
	const ones, tops, gatherTops = 0x0101010101010101, 0x8080808080808080, 0x0002040810204081
	whole := len(levels) / 8
	for i := range whole {
		// A byte keeps its top bit unless the subtraction borrows from it.
		kept := (binary.LittleEndian.Uint64(levels[8*i:]) | tops - ones*uint64(least)) & tops
		bitmap[i] = byte(kept * gatherTops >> 56)
	}
	for i, level := range levels[8*whole:] {
		bitmap[whole] |= byte(oneIf(level >= least)) << i
	}
}
