package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"hudiflight/internal/fault"
)

// refresh brings the tables up to date with a listing of the sources that began after the call.
// Callers that wait together share one listing. sourceErr reports a source that failed, which
// does not keep the others from being refreshed; err reports that ctx has ended.
func (c *Catalog) refresh(ctx context.Context) (sourceErr, err error) {
	startedBeforeCall := c.lastStarted.Load()
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if c.lastFinished > startedBeforeCall {
		return c.sourceErr, nil
	}
	number, began := c.lastStarted.Add(1), time.Now()
	sourceErr = c.listSources(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.publish()
	c.lastFinished, c.sourceErr = number, sourceErr
	c.freshUntil.Store(new(time.Now().Add(time.Second + 20*time.Since(began)))) // The slower the sources, the less often they are asked.
	return sourceErr, nil
}

// listSources brings the entries up to date, and returns the first failure of a source.
func (c *Catalog) listSources(ctx context.Context) (sourceErr error) {
	for i, source := range c.sources {
		switch listed, err := listSource(ctx, source); {
		case errors.Is(err, fs.ErrNotExist) && c.lastFinished == 0:
			return fault.NotFound("there is nothing at %s; give the path of a Hudi table or of a directory of them", source.Location())
		case err == nil || errors.Is(err, fs.ErrNotExist):
			c.entries[i] = listed
		case sourceErr == nil:
			sourceErr = fmt.Errorf("looking for tables in %s: %w", source.Location(), err)
		}
	}
	return sourceErr
}

// publish names the sources' entries and what is declared, all at once. The caller holds refreshing.
func (c *Catalog) publish() {
	declared := c.declared.Load()
	entries := slices.DeleteFunc(slices.Concat(c.entries...), func(e Entry) bool {
		return c.hasPath(e.Name.lower()) || !c.serves(e.Name.Schema) && !c.serves(e.Name.inWarehouse().Schema)
	})
	for name, settings := range declared.tables {
		if settings.Store != nil {
			entries = append(entries, Entry{Name: name, Store: settings.Store})
		}
	}
	byName := c.nameTables(entries)
	for name, entry := range declared.views {
		view := newTable(entry, c.newDataset(entry, Settings{}))
		view.declared = true
		byName[name] = view.or(byName[name])
	}
	c.byName.Store(&byName)
}

// nameTables returns the entries' tables by lower-case name. One in a directory such as sales.db is found under that
// schema, and is listed under sales unless a table there has its name.
func (c *Catalog) nameTables(entries []Entry) map[Name]*Table {
	byName, datasets, taken := map[Name]*Table{}, map[placement]*dataset{}, map[Name]bool{}
	for _, entry := range entries {
		taken[entry.Name.lower()] = true
	}
	for _, entry := range entries {
		at, names := placement{entry.Name.lower(), entry.location()}, []Name{entry.Name}
		if short := entry.Name.inWarehouse(); !taken[short.lower()] {
			names = append(names, short)
		}
		settings := c.settingsOf(names...)
		if datasets[at] = c.datasets[at]; datasets[at] == nil || !settings.readsAs(datasets[at].settings) {
			datasets[at] = c.newDataset(entry, settings)
		}
		byName[at.name] = byName[at.name].or(newTable(entry, datasets[at]))
	}
	c.datasets = datasets
	for _, entry := range entries {
		if t, name := byName[entry.Name.lower()], entry.Name.inWarehouse(); byName[name.lower()] == nil {
			t.Name, t.Primary, t.pathName, byName[name.lower()] = name, name, entry.Name, t
		}
	}
	return byName
}

// A placement is a lower-case name at a location. A table that keeps both, and its settings, keeps its cached timeline and its index.
type placement struct {
	name     Name
	location string
}
