package reader

import (
	"context"

	"hudiflight/table"
)

// Verify checks that a slice can be read: it reads the base file's footer, and decodes the
// reader's columns of every log block. It merges nothing, so it works whatever the table's
// merger.
func (r *Reader) Verify(ctx context.Context, slice table.Slice) error {
	if slice.Base != nil {
		base, err := r.openBaseSized(ctx, slice, 0)
		if err != nil {
			return err
		}
		base.file.Close()
	}
	logs, err := r.visibleLogs(ctx, slice)
	if logs == nil {
		return err
	}
	for _, block := range logs.newMerge().blocks {
		if err := logs.streamBlock(ctx, block, r.needed, batchBytes, func(piece) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
