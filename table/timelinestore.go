package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
)

// A writer that uses Hudi's metaserver keeps the timeline there, and hoodie.properties does not say so.
// All that such a table shows of it is that it has data files and no instants.

func (l timelineListing) hasInstants() bool { return slices.ContainsFunc(l.entries, isInstantFile) }

// listEither lists the timeline from [Options.TimelineStore] or from the table's directory, whichever has it.
// A metaserver also knows the ordinary tables that were once read through it.
func (t *Table) listEither(ctx context.Context, properties configKey, config *Config) (timelineListing, error) {
	store := t.options.TimelineStore
	if store == nil {
		return t.listWith(ctx, properties, config)
	}
	var own, external timelineListing
	err := parallel.Do(func() (err error) {
		own, err = t.listWith(ctx, properties, config)
		return err
	}, func() error {
		entries, err := store.List(ctx, "")
		external = newTimelineListing(properties, config, entries)
		external.store = store
		return err
	})
	switch {
	case err != nil || !external.hasInstants():
		return own, err
	case own.hasInstants():
		return own, fault.Corrupt("it has two timelines, in %s and in %s, whose writers have not seen each other's commits; rewrite the table through one of them",
			store.Location(""), t.store.Location(config.timelineDir()))
	}
	return external, nil
}

// instantPath names an instant's file, relative to the table unless it lies elsewhere.
func (t *Timeline) instantPath(instant Instant) string {
	if t.store != nil {
		return t.store.Location(instant.file.Name)
	}
	return path.Join(t.config.timelineDir(), instant.file.Name)
}

// ordersByCompletion is false for a metaserver, which keeps no completion times at any table version.
func (t *Timeline) ordersByCompletion() bool { return t.config.hasCompletionTimes() && t.store == nil }

// listChecked is [Table.list], but fails if the table has data files and no instants. It would read as empty.
func (t *Table) listChecked(ctx context.Context) (timelineListing, error) {
	listed, err := t.list(ctx)
	if err != nil || listed.hasInstants() {
		return listed, err
	}
	file, err := t.findDataFile(ctx, "")
	if err != nil || file == "" {
		return listed, err
	}
	if listed, err = t.list(ctx); err != nil || listed.hasInstants() { // The first write may just have begun.
		return listed, err
	} else if store := t.options.TimelineStore; store != nil {
		return listed, fault.Corrupt("it has data files, such as %s, but no timeline in %s or in %s; check that its writers use this metaserver",
			file, store.Location(""), listed.config.timelineDir())
	}
	return listed, fault.Corrupt("it has data files, such as %s, but no timeline; if its writers set hoodie.metaserver.enabled, "+
		"read it through metaserver://HOST:PORT, or else restore %s from a backup", file, listed.config.timelineDir())
}

// findDataFile returns the path of any base or log file under a directory, or "".
func (t *Table) findDataFile(ctx context.Context, dir string) (string, error) {
	const maxDepth = 16 // Symbolic links can make a tree endless.
	entries, err := t.store.List(ctx, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", FileError(path.Clean(dir), err)
	} else if dir != "" && hasEntry(entries, metaDir) {
		return "", nil // It is another table.
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		if _, _, isData := ParseFileName(entry.Name); isData && !entry.IsDir {
			return name, nil
		} else if !entry.IsDir || strings.HasPrefix(entry.Name, ".") || strings.Count(name, "/") >= maxDepth {
			continue
		} else if file, err := t.findDataFile(ctx, name); err != nil || file != "" {
			return file, err
		}
	}
	return "", nil
}
