package planner

import (
	"context"
	"math"
	"slices"

	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
)

// Reading a side ahead of the query is a bet, and these bound what it can lose.
const (
	// A side is read for a table of at least minRatio times its bytes, and for its range alone at rangeRatio.
	minRatio, rangeRatio = 2, 16
	maxSideBytes         = 1 << 30
	maxSideSlices        = 256
	// A side whose filter has dropped little is kept if it has fewValues, or up to manyValues with one
	// for every bytesPerValue of the large table. More values than that has pages would hardly skip any.
	fewValues, manyValues = 100, 4096
	bytesPerValue         = 32 << 10
	// maxValues bounds the values of one side, and maxValueBytes those of a query.
	maxValues     = 1 << 17
	maxValueBytes = 24 << 20
)

// A joinedTable is a reference to a table, as run-time filters narrow it.
type joinedTable struct {
	*source.Table
	spec source.ScanSpec
	scan *source.TableScan
	// waiting has the links whose sides are not all known yet, and feeds the links of others that it is a side of.
	waiting []pushdown.Link
	feeds   []feed
	// wasRead is set once it has been read as a side, and notWorthIt until its spec changes.
	wasRead, notWorthIt bool
}

// A feed is a side of one table, and another table that it can narrow.
type feed struct {
	side   pushdown.Side
	target *joinedTable
}

// A joinNarrower finds the values on the small sides of a query's joins, and makes filters of them for the large sides.
type joinNarrower struct {
	sides *sideReader
	// tables has nil for a source that is not a table.
	tables []*joinedTable
	values map[pushdown.Side]pushdown.Values
	// sources and specs are as they were before any run-time filter.
	sources []source.Source
	specs   []source.ScanSpec
}

// addRuntimeFilters narrows the specs by their links. A side that cannot be read, or on which an
// expression fails, gives no filter: if the query comes to the same rows, it fails by itself.
func addRuntimeFilters(ctx context.Context, r resolver, sources []source.Source, specs []source.ScanSpec) error {
	if !slices.ContainsFunc(specs, func(spec source.ScanSpec) bool { return len(spec.Links) > 0 }) {
		return nil
	}
	n := newJoinNarrower(r, sources, specs)
	for i, t := range n.tables {
		if t != nil {
			n.computeSides(ctx, i)
		}
	}
	for n.applyLinks(); n.readNextSide(ctx); {
		n.applyLinks()
	}
	for i, t := range n.tables {
		if t != nil {
			specs[i] = t.spec
		}
	}
	return context.Cause(ctx)
}

func newJoinNarrower(r resolver, sources []source.Source, specs []source.ScanSpec) *joinNarrower {
	n := &joinNarrower{
		sides: &sideReader{resolver: r, bytesLeft: maxValueBytes}, tables: make([]*joinedTable, len(sources)), values: map[pushdown.Side]pushdown.Values{},
		sources: sources, specs: specs,
	}
	for i, each := range sources {
		if table, ok := each.(*source.Table); ok {
			n.tables[i] = &joinedTable{Table: table, spec: specs[i]}
		}
	}
	isUnreadable := func(side pushdown.Side) bool {
		return side.Table >= 0 && n.tables[side.Table] == nil && !is[source.Temporary](sources[side.Table])
	}
	for i, target := range n.tables {
		for _, link := range specs[i].Links {
			if target == nil || slices.ContainsFunc(link.Sides, isUnreadable) {
				continue
			}
			target.waiting = append(target.waiting, link)
			for _, side := range link.Sides {
				if side.Table >= 0 && n.tables[side.Table] != nil && !side.Aggregates {
					n.tables[side.Table].feeds = append(n.tables[side.Table].feeds, feed{side, target})
				}
			}
		}
	}
	return n
}

// computeSides finds those sides of a table's links that no other filter can narrow: constants,
// temporary tables, and the minima and maxima of other references.
func (n *joinNarrower) computeSides(ctx context.Context, reference int) {
	target := n.tables[reference]
	for _, link := range target.waiting {
		for _, side := range link.Sides {
			var from source.Source
			if _, known := n.values[side]; known {
				continue
			} else if side.Table >= 0 && n.tables[side.Table] == nil {
				if values, ok := n.sides.ofTemporary(ctx, side, n.sources[side.Table].(source.Temporary), n.specs[side.Table]); ok {
					n.values[side] = values
				}
				continue
			} else if side.Table >= 0 {
				if !side.Aggregates || side.Table == reference || !n.tables[side.Table].isWorthAggregating(ctx, target) {
					continue
				}
				from = n.tables[side.Table].Table
			}
			if values, ok := n.sides.compute(ctx, side, from); ok {
				n.values[side] = values
			}
		}
	}
}

// isWorthAggregating accepts a table as large as the target, as in day = (SELECT max(day) FROM the same table).
// The query reads that one column in any case, and metadata often has the answer.
func (t *joinedTable) isWorthAggregating(ctx context.Context, target *joinedTable) bool {
	if t.currentScan().Shares(target.currentScan()) {
		return true
	}
	bytes, ok := t.currentScan().BytesWithin(ctx, math.MaxInt, math.MaxInt64)
	return ok && target.hasBytes(ctx, bytes/minRatio)
}

