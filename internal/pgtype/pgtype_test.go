package pgtype_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/pgtype"
)

func TestEveryArrowTypeHasOneThatHoldsItsValues(t *testing.T) {
	text, money := arrow.BinaryTypes.String, &arrow.Decimal128Type{Precision: 10, Scale: 2}
	point := arrow.StructOf(arrow.Field{Name: "x", Type: money})
	for _, c := range []struct {
		of   arrow.DataType
		want string
	}{
		{arrow.Null, "text"},
		{arrow.PrimitiveTypes.Int8, "smallint"},
		{arrow.PrimitiveTypes.Uint16, "integer"},
		{arrow.PrimitiveTypes.Uint32, "bigint"},
		{arrow.PrimitiveTypes.Uint64, "numeric(20,0)"},
		{&arrow.Decimal128Type{Precision: 5, Scale: -2}, "numeric(5,-2)"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 4}, "bytea"},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, "timestamp without time zone"},
		{arrow.FixedWidthTypes.Timestamp_us, "timestamp with time zone"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, "text"},
		{arrow.FixedSizeListOf(3, arrow.PrimitiveTypes.Float32), "real[]"},
		{arrow.ListOf(arrow.ListOf(text)), "json"},
		{arrow.ListOf(point), "json"},
		{arrow.MapOf(text, text), "json"},
		{point, "json"},
	} {
		require.Equal(t, c.want, pgtype.Of(c.of).String(), c.of)
	}
	// This is what PostgreSQL 15 has in pg_attribute for a numeric(10,2)[].
	require.Equal(t, pgtype.Type{OID: 1231, ElementOID: 1700, Modifier: 655366, Size: -1, Name: "_numeric"}, pgtype.Of(arrow.ListOf(money)))
}
