package cdc

import (
	"context"
	"slices"

	"hudiflight/fileindex"
	"hudiflight/internal/parallel"
	"hudiflight/reader"
	"hudiflight/table"
)

// mayChangeRows reports whether a table service has to be compared like any write.
// Only a compaction has, in two cases:
//   - Its groups were written to while it ran. Those writes then merge with its
//     result rather than with the earlier logs, which can have another outcome.
//   - A logged key occurs twice in a base file. It updates or deletes both rows,
//     where readers had applied the logs to the first.
func (c *Changes) mayChangeRows(ctx context.Context, step table.Step) (bool, error) {
	if step.Commit.Operation != "COMPACT" {
		return false, nil
	}
	compacted := groupSet{}
	compacted.addWrites(step.Commit)
	query := fileindex.Query{Groups: compacted.byPartition()}
	after, err := c.options.Index.Locate(step.After, query).All(ctx)
	if err != nil {
		return false, err
	} else if slices.ContainsFunc(after, func(slice table.Slice) bool { return len(slice.Logs) > 0 }) {
		return true, nil
	}
	before, err := c.options.Index.Locate(step.Before, query).All(ctx)
	if err != nil {
		return false, err
	}
	keys, err := reader.New(step.Before, reader.Options{Columns: []string{}, Allocator: c.options.Allocator})
	if err != nil {
		return false, err
	}
	for batch := range slices.Chunk(before, maxWorkers) {
		repeats, err := parallel.Map(batch, func(slice table.Slice) (bool, error) { return keys.LogsRepeatedKey(ctx, slice) })
		if err != nil || slices.Contains(repeats, true) {
			return err == nil, err
		}
	}
	return false, nil
}
