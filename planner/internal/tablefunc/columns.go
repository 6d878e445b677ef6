package tablefunc

import (
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

var columnTypes = map[string]arrow.DataType{
	"": arrow.BinaryTypes.String, "count": arrow.PrimitiveTypes.Int64, "flag": arrow.FixedWidthTypes.Boolean, "time": arrow.FixedWidthTypes.Timestamp_us,
	"number": arrow.PrimitiveTypes.Float64, "names": arrow.ListOf(arrow.BinaryTypes.String),
}

// reportColumns reads a list such as "name, bytes count, usable flag, since time". The default type is text.
func reportColumns(list string) *arrow.Schema {
	var fields []arrow.Field
	for column := range strings.SplitSeq(list, ",") {
		name, kind, _ := strings.Cut(strings.TrimSpace(column), " ")
		fields = append(fields, arrow.Field{Name: name, Type: columnTypes[kind], Nullable: true})
	}
	return arrow.NewSchema(fields, nil)
}

// orNull makes a null of an empty text or a zero time.
func orNull[T string | time.Time](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
