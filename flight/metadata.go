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

// A metadataQuery answers one of Flight SQL's commands about the server and its tables, such as GetTables.
type metadataQuery struct {
	schema *arrow.Schema
	rows   func(context.Context) ([]row, error)
}

// metadataQueryOf returns the metadata query that a command asks for, if it is one. It does not run the query.
func (s *service) metadataQueryOf(command proto.Message) (metadataQuery, bool) {
	switch command := command.(type) {
	case *pb.CommandGetCatalogs:
		return fixedMetadata(schemas.Catalogs, row{catalog.Database}), true
	case *pb.CommandGetDbSchemas:
		return metadataQuery{schemas.DBSchemas, func(ctx context.Context) ([]row, error) { return s.schemaRowsWithTemporary(ctx, command) }}, true
	case *pb.CommandGetTables:
		schema := schemas.Tables
		if command.IncludeSchema {
			schema = schemas.TablesWithIncludedSchema
		}
		return metadataQuery{schema, func(ctx context.Context) ([]row, error) { return s.tableRowsWithTemporary(ctx, command) }}, true
	case *pb.CommandGetTableTypes:
		return fixedMetadata(schemas.TableTypes, s.typeNameRows()...), true
	case *pb.CommandGetPrimaryKeys:
		return metadataQuery{schemas.PrimaryKeys, func(ctx context.Context) ([]row, error) { return s.keyRows(ctx, command) }}, true
	case *pb.CommandGetImportedKeys, *pb.CommandGetExportedKeys, *pb.CommandGetCrossReference:
		// Hudi has no foreign keys.
		return fixedMetadata(schemas.ImportedExportedKeysAndCrossReference), true
	case *pb.CommandGetSqlInfo:
		return metadataQuery{schemas.SqlInfo, func(ctx context.Context) ([]row, error) { return s.infoRows(ctx, command), nil }}, true
	case *pb.CommandGetXdbcTypeInfo:
		return metadataQuery{schemas.XdbcTypeInfo, func(context.Context) ([]row, error) { return typeRows(command), nil }}, true
	}
	return metadataQuery{}, false
}

func fixedMetadata(schema *arrow.Schema, rows ...row) metadataQuery {
	return metadataQuery{schema, func(context.Context) ([]row, error) { return rows, nil }}
}

// send writes one batch, even if it is empty: some clients read only the first.
func (m metadataQuery) send(ctx context.Context, out *sender) error {
	rows, err := m.rows(ctx)
	if err != nil {
		return err
	}
	builder := array.NewRecordBuilder(&encodingPool, m.schema)
	defer builder.Release()
	for _, values := range rows {
		for i, value := range values {
			appendValue(builder.Field(i), value)
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	if err := out.sendSchema(encodeSchema(m.schema)); err != nil {
		return err
	}
	return out.send(batch, nil)
}

// A unionValue is a value of an Arrow union, with the code of its type.
type unionValue struct {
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
	case unionValue:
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
