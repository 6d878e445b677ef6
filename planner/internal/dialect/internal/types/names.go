package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/sqltext"
)

// spellings has each kind's name in Spark and in DuckDB.
var spellings = [...]struct{ spark, duckdb string }{
	NullKind: {"void", `"NULL"`}, BooleanKind: {"boolean", "BOOLEAN"},
	TinyIntKind: {"tinyint", "TINYINT"}, SmallIntKind: {"smallint", "SMALLINT"}, IntKind: {"int", "INTEGER"}, BigIntKind: {"bigint", "BIGINT"},
	FloatKind: {"float", "FLOAT"}, DoubleKind: {"double", "DOUBLE"}, StringKind: {"string", "VARCHAR"}, BinaryKind: {"binary", "BLOB"},
	DateKind: {"date", "DATE"}, TimestampNTZKind: {"timestamp_ntz", "TIMESTAMP"}, TimestampKind: {"timestamp", "TIMESTAMPTZ"},
	YearMonthKind: {"", "INTERVAL"}, DayTimeKind: {"", "INTERVAL"}, CalendarIntervalKind: {"interval", "INTERVAL"},
}

var unitNames = []string{"year", "month", "day", "hour", "minute", "second"}

func (u Unit) String() string { return unitNames[u] }

// UnitNamed returns the unit that has a name, in any letter case.
func UnitNamed(name string) (Unit, bool) {
	at := slices.Index(unitNames, strings.ToLower(name))
	return Unit(at), at >= 0
}

// String returns the name that Spark's typeof gives, such as array<decimal(10,2)>.
func (t Type) String() string {
	switch t.Kind {
	case DecimalKind:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case YearMonthKind, DayTimeKind:
		if t.From == t.To {
			return "interval " + t.From.String()
		}
		return "interval " + t.From.String() + " to " + t.To.String()
	case ArrayKind:
		return "array<" + t.Element().String() + ">"
	case MapKind:
		return "map<" + t.Key().String() + "," + t.Element().String() + ">"
	case StructKind:
		return "struct<" + t.joinFields(",", func(f Field) string { return f.Name + ":" + f.Type.String() }) + ">"
	case OtherKind:
		return strings.ToLower(t.other)
	}
	return spellings[t.Kind].spark
}

// Spark returns the name as Spark writes it in SQL, such as MAP<STRING, INT>.
func (t Type) Spark() string {
	switch t.Kind {
	case ArrayKind:
		return "ARRAY<" + t.Element().Spark() + ">"
	case MapKind:
		return "MAP<" + t.Key().Spark() + ", " + t.Element().Spark() + ">"
	case StructKind:
		return "STRUCT<" + t.joinFields(", ", func(f Field) string { return f.Name + ": " + f.Type.Spark() }) + ">"
	}
	return strings.ToUpper(t.String())
}

// SQL returns the name of the type in which DuckDB holds the values. An interval of years
// and months holds only months, and one of days and time its whole days and the rest.
func (t Type) SQL() string {
	switch t.Kind {
	case DecimalKind:
		return t.Spark()
	case ArrayKind:
		return t.Element().SQL() + "[]"
	case MapKind:
		return "MAP(" + t.Key().SQL() + ", " + t.Element().SQL() + ")"
	case StructKind:
		return "STRUCT(" + t.joinFields(", ", func(f Field) string { return sqltext.Name(f.Name) + " " + f.Type.SQL() }) + ")"
	case OtherKind:
		return t.other
	}
	return spellings[t.Kind].duckdb
}

func (t Type) joinFields(separator string, write func(Field) string) string {
	parts := make([]string, len(t.Fields()))
	for i, field := range t.Fields() {
		parts[i] = write(field)
	}
	return strings.Join(parts, separator)
}

var arrowTypes = map[arrow.Type]Type{
	arrow.NULL: Null, arrow.BOOL: Boolean, arrow.INT8: TinyInt, arrow.INT16: SmallInt, arrow.INT32: Int, arrow.INT64: BigInt,
	arrow.FLOAT32: Float, arrow.FLOAT64: Double, arrow.STRING: String, arrow.LARGE_STRING: String, arrow.STRING_VIEW: String,
	arrow.BINARY: Binary, arrow.LARGE_BINARY: Binary, arrow.BINARY_VIEW: Binary, arrow.FIXED_SIZE_BINARY: Binary,
	arrow.DATE32: Date, arrow.DATE64: Date, arrow.DURATION: DayTime, arrow.INTERVAL_MONTH_DAY_NANO: CalendarInterval,
}

// FromArrow returns the type of a table's column or of a parameter.
func FromArrow(t arrow.DataType) Type {
	switch t := t.(type) {
	case arrow.DecimalType:
		return Decimal(int(t.GetPrecision()), int(t.GetScale()))
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return TimestampNTZ
		}
		return Timestamp
	case *arrow.DictionaryType:
		return FromArrow(t.ValueType)
	case arrow.ExtensionType:
		return FromArrow(t.StorageType())
	case *arrow.MapType:
		return Map(FromArrow(t.KeyType()), FromArrow(t.ItemType()))
	case arrow.ListLikeType:
		return Array(FromArrow(t.Elem()))
	case *arrow.StructType:
		fields := make([]Field, t.NumFields())
		for i, field := range t.Fields() {
			fields[i] = Field{field.Name, FromArrow(field.Type)}
		}
		return Struct(fields...)
	}
	if known, ok := arrowTypes[t.ID()]; ok {
		return known
	}
	return Type{Kind: OtherKind, other: sqltext.Type(t)}
}
