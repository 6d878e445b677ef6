package reader

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

// This file opens the base files whose rows Hudi did not write: external files, and the source
// files of a metadata-only bootstrap.

// resolveForeign returns the source of the rows of a slice's base file, which it takes over. For
// an ordinary file, that is the file itself.
func (r *Reader) resolveForeign(ctx context.Context, slice table.Slice, base *source) (s *source, err error) {
	switch {
	case slice.Base.IsExternal():
		s = base
		s.storedSchema, err = r.snapshot.ExternalSchema(ctx, slice.Base, s.format.(*parquetFormat).footer.Schema())
		err = table.FileError(s.name, err)
	case slice.Base.MayBeSkeleton() && !slices.ContainsFunc(base.format.fields(), isDataField):
		s, err = r.openBootstrapSource(ctx, slice, base)
	default:
		return base, nil
	}
	if err != nil {
		base.file.Close()
		return nil, err
	}
	s.foreign = true
	for _, name := range r.snapshot.PartitionColumns() {
		if at := slices.IndexFunc(r.fields, func(f arrow.Field) bool { return f.Name == name }); at >= 0 && s.find(at) < 0 {
			s.fromPath = append(s.fromPath, name)
		}
	}
	return s, nil
}

func isDataField(field arrow.Field) bool { return !strings.HasPrefix(field.Name, "_hoodie_") }

// openBootstrapSource opens the source file of a skeleton. Nothing but their order ties the rows
// of the two together, so the file must be as it was.
func (r *Reader) openBootstrapSource(ctx context.Context, slice table.Slice, skeleton *source) (*source, error) {
	file, err := r.snapshot.BootstrapSource(ctx, slice)
	if err != nil {
		return nil, err
	}
	s := r.newBase(ctx, slice, file.Store.Location(file.Name), skeleton.storedSchema)
	if err := s.open(file.Store, file.Name, file.Size, slice.Base); errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Corrupt("%s is missing; the table was bootstrapped from that file and has no copy of its rows, so restore it", s.name)
	} else if err != nil {
		return nil, err
	} else if s.file.Size() != file.Size || s.rows() != skeleton.rows() {
		s.file.Close()
		return nil, fault.Corrupt("%s has changed since the table was bootstrapped from it: it had %d rows in %d bytes, and has %d in %d; restore it",
			s.name, skeleton.rows(), file.Size, s.rows(), s.file.Size())
	}
	s.skeleton, s.file = skeleton, withSkeleton{s.file, skeleton.file}
	return s, nil
}

// withSkeleton is a source file whose Close closes its skeleton too.
type withSkeleton struct {
	storage.File
	skeleton storage.File
}

func (f withSkeleton) Close() error { return errors.Join(f.File.Close(), f.skeleton.Close()) }
