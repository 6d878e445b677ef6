package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cespare/xxhash/v2"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/parquet"
)

// The columns that Hudi adds to every row.
const (
	CommitTimeColumn    = "_hoodie_commit_time"
	SequenceColumn      = "_hoodie_commit_seqno"
	RecordKeyColumn     = "_hoodie_record_key"
	PartitionPathColumn = "_hoodie_partition_path"
	FileNameColumn      = "_hoodie_file_name"
	// OperationColumn exists only in tables that Flink writes as a changelog.
	OperationColumn = "_hoodie_operation"
)

var metaColumns = []string{CommitTimeColumn, SequenceColumn, RecordKeyColumn, PartitionPathColumn, FileNameColumn}

type schema struct {
	arrow    *arrow.Schema
	id       string
	internal *internalType // the field IDs; nil without schema-on-read
	// recorded holds the fields as the writer gave them.
	recorded []arrow.Field
	// numbered gives the field IDs of external files, and is nil if those have none.
	numbered *numberedFile
}

// Schema returns the columns of the snapshot, all nullable and of plain types.
func (s *Snapshot) Schema() *arrow.Schema { return s.schema.arrow }

// SchemaID identifies the snapshot's schema and properties. Two snapshots of one [Table] with the
// same ID read every file alike; those of tables with different [Options] may not.
func (s *Snapshot) SchemaID() string { return s.schema.id }

func (s *Snapshot) readSchema(ctx context.Context) (*schema, error) {
	recorded, err := s.recordedSchema(ctx)
	if err == nil && s.Config().pathOnlyPartitions() {
		recorded, err = s.typePathColumns(ctx, recorded)
	}
	if err != nil || !s.timeline.hasExternalFiles() {
		return recorded, err
	}
	return s.withFieldIDs(ctx, recorded)
}

// recordedSchema returns the schema of the snapshot's newest commit that recorded one.
func (s *Snapshot) recordedSchema(ctx context.Context) (*schema, error) {
	// Ordinary writes come first: a table service records the schema that it started with,
	// which may be stale.
	for _, services := range []bool{false, true} {
		for _, commit := range slices.Backward(s.commits) {
			if commit.IsService() == services && hasSchema(commit) {
				return s.parseSchema(ctx, commit.Extra["schema"], commit.Extra[internalSchemaKey])
			}
		}
	}
	history, err := s.timeline.History(ctx)
	if err != nil {
		return nil, err
	}
	// No active commit has a schema, so try this state's archived commits, newest first. A
	// state from before the first commit takes that commit's schema.
	history = slices.DeleteFunc(history, func(i Instant) bool { return !i.IsWrite() })
	seen := slices.DeleteFunc(slices.Clone(history), func(i Instant) bool { return !s.Sees(i.Requested) })
	slices.Reverse(seen)
	for _, instant := range append(seen, history...) {
		commit, err := s.timeline.Commit(ctx, instant)
		if err != nil {
			return nil, err
		} else if hasSchema(commit) {
			return s.parseSchema(ctx, commit.Extra["schema"], commit.Extra[internalSchemaKey])
		}
	}
	if created := s.Config().Get("hoodie.table.create.schema"); created != "" {
		return s.parseSchema(ctx, created, "")
	}
	return s.schemaFromDataFile(ctx)
}

// hasSchema is false for deletes that record an empty schema, or Avro's null.
func hasSchema(commit *Commit) bool { return strings.Contains(commit.Extra["schema"], `"fields"`) }

type schemaKey struct {
	config         *Config
	avro, internal string
}

func (s *Snapshot) parseSchema(ctx context.Context, text, internal string) (*schema, error) {
	return cache.Load(ctx, s.Table().options.Cache, schemaKey{s.Config(), text, internal}, func() (*schema, int64, error) {
		parsed, err := avro.Parse(text)
		if err != nil {
			return nil, 0, err
		}
		result := newSchema(s.Config(), parsed.Fields(), text+internal)
		if internal != "" {
			result.internal = &internalType{}
			err = unmarshal([]byte(internal), result.internal)
		}
		return result, 10 * int64(len(text)+len(internal)), err
	})
}

// schemaFromDataFile reads the schema from a Parquet file, as a last resort. A table with no
// file has only the meta columns.
func (s *Snapshot) schemaFromDataFile(ctx context.Context) (*schema, error) {
	for _, commit := range slices.Backward(s.commits) {
		for _, writes := range commit.Writes {
			for _, write := range writes {
				if !strings.HasSuffix(write.Path, ".parquet") {
					continue
				}
				stored, err := s.parquetSchema(ctx, write.Path)
				if errors.Is(err, fs.ErrNotExist) {
					continue
				} else if err != nil {
					return nil, err
				}
				return newSchema(s.Config(), stored.Fields(), stored.String()), nil
			}
		}
	}
	return newSchema(s.Config(), nil, ""), nil
}

func (s *Snapshot) parquetSchema(ctx context.Context, name string) (*arrow.Schema, error) {
	file, err := s.Table().store.Open(ctx, name)
	if err != nil {
		return nil, FileError(name, err)
	}
	defer file.Close()
	footer, err := parquet.ReadFooter(file, file.Size())
	if err != nil {
		return nil, FileError(name, err)
	}
	return footer.Schema(), nil
}

func newSchema(config *Config, recorded []arrow.Field, identity string) *schema {
	var fields []arrow.Field
	addText := func(name string) {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true})
	}
	for _, name := range metaColumns {
		if len(recorded) == 0 || slices.Contains(config.metaColumns, name) {
			addText(name)
		}
	}
	for _, field := range recorded {
		if !slices.Contains(metaColumns, field.Name) {
			fields = append(fields, plainField(field))
		}
	}
	if config.pathOnlyPartitions() {
		for _, declared := range config.partitionFields() {
			if name, _, _ := strings.Cut(declared, ":"); columnar.Find(fields, name) < 0 {
				addText(name)
			}
		}
	}
	identity += fmt.Sprint(config.values) // They decide, for example, whether a path overrides a file's values.
	return &schema{arrow: arrow.NewSchema(fields, nil), id: strconv.FormatUint(xxhash.Sum64String(identity), 36), recorded: recorded}
}

// plainField gives a stored field the type that queries see.
func plainField(field arrow.Field) arrow.Field {
	switch t := field.Type.(type) {
	case *arrow.NullType:
		field.Type = arrow.PrimitiveTypes.Int32 // As DuckDB types a bare NULL.
	case *arrow.TimestampType:
		if field.Type = (&arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: t.TimeZone}); t.Unit == arrow.Millisecond {
			field = columnar.WithMillis(field)
		}
	case *arrow.BinaryType:
		if element, ok := field.Metadata.GetValue(columnar.VectorKey); ok {
			field.Type = arrow.ListOfField(arrow.Field{Name: "element", Type: vectorElement(element), Nullable: true})
		}
	default:
		field.Type = columnar.MapChildren(field.Type, func(_ int, child arrow.Field) arrow.Field { return plainField(child) })
	}
	return field
}

func vectorElement(name string) arrow.DataType {
	switch strings.ToUpper(name) {
	case "DOUBLE":
		return arrow.PrimitiveTypes.Float64
	case "INT8":
		return arrow.PrimitiveTypes.Int32
	}
	return arrow.PrimitiveTypes.Float32
}
