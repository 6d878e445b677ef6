package catalog

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

const (
	maxDepth         = 12
	parallelListings = 16
)

// A Directory is the [Source] of the tables in a directory tree, or of the one table at its root.
// A table is named after its directory, and its schema after the directories above it:
//
//	trips/           trips
//	sales/orders/    sales.orders
//	sales/eu/fees/   sales_eu.fees
//	hr.db/staff/     hr.staff, as in a Hive warehouse, and also "hr.db".staff
type Directory struct {
	Root storage.Store
	// Log is told of subdirectories that cannot be listed, which are skipped. It defaults to [slog.Default].
	Log *slog.Logger
}

// Location implements [Source].
func (d Directory) Location() string { return d.Root.Location("") }

// Tables implements [Source]. It walks the tree level by level, and enters neither tables nor hidden directories.
//
// One symbolic link may give a directory a second name. A chain of links may not,
// or directories that link to each other would multiply their tables.
func (d Directory) Tables(ctx context.Context) ([]Entry, error) {
	var tables []Entry
	level, walked := []subdirectory{d.top()}, map[string]bool{}
	for depth := 0; len(level) > 0 && depth <= maxDepth; depth++ {
		listings, err := d.listAll(ctx, level)
		if err != nil {
			return nil, err
		}
		var below []subdirectory
		for i, dir := range level {
			if slices.ContainsFunc(listings[i], func(e storage.Entry) bool { return e.IsDir && e.Name == ".hoodie" }) {
				tables = append(tables, d.tableAt(dir.path))
				continue
			} else if dir.links > 1 && walked[dir.realPath] {
				continue
			}
			walked[dir.realPath] = true
			for _, entry := range listings[i] {
				if !entry.IsDir || strings.HasPrefix(entry.Name, ".") {
					continue
				} else if child := dir.child(entry.Name); !child.linksToAncestor {
					below = append(below, child)
				}
			}
		}
		level = below
	}
	return tables, nil
}

// listAll lists directories in parallel. Only the root's failure is an error; any other directory then counts as empty.
func (d Directory) listAll(ctx context.Context, dirs []subdirectory) ([][]storage.Entry, error) {
	listings := make([][]storage.Entry, len(dirs))
	var group errgroup.Group
	group.SetLimit(parallelListings)
	for i, dir := range dirs {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			if listings[i], err = d.Root.List(ctx, dir.path); err == nil || dir.path == "" || ctx.Err() != nil {
				return err
			}
			cmp.Or(d.Log, slog.Default()).Warn("cannot look for tables in a directory", "directory", d.Root.Location(dir.path), "error", err)
			return nil
		})
	}
	return listings, group.Wait()
}

func (d Directory) tableAt(dir string) Entry {
	if dir == "" {
		return Entry{Name: Name{DefaultSchema, filepath.Base(d.Location())}, Store: d.Root}
	}
	name := Name{DefaultSchema, path.Base(dir)}
	if parent := path.Dir(dir); parent != "." {
		name.Schema = strings.ReplaceAll(parent, "/", "_")
	}
	return Entry{Name: name, Store: storage.Sub(d.Root, dir)}
}

// A subdirectory is a directory that the walk has reached, and how it got there.
type subdirectory struct {
	path string // relative to the root
	// realPath is the absolute path with symbolic links resolved, or "" if the store is not local.
	realPath string
	// links counts the symbolic links in path.
	links           int
	linksToAncestor bool
}

func (d Directory) top() (top subdirectory) {
	if location := d.Location(); filepath.IsAbs(location) {
		top.realPath, _ = filepath.EvalSymlinks(location) // Listing the root will report a failure.
	}
	return top
}

func (s subdirectory) child(name string) subdirectory {
	child := subdirectory{path: path.Join(s.path, name), links: s.links}
	if s.realPath == "" {
		return child
	}
	child.realPath = filepath.Join(s.realPath, name)
	if info, err := os.Lstat(child.realPath); err == nil && !info.IsDir() {
		child.realPath, _ = filepath.EvalSymlinks(child.realPath)
		rest, err := filepath.Rel(child.realPath, s.realPath)
		child.links, child.linksToAncestor = s.links+1, err == nil && filepath.IsLocal(rest)
	}
	return child
}
