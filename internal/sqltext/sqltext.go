// Package sqltext writes names, types and values in DuckDB's SQL, quoted so that text from users cannot become SQL.
package sqltext

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// Name returns a name as an identifier.
func Name(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Text returns text as a string constant.
func Text(text string) string {
	if strings.ContainsRune(text, 0) { // which would end the statement
		return fmt.Sprintf("decode(unhex('%x'))", text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

var simpleTypes = map[arrow.Type]string{
	arrow.NULL: "INTEGER", arrow.BOOL: "BOOLEAN",
	arrow.INT8: "TINYINT", arrow.INT16: "SMALLINT", arrow.INT32: "INTEGER", arrow.INT64: "BIGINT",
	arrow.UINT8: "UTINYINT", arrow.UINT16: "USMALLINT", arrow.UINT32: "UINTEGER", arrow.UINT64: "UBIGINT",
	arrow.FLOAT16: "FLOAT", arrow.FLOAT32: "FLOAT", arrow.FLOAT64: "DOUBLE",
	arrow.STRING: "VARCHAR", arrow.LARGE_STRING: "VARCHAR", arrow.STRING_VIEW: "VARCHAR",
	arrow.BINARY: "BLOB", arrow.LARGE_BINARY: "BLOB", arrow.BINARY_VIEW: "BLOB", arrow.FIXED_SIZE_BINARY: "BLOB",
	arrow.DATE32: "DATE", arrow.DATE64: "DATE", arrow.TIME32: "TIME", arrow.TIME64: "TIME",
	arrow.DURATION: "INTERVAL", arrow.INTERVAL_MONTH_DAY_NANO: "INTERVAL",
}

// Type returns SQL's name for a type, such as DECIMAL(10,2).
func Type(t arrow.DataType) string {
	switch t := t.(type) {
	case arrow.DecimalType:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return "TIMESTAMP WITH TIME ZONE"
		}
		return "TIMESTAMP"
	case *arrow.DictionaryType:
		return Type(t.ValueType)
	case arrow.ExtensionType:
		return Type(t.StorageType())
	case *arrow.MapType:
		return "MAP(" + Type(t.KeyType()) + ", " + Type(t.ItemType()) + ")"
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("%s[%d]", Type(t.Elem()), t.Len())
	case arrow.ListLikeType:
		return Type(t.Elem()) + "[]"
	case *arrow.StructType:
		fields := make([]string, t.NumFields())
		for i, field := range t.Fields() {
			fields[i] = Name(field.Name) + " " + Type(field.Type)
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	}
	if name, ok := simpleTypes[t.ID()]; ok {
		return name
	}
	return strings.ToUpper(t.Name())
}
