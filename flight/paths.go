package flight

import (
	"context"
	"slices"
	"strings"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// ListFlights lists the caller's tables for plain Flight clients. The criteria,
// if any, are an SQL pattern for "table" or "schema.table".
func (s *service) ListFlights(criteria *pb.Criteria, stream pb.FlightService_ListFlightsServer) error {
	ctx := stream.Context()
	var pattern *string
	if len(criteria.Expression) > 0 {
		pattern = new(string(criteria.Expression))
	}
	matches, err := likeMatcher(pattern)
	if err != nil {
		return err
	}
	tables, err := s.visibleTables(ctx, anyName)
	if err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !matches(t.Name.Table) && !matches(t.Name.Schema+"."+t.Name.Table) })
	schemas, err := s.schemasOf(ctx, tables)
	if err != nil {
		return err
	}
	for i, t := range tables {
		// This ticket is not pinned to a commit: it reads the table as it is at the time of DoGet.
		descriptor := &pb.FlightDescriptor{Type: pb.FlightDescriptor_PATH, Path: []string{t.Name.Schema, t.Name.Table}}
		ticket, err := pack(descriptor)
		if err != nil {
			return err
		}
		if err := stream.Send(&pb.FlightInfo{
			FlightDescriptor: descriptor, Schema: schemas[i], TotalRecords: -1, TotalBytes: -1,
			Endpoint: []*pb.FlightEndpoint{{Ticket: &pb.Ticket{Ticket: ticket}}},
		}); err != nil {
			return err
		}
	}
	return nil
}

// selectPath returns the query that reads the table at a descriptor's path.
func (s *service) selectPath(ctx context.Context, path []string) (string, error) {
	if len(path) == 1 {
		path = s.splitName(ctx, path[0])
	}
	if len(path) == 0 || len(path) > 3 {
		return "", fault.Invalid("a path must be [table], [schema, table] or [%s, schema, table]", catalog.Database)
	}
	quoted := make([]string, len(path))
	for i, name := range path {
		quoted[i] = sqltext.Name(name)
	}
	return "SELECT * FROM " + strings.Join(quoted, "."), nil
}

// splitName splits a path of one element, such as "sales/orders" or "sales.orders", into its parts. A table whose own
// name contains the dot, such as "v1.2", is matched first.
func (s *service) splitName(ctx context.Context, name string) []string {
	separator := '.'
	if strings.Contains(name, "/") {
		separator = '/'
	} else if strings.Contains(name, ".") {
		t, allowed := s.tables.LookUp(catalog.ReadingsOfText(name)...), userOf(ctx).Allowed
		if t != nil && t.AllowedBy(allowed) {
			return []string{t.Name.Schema, t.Name.Table}
		}
	}
	return strings.FieldsFunc(name, func(c rune) bool { return c == separator })
}
