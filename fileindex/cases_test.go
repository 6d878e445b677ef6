package fileindex_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/testlake"
	"hudiflight/table"
)

// needsOf returns, by condition, the only file groups that a case's checks may open.
func needsOf(t *testing.T, name string) map[string][]string {
	t.Helper()
	needs := map[string][]string{}
	for _, check := range testlake.Checks(t, name) {
		// A function of a partition column is for Query.Exclude.
		if _, sql, ok := strings.Cut(check.SQL, " WHERE "); ok && check.Needs != nil && !strings.HasPrefix(sql, "day(") {
			needs[sql] = check.Needs
		}
	}
	return needs
}

func TestQueriesFindOnlyTheGroupsThatTheyNeed(t *testing.T) {
	for _, name := range testlake.Cases(t, "*") {
		if needs := needsOf(t, name); len(needs) > 0 {
			t.Run(name, func(t *testing.T) {
				l := open(t, name, fileindex.Options{})
				all, err := readAll(t, l.latest(), false)
				require.NoError(t, err)
				for sql, groups := range needs {
					found := l.find(sql)
					all.requireSameRows(t, where(t, l.latest().Schema(), sql), found)
					for _, slice := range found {
						assert.Contains(t, groups, slice.FileID, sql)
					}
				}
				assert.Empty(t, l.log.String())
			})
		}
	}
}

// A chooser makes filters out of a table's own values and their neighbours.
type chooser struct {
	*rand.Rand
	rows  []row
	terms []filter.Term
}

func newChooser(all contents) *chooser {
	c, terms := &chooser{Rand: rand.New(rand.NewPCG(1, 2))}, map[filter.Term]bool{}
	for _, files := range slices.Sorted(maps.Keys(all.rows)) {
		c.rows = append(c.rows, all.rows[files]...)
	}
	for _, r := range c.rows {
		for term := range r {
			terms[term] = true
		}
	}
	c.terms = slices.SortedFunc(maps.Keys(terms), func(a, b filter.Term) int { return strings.Compare(a.String(), b.String()) })
	return c
}

func (c *chooser) expr(depth int, from row) filter.Expr {
	switch choice := c.IntN(8); {
	case depth == 0 || choice < 3:
		return c.leaf(from)
	case choice < 5:
		return filter.And{c.expr(depth-1, from), c.expr(depth-1, from)}
	case choice < 7:
		return filter.Or{c.expr(depth-1, from), c.expr(depth-1, c.row())}
	}
	return filter.Not(c.expr(depth-1, from))
}

func (c *chooser) row() row { return c.rows[c.IntN(len(c.rows))] }

func (c *chooser) leaf(from row) filter.Expr {
	term := c.terms[c.IntN(len(c.terms))]
	value, other := from[term], c.row()[term]
	text, isText := value.Any().(string)
	if n, ok := value.Any().(int64); ok && c.IntN(4) == 0 {
		value = filter.Int(n + c.Int64N(3) - 1)
	}
	switch choice := c.IntN(8); {
	case value.IsNull() || choice == 0:
		return filter.IsNull{Term: term, Negated: c.IntN(3) == 0}
	case choice == 1 && !other.IsNull():
		return filter.OneOf(term, value, other)
	case choice == 2 && isText:
		return filter.HasPrefix(term, text[:c.IntN(len(text)+1)])
	case choice < 5:
		return filter.Comparison{Term: term, Op: filter.Equal, Value: value}
	}
	return filter.Comparison{Term: term, Op: filter.Op(1 + c.IntN(6)), Value: value}
}

var unsoundIndexes = []string{"stale_metadata_h12", "lost_delete_compacted_h12", "repeated_keys_indexed_h12"}

func TestRandomFiltersGetTheSameRowsWithIndexesOnAndOff(t *testing.T) {
	readable, pruned := 0, 0
	for _, name := range append(testlake.Cases(t, "*"), testlake.Cases(t, "skeleton_*")...) {
		t.Run(name, func(t *testing.T) {
			var options fileindex.Options
			if strings.HasPrefix(name, "buckets_") {
				options.Buckets.Count = 4
			}
			l := open(t, name, options)
			latest, err := l.table.Latest(t.Context())
			if err != nil || errors.Is(l.index.Warm(t.Context(), latest), table.ErrUnsupported) {
				return // The case is of a table that is refused.
			}
			pruned += compare(l, latest, false, 300) + compare(l, latest, true, 50)
			for _, commit := range latest.Timeline().Commits() {
				if past, err := latest.Timeline().AsOf(t.Context(), commit.Requested); err == nil && !past.IsLatest() {
					pruned += compare(l, past, false, 20)
				}
			}
			if readable++; !slices.Contains(unsoundIndexes, name) {
				assert.Empty(t, l.log.String(), "a sound index was distrusted")
			}
		})
	}
	assert.Greater(t, pruned, 10*readable)
}

// compare returns how many slices the indexes dropped that paths alone did not.
func compare(l *lake, snapshot *table.Snapshot, baseOnly bool, filters int) (pruned int) {
	l.Helper()
	all, err := readAll(l.T, snapshot, baseOnly)
	c, plain := newChooser(all), fileindex.New(fileindex.Options{NoIndexes: true})
	if snapshot.HasExternalFiles() { // Those cannot be listed without the files index.
		plain = fileindex.New(fileindex.Options{Disabled: []string{"column_stats"}})
	}
	if err != nil || len(c.rows) == 0 {
		return 0
	}
	for range filters {
		query := fileindex.Query{Filter: c.expr(2, c.row()), BaseOnly: baseOnly}
		on, err := l.index.Locate(snapshot, query).All(l.Context())
		require.NoError(l, err)
		off, err := plain.Locate(snapshot, query).All(l.Context())
		require.NoError(l, err)
		all.requireSameRows(l.T, query.Filter, on)
		all.requireSameRows(l.T, query.Filter, off)
		pruned += len(off) - len(on)
	}
	return pruned
}
