package mdt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/storage"
	"hudiflight/table"
)

// The kinds of index. A table can have many secondary and expression indexes. Of each other kind it
// has at most one, which is named after the kind.
const (
	Files           = "files"
	PartitionStats  = "partition_stats"
	ColumnStats     = "column_stats"
	BloomFilters    = "bloom_filters"
	RecordIndex     = "record_index"
	SecondaryIndex  = "secondary_index"
	ExpressionIndex = "expr_index"
)

// unfinishedIndexes is the property that lists the indexes that are being built.
const unfinishedIndexes = "hoodie.table.metadata.partitions.inflight"

// A Definition is what a data table records about one of its indexes.
type Definition struct {
	Name string `json:"-"`
	Kind string `json:"-"`
	// Err says why the index must not be used, if the definition alone shows that.
	Err error `json:"-"`
	// Columns is nil where the table does not record them.
	Columns []string `json:"sourceFields"`
	// Holds is [ColumnStats] or [BloomFilters] for an expression index.
	Holds    string            `json:"indexType"`
	Function string            `json:"indexFunction"`
	Options  map[string]string `json:"indexOptions"`
	Version  string            `json:"version"`
}

// Expression returns the function call that an expression index covers, as a query in DuckDB's
// dialect writes it. It is empty for other kinds, and if the definition is damaged.
func (d Definition) Expression() string { return d.expression(false) }

// SparkExpression is [Definition.Expression] in Spark's dialect.
func (d Definition) SparkExpression() string { return d.expression(true) }

func (d Definition) expression(inSpark bool) string {
	if d.Kind != ExpressionIndex || len(d.Columns) != 1 {
		return ""
	}
	return spark.IndexedSQL(d.Function, d.Options, d.Columns[0], inSpark)
}

type definitionsKey struct{ snapshot string }

// HasIndexes reports whether a table's properties name an index that has been built.
func HasIndexes(config *table.Config) bool { return len(config.BuiltIndexes()) > 0 }

// Definitions returns a table's indexes, by name. Do not modify them.
func Definitions(ctx context.Context, data *table.Snapshot) ([]Definition, error) {
	built := data.Config().BuiltIndexes()
	names := append(data.Config().List(unfinishedIndexes), built...)
	if len(names) == 0 {
		return nil, nil
	}
	// A failure to read the definitions goes in the Err of those that need them. The result is
	// cached if the file is damaged, but not after a failure that may pass.
	definitions, _ := cache.Load(ctx, data.Table().Options().Cache, definitionsKey{data.ID()}, func() ([]Definition, int64, error) {
		recorded, unreadable := readDefinitions(ctx, data)
		slices.Sort(names)
		var definitions []Definition
		for _, name := range slices.Compact(names) {
			d := recorded[name]
			if d.Name, d.Kind = name, kindOf(name); name == PartitionStats {
				d.Columns = recorded[ColumnStats].Columns
			} else if name == RecordIndex || name == BloomFilters {
				d.Columns = data.Config().KeyFields
			}
			switch {
			case !slices.Contains(built, name):
				d.Err = errors.New("it is still being built")
			case d.Kind == "" || !slices.Contains([]string{"", "V1", "V2"}, d.Version):
				d.Err = fault.Unsupported("this kind or version of index is not supported")
			case name == PartitionStats && !onlyParquet(data.Config()):
				d.Err = fault.Unsupported("it leaves out base files that are not Parquet")
			case name == PartitionStats && d.Columns == nil:
				d.Err = cmp.Or(unreadable, fault.Corrupt("no definition names its columns"))
			case d.Kind != name && len(d.Columns) != 1:
				d.Err = cmp.Or(unreadable, fault.Corrupt("its definition does not name one column"))
			}
			definitions = append(definitions, d)
		}
		if errors.Is(unreadable, fault.ErrCorrupt) {
			unreadable = nil
		}
		return definitions, int64(len(names)) << 10, unreadable
	})
	return definitions, ctx.Err()
}

func onlyParquet(config *table.Config) bool {
	return strings.EqualFold(cmp.Or(config.Get("hoodie.table.base.file.format"), "PARQUET"), "PARQUET") &&
		!strings.EqualFold(config.Get("hoodie.table.multiple.base.file.formats.enable"), "true")
}

func readDefinitions(ctx context.Context, data *table.Snapshot) (map[string]Definition, error) {
	const name = ".hoodie/.index_defs/index.json"
	var file struct{ IndexDefinitions map[string]Definition }
	text, err := storage.ReadFile(ctx, data.Table().Store(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Corrupt("%s is missing", name)
	} else if err != nil {
		return nil, table.FileError(name, err)
	} else if err := json.Unmarshal(text, &file); err != nil {
		return nil, table.FileError(name, fault.Corrupt("%w", err))
	}
	return file.IndexDefinitions, nil
}

func kindOf(name string) string {
	switch {
	case slices.Contains([]string{Files, PartitionStats, ColumnStats, BloomFilters, RecordIndex}, name):
		return name
	case strings.ContainsAny(name, `/\`):
		return ""
	case strings.HasPrefix(name, SecondaryIndex+"_"):
		return SecondaryIndex
	case strings.HasPrefix(name, ExpressionIndex+"_"):
		return ExpressionIndex
	}
	return ""
}
