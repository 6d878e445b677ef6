package filter

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// A domain is some values of a type, ascending. The model knows a value only by
// its rank there, or as null.
type domain struct {
	dataType arrow.DataType
	texts    []string
}

const null = -1

var domains = []domain{
	{arrow.FixedWidthTypes.Boolean, []string{"false", "true"}},
	{arrow.PrimitiveTypes.Int32, []string{"-2147483648", "-1", "0", "7", "2147483647"}},
	{arrow.PrimitiveTypes.Int64, []string{"-9223372036854775808", "0", "1", "9223372036854775807"}},
	{arrow.PrimitiveTypes.Float32, []string{"-Inf", "0", "0.1", "NaN"}},
	{arrow.PrimitiveTypes.Float64, []string{"-Inf", "-1e300", "-0", "0.5", "+Inf", "NaN"}},
	{arrow.FixedWidthTypes.Date32, []string{"1969-12-31", "1970-01-01", "2024-02-29"}},
	{arrow.FixedWidthTypes.Timestamp_us, []string{"1969-12-31 23:59:59Z", "2024-02-29 12:00:00Z"}},
	{&arrow.Decimal128Type{Precision: 9, Scale: 2}, []string{"-5.00", "-0.01", "0.00", "9.99"}},
	{&arrow.Decimal128Type{Precision: 38}, []string{"-36893488147419103232", "-1", "9223372036854775808", "36893488147419103232"}},
	{arrow.BinaryTypes.String, []string{"", "A", "a", "a\x00", "aa", "ab", "b", "c", "d", "e", "f", "é", "東"}},
	{arrow.BinaryTypes.Binary, []string{"", "AA==", "/w=="}},
}

func (d domain) column(ranks ...int) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, d.dataType)
	for _, rank := range ranks {
		if rank == null {
			builder.AppendNull()
		} else if err := builder.AppendValueFromString(d.texts[rank]); err != nil {
			panic(err)
		}
	}
	return builder.NewArray()
}

func (d domain) value(rank int) Value { return ValueAt(d.column(rank), 0) }

// A truth is one of SQL's three. AND is the least of its parts, and OR the greatest.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

// A predicate is an Expr and its model, which takes a rank for each column.
type predicate struct {
	Expr
	model func(row map[string]int) truth
}

func truthOf(b bool) truth { return truth(2*count(b) - 1) }

func drawLeaf(t *rapid.T, d domain) predicate {
	term, ranks := Term{Column: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "column")}, rapid.IntRange(0, len(d.texts)-1)
	unlessNull := func(e Expr, holds func(rank int) bool) predicate {
		return predicate{e, func(row map[string]int) truth {
			if row[term.Column] == null {
				return unknown
			}
			return truthOf(holds(row[term.Column]))
		}}
	}
	switch rapid.IntRange(0, 2).Draw(t, "leaf") {
	case 0:
		op, to := Op(rapid.IntRange(1, 6).Draw(t, "op")), ranks.Draw(t, "value")
		return unlessNull(Comparison{term, op, d.value(to)}, func(rank int) bool {
			return map[Op]bool{Less: rank < to, LessOrEqual: rank <= to, Equal: rank == to, NotEqual: rank != to, GreaterOrEqual: rank >= to, Greater: rank > to}[op]
		})
	case 1:
		set := rapid.SliceOfN(ranks, 1, 30).Draw(t, "set")
		var values []Value
		for _, rank := range set {
			values = append(values, d.value(rank))
		}
		return unlessNull(OneOf(term, values...), func(rank int) bool { return slices.Contains(set, rank) })
	}
	return predicate{IsNull{Term: term}, func(row map[string]int) truth { return truthOf(row[term.Column] == null) }}
}

func drawPredicate(t *rapid.T, d domain, depth int) predicate {
	shape := rapid.IntRange(0, 3).Draw(t, "shape")
	if shape == 0 || depth == 0 {
		return drawLeaf(t, d)
	}
	a, b := drawPredicate(t, d, depth-1), drawPredicate(t, d, depth-1)
	return []predicate{
		{And{a.Expr, b.Expr}, func(row map[string]int) truth { return min(a.model(row), b.model(row)) }},
		{Or{a.Expr, b.Expr}, func(row map[string]int) truth { return max(a.model(row), b.model(row)) }},
		{Not(a.Expr), func(row map[string]int) truth { return -a.model(row) }},
	}[shape-1]
}

func TestEveryUseOfAFilterAgreesWithSQL(t *testing.T) {
	for _, d := range domains {
		t.Run(d.dataType.String(), rapid.MakeCheck(func(t *rapid.T) {
			p, n := drawPredicate(t, d, 3), rapid.IntRange(1, 4).Draw(t, "rows")
			ranks, columns, ranges := map[string][]int{}, map[string]arrow.Array{}, map[string]Range{}
			for _, name := range []string{"a", "b"} {
				ranks[name] = rapid.SliceOfN(rapid.IntRange(null, len(d.texts)-1), n, n).Draw(t, name)
				columns[name] = array.NewSlice(d.column(append([]int{null}, ranks[name]...)...), 1, int64(n+1))
				ranges[name] = drawRange(t, columns[name])
			}
			all, want := []int32{}, []int32{}
			keys, limited := Keys(p.Expr, Term{Column: "a"})
			for row := range n {
				holds := p.model(map[string]int{"a": ranks["a"][row], "b": ranks["b"][row]}) == yes
				require.Equal(t, holds, MayMatch(p.Expr, func(term Term) Range { return Exactly(ValueAt(columns[term.Column], row)) }), "%v of one row", p.Expr)
				if all = append(all, int32(row)); holds {
					want = append(want, int32(row))
					require.True(t, !limited || slices.Contains(keys, ValueAt(columns["a"], row)), "keys of %v", p.Expr)
					require.True(t, MayMatch(p.Expr, func(term Term) Range { return ranges[term.Column] }), "%v in %v", p.Expr, ranges)
				}
			}
			require.Equal(t, want, Select(p.Expr, func(name string) arrow.Array { return columns[name] }, all), p.Expr)
		}))
	}
}

