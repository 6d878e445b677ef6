package source

import (
	"context"
	"slices"

	"hudiflight/filter"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/reader"
)

// slicesPerRow is from how many slices for each wanted row it pays to read the bounds that footers
// lack. Even exact bounds may leave a slice to search for each row, which is then read twice.
const slicesPerRow = 8

// CanFindTop reports whether it pays to find the first rows of an order by its first column alone.
func (t *Table) CanFindTop(top *pushdown.Top) bool {
	return 0 < top.Rows && top.Rows <= smallLimit && t.summarizable(top.Column)
}

// findTop finds the rows that the order of the scan's spec wants. It returns nil if there is no
// order, or if all the rows are better read at once.
func (s *TableScan) findTop(ctx context.Context) (*reader.TopRows, error) {
	top := s.spec.Shape.Top
	if top == nil {
		return nil, nil
	}
	order := reader.Order{Column: top.Column, Descending: top.Descending, NullsFirst: top.NullsFirst, Rows: int(top.Rows), Ties: top.Ties}
	all, err := s.listing.All(ctx)
	mayRead := len(all) >= slicesPerRow*order.Rows
	z := s.newSummarizer([]string{top.Column}, func(columns []string, known []*reader.Summary) []string {
		if !mayRead || order.Bounds(known[0].Values) {
			return nil
		}
		return columns[:1]
	})
	if err != nil || len(all) == 0 || len(all) == 1 && !z.filtersByPath { // That may be a look-up, which has few rows to sort.
		return nil, s.table.readError(err)
	}
	bounded := []reader.BoundedSlice{{Slice: &all[0], Values: &filter.Range{}}}
	if len(all) > 1 {
		if bounded, err = z.bestFirst(ctx, order, mayRead); err != nil {
			return nil, s.table.readError(err)
		}
	}
	found, err := reader.FindTop(ctx, s.table.snapshot, s.readerOptions(), order, bounded, s.readers())
	return found, s.table.readError(err)
}

// bestFirst sorts the slices that may pass the filter by their summaries of the first column.
func (z *summarizer) bestFirst(ctx context.Context, order reader.Order, mayRead bool) ([]reader.BoundedSlice, error) {
	all, err := z.summarizeAll(ctx, []any{order.Column, order.Descending, mayRead})
	if err != nil {
		return nil, err
	}
	bounded := make([]reader.BoundedSlice, 0, len(all.slices))
	for i, summaries := range all.summaries {
		if !z.nonePass(summaries) {
			bounded = append(bounded, reader.BoundedSlice{Slice: &all.slices[i], Values: &summaries[0].Values})
		}
	}
	slices.SortFunc(bounded, func(a, b reader.BoundedSlice) int { return order.Compare(a.Values, b.Values) })
	return bounded, nil
}

// onlyTop returns a scan of the rows that were found.
func (s *TableScan) onlyTop(top *reader.TopRows) *TableScan {
	spec := s.spec
	if spec.Exact, spec.RuntimeFilters = true, nil; spec.Filter == nil {
		spec.Filter = top.Filter
	} else if top.Filter != nil {
		spec.Filter = filter.And{top.Filter, spec.Filter}
	}
	start := func(ctx context.Context, r *reader.Reader) *reader.Scan { return r.ScanTop(ctx, top) }
	return &TableScan{table: s.table, spec: spec, listing: s.listing, start: start}
}
