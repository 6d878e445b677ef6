package reader_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/packed"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

// scanRows returns the rows of a table in order, and how many of them came packed.
func scanRows(t *testing.T, tbl *table.Table, options reader.Options) (rows []string, packedRows int64, err error) {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	options.Allocator = mem
	snapshot, err := tbl.Latest(t.Context())
	if err != nil {
		return nil, 0, err
	}
	r, err := reader.New(snapshot, options)
	require.NoError(t, err)
	scan := r.Scan(t.Context(), locate(snapshot, fileindex.Query{}))
	defer scan.Close()
	cursor := scan.Cursor()
	defer cursor.Close()
	for {
		batch, err := cursor.Next()
		if batch == nil {
			slices.Sort(rows)
			return rows, packedRows, err
		} else if _, ok := batch.(*packed.Batch); ok {
			packedRows += batch.NumRows()
		}
		rows = append(rows, testlake.Rows(batch)...)
		batch.Release()
	}
}

func TestHotColumnsOfHudisTablesReadTheSame(t *testing.T) {
	hot := reader.NewHotColumns(1 << 30)
	var names []string
	for _, pattern := range []string{"base*", "defaults*", "evolve*", "nested*", "orc*", "partition*", "types*", "vector*"} {
		names = append(names, testlake.Cases(t, pattern)...)
	}
	for _, name := range names {
		tbl := table.New(testlake.Store(t, name), table.Options{})
		want, _, err := scanRows(t, tbl, reader.Options{})
		for run := 0; run < 4 && err == nil; run++ { // Some cases are of tables that cannot be read.
			got, _, err := scanRows(t, tbl, reader.Options{HotColumns: hot, Packed: run == 3})
			require.NoError(t, err, name)
			require.Equal(t, want, got, "%s, run %d", name, run)
		}
	}
	require.Greater(t, hot.Stats().Loads, int64(100))
}

func TestHotColumns(t *testing.T) {
	b, all := largeTable(t)
	tbl, n := table.New(b, table.Options{}), filter.Term{Column: "n"}
	scan := func(options reader.Options) (values []int64) {
		withScan(t.Context(), t, tbl, options, func(scan *reader.Scan) { values = drain(t, scan, 3) })
		return values
	}

	t.Run("give the same rows, however many fit", func(t *testing.T) {
		middle := filter.And{filter.Comparison{Term: n, Op: filter.Greater, Value: filter.Int(40_000)}, filter.Comparison{Term: n, Op: filter.Less, Value: filter.Int(260_000)}}
		want := slices.DeleteFunc(slices.Clone(all), func(n int64) bool { return n <= 40_000 || n >= 260_000 })
		for _, budget := range []int64{1 << 10, 600 << 10, 1 << 30} {
			hot := reader.NewHotColumns(budget)
			for run := range 4 {
				require.True(t, slices.Equal(want, scan(reader.Options{HotColumns: hot, Packed: run%2 == 1, Filter: middle})))
				require.True(t, slices.Equal(all, scan(reader.Options{HotColumns: hot, Packed: run%2 == 1})))
			}
			require.LessOrEqual(t, hot.Stats().Bytes, budget)
		}
	})

	t.Run("are not made by one scan, or by look-ups", func(t *testing.T) {
		hot := reader.NewHotColumns(1 << 30)
		scan(reader.Options{HotColumns: hot})
		require.Zero(t, hot.Stats().Loads)
		hot = reader.NewHotColumns(1 << 30)
		for range 5 {
			require.Equal(t, []int64{1000}, scan(reader.Options{HotColumns: hot, Filter: filter.OneOf(n, filter.Int(1000))}))
		}
		require.EqualValues(t, 2, hot.Stats().Loads, "only the two blocks of merged rows, all of which a look-up tests")
	})

	t.Run("of a base file outlive a new log", func(t *testing.T) {
		hot := reader.NewHotColumns(1 << 30)
		for range 3 {
			scan(reader.Options{HotColumns: hot})
		}
		before := hot.Stats()
		b.update(row{key: "1", "n": int64(-1)})
		b.commit()
		require.Equal(t, []int64{-1, 2}, scan(reader.Options{HotColumns: hot})[:2])
		require.Equal(t, before, hot.Stats())
		b.bytesRead.Store(0)
		scan(reader.Options{HotColumns: hot})
		require.Zero(t, b.bytesRead.Load())
	})
}

