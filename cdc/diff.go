package cdc

import (
	"context"
	"errors"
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
	// workers is how many differs run at once. They share the memory that one merge may have.
	workers int64

	scratch []byte
}

// A change pairs a row before with a row after. Either may be [columnar.Null].
type change struct{ before, after columnar.Ref }

// diff compares one file group before and after the commit, and emits its changes.
func (d *differ) diff(ctx context.Context, t task) error {
	if t.run != nil && t.deletes {
		return d.emitRecorded(ctx, t.run.history, deletesOf(t.run.current))
	} else if t.run != nil {
		return d.emitRecorded(ctx, t.run.history, upsertsOf(t.run.current))
	} else if t.before == nil {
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
	if err := d.loadBoth(ctx, &before, &after); errors.Is(err, errTooLarge) {
		before.release()
		after.release()
		return d.diffInPartitions(ctx, t, &before, &after)
	} else if err != nil {
		return err
	}
	changes, err := t.changes(&before, &after)
	if err != nil {
		return err
	}
	return d.emit(ctx, before.batches, after.batches, changes, d.send)
}

// changes compares two sides, and returns the changes that the task asks for, deletes first.
func (t task) changes(before, after *side) ([]change, error) {
	if shared := sharedCommits(before, after); shared != nil {
		dropUnchanged(before, after, shared)
	}
	changes, err := pairByKey(before, after)
	return slices.DeleteFunc(changes, func(c change) bool {
		return c.after == columnar.Null && !t.deletes || c.after != columnar.Null && !t.upserts
	}), err
}

// send passes a batch on to the consumer, who releases it.
func (d *differ) send(batch arrow.RecordBatch) error {
	d.out <- batch
	return nil
}

func (c *Changes) newReader(snapshot *table.Snapshot, columns []string) (*reader.Reader, error) {
	return reader.New(snapshot, reader.Options{Columns: columns, Mergers: c.options.Mergers, Allocator: c.options.Allocator, HotColumns: c.options.HotColumns})
}

func (c *Changes) imageColumns() (columns []string) {
	for _, field := range c.source.end.Schema().Fields() {
		if !c.options.JSON || !isPhysical(field.Name) {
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
		if err := d.emit(ctx, []arrow.RecordBatch{batch}, []arrow.RecordBatch{batch}, changes, d.send); err != nil {
			return err
		}
	}
	return nil
}
