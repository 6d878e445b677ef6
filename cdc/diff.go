package cdc

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/reader"
	"hudiflight/table"
)

// A differ finds the changes that one commit made, a file group at a time.
type differ struct {
	*Changes
	step table.Step
	out  chan<- arrow.RecordBatch // always drained, so a send cannot hang

	scratch []byte
}

// A change pairs a row before with a row after. Either may be [columnar.Null].
type change struct{ before, after columnar.Ref }

// diff compares one file group before and after the commit, and emits its changes.
func (d *differ) diff(ctx context.Context, t task) error {
	if t.before == nil {
		return d.emitAll(ctx, d.step.After, *t.after, afterColumn)
	} else if t.after == nil {
		return d.emitAll(ctx, d.step.Before, *t.before, beforeColumn)
	}
	// Keys and commit times are usually enough to find the changes, so a side's other columns
	// are read only if the query selects its image.
	hasMetaFields := d.step.After.Config().MetaFields
	before := side{snapshot: d.step.Before, slice: *t.before, allColumns: !hasMetaFields || d.schema.HasField(beforeColumn)}
	after := side{snapshot: d.step.After, slice: *t.after, allColumns: !hasMetaFields || d.schema.HasField(afterColumn) && t.upserts}
	defer before.release()
	defer after.release()
	if err := d.load(ctx, &before, &after); err != nil {
		return err
	} else if err := d.load(ctx, &after, &before); err != nil {
		return err
	}
	if shared := sharedCommits(&before, &after); shared != nil {
		for _, s := range [][2]*side{{&before, &after}, {&after, &before}} {
			if !s[0].allColumns {
				s[0].allColumns = true
				if err := d.load(ctx, s[0], s[1]); err != nil {
					return err
				}
			}
		}
		dropUnchanged(&before, &after, shared)
	}
	changes, err := pairByKey(&before, &after)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool {
		return c.after == columnar.Null && !t.deletes || c.after != columnar.Null && !t.upserts
	})
	return d.emit(ctx, before.batches, after.batches, changes)
}

func (d *differ) newReader(snapshot *table.Snapshot, columns []string) (*reader.Reader, error) {
	return reader.New(snapshot, reader.Options{Columns: columns, Mergers: d.options.Mergers, Allocator: d.options.Allocator})
}

func (d *differ) imageColumns() (columns []string) {
	for _, field := range d.step.After.Schema().Fields() {
		if !d.options.JSON || !isPhysical(field.Name) {
			columns = append(columns, field.Name)
		}
	}
	return columns
}

// emitAll emits every row of a file group that exists only before the commit or only after it.
// image names the column that the rows go in.
func (d *differ) emitAll(ctx context.Context, snapshot *table.Snapshot, slice table.Slice, image string) error {
	columns := []string{}
	if d.schema.HasField(image) {
		columns = d.imageColumns()
	}
	rows, err := d.newReader(snapshot, columns)
	if err != nil {
		return err
	}
	var changes []change
	for batch, err := range rows.Read(ctx, slice) {
		if err != nil {
			return err
		}
		changes = changes[:0]
		for row := range int32(batch.NumRows()) {
			c := change{columnar.Null, columnar.Ref{Row: row}}
			if image == beforeColumn {
				c.before, c.after = c.after, c.before
			}
			changes = append(changes, c)
		}
		if err := d.emit(ctx, []arrow.RecordBatch{batch}, []arrow.RecordBatch{batch}, changes); err != nil {
			return err
		}
	}
	return nil
}

// A side is a file group before a commit, or after it. It holds only the rows that may differ
// from those of the other side.
type side struct {
	snapshot   *table.Snapshot
	slice      table.Slice
	allColumns bool // whether batches have all columns, or only the commit time and the key

	batches []arrow.RecordBatch
	rows    []columnar.Ref
}

func (d *differ) load(ctx context.Context, s, other *side) error {
	s.release()
	columns := []string{table.CommitTimeColumn, table.RecordKeyColumn}
	if s.allColumns {
		columns = d.imageColumns()
	}
	rows, err := d.newReader(s.snapshot, columns)
	if err != nil {
		return err
	}
	for batch, err := range rows.Except(ctx, s.slice, other.snapshot, other.slice) {
		if err != nil {
			return err
		}
		for row := range int32(batch.NumRows()) {
			s.rows = append(s.rows, columnar.Ref{Source: int32(len(s.batches)), Row: row})
		}
		batch.Retain()
		s.batches = append(s.batches, batch)
	}
	return nil
}

func (s *side) release() {
	for _, batch := range s.batches {
		batch.Release()
	}
	s.batches, s.rows = nil, nil
}
