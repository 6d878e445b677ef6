package packed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/packed"
)

// summarize merges the summaries of blocks that are given as JSON.
func summarize(t *testing.T, dataType arrow.DataType, blocks ...string) (all *packed.Summary) {
	for _, block := range blocks {
		values, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(block))
		require.NoError(t, err)
		column, err := packed.Pack(values)
		require.NoError(t, err)
		all = all.Merge(packed.Summarize(column))
	}
	return all
}

func TestExtremes(t *testing.T) {
	text, long := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64
	require.Equal(t, "[-3 9]", fmt.Sprint(summarize(t, long, `[5, 9]`, `[-3, 1]`).Extremes()))
	require.Equal(t, "[5 9 (null)]", fmt.Sprint(summarize(t, long, `[null]`, `[5, 9]`, `[null, 6]`).Extremes()))
	require.Equal(t, `["aa" "zz" "m" "long one" "mé" (null)]`,
		fmt.Sprint(summarize(t, text, `[null]`, `["zz", "m", "mé"]`, `["long one", "aa", null]`).Extremes()))
	require.Equal(t, `["" "b" "" "b"]`, fmt.Sprint(summarize(t, text, `["b"]`, `[""]`).Extremes()))

	require.Nil(t, summarize(t, long, `[null]`).Extremes())
	require.Nil(t, summarize(t, arrow.PrimitiveTypes.Float64, `[1]`).Extremes())
	require.Nil(t, summarize(t, &arrow.Decimal128Type{Precision: 38}, `["1"]`, `["1e30"]`).Extremes())
	require.Nil(t, summarize(t, text, `["a"]`, `["`+strings.Repeat("b", 1000)+`"]`, `["c"]`).Extremes())
}

func TestADecimalWithTooManyDigitsHasNoExtremes(t *testing.T) {
	builder := array.NewDecimal128Builder(memory.DefaultAllocator, &arrow.Decimal128Type{Precision: 4})
	builder.Append(decimal128.FromI64(70_000))
	column, err := packed.Pack(builder.NewArray())
	require.NoError(t, err)
	require.Nil(t, packed.Summarize(column).Extremes())
}

func TestDistinct(t *testing.T) {
	const rows, tableRows = 5000, 1_000_000
	for distinct, want := range map[int]int{1: 1, 20: 20, 3000: 3000, 2 * rows: tableRows} {
		for dataType, format := range map[arrow.DataType]string{arrow.PrimitiveTypes.Int64: "%d,", arrow.BinaryTypes.String: `"%d",`} {
			var blocks [2]strings.Builder
			for row := range 2 * rows {
				fmt.Fprintf(&blocks[row/rows], format, row%distinct)
			}
			summary := summarize(t, dataType, "["+blocks[0].String()+"null]", "["+blocks[1].String()+"null]")
			require.InEpsilon(t, want, summary.Distinct(tableRows), 0.2)
		}
	}
}
