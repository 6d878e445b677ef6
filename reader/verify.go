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
	m := logs.newMerge()
	for i := range m.blocks {
		if err := m.decodeBlocks(ctx, m.blocks[i:i+1], r.needed); err != nil {
			return err
		}
		m.blocks[i] = nil // One block at a time is held in memory.
	}
	return nil
}
