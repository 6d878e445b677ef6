package source

import (
	"context"
	"sync"

	"hudiflight/planner/internal/duckdb"
	"hudiflight/reader"
)

// Statistics returns a [duckdb.Input.Statistics] for a scan of about so many rows, or nil if there are no hot columns to take them from.
func (s *TableScan) Statistics(ctx context.Context, rows int64) func(column int) duckdb.Statistics {
	if s.table.shared.HotColumns == nil || s.spec.Shape.Top != nil { // A top-N reads too few rows to gain by them.
		return nil
	}
	r, err := reader.New(s.table.snapshot, reader.Options{Columns: []string{}, Allocator: s.table.shared.Allocator, HotColumns: s.table.shared.HotColumns})
	if err != nil {
		return nil
	}
	survey := sync.OnceValue(func() reader.Survey { return r.Survey(ctx, s) })
	return func(column int) duckdb.Statistics {
		name := s.table.schema.Field(column).Name
		return duckdb.Statistics{Distinct: survey().Distinct(name, rows), Extremes: survey().Extremes(name)}
	}
}
