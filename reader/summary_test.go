package reader_test

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

func TestOnlyBoundsThatOccurAreExact(t *testing.T) {
	double := column{"v", `"double"`, arrow.PrimitiveTypes.Float64}
	for name, c := range map[string]struct {
		column           column
		values           []any
		inFooter, byRows bool
		least, greatest  any
	}{
		"integers":    {long("v"), []any{5, nil, -3}, true, true, int64(-3), int64(5)},
		"nulls":       {long("v"), []any{nil, nil}, true, true, nil, nil},
		"one text":    {text("v"), []any{"a", "a"}, true, true, "a", "a"},
		"texts":       {text("v"), []any{"b", nil, "a"}, false, true, "a", "b"},
		"a long text": {text("v"), []any{"a", strings.Repeat("b", 2000)}, false, false, "a", nil},
		"floats":      {double, []any{2.5, nil, 0.5}, false, true, 0.5, 2.5},
		"a NaN":       {double, []any{"NaN", 1.5, "NaN"}, false, true, 1.5, math.NaN()},
		"minus zero":  {double, []any{"-0", 1.5}, false, false, 0.0, 1.5},
	} {
		b := newBuilder(t, 8, []column{c.column})
		var rows []row
		for _, value := range c.values {
			rows = append(rows, row{"v": value})
		}
		b.base(parquetFile(t, b.columns, rows))
		b.commit()
		snapshot := latest(t, b)
		z, slice := reader.NewSummarizer(snapshot, reader.Options{}), slicesOf(t, snapshot)[0]
		known, err := z.Known(t.Context(), slice, []string{"v"})
		require.NoError(t, err)
		assert.Equal(t, c.inFooter, known[0].Exact, name)
		read, err := z.Read(t.Context(), slice, []string{"v"}, 1)
		require.NoError(t, err)
		assert.Equal(t, c.byRows, read[0].Exact, name)
		assert.Equal(t, [2]filter.Value{filter.ValueOf(c.least), filter.ValueOf(c.greatest)}, [2]filter.Value{read[0].Values.Min, read[0].Values.Max}, name)
		assert.Zero(t, b.open.Load())
	}
}

func TestACommitChangesOnlyTheSummariesOfItsSlices(t *testing.T) {
	for _, version := range []int{6, 8} {
		b := newBuilder(t, version, []column{long("v")})
		for _, b.fileID = range []string{"a-0", "b-0"} {
			b.base(parquetFile(t, b.columns, []row{{key: "x", "v": 1}, {key: "y", "v": 9}}))
		}
		b.commit()
		tbl := table.New(b, table.Options{})
		summaries := func() (all []*reader.Summary) {
			snapshot, err := tbl.Latest(t.Context())
			require.NoError(t, err)
			for _, slice := range slicesOf(t, snapshot) {
				read, err := reader.NewSummarizer(snapshot, reader.Options{}).Read(t.Context(), slice, []string{"v"}, 2)
				require.NoError(t, err)
				all = append(all, read...)
			}
			return all
		}
		first := summaries()
		b.update(row{key: "x", "v": 4})
		b.commit()
		updated := summaries()
		b.delete(logtest.Deletion{Key: "y"})
		b.commit()
		deleted := summaries()

		assert.Same(t, first[0], deleted[0])
		assert.Equal(t, filter.Range{Min: filter.Int(4), Max: filter.Int(9), NoNulls: true}, updated[1].Values)
		assert.Equal(t, filter.Exactly(filter.Int(4)), deleted[1].Values)
		assert.EqualValues(t, 1, deleted[1].Rows)
	}
}
