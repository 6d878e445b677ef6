package orc

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/columnar"
)

func TestBudgetsAndSkips(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	data, written := fixture(t, "zlib.orc"), writtenRows(t)
	footer, err := ReadFooter(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	rows := int(footer.Stripes()[0].Rows)
	for i, field := range footer.Schema().Fields() {
		open := func() *Column {
			column, err := footer.Column(bytes.NewReader(data), 0, i, mem)
			require.NoError(t, err)
			return column
		}
		if id := field.Type.ID(); (arrow.IsBaseBinary(id) || arrow.IsListLike(id)) && written.Column(i).NullN() < rows {
			column := open()
			_, err := column.ReadWithin(rows, &columnar.Budget{Limit: 16})
			require.ErrorIs(t, err, columnar.ErrOverBudget, field.Name)
			column.Close()
		}
		column := open()
		require.NoError(t, column.Skip(rows-5))
		got, err := column.ReadWithin(5, &columnar.Budget{Limit: 1 << 20})
		require.NoError(t, err)
		want := array.NewSlice(written.Column(i), int64(rows-5), int64(rows))
		require.True(t, array.ApproxEqual(want, got, array.WithNaNsEqual(true)), field.Name)
		got.Release()
		column.Close()
	}
}
