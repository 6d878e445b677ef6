package flight

import (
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
	maxPatternBytes = 4096
)

// visibleTables returns the caller's tables whose names are wanted, sorted by schema and name.
func (s *service) visibleTables(ctx context.Context, wanted func(catalog.Name) bool) ([]*catalog.Table, error) {
	tables, err := s.tables.Tables(ctx)
	allowed := userOf(ctx).Allowed
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool {
		return !wanted(t.Name) || !t.AllowedBy(allowed)
	}), err
}

// visibleSchemas returns the default schema and those of the caller's tables, sorted.
func (s *service) visibleSchemas(ctx context.Context) ([]string, error) {
	tables, err := s.visibleTables(ctx, func(catalog.Name) bool { return true })
	if err != nil {
		return nil, err
	}
	names := []string{catalog.DefaultSchema}
	for _, t := range tables {
		names = append(names, t.Name.Schema)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// schemasOf returns each table's schema, encoded.
func (s *service) schemasOf(ctx context.Context, tables []*catalog.Table) ([][]byte, error) {
	descriptions, err := catalog.Describe(ctx, tables)
	if err != nil {
		return nil, err
	}
	encoded := make([][]byte, len(tables))
	for i, description := range descriptions {
		schema := arrow.NewSchema(nil, nil)
		if description != nil {
			schema = catalog.DescribedColumns(description)
		}
		encoded[i] = encodeTableSchema(tables[i].Name, schema)
	}
	return encoded, nil
}

func (s *service) schemaRows(ctx context.Context, command *pb.CommandGetDbSchemas) ([]row, error) {
	matches, err := likeMatcher(command.DbSchemaFilterPattern)
	if err != nil || !sameName(command.Catalog, catalog.Database) {
		return nil, err
	}
	names, err := s.visibleSchemas(ctx)
	var rows []row
	for _, name := range names {
		if matches(name) {
			rows = append(rows, row{catalog.Database, name})
		}
	}
	return rows, err
}

func (s *service) tableRows(ctx context.Context, command *pb.CommandGetTables) ([]row, error) {
	schemaMatches, err := likeMatcher(command.DbSchemaFilterPattern)
	if err != nil {
		return nil, err
	}
	tableMatches, err := likeMatcher(command.TableNameFilterPattern)
	if err != nil || !sameName(command.Catalog, catalog.Database) || !wantsTables(command.TableTypes) {
		return nil, err
	}
	tables, err := s.visibleTables(ctx, func(name catalog.Name) bool { return schemaMatches(name.Schema) && tableMatches(name.Table) })
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(tables))
	for i, t := range tables {
		rows[i] = row{catalog.Database, t.Name.Schema, t.Name.Table, tableType}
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

func wantsTables(types []string) bool {
	return len(types) == 0 || slices.ContainsFunc(types, func(name string) bool {
		return strings.EqualFold(name, tableType) || strings.EqualFold(name, "BASE TABLE")
	})
}

// keyRows lists the columns of a table's record key.
func (s *service) keyRows(ctx context.Context, command *pb.CommandGetPrimaryKeys) ([]row, error) {
	tables, err := s.visibleTables(ctx, func(name catalog.Name) bool {
		return sameName(command.Catalog, catalog.Database) && sameName(command.DbSchema, name.Schema) && sameName(&command.Table, name.Table)
	})
	if err != nil {
		return nil, err
	}
	descriptions, err := catalog.Describe(ctx, tables)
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
