package source

import (
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
)

func TestSmallBatchesAreJoinedInOrderAndBeforeAnError(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	builder := array.NewRecordBuilder(mem, arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil))
	defer builder.Release()
	var written, read int64
	batches := func(yield func(arrow.RecordBatch, error) bool) {
		for _, rows := range []int{1, 1, 1, 1, 1, 5000, 1, 1} {
			for range rows {
				builder.Field(0).(*array.Int64Builder).Append(written)
				written++
			}
			batch := builder.NewRecordBatch()
			yield(batch, nil)
			batch.Release()
		}
		yield(nil, io.ErrUnexpectedEOF)
	}
	var lengths []int64
	var failure error
	for batch, err := range joinSmall(batches) {
		if failure = err; err == nil {
			lengths = append(lengths, batch.NumRows())
			for _, n := range batch.Column(0).(*array.Int64).Values() {
				require.Equal(t, read, n)
				read++
			}
		}
	}
	require.Equal(t, []int64{1, 2, 2, 5000, 2}, lengths)
	require.ErrorIs(t, failure, io.ErrUnexpectedEOF)
}
