package reader

import (
	"cmp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// An Order says which rows come first, and how many of them are wanted.
type Order struct {
	// Column has a type that is [Summarizable].
	Column                 string
	Descending, NullsFirst bool
	// Rows is at least 1. With Ties, all rows that have the same value as the last of them are wanted too.
	Rows int
	Ties bool
}

// A rank is a place in an [Order].
type rank struct {
	class rankClass
	value filter.Value
}

type rankClass int

const (
	leadingNull rankClass = iota
	anyValue              // the bound of a range that is open
	someValue
	trailingNull
)

// compare is negative if a comes first.
func (o Order) compare(a, b rank) int {
	if o.Descending {
		a.value, b.value = b.value, a.value
	}
	return cmp.Or(cmp.Compare(a.class, b.class), filter.Compare(a.value, b.value))
}

func (o Order) rankOf(value filter.Value) rank {
	if value.IsNull() && o.NullsFirst {
		return rank{class: leadingNull}
	} else if value.IsNull() {
		return rank{class: trailingNull}
	}
	return rank{someValue, value}
}

// best returns a rank before which no row of a range comes.
func (o Order) best(values *filter.Range) rank {
	bound := values.Min
	if o.Descending {
		bound = values.Max
	}
	if values.NoValues || o.NullsFirst && !values.NoNulls {
		return o.rankOf(filter.Value{})
	} else if bound.IsNull() {
		return rank{class: anyValue}
	}
	return o.rankOf(bound)
}

// Compare is negative if the first row within a may come before the first within b.
func (o Order) Compare(a, b *filter.Range) int { return o.compare(o.best(a), o.best(b)) }

// Bounds reports whether a range says how early its rows can come.
func (o Order) Bounds(values filter.Range) bool {
	return values.NoValues || o.Descending && !values.Max.IsNull() || !o.Descending && !values.Min.IsNull()
}

// upTo returns the filter of the rows that come before a row's rank and, if inclusive, of those that have it.
func (o Order) upTo(last rank, inclusive bool) filter.Expr {
	term, op := filter.Term{Column: o.Column}, filter.Less
	if o.Descending {
		op = filter.Greater
	}
	if inclusive {
		op |= filter.Equal
	}
	switch values := (filter.Comparison{Term: term, Op: op, Value: last.value}); {
	case last.class == leadingNull && inclusive:
		return filter.IsNull{Term: term}
	case last.class == leadingNull:
		return filter.Or{}
	case last.class == trailingNull && inclusive:
		return nil
	case last.class == trailingNull:
		return filter.IsNull{Term: term, Negated: true}
	case o.NullsFirst:
		return filter.Or{values, filter.IsNull{Term: term}}
	default:
		return values
	}
}

// first returns the row of some values that comes first.
func (o Order) first(values arrow.Array) (row int) {
	if nulls := values.NullN(); nulls == values.Len() || nulls > 0 && o.NullsFirst {
		for values.IsValid(row) {
			row++
		}
		return row
	}
	least, greatest := extremes(values)
	if o.Descending {
		return greatest
	}
	return least
}

// clone copies text, which lies in a batch.
func (r rank) clone() rank {
	if text, isText := r.value.Any().(string); isText {
		r.value = filter.Text(strings.Clone(text))
	}
	return r
}
