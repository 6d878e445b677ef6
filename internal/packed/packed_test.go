package packed_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/packed"
	"hudiflight/internal/testlake"
)

// A kind of column draws its values from so many distinct ones.
type kind struct {
	dataType arrow.DataType
	draw     func(r *rand.Rand, distinct int64) any
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func drawInteger(r *rand.Rand, distinct int64) any { return r.Int64N(distinct) - 100 }

func drawText(r *rand.Rand, distinct int64) any {
	n := r.Int64N(distinct)
	return strings.Repeat("é", int(n%23)) + fmt.Sprint(n)[1:]
}

var kinds = []kind{
	{arrow.PrimitiveTypes.Int32, drawInteger},
	{arrow.FixedWidthTypes.Date32, drawInteger},
	{arrow.FixedWidthTypes.Timestamp_us, func(r *rand.Rand, distinct int64) any { return r.Int64N(distinct) << 30 }},
	{arrow.PrimitiveTypes.Int64, func(r *rand.Rand, distinct int64) any {
		return pick(r, r.Int64N(distinct), math.MaxInt64-r.Int64N(distinct), math.MinInt64+r.Int64N(distinct))
	}},
	{&arrow.Decimal128Type{Precision: 15, Scale: 2}, func(r *rand.Rand, distinct int64) any { return decimal128.FromI64(r.Int64N(distinct) - 2) }},
	{&arrow.Decimal128Type{Precision: 38}, func(r *rand.Rand, distinct int64) any { return decimal128.New(r.Int64N(distinct)/200, r.Uint64N(3)) }},
	{arrow.PrimitiveTypes.Float64, func(r *rand.Rand, distinct int64) any { return pick(r, float64(r.Int64N(distinct)), -1, math.NaN()) }},
	{arrow.FixedWidthTypes.Boolean, func(r *rand.Rand, distinct int64) any { return r.Int64N(distinct)%2 == 1 }},
	{arrow.BinaryTypes.String, drawText},
	{arrow.BinaryTypes.Binary, drawText},
}

// A sample is a column, and more values like its own.
type sample struct {
	values arrow.Array
	packed *packed.Column
	draw   func() filter.Value
}

func drawSample(t *testing.T, r *rand.Rand, rows int) sample {
	k, distinct, nulls := pick(r, kinds...), pick[int64](r, 1, 3, 256, 257, 70_000, 1<<30), pick(r, 0, 0, 0.1, 1)
	builder := array.NewBuilder(memory.DefaultAllocator, k.dataType)
	for range rows + 3 {
		if r.Float64() < nulls {
			builder.AppendNull()
		} else {
			columnar.Append(builder, k.draw(r, distinct))
		}
	}
	s := sample{values: array.NewSlice(builder.NewArray(), 3, int64(rows+3))}
	s.draw = func() filter.Value {
		if own := filter.ValueAt(s.values, r.IntN(rows)); !own.IsNull() && r.IntN(2) == 0 {
			return own
		}
		return filter.ValueOf(k.draw(r, min(distinct+300, 1<<30)))
	}
	var err error
	s.packed, err = packed.Pack(s.values)
	require.NoError(t, err)
	return s
}

func drawRows(r *rand.Rand, rows int) packed.Rows {
	first := r.IntN(rows)
	some, gaps := packed.Rows{int32(first)}, pick(r, 0, 0.1, 0.9)
	for row := first + 1; row < rows; row++ {
		if r.Float64() >= gaps {
			some = append(some, int32(row))
		}
	}
	return some
}

func spell(values arrow.Array) []string {
	schema := arrow.NewSchema([]arrow.Field{{Type: values.DataType()}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
	defer batch.Release()
	return testlake.Rows(batch)
}

func TestUnpackingGivesTheRowsBack(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	var pool columnar.Pool // Its buffers hold what earlier rounds left.
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 0))
		count := pick(r, 1, 9, 200, 1500)
		s, rows := drawSample(t, r, count), drawRows(r, count)
		want, err := columnar.Take(memory.DefaultAllocator, s.values, rows)
		require.NoError(t, err)
		batch := packed.NewBatch(pick[memory.Allocator](r, mem, &pool), arrow.NewSchema([]arrow.Field{{Type: s.values.DataType()}}, nil), []*packed.Column{s.packed}, rows)
		require.Equal(t, spell(want), testlake.Rows(batch), "seed %d", seed)
		require.Equal(t, want.NullN(), batch.Column(0).NullN(), "seed %d", seed)
		batch.Release()
	}
}

