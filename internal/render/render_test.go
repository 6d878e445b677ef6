package render_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hudiflight/internal/fault"
	"hudiflight/internal/render"
)

func field(name string, dataType arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dataType, Nullable: true}
}

var (
	name   = field("name", arrow.BinaryTypes.String)
	number = field("n", arrow.PrimitiveTypes.Int64)
)

func batchOf(t require.TestingT, rows string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	require.NoError(t, err)
	return batch
}

func written(t require.TestingT, options render.Options, batches ...arrow.RecordBatch) string {
	var out bytes.Buffer
	writer, err := render.New(&out, batches[0].Schema(), options)
	require.NoError(t, err)
	for _, batch := range batches {
		require.NoError(t, writer.Write(batch))
	}
	require.NoError(t, writer.Close())
	return out.String()
}

func TestValuesLoseNothing(t *testing.T) {
	for _, c := range []struct {
		dataType    arrow.DataType
		given, json string
	}{
		{arrow.PrimitiveTypes.Int64, `-9007199254740993`, `-9007199254740993`},
		{arrow.FixedWidthTypes.Boolean, `true`, `true`},
		{arrow.PrimitiveTypes.Float64, `10`, `10.0`},
		{arrow.PrimitiveTypes.Float64, `1e300`, `1e+300`},
		{arrow.PrimitiveTypes.Float32, `0.1`, `0.1`},
		{arrow.PrimitiveTypes.Float64, `"NaN"`, `"NaN"`},
		{arrow.PrimitiveTypes.Float64, `"-Inf"`, `"-Infinity"`},
		{&arrow.Decimal128Type{Precision: 38, Scale: 10}, `"1234567890123456789012345678.0123456780"`, `1234567890123456789012345678.0123456780`},
		{&arrow.Decimal128Type{Precision: 12, Scale: 8}, `"-0.0000001"`, `-0.00000010`},
		{arrow.FixedWidthTypes.Date32, `"1969-12-31"`, `"1969-12-31"`},
		{arrow.FixedWidthTypes.Timestamp_us, `"1969-12-31T23:59:59.000001Z"`, `"1969-12-31T23:59:59.000001Z"`},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, `"2025-01-01 12:00:00"`, `"2025-01-01T12:00:00"`},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `{"months":1,"days":2,"nanoseconds":3500000000}`, `"P1M2DT3.5S"`},
		{arrow.BinaryTypes.Binary, `"AP8="`, `"\\x00ff"`},
		{arrow.Null, `null`, `null`},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint8, ValueType: name.Type}, `"a"`, `"a"`},
		{arrow.ListOf(arrow.StructOf(name, number)), `[{"name":"a"},null]`, `[{"name":"a","n":null},null]`},
		{arrow.MapOf(number.Type, arrow.ListOf(name.Type)), `[{"key":1,"value":[]},{"key":2,"value":["x"]}]`, `{"1":[],"2":["x"]}`},
	} {
		t.Run(c.dataType.String(), func(t *testing.T) {
			batch := batchOf(t, fmt.Sprintf(`[{"v":%s},{"v":%[1]s},{"v":null}]`, c.given), field("v", c.dataType))
			assert.Equal(t, `{"v":`+c.json+"}\n"+`{"v":null}`+"\n", written(t, render.Options{Format: render.JSON}, batch.NewSlice(1, 3)))
		})
	}
}

func TestTextSurvivesAndCannotDriveATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a,\"\\\n\x1b\u009b\u202e東🚕"))).Draw(t, "text")
		rows, err := json.Marshal([]map[string]any{{"name": text, "n": 1}})
		require.NoError(t, err)
		batch := batchOf(t, string(rows), name, number)

		assert.JSONEq(t, string(rows), "["+written(t, render.Options{Format: render.JSON}, batch)+"]")
		records, err := csv.NewReader(strings.NewReader(written(t, render.Options{Format: render.CSV}, batch))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"name", "n"}, {text, "1"}}, records)

		for format, lines := range map[render.Format]int{render.Table: 4, render.CSV: 2, render.JSON: 1} {
			shown := written(t, render.Options{Format: format, Width: 1000}, batch)
			assert.Equal(t, lines, strings.Count(shown, "\n"))
			assert.False(t, strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }), "%q", shown)
		}
	})
}

func TestCSV(t *testing.T) {
	batch := batchOf(t, `[{"name":""},{"n":-1},{"name":"=1+1"},{"name":"-2.5"}]`, name, number)
	assert.Equal(t, "name,n\n\"\",\n,-1\n=1+1,\n-2.5,\n", written(t, render.Options{Format: render.CSV}, batch))
	formulas := 0
	assert.Equal(t, "name,n\n\"\",\n,-1\n'=1+1,\n-2.5,\n", written(t, render.Options{Format: render.CSV, OnFormula: func() { formulas++ }}, batch))
	assert.Equal(t, 1, formulas)
}

