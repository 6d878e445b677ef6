package duckdb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/packed"
	"hudiflight/internal/testlake"
)

// A batchList is a pass that yields some batches, and then err.
type batchList struct {
	batches []arrow.RecordBatch
	err     error
}

func (l batchList) input() Input {
	return Input{Schema: l.batches[0].Schema(), Serial: true, Open: func(context.Context, []int) (Pass, error) { return new(l), nil }}
}

func (l *batchList) Cursor() Cursor { return l }
func (*batchList) Close()           {}

func (l *batchList) Next() (batch arrow.RecordBatch, _ error) {
	if len(l.batches) == 0 {
		return nil, l.err
	}
	batch, l.batches = l.batches[0], l.batches[1:]
	batch.Retain()
	return batch, nil
}

// packedBatches returns long and short batches of a column, with and without gaps, and one that is not packed among them.
func packedBatches(t *testing.T, values arrow.Array) []arrow.RecordBatch {
	column, err := packed.Pack(values)
	require.NoError(t, err)
	all := packed.Consecutive(0, values.Len())
	gaps := slices.DeleteFunc(slices.Clone(all), func(row int32) bool { return row%7 == 3 })
	var batches []arrow.RecordBatch
	for _, rows := range []packed.Rows{all, gaps, all[1:70], gaps[5:6], gaps[:1100], all[len(all)-9:]} {
		batches = append(batches, packed.NewBatch(memory.DefaultAllocator, schemaOf(values), []*packed.Column{column}, rows))
	}
	return slices.Insert(batches, 3, batchOf(values))
}

func TestPackedValuesSurviveDuckDB(t *testing.T) {
	e, text := start(t), arrow.BinaryTypes.String
	columns := []arrow.Array{
		columnOf(t, arrow.FixedWidthTypes.Boolean, `true, false`),
		columnOf(t, arrow.PrimitiveTypes.Int32, `-1, 70000`),
		columnOf(t, arrow.PrimitiveTypes.Int64, `-1, 5000000000`),
		columnOf(t, arrow.PrimitiveTypes.Float32, `-1.5, 7`),
		columnOf(t, arrow.PrimitiveTypes.Float64, `-1.5, 7`),
		columnOf(t, &arrow.Decimal128Type{Precision: 3, Scale: 2}, `"-9.99", "1"`),
		columnOf(t, &arrow.Decimal128Type{Precision: 9}, `"-1234567", "1"`),
		columnOf(t, &arrow.Decimal128Type{Precision: 18}, `"-1e17", "1"`),
		columnOf(t, &arrow.Decimal128Type{Precision: 38}, `"-7", "1"`),
		columnOf(t, &arrow.Decimal128Type{Precision: 38}, `"-1e30", "1"`),
		columnOf(t, text, `"", "abc", "abcd", "abcde", "twelve bytes", "thirteen byte", "é"`),
		columnOf(t, text, `null`),
		columnOf(t, arrow.BinaryTypes.Binary, `"/wA=", "////////////////////"`),
	}
	for _, distinct := range []int{1, 900, 5000} {
		builder := array.NewStringBuilder(memory.DefaultAllocator)
		for row := range 5000 {
			builder.Append(fmt.Sprint(strings.Repeat("é", (row%distinct+7)%10), row%distinct))
		}
		columns = append(columns, builder.NewArray())
	}
	for _, column := range columns {
		list := batchList{batches: packedBatches(t, column)}
		got, err := run(t, e, "FROM "+InputSQL(0), list.input())
		require.NoError(t, err)
		require.True(t, slices.Equal(testlake.Rows(list.batches...), got), column.DataType())

		// Equal values must also hash and compare as equal, in whatever kind of vector they come.
		distinct := slices.Compact(slices.Sorted(slices.Values(got)))
		got, err = run(t, e, "SELECT v FROM "+InputSQL(0)+" GROUP BY v", list.input())
		require.NoError(t, err)
		require.Equal(t, distinct, slices.Sorted(slices.Values(got)), column.DataType())
	}
}

func TestShortPackedBatchesShareAChunk(t *testing.T) {
	short := packedBatches(t, columnOf(t, arrow.PrimitiveTypes.Int64, `1`))[2]
	list := batchList{batches: slices.Repeat([]arrow.RecordBatch{short}, 50)}
	var sizes []int64
	e := start(t)
	for batch, err := range e.Run(t.Context(), Query{SQL: "FROM " + InputSQL(0), Inputs: []Input{list.input()}}) {
		require.NoError(t, err)
		sizes = append(sizes, batch.NumRows())
	}
	require.Equal(t, []int64{2048, 50*short.NumRows() - 2048}, sizes)

	list.err = errors.New("the disk is gone")
	_, err := run(t, e, "FROM "+InputSQL(0), list.input())
	require.ErrorIs(t, err, list.err)
}

func TestRepeatedTextComesAsADictionary(t *testing.T) {
	list := batchList{batches: packedBatches(t, columnOf(t, arrow.BinaryTypes.String, `"1", "a text that is no number"`))[:1]}
	e := start(t)
	got, err := run(t, e, "SELECT vector_type(v), upper(v) FROM "+InputSQL(0)+" WHERE v IS NOT NULL LIMIT 2", list.input())
	require.NoError(t, err)
	require.Equal(t, []string{`["DICTIONARY_VECTOR","1"]`, `["DICTIONARY_VECTOR","A TEXT THAT IS NO NUMBER"]`}, got)

	// An entry that no row uses, as of a deleted row, must not fail a query.
	columns, all := list.batches[0].(*packed.Batch).Packed()
	numbers := slices.DeleteFunc(slices.Clone(all), func(row int32) bool { return row%3 == 1 })
	list.batches[0] = packed.NewBatch(memory.DefaultAllocator, list.batches[0].Schema(), columns, numbers)
	got, err = run(t, e, "SELECT sum(v::INTEGER)::INTEGER FROM "+InputSQL(0), list.input())
	require.NoError(t, err)
	require.Equal(t, []string{"[1499]"}, got)
	for _, call := range []string{"date_format(DATE '2020-01-01', v)", "to_date('1', v)", "like_escape('a', 'a', v)"} {
		_, err = run(t, e, "SELECT count("+call+") FROM "+InputSQL(0), list.input())
		require.NoError(t, err, call)
	}
}
