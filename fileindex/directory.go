package fileindex

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
	"hudiflight/table"
)

// A directory is the listing of one directory of a table.
type directory struct {
	files       []storage.Entry
	isPartition bool
	children    *partitionSet
	// maybeCopying is set if the directory is empty, or has data files but no
	// .hoodie_partition_metadata. A copy may still be filling it, so it is not cached.
	maybeCopying bool
}

// isLeaf reports whether the directory is a partition with no directory in it.
func (d *directory) isLeaf() bool { return d.isPartition && len(d.children.partitions) == 0 }

// size estimates the bytes that the listing takes in memory.
func (d *directory) size() int64 {
	size := 128 + d.children.size()
	for _, file := range d.files {
		size += 80 + int64(len(file.Name))
	}
	return size
}

// errDoNotCache makes [cache.Load] return a value without keeping it.
var errDoNotCache = errors.New("the value is not to be cached")

// directory lists a directory through the cache. It keeps a leaf there only if cacheLeaf is set.
func (s *search) directory(ctx context.Context, name string, cacheLeaf bool) (*directory, error) {
	key := directoryKey{revision: s.snapshot.Revision(name), dir: name}
	if s.everyState {
		key.snapshot = s.snapshot.ID()
	}
	dir, err := cache.Load(ctx, s.cache, key, func() (*directory, int64, error) {
		entries, err := s.snapshot.List(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		dir := newDirectory(name, entries)
		if dir.maybeCopying || dir.isLeaf() && !cacheLeaf {
			return dir, 0, errDoNotCache
		}
		return dir, dir.size(), nil
	})
	if errors.Is(err, errDoNotCache) {
		if err = nil; dir.maybeCopying {
			s.sawCopying.Store(true)
		}
	}
	return dir, err
}

func newDirectory(name string, entries []storage.Entry) *directory {
	dir, isTable := &directory{}, false
	var children []string
	for _, entry := range entries {
		switch {
		case !entry.IsDir:
			dir.files = append(dir.files, entry)
			dir.isPartition = dir.isPartition || strings.HasPrefix(entry.Name, ".hoodie_partition_metadata")
		case entry.Name == ".hoodie":
			isTable = true
		default:
			children = append(children, path.Join(name, entry.Name))
		}
	}
	if isTable && name != "" { // Another table lies inside this one.
		dir.isPartition, children = false, nil
	}
	dir.children = newPartitionSet(children, true)
	dir.maybeCopying = !dir.isPartition && !isTable && (len(entries) == 0 || slices.ContainsFunc(entries, isDataFile))
	return dir
}

func isDataFile(entry storage.Entry) bool {
	_, _, ok := table.ParseFileName(entry.Name)
	return ok
}

// isAheadOfWalk reports whether a partition is a known one, which is listed before a walk begins.
func (s *search) isAheadOfWalk(p *partition) bool {
	return p.at < len(s.leaves) && s.known.partitions[p.at] == p
}

// noteLeaf spares the walk a known partition that has turned out to be a leaf.
func (s *search) noteLeaf(p *partition, isLeaf bool) {
	if isLeaf && s.isAheadOfWalk(p) {
		s.leaves[p.at] = true
	}
}

// walk lists up to count more directories, and queues the partitions among them. It goes depth
// first, to reach the first data files soon.
func (s *search) walk(ctx context.Context, count int) error {
	rest := max(len(s.dirs)-count, 0)
	batch := keepIf(s.dirs[rest:], func(p *partition) bool {
		known := findPartition(s.known.partitions, p.path)
		return known == nil || !s.leaves[known.at]
	})
	dirs, err := parallel.Map(batch, func(p *partition) (*directory, error) { return s.directory(ctx, p.path, true) })
	if err != nil {
		return err
	}
	var names []string
	var children []*partition
	for i, dir := range dirs {
		if dir.isPartition && findPartition(s.known.partitions, batch[i].path) == nil {
			names = append(names, batch[i].path)
		}
		below, err := s.forMatching(ctx, dir.children)
		if err != nil {
			return err
		}
		children = append(children, s.matchPaths(below)...)
	}
	if children, err = s.exclude(ctx, children); err != nil {
		return err
	}
	found, err := s.exclude(ctx, s.matchPaths(newPartitionSet(names, false)))
	if err != nil {
		return err
	}
	slices.Reverse(children)
	s.queue, s.dirs = found, append(s.dirs[:rest], children...)
	s.stages[0].partitions += len(found)
	return nil
}
