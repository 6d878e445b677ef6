package fileindex

import (
	"cmp"
	"context"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/mdt"
	"hudiflight/storage"
	"hudiflight/table"
)

// The bytes that a slice and each of its files take in memory, apart from their names.
const sliceBytes, fileBytes = 64, 144

// Listings are cached under the directory's revision, so that a commit leaves those of the other
// partitions in use. It also changes when they go stale: see [table.Snapshot.List].
type (
	slicesKey struct {
		revision table.Revision
		dir      string
		indexed  bool
	}
	directoryKey struct {
		revision table.Revision
		dir      string
		snapshot string // set if the files of earlier states matter, which a clean removes within a revision
	}
)

func (s *search) slicesKey(p *partition) slicesKey {
	return slicesKey{s.snapshot.Revision(p.path), p.path, s.pruners[0].name == mdt.Files && !p.straySlashes}
}

// partitionSlices are all the slices of a partition, before any pruning.
type partitionSlices struct {
	slices   []table.Slice
	indexErr error // why the directory was listed in place of the files index
	isLeaf   bool  // the directory was listed, and has no directory in it
}

// list returns the slices of a partition, from the files index or else from its directory.
func (s *search) list(ctx context.Context, p *partition) (partitionSlices, error) {
	key := s.slicesKey(p)
	return cache.Load(ctx, s.cache, key, func() (l partitionSlices, size int64, err error) {
		var files []storage.Entry
		if s.isAheadOfWalk(p) {
			// The walk will skip a leaf, so its slices are all that the cache needs of it.
			dir, err := s.directory(ctx, p.path, false)
			if err != nil {
				return l, 0, err
			}
			files, l.isLeaf = dir.files, dir.isLeaf()
		} else if files, l.indexErr, err = s.files(ctx, p.path, key.indexed); err != nil {
			return l, 0, err
		}
		l.slices, err = s.snapshot.Slices(ctx, p.path, files)
		return l, sizeOf(l.slices), cmp.Or(err, ctx.Err())
	})
}

// sizeOf estimates the bytes that some slices take in memory.
func sizeOf(all []table.Slice) (size int64) {
	for _, slice := range all {
		size += sliceBytes
		if slice.Base != nil {
			size += fileBytes + 2*int64(len(slice.Base.Path)) // Its ID and instant point into its name.
		}
		for _, log := range slice.Logs {
			size += fileBytes + 2*int64(len(log.Path))
		}
	}
	return size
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
	} else if s.snapshot.HasExternalFiles() {
		if !indexed || indexErr != nil {
			err = s.checkCommitsSuffice(ctx, indexErr)
		}
		return nil, indexErr, err
	}
	dir, err := s.directory(ctx, partition, true)
	if err != nil {
		return nil, indexErr, err
	}
	return dir.files, indexErr, nil
}

// checkCommitsSuffice fails unless a table's external files can be found without the files index,
// which indexErr may have made unusable. Directories cannot stand in for it.
func (s *search) checkCommitsSuffice(ctx context.Context, indexErr error) error {
	if archived, err := s.snapshot.Timeline().HasArchivedWrites(ctx); err != nil || !archived {
		return err
	}
	return fault.Corrupt("only the metadata table tells which files of a table made by Apache XTable are live, and its files index cannot be used: %v; "+
		"enable that index, or delete .hoodie and have XTable sync the table again", cmp.Or(indexErr, s.unused[mdt.Files], error(skipReason("the table has none"))))
}

// Files returns the files of a partition, those of earlier and later states included. It is a
// [table.Lister]. Do not modify the result.
func (x *Index) Files(ctx context.Context, snapshot *table.Snapshot, partition string) ([]storage.Entry, error) {
	s, err := request{Index: x, snapshot: snapshot, everyState: true}.open(ctx)
	if err != nil {
		return nil, err
	}
	_, indexed := s.usable(mdt.Files)
	files, indexErr, err := s.files(ctx, partition, indexed)
	s.warn(ctx, mdt.Files, indexErr)
	return files, cmp.Or(err, ctx.Err())
}
