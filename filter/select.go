package filter

import (
	"slices"
	"sort"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Select narrows rows, which are ascending offsets into a batch, to those that
// satisfy e. It works in place. column returns the batch's columns by name.
// Leaves over a function call are taken as true.
func Select(e Expr, column func(name string) arrow.Array, rows []int32) []int32 {
	if leaf, ok := e.(interface{ term() Term }); ok && leaf.term().Call != "" {
		return rows
	}
	switch e := e.(type) {
	case And:
		for _, part := range e {
			rows = Select(part, column, rows)
		}
	case Or:
		return selectAny(e, column, rows)
	case IsNull:
		values := column(e.Column)
		return keep(rows, func(row int32) bool { return values.IsNull(int(row)) != e.Negated })
	case In:
		values := column(e.Column)
		return e.selectFrom(values, withoutNulls(values, rows))
	case Comparison:
		values := column(e.Column)
		return e.selectFrom(values, withoutNulls(values, rows))
	}
	return rows
}

// manyParts is the length from which an Or is worth searching for keys.
const manyParts = 8

func selectAny(parts Or, column func(string) arrow.Array, rows []int32) []int32 {
	if len(parts) >= manyParts {
		// Of (a = 1 AND b = 2) OR (a = 3 AND b = 4) ..., only rows with a IN (1, 3, ...) need to meet each part.
		for _, term := range Terms(parts[0]) {
			if keys, limited := Keys(parts, term); limited {
				rows = Select(In{Term: term, values: keys}, column, rows)
				break
			}
		}
	}
	if len(rows) == 0 {
		return rows
	}
	matched := make([]bool, rows[len(rows)-1]+1)
	undecided := make([]int32, 0, len(rows))
	for _, part := range parts {
		undecided = keep(append(undecided[:0], rows...), func(row int32) bool { return !matched[row] })
		for _, row := range Select(part, column, undecided) {
			matched[row] = true
		}
	}
	return keep(rows, func(row int32) bool { return matched[row] })
}

func (e Comparison) selectFrom(column arrow.Array, rows []int32) []int32 {
	switch c := column.(type) {
	case *array.Int32:
		return compareIntegers(c.Values(), e.Op, e.Value.low, rows)
	case *array.Date32:
		return compareIntegers(c.Values(), e.Op, e.Value.low, rows)
	case *array.Int64:
		return compareIntegers(c.Values(), e.Op, e.Value.low, rows)
	case *array.Timestamp:
		return compareIntegers(c.Values(), e.Op, e.Value.low, rows)
	case *array.Decimal128:
		values, want := c.Values(), e.Value.decimal()
		if c.DataType().(*arrow.Decimal128Type).Precision <= 18 && e.Value.high == e.Value.low>>63 {
			return keep(rows, func(row int32) bool { return e.Op.holds(sign(int64(values[row].LowBits()), e.Value.low)) })
		}
		return keep(rows, func(row int32) bool { return e.Op.holds(compareDecimals(values[row], want)) })
	case *array.String:
		if e.Op == Equal || e.Op == NotEqual {
			return keep(rows, func(row int32) bool { return (c.Value(int(row)) == e.Value.text) == (e.Op == Equal) })
		}
		return keep(rows, func(row int32) bool { return e.Op.holds(strings.Compare(c.Value(int(row)), e.Value.text)) })
	}
	return keep(rows, func(row int32) bool { return e.Op.holds(Compare(ValueAt(column, int(row)), e.Value)) })
}

// fewValues is the longest list of strings for which a linear search beats a binary one.
const fewValues = 8

func (e In) selectFrom(column arrow.Array, rows []int32) []int32 {
	switch c := column.(type) {
	case *array.Int32:
		return searchIntegers(c.Values(), e, rows)
	case *array.Int64:
		return searchIntegers(c.Values(), e, rows)
	case *array.Date32:
		return searchIntegers(c.Values(), e, rows)
	case *array.Timestamp:
		return searchIntegers(c.Values(), e, rows)
	case *array.String:
		if e.sieve != nil {
			return keep(rows, func(row int32) bool {
				text := c.Value(int(row))
				return (e.sieve.passes(hashText(text)) && e.contains(Text(text))) != e.negated
			})
		} else if len(e.values) <= fewValues {
			return keep(rows, func(row int32) bool {
				text := c.Value(int(row))
				for i := range e.values {
					if e.values[i].text == text {
						return !e.negated
					}
				}
				return e.negated
			})
		}
	}
	return keep(rows, func(row int32) bool { return e.contains(ValueAt(column, int(row))) != e.negated })
}

func searchIntegers[T ~int32 | ~int64](values []T, e In, rows []int32) []int32 {
	if s := e.sieve; s != nil && s.exact {
		width, negated := uint64(e.values[len(e.values)-1].low-s.first), count(e.negated)
		return keep(rows, func(row int32) bool {
			value := int64(values[row])
			return count(uint64(value-s.first) <= width)&count(s.passes(value)) != negated
		})
	}
	return keep(rows, func(row int32) bool {
		value := int64(values[row])
		if e.sieve != nil && !e.sieve.passes(value) {
			return e.negated
		}
		at := sort.Search(len(e.values), func(i int) bool { return e.values[i].low >= value })
		return (at < len(e.values) && e.values[at].low == value) != e.negated
	})
}

func compareIntegers[T ~int32 | ~int64](values []T, op Op, want int64, rows []int32) []int32 {
	return keep(rows, func(row int32) bool { return op.holds(sign(int64(values[row]), want)) })
}

func withoutNulls(column arrow.Array, rows []int32) []int32 {
	if column.NullN() == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return column.IsNull(int(row)) })
}

// keep compacts rows without branching on the test, which is often unpredictable.
func keep(rows []int32, test func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += count(test(row))
	}
	return rows[:kept]
}

func sign(a, b int64) int { return count(a > b) - count(a < b) }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
