package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/table"
)

// declarations are the options that can change while a catalog is in use. Each value never changes.
type declarations struct {
	// tables are as they were given, and settings has the same by lower-case name.
	tables, settings map[Name]Settings
	views            map[Name]Entry // by key
	bootstrapSources *table.BootstrapSources
}

func declarationsOf(options Options) (*declarations, error) {
	d := &declarations{tables: maps.Clone(options.Tables), settings: map[Name]Settings{}, views: map[Name]Entry{}, bootstrapSources: options.BootstrapSources}
	for name, settings := range options.Tables {
		d.settings[name.lower()] = settings
		if _, taken := options.Tables[name.key()]; !taken {
			d.settings[name.key()] = settings
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(options.Views), Name.compare) {
		entry := options.Views[name].entry(name)
		switch other, taken := d.views[name.key()]; {
		case name.Table == "":
			return nil, fault.Invalid("views: %q is no name; write one as name or schema.name", name)
		case taken:
			return nil, fault.Invalid("views: %s and %s are the same view; keep one", other.Name, name)
		case strings.EqualFold(name.Schema, "information_schema") || strings.EqualFold(name.Schema, "pg_catalog"):
			return nil, fault.Invalid("views: %s is in a schema of flightd's own; choose another", name)
		case d.settings[name.key()].Store != nil:
			return nil, fault.Invalid("%s is both a view and a table with a path; rename one", name)
		}
		d.views[name.key()] = entry
	}
	return d, nil
}

// Reconfigure replaces the catalog's Tables, Views and BootstrapSources with those of options, and ignores
// the other fields. If it fails, nothing has changed.
//
// A [Table] that was found before stays as it is, so running queries go on undisturbed. A table whose location and
// settings are the same as before keeps all that is cached of it, and its bootstrap sources. [Catalog.Warm] may follow.
func (c *Catalog) Reconfigure(ctx context.Context, options Options) error {
	return c.ReconfigureWithin(ctx, options, func(swap func()) { swap() })
}

// ReconfigureWithin is [Catalog.Reconfigure] for a caller that changes something else at the same moment, such as
// rights. Unless it fails it calls within once, which must call swap. That does no I/O.
func (c *Catalog) ReconfigureWithin(ctx context.Context, options Options, within func(swap func())) error {
	declared, err := declarationsOf(options)
	if err != nil {
		return err
	}
	c.refreshing.Lock()
	within(func() {
		c.declared.Store(declared)
		c.publish()
		for _, m := range c.mirrors {
			m.applySettings()
		}
	})
	c.refreshing.Unlock()
	c.checkSettings(ctx)
	return nil
}

// applySettings gives a new dataset to each table whose settings have changed.
func (m *mirror) applySettings() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, db := range m.databases {
		for name, known := range db.records {
			if settings := m.catalog.settingsOf(known.Name); !settings.readsAs(known.data.settings) {
				renewed := *known.Table
				renewed.data = m.catalog.newDataset(known.data.entry, settings)
				renewed.Index = renewed.data.index
				db.records[name] = record{&renewed, known.at}
			}
		}
	}
}

// DeclaredViews returns the names of [Options.Views], sorted.
func (c *Catalog) DeclaredViews() (names []Name) {
	for _, view := range c.declared.Load().views {
		names = append(names, view.Name)
	}
	slices.SortFunc(names, Name.compare)
	return names
}

// MayHaveViews reports whether some are declared, or there is a metastore that could have one.
func (c *Catalog) MayHaveViews() bool { return c.HasMetastores() || len(c.declared.Load().views) > 0 }
