package table

import (
	"context"
	"errors"
	"io/fs"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/hfile"
	"hudiflight/storage"
)

// A bootstrap makes a table out of existing files. A full one copies their rows, and leaves an
// ordinary table. A metadata-only one writes for each source file a skeleton: a base file with only
// the meta columns of the same rows, in the same order. Each kind commits under a fixed instant.
const (
	skeletonInstant      = "00000000000001"
	fullBootstrapInstant = "00000000000002"
)

// bootstrapIndex has a key "part=<partition>" for each partition with skeletons. Its value is an
// Avro container of one [bootstrapPartition].
const bootstrapIndex = metaDir + "/.aux/.bootstrap/.partitions/00000000-0000-0000-0000-000000000000-0_1-0-1_" + skeletonInstant + ".hfile"

// bootstrapPartition is HoodieBootstrapPartitionMetadata.
type bootstrapPartition struct {
	Files map[string]sourceStatus `avro:"fileIdToBootstrapFile"`
}

// sourceStatus is HoodieFileStatus.
type sourceStatus struct {
	Path struct {
		Location string `avro:"uri"`
	} `avro:"path"`
	Size int64 `avro:"length"`
}

func isBootstrapInstant(instant string) bool {
	return instant == skeletonInstant || instant == fullBootstrapInstant
}

// MayBeSkeleton reports whether the file is a base file with the instant of a metadata-only
// bootstrap. If it has only meta columns, the others are in its [Snapshot.BootstrapSource].
func (f *File) MayBeSkeleton() bool { return f != nil && f.Instant == skeletonInstant && !f.isLog() }

// Bootstrapped reports whether the table was made by a bootstrap, and so may have skeletons.
func (c *Config) Bootstrapped() bool { return c.Get("hoodie.bootstrap.base.path") != "" }

// A SourceFile is a file outside a table that holds the columns which a skeleton lacks.
type SourceFile struct {
	Store storage.Store
	Name  string
	Size  int64 // at the time of the bootstrap
}

type (
	// A sourceKey outlives the timeline, since a file ID is random and its source never changes.
	sourceKey struct{ table, partition, fileID string }

	bootstrapPartitionKey struct {
		timeline  uint64
		partition string
	}
)

// BootstrapSource returns the source file of a slice whose base file is a skeleton. It fails if
// that does not lie within [Options.BootstrapSources].
func (s *Snapshot) BootstrapSource(ctx context.Context, slice Slice) (SourceFile, error) {
	t := s.Table()
	source, err := cache.Load(ctx, t.options.Cache, sourceKey{t.store.Location(""), slice.Partition, slice.FileID}, func() (sourceStatus, int64, error) {
		sources, err := s.timeline.bootstrapSources(ctx, slice.Partition)
		source := sources[slice.FileID]
		if err == nil && source.Path.Location == "" {
			err = fault.Corrupt("it names no source file for %s", slice.Base.Path)
		}
		return source, 256 + int64(len(source.Path.Location)), err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return SourceFile{}, fault.Corrupt("the bootstrap index %s is missing; restore the file from a backup", bootstrapIndex)
	} else if err != nil {
		return SourceFile{}, FileError(bootstrapIndex, err)
	}
	store, name := t.options.BootstrapSources.find(source.Path.Location)
	if store == nil {
		return SourceFile{}, fault.Unsupported("the table was bootstrapped from %s, which lies outside the paths that may be read; "+
			"add its directory to the setting bootstrap_sources, or in Go to Options.BootstrapSources", source.Path.Location)
	}
	return SourceFile{store, name, source.Size}, nil
}

// bootstrapSources returns what the bootstrap index has for a partition, by file ID.
func (t *Timeline) bootstrapSources(ctx context.Context, partition string) (map[string]sourceStatus, error) {
	shared := t.table.options.Cache
	return cache.Load(ctx, shared, bootstrapPartitionKey{t.id, partition}, func() (map[string]sourceStatus, int64, error) {
		file, err := t.table.store.Open(ctx, bootstrapIndex)
		if err != nil {
			return nil, 0, err
		}
		defer file.Close()
		index, err := hfile.Open(file, file.Size())
		if err != nil {
			return nil, 0, err
		}
		key, cursor := "part="+partition, index.Cursor(file, nil)
		if cursor.Seek([]byte(key)); !cursor.Next() || string(cursor.Key()) != key {
			return nil, 0, cursor.Err()
		}
		var entry bootstrapPartition
		err = avro.UnmarshalContainerCached(ctx, shared, cursor.Value(), &entry)
		return entry.Files, int64(len(cursor.Value())), err
	})
}
