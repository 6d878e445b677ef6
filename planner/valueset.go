package planner

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
)

// A valueSet gathers the distinct values of a side, apart from null.
type valueSet struct {
	// Beyond limit values, or the bytes that are left, the set keeps their range if orRange is set, and otherwise gives up.
	limit     int
	bytesLeft *int
	orRange   bool

	// Most keys are integers, which sort several times faster on their own.
	integers  []int64
	others    []filter.Value
	textBytes int

	rangeOnly, givenUp bool
}

// add takes a few rows at a time, so that little is sorted before the set gives up.
func (s *valueSet) add(column arrow.Array) {
	for first := 0; first < column.Len() && !s.givenUp; first += s.limit + 1 {
		end := min(first+s.limit+1, column.Len())
		switch c := column.(type) {
		case *array.Int32:
			s.integers = appendIntegers(s.integers, c, c.Values()[:end], first)
		case *array.Int64:
			s.integers = appendIntegers(s.integers, c, c.Values()[:end], first)
		default:
			for row := first; row < end; row++ {
				if column.IsValid(row) {
					s.addValue(filter.ValueAt(column, row))
				}
			}
		}
		if s.rangeOnly || len(s.integers)+len(s.others) > 2*s.limit || s.bytes() > *s.bytesLeft {
			s.compact()
		}
	}
}

// appendIntegers leaves out nulls, and values that repeat the one before.
func appendIntegers[T int32 | int64](to []int64, column arrow.Array, values []T, first int) []int64 {
	to = slices.Grow(to, len(values)-first)
	noNulls := column.NullN() == 0
	for row := first; row < len(values); row++ {
		if value := int64(values[row]); (noNulls || column.IsValid(row)) && (len(to) == 0 || to[len(to)-1] != value) {
			to = append(to, value)
		}
	}
	return to
}

func (s *valueSet) addValues(values []filter.Value) {
	for _, value := range values {
		s.addValue(value)
	}
}

// addValue gives up on a null, which stands for a value of an unknown type. It does so too on text
// that is or may have been invalid UTF-8, since DuckDB sees that mended and a filter does not.
func (s *valueSet) addValue(value filter.Value) {
	if text, ok := value.Any().(string); ok {
		value, s.textBytes = filter.Text(strings.Clone(text)), s.textBytes+len(text)
		s.givenUp = s.givenUp || strings.ContainsRune(text, utf8.RuneError)
	}
	s.others, s.givenUp = append(s.others, value), s.givenUp || value.IsNull()
}

// bytes returns what the values will take: each is once in the result and once in a filter.
func (s *valueSet) bytes() int {
	return 2*source.ValueBytes*(len(s.integers)+len(s.others)) + s.textBytes
}

// compact sorts the values, and drops the repeated ones. Of too many it keeps the first and the last.
func (s *valueSet) compact() {
	if s.rangeOnly && len(s.integers) > 2 {
		s.integers = append(s.integers[:0], slices.Min(s.integers), slices.Max(s.integers))
	}
	slices.Sort(s.integers)
	slices.SortFunc(s.others, filter.Compare)
	s.integers, s.others = slices.Compact(s.integers), slices.Compact(s.others)
	s.countText()
	if s.rangeOnly = s.rangeOnly || len(s.integers)+len(s.others) > s.limit || s.bytes() > *s.bytesLeft; s.rangeOnly {
		s.integers, s.others, s.givenUp = ends(s.integers), ends(s.others), s.givenUp || !s.orRange
		s.countText()
	}
}

func (s *valueSet) countText() {
	s.textBytes = 0
	for _, value := range s.others {
		s.textBytes += source.TextBytes(value)
	}
}

func ends[T any](sorted []T) []T {
	if len(sorted) <= 2 {
		return sorted
	}
	return slices.Delete(sorted, 1, len(sorted)-1)
}

// result returns false if the set has given up.
func (s *valueSet) result() (pushdown.Values, bool) {
	if s.compact(); s.givenUp || s.bytes() > *s.bytesLeft {
		return pushdown.Values{}, false
	}
	*s.bytesLeft -= s.bytes()
	each := slices.Grow(s.others, len(s.integers))
	for _, n := range s.integers {
		each = append(each, filter.Int(n))
	}
	if len(each) == 0 {
		return pushdown.Values{}, true
	}
	values := pushdown.Values{Min: each[0], Max: each[len(each)-1]}
	if !s.rangeOnly {
		values.Each = each
	}
	return values, true
}
