package reader

import (
	"context"

	"hudiflight/internal/cache"
	"hudiflight/table"
)

type baseRowsKey fileKey

// BaseRows returns the rows in a slice's base file, which it must have, without regard to its logs.
// It opens the file only if no active commit has recorded them.
func BaseRows(ctx context.Context, snapshot *table.Snapshot, slice table.Slice) (int64, error) {
	if rows := slice.Base.RecordedRows(); rows > 0 {
		return rows, nil
	}
	key := baseRowsKey{snapshot.Table().Store().Location(slice.Base.Path), slice.Base.Version(), slice.Base.Size}
	return cache.Load(ctx, snapshot.Table().Options().Cache, key, func() (rows, size int64, _ error) {
		counter, err := New(snapshot, Options{Columns: []string{}})
		if err != nil {
			return 0, 0, err
		}
		slice.Logs = nil
		for batch, err := range counter.Read(ctx, slice) {
			if err != nil {
				return 0, 0, err
			}
			rows += batch.NumRows()
		}
		return rows, int64(len(key.location)), nil
	})
}
