package source

import (
	"slices"

	"hudiflight/filter"
)

// A RuntimeFilter tests one column against values that were found on the other side of a join.
type RuntimeFilter struct {
	Column string
	Filter filter.Expr
	// Values has them in order, or is nil unless the column must equal one of a list.
	Values []filter.Value
	// Share is the part of the rows that is expected to pass, or 0 if that is not known.
	Share float64
}

// ValueBytes is the memory that a [filter.Value] takes, apart from its text.
const ValueBytes = 40

// AddRuntimeFilter makes a run-time filter part of the spec's filter.
func (s *ScanSpec) AddRuntimeFilter(f RuntimeFilter) {
	s.ownFilter = s.withoutRuntimeFilters()
	s.Filter, s.RuntimeFilters = and(s.Filter, f.Filter), append(slices.Clip(s.RuntimeFilters), f)
}

func (s ScanSpec) withoutRuntimeFilters() filter.Expr {
	if len(s.RuntimeFilters) == 0 {
		return s.Filter
	}
	return s.ownFilter
}

// Exactly returns the spec of just the rows that pass this one's filter, whatever the query makes of them.
func (s ScanSpec) Exactly() ScanSpec {
	return ScanSpec{
		Target: s.Target, Groups: s.Groups, Filter: s.Filter, Exact: true, Conditions: s.Conditions, Excluded: s.Excluded,
		RuntimeFilters: s.RuntimeFilters, ownFilter: s.ownFilter, Limit: -1,
	}
}

// runtimeFilterBytes counts each value twice, since a filter has its own copy.
func (s ScanSpec) runtimeFilterBytes() (bytes int64) {
	for _, f := range s.RuntimeFilters {
		for _, value := range f.Values {
			bytes += 2*ValueBytes + int64(TextBytes(value))
		}
	}
	return bytes
}

// TextBytes returns the length of a value that is text, and otherwise 0.
func TextBytes(value filter.Value) int {
	text, _ := value.Any().(string)
	return len(text)
}

// rowFilter returns what the reader tests. A run-time filter on a column that paths give has
// done its work in the listing, and is left out unless it must be exact.
func (s *TableScan) rowFilter() filter.Expr {
	all := s.spec.withoutRuntimeFilters()
	for _, f := range s.spec.RuntimeFilters {
		if s.spec.Exact || !s.table.snapshot.PathDecides(f.Column) {
			all = and(all, f.Filter)
		}
	}
	return all
}

func and(all, one filter.Expr) filter.Expr {
	if all == nil {
		return one
	} else if parts, ok := all.(filter.And); ok {
		return append(slices.Clip(parts), one)
	}
	return filter.And{all, one}
}