func TestTable(t *testing.T) {
	batch := batchOf(t, `[{"name":"東京 🚕","n":5},{"name":"a\tb"}]`, name, number)
	assert.Equal(t, `
name    │    n
────────┼─────
東京 🚕 │    5
a\tb    │ NULL
(2 rows)
`, "\n"+written(t, render.Options{Width: 14}, batch.NewSlice(0, 1), batch.NewSlice(1, 2)))

	assert.Equal(t, `
── row 1 ──
name │ 東京 🚕
n    │ 5
(1 row)
`, "\n"+written(t, render.Options{Width: 10}, batch.NewSlice(0, 1)))

	assert.Equal(t, "name │ n\n─────┼──\n(0 rows)\n", written(t, render.Options{}, batch.NewSlice(0, 0)))
}

func TestALongTableRepeatsItsHeadingOnlyWhenItWidens(t *testing.T) {
	narrow := batchOf(t, "["+strings.Repeat(`{"n":1},`, 2499)+`{"n":1}]`, number)
	assert.Equal(t, 1, strings.Count(written(t, render.Options{}, narrow), "n\n"))
	shown := written(t, render.Options{}, narrow, batchOf(t, `[{"n":100}]`, number))
	assert.Contains(t, shown, "\n1\n  n\n───\n  1\n")
	assert.True(t, strings.HasSuffix(shown, "  1\n100\n(2501 rows)\n"))
}

func TestBinaryFormatsReadBack(t *testing.T) {
	batch := batchOf(t, `[{"name":"a","n":1},{}]`, name, number)

	file, err := ipc.NewFileReader(strings.NewReader(written(t, render.Options{Format: render.Arrow}, batch)))
	require.NoError(t, err)
	read, err := file.RecordBatch(0)
	require.NoError(t, err)
	assert.True(t, array.RecordEqual(batch, read))

	table, err := pqarrow.ReadTable(t.Context(), strings.NewReader(written(t, render.Options{Format: render.Parquet}, batch)),
		nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	require.NoError(t, err)
	for i, column := range batch.Columns() {
		assert.True(t, array.Equal(column, table.Column(i).Data().Chunk(0)))
	}

	intervals := arrow.NewSchema([]arrow.Field{field("v", arrow.FixedWidthTypes.MonthDayNanoInterval)}, nil)
	_, err = render.New(&bytes.Buffer{}, intervals, render.Options{Format: render.Parquet})
	assert.ErrorIs(t, err, fault.ErrUnsupported)
}

func TestDuplicateNamesAreMadeUnique(t *testing.T) {
	one := batchOf(t, `[{"n":1}]`, number).Column(0)
	schema := arrow.NewSchema([]arrow.Field{number, field("n_1", number.Type), field("N", number.Type)}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{one, one, one}, 1)
	assert.Equal(t, `{"n":1,"n_1":1,"N_2":1}`+"\n", written(t, render.Options{Format: render.JSON}, batch))
	for _, format := range []render.Format{render.CSV, render.Parquet, render.Arrow} {
		assert.Contains(t, written(t, render.Options{Format: format}, batch), "N_2", format)
	}
	assert.NotContains(t, written(t, render.Options{}, batch), "N_2")
}

func TestFormatNames(t *testing.T) {
	var format render.Format
	require.NoError(t, format.Set("CSV"))
	assert.Equal(t, render.CSV, format)
	assert.ErrorContains(t, format.Set("xml"), "parquet")
	assert.Equal(t, render.Parquet, render.FormatOf("out.v2/Trips.PARQUET"))
	assert.Equal(t, render.CSV, render.FormatOf("a.CSV.gz"))
	assert.Empty(t, render.FormatOf("a.gz"))
}

func TestATableIsCutToAScreenful(t *testing.T) {
	three := batchOf(t, `[{"name": "a", "n": 1}, {"name": "b", "n": 2}, {"name": "much longer", "n": 3}]`, name, number)
	screen := func(width, height int) render.Options {
		return render.Options{Width: width, Height: height, Advice: "ask"}
	}
	assert.Equal(t, "name │ n\n─────┼──\na    │ 1\nb    │ 2\n(2 of 6 rows; ask)\n", written(t, screen(80, 5), three, three))
	assert.Equal(t, written(t, render.Options{}, three), written(t, screen(80, 6), three))
	assert.Equal(t, "── row 1 ──\nname │ a\nn    │ 1\n(1 of 3 rows; ask)\n", written(t, screen(7, 1), three))

	var out bytes.Buffer
	nulls := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{field("x", arrow.Null)}, nil), []arrow.Array{array.NewNull(600_000)}, 600_000)
	writer, err := render.New(&out, nulls.Schema(), screen(80, 5))
	require.NoError(t, err)
	require.NoError(t, writer.Write(nulls))
	require.ErrorIs(t, writer.Write(nulls), render.ErrEnough)
	require.NoError(t, writer.Close())
	assert.Contains(t, out.String(), "(2 of over 1,000,000 rows; ask)")

	out.Reset()
	feed, err := render.New(&out, three.Schema(), screen(80, 4))
	require.NoError(t, err)
	require.NoError(t, errors.Join(feed.Flush(), feed.Write(three), feed.Close()))
	assert.Contains(t, out.String(), "(3 rows)", "a live feed is not cut")
}
