package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cespare/xxhash/v2"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/parquet"
	"hudiflight/internal/parallel"
)

// Iceberg, and Delta Lake with column mapping, find a file's columns by ID, so that a column can be
// renamed, or dropped and added again, while the files stay as they are. XTable's commits record
// only names. The IDs that those names have now are therefore taken from the newest file.

// A numberedFile is an external file whose fields have IDs.
type numberedFile struct {
	fields  []arrow.Field
	instant string
}

// withFieldIDs returns a schema that knows the snapshot's newest file, if that has field IDs.
func (s *Snapshot) withFieldIDs(ctx context.Context, named *schema) (*schema, error) {
	for _, commit := range slices.Backward(s.commits) {
		files := externalFiles(commit)
		if len(files) == 0 {
			continue
		}
		key := newestFieldsKey{commitKey{s.timeline.location, commit.file}, named.id}
		fields, err := cache.Load(ctx, s.Table().options.Cache, key, func() ([]arrow.Field, int64, error) {
			fields, err := s.newestFields(ctx, files, named.arrow)
			return fields, 256 * int64(len(fields)), err
		})
		if err == nil && fields == nil {
			continue // The files have been removed since.
		} else if err != nil || highestID(fields) < 0 {
			return named, err
		}
		numbered := *named
		numbered.numbered = &numberedFile{fields, commit.Requested}
		numbered.id += " " + strconv.FormatUint(xxhash.Sum64String(spellIDs(fields)), 36)
		return &numbered, nil
	}
	return named, nil
}

type newestFieldsKey struct {
	commit commitKey
	schema string
}

// externalFiles returns the paths of the external files that a commit added, in a fixed order.
func externalFiles(commit *Commit) (paths []string) {
	for _, partition := range slices.Sorted(maps.Keys(commit.Writes)) {
		for _, write := range commit.Writes[partition] {
			if _, file := parseFile(partition, path.Base(write.Path)); file.external {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// newestFields returns the fields of that file, among a sample, which seems to have been written
// last. A table's first commit has files of all ages.
func (s *Snapshot) newestFields(ctx context.Context, files []string, table *arrow.Schema) ([]arrow.Field, error) {
	const samples = 8
	chunks := slices.Collect(slices.Chunk(files, (len(files)+samples-1)/samples))
	sampled, err := parallel.Map(chunks, func(chunk []string) ([]arrow.Field, error) {
		stored, err := s.parquetSchema(ctx, chunk[0])
		if errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrUnsupported) {
			return nil, nil // That is for a query of the file to report.
		} else if err != nil {
			return nil, err
		}
		return stored.Fields(), nil
	})
	if err != nil {
		return nil, err
	}
	current := func(fields []arrow.Field) (count int) {
		for _, field := range fields {
			if table.HasField(field.Name) {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(sampled, func(a, b []arrow.Field) int {
		return cmp.Or(current(a)-current(b), highestID(a)-highestID(b))
	}), nil
}

// highestID returns the highest ID of some fields and of those nested in them, or -1.
func highestID(fields []arrow.Field) int {
	highest := -1
	for _, field := range fields {
		highest = max(highest, parquet.FieldID(field), highestID(childrenOf(field.Type)))
	}
	return highest
}

func spellIDs(fields []arrow.Field) string {
	var text strings.Builder
	for _, field := range fields {
		fmt.Fprintf(&text, "%q %d (%s)", field.Name, parquet.FieldID(field), spellIDs(childrenOf(field.Type)))
	}
	return text.String()
}

// childrenOf returns a type's fields, its element, or its key and value.
func childrenOf(dataType arrow.DataType) []arrow.Field {
	switch t := dataType.(type) {
	case *arrow.MapType:
		return []arrow.Field{t.KeyField(), t.ItemField()}
	case arrow.NestedType:
		return t.Fields()
	}
	return nil
}
