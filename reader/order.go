package reader

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

// upTo returns the filter of the rows that come no later than a row's rank.
func (o Order) upTo(last rank) filter.Expr {
	term := filter.Term{Column: o.Column}
	values := filter.Comparison{Term: term, Op: filter.LessOrEqual, Value: last.value}
	if o.Descending {
		values.Op = filter.GreaterOrEqual
	}
	switch {
	case last.class == leadingNull:
		return filter.IsNull{Term: term}
	case last.class == trailingNull:
		return nil
	case o.NullsFirst:
		return filter.Or{values, filter.IsNull{Term: term}}
	}
	return values
}

// A cutOff finds the rank of the last wanted row, among the rows that it is shown. It is safe for
// concurrent use.
type cutOff struct {
	Order

	mu sync.Mutex
	// ranks has the first ranks that were seen, and some later ones. It is trimmed to the wanted
	// number now and then, which sets last.
	ranks []rank
	last  rank
	full  bool
}

// admits reports whether a row of some rank would change the cut-off, and whether it may be wanted.
func (c *cutOff) admits(r rank) (improves, wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	improves = c.improves(r)
	return improves, improves || c.Ties && c.compare(r, c.last) == 0
}

func (c *cutOff) improves(r rank) bool { return !c.full || c.compare(r, c.last) < 0 }

// show takes the values of some rows. It returns the first of their ranks, and whether that is wanted so far.
func (c *cutOff) show(values arrow.Array) (best rank, wanted bool) {
	best, bestRow := c.rankOf(filter.Value{}), 0
	if nulls := values.NullN(); nulls < values.Len() && (nulls == 0 || !c.NullsFirst) {
		least, greatest := extremes(values)
		if bestRow = least; c.Descending {
			bestRow = greatest
		}
		best = c.rankOf(filter.ValueAt(values, bestRow))
	}
	if improves, wanted := c.admits(best); !improves {
		return best.clone(), wanted
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// Rows are often sorted. From the better end, most then fail at once.
	row, step := 0, 1
	if bestRow > values.Len()/2 {
		row, step = values.Len()-1, -1
	}
	for ; 0 <= row && row < values.Len() && c.improves(best); row += step {
		if r := c.rankOf(filter.ValueAt(values, row)); c.improves(r) {
			if c.ranks = append(c.ranks, r.clone()); len(c.ranks) == 2*c.Rows {
				c.trim()
			}
		}
	}
	c.trim()
	return best.clone(), true
}

func (c *cutOff) trim() {
	if len(c.ranks) >= c.Rows {
		slices.SortFunc(c.ranks, c.compare)
		c.ranks, c.last, c.full = c.ranks[:c.Rows], c.ranks[c.Rows-1], true
	}
}

// clone copies text, which lies in a batch.
func (r rank) clone() rank {
	if text, isText := r.value.Any().(string); isText {
		r.value = filter.Text(strings.Clone(text))
	}
	return r
}