// applyLinks makes a filter of each link whose sides are all known.
func (n *joinNarrower) applyLinks() {
	for _, t := range n.tables {
		if t == nil {
			continue
		}
		t.waiting = slices.DeleteFunc(t.waiting, func(link pushdown.Link) bool {
			values, known := n.valuesOf(link.Sides)
			if known {
				t.addFilter(link, values)
			}
			return known
		})
	}
}

func (n *joinNarrower) valuesOf(sides []pushdown.Side) (all pushdown.Values, known bool) {
	if slices.ContainsFunc(sides, func(side pushdown.Side) bool { _, known := n.values[side]; return !known }) {
		return all, false
	}
	for _, side := range sides {
		all = all.Union(n.values[side])
	}
	return all, true
}

func (t *joinedTable) addFilter(link pushdown.Link, values pushdown.Values) {
	if f := link.Filter(values); f != nil {
		made := source.RuntimeFilter{Column: link.Column(), Filter: f}
		if link.Equates() {
			made.Values, made.Share = values.Each, values.Share
		}
		t.spec.AddRuntimeFilter(made)
		t.spec.Exact, t.scan, t.notWorthIt = t.spec.Exact || link.Exact, nil, false
	}
}

// readNextSide reads the most promising table that is left, and reports false if there is none. It
// first looks among those of a few slices, so that a large table is hardly listed before it is narrowed.
func (n *joinNarrower) readNextSide(ctx context.Context) bool {
	for _, maxSlices := range []int{4, maxSideSlices} {
		for ctx.Err() == nil {
			next, bytes := n.smallestSide(ctx, maxSlices)
			if next == nil {
				break
			} else if next.notWorthIt = !n.read(ctx, next, bytes); !next.notWorthIt {
				return true
			}
		}
	}
	return false
}

// smallestSide prefers a table that has a filter, since one that has none may yet get one.
func (n *joinNarrower) smallestSide(ctx context.Context, maxSlices int) (smallest *joinedTable, least int64) {
	for _, t := range n.tables {
		if t == nil || t.wasRead || t.notWorthIt || len(t.feeds) == 0 || smallest != nil && smallest.isFiltered() && !t.isFiltered() {
			continue
		}
		bytes, ok := t.currentScan().BytesWithin(ctx, maxSlices, maxSideBytes)
		if ok && (smallest == nil || bytes < least || t.isFiltered() && !smallest.isFiltered()) {
			smallest, least = t, bytes
		}
	}
	return smallest, least
}

// read finds those sides of a table that can narrow a larger one. It reports false if there are none.
func (n *joinNarrower) read(ctx context.Context, t *joinedTable, bytes int64) bool {
	var wanted []wantedSide
	for _, f := range t.feeds {
		large := f.target.largeTableFrom(ctx, minRatio*bytes, t.isFiltered(), map[*joinedTable]bool{t: true})
		if large == nil || slices.ContainsFunc(wanted, func(w wantedSide) bool { return w.Side == f.side }) {
			continue
		}
		wanted = append(wanted, wantedSide{
			Side: f.side, limit: t.valuesWorthKeeping(ctx, large), orRange: t.isFiltered() && large.hasBytes(ctx, rangeRatio*bytes),
		})
	}
	if t.wasRead = len(wanted) > 0; t.wasRead {
		found := n.sides.read(ctx, t.Table, t.spec, wanted)
		for i, values := range found.values {
			if values == nil {
				continue
			} else if isKey := int64(len(values.Each)) == found.rows; isKey {
				values.Share = float64(found.rows) / float64(max(t.currentScan().EstimateRows(ctx), found.rows, 1))
			}
			n.values[wanted[i].Side] = *values
		}
	}
	return t.wasRead
}

// valuesWorthKeeping returns how many distinct values of t still make a useful filter for a large table.
// A filter that drops half of t may be expected to drop half of that table too.
func (t *joinedTable) valuesWorthKeeping(ctx context.Context, large *joinedTable) int {
	rows := t.currentScan().EstimateRows(ctx)
	worth := large.currentScan().BytesUpTo(ctx, min(rows, manyValues)*bytesPerValue) / bytesPerValue
	if t.isFiltered() {
		worth = max(worth, rows/2)
	}
	return int(min(max(worth, fewValues), maxValues))
}

// largeTableFrom returns t if it has some bytes, or else a table of that size which t could narrow in its turn.
func (t *joinedTable) largeTableFrom(ctx context.Context, bytes int64, inTurn bool, seen map[*joinedTable]bool) *joinedTable {
	if seen[t] || t.wasRead {
		return nil
	} else if seen[t] = true; t.hasBytes(ctx, bytes) {
		return t
	}
	for i := 0; inTurn && i < len(t.feeds); i++ {
		if large := t.feeds[i].target.largeTableFrom(ctx, bytes, true, seen); large != nil {
			return large
		}
	}
	return nil
}

func (t *joinedTable) hasBytes(ctx context.Context, bytes int64) bool {
	return t.currentScan().BytesUpTo(ctx, bytes+1) > bytes
}

func (t *joinedTable) isFiltered() bool {
	return t.spec.Filter != nil || len(t.spec.Conditions) > 0 || source.HidesRows(t.Table)
}

func (t *joinedTable) currentScan() *source.TableScan {
	if t.scan == nil {
		t.scan = t.ScanFiles(t.spec)
	}
	return t.scan
}
