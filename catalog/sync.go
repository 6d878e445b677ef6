package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// recheckAfter is for how long queries use a metastore's answer, and so how long a moved or dropped table may still be read.
	recheckAfter = 2 * time.Second
	// A database whose listing takes longer than slowListing is not listed again at once, but within maxListingReuse.
	slowListing     = time.Second
	maxListingReuse = time.Minute
	// parallelDatabases are listed at a time.
	parallelDatabases = 4
)

func (c *Catalog) newMirror(metastore Metastore) *mirror {
	return &mirror{
		link:    &link{metastore: metastore, log: c.options.Log.With("catalog", metastore.Location())},
		catalog: c, databases: map[string]*database{}, absent: map[Name]time.Time{},
	}
}

// check asks for a stored name, unless there is an answer to a question that was put after a time.
func (m *mirror) check(ctx context.Context, name Name, since time.Time, hasFallback bool) error {
	for range 2 { // The first call may join a question that was put too early.
		if m.answeredAt(name).After(since) {
			break
		} else if err := m.share(ctx, fmt.Sprintf("%q", []string{name.Schema, name.Table}), hasFallback, func(ctx context.Context) error { return m.fetch(ctx, name) }); err != nil {
			return fmt.Errorf("looking for %s in the catalog %s: %w", name.key(), m.metastore.Location(), err)
		}
	}
	return nil
}

// fetch asks for an entry together with those of which it may be an alias, since they decide who may read it.
func (m *mirror) fetch(ctx context.Context, name Name) (denial error) {
	entries, began := map[Name]*Entry{}, time.Now()
	for _, table := range append([]string{name.Table}, primaryNames(name.Table)...) {
		stored := Name{name.Schema, table}
		spelled := m.spelling(stored)
		entry, err := m.metastore.Table(ctx, spelled.Schema, spelled.Table)
		if err != nil && !errors.Is(err, ErrDenied) {
			return err
		} else if entries[stored] = entry; stored == name && entry == nil {
			denial = err
			break
		}
	}
	m.noteEntries(entries, began)
	return denial
}

// listDatabases is also the test of whether the metastore answers.
func (m *mirror) listDatabases(ctx context.Context, hasFallback bool) error {
	err := m.share(ctx, "databases", hasFallback, func(ctx context.Context) error {
		began := time.Now()
		names, err := m.metastore.Databases(ctx)
		if err == nil {
			m.noteDatabases(names, began)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("listing the databases of the catalog %s: %w", m.metastore.Location(), err)
	}
	return nil
}

// list brings the databases of the wanted schemas up to date. In an outage their last listings stand,
// and it fails only if one of them has none.
func (m *mirror) list(ctx context.Context, wanted func(schema string) bool) error {
	began := time.Now()
	_, complete := m.wantedDatabases(wanted)
	err := m.listDatabases(ctx, complete)
	if err == nil {
		databases, _ := m.wantedDatabases(wanted)
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelDatabases)
		for _, db := range databases {
			group.Go(func() error { return m.listTables(ctx, db, began) })
		}
		err = group.Wait()
	}
	if _, complete := m.wantedDatabases(wanted); complete {
		return ctx.Err()
	}
	return err
}

// wantedDatabases also reports whether each has been listed.
func (m *mirror) wantedDatabases(wanted func(schema string) bool) (databases []*database, complete bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	databases = slices.DeleteFunc(slices.Collect(maps.Values(m.databases)), func(db *database) bool { return !wanted(SchemaOf(db.name)) })
	return databases, !slices.ContainsFunc(databases, func(db *database) bool { return db.listedAt.IsZero() })
}

// listTables lists a database, unless a listing began after a time or a slow one has just ended.
func (m *mirror) listTables(ctx context.Context, db *database, since time.Time) error {
	if err := db.listing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.listing.Release(1)
	began := time.Now()
	if db.listedAt.After(since) || began.Before(db.reuseUntil) { // Only the holder of listing writes these.
		return nil
	}
	var entries []Entry
	err := m.call(ctx, func(ctx context.Context) (err error) {
		entries, err = m.metastore.Tables(ctx, db.name)
		return err
	})
	if errors.Is(err, ErrDenied) {
		m.log.Debug("a database is left out", "database", db.name, "error", err)
	} else if err != nil {
		return fmt.Errorf("listing the database %s of the catalog %s: %w", db.name, m.metastore.Location(), err)
	}
	m.noteListing(db, entries, began)
	return nil
}
