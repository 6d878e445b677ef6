package planner

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/planner/internal/tablefunc"
)

// TemporarySchema is where temporary tables are listed. A query may leave it out of their names.
const TemporarySchema = tablefunc.TemporarySchema

// A TemporaryTable is rows in memory, which only a request that carries them can name.
type TemporaryTable struct {
	Name string
	// Schema has the types that Hudi's tables have, times in microseconds, and intervals in months, days and nanoseconds.
	Schema *arrow.Schema
	Rows   int64
	// Batches is ranged over for each pass, also by several at once. An error ends it.
	Batches iter.Seq2[arrow.RecordBatch, error]
}

// FindTemporary returns the table that a dotted name stands for, in any letter case, or nil.
func FindTemporary(tables []TemporaryTable, path []string) *TemporaryTable {
	if len(path) == 3 && strings.EqualFold(path[0], catalog.Database) {
		path = path[1:]
	}
	if len(path) == 2 && strings.EqualFold(path[0], TemporarySchema) {
		path = path[1:]
	}
	if len(path) != 1 {
		return nil
	}
	folded := strings.ToLower(path[0])
	if at := slices.IndexFunc(tables, func(t TemporaryTable) bool { return strings.ToLower(t.Name) == folded }); at >= 0 {
		return &tables[at]
	}
	return nil
}

// A Drop is a DROP TABLE. A planner refuses it, so it is for whoever keeps the temporary tables to carry it out.
type Drop struct {
	Path     []string
	IfExists bool
}

// ParseDrop returns nil for any other statement.
func ParseDrop(sql string, dialect Dialect) (*Drop, error) {
	drop, err := syntax.ReadDrop(sql, dialect == Spark)
	if err != nil {
		return nil, err
	}
	return (*Drop)(drop), nil
}

// ReadFile yields the rows of a local CSV or Parquet file, after a first batch that has none. It starts a
// DuckDB of its own, so a planner's still has no access to files. A batch is valid until the next, and an error ends them.
func ReadFile(ctx context.Context, name string) iter.Seq2[arrow.RecordBatch, error] {
	return duckdb.ReadFile(ctx, name)
}

// temporaries are the temporary tables of a request. Nil has none, which is what a view is resolved with.
type temporaries struct {
	tables []TemporaryTable
	// used is set once the request has read or listed one, be it only in an argument.
	used atomic.Bool
}

func newTemporaries(tables []TemporaryTable) *temporaries {
	if len(tables) == 0 {
		return nil
	}
	return &temporaries{tables: tables}
}

func (t *temporaries) wereUsed() bool { return t != nil && t.used.Load() }

func (t *temporaries) find(path []string) *TemporaryTable {
	if t == nil {
		return nil
	}
	found := FindTemporary(t.tables, path)
	if found != nil {
		t.used.Store(true)
	}
	return found
}

// listed returns their names and columns, for information_schema.
func (t *temporaries) listed() (listed []tablefunc.Temporary) {
	if t == nil {
		return nil
	}
	t.used.Store(true)
	for _, each := range t.tables {
		listed = append(listed, tablefunc.Temporary{Name: each.Name, Columns: each.Schema})
	}
	return listed
}

// at returns the source for a reference to the table.
func (t *TemporaryTable) at(time *syntax.Argument) (source.Source, error) {
	if time != nil {
		return nil, fault.Invalid("%s is a temporary table, which has no past; leave out the time", t.Name)
	}
	return source.Temporary{Columns: t.Schema, Rows: t.Rows, Batches: t.Batches}, nil
}

// ofTemporary returns the values of a side of a temporary table. It is in memory, and so always worth reading ahead.
func (r *sideReader) ofTemporary(ctx context.Context, side pushdown.Side, from source.Temporary, spec source.ScanSpec) (pushdown.Values, bool) {
	if !side.Aggregates { // Such a side has its own conditions.
		var conditions []string
		for _, condition := range spec.Conditions {
			conditions = append(conditions, condition.SQL)
		}
		from.Filter, side.Where = spec.Filter, strings.Join(conditions, " AND ")
	}
	return r.compute(ctx, side, from)
}