func TestALongOrOfPairsSelectsOnlyThePairs(t *testing.T) {
	for _, d := range domains {
		var pairs Or
		var a, b []int
		var all, want []int32
		for i := range 2 * manyParts {
			first, second := i%(len(d.texts)-1), i%2
			pairs = append(pairs, And{Comparison{Term{Column: "a"}, Equal, d.value(first)}, Comparison{Term{Column: "b"}, Equal, d.value(second)}})
			a, b = append(a, first, len(d.texts)-1, null, first), append(b, second, second, second, null)
			want = append(want, int32(4*i))
		}
		for row := range a {
			all = append(all, int32(row))
		}
		columns := map[string]arrow.Array{"a": d.column(a...), "b": d.column(b...)}
		require.Equal(t, want, Select(pairs, func(name string) arrow.Array { return columns[name] }, all), d.dataType)
	}
}

// drawRange unites what indexes of varying exactness could say about each row.
func drawRange(t *rapid.T, column arrow.Array) (whole Range) {
	for row := range column.Len() {
		v := ValueAt(column, row)
		r := Exactly(v)
		switch rapid.IntRange(0, 5).Draw(t, "exactness") {
		case 3:
			r.Min = Value{}
		case 4:
			r.Max = Value{}
		case 5:
			r = Range{MayHold: func(other Value) bool { return other == v }}
		}
		if row > 0 {
			r = whole.Union(r)
		}
		whole = r
	}
	return whole
}

func TestALongListSelectsItsValuesHoweverFarApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, step := rapid.Int64().Draw(t, "first"), int64(1)<<rapid.IntRange(0, 62).Draw(t, "shift")
		numbers := rapid.Map(rapid.Int64Range(-200, 200), func(n int64) int64 { return first + n*step })
		set, column := rapid.SliceOfN(numbers, 20, 100).Draw(t, "set"), array.NewInt64Builder(memory.DefaultAllocator)
		var values []Value
		for _, n := range set {
			values = append(values, Int(n))
			column.AppendValues([]int64{n, n + 1, n - 1, n + 64, n + minSieveBits, n - minSieveBits}, nil)
		}
		integers, in := column.NewInt64Array(), OneOf(Term{Column: "a"}, values...)
		for wanted, e := range map[bool]Expr{true: in, false: Not(in)} {
			all, want := []int32{}, []int32{}
			for row, n := range integers.Values() {
				if all = append(all, int32(row)); slices.Contains(set, n) == wanted {
					want = append(want, int32(row))
				}
			}
			require.Equal(t, want, Select(e, func(string) arrow.Array { return integers }, all))
		}
	})
}

func TestRangesRuleOutWhatLiesOutside(t *testing.T) {
	a := Term{Column: "a"}
	even := func(v Value) bool { return v.low%2 == 0 }
	within := func(Term) Range { return Range{Min: Int(2), Max: Int(6), NoNulls: true, MayHold: even} }
	for _, e := range []Expr{Comparison{a, Less, Int(2)}, Comparison{a, Equal, Int(3)}, OneOf(a, Int(0), Int(5), Int(8)), IsNull{Term: a}, Or{}, Not(nil)} {
		require.False(t, MayMatch(e, within), e)
	}
	require.True(t, MayMatch(Comparison{a, Less, Text("")}, within), "bounds of another kind prove nothing")
}

func TestCallsAreLeftUndecided(t *testing.T) {
	e := Comparison{Term{"a", Call("lower")}, Equal, Text("x")}
	for _, e := range []Expr{e, Not(e)} {
		require.Equal(t, []int32{0, 1}, Select(e, nil, []int32{0, 1}))
	}
	_, limited := Keys(e, Term{Column: "a"})
	require.False(t, limited)
	require.Equal(t, []Term{e.Term, {Column: "b"}}, Terms(And{e, Or{IsNull{Term: Term{Column: "b"}}, e}}))
}

func TestHasPrefix(t *testing.T) {
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 'b', 0xfe, 0xff}), 0, 3), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		text, prefix := texts.Draw(t, "text"), texts.Draw(t, "prefix")
		require.Equal(t, strings.HasPrefix(text, prefix), MayMatch(HasPrefix(Term{}, prefix), func(Term) Range { return Exactly(Text(text)) }))
	})
}

func TestValues(t *testing.T) {
	require.Equal(t, Float(0), Float(math.Copysign(0, -1)))
	require.Equal(t, Float(math.NaN()), Float(-math.NaN()))
	for _, v := range []Value{{}, Bool(true), Int(-1), Float(0.5), Decimal(decimal128.FromI64(-5)), Text("a")} {
		require.Equal(t, v, ValueOf(v.Any()))
	}
	require.Equal(t, []Op{Greater, LessOrEqual, NotEqual}, []Op{Less.Mirror(), GreaterOrEqual.Mirror(), NotEqual.Mirror()})
	a := Term{Column: "a"}
	require.Equal(t, `(a >= 1 OR a NOT IN ["x"] OR a IS NOT NULL)`, Not(And{Comparison{a, Less, Int(1)}, OneOf(a, Text("x")), IsNull{Term: a}}).String())
}
