package pgcatalog

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/planner/internal/source"
)

// A Relation is one of pg_catalog or information_schema.
type Relation struct {
	*definition
	content
	catalog *Catalog
}

// A row has the values that differ from the relation's defaults, by column.
type row map[string]any

// content tells how a relation's rows are made. The zero value makes none.
type content struct {
	rank int
	// write adds rows that take no table's columns to know.
	write func(context.Context, *Catalog, func(row)) error
	// eachColumn returns the row for a column of a table, if it has one. All rows of a table have the values of key.
	eachColumn func(t table, position int, column arrow.Field) row
	key        func(table) row
	// opens, if set, tells for which tables eachColumn may have a row.
	opens func(table) bool
}

// Rank orders the relations by what their rows cost. Those of a lower rank are worth reading to narrow one of a higher.
func (r *Relation) Rank() int { return r.rank }

// Schema implements [source.Source].
func (r *Relation) Schema() *arrow.Schema { return r.columns }

// Spec implements [source.Source].
func (*Relation) Spec() source.ScanSpec { return source.ScanSpec{} }

// Scan implements [source.Source]. It yields no row that is sure to fail the spec's filter, and opens no
// table whose rows all would, or whose OID is among the spec's exclusions.
func (r *Relation) Scan(spec source.ScanSpec) source.Scan {
	return source.Report(r.columns, func(ctx context.Context, out *source.ReportWriter) error {
		values := make([]any, len(r.defaults))
		add := func(given row) {
			copy(values, r.defaults)
			for name, value := range given {
				values[r.columns.FieldIndices(name)[0]] = value
			}
			if mayPass(spec.Filter, given) {
				out.Add(values...)
			}
		}
		if r.write != nil {
			if err := r.write(ctx, r.catalog, add); err != nil {
				return err
			}
		}
		return r.writeColumns(ctx, spec, add)
	}).Scan(spec)
}

func mayPass(f filter.Expr, known row) bool {
	return filter.MayMatch(f, func(term filter.Term) filter.Range {
		value := known[term.Column]
		if n, ok := value.(int); ok {
			value = int64(n)
		}
		if value == nil || term.Call != "" {
			return filter.Range{}
		}
		return filter.Exactly(filter.ValueOf(value))
	})
}

func (r *Relation) writeColumns(ctx context.Context, spec source.ScanSpec, add func(row)) error {
	tables, err := r.tablesToOpen(ctx, spec)
	if len(tables) == 0 {
		return err
	}
	schemas, err := r.catalog.Columns(ctx, served(tables))
	for at, schema := range schemas {
		for i := 0; schema != nil && i < schema.NumFields(); i++ {
			if values := r.eachColumn(tables[at], i+1, schema.Field(i)); values != nil {
				add(with(values, r.key(tables[at])))
			}
		}
	}
	return err
}

func (r *Relation) tablesToOpen(ctx context.Context, spec source.ScanSpec) ([]table, error) {
	if r.eachColumn == nil || !mayUseColumns(spec.Filter) {
		return nil, nil
	}
	l, err := r.catalog.list(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(l.tables), func(t table) bool {
		return r.opens != nil && !r.opens(t) || spec.Excluded[strconv.Itoa(t.oid)] || !mayPass(spec.Filter, r.key(t))
	}), nil
}

// mayUseColumns reports false for a query of pg_description that wants only the comments on whole tables.
func mayUseColumns(f filter.Expr) bool {
	positions, listed := filter.Keys(f, filter.Term{Column: "objsubid"})
	return !listed || slices.ContainsFunc(positions, func(position filter.Value) bool { return position != filter.Int(0) })
}

// TellsTablesApart reports whether a filter on a column can rule out whole tables.
func TellsTablesApart(column string) bool {
	return slices.Contains([]string{"oid", "relnamespace", "attrelid", "objoid", "table_schema", "table_name"}, column)
}

// Opened counts the tables that a scan would open. keys has a row for each: hudi_path, by which
// a spec excludes it, and those of the relation's columns that are the same in all of its rows.
func (r *Relation) Opened(ctx context.Context, spec source.ScanSpec) (keys source.Source, count int, _ error) {
	tables, err := r.tablesToOpen(ctx, spec)
	if len(tables) == 0 {
		return nil, 0, err
	}
	names := slices.Sorted(maps.Keys(r.key(tables[0])))
	fields := []arrow.Field{{Name: "hudi_path", Type: arrow.BinaryTypes.Binary}, {Name: "hudi_likely", Type: arrow.FixedWidthTypes.Boolean}}
	for _, name := range names {
		fields = append(fields, r.columns.Field(r.columns.FieldIndices(name)[0]))
	}
	return source.Report(arrow.NewSchema(fields, nil), func(_ context.Context, out *source.ReportWriter) error {
		for _, t := range tables {
			values, key := []any{strconv.Itoa(t.oid), true}, r.key(t)
			for _, name := range names {
				values = append(values, key[name])
			}
			out.Add(values...)
		}
		return nil
	}), len(tables), nil
}
