package reader

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// A cutOff finds the rank of the last wanted row, among the rows that it is shown. It is safe for
// concurrent use.
type cutOff struct {
	Order

	mu sync.Mutex
	// ranks has the first of those that were seen, in order. Once there are as many as are wanted, full is set, and last is the last of them.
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
	bestRow := c.first(values)
	best = c.rankOf(filter.ValueAt(values, bestRow))
	improves, wanted := c.admits(best)
	if !wanted {
		return rank{}, false
	} else if !improves {
		return best.clone(), true
	}
	// Rows are often sorted. A few from the better end then make a cut-off that drops all the others.
	rows := rowSet(nil).appendAbsent(make([]int32, 0, values.Len()), span{0, int64(values.Len())})
	for count := c.Rows; len(rows) > 0; count *= 2 {
		rows = filter.Select(c.improving(), func(string) arrow.Array { return values }, rows)
		if n := min(count, len(rows)); bestRow > values.Len()/2 {
			c.add(values, rows[len(rows)-n:])
			rows = rows[:len(rows)-n]
		} else {
			c.add(values, rows[:n])
			rows = rows[n:]
		}
	}
	return best.clone(), true
}

// improving returns the filter of the rows that would change the cut-off.
func (c *cutOff) improving() filter.Expr {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.full {
		return nil
	}
	return c.upTo(c.last, false)
}

func (c *cutOff) add(values arrow.Array, rows []int32) {
	if len(rows) == 0 {
		return
	}
	added := make([]rank, len(rows))
	for i, row := range rows {
		added[i] = c.rankOf(filter.ValueAt(values, int(row))).clone()
	}
	slices.SortFunc(added, c.compare)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ranks = c.merge(c.ranks, added); len(c.ranks) == c.Rows {
		c.last, c.full = c.ranks[c.Rows-1], true
	}
}

// merge returns the first ranks of two sorted lists, as many as are wanted.
func (c *cutOff) merge(a, b []rank) []rank {
	merged := make([]rank, min(len(a)+len(b), c.Rows))
	for i := range merged {
		if len(a) == 0 || len(b) > 0 && c.compare(b[0], a[0]) < 0 {
			a, b = b, a
		}
		merged[i], a = a[0], a[1:]
	}
	return merged
}
