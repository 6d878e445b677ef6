package reader_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

// largeTable has one slice, big enough to split, whose rows' "n" are returned in order.
func largeTable(t *testing.T) (b *builder, want []int64) {
	const rows = 250_000
	b = newBuilder(t, 9, []column{long("n")})
	batch := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(
		[]arrow.Field{field(key, arrow.BinaryTypes.String), field("n", arrow.PrimitiveTypes.Int64)}, nil))
	var updates [4][]row
	var deletions []logtest.Deletion
	for n := range int64(rows) {
		k := fmt.Sprint(n)
		batch.Field(0).(*array.StringBuilder).Append(k)
		batch.Field(1).(*array.Int64Builder).Append(n)
		switch {
		case n%7 == 0:
			updates[n%4], want = append(updates[n%4], row{key: k, "n": n + rows}), append(want, n+rows)
		case n%11 == 0, n/5000 == 3:
			deletions = append(deletions, logtest.Deletion{Key: k})
		default:
			want = append(want, n)
		}
	}
	var file bytes.Buffer
	properties := parquet.NewWriterProperties(parquet.WithMaxRowGroupLength(220_000), parquet.WithDictionaryDefault(false),
		parquet.WithDataPageSize(16<<10), parquet.WithPageIndexEnabled(true))
	written := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch.NewRecordBatch()})
	require.NoError(t, pqarrow.WriteTable(written, &file, 220_000, properties, pqarrow.DefaultWriterProps()))
	b.base(file.Bytes())
	b.commit()
	for _, rows := range updates {
		b.update(rows...)
		b.commit()
	}
	b.delete(deletions...)
	b.commit()
	slices.Sort(want)
	return b, want
}

// withScan runs use on a scan of "n", and checks that closing it frees everything.
func withScan(ctx context.Context, t *testing.T, tbl *table.Table, options reader.Options, use func(*reader.Scan)) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	options.Columns, options.Allocator = []string{"n"}, mem
	snapshot, err := tbl.Latest(ctx)
	require.NoError(t, err)
	r, err := reader.New(snapshot, options)
	require.NoError(t, err)
	scan := r.Scan(ctx, locate(snapshot, fileindex.Query{}))
	use(scan)
	scan.Close()
	mem.AssertSize(t, 0)
	require.Zero(t, tbl.Store().(*builder).open.Load(), "open files")
}

func drain(t *testing.T, scan *reader.Scan, cursors int) (values []int64) {
	t.Helper()
	var group errgroup.Group
	var mu sync.Mutex
	for range cursors {
		group.Go(func() error {
			cursor := scan.Cursor()
			defer cursor.Close()
			for {
				batch, err := cursor.Next()
				if batch == nil {
					return err
				}
				mu.Lock()
				values = append(values, batch.Column(0).(*array.Int64).Values()...)
				mu.Unlock()
				batch.Release()
			}
		})
	}
	require.NoError(t, group.Wait())
	slices.Sort(values)
	return values
}

func TestScan(t *testing.T) {
	b, all := largeTable(t)
	tbl, n := table.New(b, table.Options{}), filter.Term{Column: "n"}

	t.Run("deals each row to one cursor, whatever the cache holds", func(t *testing.T) {
		for _, budget := range []int64{0, 100 << 10, 1 << 30} {
			withScan(t.Context(), t, table.New(b, table.Options{Cache: table.NewCache(budget)}), reader.Options{}, func(scan *reader.Scan) {
				require.True(t, slices.Equal(all, drain(t, scan, 5)), budget)
			})
		}
	})

	t.Run("lets idle cursors share a row group", func(t *testing.T) {
		withScan(t.Context(), t, tbl, reader.Options{}, func(scan *reader.Scan) {
			stalled := scan.Cursor()
			defer stalled.Close()
			batch, err := stalled.Next()
			require.NoError(t, err)
			batch.Release()
			require.Greater(t, len(drain(t, scan, 1)), len(all)/2)
		})
	})

	t.Run("takes the pages of paused cursors when memory is short", func(t *testing.T) {
		withScan(t.Context(), t, tbl, reader.Options{Memory: reader.NewScanMemory(1 << 20)}, func(scan *reader.Scan) {
			var got []int64
			cursors := []*reader.Cursor{scan.Cursor(), scan.Cursor(), scan.Cursor()}
			next := func(cursor *reader.Cursor) bool {
				batch, err := cursor.Next()
				if require.NoError(t, err); batch != nil {
					defer batch.Release()
					require.LessOrEqual(t, batch.NumRows(), int64(16<<10), "batches are smaller too")
					got = append(got, batch.Column(0).(*array.Int64).Values()...)
				}
				return batch != nil
			}
			for _, cursor := range cursors { // The third has to wait for the pages of the first.
				next(cursor)
			}
			for _, cursor := range cursors {
				defer cursor.Close()
				for more := true; more; {
					more = next(cursor)
				}
			}
			slices.Sort(got)
			require.True(t, slices.Equal(all, got))
		})
	})

	t.Run("filters merged rows", func(t *testing.T) {
		for _, c := range []struct {
			filter filter.Expr
			holds  func(n int64) bool
		}{
			{filter.OneOf(n, filter.Int(7), filter.Int(8), filter.Int(11), filter.Int(250_007)), func(n int64) bool { return n == 8 || n == 250_007 }},
			{filter.OneOf(filter.Term{Column: key}, filter.Text("220001"), filter.Text("14")), func(n int64) bool { return n == 220_001 || n == 250_014 }},
			{filter.Comparison{Term: n, Op: filter.Greater, Value: filter.Int(9000)}, func(n int64) bool { return n > 9000 }},
			{filter.IsNull{Term: n}, func(int64) bool { return false }},
		} {
			fails := func(n int64) bool { return !c.holds(n) }
			want := slices.DeleteFunc(slices.Clone(all), fails)
			withScan(t.Context(), t, tbl, reader.Options{Filter: c.filter}, func(scan *reader.Scan) {
				require.True(t, slices.Equal(want, drain(t, scan, 2)), c.filter)
			})
			withScan(t.Context(), t, tbl, reader.Options{Filter: c.filter, Advisory: true}, func(scan *reader.Scan) {
				require.True(t, slices.Equal(want, slices.DeleteFunc(drain(t, scan, 2), fails)), c.filter)
			})
		}
	})

	t.Run("skips the pages that a look-up rules out", func(t *testing.T) {
		bytesRead := func(options reader.Options) int64 {
			before := b.bytesRead.Load()
			withScan(t.Context(), t, tbl, options, func(scan *reader.Scan) { drain(t, scan, 1) })
			return b.bytesRead.Load() - before
		}
		require.Less(t, bytesRead(reader.Options{Filter: filter.OneOf(n, filter.Int(100_000))}), bytesRead(reader.Options{})/2)
	})

	t.Run("stops when cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		withScan(ctx, t, tbl, reader.Options{}, func(scan *reader.Scan) {
			cursor := scan.Cursor()
			defer cursor.Close()
			batch, err := cursor.Next()
			require.NoError(t, err)
			batch.Release()
			cancel()
			_, err = cursor.Next()
			require.ErrorIs(t, err, context.Canceled)
		})
	})
}
