package catalog

import (
	"context"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// browseTimeout is how long one table may delay the browsing of several.
const browseTimeout = 15 * time.Second

// Browse returns the latest snapshot of each table, for a client that lists tables with their columns.
// A table that fails or does not answer gets nil and a warning in the log, so that it does not hide the others.
func Browse(ctx context.Context, tables []*Table) ([]*table.Snapshot, error) {
	latest := func(ctx context.Context, t *Table) (_ *table.Snapshot, err error) {
		defer fault.Recover(&err)
		if len(tables) > 1 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, browseTimeout)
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
