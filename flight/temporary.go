package flight

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"hudiflight/catalog"
	"hudiflight/planner"
)

// schemaRowsWithTemporary adds the schema of the session's temporary tables, if it has any.
func (s *service) schemaRowsWithTemporary(ctx context.Context, command *pb.CommandGetDbSchemas) ([]row, error) {
	rows, err := s.schemaRows(ctx, command)
	listed := slices.ContainsFunc(rows, func(r row) bool { return r[1] == planner.TemporarySchema })
	if err != nil || listed || s.temporaryTables(ctx, command.Catalog, command.DbSchemaFilterPattern) == nil {
		return rows, err
	}
	return sortedBySchema(append(rows, row{catalog.Database, planner.TemporarySchema})), nil
}

// tableRowsWithTemporary adds the session's temporary tables. Their type is TABLE, since most tools ask for no other.
func (s *service) tableRowsWithTemporary(ctx context.Context, command *pb.CommandGetTables) ([]row, error) {
	rows, err := s.tableRows(ctx, command)
	tables := s.temporaryTables(ctx, command.Catalog, command.DbSchemaFilterPattern)
	if err != nil || tables == nil || !wantsType(command.TableTypes, tableType) {
		return rows, err
	}
	matches, err := likeMatcher(command.TableNameFilterPattern)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		listed := row{catalog.Database, planner.TemporarySchema, t.Name, tableType}
		if command.IncludeSchema {
			listed = append(listed, encodeTableSchema(&catalog.Table{Name: catalog.Name{Schema: planner.TemporarySchema, Table: t.Name}}, t.Schema))
		}
		if matches(t.Name) {
			rows = append(rows, listed)
		}
	}
	return sortedBySchema(rows), nil
}

// temporaryTables returns the session's, if a command's filters take in their catalog and schema.
func (s *service) temporaryTables(ctx context.Context, database, schemaPattern *string) []planner.TemporaryTable {
	if matches, err := likeMatcher(schemaPattern); err != nil || !matches(planner.TemporarySchema) || !sameName(database, catalog.Database) {
		return nil
	}
	return s.uploads(ctx).Tables()
}

func sortedBySchema(rows []row) []row {
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a[1].(string), b[1].(string)) })
	return rows
}
