package catalog

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

const (
	maxDepth         = 12
	parallelListings = 16
)

// A place is where a table lies.
type place struct {
	name  Name
	store storage.Store
}

func (p place) holds(t *Table) bool { return t.Location() == p.store.Location("") }

// A folder is a directory as a walk reached it.
type folder struct {
	dir string
	// target is its path on this machine without symbolic links, or "" in another store.
	target string
	// links counts those on the way to it, and loops says that the last leads back up.
	links int
	loops bool
}

func rootFolder(root storage.Store) (top folder) {
	if location := root.Location(""); filepath.IsAbs(location) {
		top.target, _ = filepath.EvalSymlinks(location) // Listing it will report a failure.
	}
	return top
}

func (f folder) child(name string) folder {
	child := folder{dir: path.Join(f.dir, name), links: f.links}
	if f.target == "" {
		return child
	}
	child.target = filepath.Join(f.target, name)
	if info, err := os.Lstat(child.target); err == nil && !info.IsDir() {
		child.target, _ = filepath.EvalSymlinks(child.target)
		rest, err := filepath.Rel(child.target, f.target)
		child.links, child.loops = f.links+1, err == nil && filepath.IsLocal(rest)
	}
	return child
}

// discover walks a root level by level, without descending into tables. One
// symbolic link may give a directory a second name, but a chain of them may not,
// so that links among directories cannot multiply their tables.
func discover(ctx context.Context, root storage.Store, log *slog.Logger) ([]place, error) {
	var places []place
	level, walked := []folder{rootFolder(root)}, map[string]bool{}
	for depth := 0; len(level) > 0 && depth <= maxDepth; depth++ {
		listings, err := listAll(ctx, root, level, log)
		if err != nil {
			return nil, err
		}
		var below []folder
		for i, f := range level {
			if slices.ContainsFunc(listings[i], func(e storage.Entry) bool { return e.IsDir && e.Name == ".hoodie" }) {
				places = append(places, placeAt(root, f.dir))
				continue
			} else if f.links > 1 && walked[f.target] {
				continue
			}
			walked[f.target] = true
			for _, entry := range listings[i] {
				if !entry.IsDir || strings.HasPrefix(entry.Name, ".") {
					continue
				} else if child := f.child(entry.Name); !child.loops {
					below = append(below, child)
				}
			}
		}
		level = below
	}
	return places, nil
}

// listAll takes a directory below the root that cannot be listed as empty.
func listAll(ctx context.Context, root storage.Store, folders []folder, log *slog.Logger) ([][]storage.Entry, error) {
	listings := make([][]storage.Entry, len(folders))
	var group errgroup.Group
	group.SetLimit(parallelListings)
	for i, f := range folders {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			if listings[i], err = root.List(ctx, f.dir); err == nil || f.dir == "" || ctx.Err() != nil {
				return err
			}
			log.Warn("cannot look for tables in a directory", "directory", root.Location(f.dir), "error", err)
			return nil
		})
	}
	return listings, group.Wait()
}

func placeAt(root storage.Store, dir string) place {
	if dir == "" {
		return place{Name{DefaultSchema, validText(filepath.Base(root.Location("")))}, root}
	}
	name := Name{DefaultSchema, validText(path.Base(dir))}
	if parent := path.Dir(dir); parent != "." {
		name.Schema = validText(strings.ReplaceAll(parent, "/", "_"))
	}
	return place{name, storage.Sub(root, dir)}
}

// validText spells the bytes that are not UTF-8 as in %E9, which keeps different names apart.
func validText(name string) string {
	var valid strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%%%02X", name[0])
		} else {
			valid.WriteRune(r)
		}
		name = name[size:]
	}
	return valid.String()
}
