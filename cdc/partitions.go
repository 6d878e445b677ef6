package cdc

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
	"hudiflight/internal/spill"
)

// keyedFields precede a row's own columns while it is partitioned.
var keyedFields = []arrow.Field{{Name: "key", Type: arrow.BinaryTypes.String}, {Name: "is after", Type: arrow.FixedWidthTypes.Boolean}}

// diffInPartitions compares two sides that do not fit in memory. Only rows with the same key
// bear on each other, so it divides both sides by key, and compares one partition at a time.
// Inserts and updates wait in a file until the last partition's deletes have been sent.
func (d *differ) diffInPartitions(ctx context.Context, t task, before, after *side) error {
	partitions := d.mergeSpace().NewPartitioner(d.mergeSpace().SpillingBytes() / d.workers)
	defer partitions.Close()
	before.allColumns, after.allColumns = true, true
	if err := d.partition(ctx, partitions, before, after, false); err != nil {
		return err
	} else if err := d.partition(ctx, partitions, after, before, true); err != nil {
		return err
	}
	upserts, err := newBacklog(d.mergeSpace())
	if err != nil {
		return err
	}
	defer upserts.file.Release()
	err = partitions.Each(ctx, func(partition arrow.RecordBatch) error {
		olds, news := side{snapshot: before.snapshot}, side{snapshot: after.snapshot}
		defer olds.release()
		separate(partition, &olds, &news)
		changes, err := t.changes(&olds, &news)
		if err != nil {
			return err
		}
		deletes := slices.IndexFunc(changes, func(c change) bool { return isRow(c.after) })
		if deletes < 0 {
			deletes = len(changes)
		}
		if err := d.emit(ctx, olds.batches, news.batches, changes[:deletes], d.send); err != nil {
			return err
		}
		return d.emit(ctx, olds.batches, news.batches, changes[deletes:], upserts.add)
	})
	if err != nil {
		return err
	}
	return d.sendBacklog(ctx, upserts)
}

// partition adds a side's rows, each with the [keyedFields].
func (d *differ) partition(ctx context.Context, partitions *spill.Partitioner, s, other *side, isAfter bool) error {
	for batch, err := range d.read(ctx, s, other) {
		if err != nil {
			return err
		}
		rows := side{snapshot: s.snapshot}
		rows.add(batch)
		keyed, err := d.withKeys(&rows, isAfter)
		if err != nil {
			return err
		}
		err = partitions.Add(keyed)
		if keyed.Release(); err != nil {
			return err
		}
	}
	return nil
}

// withKeys puts the [keyedFields] before the columns of a side's only batch. Rows without keys
// can only cancel their equals, so a hash of their values serves as the key.
func (d *differ) withKeys(s *side, isAfter bool) (arrow.RecordBatch, error) {
	keys, err := s.keys()
	if err != nil {
		return nil, err
	} else if keys == nil {
		encode := rowEncoders(s.batches)[0]
		for row := range s.rows {
			d.scratch = encode(d.scratch[:0], row)
			hash := xxh3.Hash128(d.scratch).Bytes()
			keys = append(keys, string(hash[:]))
		}
	}
	builder := array.NewRecordBuilder(d.options.Allocator, arrow.NewSchema(keyedFields, nil))
	defer builder.Release()
	builder.Field(0).(*array.StringBuilder).AppendValues(keys, nil)
	builder.Field(1).(*array.BooleanBuilder).AppendValues(slices.Repeat([]bool{isAfter}, len(keys)), nil)
	prefix, rows := builder.NewRecordBatch(), s.batches[0]
	defer prefix.Release()
	schema := arrow.NewSchema(slices.Concat(keyedFields, rows.Schema().Fields()), nil)
	return array.NewRecordBatch(schema, slices.Concat(prefix.Columns(), rows.Columns()), rows.NumRows()), nil
}

// separate gives each row of a partition to its side. The two share one batch, so release only one.
func separate(partition arrow.RecordBatch, before, after *side) {
	own := len(keyedFields)
	rows := array.NewRecordBatch(arrow.NewSchema(partition.Schema().Fields()[own:], nil), partition.Columns()[own:], partition.NumRows())
	before.batches, after.batches = []arrow.RecordBatch{rows}, []arrow.RecordBatch{rows}
	isAfter := partition.Column(1).(*array.Boolean)
	for row := range isAfter.Len() {
		s := before
		if isAfter.Value(row) {
			s = after
		}
		s.rows = append(s.rows, columnar.Ref{Row: int32(row)})
	}
}

// A backlog is batches of changes that wait in a temporary file.
type backlog struct {
	file    *spill.File
	batches []spill.Extent
}

func newBacklog(space *spill.Space) (*backlog, error) {
	file, err := space.NewFile()
	return &backlog{file: file}, err
}

// add releases the batch.
func (b *backlog) add(batch arrow.RecordBatch) error {
	defer batch.Release()
	at, err := b.file.Write(batch)
	b.batches = append(b.batches, at)
	return err
}

func (d *differ) sendBacklog(ctx context.Context, b *backlog) error {
	for _, at := range b.batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch, err := b.file.Read(d.options.Allocator, at)
		if err != nil {
			return err
		}
		d.out <- array.NewRecordBatch(d.schema, batch.Columns(), batch.NumRows())
		batch.Release()
	}
	return nil
}
