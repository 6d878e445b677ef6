package hudi_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	hudi "hudiflight"
	"hudiflight/internal/testlake"
)

// The table has a column of each type. All of them are null in the row with id 8.
const typesCase = "types_parquet_h12"

func TestGoValuesMatchTheirColumns(t *testing.T) {
	type city string
	types, tokyo := openCase(t, typesCase), time.FixedZone("", 9*3600)
	// Each selects the row with id 6, by the values that the case records for it.
	for i, where := range []hudi.Filter{
		hudi.Equal("ID", uint8(6)),
		hudi.And(hudi.Equal("flag", false), hudi.In("id", 5, 6, 7)),
		hudi.Equal("i64", int64(-9223372036854775800)),
		hudi.Equal("f32", 7.0/3),
		hudi.Equal("f64", 1),
		hudi.Equal("small", -8.75),
		hudi.Equal("medium", "8641975.237"),
		hudi.In("large", "1", "864197523086419752308638.0864197523"),
		hudi.Equal("text", city("naïve 東京 🚕 7")),
		hudi.Equal("bytes", []byte{0, 0xff, 0x17}),
		hudi.Equal("day", time.Date(1970, 1, 1, 0, 0, 0, 0, tokyo)),
		hudi.Equal("moment", time.Date(1970, 1, 1, 9, 0, 5, 999_999_000, tokyo)),
		hudi.Equal("wall", time.Date(2024, 3, 17, 2, 30, 0, 1000, tokyo)),
		hudi.And(hudi.Filter{}, hudi.Not(hudi.NotEqual("i8", 7))),
		hudi.Or(hudi.Not(hudi.Filter{}), hudi.In[int]("id"), hudi.Or(), hudi.Equal("id", 6)),
		hudi.And(hudi.Not(hudi.IsNull("nested")), hudi.Not(hudi.IsNull("list")), hudi.In("id", 6, 8)),
		hudi.In("id", 6, 1<<32+5),
	} {
		rows, err := scanRows(t.Context(), types, hudi.Query{Columns: []string{"id"}, Filter: where})
		require.NoError(t, err, i)
		require.Equal(t, []string{"[6]"}, rows, i)
	}
}

func TestIsNullTestsColumnsOfEveryType(t *testing.T) {
	types, all := openCase(t, typesCase), testlake.Checks(t, typesCase)[0]
	for at, column := range all.Columns {
		var want []string
		for _, row := range all.Rows {
			if row[at] == nil {
				want = append(want, fmt.Sprintf("[%v]", row[3]))
			}
		}
		rows, err := scanRows(t.Context(), types, hudi.Query{Columns: []string{"id"}, Filter: hudi.IsNull(column[0])})
		require.NoError(t, err)
		require.ElementsMatch(t, want, rows, column[0])
	}
}

func TestValuesThatDoNotSuitTheirColumnsAreRefused(t *testing.T) {
	types, noon := openCase(t, typesCase), time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	for column, values := range map[string][]any{
		"missing": {1},
		"flag":    {1, "true", nil},
		"id":      {"6", 6.5, uint64(math.MaxUint64), noon, new(6)},
		"f32":     {1e300, "1"},
		"f64":     {"1", true},
		"small":   {"1.005", 1.005, "cheap", "", 1e60, math.NaN(), "1/0"},
		"text":    {6, []int{6}},
		"day":     {noon, "2024-01-01", 19723},
		"moment":  {noon.Add(time.Nanosecond), noon.AddDate(1e6, 0, 0), 0},
		"list":    {1},
	} {
		for _, value := range values {
			_, err := types.Scan(t.Context(), hudi.Query{Filter: hudi.Not(hudi.Or(hudi.Less(column, value)))})
			require.ErrorIs(t, err, hudi.ErrInvalid, "%s < %v", column, value)
			require.ErrorContains(t, err, fmt.Sprintf("column %q", column))
		}
	}
}
