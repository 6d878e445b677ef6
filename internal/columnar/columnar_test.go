package columnar

import (
	"flag"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hudiflight/internal/fault"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

var (
	i32, i64 = arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	f32, f64 = arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64
	text     = arrow.BinaryTypes.String
	date     = arrow.FixedWidthTypes.Date32
	micros   = arrow.FixedWidthTypes.Timestamp_us
)

func decimal(precision, scale int32) arrow.DataType {
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

func field(name string, dataType arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dataType, Nullable: true}
}

func fromJSON(t require.TestingT, dataType arrow.DataType, values ...string) arrow.Array {
	parsed, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader("["+strings.Join(values, ",")+"]"))
	require.NoError(t, err)
	return parsed
}

func requireEqual(t require.TestingT, want, got arrow.Array) {
	require.NoError(t, array.ValidateFull(got))
	require.True(t, array.Equal(want, got), "want %v\ngot  %v", want, got)
}

// samples holds values of each shape, as JSON.
var samples = []struct {
	dataType arrow.DataType
	values   []string
}{
	{arrow.FixedWidthTypes.Boolean, []string{`true`, `false`}},
	{i32, []string{`1`, `-2`}},
	{f64, []string{`0.5`, `-1e300`}},
	{decimal(30, 2), []string{`"-0.01"`, `"1234567890123456789012.34"`}},
	{text, []string{`""`, `"a"`, `"東京"`}},
	{arrow.ListOf(text), []string{`[]`, `["a",null]`, `["b"]`}},
	{arrow.MapOf(text, arrow.ListOf(i32)), []string{`[]`, `[{"key":"k","value":[1,2]},{"key":"n","value":null}]`}},
	{arrow.StructOf(field("x", i32), field("y", arrow.StructOf(field("z", text)))), []string{`{"x":1,"y":{"z":"a"}}`, `{"x":null,"y":null}`}},
}

func TestGatherAndJoinAgreeWithLists(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample.dataType.Name(), rapid.MakeCheck(func(t *rapid.T) {
			mem := memory.NewCheckedAllocator(&Pool{})
			defer mem.AssertSize(t, 0)
			var sources []arrow.Array
			all, spelled := []Ref{Null}, map[Ref]string{Null: "null"}
			for source := range rapid.Int32Range(0, 3).Draw(t, "sources") {
				values := rapid.SliceOf(rapid.SampledFrom(append([]string{"null"}, sample.values...))).Draw(t, "values")
				offset := rapid.IntRange(0, len(values)).Draw(t, "offset")
				sources = append(sources, array.NewSlice(fromJSON(t, sample.dataType, values...), int64(offset), int64(len(values))))
				for row, value := range values[offset:] {
					all, spelled[Ref{source, int32(row)}] = append(all, Ref{source, int32(row)}), value
				}
			}
			expect := func(refs []Ref) func(arrow.Array, error) {
				var values []string
				for _, ref := range refs {
					values = append(values, spelled[ref])
				}
				return func(got arrow.Array, err error) {
					require.NoError(t, err)
					defer got.Release()
					requireEqual(t, fromJSON(t, sample.dataType, values...), got)
				}
			}
			for _, refs := range [][]Ref{rapid.SliceOf(rapid.SampledFrom(all)).Draw(t, "refs"), all, all[1:]} {
				expect(refs)(Gather(mem, sample.dataType, sources, refs))
			}
			expect(all[1:])(Join(mem, sample.dataType, sources))
			expect([]Ref{Null, Null, Null})(Nulls(mem, sample.dataType, 3), nil)
		}))
	}
}

func TestAJoinedSliceHasNothingLeftToCount(t *testing.T) {
	dataType := arrow.StructOf(field("a", arrow.PrimitiveTypes.Int64))
	for pieces := 1; pieces <= 2; pieces++ {
		piece := array.NewSlice(fromJSON(t, dataType, `{"a": 1}`, `null`, `{"a": null}`), 1, 3)
		joined, err := Join(memory.DefaultAllocator, dataType, slices.Repeat([]arrow.Array{piece}, pieces))
		require.NoError(t, err)
		require.Equal(t, pieces, joined.Data().NullN())
		require.Equal(t, 2*pieces, joined.(*array.Struct).Field(0).Data().NullN())
	}
}

func conform(t *testing.T, from arrow.Array, stored arrow.Field, want arrow.Array) error {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	got, err := Conform(mem, from, stored, want.DataType(), RequiredDefaults)
	if err == nil {
		defer got.Release()
		requireEqual(t, want, got)
	}
	return err
}

