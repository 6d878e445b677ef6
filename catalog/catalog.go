// Package catalog finds the tables under some roots and gives them SQL names.
// It opens none of them, so a broken table affects only those who query it.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

// The names of the one catalog, and of the schema of tables directly under a root.
const (
	Database      = "hudi"
	DefaultSchema = "main"
)

// A Name is a table's name in SQL. It is valid UTF-8, whatever its directory is called.
type Name struct{ Schema, Table string }

// ParseName reads "table", "schema.table" or "hudi.schema.table".
func ParseName(text string) Name {
	if database, rest, _ := strings.Cut(text, "."); strings.EqualFold(database, Database) && strings.Contains(rest, ".") {
		text = rest
	}
	if schema, name, ok := strings.Cut(text, "."); ok {
		return Name{schema, name}
	}
	return Name{DefaultSchema, text}
}

// String leaves out the default schema.
func (n Name) String() string {
	if n.Schema == DefaultSchema {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

func (n Name) folded() Name { return Name{strings.ToLower(n.Schema), strings.ToLower(n.Table)} }

// Settings supply what a table does not record.
type Settings struct {
	// Store, if set, holds the table, which then need not lie under a root.
	Store storage.Store
	Table table.Options
	Index fileindex.Options
	// Eager tables are listed by [Catalog.Warm].
	Eager bool
}

// Options say where the tables are.
type Options struct {
	// Each root is a table or a directory of tables.
	Roots []storage.Store
	// Tables match by name, in any letter case.
	Tables map[Name]Settings
	// Cache is shared by all tables. It defaults to 256 MiB.
	Cache *table.Cache
	Log   *slog.Logger
}

// A Catalog is safe for concurrent use.
type Catalog struct {
	options  Options
	settings map[Name]Settings // by folded name

	// byName holds the last discovery, by folded name.
	byName atomic.Pointer[map[Name][]*Table]
	// searches counts the discoveries begun. One runs at a time.
	searches  atomic.Int64
	searching sync.Mutex
	finished  int64
	// found has each root's tables as last seen, and unlisted why some roots were not seen again.
	found    [][]place
	unlisted error
	// freshUntil is how long the last discovery is trusted to lack no table.
	freshUntil atomic.Pointer[time.Time]
}

// New discovers the tables. It fails only if a root cannot be listed.
func New(ctx context.Context, options Options) (*Catalog, error) {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Cache == nil {
		options.Cache = table.NewCache(256 << 20)
	}
	c := &Catalog{options: options, settings: map[Name]Settings{}, found: make([][]place, len(options.Roots))}
	for name, settings := range options.Tables {
		c.settings[name.folded()] = settings
	}
	c.byName.Store(&map[Name][]*Table{})
	if unlisted, err := c.refresh(ctx); err != nil || unlisted != nil {
		return nil, cmp.Or(err, unlisted)
	}
	for name := range options.Tables {
		if (*c.byName.Load())[name.folded()] == nil {
			options.Log.Warn("the configuration names a table that was not found", "table", name.String())
		}
	}
	return c, nil
}

// Tables looks for tables anew, and returns them sorted by schema and name.
// A root that cannot be listed keeps those that it had.
func (c *Catalog) Tables(ctx context.Context) ([]*Table, error) {
	if unlisted, err := c.refresh(ctx); err != nil {
		return nil, err
	} else if unlisted != nil {
		c.options.Log.Warn("some tables are listed as they were last seen", "error", unlisted)
	}
	return c.Known(), nil
}

// Known returns the tables of the last discovery, sorted by schema and name.
func (c *Catalog) Known() []*Table {
	var tables []*Table
	for _, alike := range *c.byName.Load() {
		tables = append(tables, alike[0])
	}
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(a.Name.Schema, b.Name.Schema), cmp.Compare(a.Name.Table, b.Name.Table))
	})
	return tables
}

// Find returns the first of the names that is a table, in any letter case, or
// nil. It looks for new tables before it gives up and, unless it has just done so,
// before it settles for a later name.
func (c *Catalog) Find(ctx context.Context, names ...Name) (*Table, error) {
	found := c.LookUp(names...)
	if found != nil && found.clash == nil && (found.Name.folded() == names[0].folded() || time.Now().Before(*c.freshUntil.Load())) {
		return found, nil
	}
	unlisted, err := c.refresh(ctx)
	if err != nil {
		return nil, err
	} else if found = c.LookUp(names...); found == nil {
		return nil, unlisted
	}
	return found, nil
}

// LookUp is [Catalog.Find] among the tables of the last discovery.
func (c *Catalog) LookUp(names ...Name) *Table {
	for _, name := range names {
		if alike := (*c.byName.Load())[name.folded()]; alike != nil {
			return alike[0]
		}
	}
	return nil
}

// Warm lists the eager tables ahead of their first queries, and warns of
// configured paths that hold no table.
func (c *Catalog) Warm(ctx context.Context) {
	for _, t := range c.Known() {
		if err := c.warm(ctx, t); err != nil && ctx.Err() == nil {
			c.options.Log.Warn("a configured table cannot be read", "error", err)
		}
	}
}

func (c *Catalog) warm(ctx context.Context, t *Table) (err error) {
	defer fault.Recover(&err)
	if store := c.settings[t.Name.folded()].Store; store != nil {
		if _, err := store.List(ctx, ".hoodie"); errors.Is(err, fs.ErrNotExist) {
			return t.Error(fault.NotFound("there is no Hudi table at %s", t.Location()))
		}
	}
	if !t.eager {
		return nil
	}
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	return t.Error(t.Index.Warm(ctx, snapshot))
}
