package fileindex

import (
	"context"
	"path"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/mdt"
	"hudiflight/table"
)

// A rangeSource is an index that holds something about a term for each data file. Given a
// partition, it returns a function from a file's name to the range of the term's values in that
// file.
type rangeSource func(ctx context.Context, p *partition) (func(name string) (filter.Range, error), error)

// statsRanges returns the source that reads a column's statistics from an index, and passes each
// range through translate.
func (s *search) statsRanges(index string, column arrow.Field, translate func(filter.Range) filter.Range) rangeSource {
	return func(ctx context.Context, p *partition) (func(string) (filter.Range, error), error) {
		ranges, err := s.meta.FileRanges(ctx, index, column, p.path)
		return func(name string) (filter.Range, error) { return translate(ranges[name]), nil }, err
	}
}

// useFileIndexes adds the pruners of the indexes that have an entry for each data file.
// partitionStats are the statistics that have already pruned partitions, if any.
func (s *search) useFileIndexes(ctx context.Context, partitionStats map[filter.Term]*partitionRanges) {
	if d, ok := s.usable(mdt.ColumnStats); ok {
		s.useColumnStats(ctx, d, partitionStats)
	}
	for _, holds := range []string{mdt.ColumnStats, mdt.BloomFilters} {
		for _, d := range s.indexes {
			if d.Kind == mdt.ExpressionIndex && d.Holds == holds && s.unused[d.Name] == nil {
				s.useExpression(ctx, d)
			}
		}
	}
	if _, ok := s.usable(mdt.BloomFilters); ok {
		s.useKeyBlooms(ctx)
	}
}

// pruneByRanges returns a function that drops the slices in which no row can match. It tests the
// union of the ranges of a slice's files, not each file alone, because under partial updates one
// row takes its values from several files.
func (s *search) pruneByRanges(indexes map[filter.Term]rangeSource) func(context.Context, *partition, []table.Slice) ([]table.Slice, error) {
	keepsValues := s.mergeKeepsValues()
	return func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
		var failure error
		sources := map[filter.Term]func(string) (filter.Range, error){}
		kept := keepIf(all, func(slice table.Slice) bool {
			if failure != nil || len(slice.Logs) > 0 && !keepsValues {
				return true
			}
			return s.mayMatch(p, func(term filter.Term) (r filter.Range, ok bool) {
				if indexes[term] != nil && sources[term] == nil && failure == nil {
					sources[term], failure = indexes[term](ctx, p)
				}
				if sources[term] == nil || failure != nil {
					return r, false
				}
				r, failure = s.sliceRange(slice, sources[term])
				return r, true
			})
		})
		return kept, failure
	}
}

// sliceRange returns the union of a term's ranges in the files of a slice.
func (s *search) sliceRange(slice table.Slice, source func(name string) (filter.Range, error)) (filter.Range, error) {
	all := filter.Range{NoValues: true, NoNulls: true}
	for _, file := range slice.Files() {
		// If a log file was appended to, its index entry may not cover all of it. That of a skeleton
		// describes none of the rows' values.
		if !s.snapshot.WrittenOnce(file) || file.MayBeSkeleton() {
			return filter.Range{}, nil
		}
		r, err := source(path.Base(file.Path))
		if err != nil {
			return filter.Range{}, err
		}
		all = all.Union(r)
	}
	return all, nil
}
