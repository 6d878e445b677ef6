package catalog

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// browseTimeout is how long one table may delay the browsing of several.
const browseTimeout = 15 * time.Second

// smallTimelineShare is the part of the memory for timelines that one may take without waiting its
// turn: one in this many bytes. As many tables are read at once.
const smallTimelineShare = 16

// Describe describes each table, for a client that lists tables with their columns. A table that fails
// or does not answer gets nil and a warning in the log, so that it does not hide the others. A view gets nil.
//
// Large timelines take turns, so that those in memory together are no larger than half of the cache.
func Describe(ctx context.Context, tables []*Table) ([]*table.Description, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	limit := tables[0].data.options.Cache.Limit()/2 + 1
	memory := semaphore.NewWeighted(limit)
	return parallel.Map(tables, func(t *Table) (description *table.Description, _ error) {
		var bytes int64
		answered := t.browse(ctx, len(tables), func(ctx context.Context) (err error) {
			description, bytes, err = t.describeWithin(ctx, limit/smallTimelineShare)
			return err
		})
		if answered && description == nil && memory.Acquire(ctx, min(bytes, limit)) == nil {
			defer memory.Release(min(bytes, limit))
			t.browse(ctx, len(tables), func(ctx context.Context) (err error) {
				description, err = t.Describe(ctx)
				return err
			})
		}
		return description, ctx.Err()
	})
}

// Browse is like [Describe], but returns each table's latest snapshot. The result keeps the active
// commits of all the tables in memory.
func Browse(ctx context.Context, tables []*Table) ([]*table.Snapshot, error) {
	return parallel.Map(tables, func(t *Table) (latest *table.Snapshot, _ error) {
		t.browse(ctx, len(tables), func(ctx context.Context) (err error) {
			latest, err = t.Latest(ctx)
			return err
		})
		return latest, ctx.Err()
	})
}

// browse calls read for one of so many tables, and reports whether it succeeded. It logs a failure.
func (t *Table) browse(ctx context.Context, tables int, read func(context.Context) error) bool {
	if t.View != nil {
		return false
	}
	readInTime := func(ctx context.Context) (err error) {
		defer fault.Recover(&err)
		if tables > 1 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, browseTimeout)
			defer cancel()
		}
		return read(ctx)
	}
	err := readInTime(ctx)
	if err != nil && ctx.Err() == nil {
		t.data.log.Warn("a table is listed without its columns", "error", err)
	}
	return err == nil
}