func TestPromotions(t *testing.T) {
	for _, c := range []struct {
		from        arrow.DataType
		value       string
		to          arrow.DataType
		want        string
		tableMillis bool
		err         error
	}{
		{from: i32, value: `-7`, to: i64, want: `-7`},
		{from: i64, value: `16777217`, to: f32, want: `16777216`},
		{from: f32, value: `0.1`, to: f64, want: `0.1`},
		{from: f64, value: `1e7`, to: text, want: `"1.0E7"`},
		{from: f64, value: `-0.125`, to: decimal(5, 2), want: `"-0.13"`},
		{from: decimal(3, 2), value: `"-0.05"`, to: decimal(10, 4), want: `"-0.0500"`},
		{from: decimal(3, 2), value: `"-0.05"`, to: text, want: `"-0.05"`},
		{from: text, value: `"2024-02-29"`, to: date, want: `"2024-02-29"`},
		{from: date, value: `"1969-12-31"`, to: text, want: `"1969-12-31"`},
		{from: text, value: `"abc"`, to: arrow.BinaryTypes.Binary, want: `"YWJj"`},
		{from: arrow.Null, value: `null`, to: text, want: `null`},
		{from: arrow.FixedWidthTypes.Timestamp_ns, value: `-1`, to: micros, want: `-1`},
		{from: &arrow.TimestampType{Unit: arrow.Microsecond}, value: `5`, to: micros, want: `5`},
		{from: arrow.FixedWidthTypes.Timestamp_ms, value: `5`, to: micros, want: `5000`, tableMillis: true},
		{from: micros, value: `5`, to: micros, want: `5000`, tableMillis: true},
		{from: i64, value: `5`, to: micros, want: `5000`, tableMillis: true},
		{from: TrueMicros, value: `5000`, to: micros, want: `5000`, tableMillis: true},
		{from: text, value: `"soon"`, to: date, want: `null`, err: fault.ErrCorrupt},
		{from: i32, value: `1000`, to: decimal(3, 0), want: `null`, err: fault.ErrCorrupt},
		{from: i64, value: `1`, to: i32, want: `null`, err: fault.ErrUnsupported},
	} {
		stored := field("c", c.to)
		if c.tableMillis {
			stored.Metadata = Millis
		}
		err := conform(t, fromJSON(t, c.from, "null", c.value), stored, fromJSON(t, c.to, "null", c.want))
		require.ErrorIs(t, err, c.err, "%s to %s", c.from, c.to)
	}
}

func TestConformRenamesAddsAndWidensNestedFields(t *testing.T) {
	inFile := arrow.ListOf(arrow.StructOf(field("dropped", text), field("OLD", i32)))
	stored := arrow.ListOf(arrow.StructOf(field("old", i64), field("added", text)))
	inTable := arrow.ListOf(arrow.StructOf(field("new", i64), field("added", text)))
	from := fromJSON(t, inFile, `[{"OLD":0}]`, `[{"dropped":"x","OLD":1},null]`, `null`)
	require.NoError(t, conform(t, array.NewSlice(from, 1, 3), field("c", stored), fromJSON(t, inTable, `[{"new":1},null]`, `null`)))
}

func TestPaths(t *testing.T) {
	fields := []arrow.Field{field("id", i32), field("meta", arrow.StructOf(field("At", i64)))}
	path, ok := Resolve(fields, "META.at")
	require.True(t, ok)
	got, err := path.In(memory.NewGoAllocator(), Roots([]Path{path, path}), []arrow.Array{fromJSON(t, fields[1].Type, `{"At":5}`, `null`)})
	require.NoError(t, err)
	requireEqual(t, fromJSON(t, i64, `5`, `null`), got)
	for _, name := range []string{"meta.none", "id.at", ""} {
		_, ok := Resolve(fields, name)
		require.False(t, ok, name)
	}
}

func TestFloatTextIsJavas(t *testing.T) {
	for f, want := range map[float64]string{10: "10.0", 9999999: "9999999.0", -1.5e7: "-1.5E7", 0.001: "0.001", 0.0001: "1.0E-4", math.Inf(-1): "-Infinity"} {
		require.Equal(t, want, FloatText(f, 64))
	}
}

func TestRescaleIsExactOrRefuses(t *testing.T) {
	for _, c := range []struct {
		digits   int64
		from, to int32
		want     string
	}{{-15, 1, 3, "-1500"}, {-1500, 3, 1, "-15"}, {1501, 3, 1, ""}, {2, 0, 38, ""}, {1, math.MinInt32, 0, ""}} {
		got, exact := Rescale(big.NewInt(c.digits), c.from, c.to)
		if require.Equal(t, c.want != "", exact, c); exact {
			require.Equal(t, c.want, got.BigInt().String())
		}
	}
}

func TestPoolReturnsZeroedMemory(t *testing.T) {
	var pool Pool
	rapid.Check(t, func(t *rapid.T) {
		buffer := pool.Allocate(rapid.IntRange(0, 300).Draw(t, "size"))
		want := make([]byte, len(buffer))
		for _, size := range rapid.SliceOf(rapid.IntRange(0, 300)).Draw(t, "sizes") {
			require.Equal(t, want, buffer)
			for i := range buffer {
				buffer[i], want[i] = 0xff, 0xff
			}
			buffer, want = pool.Reallocate(size, buffer), append(want, make([]byte, size)...)[:size]
		}
		pool.Free(buffer)
	})
}
