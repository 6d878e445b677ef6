package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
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
func (m *mirror) check(ctx context.Context, name Name, since time.Time, wait time.Duration) error {
	key := fmt.Sprintf("%q.%q", name.Schema, name.Table)
	for range 2 { // The first call may join a question that was put too early.
		if m.answeredAt(name).After(since) {
			break
		} else if err := m.share(ctx, key, wait, func(ctx context.Context) error { return m.fetch(ctx, name) }); err != nil {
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
func (m *mirror) listDatabases(ctx context.Context, hurried bool) error {
	wait := unhurried
	if hurried {
		wait = patience + 2*m.databasesTook()
	}
	err := m.share(ctx, "databases", wait, func(ctx context.Context) error {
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
	isWanted := func(db *database) bool { return wanted(SchemaOf(db.name)) }
	isUnlisted := func(db *database) bool { return db.listedAt.IsZero() && isWanted(db) }
	err := m.listDatabases(ctx, len(m.databasesThat(isUnlisted)) == 0)
	if err == nil {
		err = m.listEach(ctx, m.databasesThat(isWanted), began)
	}
	if len(m.databasesThat(isUnlisted)) == 0 {
		return ctx.Err()
	}
	return err
}

func (m *mirror) databasesThat(test func(*database) bool) []*database {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(m.databases)), func(db *database) bool { return !test(db) })
}

// listEach goes on past a few databases that fail. More than that are taken for an outage.
func (m *mirror) listEach(ctx context.Context, databases []*database, since time.Time) error {
	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(parallelDatabases)
	for _, db := range databases {
		group.Go(func() (err error) {
			if failures.Load() < parallelDatabases {
				if err = m.listTables(ctx, db, since); err != nil {
					failures.Add(1)
				}
			}
			return err
		})
	}
	return group.Wait()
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
