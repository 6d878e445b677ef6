package reader

import (
	"context"

	"hudiflight/internal/parallel"
	"hudiflight/storage"
	"hudiflight/table"
)

// openBaseBesideLogs is openBase. On an object store it meanwhile has the slice's logs scanned into
// the cache, which saves a round trip.
func (r *Reader) openBaseBesideLogs(ctx context.Context, slice table.Slice) (base *source, err error) {
	if len(slice.Logs) == 0 || !storage.IsRemote(r.snapshot.Table().Store()) {
		return r.openBase(ctx, slice)
	}
	err = parallel.Do(func() (err error) {
		base, err = r.openBase(ctx, slice)
		return err
	}, func() error {
		_, _ = r.snapshot.LogBlocks(ctx, slice) // The merge meets the same failure.
		return nil
	})
	return base, err
}
