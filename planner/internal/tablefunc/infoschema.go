package tablefunc

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

// A view is one of information_schema. DuckDB's own would show its empty catalog.
type view struct {
	columns *arrow.Schema
	write   func(ctx context.Context, tables []*catalog.Table, out *source.ReportWriter)
}

const constraintColumns = "constraint_catalog, constraint_schema, constraint_name, table_catalog, table_schema, table_name, "

var views = map[string]view{
	"schemata": {reportColumns("catalog_name, schema_name, schema_owner"), writeSchemata},
	"tables":   {reportColumns("table_catalog, table_schema, table_name, table_type, is_insertable_into, table_comment"), writeTables},
	"columns": {reportColumns(`table_catalog, table_schema, table_name, column_name, ordinal_position count, column_default, is_nullable, data_type,
		character_maximum_length count, numeric_precision count, numeric_scale count, datetime_precision count, column_comment`), writeColumns},
	"table_constraints": {reportColumns(constraintColumns + "constraint_type"), writeConstraints},
	"key_column_usage":  {reportColumns(constraintColumns + "column_name, ordinal_position count"), writeKeyColumns},
	"views":             {reportColumns("table_catalog, table_schema, table_name, view_definition"), func(context.Context, []*catalog.Table, *source.ReportWriter) {}},
}

// InformationSchema returns the view of the allowed tables that a path names, or nil if it names none.
func InformationSchema(path []string, lake *catalog.Catalog, allowed func(catalog.Name) bool) source.Source {
	name := strings.TrimPrefix(strings.ToLower(strings.Join(path, ".")), catalog.Database+".")
	name, inSchema := strings.CutPrefix(name, "information_schema.")
	v, ok := views[name]
	if !ok || !inSchema {
		return nil
	}
	return source.Report(v.columns, func(ctx context.Context, out *source.ReportWriter) error {
		tables, err := lake.Tables(ctx)
		if err != nil {
			return err
		}
		v.write(ctx, slices.DeleteFunc(tables, func(t *catalog.Table) bool {
			return !t.AllowedBy(allowed) || !out.MayUse(map[string]string{"table_schema": t.Name.Schema, "table_name": t.Name.Table})
		}), out)
		return ctx.Err()
	})
}

func writeSchemata(_ context.Context, tables []*catalog.Table, out *source.ReportWriter) {
	schemas := []string{catalog.DefaultSchema}
	for _, t := range tables {
		schemas = append(schemas, t.Name.Schema)
	}
	slices.Sort(schemas)
	for _, schema := range slices.Compact(schemas) {
		out.Add(catalog.Database, schema, nil)
	}
}

func writeTables(_ context.Context, tables []*catalog.Table, out *source.ReportWriter) {
	for _, t := range tables {
		out.Add(catalog.Database, t.Name.Schema, t.Name.Table, "BASE TABLE", "NO", nil)
	}
}

// eachReadable passes over the tables that are broken, so that they spoil no listing.
func eachReadable(ctx context.Context, tables []*catalog.Table, visit func(catalog.Name, *table.Description)) {
	descriptions, _ := catalog.Describe(ctx, tables) // It fails only with the context, which the view checks.
	for i, description := range descriptions {
		if description != nil {
			visit(tables[i].Name, description)
		}
	}
}

func writeColumns(ctx context.Context, tables []*catalog.Table, out *source.ReportWriter) {
	eachReadable(ctx, tables, func(name catalog.Name, description *table.Description) {
		for i, field := range catalog.DescribedColumns(description).Fields() {
			var precision, scale, fractionDigits any
			if decimal, ok := field.Type.(arrow.DecimalType); ok {
				precision, scale = int(decimal.GetPrecision()), int(decimal.GetScale())
			} else if field.Type.ID() == arrow.TIMESTAMP {
				fractionDigits = 6
			}
			out.Add(catalog.Database, name.Schema, name.Table, field.Name, i+1, nil, "YES", sqltext.Type(field.Type), nil, precision, scale, fractionDigits, nil)
		}
	})
}

func recordKeyConstraint(name catalog.Name, more ...any) []any {
	return append([]any{catalog.Database, name.Schema, name.Table + "_record_key", catalog.Database, name.Schema, name.Table}, more...)
}

func writeConstraints(ctx context.Context, tables []*catalog.Table, out *source.ReportWriter) {
	eachReadable(ctx, tables, func(name catalog.Name, description *table.Description) {
		if len(description.Config.KeyFields) > 0 {
			out.Add(recordKeyConstraint(name, "PRIMARY KEY")...)
		}
	})
}

func writeKeyColumns(ctx context.Context, tables []*catalog.Table, out *source.ReportWriter) {
	eachReadable(ctx, tables, func(name catalog.Name, description *table.Description) {
		for i, field := range description.Config.KeyFields {
			out.Add(recordKeyConstraint(name, field, i+1)...)
		}
	})
}
