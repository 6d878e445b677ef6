package reader

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/storage/readahead"
	"hudiflight/table"
)

// A source presents a base file or a log block as columns of the table.
type source struct {
	reader    *Reader
	name      string
	partition string
	fromPath  []string // the columns whose values come from the partition path
	format    format
	// storedSchema is the table's schema, under the names that its fields had when the rows were written.
	storedSchema *arrow.Schema

	content   io.ReaderAt
	file      storage.File    // the base file or log file
	ctx       context.Context // governs the reads from file
	readAhead *readahead.File // nil unless file is remote
	key       fileKey

	// foreign is set for a file that Hudi did not write. If a bootstrap refers to it, skeleton has its meta columns.
	foreign  bool
	skeleton *source
}

// openBase opens a slice's base file. It first trusts the recorded size, which saves a request
// to an object store, and asks for the real size if the file then seems corrupt. The recorded
// size can be wrong: for a file that Flink wrote several times, it is the sum of the sizes.
func (r *Reader) openBase(ctx context.Context, slice table.Slice) (*source, error) {
	store, name := r.snapshot.Table().Store(), slice.Base.Path
	key := trueSizeKey{store.Location(name), slice.Base.Version(), slice.Base.Size}
	size, corrected := cache.Get[int64](r.cache(), key)
	if !corrected {
		size = slice.Base.Size
	}
	s, err := r.openBaseSized(ctx, slice, size)
	if errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fs.ErrNotExist) {
		if s, err = r.openBaseSized(ctx, slice, 0); err == nil {
			r.cache().Put(key, s.file.Size(), int64(len(key.location)))
		}
	}
	if err != nil {
		return nil, err
	}
	return r.resolveForeign(ctx, slice, s)
}

// openBaseSized opens the base file itself, even if it is a skeleton. It asks the store for the size
// if that is given as 0.
func (r *Reader) openBaseSized(ctx context.Context, slice table.Slice, size int64) (*source, error) {
	storedSchema, err := r.snapshot.StoredSchema(ctx, slice.Base.Instant)
	if err != nil {
		return nil, err
	}
	s := r.newBase(ctx, slice, slice.Base.Path, storedSchema)
	if err := s.open(r.snapshot.Table().Store(), s.name, size, slice.Base); err != nil {
		return nil, err
	}
	return s, nil
}

func (r *Reader) newBase(ctx context.Context, slice table.Slice, name string, storedSchema *arrow.Schema) *source {
	return &source{reader: r, name: name, partition: slice.Partition, fromPath: r.snapshot.PathColumns(slice.Partition), storedSchema: storedSchema, ctx: ctx}
}

// open opens the file that holds the rows of a base file, and reads its footer.
func (s *source) open(store storage.Store, name string, size int64, base *table.File) (err error) {
	if s.file, err = storage.OpenSized(s.ctx, store, name, size); err != nil {
		return table.FileError(s.name, err)
	}
	r := s.reader
	s.content, s.key = s.file, fileKey{store.Location(name), base.Version(), s.file.Size()}
	if remote, ok := s.file.(storage.RemoteFile); ok {
		s.readAhead = readahead.New(s.ctx, r.cachingRanges(remote, s.key))
	}
	load := cache.Load[format]
	if r.summarizes {
		load = cache.LoadInPassing[format]
	}
	s.format, err = load(s.ctx, r.cache(), s.formatKey(), func() (f format, size int64, err error) {
		switch extension := path.Ext(name); {
		case base.IsExternal() && (extension == ".orc" || extension == ".avro"):
			err = fault.Unsupported("of another table format's files, only Parquet is supported; rewrite the source table with that")
		case extension == ".parquet" || base.IsExternal(): // Trino gives its files no extension.
			f, err = openParquet(s.file, s.file.Size(), r.snapshot.Table().Options().Zone)
		case extension == ".orc":
			f, err = openORC(s.file, s.file.Size())
		case extension == ".hfile":
			f, err = openHFile(s.ctx, r.cache(), s.file, s.file.Size(), "")
		default:
			err = fault.Unsupported("%s base files are not supported; rewrite the table with Parquet", strings.TrimPrefix(extension, "."))
		}
		if err != nil {
			return nil, 0, err
		}
		return f, f.size(), nil
	})
	if err != nil {
		s.file.Close()
	}
	return table.FileError(s.name, err)
}

func (s *source) rows() int64 { return spans(s.format.groups()).rows() }

// stored returns a column of the table under the names that it had when the source was
// written.
func (s *source) stored(column int) arrow.Field {
	if column < s.storedSchema.NumFields() {
		return s.storedSchema.Field(column)
	}
	return s.reader.fields[column]
}

// find returns the source's own index for a column of the table, or -1.
func (s *source) find(column int) int {
	return columnar.FindStored(s.format.fields(), s.stored(column).Name, s.storedSchema.HasField)
}

// defaults says which fields take their default value, rather than null, when the source lacks
// them.
func (s *source) defaults() columnar.Defaults {
	switch s.format.(type) {
	case *avroFormat, *hfileFormat:
		return columnar.AllDefaults
	}
	return columnar.RequiredDefaults
}

// lacksDefault reports whether the source lacks a field that reads as null although it has a
// default. A writer that copies these rows may fill in the default, as Hudi 0.15 does.
func (s *source) lacksDefault() bool {
	return s.defaults() != columnar.AllDefaults && columnar.LacksDefault(s.format.fields(), s.storedSchema.Fields())
}

// inPath reports whether a column's value comes from the partition's path.
func (s *source) inPath(column int) bool {
	return slices.Contains(s.fromPath, s.reader.fields[column].Name)
}

// pathValue returns the one value of a column that is [source.inPath].
func (s *source) pathValue(column int) (arrow.Array, error) {
	if s.foreign {
		return s.reader.snapshot.OmittedValue(s.partition, s.reader.fields[column].Name)
	}
	return s.reader.snapshot.PathValue(s.partition, s.reader.fields[column].Name)
}

// pathRule returns the rule that makes a column agree with the partition path. It returns nil
// if there is none, or if the row group's statistics show that the column already agrees.
func (s *source) pathRule(group, column int) *table.PathRule {
	rule := s.reader.snapshot.PathRule(s.partition, s.reader.fields[column].Name)
	if rule == nil {
		return nil
	} else if at := s.find(column); at >= 0 && columnar.Unchanged(s.format.fields()[at].Type, s.stored(column)) && rule.Holds(s.format.values(group, at)) {
		return nil
	}
	return rule
}

func (s *source) pages(ctx context.Context, group, column int) ([]rangeStats, error) {
	return cache.Load(ctx, s.reader.cache(), pagesKey{s.formatKey(), group, column}, func() ([]rangeStats, int64, error) {
		pages, err := s.format.pages(s.content, group, column)
		return pages, 256 * int64(len(pages)), err
	})
}
