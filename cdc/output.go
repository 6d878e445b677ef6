package cdc

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

const (
	opColumn         = "op"
	instantColumn    = "instant"
	sparkTimeColumn  = "ts_ms" // holds the instant time, not milliseconds
	checkpointColumn = "checkpoint"
	beforeColumn     = "before"
	afterColumn      = "after"
)

func outputSchema(row *arrow.Schema, options Options) (*arrow.Schema, error) {
	field := func(name string, dataType arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: dataType, Nullable: true}
	}
	text, image := arrow.BinaryTypes.String, arrow.StructOf(row.Fields()...)
	all := []arrow.Field{field(opColumn, text), field(instantColumn, text), field(checkpointColumn, text), field(beforeColumn, image), field(afterColumn, image)}
	if options.JSON {
		all = []arrow.Field{field(opColumn, text), field(sparkTimeColumn, text), field(beforeColumn, text), field(afterColumn, text)}
	}
	if options.Columns == nil {
		return arrow.NewSchema(all, nil), nil
	}
	chosen := make([]arrow.Field, len(options.Columns))
	for i, name := range options.Columns {
		at := columnar.Find(all, name)
		if at < 0 {
			return nil, fault.Invalid("changes have no column %q", name)
		}
		chosen[i] = all[at]
	}
	return arrow.NewSchema(chosen, nil), nil
}

// An imageBuilder builds a column of images from rows of some batches.
type imageBuilder func(rows []columnar.Ref) (arrow.Array, error)

// emit makes batches of changes, whose refs point into before and after. send must release them.
func (d *differ) emit(ctx context.Context, before, after []arrow.RecordBatch, changes []change, send func(arrow.RecordBatch) error) error {
	newImageBuilder := d.structImages
	if d.options.JSON {
		newImageBuilder = d.jsonImages
	}
	olds, news := newImageBuilder(before), newImageBuilder(after)
	for chunk := range inBatches(changes, measureRows(before), measureRows(after)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch, err := d.build(chunk, olds, news)
		if err != nil {
			return err
		} else if err := send(batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (d *differ) build(changes []change, olds, news imageBuilder) (_ arrow.RecordBatch, err error) {
	before, after := make([]columnar.Ref, len(changes)), make([]columnar.Ref, len(changes))
	for i, c := range changes {
		before[i], after[i] = c.before, c.after
	}
	columns := make([]arrow.Array, d.schema.NumFields())
	defer columnar.Release(columns)
	for i := range columns {
		switch d.schema.Field(i).Name {
		case opColumn:
			columns[i] = d.stringColumn(changes, change.op)
		case instantColumn, sparkTimeColumn:
			columns[i] = d.stringColumn(changes, func(change) string { return d.step.Commit.Requested })
		case checkpointColumn:
			checkpoint := d.step.Commit.Checkpoint()
			columns[i] = d.stringColumn(changes, func(change) string { return checkpoint })
		case beforeColumn:
			columns[i], err = olds(before)
		case afterColumn:
			columns[i], err = news(after)
		}
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(d.schema, columns, int64(len(changes))), nil
}

func (c change) op() string {
	switch columnar.Null {
	case c.before:
		return "i"
	case c.after:
		return "d"
	}
	return "u"
}

// stringColumn builds a column of strings that all have one length.
func (d *differ) stringColumn(changes []change, text func(change) string) arrow.Array {
	builder := array.NewStringBuilder(d.options.Allocator)
	defer builder.Release()
	builder.Reserve(len(changes))
	builder.ReserveData(len(changes) * len(text(changes[0])))
	for _, c := range changes {
		builder.Append(text(c))
	}
	return builder.NewArray()
}

func isRow(ref columnar.Ref) bool { return ref != columnar.Null }

func (d *differ) structImages(batches []arrow.RecordBatch) imageBuilder {
	image := arrow.StructOf(d.step.After.Schema().Fields()...)
	return func(rows []columnar.Ref) (arrow.Array, error) {
		if !slices.ContainsFunc(rows, isRow) { // The batches may then lack the columns.
			return columnar.Nulls(d.options.Allocator, image, len(rows)), nil
		}
		sources := make([]arrow.Array, len(batches))
		defer columnar.Release(sources)
		for _, ref := range rows {
			if isRow(ref) && sources[ref.Source] == nil {
				sources[ref.Source] = array.RecordToStructArray(batches[ref.Source])
			}
		}
		return columnar.Gather(d.options.Allocator, image, sources, rows)
	}
}

func (d *differ) jsonImages(batches []arrow.RecordBatch) imageBuilder {
	encoders := rowEncoders(batches)
	return func(rows []columnar.Ref) (arrow.Array, error) {
		buffers := make([]*memory.Buffer, 3)
		defer memory.ReleaseBuffers(buffers)
		allocate := func(i, size int) []byte {
			buffers[i] = memory.NewResizableBuffer(d.options.Allocator)
			buffers[i].Resize(size)
			return buffers[i].Bytes()
		}
		valid := allocate(0, int(bitutil.BytesForBits(int64(len(rows)))))
		ends := arrow.Int32Traits.CastFromBytes(allocate(1, 4*(len(rows)+1)))[1:]
		text, nulls := d.scratch[:0], len(rows)
		for i, ref := range rows {
			if isRow(ref) {
				text = encoders[ref.Source](text, int(ref.Row))
				bitutil.SetBit(valid, i)
				nulls--
			}
			ends[i] = int32(len(text))
		}
		if d.scratch = text; len(text) > math.MaxInt32 {
			return nil, fault.Limit("%d rows take more than 2 GiB as JSON; use hudi_changes", len(rows))
		}
		copy(allocate(2, len(text)), text)
		data := array.NewData(arrow.BinaryTypes.String, len(rows), buffers, nil, nulls, 0)
		defer data.Release()
		return array.NewStringData(data), nil
	}
}
