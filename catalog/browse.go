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

// Describe describes each table, for a client that lists tables with their columns. A table that fails
// or does not answer gets nil and a warning in the log, so that it does not hide the others.
func Describe(ctx context.Context, tables []*Table) ([]*table.Description, error) {
	return readEach(ctx, tables, (*Table).Describe)
}

// Browse is like [Describe], but returns each table's latest snapshot. The result keeps the active
// commits of all the tables in memory.
func Browse(ctx context.Context, tables []*Table) ([]*table.Snapshot, error) {
	return readEach(ctx, tables, (*Table).Latest)
}

func readEach[T any](ctx context.Context, tables []*Table, read func(*Table, context.Context) (*T, error)) ([]*T, error) {
	readOne := func(ctx context.Context, t *Table) (_ *T, err error) {
		defer fault.Recover(&err)
		if len(tables) > 1 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, browseTimeout)
			defer cancel()
		}
		return read(t, ctx)
	}
	return parallel.Map(tables, func(t *Table) (*T, error) {
		result, err := readOne(ctx, t)
		if err != nil && ctx.Err() == nil {
			t.log.Warn("a table is listed without its columns", "error", err)
		}
		return result, ctx.Err()
	})
}
