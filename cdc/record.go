package cdc

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/reader"
)

// record finds the changes of a run, and writes them to a history.
func (w *window) record(ctx context.Context, r *run) (*history, error) {
	slice, err := w.sliceAfter(ctx, r)
	if err != nil {
		return nil, err
	}
	rows, err := w.newReader(w.lastStep(r).After, w.imageColumns())
	if err != nil {
		return nil, err
	}
	stepOf := func(requested string) int {
		if at, ok := w.order[requested]; ok && at >= r.steps[0] {
			return at
		}
		return -1
	}
	h := w.histories.newHistory(r.bytes, w.imageFields(rows, beforeColumn), w.imageFields(rows, afterColumn))
	return h, rows.Revisions(ctx, slice, stepOf, func(revisions reader.Revisions) error {
		return h.add(w.options.Allocator, w.changesAmong(r, revisions), revisions)
	})
}

// imageFields returns the columns of an image, or none if the query does not select it.
func (c *Changes) imageFields(rows *reader.Reader, image string) []arrow.Field {
	if !c.schema.HasField(image) {
		return nil
	}
	return rows.Schema().Fields()
}

// A recordedChange is a revision that is a change: its row in the batch, and its slot in the history.
type recordedChange struct {
	row, slot int32
}

// changesAmong returns the revisions that the run's commits made and that are changes, ordered by slot.
func (w *window) changesAmong(r *run, revisions reader.Revisions) (changes []recordedChange) {
	unchanged := w.sameRowTest(revisions.Before, revisions.After)
	for row, revision := range revisions.List {
		commit, inRun := slices.BinarySearch(r.steps, revision.Commit)
		switch {
		case !inRun, revision.Existed && revision.Exists && unchanged(row):
		case revision.Exists:
			changes = append(changes, recordedChange{int32(row), upsertsOf(commit)})
		default:
			changes = append(changes, recordedChange{int32(row), deletesOf(commit)})
		}
	}
	slices.SortStableFunc(changes, func(a, b recordedChange) int { return cmp.Compare(a.slot, b.slot) })
	return changes
}

// sameRowTest returns a function that reports whether a row is the same in two batches, as [dropUnchanged] judges.
func (c *Changes) sameRowTest(before, after arrow.RecordBatch) func(row int) bool {
	encoders, hasCommitTimes := rowEncoders([]arrow.RecordBatch{before, after}), c.source.end.Config().MetaFields
	var old, updated []byte
	return func(row int) bool {
		if hasCommitTimes && before.Column(0).(*array.String).Value(row) != after.Column(0).(*array.String).Value(row) {
			return false
		}
		old, updated = encoders[0](old[:0], row), encoders[1](updated[:0], row)
		return bytes.Equal(old, updated)
	}
}

// emitRecorded emits the changes in one slot of a history.
func (d *differ) emitRecorded(ctx context.Context, h *history, slot int32) error {
	return h.each(slot, func(before, after arrow.RecordBatch, existed *array.Boolean) error {
		changes := make([]change, existed.Len())
		for row := range changes {
			ref := columnar.Ref{Row: int32(row)}
			if changes[row] = (change{ref, ref}); !existed.Value(row) {
				changes[row].before = columnar.Null
			} else if holdsDeletes(slot) {
				changes[row].after = columnar.Null
			}
		}
		return d.emit(ctx, []arrow.RecordBatch{before}, []arrow.RecordBatch{after}, changes, d.send)
	})
}
