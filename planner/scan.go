package planner

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/catalog"
	"hudiflight/internal/engine"
	"hudiflight/internal/fault"
	"hudiflight/internal/pushdown"
	"hudiflight/reader"
	"hudiflight/table"
)

// remoteReaders is how many slices a scan of an object store waits for at once.
const remoteReaders = 8

// A tableScan is a relation of the rows in a snapshot's file slices.
type tableScan struct {
	*resolver
	served   *catalog.Table
	state    tableState
	snapshot *table.Snapshot
	columns  *arrow.Schema
	query    fileindex.Query
	// exact is set if nothing after the scan applies all of query.Filter.
	exact bool

	listing *fileindex.Listing
	listed  atomic.Bool
}

func (r *resolver) scan(ctx context.Context, served *catalog.Table, state tableState) (relation, error) {
	timeline, err := r.timeline(ctx, served)
	if err != nil {
		return nil, err
	}
	s := &tableScan{resolver: r, served: served, state: state}
	if s.snapshot, s.query, err = r.snapshot(ctx, timeline, &s.state); err != nil {
		return nil, served.Error(err)
	} else if s.snapshot.Schema().NumFields() == 0 {
		return nil, served.Error(fault.NotFound("it has no columns, as nothing had been written to it; query it after its first commit"))
	}
	s.columns, s.exact = s.snapshot.Schema(), s.query.Filter != nil
	if state.ByName {
		s.columns = catalog.PartitionsLast(s.snapshot)
	}
	return s, nil
}

func isTableScan(r relation) bool {
	_, ok := r.(*tableScan)
	return ok
}

func (s *tableScan) schema() *arrow.Schema { return s.columns }

func (s *tableScan) narrow(usable pushdown.Scan) {
	if s.query.Filter == nil {
		s.query.Filter = usable.Filter
	} else if usable.Filter != nil {
		s.query.Filter = filter.And{s.query.Filter, usable.Filter}
	}
	s.siftPartitions(usable.Conditions)
	s.listing = s.served.Index.Locate(s.snapshot, s.query)
}

// At implements [reader.Slices].
func (s *tableScan) At(ctx context.Context, i int) (table.Slice, bool, error) {
	slice, ok, err := s.listing.At(ctx, i)
	if !ok && err == nil {
		s.listed.Store(true)
	}
	return slice, ok, err
}

func (s *tableScan) remote() bool { return strings.Contains(s.served.Location(), "://") }

// readers is how many cursors keep the processors busy.
func (s *tableScan) readers() int {
	if s.remote() {
		return max(remoteReaders, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// open lets DuckDB's threads decode, unless they would wait for the network.
func (s *tableScan) open(ctx context.Context, columns []int) (engine.Scan, error) {
	if s.remote() {
		return s.readAhead(ctx, columns, s.readers())
	}
	return s.read(ctx, columns)
}

func (s *tableScan) read(ctx context.Context, columns []int) (engine.Scan, error) {
	rows, err := reader.New(s.snapshot, reader.Options{
		Columns: columnNames(s.schema(), columns), Filter: s.query.Filter, Advisory: !s.exact, Allocator: s.options.Allocator,
	})
	if err != nil {
		return nil, s.served.Error(err)
	}
	return sliceScan{rows.Scan(ctx, s), s.served}, nil
}

func (s *tableScan) readAhead(ctx context.Context, columns []int, readers int) (engine.Scan, error) {
	ctx, stop := context.WithCancel(ctx)
	scan, err := s.read(ctx, columns)
	if err != nil {
		stop()
		return nil, err
	}
	return startPump(ctx, stop, slices.Repeat([]batches{cursorBatches(scan)}, readers), scan.Close), nil
}

// estimateRows scales the rows of the largest base file by the bytes of all. It returns 0 if it cannot.
func (s *tableScan) estimateRows(ctx context.Context) int64 {
	all, err := s.listing.All(ctx)
	if err != nil {
		return 0
	}
	var bytes int64
	sample := table.Slice{Base: &table.File{}}
	for _, slice := range all {
		if slice.Base == nil {
			bytes += slice.Logs[0].Size
		} else if bytes += slice.Base.Size; slice.Base.Size > sample.Base.Size {
			sample = table.Slice{Partition: slice.Partition, FileID: slice.FileID, Base: slice.Base}
		}
	}
	const guessedRowBytes = 100
	counter, err := reader.New(s.snapshot, reader.Options{Columns: []string{}})
	if err != nil || sample.Base.Size == 0 {
		return 1 + bytes/guessedRowBytes
	}
	var rows int64
	for batch, err := range counter.Read(ctx, sample) {
		if err != nil {
			return 0
		}
		rows += batch.NumRows()
	}
	return 1 + int64(float64(rows)*float64(bytes)/float64(sample.Base.Size))
}

// columnNames never returns nil, which would mean all of them.
func columnNames(schema *arrow.Schema, columns []int) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = schema.Field(column).Name
	}
	return names
}

// sliceScan and sliceCursor name the table in the reader's errors.
type sliceScan struct {
	*reader.Scan
	served *catalog.Table
}

func (s sliceScan) Cursor() engine.Cursor { return sliceCursor{s.Scan.Cursor(), s.served} }

type sliceCursor struct {
	*reader.Cursor
	served *catalog.Table
}

func (c sliceCursor) Next() (arrow.RecordBatch, error) {
	batch, err := c.Cursor.Next()
	return batch, c.served.Error(err)
}
