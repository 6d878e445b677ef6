package reader

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/recordkey"
	"hudiflight/table"
)

// A Revision says that a commit inserted, updated or deleted a row.
type Revision struct {
	Commit int
	// Existed and Exists tell whether the row was there before the commit, and is after it.
	Existed, Exists bool
}

// Revisions is a batch of revisions, ordered by commit. Before and After have a row for each, which
// is all nulls where the revision has none.
type Revisions struct {
	List          []Revision
	Before, After arrow.RecordBatch
}

// Revisions finds what each of several commits did to a slice by appending to its logs. It reads the
// logs once, in bounded memory, where merging each state would read them once for each commit.
//
// commitOf numbers the commits in the order in which they apply, given their requested times. It returns
// a negative number for those that precede them all. None may be a log compaction.
//
// The batches come in no order, and are valid during the call of use, which must not read a slice with
// logs. An update may leave a row's values as they were. The reader's filter is not applied.
//
// It fails with [table.ErrUnsupported] where the result might differ from merging each state: under a
// custom merger, without record keys, or if the states may match a repeated key to different base rows.
// It does too if one row's versions do not fit in memory. use may have been called by then.
func (r *Reader) Revisions(ctx context.Context, slice table.Slice, commitOf func(requested string) int, use func(Revisions) error) error {
	if _, err := recordkey.New(r.snapshot.Config(), r.fields); err != nil {
		return err
	}
	var base *source
	if slice.Base != nil {
		var err error
		if base, err = r.openBase(ctx, slice); err != nil {
			return err
		}
		defer base.file.Close()
	}
	logs, err := r.openLogs(ctx, slice, base)
	if logs == nil {
		return err
	} else if logs.rules.Custom != "" {
		return fault.Unsupported("a custom merger needs all versions of a row for each commit")
	}
	logs.needsEveryVersion = true
	commits := make([]int, len(logs.visible))
	for i, block := range logs.visible {
		commits[i] = max(commitOf(block.Instant), none)
	}
	return logs.eachWholePartition(ctx, func(part *partition) error {
		if part.matched.hasDuplicateKey && slices.ContainsFunc(logs.visible, func(b *logfile.Block) bool { return b.PositionSet(slice.Base.Instant) != nil }) {
			return fault.Unsupported("the base file repeats a key, and only some log blocks have positions")
		}
		t, err := newTracer(ctx, part, commits)
		if err != nil {
			return err
		}
		t.traceAll()
		return t.gather(ctx, use)
	})
}

// eachWholePartition is [sliceLogs.eachPartition] for the reader's columns, with those of the base rows too.
func (l *sliceLogs) eachWholePartition(ctx context.Context, use func(*partition) error) error {
	columns, err := l.newMerge().decidingColumns()
	if err != nil {
		return err
	}
	columns = distinct(slices.Concat(columns, l.needed))
	err = l.withPartitions(ctx, columns, use, func(p *partitionedLogs) error { return p.addByPosition(ctx, columns) })
	if errors.Is(err, errNoPositions) {
		return l.eachPartitionByKey(ctx, columns, columns, use)
	}
	return err
}

// gather builds the rows of the revisions that have been traced, a batch at a time.
func (t *tracer) gather(ctx context.Context, use func(Revisions) error) error {
	slices.SortStableFunc(t.revisions, func(a, b tracedRevision) int { return cmp.Compare(a.commit, b.commit) })
	for traced := range slices.Chunk(t.revisions, batchBytes/(t.part.rowBytes+1)+1) {
		var batch Revisions
		var before, after []rowState
		for _, revision := range traced {
			batch.List = append(batch.List, Revision{int(revision.commit), revision.before.exists(), revision.after.exists()})
			before, after = append(before, revision.before), append(after, revision.after)
		}
		var err error
		if batch.Before, err = t.rowsOf(ctx, before); err != nil {
			return err
		} else if batch.After, err = t.rowsOf(ctx, after); err != nil {
			return err
		} else if err := use(batch); err != nil {
			return err
		}
	}
	return nil
}

// rowsOf returns a batch that needs no release.
func (t *tracer) rowsOf(ctx context.Context, states []rowState) (arrow.RecordBatch, error) {
	rows := span{0, int64(len(states))}
	p := &patch{starts: []int32{0}, metaFromLog: newRowSet(rows.end)}
	for row, state := range states {
		p.versions = append(p.versions, t.chain(state)...)
		if p.starts = append(p.starts, int32(len(p.versions))); state.metaFromLog {
			p.metaFromLog.add(int64(row))
		}
	}
	builder := newChunkBuilder(t.merge, p, rows)
	columns, err := eachColumn(t.output, func(at int) (arrow.Array, error) { return builder.column(ctx, t.needed[at]) })
	if err != nil {
		return nil, err
	}
	return array.NewRecordBatch(t.schema, columns, rows.end), nil
}
