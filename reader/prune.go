package reader

import (
	"context"
	"slices"
	"sort"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// minPagedRows is the size below which a row group has about one page for each
// column, and is not worth a look at the page index.
const minPagedRows = 4096

// A rangeStats is what statistics say about one column in a span of rows: a row group or a
// page.
type rangeStats struct {
	span
	values filter.Range
}

// candidates returns the rows of a row group that statistics cannot rule out.
func (r *Reader) candidates(ctx context.Context, s *source, group int) (spans, error) {
	whole := span{0, s.format.groups()[group].rows()}
	if r.options.Filter == nil {
		return spans{}.add(whole), nil
	}
	stats := make([][]rangeStats, r.filterColumns)
	mayMatch := func(row int64) bool {
		return filter.MayMatch(r.options.Filter, func(term filter.Term) filter.Range {
			if term.Call != "" {
				return filter.Range{}
			}
			column := stats[r.filterIndex(term.Column)]
			return column[sort.Search(len(column)-1, func(i int) bool { return column[i].end > row })].values
		})
	}
	stored := make([]int, r.filterColumns) // each column's index in the file, if its statistics hold
	for i, column := range r.needed[:r.filterColumns] {
		stats[i], stored[i] = []rangeStats{{span: whole}}, -1
		switch at := s.find(column); {
		case s.inSkeleton(column): // Its row groups are others, so only what holds for all rows applies.
			stats[i][0].values = s.skeleton.summary(r.fields[column].Name).Values
		case s.inPath(column) || s.pathRule(group, column) != nil:
		case at < 0:
			if !s.defaults().Cover(r.fields[column]) {
				stats[i][0].values = filter.Exactly(filter.Value{})
			}
		case columnar.Unchanged(s.format.fields()[at].Type, s.stored(column)):
			stats[i][0].values, stored[i] = s.format.values(group, at), at
		}
	}
	if !mayMatch(0) {
		return nil, nil
	}

	// Columns break into pages at different rows, so test between every two page boundaries.
	boundaries := []int64{0, whole.end}
	for i, at := range stored {
		if at < 0 || whole.end < minPagedRows {
			continue
		}
		pages, err := s.pages(ctx, group, at)
		if err != nil {
			return nil, err
		} else if len(pages) > 0 {
			stats[i] = pages
		}
		for _, page := range pages {
			boundaries = append(boundaries, page.first)
		}
	}
	slices.Sort(boundaries)
	var left spans
	for i, end := range boundaries[1:] {
		if end > boundaries[i] && mayMatch(boundaries[i]) {
			left = left.add(span{boundaries[i], end})
		}
	}
	return left, nil
}
