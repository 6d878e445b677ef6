package source

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/policy"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

const (
	// remoteReaders is how many slices a scan of an object store waits for at once.
	remoteReaders = 8
	// smallLimit is a LIMIT for which reading ahead would cost more than it saves.
	smallLimit = 10_000
)

// A TableScan reads the file slices that a spec leaves of a table. They are listed as they are needed.
type TableScan struct {
	table   *Table
	spec    ScanSpec
	listing *fileindex.Listing
	listed  atomic.Bool
	// start, if set, begins a scan of only some of the listed rows.
	start func(context.Context, *reader.Reader) *reader.Scan
}

// At implements [reader.Slices].
func (s *TableScan) At(ctx context.Context, i int) (table.Slice, bool, error) {
	slice, ok, err := s.listing.At(ctx, i)
	if !ok && err == nil {
		s.listed.Store(true)
	}
	return slice, ok, err
}

// Slices lists them all.
func (s *TableScan) Slices(ctx context.Context) ([]table.Slice, error) {
	all, err := s.listing.All(ctx)
	return all, s.table.readError(err)
}

// Size returns about how many bytes the scan keeps in memory between passes.
func (s *TableScan) Size() int64 { return s.listing.Size() + s.spec.runtimeFilterBytes() }

// StepsTaken returns the steps of pruning without I/O, or nil if no pass has listed all the slices.
func (s *TableScan) StepsTaken() (steps []fileindex.Step) {
	if s.listed.Load() {
		steps, _ = s.listing.Steps(context.Background()) // Only listing can fail.
	}
	return steps
}

// Explain implements [Explainer].
func (s *TableScan) Explain(ctx context.Context) (catalog.Name, []fileindex.Step, error) {
	if s.table.HidesFiles() {
		return s.table.served.Name, withheldSteps, nil
	}
	steps, err := s.listing.Steps(ctx)
	if steps = slices.Clone(steps); len(steps) > 0 {
		steps[0].Detail = strings.TrimSuffix(s.describeFilters()+steps[0].Detail, "; ")
	}
	if err != nil {
		return s.table.served.Name, nil, s.table.readError(err)
	}
	saved, err := s.shortcutSteps(ctx)
	if err != nil {
		return s.table.served.Name, nil, err
	}
	return s.table.served.Name, s.withTotal(ctx, append(steps, saved...)), ctx.Err()
}

// Open implements [Scan]. The caller's threads decode, unless they would wait for the network.
func (s *TableScan) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	if top, err := s.findTop(ctx); err != nil {
		return nil, err
	} else if top != nil {
		s = s.onlyTop(top)
	}
	// DuckDB takes hot columns as they are kept, but would compute on all of a dictionary, with the values of hidden rows.
	packed := !s.table.guard.HidesRows()
	if screen := s.newScreen(columns); screen != nil || s.remote() {
		return s.readAhead(ctx, columns, screen, packed)
	}
	return s.read(ctx, columnNames(s.table.schema, columns), packed)
}

// OpenForOne is Open for a caller with a single cursor, on whose behalf goroutines decode.
func (s *TableScan) OpenForOne(ctx context.Context, columns []int) (duckdb.Pass, error) {
	const packed = false
	screen := s.newScreen(columns)
	if screen == nil && 0 <= s.spec.Limit && s.spec.Limit <= smallLimit && s.spec.Filter == nil {
		return s.read(ctx, columnNames(s.table.schema, columns), packed)
	}
	return s.readAhead(ctx, columns, screen, packed)
}

func (s *TableScan) remote() bool { return storage.IsRemote(s.table.snapshot.Table().Store()) }

// readers returns how many slices are best read at once.
func (s *TableScan) readers() int {
	if s.remote() {
		return max(runtime.GOMAXPROCS(0), remoteReaders)
	}
	return runtime.GOMAXPROCS(0)
}

func (s *TableScan) readerOptions() reader.Options {
	return reader.Options{
		Filter: s.rowFilter(), Advisory: !s.spec.Exact,
		Allocator: s.table.shared.Allocator, Memory: s.table.shared.ScanMemory, HotColumns: s.table.shared.HotColumns,
	}
}

func (s *TableScan) read(ctx context.Context, columns []string, packed bool) (duckdb.Pass, error) {
	options := s.readerOptions()
	options.Columns, options.Packed = columns, packed
	rows, err := reader.New(s.table.snapshot, options)
	if err != nil {
		return nil, s.table.readError(err)
	} else if s.start != nil {
		return slicePass{s.start(ctx, rows), s.table}, nil
	}
	return slicePass{rows.Scan(ctx, s), s.table}, nil
}

// readAhead has goroutines decode. Unless screen is nil, each also passes its batches through one like it.
func (s *TableScan) readAhead(ctx context.Context, columns []int, screen *policy.Screen, packed bool) (duckdb.Pass, error) {
	names := columnNames(s.table.schema, columns)
	if screen != nil {
		names, packed = screen.Inputs(), false
	}
	ctx, stop := context.WithCancel(ctx)
	pass, err := s.read(ctx, names, packed)
	if err != nil {
		stop()
		return nil, err
	}
	batches := CursorBatches(pass)
	if screen != nil {
		batches = s.screened(ctx, batches, columns)
	}
	return startPrefetcher(ctx, stop, slices.Repeat([]Batches{batches}, s.readers()), pass.Close), nil
}

// slicePass and sliceCursor name the table in the reader's errors.
type slicePass struct {
	*reader.Scan
	table *Table
}

func (s slicePass) Cursor() duckdb.Cursor { return sliceCursor{s.Scan.Cursor(), s.table} }

type sliceCursor struct {
	*reader.Cursor
	table *Table
}

func (c sliceCursor) Next() (arrow.RecordBatch, error) {
	batch, err := c.Cursor.Next()
	return batch, c.table.readError(err)
}
