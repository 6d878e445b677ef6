package cdc

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/columnar"
)

func TestBatchesStayBoundedWhenOnlyTheLargeRowsChanged(t *testing.T) {
	const rows, large = 10_000, 100 << 10
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Name: "s", Type: arrow.BinaryTypes.String}}, nil))
	var changes []change
	for row := range int32(rows) {
		size := 1
		if row%50 == 0 {
			size, changes = large, append(changes, change{columnar.Null, columnar.Ref{Row: row}})
		}
		builder.Field(0).(*array.StringBuilder).Append(strings.Repeat("x", size))
	}
	var got []change
	for batch := range inBatches(changes, measureRows(nil), measureRows([]arrow.RecordBatch{builder.NewRecordBatch()})) {
		require.LessOrEqual(t, (len(batch)-1)*large, runRows*batchBytes)
		got = append(got, batch...)
	}
	require.Equal(t, changes, got)
}
