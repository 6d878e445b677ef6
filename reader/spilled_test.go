package reader_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

func TestHudisTablesReadTheSameWhenEveryMergeSpills(t *testing.T) {
	spilled := 0
	for _, name := range testlake.Cases(t, "*") {
		store, space := testlake.Store(t, name), table.NewMergeSpace(1, t.TempDir())
		snapshot, err := table.New(store, table.Options{}).Latest(t.Context())
		if err != nil {
			continue
		}
		all, err := locate(snapshot, fileindex.Query{}).All(t.Context())
		if err != nil || !slices.ContainsFunc(all, func(slice table.Slice) bool { return len(slice.Logs) > 0 }) {
			continue
		}
		want, wantErr := readAll(t, snapshot, fileindex.Query{}, reader.Options{})
		got, err := readLatest(t, table.New(store, table.Options{MergeSpace: space}), reader.Options{})
		require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err), name)
		require.Equal(t, slices.Sorted(slices.Values(want.rows)), slices.Sorted(slices.Values(got.rows)), name)
		if space.DiskBytes() > 0 {
			spilled++
		}
	}
	require.Greater(t, spilled, 5)
	t.Log(spilled, "cases spilled")
}

func TestASpilledMergeIsDoneOnce(t *testing.T) {
	b, want := largeTable(t)
	space := table.NewMergeSpace(2<<20, t.TempDir())
	tbl := table.New(b, table.Options{Cache: table.NewCache(200 << 10), MergeSpace: space})
	withScan(t.Context(), t, tbl, reader.Options{}, func(scan *reader.Scan) { require.True(t, slices.Equal(want, drain(t, scan, 3))) })
	require.Positive(t, space.DiskBytes())

	snapshot, err := tbl.Latest(t.Context())
	require.NoError(t, err)
	slice := slicesOf(t, snapshot)[0]
	counter, err := reader.New(snapshot, reader.Options{Columns: []string{}})
	require.NoError(t, err)
	before, rows := b.bytesRead.Load(), 0
	for batch, err := range counter.Read(t.Context(), slice) {
		require.NoError(t, err)
		rows += int(batch.NumRows())
	}
	require.Len(t, want, rows)
	require.Equal(t, before, b.bytesRead.Load())
}

func TestAMergeThatCannotSpillFailsAloneAndIsNotKept(t *testing.T) {
	b, dir := newBuilder(t, 9, []column{long("n")}), filepath.Join(t.TempDir(), "missing")
	b.update(row{key: "a", "n": 1})
	b.commit()
	tbl := table.New(b, table.Options{MergeSpace: table.NewMergeSpace(1, dir)})
	_, err := readLatest(t, tbl, columns("n"))
	require.ErrorContains(t, err, "set temp_dir")

	require.NoError(t, os.Mkdir(dir, 0o700))
	got, err := readLatest(t, tbl, columns("n"))
	require.NoError(t, err)
	require.Equal(t, []string{"[1]"}, got.rows)
}

func TestAnUnreadableColumnFailsOnlyItsOwnSpilledQueries(t *testing.T) {
	shredded := variant
	shredded.parquet = arrow.StructOf(append(slices.Clip(variantFields), field("typed_value", arrow.PrimitiveTypes.Int64))...)
	b := newBuilder(t, 9, []column{shredded})
	b.log(logtest.Parquet, logtest.Header{}, parquetFile(t, b.columns, []row{{key: "a", "v": row{"metadata": []byte{1}, "typed_value": 7}}}))
	b.commit()
	tbl := table.New(b, table.Options{MergeSpace: table.NewMergeSpace(1, t.TempDir())})
	got, err := readLatest(t, tbl, columns(key))
	require.NoError(t, err)
	require.Equal(t, []string{`["a"]`}, got.rows)
	_, err = readLatest(t, tbl, columns("v"))
	require.ErrorIs(t, err, table.ErrUnsupported)
}

