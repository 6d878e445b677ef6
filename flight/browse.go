package flight

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"hudiflight/catalog"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

const (
	// tableType is what ODBC and JDBC tools ask for, rather than SQL's BASE TABLE.
	tableType       = "TABLE"
	viewType        = "VIEW"
	maxPatternBytes = 4096
)

func anyName(string) bool { return true }

// orDefault has the test of a filter take in the default schema, if the filter is that schema's other name.
func orDefault(matches func(schema string) bool, filter *string) func(string) bool {
	return func(schema string) bool {
		return matches(schema) || schema == catalog.DefaultSchema && sameName(filter, catalog.DefaultDatabase)
	}
}

// visibleTables returns the caller's tables in the wanted schemas, sorted by schema and name.
func (s *service) visibleTables(ctx context.Context, wanted func(schema string) bool) ([]*catalog.Table, error) {
	tables, err := s.tables.TablesIn(ctx, wanted)
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !t.AllowedBy(userOf(ctx).Allowed) }), err
}

// schemasOf returns each table's schema, encoded.
func (s *service) schemasOf(ctx context.Context, tables []*catalog.Table) ([][]byte, error) {
	schemas, err := s.planner.ColumnsFor(ctx, tables, s.session(ctx).Rights())
	encoded := make([][]byte, len(schemas))
	for i, schema := range schemas {
		encoded[i] = encodeTableSchema(tables[i], cmp.Or(schema, arrow.NewSchema(nil, nil)))
	}
	return encoded, err
}

func (s *service) schemaRows(ctx context.Context, command *pb.CommandGetDbSchemas) ([]row, error) {
	matches, err := likeMatcher(command.DbSchemaFilterPattern)
	if err != nil || !sameName(command.Catalog, catalog.Database) {
		return nil, err
	}
	names, err := s.tables.Schemas(ctx, matches, userOf(ctx).Allowed)
	var rows []row
	for _, name := range names {
		rows = append(rows, row{catalog.Database, name})
	}
	return rows, err
}

func (s *service) tableRows(ctx context.Context, command *pb.CommandGetTables) ([]row, error) {
	schemaMatches, err := likeMatcher(command.DbSchemaFilterPattern)
	if err != nil {
		return nil, err
	}
	tableMatches, err := likeMatcher(command.TableNameFilterPattern)
	if err != nil || !sameName(command.Catalog, catalog.Database) {
		return nil, err
	}
	tables, err := s.visibleTables(ctx, orDefault(schemaMatches, command.DbSchemaFilterPattern))
	if err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool {
		return !tableMatches(t.Name.Table) || !wantsType(command.TableTypes, typeOf(t))
	})
	rows := make([]row, len(tables))
	for i, t := range tables {
		rows[i] = row{catalog.Database, t.Name.Schema, t.Name.Table, typeOf(t)}
	}
	if !command.IncludeSchema {
		return rows, nil
	}
	schemas, err := s.schemasOf(ctx, tables)
	for i, schema := range schemas {
		rows[i] = append(rows[i], schema)
	}
	return rows, err
}

func typeOf(t *catalog.Table) string {
	if t.View != nil {
		return viewType
	}
	return tableType
}

func wantsType(wanted []string, kind string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(name string) bool {
		return strings.EqualFold(name, kind) || kind == tableType && strings.EqualFold(name, "BASE TABLE")
	})
}

func (s *service) typeNameRows() []row {
	if s.tables.MayHaveViews() {
		return []row{{tableType}, {viewType}}
	}
	return []row{{tableType}}
}

// keyRows lists the columns of a table's record key.
func (s *service) keyRows(ctx context.Context, command *pb.CommandGetPrimaryKeys) ([]row, error) {
	tables, err := s.visibleTables(ctx, orDefault(func(schema string) bool { return sameName(command.DbSchema, schema) }, command.DbSchema))
	if err != nil || !sameName(command.Catalog, catalog.Database) {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !sameName(&command.Table, t.Name.Table) })
	descriptions, err := s.planner.DescribeTables(ctx, tables, s.session(ctx).Rights())
	var rows []row
	for i, description := range descriptions {
		name := tables[i].Name
		for at, column := range keyColumns(description) {
			rows = append(rows, row{catalog.Database, name.Schema, name.Table, column, int32(at + 1), name.Table + "_record_key"})
		}
	}
	return rows, err
}

// keyColumns returns the columns of a table's record key. It returns none for a broken table, or if a key field is
// nested: the remaining columns alone would not be unique.
func keyColumns(description *table.Description) []string {
	if description == nil {
		return nil
	}
	fields := description.Schema.Fields()
	var columns []string
	for _, name := range description.Config.KeyFields {
		at := columnar.Find(fields, name)
		if at < 0 {
			return nil
		}
		columns = append(columns, columnar.SQLNames(fields)[at].Name)
	}
	return columns
}

// sameName reports whether a name equals a filter in any letter case. A nil filter matches every name.
func sameName(filter *string, name string) bool {
	return filter == nil || strings.EqualFold(*filter, name)
}

// likeMatcher compiles a SQL LIKE pattern. A nil pattern matches everything. Letter case is ignored, as it is in names,
// and a backslash escapes the next character.
func likeMatcher(pattern *string) (func(string) bool, error) {
	if pattern == nil {
		return func(string) bool { return true }, nil
	} else if len(*pattern) > maxPatternBytes {
		return nil, fault.Limit("a pattern of names may have up to %d bytes", maxPatternBytes)
	}
	var expression strings.Builder
	escaped := false
	for i, c := range *pattern {
		switch {
		case !escaped && c == '\\' && i+1 < len(*pattern):
			escaped = true
			continue
		case !escaped && c == '%':
			expression.WriteString(".*")
		case !escaped && c == '_':
			expression.WriteString(".")
		default:
			expression.WriteString(regexp.QuoteMeta(string(c)))
		}
		escaped = false
	}
	compiled, err := regexp.Compile("(?is)^" + expression.String() + "$")
	return compiled.MatchString, err
}
