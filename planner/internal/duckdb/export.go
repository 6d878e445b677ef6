package duckdb

/*
#include <stdint.h>
#include <stdlib.h>

// The bindings keep these behind a build tag, but the library always has them.
void *duckdb_to_arrow_schema(void *options, void *types, char **names, uint64_t count, void *out);
void *duckdb_data_chunk_to_arrow(void *options, void *chunk, void *out);
*/
import "C"

import (
	"context"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/apache/arrow-go/v18/arrow/compute"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/fault"
)

// An exporter turns DuckDB's results into Arrow.
type exporter struct{ options capi.ArrowOptions }

func (x exporter) resultSchema(statement capi.PreparedStatement) (*arrow.Schema, error) {
	return x.columns(capi.PreparedStatementColumnCount(statement), func(i capi.IdxT) (string, capi.LogicalType) {
		return capi.PreparedStatementColumnName(statement, i), capi.PreparedStatementColumnLogicalType(statement, i)
	})
}

func (x exporter) columns(count capi.IdxT, column func(capi.IdxT) (string, capi.LogicalType)) (*arrow.Schema, error) {
	names, types := make([]string, count), make([]capi.LogicalType, count)
	for i := range count {
		names[i], types[i] = column(i)
	}
	return x.schema(names, types)
}

// schema consumes the types. It returns nil if one of them is not known yet.
func (x exporter) schema(names []string, types []capi.LogicalType) (*arrow.Schema, error) {
	defer destroyTypes(types)
	if slices.ContainsFunc(types, func(t capi.LogicalType) bool { return t.Ptr == nil || capi.GetTypeId(t) == capi.TypeInvalid }) {
		return nil, nil
	}
	if at := slices.IndexFunc(types, lacksArrowType); at >= 0 {
		return nil, fault.Unsupported("column %s holds a BIT, BIGNUM or UHUGEINT, which Arrow has no type for; cast that to VARCHAR", names[at])
	}
	cNames := make([]*C.char, len(names))
	for i, name := range names {
		cNames[i] = C.CString(name)
		defer C.free(unsafe.Pointer(cNames[i]))
	}
	var exported cdata.CArrowSchema
	failure := C.duckdb_to_arrow_schema(x.options.Ptr, unsafe.Pointer(&types[0]), &cNames[0], C.uint64_t(len(types)), unsafe.Pointer(&exported))
	if err := exportError(failure); err != nil {
		return nil, err
	}
	schema, err := cdata.ImportCArrowSchema(&exported)
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(plainFields(schema.Fields()), nil), nil
}

// batch consumes the chunk.
func (x exporter) batch(ctx context.Context, schema *arrow.Schema, chunk capi.DataChunk) (arrow.RecordBatch, error) {
	defer capi.DestroyDataChunk(&chunk)
	var exported cdata.CArrowArray
	if err := exportError(C.duckdb_data_chunk_to_arrow(x.options.Ptr, chunk.Ptr, unsafe.Pointer(&exported))); err != nil {
		return nil, err
	}
	batch, err := cdata.ImportCRecordBatchWithSchema(&exported, schema)
	if err != nil || !slices.ContainsFunc(batch.Columns(), func(c arrow.Array) bool { return isEnum(c.DataType()) }) {
		return batch, err
	}
	defer batch.Release()
	return decodeEnums(ctx, batch)
}

func exportError(failure unsafe.Pointer) error {
	if failure == nil {
		return nil
	}
	data := capi.ErrorData{Ptr: failure}
	defer capi.DestroyErrorData(&data)
	if !capi.ErrorDataHasError(data) {
		return nil
	}
	return fault.Unsupported("the result cannot be sent as Arrow; cast it to another type: %s", capi.ErrorDataMessage(data))
}

// plainFields gives nested fields the names that Arrow's libraries do, and drops extension types.
func plainFields(fields []arrow.Field) []arrow.Field {
	for i, field := range fields {
		fields[i] = arrow.Field{Name: field.Name, Type: plainType(field.Type), Nullable: true}
	}
	return fields
}

func plainType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return plainType(t.StorageType())
	case *arrow.TimestampType:
		return &arrow.TimestampType{Unit: t.Unit, TimeZone: arrowZone(t.TimeZone)}
	case *arrow.MapType:
		return arrow.MapOf(plainType(t.KeyType()), plainType(t.ItemType()))
	case *arrow.ListType:
		return arrow.ListOf(plainType(t.Elem()))
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOf(t.Len(), plainType(t.Elem()))
	case *arrow.StructType:
		return arrow.StructOf(plainFields(t.Fields())...)
	}
	return t
}

func isEnum(t arrow.DataType) bool { return t.ID() == arrow.DICTIONARY }

func nestsEnum(t arrow.DataType) bool {
	nested, ok := t.(arrow.NestedType)
	return ok && slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return isEnum(f.Type) || nestsEnum(f.Type) })
}

// withoutEnums makes text of them, since JDBC cannot read dictionaries.
func withoutEnums(schema *arrow.Schema) (*arrow.Schema, error) {
	fields := schema.Fields()
	for i, field := range fields {
		if isEnum(field.Type) {
			fields[i].Type = arrow.BinaryTypes.String
		} else if nestsEnum(field.Type) {
			return nil, fault.Unsupported("column %s has an ENUM inside it; cast that to VARCHAR", field.Name)
		}
	}
	return arrow.NewSchema(fields, nil), nil
}

func decodeEnums(ctx context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	schema, err := withoutEnums(batch.Schema())
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(batch.Columns())
	for i, column := range columns {
		if enum, ok := column.(*array.Dictionary); ok {
			if columns[i], err = compute.TakeArray(ctx, enum.Dictionary(), enum.Indices()); err != nil {
				return nil, err
			}
			defer columns[i].Release()
		}
	}
	return array.NewRecordBatch(schema, columns, batch.NumRows()), nil
}
