// Package catalog maps SQL names to Hudi tables.
//
// A [Catalog] gathers the tables of its sources and metastores, which give only names, locations, comments and
// views. A [Source] is listed whole; [Directory] is the one that walks a directory tree. A [Metastore] is asked for
// one name at a time, and its last answers are served while it is down. No [Table] is opened until it is
// used, so a broken table affects only the queries that name it.
package catalog

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

// Options say where the tables are.
type Options struct {
	Sources []Source
	// Roots is short for a [Directory] source at each store, with the catalog's log.
	Roots      []storage.Store
	Metastores []Metastore
	// Open opens an [Entry.Location] that is not on this machine, as [hudiflight/storage/bucket.Open] does.
	Open func(ctx context.Context, location string) (storage.Store, error)
	// Databases, unless it is empty, limits the sources and metastores to the schemas that match one of its
	// patterns, such as sales or ops_*, in any letter case.
	Databases []string
	// Tables has the settings of some tables. Its names match in any letter case.
	Tables map[Name]Settings
	// Views are served beside the tables, in any schema. A name that a table has too can be read as neither.
	Views map[Name]DeclaredView
	// Cache is shared by all tables. It defaults to 256 MiB.
	Cache *table.Cache
	// MergeSpace is shared by all tables, and has the default of [table.Options].
	MergeSpace *table.MergeSpace
	// BootstrapSources are those of the tables whose settings have none: see [table.Options].
	BootstrapSources *table.BootstrapSources
	// Log defaults to [slog.Default].
	Log *slog.Logger
}

// A Catalog is the tables of some sources and metastores, by name. It is safe for concurrent use.
type Catalog struct {
	options Options
	sources []Source
	mirrors []*mirror
	// declared supersedes the same fields of options. It changes only under refreshing.
	declared atomic.Pointer[declarations]

	// byName has the sources' tables as of the last refresh, and the declared tables and views, by lower-case name.
	byName atomic.Pointer[map[Name]*Table]
	// freshUntil is the time until which [Catalog.Find] assumes that no table has appeared since the last refresh.
	freshUntil atomic.Pointer[time.Time]
	// lastStarted numbers the refreshes, from 1.
	lastStarted atomic.Int64

	// refreshing lets one refresh run at a time, and guards the fields below.
	refreshing   sync.Mutex
	lastFinished int64
	entries      [][]Entry // for each source, its last successful listing
	datasets     map[placement]*dataset
	sourceErr    error // the first source's failure in the last refresh
}

// New lists the sources' tables and the metastores' databases, and fails if it cannot.
func New(ctx context.Context, options Options) (*Catalog, error) {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Cache == nil {
		options.Cache = table.NewCache(256 << 20)
	}
	for _, pattern := range options.Databases {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fault.Invalid("databases: %q: %w", pattern, err)
		}
	}
	declared, err := declarationsOf(options)
	if err != nil {
		return nil, err
	}
	c := &Catalog{options: options, sources: slices.Clone(options.Sources)}
	c.declared.Store(declared)
	for _, root := range options.Roots {
		c.sources = append(c.sources, Directory{Root: root, Log: options.Log})
	}
	c.entries = make([][]Entry, len(c.sources))
	if sourceErr, err := c.refresh(ctx); err != nil || sourceErr != nil {
		return nil, cmp.Or(err, sourceErr)
	}
	for _, metastore := range options.Metastores {
		m := c.newMirror(metastore)
		if err := m.listDatabases(ctx, false); err != nil {
			return nil, err
		}
		m.started.Store(true)
		c.mirrors = append(c.mirrors, m)
	}
	c.checkDatabases()
	c.checkSettings(ctx)
	return c, nil
}

// Tables lists the sources and metastores again, and returns their Hudi tables and views sorted by schema and name.
// One that fails keeps the tables that it listed before.
func (c *Catalog) Tables(ctx context.Context) ([]*Table, error) {
	return c.TablesIn(ctx, func(string) bool { return true })
}

// Schemas returns, of the wanted schemas, the default one and those in which a user may see a table, sorted.
// A nil allowed allows all. It lists no metastore's database that is known to have such a table.
func (c *Catalog) Schemas(ctx context.Context, wanted func(schema string) bool, allowed func(Name) bool) ([]string, error) {
	visible := func() map[string]bool {
		schemas := map[string]bool{DefaultSchema: true}
		for _, t := range c.Known() {
			schemas[t.Name.Schema] = schemas[t.Name.Schema] || t.AllowedBy(allowed)
		}
		maps.DeleteFunc(schemas, func(schema string, shown bool) bool { return !shown || !wanted(schema) })
		return schemas
	}
	known := visible()
	if _, err := c.TablesIn(ctx, func(schema string) bool { return wanted(schema) && !known[schema] }); err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(visible())), nil
}

// HasMetastores reports whether there are any.
func (c *Catalog) HasMetastores() bool { return len(c.mirrors) > 0 }

// TablesIn is [Catalog.Tables] for some schemas. It spares the metastores the listing of all others.
func (c *Catalog) TablesIn(ctx context.Context, wanted func(schema string) bool) ([]*Table, error) {
	if sourceErr, err := c.refresh(ctx); err != nil {
		return nil, err
	} else if sourceErr != nil {
		c.options.Log.Warn("some tables are listed as they were last seen", "error", sourceErr)
	}
	for _, m := range c.mirrors {
		if err := m.list(ctx, wanted); err != nil {
			return nil, err
		}
	}
	return c.knownIn(wanted), nil
}
