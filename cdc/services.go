package cdc

import (
	"context"
	"slices"

	"hudiflight/fileindex"
	"hudiflight/internal/columnar"
	"hudiflight/internal/parallel"
	"hudiflight/reader"
	"hudiflight/table"
)

// mayChangeRows reports whether a table service has to be compared like any write.
func (c *Changes) mayChangeRows(ctx context.Context, step table.Step) (bool, error) {
	before, err := reader.New(step.Before, reader.Options{Columns: []string{}, Allocator: c.options.Allocator})
	if err != nil {
		return false, err
	}
	switch step.Commit.Operation {
	case "COMPACT":
		written := groupSet{}
		written.addWrites(step.Commit)
		if overtaken, err := c.anySlice(ctx, step.After, written, hasLogs); overtaken || err != nil {
			return overtaken, err
		}
		return c.anySlice(ctx, step.Before, written, before.LacksDefault, before.LogsRepeatedKey)
	case "CLUSTER":
		if columnar.HasDefault(step.Before.Schema().Fields()) {
			return c.anySlice(ctx, step.Before, losingGroups(step.Commit), before.LacksDefault)
		}
	}
	return false, nil
}

// hasLogs is true after a compaction if the group was written to while that ran. Those
// writes then merge with its result rather than with the earlier logs, which can have another outcome.
func hasLogs(_ context.Context, slice table.Slice) (bool, error) { return len(slice.Logs) > 0, nil }

// anySlice reports whether one of some groups' slices passes one of some tests.
func (c *Changes) anySlice(ctx context.Context, state *table.Snapshot, groups groupSet, tests ...func(context.Context, table.Slice) (bool, error)) (bool, error) {
	all, err := c.options.Index.Locate(state, fileindex.Query{Groups: groups.byPartition()}).All(ctx)
	if err != nil {
		return false, err
	}
	for _, test := range tests {
		for batch := range slices.Chunk(all, maxWorkers) {
			passed, err := parallel.Map(batch, func(slice table.Slice) (bool, error) { return test(ctx, slice) })
			if err != nil || slices.Contains(passed, true) {
				return err == nil, err
			}
		}
	}
	return false, nil
}
