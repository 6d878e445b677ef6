package hudi

import (
	"cmp"
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/internal/fault"
)

// The words that can stand for a time in a [ChangeQuery].
const (
	Earliest = cdc.Earliest // before the first commit, or the oldest state that the cleaner has kept
	Latest   = cdc.Latest   // the last commit that is complete
)

// A ChangeQuery selects the changes of the commits after Start, up to and including End.
// The zero ChangeQuery reads the table's whole history.
type ChangeQuery struct {
	// Start and End are each a saved position, a checkpoint, a time as in [Query.AsOf],
	// [Earliest] or [Latest]. They default to Earliest and Latest.
	Start, End string
	// Columns chooses among op, instant, checkpoint, before and after. Nil means all.
	// op is "i", "u" or "d", and before and after are structs of the table's columns.
	Columns []string
	// Allocator is as in [Query].
	Allocator memory.Allocator
}

// Changes are the inserts, updates and deletes of a range of commits.
// They can be read from any table, whether or not it was written with CDC logging.
type Changes struct {
	named   *catalog.Table
	commits *cdc.Range
	changes *cdc.Changes
}

// Changes checks a query, and pins its range of commits. It reads no data file.
func (t *Table) Changes(ctx context.Context, query ChangeQuery) (*Changes, error) {
	timeline, err := t.named.Timeline(ctx)
	if err != nil {
		return nil, err
	}
	commits, err := cdc.NewRange(ctx, timeline, cmp.Or(query.Start, Earliest), query.End)
	if err != nil {
		return nil, t.named.Error(err)
	}
	changes, err := commits.Changes(ctx, t.changeOptions(query))
	if err != nil {
		return nil, t.named.Error(err)
	}
	return &Changes{named: t.named, commits: commits, changes: changes}, nil
}

func (t *Table) changeOptions(query ChangeQuery) cdc.Options {
	return cdc.Options{Columns: query.Columns, Index: t.named.Index, Mergers: t.mergers, Allocator: query.Allocator}
}

// Schema returns the schema of the batches.
func (c *Changes) Schema() *arrow.Schema { return c.changes.Schema() }

// Batches yields the changes in commit order. A batch holds changes of one commit, and
// is valid until the next one, unless it is retained. An error ends the sequence.
func (c *Changes) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return withTableName(c.named, c.changes.Read(ctx))
}

// Position returns the [ChangeQuery.Start] of the changes that come after these. Save it once they are all processed.
func (c *Changes) Position() string { return c.commits.Position().String() }

// Follow yields the changes after query.Start, and then those of each new commit as it completes.
// After each commit comes an event with the position to save. The query must have no End.
//
// The sequence ends only with an error: that of ctx, [cdc.ErrSchemaChanged], or one of this package's classes.
func (t *Table) Follow(ctx context.Context, query ChangeQuery) iter.Seq2[cdc.Event, error] {
	return withTableName(t.named, func(yield func(cdc.Event, error) bool) {
		if follower, err := t.newFollower(ctx, query); err != nil {
			yield(cdc.Event{}, err)
		} else {
			follower.Events(ctx)(yield)
		}
	})
}

func (t *Table) newFollower(ctx context.Context, query ChangeQuery) (*cdc.Follower, error) {
	if query.End != "" {
		return nil, fault.Invalid("a live feed has no end; leave End empty, or use Table.Changes")
	}
	underlying, err := t.named.Hudi()
	if err != nil {
		return nil, err
	}
	t.feed.CompareAndSwap(nil, cdc.NewFeed(underlying))
	return t.feed.Load().Follow(ctx, cmp.Or(query.Start, Earliest), t.changeOptions(query))
}

// withTableName names the table in the errors of a sequence.
func withTableName[T any](named *catalog.Table, sequence iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		sequence(func(value T, err error) bool { return yield(value, named.Error(err)) })
	}
}
