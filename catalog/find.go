package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// Find returns the table or view of the first name that has one, in any letter case, or nil if none has. It may
// return an entry that is not Hudi's, whose methods say what it is. If no name is a table's own, trips_rt and
// trips_ro find the trips of a [Source] or of the settings.
//
// It lists the sources again before it returns nil. It also does so before it falls back on a
// later name, unless the last listing is recent: given sales.trips and main.trips, it should
// notice that sales.trips has been created. Metastores are asked for the names alone, unless they just were.
func (c *Catalog) Find(ctx context.Context, names ...Name) (*Table, error) {
	began := time.Now()
	var failure error // of a source or a metastore that may have the table
	if !c.isSettled(names) {
		var err error
		if failure, err = c.refresh(ctx); err != nil {
			return nil, err
		}
	}
	for i, name := range names {
		if i > 0 && strings.Contains(name.Table, ".") && c.named(name) == nil {
			continue // Most metastores allow no such name, and each question takes time.
		}
		certain, err := c.consult(ctx, name, began, failure != nil && i > 0 || c.LookUp(names...) != nil)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if found := c.named(name); found != nil {
			return found, nil
		} else if !certain {
			return nil, err // A later name would give another table's rows.
		}
		failure = cmp.Or(failure, err)
	}
	if found := c.bySuffix(names); found != nil {
		return found, nil
	}
	return nil, failure
}

// isSettled reports whether the names can be resolved without listing the sources again.
func (c *Catalog) isSettled(names []Name) bool {
	found := c.LookUp(names...)
	return found != nil && found.ambiguity == nil && (c.named(names[0]) != nil || time.Now().Before(*c.freshUntil.Load()))
}

// consult asks the metastores for a name. In spite of an error, it is certain if each has answered for the name before.
// For a caller in a hurry, such as one that has a known table, a recent answer will do, and a new one is not waited for long.
func (c *Catalog) consult(ctx context.Context, name Name, began time.Time, hurried bool) (certain bool, failure error) {
	wait := unhurried
	if c.hasPath(name.key()) || !c.serves(name.Schema) {
		return true, nil
	} else if hurried {
		began, wait = began.Add(-recheckAfter), patience
	}
	certain = true
	for _, m := range c.mirrors {
		for _, stored := range m.storedNames(name) {
			if err := m.check(ctx, stored, began, wait); err != nil {
				certain, failure = certain && !m.answeredAt(stored).IsZero(), cmp.Or(failure, err)
			}
		}
	}
	return certain, failure
}

// LookUp is [Catalog.Find] without I/O: it searches what the sources and the metastores said last.
func (c *Catalog) LookUp(names ...Name) *Table {
	for _, name := range names {
		if found := c.named(name); found != nil {
			return found
		}
	}
	return c.bySuffix(names)
}

// named returns what has exactly this name, or nil.
func (c *Catalog) named(name Name) (found *Table) {
	byPath := c.byPath(name)
	if byPath != nil && (byPath.Name.lower() != name.key() || c.hasPath(name.key())) {
		return byPath // The name is that of a directory, or of the configuration's table.
	}
	for _, m := range c.mirrors {
		for _, stored := range m.storedNames(name) {
			found = found.or(m.table(stored))
		}
	}
	return found.or(byPath)
}

func (c *Catalog) byPath(name Name) *Table {
	byName := *c.byName.Load()
	return cmp.Or(byName[name.lower()], byName[name.key()])
}

// bySuffix gives the tables that are found by path the two other names that a metastore would have for them.
func (c *Catalog) bySuffix(names []Name) *Table {
	for _, name := range names {
		base, suffix := cutSuffix(strings.ToLower(name.Table))
		if name.Table = base; suffix == "" || c.byPath(name) == nil {
			continue
		} else if t := c.named(name); t != nil && t.Location() != "" { // A metastore may have the name too.
			return t.alias(Name{t.Name.Schema, t.Name.Table + suffix}, suffix == readOptimizedSuffix)
		}
	}
	return nil
}

// Known is [Catalog.Tables] without I/O: it returns the tables that the sources and the metastores told of last.
func (c *Catalog) Known() []*Table { return c.knownIn(func(string) bool { return true }) }

func (c *Catalog) knownIn(wanted func(schema string) bool) (tables []*Table) {
	names := map[Name]bool{}
	for _, t := range *c.byName.Load() {
		names[t.Name.lower()] = true
	}
	for _, m := range c.mirrors {
		for _, name := range m.names() {
			names[name.key()] = true
		}
	}
	for name := range names {
		if t := c.named(name); t != nil && t.foreign == "" && t.isIn(wanted) {
			tables = append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b *Table) int { return a.Name.compare(b.Name) })
	return tables
}
