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
	entries, sourceErr := c.listEntries(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	byName := map[Name][]*Table{}
	for _, entry := range entries {
		sameName := byName[entry.Name.lower()]
		if !slices.ContainsFunc(sameName, entry.sameLocation) {
			byName[entry.Name.lower()] = append(sameName, c.tableOf(entry))
		}
	}
	for _, sameName := range byName {
		if len(sameName) > 1 {
			sameName[0].ambiguity = fault.Invalid("both %s and %s have this name; rename one, or give the table a path in the configuration",
				sameName[0].Location(), sameName[1].Location())
		}
	}
	c.byName.Store(&byName)
	c.lastFinished, c.sourceErr = number, sourceErr
	c.freshUntil.Store(new(time.Now().Add(time.Second + 20*time.Since(began)))) // The slower the sources, the less often they are asked.
	return sourceErr, nil
}

// listEntries returns the tables of the sources and of the settings, and the first failure of a source.
func (c *Catalog) listEntries(ctx context.Context) (entries []Entry, sourceErr error) {
	for i, source := range c.sources {
		switch listed, err := listSource(ctx, source); {
		case errors.Is(err, fs.ErrNotExist) && c.lastFinished == 0:
			return nil, fault.NotFound("there is nothing at %s; give the path of a Hudi table or of a directory of them", source.Location())
		case err == nil || errors.Is(err, fs.ErrNotExist):
			c.entries[i] = listed
		case sourceErr == nil:
			sourceErr = fmt.Errorf("looking for tables in %s: %w", source.Location(), err)
		}
	}
	entries = slices.Concat(c.entries...)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return c.settings[e.Name.lower()].Store != nil })
	for name, settings := range c.options.Tables {
		if settings.Store != nil {
			entries = append(entries, Entry{name, settings.Store})
		}
	}
	return entries, sourceErr
}

// tableOf returns an entry's table. One that has not moved keeps its cached timeline and its index.
func (c *Catalog) tableOf(entry Entry) *Table {
	known := (*c.byName.Load())[entry.Name.lower()]
	if at := slices.IndexFunc(known, entry.sameLocation); at >= 0 {
		return &Table{Name: entry.Name, Index: known[at].Index, hudi: known[at].hudi, log: c.options.Log}
	}
	settings := c.settings[entry.Name.lower()]
	settings.Table.OpaquePaths = settings.Table.OpaquePaths || settings.Index.DisablesPaths()
	settings.Table.Cache, settings.Table.MergeSpace = c.options.Cache, c.options.MergeSpace
	settings.Index.Log = c.options.Log.With("table", entry.Name.String())
	return &Table{Name: entry.Name, Index: fileindex.New(settings.Index), hudi: table.New(entry.Store, settings.Table), log: c.options.Log}
}
