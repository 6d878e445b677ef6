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

// A zone is what statistics say about one column in a run of rows.
type zone struct {
	span
	values filter.Range
}

// candidates returns the rows of a row group that statistics cannot rule out.
func (r *Reader) candidates(ctx context.Context, s *source, group int) (spans, error) {
	whole := span{0, s.format.groups()[group].rows()}
	if r.options.Filter == nil {
		return spans{}.add(whole), nil
	}
	zones := make([][]zone, r.tested)
	mayMatch := func(row int64) bool {
		return filter.MayMatch(r.options.Filter, func(term filter.Term) filter.Range {
			if term.Call != "" {
				return filter.Range{}
			}
			of := zones[r.testedAt(term.Column)]
			return of[sort.Search(len(of)-1, func(i int) bool { return of[i].end > row })].values
		})
	}
	stored := make([]int, r.tested) // each column's index in the file, if its statistics hold
	for i, column := range r.needed[:r.tested] {
		zones[i], stored[i] = []zone{{span: whole}}, -1
		switch at := s.find(column); {
		case s.inPath(column) || s.pathRule(group, column) != nil:
		case at < 0:
			if !s.defaults().Cover(r.fields[column]) {
				zones[i][0].values = filter.Exactly(filter.Value{})
			}
		case columnar.Unchanged(s.format.fields()[at].Type, s.stored(column)):
			zones[i][0].values, stored[i] = s.format.values(group, at), at
		}
	}
	if !mayMatch(0) {
		return nil, nil
	}

	cuts := []int64{0, whole.end}
	for i, at := range stored {
		if at < 0 || whole.end < minPagedRows {
			continue
		}
		pages, err := s.pages(ctx, group, at)
		if err != nil {
			return nil, err
		} else if len(pages) > 0 {
			zones[i] = pages
		}
		for _, page := range pages {
			cuts = append(cuts, page.first)
		}
	}
	slices.Sort(cuts)
	var left spans
	for i, end := range cuts[1:] {
		if end > cuts[i] && mayMatch(cuts[i]) {
			left = left.add(span{cuts[i], end})
		}
	}
	return left, nil
}
