package cdc

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/fileindex"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/reader"
	"hudiflight/table"
)

// Options say how to read changes. All are optional.
type Options struct {
	// JSON chooses Spark's four strings: op, ts_ms, before and after. Otherwise
	// the columns are op, instant, checkpoint, and before and after as structs.
	JSON bool
	// Columns are the columns to return, in order. Nil means all of them. An empty slice means
	// none, and the batches then only count changes.
	Columns []string
	// Index locates the table's files. Pass the one that other queries use.
	Index *fileindex.Index
	// Mergers, Allocator and HotColumns are as in [reader.Options].
	Mergers    map[string]reader.Merger
	Allocator  memory.Allocator
	HotColumns *reader.HotColumns
}

var bufferPool columnar.Pool

// Changes are the inserts, updates and deletes of a range. Each has an image of the row before
// it and one after it, with the columns that the table has at the range's end.
type Changes struct {
	source  *Range
	options Options
	schema  *arrow.Schema
	// If startsWithSnapshot is set, the consumer has no rows yet. The first skip commits,
	// whose files have been cleaned, are then not read one by one. Instead, every row of the
	// state after the next commit is reported as an insert.
	startsWithSnapshot bool
	skip               int
	// shortestRun is the fewest commits of a run that are worth a history.
	shortestRun int
}

// Changes prepares to read the range's changes, without reading any data file. It fails if a
// state that the range passes through can no longer be read.
func (r *Range) Changes(ctx context.Context, options Options) (_ *Changes, err error) {
	if options.Allocator == nil {
		options.Allocator = &bufferPool
	}
	if options.Index == nil {
		options.Index = fileindex.New(fileindex.Options{})
	}
	c := &Changes{source: r, options: options, startsWithSnapshot: r.lastSeen < 0, shortestRun: 8}
	if c.schema, err = outputSchema(r.end.Schema(), options); err != nil {
		return nil, err
	} else if err := r.checkNotUndone(ctx); err != nil {
		return nil, err
	} else if c.skip, err = r.cleanedCommits(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// cleanedCommits returns how many of the range's commits precede the oldest readable state.
// Only a range that starts at [Earliest] may skip those; for any other, it fails.
func (r *Range) cleanedCommits(ctx context.Context) (int, error) {
	if r.length == 0 {
		return 0, nil
	}
	earliestRetained, err := r.timeline.CleanedBefore(ctx)
	if err != nil {
		return 0, err
	}
	oldest := -1
	for i, write := range r.writes {
		if write.Requested <= earliestRetained && (oldest < 0 || write.Requested > r.writes[oldest].Requested) {
			oldest = i
		}
	}
	index, isUnseen := slices.BinarySearch(r.unseen, oldest)
	if !isUnseen {
		return 0, nil
	} else if r.start.isEarliest() {
		return min(index, r.length-1), nil // A savepoint can keep an earlier end readable.
	}
	return 0, fault.Gone("the cleaner has removed files that the changes after %s need; the earliest start that works is %s, and 'earliest' begins with the rows of that time",
		r.start.Checkpoint, r.writes[oldest].Checkpoint())
}

// Schema returns the schema of the batches.
func (c *Changes) Schema() *arrow.Schema { return c.schema }

// Read yields the changes in commit order. A batch holds changes of one commit,
// and is valid until the next one unless retained. Where a commit deletes a key
// and inserts it elsewhere, the delete comes first. An error ends the sequence.
//
// File groups are read in parallel. Changed rows that do not fit in memory go through the
// temporary files of the table's [table.MergeSpace].
func (c *Changes) Read(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		err := c.events(ctx, func(event Event) bool { return event.Batch == nil || yield(event.Batch, nil) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// errStopped unwinds a read whose consumer wants no more.
var errStopped = errors.New("stopped")

// events yields the batches of each commit, and then the position after it.
func (c *Changes) events(ctx context.Context, yield func(Event) bool) error {
	index := c.skip
	for w, err := range c.windows(ctx) {
		for at, step := range w.steps {
			if err := c.readStep(ctx, w, at, func(batch arrow.RecordBatch) bool { return yield(Event{Batch: batch}) }); err != nil {
				return c.explainMissingFile(ctx, step, index, err)
			}
			index++
			position := c.source.positionAfter(index)
			if !yield(Event{End: &position}) {
				return errStopped
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// explainMissingFile checks whether a missing file was removed by a clean or a restore since
// the read began. If so it returns an error that says that, and otherwise cause.
func (c *Changes) explainMissingFile(ctx context.Context, step table.Step, index int, cause error) error {
	if !errors.Is(cause, fs.ErrNotExist) {
		return cause
	}
	err := cmp.Or(step.Before, step.After).CheckKept(ctx)
	if now, unread := step.After.Table().Timeline(ctx); err == nil && unread == nil {
		_, err = newRange(ctx, now, c.source.positionAfter(index+1), afterAll) // This fails if a restore has undone the commit.
	}
	if errors.Is(err, table.ErrGone) {
		return err
	}
	return cause
}
