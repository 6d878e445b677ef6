package duckdb

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
)

// These tests also tell whether statistics.cpp still suits the release of DuckDB.

func TestDuckDBGetsStatistics(t *testing.T) {
	e := start(t)
	for _, c := range []struct {
		dataType arrow.DataType
		extremes string
		want     []string
	}{
		{arrow.PrimitiveTypes.Int32, `[7, -3]`, []string{`"min":-3`, `"max":7`, `"has_null":false`}},
		{&arrow.Decimal128Type{Precision: 15, Scale: 2}, `["1.5", "2.25", null]`, []string{`"min":1.5`, `"max":2.25`, `"has_null":true`}},
		{arrow.BinaryTypes.String, `["aa", "zz", "m", "the rather long 1"]`, []string{`"min":"aa"`, `"max":"zz"`, `"max_string_length":17`, `"has_unicode":false`}},
		{arrow.BinaryTypes.String, `["a", "z", "mé"]`, []string{`"has_unicode":true`}},
	} {
		extremes, _, err := array.FromJSON(memory.DefaultAllocator, c.dataType, strings.NewReader(c.extremes))
		require.NoError(t, err)
		input := inputOf(t, extremes, 1, nil)
		input.Statistics = func(int) Statistics { return Statistics{Extremes: extremes} }
		got, err := run(t, e, "SELECT stats(v)::JSON::VARCHAR FROM "+InputSQL(0), input)
		require.NoError(t, err)
		for _, want := range c.want {
			require.Contains(t, strings.ReplaceAll(got[0], `\`, ""), want)
		}
	}
}

func TestACountOfDistinctValuesBoundsNothing(t *testing.T) {
	e := start(t)
	for values, dataType := range map[string]arrow.DataType{`1, 2`: arrow.PrimitiveTypes.Int64, `"a", "b"`: arrow.BinaryTypes.String} {
		input := inputOf(t, columnOf(t, dataType, values), 1, nil)
		input.Rows, input.Statistics = 1_000_000, func(int) Statistics { return Statistics{Distinct: 1} }
		got, err := run(t, e, "SELECT count(*) FROM (SELECT DISTINCT v FROM "+InputSQL(0)+")", input)
		require.NoError(t, err)
		require.Equal(t, []string{"[3]"}, got)
	}
}
