package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
)

// A dice makes up columns, the ways to write them and the ways to read them.
type dice struct {
	*rand.Rand
	nulls    float64 // the share of nulls
	distinct uint64  // values
	longest  int     // string
	sticky   float64 // the chance that a value repeats the one before
	previous uint64
}

func newDice(seed int) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}
	d.nulls, d.sticky = oneOf(d, 0, 0, 0.002, 0.3, 0.98, 1), oneOf(d, 0, 0, 0.9, 0.999)
	d.distinct, d.longest = oneOf[uint64](d, 1, 2, 7, 50, 300, 3000, math.MaxUint64), oneOf(d, 1, 8, 16, 17, 32, 33, 64, 65, 200)
	return d
}

func oneOf[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

var primitives = []arrow.DataType{
	arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint32,
	arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Date32,
	arrow.FixedWidthTypes.Timestamp_ms, arrow.FixedWidthTypes.Timestamp_ns, &arrow.TimestampType{Unit: arrow.Microsecond},
	arrow.BinaryTypes.String, arrow.BinaryTypes.Binary, &arrow.FixedSizeBinaryType{ByteWidth: 5},
	&arrow.Decimal128Type{Precision: 2}, &arrow.Decimal128Type{Precision: 9, Scale: 3}, &arrow.Decimal128Type{Precision: 15, Scale: 2},
	&arrow.Decimal128Type{Precision: 18}, &arrow.Decimal128Type{Precision: 20, Scale: 20}, &arrow.Decimal128Type{Precision: 38, Scale: 9},
}

func (d *dice) field(name string, depth int) arrow.Field {
	f := arrow.Field{Name: name, Type: oneOf(d, primitives...), Nullable: d.IntN(4) > 0}
	if depth > 0 {
		switch d.IntN(3) {
		case 0:
			f.Type = arrow.ListOfField(d.field("element", depth-1))
		case 1:
			f.Type = arrow.MapOf(arrow.BinaryTypes.String, d.field("value", depth-1).Type)
		default:
			f.Type = arrow.StructOf(d.field("a", depth-1), d.field("b", d.IntN(depth)))
		}
	}
	return f
}

func (d *dice) column(f arrow.Field, rows int) arrow.Array {
	b := array.NewBuilder(memory.DefaultAllocator, f.Type)
	for range rows {
		d.append(b, f.Nullable)
	}
	return b.NewArray()
}

func (d *dice) append(to array.Builder, nullable bool) {
	if nullable && d.Float64() < d.nulls {
		to.AppendNull()
		return
	}
	if d.Float64() >= d.sticky {
		d.previous = d.Uint64N(d.distinct) * 0x9e3779b97f4a7c15
	}
	v := d.previous
	text := func(n int) []byte { return bytes.Repeat(fmt.Appendf(nil, "%016x", v), n/16+1)[:n] }
	switch b := to.(type) {
	case *array.BooleanBuilder:
		b.Append(v&1 == 1)
	case *array.Int8Builder:
		b.Append(int8(v))
	case *array.Int32Builder:
		b.Append(int32(v))
	case *array.Uint32Builder:
		b.Append(uint32(v))
	case *array.Int64Builder:
		b.Append(int64(v))
	case *array.Float32Builder:
		b.Append(float32(int32(v)) / 7)
	case *array.Float64Builder:
		b.Append(float64(int64(v)) / 7)
	case *array.Date32Builder:
		b.Append(arrow.Date32(int16(v)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v) >> 20)
	case *array.StringBuilder:
		b.Append(string(text(int(v % uint64(d.longest+1)))))
	case *array.BinaryBuilder:
		b.Append(append(text(int(v%uint64(d.longest))), byte(v>>56)))
	case *array.FixedSizeBinaryBuilder:
		b.Append(text(5))
	case *array.Decimal128Builder:
		_, n := decimal128.New(int64(v), v).Div(decimal128.GetScaleMultiplier(int(b.Type().(*arrow.Decimal128Type).Precision)))
		b.Append(n)
	case *array.ListBuilder:
		b.Append(true)
		for range d.IntN(4) {
			d.append(b.ValueBuilder(), b.Type().(*arrow.ListType).ElemField().Nullable)
		}
	case *array.MapBuilder:
		b.Append(true)
		for range d.IntN(4) {
			d.append(b.KeyBuilder(), false)
			d.append(b.ItemBuilder(), true)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, f := range b.Type().(*arrow.StructType).Fields() {
			d.append(b.FieldBuilder(i), f.Nullable)
		}
	}
}

var codecs = []compress.Compression{
	compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Gzip,
	compress.Codecs.Zstd, compress.Codecs.Lz4Raw, compress.Codecs.Brotli,
}

// layout returns any way to arrange rows in pages.
func (d *dice) layout() []arrowparquet.WriterProperty {
	return []arrowparquet.WriterProperty{
		arrowparquet.WithDataPageVersion(oneOf(d, arrowparquet.DataPageV1, arrowparquet.DataPageV2)),
		arrowparquet.WithDataPageSize(oneOf[int64](d, 100, 4000, 1<<20)),
		arrowparquet.WithBatchSize(oneOf[int64](d, 37, 1024)),
		arrowparquet.WithMaxRowGroupLength(oneOf[int64](d, 1500, 1<<20)),
		arrowparquet.WithPageIndexEnabled(d.IntN(3) > 0),
		arrowparquet.WithDictionaryDefault(d.IntN(3) > 0),
		arrowparquet.WithDictionaryPageSizeLimit(oneOf[int64](d, 2000, 1<<20)),
		arrowparquet.WithStoreDecimalAsInteger(d.IntN(2) > 0),
	}
}

// selection returns all, none, a few, most or a run of n rows.
func (d *dice) selection(n int) []int32 {
	share, from, to := oneOf(d, -1, -1, 0, 0.002, 0.1, 0.6, 0.99, 1), 0, n
	if share < 0 {
		return nil
	}
	if d.IntN(3) == 0 {
		from = d.IntN(n + 1)
		to = from + d.IntN(n-from+1)
	}
	keep := []int32{}
	for i := from; i < to; i++ {
		if d.Float64() < share {
			keep = append(keep, int32(i))
		}
	}
	return keep
}

// write returns a file of one column, as arrow-go writes it.
func write(t testing.TB, f arrow.Field, column arrow.Array, properties ...arrowparquet.WriterProperty) []byte {
	t.Helper()
	return writeWith(t, f, column, pqarrow.DefaultWriterProps(), properties...)
}

func writeWith(t testing.TB, f arrow.Field, column arrow.Array, conversion pqarrow.ArrowWriterProperties, properties ...arrowparquet.WriterProperty) []byte {
	t.Helper()
	var file bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{f}, nil)
	w, err := pqarrow.NewFileWriter(schema, &file, arrowparquet.NewWriterProperties(properties...), conversion)
	require.NoError(t, err)
	require.NoError(t, w.AppendKeyValueMetadata(bloomFilterKey, "bits"))
	require.NoError(t, w.Write(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))))
	require.NoError(t, w.Close())
	return file.Bytes()
}
