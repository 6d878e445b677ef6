package parquet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	arrowfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
)

// valueAt returns a value in a form that is the same for all the types that
// Parquet stores alike. Those of primitives are as in [Stats].
func valueAt(a arrow.Array, i int) any {
	if a.IsNull(i) {
		return nil
	}
	switch a := a.(type) {
	case *array.Boolean:
		return a.Value(i)
	case *array.Decimal128:
		return a.Value(i)
	case array.ListLike:
		elements := []any{}
		for from, to := a.ValueOffsets(i); from < to; from++ {
			elements = append(elements, valueAt(a.ListValues(), int(from)))
		}
		return elements
	case *array.Struct:
		fields := make([]any, a.NumField())
		for f := range fields {
			fields[f] = valueAt(a.Field(f), i)
		}
		return fields
	case array.ExtensionArray:
		return valueAt(a.Storage(), i)
	}
	switch v := reflect.ValueOf(a).MethodByName("Value").Call([]reflect.Value{reflect.ValueOf(i)})[0]; {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return int64(v.Uint())
	case v.CanFloat() && math.IsNaN(v.Float()):
		return "NaN"
	case v.CanFloat():
		return v.Float()
	default:
		return v.Convert(reflect.TypeFor[string]()).String()
	}
}

func values(chunks ...arrow.Array) (all []any) {
	for _, a := range chunks {
		for i := range a.Len() {
			all = append(all, valueAt(a, i))
		}
	}
	return all
}

func footerOf(t testing.TB, file []byte) *Footer {
	t.Helper()
	f, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return f
}

// requireColumn reads a column whole, and then in random steps and selections.
func requireColumn(t *testing.T, d *dice, file []byte, column int, want []any) {
	t.Helper()
	mem, f := memory.NewCheckedAllocator(memory.DefaultAllocator), footerOf(t, file)
	var total int64
	for g, group := range f.RowGroups() {
		total += group.Rows
		for pass := range 3 {
			c, err := f.Column(bytes.NewReader(file), g, column, mem)
			require.NoError(t, err)
			for left := want[group.FirstRow:][:group.Rows]; len(left) > 0; {
				n, keep := len(left), []int32(nil)
				if pass > 0 {
					n = d.IntN(min(n, oneOf(d, 20, 2000, n)) + 1)
					keep = d.selection(n)
				}
				if pass > 1 && d.IntN(2) == 0 {
					c.Skip(n)
				} else {
					got, err := c.Read(n, keep)
					require.NoError(t, err)
					require.True(t, arrow.TypeEqual(f.Schema().Field(column).Type, got.DataType()))
					requireRows(t, got, left[:n], keep)
					got.Release()
				}
				left = left[n:]
			}
			c.Close()
		}
	}
	require.EqualValues(t, len(want), total)
	mem.AssertSize(t, 0)
}

func requireRows(t *testing.T, got arrow.Array, from []any, keep selection) {
	t.Helper()
	require.NoError(t, array.ValidateFull(got))
	require.Equal(t, keep.count(len(from)), got.Len())
	nulls := 0
	for i, v := range values(got) {
		if want := from[keep.at(i)]; !reflect.DeepEqual(want, v) {
			require.Equal(t, want, v, "row %d", keep.at(i))
		}
		nulls += int(oneIf(v == nil))
	}
	require.Equal(t, nulls, got.NullN())
}

func roundTrip(t *testing.T, d *dice, f arrow.Field, rows int, properties ...arrowparquet.WriterProperty) {
	t.Helper()
	column := d.column(f, rows)
	requireColumn(t, d, write(t, f, column, append(d.layout(), properties...)...), 0, values(column))
}

func TestPrimitives(t *testing.T) {
	for i := range 10 * len(primitives) {
		d, typ := newDice(i), primitives[i%len(primitives)]
		t.Run(fmt.Sprint(i, typ), func(t *testing.T) {
			roundTrip(t, d, arrow.Field{Name: "c", Type: typ, Nullable: d.IntN(4) > 0}, oneOf(d, 0, 1, 9, 3000, 3000, 7000))
		})
	}
}

