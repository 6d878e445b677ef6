package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/storage"
	"hudiflight/table"
)

// bootstrapSources returns where the source files of bootstrapped tables may be read: in the
// directories that are served, and in those that the settings list. A location that a metastore
// gives does not count, since whoever can create a table chooses it.
func (l *lake) bootstrapSources(ctx context.Context, served catalog.Options, listed []config.Path) (*table.BootstrapSources, error) {
	stores := slices.Clone(served.Roots)
	for _, settings := range served.Tables {
		if settings.Store != nil {
			stores = append(stores, settings.Store)
		}
	}
	for _, location := range listed {
		store, err := l.openStore(ctx, string(location))
		if err != nil {
			return nil, fmt.Errorf("bootstrap_sources: %w", err)
		}
		stores = append(stores, store)
	}
	directories := map[string]storage.Store{}
	for _, store := range stores {
		location := store.Location("")
		directories[location] = store
		// The writer may have known a linked directory by its real name.
		if target, err := filepath.EvalSymlinks(location); err == nil && filepath.IsAbs(location) {
			directories[target] = store
		}
	}
	return table.NewBootstrapSources(directories), nil
}
