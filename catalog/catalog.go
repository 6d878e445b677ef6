// Package catalog maps SQL names to Hudi tables.
//
// A [Catalog] gathers the tables that its sources list. A [Source] gives only names and
// locations; [Directory] is the one that walks a directory tree. No [Table] is opened
// until it is used, so a broken table affects only the queries that name it.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

// Settings supply what a table does not record about itself.
type Settings struct {
	// Store, if set, holds the table. It takes the place of any table that a source lists under the same name.
	Store storage.Store
	// The catalog sets Table.Cache, Table.MergeSpace and Index.Log.
	Table table.Options
	Index fileindex.Options
	// Eager has [Catalog.Warm] list the table's files before its first query.
	Eager bool
}

// Options say where the tables are.
type Options struct {
	Sources []Source
	// Roots is short for a [Directory] source at each store, with the catalog's log.
	Roots []storage.Store
	// Tables has the settings of some tables. Its names match in any letter case.
	Tables map[Name]Settings
	// Cache is shared by all tables. It defaults to 256 MiB.
	Cache *table.Cache
	// MergeSpace is shared by all tables, and has the default of [table.Options].
	MergeSpace *table.MergeSpace
	// Log defaults to [slog.Default].
	Log *slog.Logger
}

// A Catalog is the tables of some sources, by name. It is safe for concurrent use.
type Catalog struct {
	options  Options
	sources  []Source
	settings map[Name]Settings // by lower-case name

	// byName has the tables of the last refresh, by lower-case name. A name with several tables is ambiguous.
	byName atomic.Pointer[map[Name][]*Table]
	// freshUntil is the time until which [Catalog.Find] assumes that no table has appeared since the last refresh.
	freshUntil atomic.Pointer[time.Time]
	// lastStarted numbers the refreshes, from 1.
	lastStarted atomic.Int64

	// refreshing lets one refresh run at a time, and guards the fields below.
	refreshing   sync.Mutex
	lastFinished int64
	entries      [][]Entry // for each source, its last successful listing
	sourceErr    error     // the first source's failure in the last refresh
}

// New lists the sources' tables. It fails only if a source cannot be listed.
func New(ctx context.Context, options Options) (*Catalog, error) {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Cache == nil {
		options.Cache = table.NewCache(256 << 20)
	}
	c := &Catalog{options: options, sources: slices.Clone(options.Sources), settings: map[Name]Settings{}}
	for _, root := range options.Roots {
		c.sources = append(c.sources, Directory{Root: root, Log: options.Log})
	}
	c.entries = make([][]Entry, len(c.sources))
	for name, settings := range options.Tables {
		c.settings[name.lower()] = settings
	}
	c.byName.Store(&map[Name][]*Table{})
	if sourceErr, err := c.refresh(ctx); err != nil || sourceErr != nil {
		return nil, cmp.Or(err, sourceErr)
	}
	for name := range options.Tables {
		if c.LookUp(name) == nil {
			options.Log.Warn("the configuration names a table that was not found", "table", name.String())
		}
	}
	return c, nil
}

// Tables lists the sources again, and returns their tables sorted by schema and name.
// A source that fails keeps the tables that it listed before.
func (c *Catalog) Tables(ctx context.Context) ([]*Table, error) {
	if sourceErr, err := c.refresh(ctx); err != nil {
		return nil, err
	} else if sourceErr != nil {
		c.options.Log.Warn("some tables are listed as they were last seen", "error", sourceErr)
	}
	return c.Known(), nil
}

// Known is [Catalog.Tables] without I/O: it returns the tables that the sources listed last.
func (c *Catalog) Known() []*Table {
	var tables []*Table
	for _, sameName := range *c.byName.Load() {
		tables = append(tables, sameName[0])
	}
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(a.Name.Schema, b.Name.Schema), cmp.Compare(a.Name.Table, b.Name.Table))
	})
	return tables
}

// Find returns the table of the first name that has one, in any letter case, or nil if none has.
//
// It lists the sources again before it returns nil. It also does so before it falls back on a
// later name, unless the last listing is recent: given sales.trips and main.trips, it should
// notice that sales.trips has been created.
func (c *Catalog) Find(ctx context.Context, names ...Name) (*Table, error) {
	found := c.LookUp(names...)
	if found != nil && found.ambiguity == nil && (found.Name.lower() == names[0].lower() || time.Now().Before(*c.freshUntil.Load())) {
		return found, nil
	}
	sourceErr, err := c.refresh(ctx)
	if err != nil {
		return nil, err
	} else if found = c.LookUp(names...); found == nil {
		return nil, sourceErr // The source that failed may have the table.
	}
	return found, nil
}

// LookUp is [Catalog.Find] without I/O: it searches the tables that the sources listed last.
func (c *Catalog) LookUp(names ...Name) *Table {
	for _, name := range names {
		if sameName := (*c.byName.Load())[name.lower()]; sameName != nil {
			return sameName[0]
		}
	}
	return nil
}

// Warm lists the files of the eager tables ahead of their first queries.
// It also logs a warning for each [Settings.Store] that holds no table.
func (c *Catalog) Warm(ctx context.Context) {
	for _, t := range c.Known() {
		if err := c.warm(ctx, t); err != nil && ctx.Err() == nil {
			c.options.Log.Warn("a configured table cannot be read", "error", err)
		}
	}
}

func (c *Catalog) warm(ctx context.Context, t *Table) (err error) {
	defer fault.Recover(&err)
	settings := c.settings[t.Name.lower()]
	if settings.Store != nil {
		if _, err := settings.Store.List(ctx, ".hoodie"); errors.Is(err, fs.ErrNotExist) {
			return t.Error(fault.NotFound("there is no Hudi table at %s", t.Location()))
		}
	}
	if !settings.Eager {
		return nil
	}
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	return t.Error(t.Index.Warm(ctx, snapshot))
}
