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
		} else if base, err = r.resolveForeign(ctx, slice, base); err != nil {
			return err
		}
		base.file.Close()
	}
	logs, err := r.visibleLogs(ctx, slice)
	if logs == nil {
		return err
	}
	return logs.streamBlocks(ctx, r.needed, batchBytes, func(_ int, stream blockStream) error {
		return stream(func(piece) error { return nil })
	})
}
