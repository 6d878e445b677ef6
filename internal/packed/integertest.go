package packed

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/filter"
)

// An integerTest passes the values from low to high that are in all of some sets and in none of others. Null fails.
type integerTest struct {
	low, high int64
	in, notIn []*integerSet
}

// integerTestOf returns nil unless e is a leaf that compares with integers of 64 bits, or is IS NOT NULL.
func integerTestOf(e filter.Expr, term filter.Term) *integerTest {
	t := &integerTest{low: math.MinInt64, high: math.MaxInt64}
	if values, ok := filter.Keys(e, term); ok {
		set := setOf(values)
		if set == nil {
			return nil
		} else if t.low, t.high = set.least, set.greatest; uint64(t.high-t.low) >= uint64(len(values)) {
			t.in = []*integerSet{set} // It has gaps.
		}
		return t
	} else if values, ok := filter.Keys(filter.Not(e), term); ok {
		if t.notIn = []*integerSet{setOf(values)}; t.notIn[0] == nil {
			return nil
		}
		return t
	}
	switch e := e.(type) {
	case filter.IsNull:
		if e.Negated {
			return t
		}
	case filter.Comparison:
		n, ok := integerOf(e.Value)
		if !ok || n == math.MinInt64 || n == math.MaxInt64 {
			return nil
		}
		strict := int64(count(e.Op&filter.Equal == 0))
		if e.Op&filter.Less == 0 {
			t.low = n + strict
		}
		if e.Op&filter.Greater == 0 {
			t.high = n - strict
		}
		return t
	}
	return nil
}

func integerOf(value filter.Value) (int64, bool) {
	switch n := value.Any().(type) {
	case int64:
		return n, true
	case decimal128.Num:
		return int64(n.LowBits()), n.HighBits() == int64(n.LowBits())>>63
	}
	return 0, false
}

// setOf returns nil unless the values, which ascend, are one or more integers of 64 bits.
func setOf(values []filter.Value) *integerSet {
	integers := make([]int64, len(values))
	for i, value := range values {
		var ok bool
		if integers[i], ok = integerOf(value); !ok {
			return nil
		}
	}
	if len(integers) == 0 || !slices.IsSorted(integers) {
		return nil
	}
	return newIntegerSet(integers)
}

func (t *integerTest) and(other *integerTest) *integerTest {
	if t == nil || other == nil {
		return nil
	}
	return &integerTest{max(t.low, other.low), min(t.high, other.high), slices.Concat(t.in, other.in), slices.Concat(t.notIn, other.notIn)}
}

func (t *integerTest) apply(c *Column, rows, out Rows) Rows {
	low, high := max(t.low, c.base), min(t.high, c.greatest)
	if low > high {
		return nil
	}
	impliedBySet := len(t.in) > 0 && t.in[0].least >= t.low && t.in[0].greatest <= t.high
	if (low > c.base || high < c.greatest) && !impliedBySet {
		rows = c.codes.selectBetween(uint64(low-c.base), uint64(high-c.base), rows, out)
	}
	for _, set := range t.in {
		rows = c.selectIn(set, false, rows, out)
	}
	for _, set := range t.notIn {
		rows = c.selectIn(set, true, rows, out)
	}
	if c.nulls == nil {
		return rows
	}
	out, passed := out[:len(rows)], 0
	for _, row := range rows {
		out[passed] = row
		passed += int(1 - c.nullBit(row))
	}
	return out[:passed]
}

// selectIn tests only one row of a column that has one value, as a partition column does.
func (c *Column) selectIn(set *integerSet, negated bool, rows, out Rows) Rows {
	if c.base != c.greatest || len(rows) == 0 {
		return c.codes.selectIn(set, c.base, negated, rows, out)
	} else if len(c.codes.selectIn(set, c.base, negated, rows[:1], Rows{0})) == 0 {
		return nil
	}
	return rows
}
