package packed

import (
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/zeebo/xxh3"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

const (
	// maxExtremeBytes is the longest text that a summary keeps.
	maxExtremeBytes = 256
	// SummaryBytes is the most that a [Summary] takes.
	SummaryBytes = int64(unsafe.Sizeof(Summary{})) + 5*maxExtremeBytes
)

// A Summary describes any number of blocks of one column, for a query optimizer. It is immutable.
type Summary struct {
	dataType arrow.DataType
	values   int64 // how many are not null
	distinct sketch
	hasNull  bool
	// bounded is false for types other than integers and text, and once a text is too long. The
	// values below then mean nothing. Each is null until there is such a value.
	bounded                     bool
	least, greatest             filter.Value
	shortest, longest, nonASCII filter.Value
}

// Summarize returns the summary of one block.
func Summarize(c *Column) *Summary {
	s := &Summary{dataType: c.dataType, values: int64(c.rows), hasNull: c.nulls != nil}
	for _, word := range c.nulls {
		s.values -= int64(bits.OnesCount64(word))
	}
	text, isText := c.values.(*array.String)
	s.bounded = c.encoding == Integer || isText && 0 <= c.widest && c.widest <= maxExtremeBytes
	if s.values == 0 {
		return s
	} else if c.encoding == Integer {
		s.least, s.greatest, s.bounded = c.bounds.Min, c.bounds.Max, fitsType(c)
		var integers [256]int64
		for some := range slices.Chunk(Consecutive(0, c.rows), len(integers)) {
			Integers(c, some, integers[:])
			for _, n := range integers[:len(some)] {
				s.distinct.add(mix(uint64(n)))
			}
		}
	} else if isText {
		s.addText(c, text)
	}
	return s
}

// fitsType is false if a damaged file has a decimal with more digits than its type. An engine that
// holds it in fewer bits gets another number, which may lie outside the bounds.
func fitsType(c *Column) bool {
	t, isDecimal := c.dataType.(*arrow.Decimal128Type)
	return !isDecimal || decimal128.FromI64(c.base).FitsInPrecision(t.Precision) && decimal128.FromI64(c.greatest).FitsInPrecision(t.Precision)
}

func (s *Summary) addText(c *Column, text *array.String) {
	least, _ := c.bounds.Min.Any().(string)
	shortest, longest, nonASCII := least, least, ""
	allASCII := columnar.IsASCII(text.ValueBytes())
	for row := range text.Len() {
		if text.IsNull(row) {
			continue
		}
		value := text.Value(row)
		s.distinct.add(xxh3.HashString(value))
		if len(value) < len(shortest) {
			shortest = value
		} else if len(value) > len(longest) {
			longest = value
		}
		if !allASCII && nonASCII == "" && !columnar.IsASCII([]byte(value)) {
			nonASCII = value
		}
	}
	if !s.bounded {
		return
	}
	own := func(text string) filter.Value { return filter.Text(strings.Clone(text)) }
	s.least, s.greatest, s.shortest, s.longest = own(least), own(c.bounds.Max.Any().(string)), own(shortest), own(longest)
	if nonASCII != "" {
		s.nonASCII = own(nonASCII)
	}
}

// Merge returns the summary of the blocks of both. s may be nil.
func (s *Summary) Merge(other *Summary) *Summary {
	if s == nil {
		return other
	}
	both := *s
	both.values, both.hasNull, both.bounded = s.values+other.values, s.hasNull || other.hasNull, s.bounded && other.bounded
	both.distinct.merge(&other.distinct)
	byLength := func(a, b filter.Value) int {
		left, _ := a.Any().(string)
		right, _ := b.Any().(string)
		return len(left) - len(right)
	}
	both.least, both.greatest = lesser(s.least, other.least, filter.Compare), greater(s.greatest, other.greatest, filter.Compare)
	both.shortest, both.longest = lesser(s.shortest, other.shortest, byLength), greater(s.longest, other.longest, byLength)
	both.nonASCII = lesser(s.nonASCII, other.nonASCII, byLength)
	return &both
}

// lesser and greater pass over a null.
func lesser(a, b filter.Value, compare func(a, b filter.Value) int) filter.Value {
	if a.IsNull() || !b.IsNull() && compare(b, a) < 0 {
		return b
	}
	return a
}

func greater(a, b filter.Value, compare func(a, b filter.Value) int) filter.Value {
	return lesser(a, b, func(a, b filter.Value) int { return compare(b, a) })
}

// Distinct estimates how many distinct values a column of so many rows has, of which the summary
// may have seen only a part. It returns 0 if it cannot tell.
func (s *Summary) Distinct(rows int64) int64 {
	seen := s.distinct.estimate()
	if seen > s.values*3/4 { // It looks like a key.
		return max(rows, min(seen, s.values))
	}
	return seen
}

// Extremes returns some of the values, among them the least and the greatest. Of text it also has the
// shortest, the longest, and one that is not ASCII if there is any. It ends with a null if there is one.
// The result needs no release, and is nil if the extremes are not known.
func (s *Summary) Extremes() arrow.Array {
	if !s.bounded || s.values == 0 {
		return nil
	}
	builder := array.NewBuilder(heap, s.dataType)
	for _, value := range []filter.Value{s.least, s.greatest, s.shortest, s.longest, s.nonASCII} {
		if !value.IsNull() {
			columnar.Append(builder, value.Any())
		}
	}
	if s.hasNull {
		builder.AppendNull()
	}
	return builder.NewArray()
}