func TestNesting(t *testing.T) {
	for i := range 75 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			d := newDice(i)
			d.nulls = oneOf(d, 0, 0.01, 0.3)
			roundTrip(t, d, d.field("c", 1+i%3), oneOf(d, 1, 40, 2000))
		})
	}
}

func TestCodecs(t *testing.T) {
	for i := range 4 * len(codecs) {
		d, codec := newDice(i), codecs[i%len(codecs)]
		t.Run(fmt.Sprint(i, codec), func(t *testing.T) {
			roundTrip(t, d, d.field("c", i%2), 1000, arrowparquet.WithCompression(codec), arrowparquet.WithCompressionLevel(1))
		})
	}
}

// encodings lists the types of each encoding besides PLAIN and the dictionary.
var encodings = map[arrowparquet.Encoding][]arrow.DataType{
	arrowparquet.Encodings.RLE:                  {arrow.FixedWidthTypes.Boolean},
	arrowparquet.Encodings.DeltaBinaryPacked:    {arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64},
	arrowparquet.Encodings.DeltaLengthByteArray: {arrow.BinaryTypes.String},
	arrowparquet.Encodings.DeltaByteArray:       {arrow.BinaryTypes.Binary, arrow.ListOf(arrow.BinaryTypes.String)},
	arrowparquet.Encodings.ByteStreamSplit: {
		arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int32, &arrow.FixedSizeBinaryType{ByteWidth: 5},
	},
}

func TestEncodings(t *testing.T) {
	for enc, types := range encodings {
		for i := range 8 * len(types) {
			t.Run(fmt.Sprint(enc, i), func(t *testing.T) {
				f := arrow.Field{Name: "c", Type: types[i%len(types)], Nullable: true}
				roundTrip(t, newDice(i), f, 2000, arrowparquet.WithDictionaryDefault(false), arrowparquet.WithEncoding(enc))
			})
		}
	}
}

func TestWideDictionaryIndices(t *testing.T) {
	for width := 1; width <= 32; width++ {
		d, want := newDice(width), make([]uint32, 200)
		packed := make([]byte, len(want)*width/8, len(want)*width/8+slack)
		for i := range want {
			want[i] = d.Uint32() >> (32 - width)
			for b := range width {
				packed[(i*width+b)/8] |= byte(want[i]>>b&1) << ((i*width + b) % 8)
			}
		}
		for first := range 17 {
			got := make([]uint32, len(want)-first-d.IntN(9))
			unpack(got, packed, first, uint(width))
			require.Equal(t, want[first:][:len(got)], got, "width %d from %d", width, first)
		}
	}
}

func TestInt96(t *testing.T) {
	b := array.NewTimestampBuilder(memory.DefaultAllocator, arrow.FixedWidthTypes.Timestamp_ns.(*arrow.TimestampType))
	b.AppendValues([]arrow.Timestamp{0, 1_700_000_000_123_456_789, -86_400_000_000_000}, nil)
	file := writeWith(t, arrow.Field{Name: "c", Type: b.Type()}, b.NewArray(),
		pqarrow.NewArrowWriterProperties(pqarrow.WithDeprecatedInt96Timestamps(true)))
	require.Equal(t, typeInt96, footerOf(t, file).schema.columns[0].element.physical)
	requireColumn(t, newDice(0), file, 0, []any{int64(0), int64(1_700_000_000_123_456), int64(-86_400_000_000)})
}

func TestDecimalsInByteArrays(t *testing.T) {
	node, err := schema.NewPrimitiveNodeLogical("c", arrowparquet.Repetitions.Optional, schema.NewDecimalLogicalType(30, 2), arrowparquet.Types.ByteArray, -1, -1)
	require.NoError(t, err)
	var out bytes.Buffer
	w := arrowfile.NewParquetWriter(&out, schema.MustGroup(schema.NewGroupNode("root", arrowparquet.Repetitions.Required, schema.FieldList{node}, -1)))
	group, err := w.AppendRowGroupChecked()
	require.NoError(t, err)
	column, err := group.NextColumn()
	require.NoError(t, err)
	_, err = column.(*arrowfile.ByteArrayColumnChunkWriter).WriteBatch([]arrowparquet.ByteArray{{0xff, 0}, {1, 0, 0, 0, 0, 0, 0, 0, 2}}, []int16{1, 0, 1}, nil)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	requireColumn(t, newDice(0), out.Bytes(), 0, []any{decimal128.FromI64(-256), nil, decimal128.New(1, 2)})
}

