package table

import (
	"context"
	"slices"

	"hudiflight/internal/parallel"
	"hudiflight/storage"
)

// readPropertiesAndGuess reads the properties of a remote table, which say where its timeline is.
// To save a round trip, it meanwhile lists the places where timelines usually are. It returns the
// listings that have instants, by directory.
func readPropertiesAndGuess(ctx context.Context, store storage.Store) (text []byte, timelines map[string][]storage.Entry, err error) {
	dirs := []string{metaDir, metaDir + "/timeline"}
	var listings [][]storage.Entry
	err = parallel.Do(func() (err error) {
		text, err = readProperties(ctx, store)
		return err
	}, func() (err error) {
		listings, err = parallel.Map(dirs, func(dir string) ([]storage.Entry, error) {
			entries, _ := store.List(ctx, dir) // If the directory matters, it is listed again.
			return entries, nil
		})
		return err
	})
	timelines = map[string][]storage.Entry{}
	for i, entries := range listings {
		if slices.ContainsFunc(entries, isInstantFile) {
			timelines[dirs[i]] = entries
		}
	}
	return text, timelines, err
}
