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
	write   func(Listing, context.Context, *source.ReportWriter) error
}

// A Listing is the tables that a user may see.
type Listing struct {
	Catalog *catalog.Catalog
	Allowed func(catalog.Name) bool
	// Columns returns those of each table or view, or nil for one that cannot be read.
	Columns func(context.Context, []*catalog.Table) ([]*arrow.Schema, error)
	// Describe is [catalog.Describe] under the user's policies.
	Describe func(context.Context, []*catalog.Table) ([]*table.Description, error)
	// Temporary returns the session's own tables. It is called only if something is listed, and fills temporary.
	Temporary func() []Temporary
	temporary []Temporary
	// ViewOf is [Call.ViewOf].
	ViewOf func(context.Context, *catalog.Table) View
}

const constraintColumns = "constraint_catalog, constraint_schema, constraint_name, table_catalog, table_schema, table_name, "

var views = map[string]view{
	"schemata": {reportColumns("catalog_name, schema_name, schema_owner"), Listing.writeSchemata},
	"tables":   {reportColumns("table_catalog, table_schema, table_name, table_type, is_insertable_into, table_comment"), Listing.writeTables},
	"columns": {reportColumns(`table_catalog, table_schema, table_name, column_name, ordinal_position count, column_default, is_nullable, data_type,
		character_maximum_length count, numeric_precision count, numeric_scale count, datetime_precision count, column_comment`), Listing.writeColumns},
	"table_constraints": {reportColumns(constraintColumns + "constraint_type"), Listing.writeConstraints},
	"key_column_usage":  {reportColumns(constraintColumns + "column_name, ordinal_position count"), Listing.writeKeyColumns},
	"views":             {reportColumns("table_catalog, table_schema, table_name, view_definition"), Listing.writeViews},
}

// InformationSchema returns the view that a path names, or nil if it names none.
func (l Listing) InformationSchema(path []string) source.Source {
	name := strings.TrimPrefix(strings.ToLower(strings.Join(path, ".")), catalog.Database+".")
	name, inSchema := strings.CutPrefix(name, "information_schema.")
	v, ok := views[name]
	if !ok || !inSchema {
		return nil
	}
	l.temporary = l.Temporary()
	return source.Report(v.columns, func(ctx context.Context, out *source.ReportWriter) error { return v.write(l, ctx, out) })
}

// tables returns those whose rows the query can use.
func (l Listing) tables(ctx context.Context, out *source.ReportWriter) ([]*catalog.Table, error) {
	tables, err := l.Catalog.TablesIn(ctx, func(schema string) bool { return out.MayUse(map[string]string{"table_schema": schema}) })
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool {
		return !t.AllowedBy(l.Allowed) || !out.MayUse(map[string]string{"table_schema": t.Name.Schema, "table_name": t.Name.Table})
	}), err
}

func (l Listing) writeSchemata(ctx context.Context, out *source.ReportWriter) error {
	schemas, err := l.Catalog.Schemas(ctx, func(schema string) bool { return out.MayUse(map[string]string{"schema_name": schema}) }, l.Allowed)
	if len(l.temporary) > 0 && !slices.Contains(schemas, TemporarySchema) {
		schemas = append(schemas, TemporarySchema)
	}
	for _, schema := range schemas {
		out.Add(catalog.Database, schema, nil)
	}
	return err
}

func (l Listing) writeTables(ctx context.Context, out *source.ReportWriter) error {
	tables, err := l.tables(ctx, out)
	for _, t := range tables {
		kind := "BASE TABLE"
		if t.View != nil {
			kind = "VIEW"
		}
		out.Add(catalog.Database, t.Name.Schema, t.Name.Table, kind, "NO", orNull(t.Comment()))
	}
	for _, t := range l.temporary {
		out.Add(catalog.Database, TemporarySchema, t.Name, "LOCAL TEMPORARY", "NO", nil)
	}
	return err
}

func (l Listing) writeViews(ctx context.Context, out *source.ReportWriter) error {
	tables, err := l.tables(ctx, out)
	for _, t := range tables {
		if t.View != nil {
			out.Add(catalog.Database, t.Name.Schema, t.Name.Table, orNull(l.ViewOf(ctx, t).SQL))
		}
	}
	return err
}

func (l Listing) writeColumns(ctx context.Context, out *source.ReportWriter) error {
	tables, err := l.tables(ctx, out)
	if err != nil {
		return err
	}
	schemas, err := l.Columns(ctx, tables)
	for at, schema := range schemas {
		if schema != nil {
			writeColumnsOf(tables[at].Name, schema, tables[at].ColumnComments(), out)
		}
	}
	for _, t := range l.temporary {
		writeColumnsOf(catalog.Name{Schema: TemporarySchema, Table: t.Name}, t.Columns, nil, out)
	}
	return err
}

// writeColumnsOf takes comments by the columns' lower-case names.
func writeColumnsOf(name catalog.Name, schema *arrow.Schema, comments map[string]string, out *source.ReportWriter) {
	for i, field := range schema.Fields() {
		var precision, scale, fractionDigits any
		if decimal, ok := field.Type.(arrow.DecimalType); ok {
			precision, scale = int(decimal.GetPrecision()), int(decimal.GetScale())
		} else if field.Type.ID() == arrow.TIMESTAMP {
			fractionDigits = 6
		}
		comment := orNull(comments[strings.ToLower(field.Name)])
		out.Add(catalog.Database, name.Schema, name.Table, field.Name, i+1, nil, "YES", sqltext.Type(field.Type), nil, precision, scale, fractionDigits, comment)
	}
}

// eachKey passes over the tables that have no record key, and over those that are broken, so that they spoil no listing.
func (l Listing) eachKey(ctx context.Context, out *source.ReportWriter, visit func(name catalog.Name, fields []string)) error {
	tables, err := l.tables(ctx, out)
	if err != nil {
		return err
	}
	descriptions, err := l.Describe(ctx, tables)
	for i, description := range descriptions {
		if description != nil && len(description.Config.KeyFields) > 0 {
			visit(tables[i].Name, description.Config.KeyFields)
		}
	}
	return err
}

func recordKeyConstraint(name catalog.Name, more ...any) []any {
	return append([]any{catalog.Database, name.Schema, name.Table + "_record_key", catalog.Database, name.Schema, name.Table}, more...)
}

func (l Listing) writeConstraints(ctx context.Context, out *source.ReportWriter) error {
	return l.eachKey(ctx, out, func(name catalog.Name, _ []string) { out.Add(recordKeyConstraint(name, "PRIMARY KEY")...) })
}

func (l Listing) writeKeyColumns(ctx context.Context, out *source.ReportWriter) error {
	return l.eachKey(ctx, out, func(name catalog.Name, fields []string) {
		for i, field := range fields {
			out.Add(recordKeyConstraint(name, field, i+1)...)
		}
	})
}
