package reader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
)

// A peakAllocator records the most bytes that were allocated at once.
type peakAllocator struct {
	*memory.CheckedAllocator
	peak int
}

func (a *peakAllocator) Allocate(size int) []byte {
	a.peak = max(a.peak, a.CurrentAlloc()+size)
	return a.CheckedAllocator.Allocate(size)
}

func (a *peakAllocator) Reallocate(size int, b []byte) []byte {
	a.peak = max(a.peak, a.CurrentAlloc()+size-len(b))
	return a.CheckedAllocator.Reallocate(size, b)
}

// sizedRows returns rows whose "s" has the size that sizeOf gives for their "n".
func sizedRows(count int, sizeOf func(n int) int) []row {
	rows := make([]row, count)
	for n := range rows {
		rows[n] = row{key: fmt.Sprint(n), "n": n, "s": strings.Repeat(string(rune('a'+n%3)), sizeOf(n))}
	}
	return rows
}

// requireBounded reads a table's "n" and "s", expects the given rows in order, and returns the
// number of batches.
func requireBounded(t *testing.T, b *builder, where filter.Expr, want []row, bound int) (batches int) {
	mem := &peakAllocator{CheckedAllocator: memory.NewCheckedAllocator(memory.NewGoAllocator())}
	snapshot := latest(t, b)
	r, err := reader.New(snapshot, reader.Options{Columns: []string{"n", "s"}, Filter: where, Allocator: mem})
	require.NoError(t, err)
	all, err := locate(snapshot, fileindex.Query{}).All(t.Context())
	require.NoError(t, err)
	for batch, err := range r.Read(t.Context(), all[0]) {
		require.NoError(t, err)
		require.Less(t, columnar.ValueBytes(batch.Columns(), 0, int(batch.NumRows())), bound)
		values := batch.Column(1)
		if list, ok := values.(*array.List); ok {
			values = list.ListValues()
		}
		for i, n := range batch.Column(0).(*array.Int64).Int64Values() {
			if int(n) != want[0]["n"] || values.(*array.String).Value(i) != want[0]["s"] {
				t.Fatalf("row %d came in place of row %d, or has another's value", n, want[0]["n"])
			}
			want = want[1:]
		}
		batches++
	}
	require.Zero(t, len(want), "rows are missing")
	require.Less(t, mem.peak, 3*bound)
	mem.AssertSize(t, 0)
	return batches
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	const large, bound = 100 << 10, 9 << 20
	shapes := map[string][]row{
		"large throughout": sizedRows(300, func(int) int { return large }),
		"large in the middle": sizedRows(9000, func(n int) int {
			if n/300 == 17 {
				return large
			}
			return 1
		}),
	}
	for shape, rows := range shapes {
		layouts := map[string]func(*builder){
			"plain": func(b *builder) {
				b.base(parquetFile(t, b.columns, rows, parquet.WithDictionaryDefault(false), parquet.WithBatchSize(8), parquet.WithCompression(compress.Codecs.Snappy)))
			},
			"dictionary": func(b *builder) { b.base(parquetFile(t, b.columns, rows, parquet.WithPageIndexEnabled(true))) },
			"list": func(b *builder) {
				b.columns[2] = column{"s", `{"type":"array","items":"string"}`, arrow.ListOf(arrow.BinaryTypes.String)}
				lists := make([]row, len(rows))
				for i, r := range rows {
					lists[i] = row{key: r[key], "n": r["n"], "s": []any{r["s"]}}
				}
				b.base(parquetFile(t, b.columns, lists))
			},
			"log": func(b *builder) { b.update(rows...) },
		}
		for layout, write := range layouts {
			t.Run(shape+"/"+layout, func(t *testing.T) {
				b := newBuilder(t, 9, []column{long("n"), text("s")})
				write(b)
				b.commit()
				require.Less(t, requireBounded(t, b, nil, rows, bound), 60)

				b.delete(logtest.Deletion{Key: "299"})
				b.commit()
				where := filter.Comparison{Term: filter.Term{Column: "n"}, Op: filter.Greater, Value: filter.ValueOf(int64(9))}
				requireBounded(t, b, where, append(rows[10:299:299], rows[300:]...), bound)
			})
		}
	}
}

func TestValuesLargerThanABatchGetThrough(t *testing.T) {
	const huge = 9 << 20
	rows := sizedRows(100, func(n int) int {
		if n/3 == 20 {
			return huge
		}
		return 1
	})
	for _, inLog := range []bool{false, true} {
		b := newBuilder(t, 9, []column{long("n"), text("s")})
		if inLog {
			b.update(rows...)
		} else {
			b.base(parquetFile(t, b.columns, rows))
		}
		b.commit()
		requireBounded(t, b, nil, rows, 2*huge)
	}
}
