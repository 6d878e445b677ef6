package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestTypes(t *testing.T) {
	changed := map[arrow.Type]arrow.DataType{
		arrow.INT8: arrow.PrimitiveTypes.Int32, arrow.UINT32: arrow.PrimitiveTypes.Int64, arrow.FIXED_SIZE_BINARY: arrow.BinaryTypes.Binary,
	}
	for _, typ := range primitives {
		field := arrow.Field{Name: "c", Type: typ}
		f := footerOf(t, write(t, field, newDice(0).column(field, 1)))
		require.Equal(t, cmp.Or(changed[typ.ID()], typ).String(), f.Schema().Field(0).Type.String())
	}
}

func TestUnknownTypeFailsOnlyWhenRead(t *testing.T) {
	b := array.NewUint64Builder(memory.DefaultAllocator)
	b.Append(math.MaxUint64)
	file := write(t, arrow.Field{Name: "c", Type: b.Type()}, b.NewArray())
	f := footerOf(t, file)
	require.Equal(t, arrow.Null, f.Schema().Field(0).Type)
	require.Equal(t, Stats{Rows: 1, Nulls: -1}, f.Stats(0, 0))
	_, err := f.Column(bytes.NewReader(file), 0, 0, memory.DefaultAllocator)
	require.ErrorIs(t, err, fault.ErrUnsupported)
}

// The forms are those under "Backward-compatibility rules" in LogicalTypes.md.
func TestOlderLists(t *testing.T) {
	list := element{name: "c", physical: typeGroup, repetition: optional, children: 1, annotation: annotation{kind: kindList}}
	group := func(name string, children int) element {
		return element{name: name, physical: typeGroup, repetition: repeated, children: children}
	}
	x, xs := element{name: "x", physical: typeInt32}, element{name: "x", physical: typeInt32, repetition: repeated}
	pair := func(names ...string) arrow.DataType {
		var fields []arrow.Field
		for _, name := range names {
			fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32, Nullable: true})
		}
		return arrow.StructOf(fields...)
	}
	for i, test := range []struct {
		schema  []element
		element arrow.DataType
	}{
		{[]element{xs}, arrow.PrimitiveTypes.Int32},
		{[]element{list, xs}, arrow.PrimitiveTypes.Int32},
		{[]element{list, group("bag", 1), x}, arrow.PrimitiveTypes.Int32},
		{[]element{list, group("array", 1), x}, pair("x")},
		{[]element{list, group("c_tuple", 1), x}, pair("x")},
		{[]element{list, group("list", 2), x, {name: "y", physical: typeInt32}}, pair("x", "y")},
	} {
		s, err := mapSchema(append([]element{group("root", 1)}, test.schema...))
		require.NoError(t, err)
		require.True(t, arrow.TypeEqual(arrow.ListOf(test.element), s.fields[0].Type), "%d: %s", i, s.arrow)
	}
}

func TestFooterTakesOneReadOrTwo(t *testing.T) {
	for name, reads := range map[string]int{"c": 1, strings.Repeat("c", tailBytes): 2} {
		field := arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32}
		file := write(t, field, newDice(0).column(field, 1))
		m := &meter{ReaderAt: bytes.NewReader(file)}
		f, err := ReadFooter(m, int64(len(file)))
		require.NoError(t, err)
		require.Equal(t, name, f.Schema().Field(0).Name)
		require.Equal(t, reads, m.reads)
	}
}

const bloomFilterKey = "org.apache.hudi.bloomfilter"

func TestFooterIsSmallInMemory(t *testing.T) {
	field := arrow.Field{Name: "c", Type: arrow.PrimitiveTypes.Int32}
	file := write(t, field, newDice(0).column(field, 1))
	require.Contains(t, string(file), bloomFilterKey)
	require.Empty(t, footerOf(t, file).meta.keyValues)
	require.Less(t, footerOf(t, file).Size(), int64(3000))
}

func TestFootersShareAnEqualSchema(t *testing.T) {
	footer := func(typ arrow.DataType, rows int) *Footer {
		field := arrow.Field{Name: t.Name(), Type: typ}
		return footerOf(t, write(t, field, newDice(0).column(field, rows)))
	}
	first, second := footer(arrow.PrimitiveTypes.Int32, 1), footer(arrow.PrimitiveTypes.Int32, 2)
	require.Same(t, first.Schema(), second.Schema())
	require.Less(t, second.Size(), first.Size()/2)
	require.Equal(t, arrow.INT64, footer(arrow.PrimitiveTypes.Int64, 1).Fields()[0].Type.ID())
}

func TestEncryptedFileIsRefused(t *testing.T) {
	_, err := ReadFooter(strings.NewReader("PARE\x00\x00\x00\x00PARE"), 12)
	require.ErrorIs(t, err, fault.ErrUnsupported)
}

func compareValues(a, b any) int {
	switch a := a.(type) {
	case bool:
		return int(oneIf(a) - oneIf(b.(bool)))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		return cmp.Compare(a, b.(string))
	}
	return a.(decimal128.Num).Cmp(b.(decimal128.Num))
}