func TestASpilledCustomMergerSeesEachRowsVersions(t *testing.T) {
	const class, rows = "com.example.Sum", 1000
	b := newBuilder(t, 6, []column{long("n")}, "hoodie.compaction.payload.class="+class)
	var each []row
	var want []string
	for n := 1; n <= rows; n++ {
		each, want = append(each, row{key: fmt.Sprint(n), "n": n}), append(want, fmt.Sprintf("[%d]", 3*n))
	}
	b.base(parquetFile(t, b.columns, each))
	b.commit()
	b.update(each...)
	b.update(each...)
	b.delete(logtest.Deletion{Key: "1"})
	b.commit()
	for _, memory := range []int64{1 << 30, 400 << 10} {
		space := table.NewMergeSpace(memory, t.TempDir())
		got, err := readLatest(t, table.New(b, table.Options{MergeSpace: space}), reader.Options{Columns: []string{"n"}, Mergers: map[string]reader.Merger{class: sum}})
		require.NoError(t, err)
		require.Equal(t, slices.Sorted(slices.Values(want[1:])), slices.Sorted(slices.Values(got.rows)))
		require.Equal(t, memory < 1<<30, space.DiskBytes() > 0)
	}
}

func TestARepeatedKeyIsFoundInLogsOfAnySize(t *testing.T) {
	for updated, want := range map[string]bool{"once": false, "twice": true} {
		b := newBuilder(t, 9, nil)
		b.base(parquetFile(t, b.columns, []row{{key: "twice"}, {key: "once"}, {key: "twice"}}))
		b.commit()
		b.update(row{key: updated})
		b.commit()
		snapshot, err := table.New(b, table.Options{MergeSpace: table.NewMergeSpace(1, t.TempDir())}).Latest(t.Context())
		require.NoError(t, err)
		r, err := reader.New(snapshot, reader.Options{})
		require.NoError(t, err)
		got, err := r.LogsRepeatedKey(t.Context(), slicesOf(t, snapshot)[0])
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestLogsThatADictionaryMakesSmallStillSpill(t *testing.T) {
	for _, valueBytes := range []int{1000, 100_000} {
		b := newBuilder(t, 9, []column{long("n"), text("s")})
		rows := sizedRows(10<<20/valueBytes, func(int) int { return valueBytes })
		b.log(logtest.Parquet, logtest.Header{}, parquetFile(t, b.columns, rows))
		b.commit()
		space := table.NewMergeSpace(16<<20, t.TempDir())
		got, err := readLatest(t, table.New(b, table.Options{MergeSpace: space}), columns("n"))
		require.NoError(t, err)
		require.Len(t, got.rows, len(rows))
		require.Positive(t, space.DiskBytes())
	}
}

func TestARowWithMoreVersionsThanFitMergesTheSame(t *testing.T) {
	for _, mode := range mergeModes {
		b, random := newBuilder(t, mode.version, modelColumns, mode.property, "hoodie.table.precombine.field=ts"), rand.New(rand.NewPCG(1, 1))
		version := func() row {
			values := []any{nil, strings.Repeat(fmt.Sprint(random.IntN(10)), 8000)}
			return row{key: fmt.Sprint(random.IntN(4)), "ts": random.Int64N(50), "a": values[random.IntN(2)], "b": random.Int64N(1000), "_hoodie_is_deleted": random.IntN(9) == 0}
		}
		b.base(parquetFile(t, b.columns, []row{version(), version()}))
		b.commit()
		for range 20 {
			b.delete(logtest.Deletion{Key: fmt.Sprint(random.IntN(4)), Ordering: random.Int64N(40)})
			b.update(version(), version(), version(), version())
		}
		b.commit()
		want, err := readLatest(t, table.New(b, table.Options{}), columns(modelNames...))
		require.NoError(t, err)
		got, err := readLatest(t, table.New(b, table.Options{MergeSpace: table.NewMergeSpace(1, t.TempDir())}), columns(modelNames...))
		require.NoError(t, err)
		require.NotEmpty(t, want.rows)
		require.ElementsMatch(t, want.rows, got.rows, mode.name)
	}
}
