package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// refresh makes sure of a discovery that began after the call. Callers that wait together share one.
func (c *Catalog) refresh(ctx context.Context) (unlisted, err error) {
	before := c.searches.Load()
	c.searching.Lock()
	defer c.searching.Unlock()
	if c.finished > before {
		return c.unlisted, nil
	}
	search, began := c.searches.Add(1), time.Now()
	places, unlisted := c.places(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	byName := map[Name][]*Table{}
	for _, place := range places {
		alike := byName[place.name.folded()]
		if !slices.ContainsFunc(alike, place.holds) {
			byName[place.name.folded()] = append(alike, c.tableAt(place))
		}
	}
	for _, alike := range byName {
		if len(alike) > 1 {
			alike[0].clash = fault.Invalid("both %s and %s have this name; rename one, or give the table a path in the configuration",
				alike[0].Location(), alike[1].Location())
		}
	}
	c.byName.Store(&byName)
	c.finished, c.unlisted = search, unlisted
	c.freshUntil.Store(new(time.Now().Add(time.Second + 20*time.Since(began)))) // A slow store is asked seldom.
	return unlisted, nil
}

// places also returns the first failure to list a root.
func (c *Catalog) places(ctx context.Context) (places []place, unlisted error) {
	for i, root := range c.options.Roots {
		switch found, err := discover(ctx, root, c.options.Log); {
		case errors.Is(err, fs.ErrNotExist) && c.finished == 0:
			return nil, fault.NotFound("there is nothing at %s; give the path of a Hudi table or of a directory of them", root.Location(""))
		case err == nil || errors.Is(err, fs.ErrNotExist):
			c.found[i] = found
		case unlisted == nil:
			unlisted = fmt.Errorf("looking for tables in %s: %w", root.Location(""), err)
		}
	}
	places = slices.Concat(c.found...)
	places = slices.DeleteFunc(places, func(p place) bool { return c.settings[p.name.folded()].Store != nil })
	for name, settings := range c.options.Tables {
		if settings.Store != nil {
			places = append(places, place{name, settings.Store})
		}
	}
	return places, unlisted
}

// tableAt keeps what is known of a table that has not moved.
func (c *Catalog) tableAt(p place) *Table {
	known := (*c.byName.Load())[p.name.folded()]
	if at := slices.IndexFunc(known, p.holds); at >= 0 {
		return &Table{Name: p.name, Index: known[at].Index, hudi: known[at].hudi, eager: known[at].eager, log: c.options.Log}
	}
	settings := c.settings[p.name.folded()]
	settings.Table.OpaquePaths = settings.Table.OpaquePaths || settings.Index.DisablesPaths()
	settings.Table.Cache, settings.Index.Log = c.options.Cache, c.options.Log.With("table", p.name.String())
	return &Table{Name: p.name, Index: fileindex.New(settings.Index), hudi: table.New(p.store, settings.Table), eager: settings.Eager, log: c.options.Log}
}