func TestStatsDescribeTheirRows(t *testing.T) {
	for i := range 3 * len(primitives) {
		d, field := newDice(i), arrow.Field{Name: "c", Type: primitives[i%len(primitives)], Nullable: true}
		t.Run(fmt.Sprint(i, field.Type), func(t *testing.T) {
			column := d.column(field, 2000)
			file := write(t, field, column, append(d.layout(), arrowparquet.WithPageIndexEnabled(true))...)
			f, all := footerOf(t, file), values(column)
			for g, group := range f.RowGroups() {
				pages, err := f.PageStats(bytes.NewReader(file), g, 0)
				require.NoError(t, err)
				require.Equal(t, group.Rows, pages[len(pages)-1].FirstRow+pages[len(pages)-1].Rows)
				for _, s := range append(pages, f.Stats(g, 0)) {
					present := slices.DeleteFunc(slices.Clone(all[group.FirstRow+s.FirstRow:][:s.Rows]), func(v any) bool { return v == nil })
					require.EqualValues(t, int(s.Rows)-len(present), s.Nulls)
					if len(present) > 0 {
						require.Zero(t, compareValues(slices.MinFunc(present, compareValues), s.Min))
						require.Zero(t, compareValues(slices.MaxFunc(present, compareValues), s.Max))
					}
				}
			}
		})
	}
}

func TestDoubtfulBoundsAreDropped(t *testing.T) {
	double := func(v float64) string { return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))) }
	for _, raw := range [][2]string{{double(math.NaN()), double(1)}, {double(2), double(1)}, {"short", double(1)}} {
		lo, hi := (&element{physical: typeDouble}).bounds(raw[0], raw[1])
		require.Nil(t, lo)
		require.Nil(t, hi)
	}
	f := Footer{meta: fileMetadata{typeOrdered: []bool{true}}}
	text := &node{element: &element{physical: typeByteArray}}
	require.True(t, f.trustsOrder(text, false))
	require.False(t, f.trustsOrder(text, true), "the deprecated bounds compare bytes as signed")
}

func TestHadoopLZ4(t *testing.T) {
	plain := bytes.Repeat([]byte("hoodie "), 100)
	blockSize := func(b []byte) []byte {
		out := make([]byte, lz4.CompressBlockBound(len(b)))
		n, err := lz4.CompressBlock(b, out, nil)
		require.NoError(t, err)
		return out[:n]
	}
	size := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	a, b, c := blockSize(plain[:100]), blockSize(plain[100:300]), blockSize(plain[300:])
	framed := slices.Concat(size(300), size(len(a)), a, size(len(b)), b, size(400), size(len(c)), c)
	for _, src := range [][]byte{framed, blockSize(plain)} {
		got := make([]byte, len(plain))
		require.NoError(t, codecHadoopLZ4.decompress(got, src, false))
		require.Equal(t, plain, got)
		require.Error(t, codecHadoopLZ4.decompress(got, src[:len(src)-1], false))
	}
}

func TestDecimalsOfAnyLength(t *testing.T) {
	for raw, want := range map[string]decimal128.Num{
		"\x7f": decimal128.FromI64(127), "\xff\x00": decimal128.FromI64(-256), strings.Repeat("\xff", 20): decimal128.FromI64(-1),
		"\x01" + strings.Repeat("\x00", 8): decimal128.New(1, 0),
	} {
		got, ok := bigEndianDecimal([]byte(raw))
		require.True(t, ok)
		require.Equal(t, want, got)
	}
	for _, raw := range []string{"", "\x00" + strings.Repeat("\x80", 16)} {
		_, ok := bigEndianDecimal([]byte(raw))
		require.False(t, ok)
	}
}

func TestUnknownLogicalTypeIsReadAsItsPhysicalOne(t *testing.T) {
	// A SchemaElement: BYTE_ARRAY, optional, "c", and member 99 of LogicalType.
	e := decodeElement(newThrift([]byte("\x15\x0c\x25\x02\x18\x01c\x6c\x0c\xc6\x01\x00\x00\x00")))
	require.Equal(t, kindUnknown, e.annotation.kind)
	require.Equal(t, arrow.BinaryTypes.Binary, e.arrowType())
	f := Footer{meta: fileMetadata{typeOrdered: []bool{true}}}
	require.False(t, f.trustsOrder(&node{element: &e}, false))
}

func TestRowGroupsCountAFileThatDoesNot(t *testing.T) {
	counted := func(rows int64) error {
		f := Footer{meta: fileMetadata{rows: rows, groups: []rowGroupMetadata{{rows: 6}}}}
		return f.numberRows(0)
	}
	require.NoError(t, counted(0))
	require.Error(t, counted(7))
}

func TestAbsentStatisticsProveNothing(t *testing.T) {
	field := arrow.Field{Name: "c", Type: arrow.PrimitiveTypes.Int32, Nullable: true}
	column, _, err := array.FromJSON(memory.DefaultAllocator, field.Type, strings.NewReader("[1, null, 3]"))
	require.NoError(t, err)
	f := footerOf(t, write(t, field, column, arrowparquet.WithStats(false)))
	require.Equal(t, Stats{Rows: 3, Nulls: -1}, f.Stats(0, 0))

	f = footerOf(t, write(t, field, column))
	f.meta.groups[0].chunks[0].stats.nulls = 3
	require.EqualValues(t, -1, f.Stats(0, 0).Nulls, "there are bounds, so there are values")
	f.meta.typeOrdered = nil
	require.Nil(t, f.Stats(0, 0).Min, "the bounds are in no stated order")
}
