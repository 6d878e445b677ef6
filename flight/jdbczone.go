package flight

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// forCaller returns a result's schema as the caller must be told it. The JDBC driver shifts a timestamp by twice
// the offset of its column's zone, so Java's clients are told UTC whatever the session's zone. The instants are the same.
func forCaller(ctx context.Context, schema *arrow.Schema) *arrow.Schema {
	if !strings.Contains(header(ctx, "user-agent"), "grpc-java") {
		return schema
	}
	metadata := schema.Metadata()
	return arrow.NewSchema(fieldsInUTC(schema.Fields()...), &metadata)
}

func fieldsInUTC(fields ...arrow.Field) []arrow.Field {
	for i, field := range fields {
		switch t := field.Type.(type) {
		case *arrow.TimestampType:
			if t.TimeZone != "" {
				fields[i].Type = &arrow.TimestampType{Unit: t.Unit, TimeZone: "UTC"}
			}
		case *arrow.MapType:
			entry := fieldsInUTC(t.KeyField(), t.ItemField())
			fields[i].Type = arrow.MapOfFields(entry[0], entry[1])
		case *arrow.ListType:
			fields[i].Type = arrow.ListOfField(fieldsInUTC(t.ElemField())[0])
		case *arrow.FixedSizeListType:
			fields[i].Type = arrow.FixedSizeListOfField(t.Len(), fieldsInUTC(t.ElemField())[0])
		case *arrow.StructType:
			fields[i].Type = arrow.StructOf(fieldsInUTC(t.Fields()...)...)
		}
	}
	return fields
}
