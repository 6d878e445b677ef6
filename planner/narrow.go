package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/fileindex"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/source"
)

// narrow excludes the partitions that fail a condition which only DuckDB can evaluate, such as month(day) = 3.
func (r resolver) narrow(ctx context.Context, from source.Source, spec source.ScanSpec) (source.ScanSpec, error) {
	table, ok := from.(*source.Table)
	if !ok || len(spec.Conditions) == 0 {
		return spec, nil
	}
	inPath := table.PartitionColumns()
	var conditions, columns []string
	for _, condition := range spec.Conditions {
		if !slices.ContainsFunc(condition.Columns, func(column string) bool { return !slices.Contains(inPath, column) }) {
			conditions, columns = append(conditions, condition.SQL), append(columns, condition.Columns...)
		}
	}
	if len(conditions) == 0 {
		return spec, nil
	}
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	paths, err := table.PathValues(ctx, spec, columns)
	if err != nil {
		return spec, err
	}
	if failing, err := r.failingPaths(ctx, pathRows(table.Schema(), columns, paths), strings.Join(conditions, " AND ")); err == nil {
		spec.Excluded = failing
	}
	return spec, ctx.Err()
}

// pathRows returns a row for each reading of each path.
func pathRows(table *arrow.Schema, columns []string, paths []fileindex.PathValues) source.Source {
	fields := []arrow.Field{{Name: "hudi_path", Type: arrow.BinaryTypes.Binary}, {Name: "hudi_likely", Type: arrow.FixedWidthTypes.Boolean}}
	for _, name := range columns {
		fields = append(fields, table.Field(columnar.Find(table.Fields(), name)))
	}
	return source.Report(arrow.NewSchema(fields, nil), func(_ context.Context, out *source.ReportWriter) error {
		for _, path := range paths {
			for i, values := range path.Rows {
				row := []any{path.Path, i < path.Likely}
				for _, value := range values {
					row = append(row, value.Any())
				}
				out.Add(row...)
			}
		}
		return nil
	})
}

// failingPaths returns those of which no reading passes a condition. An unlikely reading
// on which the condition cannot be computed, such as 2024-01/05 as a date, does not pass. A likely one does: if its
// partition has rows that the user sees, the query fails by itself, and otherwise nothing must tell of the partition.
func (r resolver) failingPaths(ctx context.Context, rows source.Source, condition string) (map[string]bool, error) {
	const sql = "SELECT hudi_path FROM %s GROUP BY 1 HAVING bool_or(CASE WHEN hudi_likely THEN TRY((%s) IS TRUE) IS NOT FALSE ELSE TRY(%[2]s) END) IS NOT TRUE"
	failing := map[string]bool{}
	for batch, err := range r.planner.engine.Run(ctx, duckdb.Query{
		SQL:     fmt.Sprintf(sql, duckdb.InputSQL(0), condition),
		Inputs:  []duckdb.Input{{Schema: rows.Schema(), Open: rows.Scan(rows.Spec()).Open, Serial: true}},
		Session: duckdb.Session{TimeZone: r.session.TimeZone},
	}) {
		if err != nil {
			return nil, err
		}
		paths := batch.Column(0).(*array.Binary)
		for i := range paths.Len() {
			failing[string(paths.Value(i))] = true
		}
	}
	return failing, nil
}
