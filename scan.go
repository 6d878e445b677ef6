package hudi

import (
	"context"
	"iter"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

// remoteCursors is the least number of cursors on an object store, where they mostly wait.
const remoteCursors = 8

// A Query says which rows and columns to read. The zero Query reads all of the latest rows.
type Query struct {
	// Columns are the columns to return, in order. Nil means all, Hudi's meta columns
	// included. An empty list means none: the batches then only count rows.
	Columns []string
	// Filter selects rows. It also prunes partitions, files and pages, with every index that the table has.
	Filter Filter
	// AsOf travels in time, to an instant such as "20250131235959000" or to a time such
	// as "2025-01-31 23:59:59+01:00". A time without an offset is in UTC.
	AsOf string
	// ReadOptimized reads only base files, and so misses the changes that have not been compacted.
	ReadOptimized bool
	// Allocator holds the batches. It must return zeroed memory. The default recycles buffers.
	Allocator memory.Allocator
}

// A Scan is a query of one state of a table. Later commits do not change its rows.
// It is safe for concurrent use, and may be read any number of times.
type Scan struct {
	named   *catalog.Table
	reader  *reader.Reader
	slices  *fileindex.Listing
	cursors int
}

// Scan checks a query, and pins it to the commits that are complete now. It reads no data file.
// A scan of the latest state may lack the commits of the last [table.Options.MaxStaleness].
func (t *Table) Scan(ctx context.Context, query Query) (*Scan, error) {
	read := t.named.RecentTimeline
	if query.AsOf != "" {
		read = t.named.Timeline
	}
	timeline, err := read(ctx)
	if err != nil {
		return nil, err
	}
	scan, err := t.newScan(ctx, timeline, query)
	return scan, t.named.Error(err)
}

func (t *Table) newScan(ctx context.Context, timeline *table.Timeline, query Query) (*Scan, error) {
	snapshot, err := snapshotAsOf(ctx, timeline, query.AsOf)
	if err != nil {
		return nil, err
	} else if snapshot.Schema().NumFields() == 0 {
		return nil, fault.NotFound("it has no columns, as nothing had been written to it; read it after its first commit")
	}
	where, err := query.Filter.expr(snapshot.Schema())
	if err != nil {
		return nil, err
	}
	rows, err := reader.New(snapshot, reader.Options{Columns: query.Columns, Filter: where, Mergers: t.mergers, Allocator: query.Allocator})
	if err != nil {
		return nil, err
	}
	cursors := runtime.GOMAXPROCS(0)
	if storage.IsRemote(snapshot.Table().Store()) {
		cursors = max(cursors, remoteCursors)
	}
	slices := t.named.Index.Locate(snapshot, fileindex.Query{Filter: where, BaseOnly: query.ReadOptimized || t.named.ReadOptimized})
	return &Scan{named: t.named, reader: rows, slices: slices, cursors: cursors}, nil
}

func snapshotAsOf(ctx context.Context, timeline *table.Timeline, asOf string) (*table.Snapshot, error) {
	if asOf == "" {
		return timeline.Latest(ctx)
	}
	instant, err := timeline.ParseTime(asOf)
	if err != nil {
		return nil, err
	}
	return timeline.AsOf(ctx, instant)
}

// Schema returns the schema of the batches.
func (s *Scan) Schema() *arrow.Schema { return s.reader.Schema() }

// Batches yields the rows, in no particular order. A batch is valid until the next one,
// unless it is retained. An error ends the sequence.
//
// Every core decodes, each one batch ahead of the loop. Leaving the loop stops them.
func (s *Scan) Batches(ctx context.Context) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		group, ctx := errgroup.WithContext(ctx)
		scan, ready := s.reader.Scan(ctx, s.slices), make(chan arrow.RecordBatch)
		for range s.cursors {
			group.Go(func() error { return sendBatches(ctx, scan.Cursor(), ready) })
		}
		var err error // may be read once ready is closed
		go func() {
			err = group.Wait()
			scan.Close()
			close(ready)
		}()
		defer func() {
			stop()
			for batch := range ready {
				batch.Release()
			}
		}()
		for batch := range ready {
			more := yield(batch, nil)
			if batch.Release(); !more {
				return
			}
		}
		if err != nil {
			yield(nil, s.named.Error(err))
		}
	}
}

// sendBatches sends all of a cursor's batches, which the receiver releases, and closes the cursor.
func sendBatches(ctx context.Context, cursor *reader.Cursor, ready chan<- arrow.RecordBatch) (err error) {
	defer fault.Recover(&err)
	defer cursor.Close()
	for {
		batch, err := cursor.Next()
		if batch == nil {
			return err
		}
		select {
		case ready <- batch:
		case <-ctx.Done():
			batch.Release()
			return ctx.Err()
		}
	}
}
