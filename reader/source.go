package reader

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"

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
	fromPath  []string // the columns that the partition's path gives
	format    format
	// names is the table's schema, under the names that its fields had when the rows were written.
	names *arrow.Schema

	content io.ReaderAt
	file    storage.File    // of a base file
	ctx     context.Context // that governs the reads from file
	ahead   *readahead.File // if file is remote
	key     fileKey
}

// openBase takes the recorded size, which saves an object store a request, as a hint:
// Flink records the sum of the sizes of a file that it wrote several times.
func (r *Reader) openBase(ctx context.Context, slice table.Slice) (*source, error) {
	store, name := r.snapshot.Table().Store(), slice.Base.Path
	key := trueSizeKey{store.Location(name), slice.Base.Size}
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
	return s, err
}

// openBaseSized asks the store for the size if it is given as 0.
func (r *Reader) openBaseSized(ctx context.Context, slice table.Slice, size int64) (_ *source, err error) {
	store, name := r.snapshot.Table().Store(), slice.Base.Path
	s := &source{reader: r, name: name, partition: slice.Partition, fromPath: r.snapshot.PathColumns(slice.Partition), ctx: ctx}
	if s.names, err = r.snapshot.StoredSchema(ctx, slice.Base.Instant); err != nil {
		return nil, err
	} else if s.file, err = storage.OpenSized(ctx, store, name, size); err != nil {
		return nil, table.FileError(name, err)
	}
	if remote, ok := s.file.(storage.RemoteFile); ok {
		s.ahead = readahead.New(ctx, remote)
	}
	s.content, s.key = s.file, fileKey{store.Location(name), s.file.Size()}
	s.format, err = cache.Load(ctx, r.cache(), s.formatKey(), func() (f format, size int64, err error) {
		switch extension := path.Ext(name); extension {
		case ".parquet":
			f, err = openParquet(s.file, s.file.Size(), r.snapshot.Table().Options().Zone)
		case ".orc":
			f, err = openORC(s.file, s.file.Size())
		case ".hfile":
			f, err = openHFile(ctx, r.cache(), s.file, s.file.Size(), "")
		default:
			err = fault.Unsupported("%s base files are not supported; rewrite the table with Parquet", extension[1:])
		}
		if err != nil {
			return nil, 0, err
		}
		return f, f.size(), nil
	})
	if err != nil {
		s.file.Close()
		return nil, table.FileError(name, err)
	}
	return s, nil
}

func (s *source) rows() int64 { return spans(s.format.groups()).rows() }

// stored returns a column of the table under the names that the source uses.
func (s *source) stored(column int) arrow.Field {
	if column < s.names.NumFields() {
		return s.names.Field(column)
	}
	return s.reader.fields[column]
}

// find returns the source's own index for a column of the table, or -1.
func (s *source) find(column int) int {
	return columnar.FindStored(s.format.fields(), s.stored(column).Name, s.names.HasField)
}

// defaults returns which of the fields that the source lacks take their default.
func (s *source) defaults() columnar.Defaults {
	switch s.format.(type) {
	case *avroFormat, *hfileFormat:
		return columnar.AllDefaults
	}
	return columnar.RequiredDefaults
}

// lacksDefault reports whether the source's rows show a null that a writer may
// replace with the field's default as it copies them. Hudi 0.15 does.
func (s *source) lacksDefault() bool {
	return s.defaults() != columnar.AllDefaults && columnar.LacksDefault(s.format.fields(), s.names.Fields())
}

// inPath reports whether a column's value comes from the partition's path.
func (s *source) inPath(column int) bool {
	return slices.Contains(s.fromPath, s.reader.fields[column].Name)
}

// pathRule returns the rule that a column has to follow in a row group, or nil
// if there is none, or the group's statistics show that it does.
func (s *source) pathRule(group, column int) *table.PathRule {
	rule := s.reader.snapshot.PathRule(s.partition, s.reader.fields[column].Name)
	if rule == nil {
		return nil
	} else if at := s.find(column); at >= 0 && columnar.Unchanged(s.format.fields()[at].Type, s.stored(column)) && rule.Holds(s.format.values(group, at)) {
		return nil
	}
	return rule
}

func (s *source) pages(ctx context.Context, group, column int) ([]zone, error) {
	return cache.Load(ctx, s.reader.cache(), pagesKey{s.formatKey(), group, column}, func() ([]zone, int64, error) {
		pages, err := s.format.pages(s.content, group, column)
		return pages, 256 * int64(len(pages)), err
	})
}
