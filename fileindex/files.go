package fileindex

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/storage"
	"hudiflight/table"
)

// listedFileBytes estimates the bytes that a listed file takes in memory.
const listedFileBytes = 512

// Listings are cached under the snapshot's ID, which changes when they go stale: see
// [table.Snapshot.List].
type (
	slicesKey struct {
		snapshot, dir string
		indexed       bool
	}
	directoryKey struct{ snapshot, dir string }
)

// partitionSlices are all the slices of a partition, before any pruning.
type partitionSlices struct {
	slices   []table.Slice
	indexErr error // why the directory was listed in place of the files index
}

// list returns the slices of a partition, from the files index or else from its directory.
func (s *search) list(ctx context.Context, p *partition) (partitionSlices, error) {
	indexed := s.pruners[0].name == mdt.Files && !p.straySlashes
	return cache.Load(ctx, s.cache, slicesKey{s.snapshot.ID(), p.path, indexed}, func() (l partitionSlices, size int64, err error) {
		var files []storage.Entry
		if files, l.indexErr, err = s.files(ctx, p.path, indexed); err != nil {
			return l, 0, err
		}
		l.slices, err = s.snapshot.Slices(ctx, p.path, files)
		for _, slice := range l.slices {
			size += listedFileBytes * int64(1+len(slice.Logs))
		}
		return l, size, cmp.Or(err, ctx.Err())
	})
}

// files returns the files of a partition. indexErr says why the directory was listed in place of
// the files index.
func (s *search) files(ctx context.Context, partition string, indexed bool) (files []storage.Entry, indexErr, err error) {
	if indexed {
		files, indexErr = s.meta.Files(ctx, partition)
	}
	for _, file := range files {
		if err := table.CheckFileName(partition, file.Name); err != nil {
			return nil, indexErr, err
		}
	}
	if files != nil {
		return files, indexErr, nil
	}
	dir, err := s.directory(ctx, partition)
	if err != nil {
		return nil, indexErr, err
	}
	return dir.files, indexErr, nil
}

// Files returns the files of a partition, those of earlier and later states included. It is a
// [table.Lister]. Do not modify the result.
func (x *Index) Files(ctx context.Context, snapshot *table.Snapshot, partition string) ([]storage.Entry, error) {
	s, err := request{Index: x, snapshot: snapshot}.open(ctx)
	if err != nil {
		return nil, err
	}
	_, indexed := s.usable(mdt.Files)
	files, indexErr, err := s.files(ctx, partition, indexed)
	s.warn(ctx, mdt.Files, indexErr)
	return files, cmp.Or(err, ctx.Err())
}

// A directory is the listing of one directory of a table.
type directory struct {
	files       []storage.Entry
	isPartition bool
	children    *partitionSet
}

func (s *search) directory(ctx context.Context, name string) (*directory, error) {
	dir, err := cache.Load(ctx, s.cache, directoryKey{s.snapshot.ID(), name}, func() (*directory, int64, error) {
		entries, err := s.snapshot.List(ctx, name)
		if err != nil {
			return nil, 0, err
		}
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
		if !dir.isPartition && !isTable && (len(entries) == 0 || slices.ContainsFunc(entries, isDataFile)) {
			err = errMaybeCopying
		}
		return dir, listedFileBytes/2*int64(len(dir.files)) + dir.children.size(s.snapshot), err
	})
	if errors.Is(err, errMaybeCopying) {
		err = nil
	}
	return dir, err
}

// errMaybeCopying keeps a directory out of the cache if it is empty, or has data files but no
// .hoodie_partition_metadata: a copy may still be filling it.
var errMaybeCopying = errors.New("the directory may not be whole yet")

func isDataFile(entry storage.Entry) bool {
	_, _, ok := table.ParseFileName(entry.Name)
	return ok
}

// walk lists up to count more directories, and queues the partitions among them. It goes depth
// first, to reach the first data files soon.
func (s *search) walk(ctx context.Context, count int) error {
	rest := max(len(s.dirs)-count, 0)
	batch := s.dirs[rest:]
	dirs, err := parallel.Map(batch, func(p *partition) (*directory, error) { return s.directory(ctx, p.path) })
	if err != nil {
		return err
	}
	var names []string
	var children []*partition
	for i, dir := range dirs {
		if dir.isPartition && findPartition(s.known.partitions, batch[i].path) == nil {
			names = append(names, batch[i].path)
		}
		children = append(children, s.matchPaths(dir.children)...)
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
