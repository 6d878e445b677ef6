package policy

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/table"
)

// A Guard is what one user sees of one state of a table. It never changes.
// Where a method says so, nil stands for a user who sees all.
type Guard struct {
	compiler  Compiler
	session   duckdb.Session
	usesClock bool

	// raw is the table's schema, and fields has its columns under their names in SQL.
	raw    *arrow.Schema
	fields []arrow.Field
	// schema is the user's, and columns tells where each of its columns comes from.
	schema  *arrow.Schema
	columns []column
	// rows is nil if all are visible. pushed is what a scan can do of it.
	rows       *term
	pushed     pushdown.Scan
	hidesPaths bool
}

// A column is one of the table's own, unless it has a mask.
type column struct {
	source int
	mask   *term
}

func (c column) isMasked() bool { return c.mask != nil }

// isComputed reports whether it takes DuckDB to show the column.
func (c column) isComputed() bool { return c.mask != nil && c.mask.constant == nil }

// Schema returns the columns that the user sees.
func (g *Guard) Schema() *arrow.Schema { return g.schema }

// Rows returns the row filter as a scan of the table's own columns takes it.
func (g *Guard) Rows() pushdown.Scan { return g.pushed }

// HidesRows reports whether there is a row filter. The guard may be nil.
func (g *Guard) HidesRows() bool { return g != nil && g.rows != nil }

// HidesFiles reports whether the table's partitions and files may tell of hidden rows or values. The guard may be nil.
func (g *Guard) HidesFiles() bool { return g != nil && (g.rows != nil || g.hidesPaths) }

// ConcealsColumns reports whether any column is hidden or masked. The guard may be nil.
func (g *Guard) ConcealsColumns() bool {
	return g != nil && (len(g.columns) < len(g.fields) || slices.ContainsFunc(g.columns, column.isMasked))
}

// IsClear reports whether the user sees the values of a column, or of a field such as a.b, as they are. The guard may be nil.
func (g *Guard) IsClear(name string) bool {
	if g == nil {
		return true
	}
	path, known := columnar.Resolve(g.raw.Fields(), name)
	return known && slices.Contains(g.columns, column{source: path.Root})
}

// Hidden returns the names of the columns that do not exist for the user. The guard may be nil.
func (g *Guard) Hidden() (names []string) {
	for i := 0; g != nil && i < len(g.fields); i++ {
		if !slices.ContainsFunc(g.columns, func(c column) bool { return c.source == i }) {
			names = append(names, g.raw.Field(i).Name)
		}
	}
	return names
}

// Describe returns a table's description as the user sees it. A key that is not in the clear is none. The guard may be nil.
func (g *Guard) Describe(all *table.Description) *table.Description {
	if g == nil {
		return all
	}
	config := *all.Config
	if slices.ContainsFunc(config.KeyFields, func(name string) bool { return !g.IsClear(name) }) {
		config.KeyFields = nil
	}
	partitionBy := slices.DeleteFunc(slices.Clone(all.PartitionColumns), func(name string) bool {
		_, visible := columnar.Resolve(g.schema.Fields(), name)
		return !visible
	})
	return &table.Description{Config: &config, Schema: g.schema, PartitionColumns: partitionBy}
}

// OnClearColumns returns what a filter on the user's columns implies for the table's own, and whether that is
// all of it. A test of a masked column says nothing of the stored value, and must not be tried on it.
func (g *Guard) OnClearColumns(f filter.Expr) (_ filter.Expr, whole bool) {
	if !slices.ContainsFunc(filter.Terms(f), func(t filter.Term) bool { return !g.IsClear(t.Column) }) {
		return f, true
	}
	switch f := f.(type) {
	case filter.And:
		var all filter.And
		for _, part := range f {
			if implied, _ := g.OnClearColumns(part); implied != nil {
				all = append(all, implied)
			}
		}
		if len(all) > 0 {
			return all, false
		}
	case filter.Or:
		either := make(filter.Or, len(f))
		for i, part := range f {
			if either[i], _ = g.OnClearColumns(part); either[i] == nil {
				return nil, false
			}
		}
		return either, false
	}
	return nil, false
}
