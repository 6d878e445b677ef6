package flight

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	schemas "github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"hudiflight/catalog"
)

// A row has a value for each column, of a type that [appendValue] takes.
type row = []any

// A listing is the answer to one of Flight SQL's commands about the server and its tables.
type listing struct {
	schema *arrow.Schema
	rows   func(context.Context) ([]row, error)
}

// listingOf reports whether a command asks for a listing. It does none of the work.
func (s *service) listingOf(command proto.Message) (listing, bool) {
	switch command := command.(type) {
	case *pb.CommandGetCatalogs:
		return fixedListing(schemas.Catalogs, row{catalog.Database}), true
	case *pb.CommandGetDbSchemas:
		return listing{schemas.DBSchemas, func(ctx context.Context) ([]row, error) { return s.schemaRows(ctx, command) }}, true
	case *pb.CommandGetTables:
		schema := schemas.Tables
		if command.IncludeSchema {
			schema = schemas.TablesWithIncludedSchema
		}
		return listing{schema, func(ctx context.Context) ([]row, error) { return s.tableRows(ctx, command) }}, true
	case *pb.CommandGetTableTypes:
		return fixedListing(schemas.TableTypes, row{tableType}), true
	case *pb.CommandGetPrimaryKeys:
		return listing{schemas.PrimaryKeys, func(ctx context.Context) ([]row, error) { return s.keyRows(ctx, command) }}, true
	case *pb.CommandGetImportedKeys, *pb.CommandGetExportedKeys, *pb.CommandGetCrossReference:
		// Hudi has no foreign keys.
		return fixedListing(schemas.ImportedExportedKeysAndCrossReference), true
	case *pb.CommandGetSqlInfo:
		return listing{schemas.SqlInfo, func(context.Context) ([]row, error) { return s.infoRows(command), nil }}, true
	case *pb.CommandGetXdbcTypeInfo:
		return listing{schemas.XdbcTypeInfo, func(context.Context) ([]row, error) { return typeRows(command), nil }}, true
	}
	return listing{}, false
}

func fixedListing(schema *arrow.Schema, rows ...row) listing {
	return listing{schema, func(context.Context) ([]row, error) { return rows, nil }}
}

// send writes one batch, even if it is empty: some clients read only the first.
func (l listing) send(ctx context.Context, out *sender) error {
	rows, err := l.rows(ctx)
	if err != nil {
		return err
	}
	builder := array.NewRecordBuilder(&scratch, l.schema)
	defer builder.Release()
	for _, values := range rows {
		for i, value := range values {
			appendValue(builder.Field(i), value)
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	if err := out.sendSchema(encodeSchema(l.schema)); err != nil {
		return err
	}
	return out.send(batch, nil)
}

// A variant is a value of a union.
type variant struct {
	code  arrow.UnionTypeCode
	value any
}

// appendValue appends nil, or a value of the Go type that matches the builder.
func appendValue(to array.Builder, value any) {
	switch value := value.(type) {
	case string:
		to.(*array.StringBuilder).Append(value)
	case []byte:
		to.(*array.BinaryBuilder).Append(value)
	case bool:
		to.(*array.BooleanBuilder).Append(value)
	case int32:
		to.(*array.Int32Builder).Append(value)
	case uint32:
		to.(*array.Uint32Builder).Append(value)
	case int64:
		to.(*array.Int64Builder).Append(value)
	case []string:
		appendList(to, value)
	case map[int32][]int32:
		entries := to.(*array.MapBuilder)
		entries.Append(true)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			appendValue(entries.KeyBuilder(), key)
			appendList(entries.ItemBuilder(), value[key])
		}
	case variant:
		union := to.(*array.DenseUnionBuilder)
		union.Append(value.code)
		appendValue(union.Child(int(value.code)), value.value)
	case nil:
		to.AppendNull()
	}
}

func appendList[T any](to array.Builder, values []T) {
	list := to.(*array.ListBuilder)
	list.Append(true)
	for _, value := range values {
		appendValue(list.ValueBuilder(), value)
	}
}
