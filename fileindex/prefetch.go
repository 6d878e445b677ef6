package fileindex

import (
	"context"
	"slices"

	"hudiflight/filter"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/storage"
	"hudiflight/table"
)

// A search reads one thing after another, and on an object store each costs round trips. The
// functions here fill the cache beforehand with several at once. They leave failures to the search.

func (r request) isRemote() bool { return storage.IsRemote(r.snapshot.Table().Store()) }

// prefetchMetadata reads the definitions of the indexes while it opens the metadata table.
func (r request) prefetchMetadata(ctx context.Context) {
	if !r.isRemote() || r.options.NoIndexes || !mdt.HasIndexes(r.snapshot.Config()) {
		return
	}
	_ = parallel.Do(func() error {
		_, err := mdt.Definitions(ctx, r.snapshot)
		return err
	}, func() error {
		_, err := mdt.Open(ctx, r.snapshot.Timeline())
		return err
	})
}

// prefetchIndexes opens the indexes that the filter is likely to need.
func (s *search) prefetchIndexes(ctx context.Context) {
	if !s.isRemote() || s.meta == nil {
		return
	}
	likely := []string{mdt.Files}
	for _, d := range s.indexes {
		if d.Kind == mdt.SecondaryIndex && s.limitsToValues(d.Columns) {
			likely = append(likely, d.Name)
		}
	}
	_, hasRecordIndex := s.usable(mdt.RecordIndex)
	switch {
	case hasRecordIndex && (len(likely) > 1 || s.limitsToValues(s.snapshot.Config().KeyFields) || s.limitsToValues([]string{table.RecordKeyColumn})):
		likely = append(likely, mdt.RecordIndex)
	case slices.ContainsFunc(s.terms, func(t filter.Term) bool { return !s.snapshot.PathDecides(t.Column) }):
		likely = []string{mdt.Files, mdt.PartitionStats, mdt.ColumnStats}
	}
	s.meta.Prefetch(ctx, slices.DeleteFunc(likely, func(name string) bool {
		_, ok := s.usable(name)
		return !ok
	}))
}

// limitsToValues reports whether the filter limits each of some columns to a list of values. It is
// false for no columns.
func (s *search) limitsToValues(columns []string) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(column string) bool {
		_, limited := filter.Keys(s.query.Filter, filter.Term{Column: column})
		return !limited
	})
}
