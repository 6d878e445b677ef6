package source

import (
	"context"
	"slices"
	"sync"

	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/reader"
)

// Statistics returns a [duckdb.Input.Statistics] for a scan of about so many rows, or nil if there are no hot columns to take them from.
func (s *TableScan) Statistics(ctx context.Context, rows int64) func(column int) duckdb.Statistics {
	if s.table.shared.HotColumns == nil || s.spec.Shape.Top != nil { // A top-N reads too few rows to gain by them.
		return nil
	} else if s.table.guard.HidesRows() { // They cover hidden rows too, and stats() would print them.
		return nil
	}
	r, err := reader.New(s.table.snapshot, reader.Options{Columns: []string{}, Allocator: s.table.shared.Allocator, HotColumns: s.table.shared.HotColumns})
	if err != nil {
		return nil
	}
	survey := sync.OnceValue(func() reader.Survey { return r.Survey(ctx, s) })
	return func(column int) duckdb.Statistics {
		name := s.table.schema.Field(column).Name
		if !s.table.guard.IsClear(name) {
			return duckdb.Statistics{}
		}
		return duckdb.Statistics{Distinct: survey().Distinct(name, rows), Extremes: survey().Extremes(name)}
	}
}

// LacksDistinctCounts reports whether a run-time filter tests a column of which DuckDB will not be told the distinct values.
// It then infers them from the rows, and an estimate that such a filter has lowered leads it to join in a ruinous order.
func (s *TableScan) LacksDistinctCounts(ctx context.Context) bool {
	if len(s.spec.RuntimeFilters) == 0 {
		return false
	}
	statistics := s.Statistics(ctx, 1)
	return statistics == nil || slices.ContainsFunc(s.spec.RuntimeFilters, func(f RuntimeFilter) bool {
		return !s.table.snapshot.PathDecides(f.Column) && statistics(columnar.Find(s.table.schema.Fields(), f.Column)).Distinct == 0
	})
}
