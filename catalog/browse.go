package catalog

import (
	"context"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// browseTime is how long one table may hold up a listing of several.
const browseTime = 15 * time.Second

// Browse returns each table's current state, or nil for a broken or silent one,
// which is then listed without columns. Its error is for those who query it.
func Browse(ctx context.Context, tables []*Table) ([]*table.Snapshot, error) {
	latest := func(ctx context.Context, t *Table) (_ *table.Snapshot, err error) {
		defer fault.Recover(&err)
		if len(tables) > 1 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, browseTime)
			defer cancel()
		}
		return t.Latest(ctx)
	}
	return parallel.Map(tables, func(t *Table) (*table.Snapshot, error) {
		snapshot, err := latest(ctx, t)
		if err != nil && ctx.Err() == nil {
			t.log.Warn("a table is listed without its columns", "error", err)
		}
		return snapshot, ctx.Err()
	})
}
