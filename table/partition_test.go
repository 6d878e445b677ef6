package table_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"hudiflight/filter"
)

func TestPartitionRanges(t *testing.T) {
	const (
		hive    = "hoodie.datasource.write.hive_style_partitioning=true"
		encoded = "hoodie.datasource.write.partitionpath.urlencode=true"
		daily   = "hoodie.table.keygenerator.type=TIMESTAMP\nhoodie.keygen.timebased.output.dateformat=yyyy/MM/dd\n" +
			"hoodie.keygen.timebased.timestamp.type=UNIX_TIMESTAMP\n"
		records                          = "hoodie.table.metadata.partitions=files,record_index\n"
		newYear                          = 1735689600
		newYearsDay, newYearMicros, hour = int64(newYear / 86400), int64(newYear * 1e6), int64(3600e6)
	)
	type row []any
	for _, c := range []struct {
		fields, properties, path string
		below                    bool
		may, never               []row
	}{
		{"a,n", hive, "a=x/n=7", false, []row{{"x", int64(7)}}, []row{{"y", int64(7)}, {"x", int64(8)}, {"x", nil}}},
		{"a", encoded, "x%2Fy+z", false, []row{{"x/y+z"}}, []row{{"x/y z"}}},
		{"a", "", "__HIVE_DEFAULT_PARTITION__", false, []row{{nil}, {""}}, []row{{"x"}}},
		{"a,b", "", "x/y/z", false, []row{{"x", "y/z"}, {"x/y", "z"}}, []row{{"x", "z"}}},
		{"a,b", "", "x", true, []row{{"x", "any"}, {"x/y", "z"}}, []row{{"xy", "z"}}},
		{"n", "", "not-a-number", false, []row{{int64(1)}, {nil}}, nil},
		{"a", "hoodie.table.keygenerator.class=com.example.Own", "x", false, []row{{"y"}}, nil},
		{"ts", daily + "hoodie.keygen.timebased.timezone=GMT+8:00", "2025/01/01", false,
			[]row{{int64(newYear - 8*3600)}, {int64(newYear + 16*3600 - 1)}}, []row{{int64(newYear - 8*3600 - 1)}, {int64(newYear + 16*3600)}}},
		{"ts", daily, "2025/01", true, []row{{int64(newYear - 14*3600)}, {int64(newYear + 31*86400)}}, []row{{int64(newYear + 33*86400)}}},
		{"ts", daily, "1970/01/01", false, []row{{nil}, {int64(newYear)}}, nil},

		// Dashes may have become slashes, whatever the properties say.
		{"a", "", "2024/01/05", false, []row{{"2024/01/05"}, {"2024-01-05"}, {"2024-01/05"}}, []row{{"2024-01-06"}, {"2024/01/04"}}},
		{"a", "", "2024/01", true, []row{{"2024/01/05"}, {"2024-01-05"}}, []row{{"2024-02-05"}}},
		{"a", "", "x-1/y", false, []row{{"x-1/y"}}, []row{{"x-1-y"}}},
		{"a", encoded, "x%2Fy/z", false, []row{{"x/y-z"}}, []row{{"x-y-z"}}},
		{"a", "", "1/2/3/4/5/6/7/8/9", false, []row{{"1-2/3-4/5-6/7-8/9"}}, nil},
		{"day", "", "2025/01/01", false, []row{{newYearsDay}}, []row{{newYearsDay + 1}}},
		{"day:simple,a:simple", "", "2025/01/01/la/paz", false, []row{{newYearsDay, "la-paz"}}, []row{{newYearsDay, "oslo"}}},
		{"day,a", "", "2025/01", true, []row{{newYearsDay, "oslo"}}, nil},
		{"day,a", "", "2025-01-01", true, []row{{newYearsDay, "oslo"}}, []row{{newYearsDay + 1, "oslo"}}},
		{"day,a", "", "2025-01-01/x/y", false, []row{{newYearsDay, "x/y"}}, []row{{newYearsDay + 1, "x/y"}, {newYearsDay, "y"}}},

		// Flink formats dates and timestamps under the name of the simple key generator.
		{"day", "", "20250101", false, []row{{newYearsDay}}, []row{{newYearsDay + 2}}},
		{"day", "", "20089", false, []row{{newYearsDay}}, []row{{newYearsDay + 1}}},
		{"day", "", "202501", false, []row{{newYearsDay + 9}}, nil},
		{"day", records, "20250101", false, []row{{newYearsDay + 9}}, nil},
		{"at", "", "2025010112", false, []row{{newYearMicros + 12*hour}, {newYearMicros + 13*hour - 1}}, []row{{newYearMicros + 48*hour}}},
		{"at", "", "20250101", false, []row{{newYearMicros + 23*hour}}, []row{{newYearMicros + 48*hour}}},
		{"at", "", "202501", false, []row{{newYearMicros + 500*hour}}, nil},
		{"at", "", "2025/01/01", false, []row{{newYearMicros + hour}}, nil},
		{"at", "", "1735689600000", false, []row{{newYearMicros + 999}}, []row{{newYearMicros + 1000}}},
		{"at", "", "1735689600000000", false, []row{{newYearMicros}}, []row{{newYearMicros + 1}}},
		{"a", "", "__DEFAULT_PARTITION__", false, []row{{nil}}, []row{{"x"}}},

		// The record index leaves rows with new values where they are.
		{"a", records, "x", false, []row{{"x"}}, []row{{"y"}}},
		{"a", records + "hoodie.table.ordering.fields=a", "x", false, []row{{"y"}}, nil},
		{"a,ts:timestamp", records + daily, "x/2025/01/01", true, []row{{"x", int64(1)}}, nil},
		{"a,b,n", records, "x/y/z/7", false, []row{{"q", "r", int64(7)}}, []row{{"x", "y/z", int64(8)}}},
	} {
		s := script(t, "9", "hoodie.table.partition.fields="+c.fields, c.properties)
		s.instants("10_11.commit")
		readings := s.latest().PartitionRanges(c.path, c.below)
		for i, values := range slices.Concat(c.may, c.never) {
			allowed := slices.ContainsFunc(readings, func(ranges []filter.Range) bool {
				for at, value := range values {
					var test filter.Expr = filter.IsNull{}
					if value != nil {
						test = filter.Comparison{Op: filter.Equal, Value: filter.ValueOf(value)}
					}
					if !filter.MayMatch(test, func(filter.Term) filter.Range { return ranges[at] }) {
						return false
					}
				}
				return true
			})
			assert.Equal(t, i < len(c.may), allowed, "%v in %s", values, c.path)
		}
	}
}
