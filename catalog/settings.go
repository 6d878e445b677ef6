package catalog

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"hudiflight/fileindex"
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

// readsAs reports whether a table at one location is read alike under both settings.
func (s Settings) readsAs(other Settings) bool {
	sameZone := s.Table.Zone.String() == other.Table.Zone.String() // A zone that is loaded twice has two values.
	s.Table.Zone = other.Table.Zone
	return sameZone && reflect.DeepEqual(s.Table, other.Table) && reflect.DeepEqual(s.Index, other.Index)
}

// hasPath reports whether the settings say where the table of a lower-case name is.
func (c *Catalog) hasPath(name Name) bool { return c.declared.Load().settings[name].Store != nil }

// settingsOf returns the settings under one of a table's names, however [ParseName] has divided it at its dots.
func (c *Catalog) settingsOf(names ...Name) Settings {
	byName := c.declared.Load().settings
	for _, name := range names {
		if settings, ok := byName[name.lower()]; ok {
			return settings
		} else if settings, ok := byName[ParseName(name.String()).lower()]; ok && settings.Store == nil {
			return settings
		}
	}
	return Settings{}
}

// configured returns the table that a name in the settings stands for, or nil.
func (c *Catalog) configured(name Name) *Table {
	return c.LookUp(append([]Name{name}, ReadingsOfText(name.String())...)...)
}

// checkSettings warns of settings that apply to no table.
func (c *Catalog) checkSettings(ctx context.Context) {
	for name := range c.declared.Load().tables {
		_, _ = c.consult(ctx, name, time.Now(), false) // The link logs a failure.
		if t := c.configured(name); t == nil {
			c.options.Log.Warn("the configuration names a table that was not found", "table", name.String())
		} else if t.View != nil {
			c.options.Log.Warn("a view has no settings; give them to the tables that it reads", "view", name.String())
		} else if t.Name != t.Primary {
			c.options.Log.Warn("settings under another name of a table are ignored; move them to its own", "name", name.String(), "table", t.Primary.String())
		}
	}
}

// checkDatabases warns of patterns that let nothing through.
func (c *Catalog) checkDatabases() {
	var databases []string
	for name := range *c.byName.Load() {
		databases = append(databases, name.Schema)
	}
	for _, m := range c.mirrors {
		if _, partly := m.metastore.(PartlyListed); partly {
			return
		}
		for _, db := range m.databasesThat(func(*database) bool { return true }) {
			databases = append(databases, db.name)
		}
	}
	for _, pattern := range c.options.Databases {
		if !slices.ContainsFunc(databases, func(database string) bool { return matches(pattern, database) }) {
			c.options.Log.Warn("the setting databases names one that was not found", "database", pattern)
		}
	}
}

// serves reports whether [Options.Databases] lets a database through.
func (c *Catalog) serves(database string) bool {
	return len(c.options.Databases) == 0 || slices.ContainsFunc(c.options.Databases, func(pattern string) bool { return matches(pattern, database) })
}

func matches(pattern, database string) bool {
	spellings := []string{strings.ToLower(database)}
	if SchemaOf(database) == DefaultSchema {
		spellings = []string{DefaultSchema, DefaultDatabase}
	}
	return slices.ContainsFunc(spellings, func(name string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), name) // New has checked the pattern.
		return matched
	})
}
