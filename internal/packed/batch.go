package packed

import (
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// A Batch is some rows of flat columns. It is an [arrow.RecordBatch], so it passes through whatever
// carries those, and unpacks itself if asked for an array. A consumer that knows the type reads
// [Batch.Packed] instead, and saves a copy.
type Batch struct {
	schema  *arrow.Schema
	columns []*Column
	rows    Rows
	mem     memory.Allocator
	buffer  []byte // holds rows, unless they are consecutive
	users   atomic.Int32

	unpacking sync.Once
	unpacked  arrow.RecordBatch
}

// NewBatch returns a batch of one or more rows, which it copies. It keeps columns.
func NewBatch(mem memory.Allocator, schema *arrow.Schema, columns []*Column, rows Rows) *Batch {
	b := &Batch{schema: schema, columns: columns, mem: mem}
	if first, end, consecutive := rows.Span(); consecutive {
		b.rows = Consecutive(first, end)
	} else {
		b.buffer = mem.Allocate(arrow.Int32SizeBytes * len(rows))
		b.rows = arrow.GetData[int32](b.buffer)[:len(rows)]
		copy(b.rows, rows)
	}
	b.users.Store(1)
	return b
}

// Packed returns the batch's columns and its rows in them. The rows are valid until it is released.
func (b *Batch) Packed() ([]*Column, Rows) { return b.columns, b.rows }

func (b *Batch) unpack() arrow.RecordBatch {
	b.unpacking.Do(func() {
		arrays := make([]arrow.Array, len(b.columns))
		defer columnar.Release(arrays)
		for i, column := range b.columns {
			arrays[i], _ = column.Unpack(b.mem, b.rows) // Flat columns cannot fail.
		}
		b.unpacked = array.NewRecordBatch(b.schema, arrays, b.NumRows())
	})
	return b.unpacked
}

// Retain implements [arrow.RecordBatch].
func (b *Batch) Retain() { b.users.Add(1) }

// Release implements [arrow.RecordBatch].
func (b *Batch) Release() {
	if b.users.Add(-1) > 0 {
		return
	}
	if b.buffer != nil {
		b.mem.Free(b.buffer)
	}
	if b.unpacked != nil {
		b.unpacked.Release()
	}
}

// Schema implements [arrow.RecordBatch].
func (b *Batch) Schema() *arrow.Schema { return b.schema }

// NumRows implements [arrow.RecordBatch].
func (b *Batch) NumRows() int64 { return int64(len(b.rows)) }

// NumCols implements [arrow.RecordBatch].
func (b *Batch) NumCols() int64 { return int64(len(b.columns)) }

// ColumnName implements [arrow.RecordBatch].
func (b *Batch) ColumnName(i int) string { return b.schema.Field(i).Name }

// Columns implements [arrow.RecordBatch].
func (b *Batch) Columns() []arrow.Array { return b.unpack().Columns() }

// Column implements [arrow.RecordBatch].
func (b *Batch) Column(i int) arrow.Array { return b.unpack().Column(i) }

// SetColumn implements [arrow.RecordBatch].
func (b *Batch) SetColumn(i int, values arrow.Array) (arrow.RecordBatch, error) {
	return b.unpack().SetColumn(i, values)
}

// NewSlice implements [arrow.RecordBatch].
func (b *Batch) NewSlice(from, to int64) arrow.RecordBatch { return b.unpack().NewSlice(from, to) }

// MarshalJSON implements [arrow.RecordBatch].
func (b *Batch) MarshalJSON() ([]byte, error) { return b.unpack().MarshalJSON() }
