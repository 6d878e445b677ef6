package cdc

import (
	"context"
	"slices"

	"hudiflight/internal/columnar"
	"hudiflight/internal/parallel"
	"hudiflight/reader"
	"hudiflight/table"
)

// mayChangeRows reports whether a table service may have changed the values of rows, and so
// must be compared like any other write. Most only rearrange them.
func (c *Changes) mayChangeRows(ctx context.Context, step table.Step) (bool, error) {
	before, err := reader.New(step.Before, reader.Options{Columns: []string{}, Allocator: c.options.Allocator})
	if err != nil {
		return false, err
	}
	switch step.Commit.Operation {
	case "COMPACT":
		written := groupSet{}
		written.addWrites(step.Commit)
		if writtenMeanwhile, err := c.anySlice(ctx, step, step.After, written, hasLogs); writtenMeanwhile || err != nil {
			return writtenMeanwhile, err
		}
		return c.anySlice(ctx, step, step.Before, written, before.LacksDefault, before.LogsRepeatedKey)
	case "CLUSTER":
		if columnar.HasDefault(step.Before.Schema().Fields()) {
			return c.anySlice(ctx, step, step.Before, groupsWithDeletes(step.Commit), before.LacksDefault)
		}
	}
	return false, nil
}

// hasLogs reports whether a slice has logs. Right after a compaction, that means that the
// group was written to while it ran. Those writes now merge with the compacted file rather
// than with the earlier logs, which can give another result.
func hasLogs(_ context.Context, slice table.Slice) (bool, error) { return len(slice.Logs) > 0, nil }

// anySlice reports whether any of the tests is true for the slice of any of the groups.
func (c *Changes) anySlice(ctx context.Context, step table.Step, state *table.Snapshot, groups groupSet, tests ...func(context.Context, table.Slice) (bool, error)) (bool, error) {
	all, err := step.Slices(ctx, state, groups.byPartition(), c.options.Index.Files)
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
