package reader_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

// topValues returns the values of the order's column in the rows that a search finds.
func topValues(t *testing.T, snapshot *table.Snapshot, options reader.Options, order reader.Order) (values []filter.Value, top *reader.TopRows) {
	var all []reader.BoundedSlice
	for _, slice := range slicesOf(t, snapshot) {
		known, err := reader.NewSummarizer(snapshot, options).Known(t.Context(), slice, []string{order.Column})
		require.NoError(t, err)
		all = append(all, reader.BoundedSlice{Slice: &slice, Values: &known[0].Values})
	}
	slices.SortFunc(all, func(a, b reader.BoundedSlice) int { return order.Compare(a.Values, b.Values) })
	top, err := reader.FindTop(t.Context(), snapshot, options, order, all, 3)
	require.NoError(t, err)
	options.Columns, options.Filter = []string{order.Column}, filter.And{options.Filter, top.Filter}
	r, err := reader.New(snapshot, options)
	require.NoError(t, err)
	scan := r.ScanTop(t.Context(), top)
	defer scan.Close()
	cursor := scan.Cursor()
	defer cursor.Close()
	for {
		batch, err := cursor.Next()
		require.NoError(t, err)
		if batch == nil {
			return values, top
		}
		for row := range int(batch.NumRows()) {
			values = append(values, filter.ValueAt(batch.Column(0), row))
		}
		batch.Release()
	}
}

func TestASearchFindsTheFirstRowsAndTheirTies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b := newBuilder(t, 8, []column{long("v"), long("w")})
	for group := range 5 {
		rows := make([]row, 300)
		for i := range rows {
			if rows[i] = (row{key: fmt.Sprint(i), "w": random.IntN(10)}); group%2 == 0 || random.IntN(50) > 0 {
				rows[i]["v"] = group/2*10 + i/20 + random.IntN(3)
			}
		}
		b.fileID = fmt.Sprint("g", group, "-0")
		b.base(parquetFile(t, b.columns, rows, parquet.WithMaxRowGroupLength(40)))
	}
	b.commit()
	b.update(row{key: "0", "v": 99, "w": 1}, row{key: "298", "v": 0, "w": 7})
	b.delete(logtest.Deletion{Key: "299"})
	b.commit()
	snapshot, hot := latest(t, b), reader.NewHotColumns(1<<20)
	for range 200 {
		coin := func() bool { return random.IntN(2) == 0 }
		order := reader.Order{Column: "v", Descending: coin(), NullsFirst: coin(), Ties: coin(), Rows: 1 + random.IntN(1<<random.IntN(12))}
		var options reader.Options
		if coin() {
			options.Filter = filter.Comparison{Term: filter.Term{Column: "w"}, Op: filter.Less, Value: filter.Int(random.Int64N(10))}
		}
		if coin() {
			options.HotColumns = hot
		}
		inOrder := func(a, b filter.Value) int { return order.Compare(new(filter.Exactly(a)), new(filter.Exactly(b))) }
		want := slices.SortedFunc(slices.Values(valuesOf(t, snapshot, "v", options.Filter)), inOrder)
		wanted := min(order.Rows, len(want))
		for order.Ties && wanted < len(want) && want[wanted] == want[wanted-1] {
			wanted++
		}
		got, _ := topValues(t, snapshot, options, order)
		slices.SortFunc(got, inOrder)
		require.GreaterOrEqual(t, len(got), wanted, "%+v %v", order, options.Filter)
		require.True(t, slices.Equal(want[:wanted], got[:wanted]), "%+v %v", order, options.Filter)
	}
	assert.Zero(t, b.open.Load())
}

func TestASearchReadsOnlyTheBestRowGroup(t *testing.T) {
	b := newBuilder(t, 8, []column{long("v")})
	const groups, groupRows = 20, 200
	for file := range 3 {
		rows := make([]row, groups*groupRows)
		for i := range rows {
			rows[i] = row{"v": file*len(rows) + i}
		}
		b.fileID = fmt.Sprint("g", file, "-0")
		b.base(parquetFile(t, b.columns, rows, parquet.WithMaxRowGroupLength(groupRows)))
	}
	b.commit()
	snapshot := latest(t, b)
	valuesOf(t, snapshot, "v", nil) // The footers are cached from here on.
	b.bytesRead.Store(0)
	valuesOf(t, snapshot, "v", nil)
	rowGroupBytes := b.bytesRead.Swap(0) / (3 * groups)

	got, top := topValues(t, snapshot, reader.Options{}, reader.Order{Column: "v", Descending: true, Rows: 2})
	assert.Equal(t, []filter.Value{filter.Int(11_998), filter.Int(11_999)}, got)
	assert.Equal(t, 1, top.Searched)
	assert.Less(t, b.bytesRead.Load(), 3*rowGroupBytes, "it is read once to search it, and once for the rows")
}
