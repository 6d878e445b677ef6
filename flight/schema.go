package flight

import (
	"bytes"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"hudiflight/catalog"
	"hudiflight/internal/sqltext"
)

// schemaPrefixBytes are the marker and the length that precede an encoded schema's flatbuffer.
const schemaPrefixBytes = 8

// encodeSchema returns a schema as an IPC message, which is how Flight's own messages hold one.
func encodeSchema(schema *arrow.Schema) []byte {
	payload := ipc.GetSchemaPayload(schema, &encodingPool)
	defer payload.Release()
	var encoded bytes.Buffer
	_, _ = payload.WritePayload(&encoded) // A buffer takes every write.
	return encoded.Bytes()
}

// encodeResultSchema encodes a schema with Flight SQL's column metadata, from which drivers take the SQL type's name,
// precision and scale.
func encodeResultSchema(schema *arrow.Schema) []byte {
	return encodeSchema(annotate(schema, nil))
}

// encodeTableSchema is like [encodeResultSchema], but also names each column's table and marks it as read-only and
// searchable. Comments are remarks. Flight SQL has no place for the table's own, which goes in the schema's metadata.
func encodeTableSchema(t *catalog.Table, schema *arrow.Schema) []byte {
	if t.Comment() != "" {
		schema = arrow.NewSchema(schema.Fields(), new(arrow.NewMetadata([]string{flightsql.RemarksKey}, []string{t.Comment()})))
	}
	return encodeSchema(annotate(schema, t))
}

// annotate replaces each column's metadata with Flight SQL's: about its type, and about its table unless that is nil.
func annotate(schema *arrow.Schema, t *catalog.Table) *arrow.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		keys, values := []string{flightsql.TypeNameKey}, []string{sqltext.Type(field.Type)}
		if t != nil {
			keys = append(keys, flightsql.CatalogNameKey, flightsql.SchemaNameKey, flightsql.TableNameKey,
				flightsql.IsAutoIncrementKey, flightsql.IsReadOnlyKey, flightsql.IsSearchableKey)
			values = append(values, catalog.Database, t.Name.Schema, t.Name.Table, "0", "1", "1")
			if comment := t.ColumnComment(field.Name); comment != "" {
				keys, values = append(keys, flightsql.RemarksKey), append(values, comment)
			}
		}
		if decimal, ok := field.Type.(arrow.DecimalType); ok {
			keys = append(keys, flightsql.PrecisionKey, flightsql.ScaleKey)
			values = append(values, strconv.Itoa(int(decimal.GetPrecision())), strconv.Itoa(int(decimal.GetScale())))
		} else if field.Type.ID() == arrow.STRING {
			keys, values = append(keys, flightsql.IsCaseSensitiveKey), append(values, "1")
		}
		fields[i].Metadata = arrow.NewMetadata(keys, values)
	}
	metadata := schema.Metadata()
	return arrow.NewSchema(fields, &metadata)
}

// encodeParameterSchema advertises parameter types that the JDBC driver fills without corrupting the value. That driver
// writes times as milliseconds whatever the declared unit, and truncates integers to the declared width.
func encodeParameterSchema(schema *arrow.Schema) []byte {
	fields := schema.Fields()
	for i := range fields {
		field := &fields[i]
		field.Nullable = true
		switch t := field.Type.(type) {
		case *arrow.TimestampType:
			field.Type = &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: t.TimeZone}
		case *arrow.Time64Type:
			field.Type = arrow.FixedWidthTypes.Time32ms
		case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
			field.Type = arrow.PrimitiveTypes.Int64
		}
	}
	return encodeResultSchema(arrow.NewSchema(fields, nil))
}
