package avro

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro/ocf"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/internal/fuzztest"
)

var datum = logtest.Datum

// A sample is a value of an Avro type, and its Arrow type and value, the latter as JSON.
type sample struct {
	avro  string
	datum []byte
	arrow string
	json  string
}

var samples = []sample{
	{`"boolean"`, datum(true), "bool", `true`},
	{`"int"`, datum(-2147483648), "int32", `-2147483648`},
	{`"long"`, datum(1 << 50), "int64", `1125899906842624`},
	{`"float"`, datum(float32(0.1)), "float32", `0.1`},
	{`"double"`, datum(-1e300), "float64", `-1e300`},
	{`"string"`, datum("東京"), "utf8", `"東京"`},
	{`"bytes"`, datum("abc"), "binary", `"YWJj"`},
	{`"null"`, nil, "null", `null`},
	{`{"type":"fixed","name":"f","size":3}`, []byte("abc"), "binary", `"YWJj"`},
	{`{"type":"enum","name":"e","symbols":["A","B"]}`, datum(1), "utf8", `"B"`},
	{`{"type":"int","logicalType":"date"}`, datum(-1), "date32", `"1969-12-31"`},
	{`{"type":"long","logicalType":"timestamp-millis"}`, datum(5), "timestamp[ms, tz=UTC]", `5`},
	{`{"type":"long","logicalType":"local-timestamp-micros"}`, datum(5), "timestamp[us]", `5`},
	{`{"type":"bytes","logicalType":"decimal","precision":5,"scale":2}`, datum("\xfe\xff"), "decimal(5, 2)", `"-2.57"`},
	{
		`{"type":"fixed","name":"d","size":17,"logicalType":"decimal","precision":38,"scale":0}`,
		slices.Concat(make([]byte, 8), []byte{1}, make([]byte, 8)), "decimal(38, 0)", `"18446744073709551616"`,
	},
	{`["null","int"]`, datum(0), "int32", `null`},
	{`["string","null"]`, datum(0, "a"), "utf8", `"a"`},
	{`["int","long"]`, datum(0, 7), "int64", `7`},
	{`["float","double"]`, datum(0, float32(1.5)), "float64", `1.5`},
	{`["null","int","string"]`, datum(2, "a"), "struct<member0: int32, member1: utf8>", `{"member0":null,"member1":"a"}`},
	{`{"type":"array","items":["null","int"]}`, datum(1, 0, -2, 4, 1, 5, 1, 6, 0), "list<element: int32>", `[null,5,6]`},
	{`{"type":"map","values":"long"}`, datum(1, "k", 2, 0), "map<utf8, int64, items>", `[{"key":"k","value":2}]`},
	{`["null",{"type":"record","name":"n","fields":[{"name":"x","type":"int"}]}]`, datum(0), "struct<x: int32>", `null`},
	{
		`{"type":"record","name":"p","namespace":"ns","fields":[{"name":"a","type":{"type":"enum","name":"q","symbols":["X"]}},{"name":"b","type":"q"}]}`,
		datum(0, 0), "struct<a: utf8, b: utf8>", `{"a":"X","b":"X"}`,
	},
}

func recordOf(types ...string) string {
	fields := make([]string, len(types))
	for i, t := range types {
		fields[i] = fmt.Sprintf(`{"name":"c%d","type":%s}`, i, t)
	}
	return `{"type":"record","name":"r","fields":[` + strings.Join(fields, ",") + `]}`
}

// everyType returns a schema with a field for each sample, and its record.
func everyType() (schema string, record []byte) {
	var types []string
	for _, s := range samples {
		types, record = append(types, s.avro), append(record, s.datum...)
	}
	return recordOf(types...), record
}

func decode(t *testing.T, schema *Schema, datums [][]byte, fields []int, check func([]arrow.Array)) error {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	columns, err := schema.Columns(mem, datums, fields)
	defer columnar.Release(columns)
	if err == nil {
		check(columns)
	}
	return err
}

func allFields(schema *Schema) (fields []int) {
	for i := range schema.Fields() {
		fields = append(fields, i)
	}
	return fields
}

