package flight

import (
	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"hudiflight/internal/fault"
)

var errLargeParameters = fault.Limit("the parameters of one execution may take up to %d MiB", maxRequestBytes>>20)

// The vtable offsets of the flatbuffer fields that are checked, from Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageMetadata = 6, 8, 12
	schemaFields, schemaMetadata                = 6, 8
	fieldName, fieldKind, fieldType             = 4, 8, 10
	fieldEncoding, fieldChildren, fieldMetadata = 12, 14, 16
	pairKey, pairValue                          = 4, 6
	typeDetail                                  = 6 // a timestamp's zone, or a union's codes
	dictionaryID, dictionaryBatch, deltaFlag    = 4, 6, 8
	batchBuffers, batchCompression, batchViews  = 8, 10, 12
)

// Members of the union Type.
const timestampKind, unionKind, binaryViewKind, textViewKind = 10, 14, 23, 24

const (
	// tableCost is about the memory that a decoded field or metadata pair takes.
	tableCost     = 256
	maxFieldDepth = 64
)

// A headerCheck validates the counts and lengths in IPC headers before Arrow's decoder sees them. The decoder allocates
// and recurses as much as a header says, so a few damaged bytes could exhaust the memory or the stack, and Go cannot
// recover from either.
type headerCheck struct {
	// cost estimates the bytes needed to decode all the headers seen so far.
	cost int64
	// views counts the fields of view types in each kind of batch. If it is nil, they are refused.
	views map[batchKey]int
	// last is the kind of the last message, and isDelta tells whether that adds to its dictionary.
	last    batchKey
	isDelta bool
	err     error
}

// A batchKey stands for the batches of one dictionary, or if it is zero, for those of rows.
type batchKey struct {
	isDictionary bool
	dictionary   int64
}

func (c *headerCheck) message(header []byte) (err error) {
	defer func() {
		if recover() != nil { // Flatbuffers report a bad offset by indexing out of range.
			err = fault.Invalid("what was sent is not valid Arrow data: a message's header is damaged")
		}
	}()
	message := flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}
	c.metadata(message, messageMetadata)
	c.last = batchKey{}
	switch body := child(message, messageHeader); ipc.MessageType(message.GetByteSlot(messageKind, 0)) {
	case ipc.MessageSchema:
		c.metadata(body, schemaMetadata)
		c.fields(body, schemaFields, batchKey{}, 0)
	case ipc.MessageDictionaryBatch:
		c.last, c.isDelta = batchKey{true, body.GetInt64Slot(dictionaryID, 0)}, body.GetBoolSlot(deltaFlag, false)
		c.batch(child(body, dictionaryBatch))
	default:
		c.batch(body)
	}
	return c.err
}

func (c *headerCheck) fields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, parentKey batchKey, depth int) {
	if depth > maxFieldDepth {
		c.err = fault.Limit("a type may be nested up to %d levels deep", maxFieldDepth)
	}
	c.eachTable(parent, slot, func(field flatbuffers.Table) {
		key := parentKey
		if field.Offset(fieldEncoding) != 0 {
			encoding := child(field, fieldEncoding)
			key = batchKey{true, encoding.GetInt64Slot(dictionaryID, 0)}
		}
		c.chargeLength(field, fieldName)
		switch field.GetByteSlot(fieldKind, 0) {
		case timestampKind, unionKind:
			c.chargeLength(child(field, fieldType), typeDetail)
		case binaryViewKind, textViewKind:
			if c.views == nil {
				c.err = fault.Invalid("a parameter cannot be a view; send it as utf8 or binary")
			} else {
				c.views[key]++
			}
		}
		c.metadata(field, fieldMetadata)
		c.fields(field, fieldChildren, key, depth+1)
	})
}

func (c *headerCheck) metadata(parent flatbuffers.Table, slot flatbuffers.VOffsetT) {
	c.eachTable(parent, slot, func(pair flatbuffers.Table) {
		c.chargeLength(pair, pairKey)
		c.chargeLength(pair, pairValue)
	})
}

func (c *headerCheck) batch(batch flatbuffers.Table) {
	if batch.Offset(batchCompression) != 0 {
		c.err = fault.Invalid("parameters and uploads must be sent without compression")
	}
	// The decoder makes room for as many buffers as a view's count says, and looks for counts even past the list of them.
	_, buffers := vector(batch, batchBuffers)
	start, counts := vector(batch, batchViews)
	for i := range flatbuffers.UOffsetT(c.views[c.last]) {
		if i >= counts || batch.GetUint64(start+i*flatbuffers.SizeInt64) > uint64(min(int(buffers), len(batch.Bytes))) {
			panic("a view has a bad count of buffers")
		}
	}
}

func (c *headerCheck) eachTable(parent flatbuffers.Table, slot flatbuffers.VOffsetT, visit func(flatbuffers.Table)) {
	start, n := vector(parent, slot)
	c.charge(int64(n) * tableCost)
	for i := flatbuffers.UOffsetT(0); i < n && c.err == nil; i++ {
		visit(flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(start + i*flatbuffers.SizeUOffsetT)})
	}
}

func (c *headerCheck) chargeLength(parent flatbuffers.Table, slot flatbuffers.VOffsetT) {
	_, n := vector(parent, slot)
	c.charge(int64(n))
}

func (c *headerCheck) charge(cost int64) {
	if cost > maxRequestBytes-c.cost {
		c.err = errLargeParameters
		return
	}
	c.cost += cost
}

// child returns a required flatbuffer table. If it is absent the result is empty, and reading from it panics.
func child(parent flatbuffers.Table, slot flatbuffers.VOffsetT) (table flatbuffers.Table) {
	if offset := parent.Offset(slot); offset != 0 {
		parent.Union(&table, flatbuffers.UOffsetT(offset))
	}
	return table
}

// vector returns where a vector or string starts and its length, which is 0 if it is absent.
func vector(parent flatbuffers.Table, slot flatbuffers.VOffsetT) (start, n flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(parent.Offset(slot))
	if offset == 0 {
		return 0, 0
	}
	return parent.Vector(offset), flatbuffers.UOffsetT(parent.VectorLen(offset))
}