func TestHudiFilesReadAsInArrowGo(t *testing.T) {
	for _, name := range testlake.Cases(t, "*") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := filepath.WalkDir(testlake.Unpack(t, name, t.TempDir()), func(path string, _ fs.DirEntry, err error) error {
				if err != nil || filepath.Ext(path) != ".parquet" {
					return err
				}
				file, err := os.ReadFile(path)
				require.NoError(t, err)
				requireSameAsArrowGo(t, file)
				return nil
			})
			require.NoError(t, err)
		})
	}
}

func requireSameAsArrowGo(t *testing.T, file []byte) {
	// arrow-go does not rebase Spark's legacy calendar, so hide the key that makes this package do so.
	file = bytes.ReplaceAll(file, []byte(sparkVersionKey), bytes.ToUpper([]byte(sparkVersionKey)))
	want, err := pqarrow.ReadTable(context.Background(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil { // Some cases have files that a writer did not finish.
		_, err = ReadFooter(bytes.NewReader(file), int64(len(file)))
		require.Error(t, err)
		return
	}
	got := footerOf(t, file).Schema()
	require.EqualValues(t, want.NumCols(), got.NumFields())
	for i, f := range want.Schema().Fields() {
		require.Equal(t, f.Name, got.Field(i).Name)
		expected := values(want.Column(i).Data().Chunks()...)
		if arrow.TypeEqual(f.Type, arrow.FixedWidthTypes.Timestamp_ns) { // INT96, which this package gives in microseconds.
			for row, value := range expected {
				if nanos, ok := value.(int64); ok {
					expected[row] = nanos / 1000
				}
			}
		}
		requireColumn(t, newDice(i), file, i, expected)
	}
}

// A meter counts what is read.
type meter struct {
	io.ReaderAt
	reads, bytes int
}

func (m *meter) ReadAt(b []byte, offset int64) (int, error) {
	m.reads, m.bytes = m.reads+1, m.bytes+len(b)
	return m.ReaderAt.ReadAt(b, offset)
}

func TestPageIndexSparesOtherPages(t *testing.T) {
	for _, typ := range []arrow.DataType{arrow.PrimitiveTypes.Int64, arrow.ListOf(arrow.PrimitiveTypes.Int64)} {
		d, field := &dice{Rand: newDice(0).Rand, distinct: 1 << 60}, arrow.Field{Name: "c", Type: typ}
		column := d.column(field, 100_000)
		file := write(t, field, column, arrowparquet.WithPageIndexEnabled(true), arrowparquet.WithDataPageSize(4000),
			arrowparquet.WithDictionaryDefault(false))
		m := &meter{ReaderAt: bytes.NewReader(file)}
		c, err := footerOf(t, file).Column(m, 0, 0, memory.DefaultAllocator)
		require.NoError(t, err)
		got, err := c.Read(column.Len(), []int32{40_000, 90_000})
		require.NoError(t, err)
		require.Equal(t, []any{valueAt(column, 40_000), valueAt(column, 90_000)}, values(got))
		require.Less(t, m.bytes, len(file)/8)
		c.Close()
	}
}

func TestMisuseIsAnError(t *testing.T) {
	field := arrow.Field{Name: "c", Type: arrow.PrimitiveTypes.Int32}
	file := write(t, field, newDice(0).column(field, 10))
	for want, misuse := range map[string]func(*Column) (arrow.Array, error){
		"10 are left":     func(c *Column) (arrow.Array, error) { return c.Read(11, nil) },
		"4 are left":      func(c *Column) (arrow.Array, error) { c.Skip(6); c.Skip(6); return c.Read(1, nil) },
		"not among the 5": func(c *Column) (arrow.Array, error) { return c.Read(5, []int32{5}) },
		"closed":          func(c *Column) (arrow.Array, error) { c.Close(); return c.Read(1, nil) },
	} {
		c, err := footerOf(t, file).Column(bytes.NewReader(file), 0, 0, memory.DefaultAllocator)
		require.NoError(t, err)
		_, err = misuse(c)
		require.ErrorContains(t, err, want)
		c.Close()
	}
}
