package storage

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// A Stater is a Store that can tell the sizes and times of files for less than it costs to open them.
type Stater interface {
	// Stat does what the function [Stat] does.
	Stat(ctx context.Context, dir string, names []string) []Entry
}

// Stat returns an entry for each of some files at any depth under a directory, with its size and, if
// the store knows it, the time of its last change. A file that cannot be reached has the size -1;
// opening it tells why.
func Stat(ctx context.Context, store Store, dir string, names []string) []Entry {
	if stater, ok := store.(Stater); ok {
		return stater.Stat(ctx, dir, names)
	}
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i].Size = -1
		if file, err := Sub(store, dir).Open(ctx, name); err == nil {
			entries[i].Size = file.Size()
			file.Close()
		}
	}
	return entries
}

func (s sub) Stat(ctx context.Context, dir string, names []string) []Entry {
	return Stat(ctx, s.parent, s.join(dir), names)
}

func (l local) Stat(_ context.Context, dir string, names []string) []Entry {
	root, entries := local(l.Location(dir)), make([]Entry, len(names))
	for i, name := range names {
		// To clean a path takes half as long as the system call, and only ".." makes it necessary.
		location := string(root) + string(filepath.Separator) + name
		if strings.Contains(name, "..") {
			location = root.Location(name)
		}
		entries[i].Size = -1
		if info, err := os.Stat(location); err == nil {
			entries[i].Size, entries[i].Modified = info.Size(), info.ModTime()
		}
	}
	return entries
}