func TestEveryTypeDecodesAndSkips(t *testing.T) {
	text, record := everyType()
	schema, err := Parse(text)
	require.NoError(t, err)
	for i, s := range samples {
		require.NoError(t, decode(t, schema, [][]byte{record, record}, []int{i}, func(columns []arrow.Array) {
			require.Equal(t, s.arrow, strings.NewReplacer(", nullable", "", " nullable", "", "_nullable", "").Replace(fmt.Sprint(columns[0].DataType())))
			want, _, err := array.FromJSON(memory.DefaultAllocator, schema.Fields()[i].Type, strings.NewReader("["+s.json+","+s.json+"]"))
			require.NoError(t, err)
			require.True(t, array.Equal(want, columns[0]), "%s: got %v", s.avro, columns[0])
		}), s.avro)
	}
}

func TestRecordsOfTheWrongLengthAreCorrupt(t *testing.T) {
	text, record := everyType()
	schema, err := Parse(text)
	require.NoError(t, err)
	longer := append(slices.Clip(record), 0)
	for size := range len(longer) + 1 {
		if size != len(record) {
			require.ErrorIs(t, decode(t, schema, [][]byte{longer[:size]}, allFields(schema), func([]arrow.Array) {}), fault.ErrCorrupt, size)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"", `"int"`, `{"type":"record"`, recordOf(`"undefined"`)} {
		_, err := Parse(text)
		require.ErrorIs(t, err, fault.ErrCorrupt, text)
	}
	doubling := []string{`{"type":"fixed","name":"t0","size":1}`}
	for i := range 20 {
		doubling = append(doubling, fmt.Sprintf(`{"type":"record","name":"t%d","fields":[{"name":"a","type":"t%d"},{"name":"b","type":"t%[2]d"}]}`, i+1, i))
	}
	_, err := Parse(recordOf(doubling...))
	require.ErrorIs(t, err, fault.ErrLimit)

	schema, err := Parse(recordOf(`"int"`, `["null","r"]`, `{"type":"array","items":"null"}`))
	require.NoError(t, err)
	ignore := func([]arrow.Array) {}
	require.NoError(t, decode(t, schema, [][]byte{datum(1, 1, 2, 0, 0, 0)}, []int{0}, ignore), "the fields before a recursive one")
	require.ErrorIs(t, decode(t, schema, [][]byte{datum(1, 1, 2, 0, 0, 0)}, []int{1}, ignore), fault.ErrUnsupported)
	require.ErrorIs(t, decode(t, schema, [][]byte{datum(1, 0, 1<<60, 0)}, []int{2}, ignore), fault.ErrCorrupt)
}

func TestUnmarshal(t *testing.T) {
	schema, err := Parse(recordOf(`"int"`, `"string"`))
	require.NoError(t, err)
	var container bytes.Buffer
	writer, err := ocf.NewWriter(&container, schema.parsed)
	require.NoError(t, err)
	require.NoError(t, writer.Encode(map[string]any{"c0": 1, "c1": "contained"}))
	require.NoError(t, writer.Close())

	var got struct {
		Text string `avro:"c1"`
	}
	require.NoError(t, schema.Unmarshal(datum(1, "bare"), &got))
	require.Equal(t, "bare", got.Text)
	require.True(t, IsContainer(container.Bytes()))
	require.NoError(t, UnmarshalContainer(container.Bytes(), &got))
	require.Equal(t, "contained", got.Text)
	require.ErrorIs(t, UnmarshalContainer(container.Bytes()[:container.Len()-20], &got), fault.ErrCorrupt)
}

func FuzzColumns(f *testing.F) {
	text, record := everyType()
	f.Add(text, record)
	for _, s := range samples {
		f.Add(recordOf(s.avro, `"int"`), datum(s.datum, 1))
	}
	f.Fuzz(func(t *testing.T, text string, record []byte) {
		fuzztest.Survives(t, func() error {
			schema, err := Parse(text)
			if err != nil {
				return err
			}
			check := func(columns []arrow.Array) {
				for _, column := range columns {
					require.Equal(t, 1, column.Len())
					require.NoError(t, array.Validate(column)) // As in Spark, strings need not be UTF-8.
				}
			}
			fields := allFields(schema)
			if err := decode(t, schema, [][]byte{record}, fields[len(fields)/2:], check); err != nil {
				return err
			}
			return decode(t, schema, [][]byte{record}, fields, check)
		})
	})
}
