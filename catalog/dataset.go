package catalog

import (
	"cmp"
	"log/slog"
	"sync/atomic"

	"hudiflight/fileindex"
	"hudiflight/storage"
	"hudiflight/table"
)

// A dataset is the Hudi table at one location, with what has been learned of it. All of the table's names share it,
// for as long as it does not move.
type dataset struct {
	// entry and settings are what it was made from.
	entry    Entry
	settings Settings

	location string
	store    func() (storage.Store, error)
	options  table.Options
	index    *fileindex.Index
	log      *slog.Logger

	opened atomic.Pointer[table.Table]
}

// newDataset opens nothing. An entry that is no Hudi table gets a dataset too, which is never opened.
func (c *Catalog) newDataset(entry Entry, settings Settings) *dataset {
	d := &dataset{entry: entry, settings: settings, location: entry.location(), log: c.options.Log}
	settings.Table.OpaquePaths = settings.Table.OpaquePaths || settings.Index.DisablesPaths()
	settings.Table.Cache, settings.Table.MergeSpace = c.options.Cache, c.options.MergeSpace
	if entry.Timeline != nil {
		settings.Table.TimelineStore = entry.Timeline
	}
	settings.Table.BootstrapSources = cmp.Or(settings.Table.BootstrapSources, c.declared.Load().bootstrapSources)
	settings.Index.Log = c.options.Log.With("table", entry.Name.String())
	d.options, d.index = settings.Table, fileindex.New(settings.Index)
	d.store = func() (storage.Store, error) {
		if entry.Store != nil {
			return entry.Store, nil
		}
		return c.openLocation(d.location)
	}
	return d
}

// open does not remember a failure, whose cause may pass.
func (d *dataset) open() (*table.Table, error) {
	if d.opened.Load() == nil {
		store, err := d.store()
		if err != nil {
			return nil, err
		}
		d.opened.CompareAndSwap(nil, table.New(store, d.options))
	}
	return d.opened.Load(), nil
}

// sameAs reports whether two datasets are one table. Their stores decide, since a location has many spellings.
func (d *dataset) sameAs(other *dataset) bool {
	if d.location == "" || other.location == "" || d.location == other.location {
		return d.location != "" && other.location != ""
	}
	mine, err := d.store()
	theirs, otherErr := other.store()
	return err == nil && otherErr == nil && mine.Location("") == theirs.Location("")
}