func TestAHotFileIsNotOpened(t *testing.T) {
	b := newBuilder(t, 9, []column{long("n"), text("city")})
	b.base(parquetFile(t, b.columns, []row{{key: "a", "n": 1, "city": "oslo"}, {key: "b", "n": 2}}))
	b.commit()
	store := &testlake.CountingStore{Store: b}
	tbl := table.New(store, table.Options{})
	options := reader.Options{Columns: []string{"n"}, HotColumns: reader.NewHotColumns(1 << 30), Packed: true}
	read := func() (rows []string, packedRows int64, opensFile bool) {
		rows, packedRows, err := scanRows(t, tbl, options)
		require.NoError(t, err)
		require.Zero(t, b.open.Load(), "open files")
		_, opened := store.Take()
		return rows, packedRows, slices.ContainsFunc(opened, func(name string) bool { return strings.HasSuffix(name, ".parquet") })
	}
	read()
	read()
	rows, packedRows, opensFile := read()
	require.Equal(t, []string{"[1]", "[2]"}, rows)
	require.EqualValues(t, 2, packedRows)
	require.False(t, opensFile)

	options.Columns, options.Filter = []string{"city", "n", "city"}, filter.OneOf(filter.Term{Column: "n"}, filter.Int(1))
	rows, _, opensFile = read()
	require.Equal(t, []string{`["oslo",1,"oslo"]`}, rows)
	require.True(t, opensFile, "for the column that is not hot")

	// The same file under another schema: a column is added in front, and n becomes text.
	b.columns = []column{text(key), long("added"), text("n"), text("city")}
	b.update(row{key: "c", "n": "3"})
	b.commit()
	options.Columns, options.Filter = []string{"added", "n"}, nil
	rows, _, _ = read()
	require.Equal(t, []string{`[null,"1"]`, `[null,"2"]`, `[null,"3"]`}, rows)
}

func TestASurveyBoundsOnlyWhatIsAllHot(t *testing.T) {
	b := newBuilder(t, 9, []column{long("n"), long("cold")})
	b.base(parquetFile(t, b.columns, []row{{key: "a", "n": 1, "cold": 1}, {key: "b", "n": 2}}))
	b.commit()
	tbl, options := table.New(b, table.Options{}), reader.Options{Columns: []string{"n"}, HotColumns: reader.NewHotColumns(1 << 30)}
	survey := func() reader.Survey {
		snapshot, err := tbl.Latest(t.Context())
		require.NoError(t, err)
		r, err := reader.New(snapshot, options)
		require.NoError(t, err)
		return r.Survey(t.Context(), locate(snapshot, fileindex.Query{}))
	}
	// Whatever a commit adds is unknown until it has been read twice.
	warmsTo := func(want string) {
		for range 2 {
			require.Nil(t, survey().Extremes("n"))
			_, _, err := scanRows(t, tbl, options)
			require.NoError(t, err)
		}
		require.Equal(t, want, survey().Extremes("n").String())
		require.Nil(t, survey().Extremes("cold"))
		require.Zero(t, b.open.Load(), "open files")
	}
	warmsTo("[1 2]")
	b.update(row{key: "a", "n": int64(-5)}, row{key: "c"})
	b.commit()
	warmsTo("[-5 2 (null)]")
	b.fileID = "group-1"
	b.base(parquetFile(t, b.columns, []row{{key: "d", "n": 70}}))
	b.commit()
	warmsTo("[-5 70 (null)]")
}