func drawFilter(r *rand.Rand, samples []sample, depth int) filter.Expr {
	at := r.IntN(len(samples))
	term := filter.Term{Column: fmt.Sprint(at)}
	if depth > 0 && r.IntN(3) > 0 {
		parts := make([]filter.Expr, pick(r, 0, 2, 3, 9))
		for i := range parts {
			if parts[i] = drawFilter(r, samples, depth-1); len(parts) == 9 {
				parts[i] = filter.And{filter.Comparison{Term: term, Op: filter.Equal, Value: samples[at].draw()}, parts[i]}
			}
		}
		return pick[filter.Expr](r, filter.And(parts), filter.Or(parts))
	}
	values := make([]filter.Value, pick(r, 0, 1, 2, 50))
	for i := range values {
		values[i] = samples[at].draw()
	}
	comparison := filter.Comparison{Term: term, Op: filter.Op(1 + r.IntN(6)), Value: samples[at].draw()}
	leaf := pick[filter.Expr](r, comparison, comparison, filter.OneOf(term, values...), filter.IsNull{Term: term},
		filter.IsNull{Term: filter.Term{Column: "other", Call: filter.Call("lower")}})
	return pick(r, leaf, filter.Not(leaf))
}

func TestFiltersSelectAsOnArrays(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 1))
		count := pick(r, 1, 9, 200, 1500)
		samples := []sample{drawSample(t, r, count), drawSample(t, r, count)}
		columns, index := []*packed.Column{samples[0].packed, samples[1].packed}, func(name string) int { return int(name[0] - '0') }
		for range 10 {
			e, rows := drawFilter(r, samples, 2), drawRows(r, count)
			want := filter.Select(e, func(name string) arrow.Array { return samples[index(name)].values }, slices.Clone(rows))
			f, before := packed.NewFilter(e, index), slices.Clone(rows)
			require.True(t, slices.Equal(want, f.Select(columns, rows, make(packed.Rows, len(rows)))), "seed %d: %v", seed, e)
			require.True(t, slices.Equal(before, rows), "seed %d: %v changes its rows", seed, e)
			require.True(t, slices.Equal(want, f.Select(columns, rows, rows)), "seed %d: %v in place", seed, e)
			require.True(t, len(want) == 0 || f.MayMatch(columns), "seed %d: %v", seed, e)
		}
	}
}

func TestColumnsAreCompact(t *testing.T) {
	for name, c := range map[string]struct {
		dataType    arrow.DataType
		value       func(row int64) any
		bytesPerRow int64
	}{
		"a constant":           {arrow.PrimitiveTypes.Int64, func(int64) any { return int64(1) << 50 }, 0},
		"a constant text":      {arrow.BinaryTypes.String, func(int64) any { return "20250101000000000" }, 0},
		"repeated texts":       {arrow.BinaryTypes.String, func(row int64) any { return fmt.Sprint("city ", row%20) }, 1},
		"small decimals":       {&arrow.Decimal128Type{Precision: 38}, func(row int64) any { return decimal128.FromI64(row % 100) }, 1},
		"close, large numbers": {arrow.PrimitiveTypes.Int64, func(row int64) any { return 1<<50 + row }, 2},
	} {
		builder := array.NewBuilder(memory.DefaultAllocator, c.dataType)
		for row := range int64(packed.MaxRows) {
			columnar.Append(builder, c.value(row))
		}
		column, err := packed.Pack(builder.NewArray())
		require.NoError(t, err)
		require.InDelta(t, c.bytesPerRow*packed.MaxRows, column.Size(), 2000, name)
	}
}

func TestNestedValuesAndBrokenTextAreNotFlat(t *testing.T) {
	lists, _, err := array.FromJSON(memory.DefaultAllocator, arrow.ListOf(arrow.BinaryTypes.String), strings.NewReader(`[["a"], null, []]`))
	require.NoError(t, err)
	text := array.NewStringBuilder(memory.DefaultAllocator)
	text.AppendValues(slices.Repeat([]string{"a\xc3", "\xa9b"}, 8), nil)
	for _, values := range []arrow.Array{lists, text.NewArray()} {
		column, err := packed.Pack(values)
		require.NoError(t, err)
		_, flat := column.Widest()
		require.False(t, flat)
		unpacked, err := column.Unpack(memory.DefaultAllocator, packed.Consecutive(0, values.Len()))
		require.NoError(t, err)
		require.True(t, array.Equal(values, unpacked))
	}
}
