package parquet

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
)

func TestLegacyCalendarGoesByTheFootersKeys(t *testing.T) {
	const (
		day, rebasedDay = -719_164, -719_162 // 0001-01-01
		// 1850-01-01, when clocks in Los Angeles were 422 seconds ahead of its standard time.
		micros, rebasedMicros = -3_786_825_600_000_000, -3_786_826_022_000_000
	)
	date, instant, local := arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_us, &arrow.TimestampType{Unit: arrow.Microsecond}
	int96 := arrow.FixedWidthTypes.Timestamp_ns
	spark := func(version string, flags ...string) map[string]string {
		keys := map[string]string{sparkVersionKey: version}
		for _, flag := range flags {
			keys[flag] = ""
		}
		return keys
	}
	inUTC := spark("3.5.1", legacyDateTimeKey)
	inUTC[sparkZoneKey] = "UTC"
	for name, c := range map[string]struct {
		typ          arrow.DataType
		keys         map[string]string
		stored, want int64
	}{
		"a flagged date":          {date, spark("3.5.1", legacyDateTimeKey), day, rebasedDay},
		"a date of Spark 2":       {date, spark("2.4.8"), day, rebasedDay},
		"a date of Spark 3":       {date, spark("3.0.0", legacyInt96Key), day, day},
		"a flag without Spark":    {date, map[string]string{legacyDateTimeKey: ""}, day, day},
		"an integer":              {arrow.PrimitiveTypes.Int32, spark("2.4.8"), day, day},
		"micros":                  {instant, spark("3.5.1", legacyDateTimeKey), micros, rebasedMicros},
		"millis":                  {arrow.FixedWidthTypes.Timestamp_ms, spark("2.4.8"), micros / 1000, rebasedMicros / 1000},
		"the file's own zone":     {instant, inUTC, micros, micros},
		"a time without a zone":   {local, spark("3.5.1", legacyDateTimeKey), micros, micros},
		"a flagged INT96":         {int96, spark("3.5.1", legacyInt96Key), micros * 1000, rebasedMicros},
		"an INT96 of Spark 3.0":   {int96, spark("3.0.3"), micros * 1000, rebasedMicros},
		"an INT96 of Spark 3.1":   {int96, spark("3.1.0", legacyDateTimeKey), micros * 1000, micros},
		"a modern time, flagged":  {instant, spark("3.5.1", legacyDateTimeKey), 1e15, 1e15},
		"an old time, by another": {instant, nil, micros, micros},
	} {
		for _, dictionary := range []bool{false, true} {
			field := arrow.Field{Name: "c", Type: arrow.ListOf(arrow.StructOf(arrow.Field{Name: "v", Type: c.typ, Nullable: true}))}
			column, _, err := array.FromJSON(memory.DefaultAllocator, field.Type, strings.NewReader(fmt.Sprintf(`[[{"v": %d}, {"v": null}]]`, c.stored)))
			require.NoError(t, err)
			conversion := pqarrow.NewArrowWriterProperties(pqarrow.WithDeprecatedInt96Timestamps(c.typ == int96))
			file := writeWith(t, field, column, conversion, arrowparquet.WithDictionaryDefault(dictionary))
			f := footerOf(t, file)
			f.meta.keyValues = c.keys
			opened, err := f.WithZone("America/Los_Angeles").Column(bytes.NewReader(file), 0, 0, memory.DefaultAllocator)
			require.NoError(t, err)
			got, err := opened.Read(1, nil)
			require.NoError(t, err)
			require.Equal(t, []any{[]any{c.want}, []any{nil}}, valueAt(got, 0), name)
			opened.Close()
		}
	}
}
