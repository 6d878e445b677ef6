package pushdown

import (
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"hudiflight/filter"
)

// maxRanges is the most ranges of a column that a filter tests one by one.
const maxRanges = 16

// A Link says that a row of a table matters only if one of its columns compares in some way with a
// value that other sides of a join supply. In sales JOIN days ON sales.day = days.id, the table sales
// has a link to the column id of days, and days has one to sales.
type Link struct {
	// Sides together have every value that the column is compared with.
	Sides []Side
	// Exact reports that the rows which fail the link must all be dropped, if any are. The query
	// groups them before it joins them, say, and a part of a group might raise an error.
	Exact bool

	operand operand
	op      filter.Op
	orNull  bool
}

// A Side is a set of values that can be found without running the query.
type Side struct {
	// Constants, unless nil, are the values.
	Constants *Constants
	// SQL computes the values from each row of Table that the query can use. Table is -1 if it needs none.
	SQL   string
	Table int
	// Column is set if the values are those of that column, as it stores them.
	Column string
	// Aggregates reports that SQL computes one value from the rows for which Where holds.
	Aggregates bool
	Where      string
}

// Constants are values that a query spells out, without nulls.
type Constants struct {
	Values      []filter.Value
	expressions []expression
}

// Values are those of a link's sides, without nulls.
type Values struct {
	// Each has them in order, or is nil if there are too many or none.
	Each []filter.Value
	// Min and Max are null if there are none.
	Min, Max filter.Value
	// Share is the part of a table's keys that Each has, or 0 if that is not known.
	Share float64
}

// Union returns the values of both.
func (v Values) Union(other Values) Values {
	if v.Min.IsNull() {
		return other
	} else if other.Min.IsNull() {
		return v
	}
	ends := []filter.Value{v.Min, v.Max, other.Min, other.Max}
	both := Values{Min: slices.MinFunc(ends, filter.Compare), Max: slices.MaxFunc(ends, filter.Compare)}
	if v.Each != nil && other.Each != nil {
		both.Each = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(v.Each, other.Each)), filter.Compare))
	}
	return both
}

// Equates reports whether the column must equal one of the values.
func (l Link) Equates() bool { return l.op == filter.Equal }

// Column returns the name of the column that the link tests.
func (l Link) Column() string { return l.operand.Column }

// Filter returns a filter that holds for the rows that matter, or nil if it finds none.
func (l Link) Filter(values Values) filter.Expr {
	f, ok := l.compare(values)
	if !ok {
		return nil
	} else if l.orNull {
		return filter.Or{f, filter.IsNull{Term: l.operand.Term}}
	}
	return f
}

func (l Link) compare(values Values) (filter.Expr, bool) {
	switch {
	case values.Min.IsNull():
		return filter.Or{}, true
	case l.op&filter.Greater != 0:
		return l.bound(l.op, values.Min)
	case l.op&filter.Less != 0:
		return l.bound(l.op, values.Max)
	case values.Each != nil && l.operand.keepsValue(values.Min):
		return filter.OneOf(l.operand.Term, values.Each...), true
	case values.Each != nil && (len(values.Each) <= maxRanges || l.operand.scale.IsInt()):
		return l.operand.oneOf(values.Each)
	}
	from, hasFrom := l.bound(filter.GreaterOrEqual, values.Min)
	to, hasTo := l.bound(filter.LessOrEqual, values.Max)
	return filter.And{from, to}, hasFrom && hasTo
}

// bound refuses text beyond ASCII. DuckDB sees invalid UTF-8 mended, and so sorts it elsewhere among such text than a filter does.
func (l Link) bound(op filter.Op, value filter.Value) (filter.Expr, bool) {
	if text, _ := value.Any().(string); strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return nil, false
	}
	return l.operand.compare(op, value)
}

// keepsValue reports whether the operand's cast, if it has one, leaves values of this kind as they are stored.
func (o operand) keepsValue(sample filter.Value) bool {
	_, isInteger := sample.Any().(int64)
	return o.scale == nil || isInteger && o.scale.Cmp(big.NewRat(1, 1)) == 0
}
