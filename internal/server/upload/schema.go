package upload

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

const (
	// maxFields counts nested ones too.
	maxFields    = 4096
	maxNameBytes = 1024
	maxDigits    = 38
	// fieldBytes is about what a field, or an array without its buffers, takes in memory.
	fieldBytes = 512
)

// plainTypes has what each simple type is kept as. A column that has only nulls is text, which SQL can compare with most types.
var plainTypes = func() map[arrow.Type]arrow.DataType {
	types := map[arrow.Type]arrow.DataType{}
	for plain, ids := range map[arrow.DataType][]arrow.Type{
		arrow.FixedWidthTypes.Boolean:              {arrow.BOOL},
		arrow.PrimitiveTypes.Int32:                 {arrow.INT8, arrow.INT16, arrow.INT32, arrow.UINT8, arrow.UINT16},
		arrow.PrimitiveTypes.Int64:                 {arrow.INT64, arrow.UINT32},
		&arrow.Decimal128Type{Precision: 20}:       {arrow.UINT64},
		arrow.PrimitiveTypes.Float32:               {arrow.FLOAT16, arrow.FLOAT32},
		arrow.PrimitiveTypes.Float64:               {arrow.FLOAT64},
		arrow.BinaryTypes.String:                   {arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW, arrow.NULL},
		arrow.BinaryTypes.Binary:                   {arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY},
		arrow.FixedWidthTypes.Date32:               {arrow.DATE32, arrow.DATE64},
		arrow.FixedWidthTypes.Time64us:             {arrow.TIME32, arrow.TIME64},
		arrow.FixedWidthTypes.MonthDayNanoInterval: {arrow.DURATION, arrow.INTERVAL_MONTH_DAY_NANO},
	} {
		for _, id := range ids {
			types[id] = plain
		}
	}
	return types
}()

// plainSchema returns the schema that an upload is kept in. It has no metadata.
func plainSchema(uploaded *arrow.Schema) (*arrow.Schema, error) {
	if count := countFields(arrow.StructOf(uploaded.Fields()...)) - 1; count > maxFields {
		return nil, fault.Limit("it has %d columns and nested fields, and the limit is %d", count, maxFields)
	}
	fields, err := plainFields(uploaded.Fields(), "column")
	return arrow.NewSchema(fields, nil), err
}

// plainFields changes fields in place. kind is what errors call one.
func plainFields(fields []arrow.Field, kind string) ([]arrow.Field, error) {
	if len(fields) == 0 {
		return nil, fault.Invalid("it needs at least one %s", kind)
	}
	taken := map[string]bool{}
	for i, field := range fields {
		if err := checkName(field.Name); err != nil {
			return nil, fmt.Errorf("the name of %s %d: %w", kind, i+1, err)
		} else if taken[strings.ToLower(field.Name)] {
			return nil, fault.Invalid("two %ss are called %s, in some letter case; rename one", kind, field.Name)
		}
		plain, err := plainType(field.Type)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", kind, field.Name, err)
		}
		fields[i], taken[strings.ToLower(field.Name)] = arrow.Field{Name: field.Name, Type: plain, Nullable: true}, true
	}
	return fields, nil
}

func checkName(name string) error {
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return fault.Invalid("it must have 1 to %d bytes of UTF-8, without a NUL", maxNameBytes)
	}
	return nil
}

func plainType(uploaded arrow.DataType) (arrow.DataType, error) {
	switch t := uploaded.(type) {
	case *extensions.UUIDType:
		return arrow.BinaryTypes.String, nil
	case arrow.ExtensionType:
		return plainType(t.StorageType())
	case *arrow.DictionaryType:
		return plainType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return plainType(t.Encoded())
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return &arrow.TimestampType{Unit: arrow.Microsecond}, nil
		}
		return arrow.FixedWidthTypes.Timestamp_us, nil
	case arrow.DecimalType:
		if precision, scale := t.GetPrecision(), t.GetScale(); 1 <= precision && precision <= maxDigits && 0 <= scale && scale <= precision {
			return &arrow.Decimal128Type{Precision: precision, Scale: scale}, nil
		}
		return nil, fault.Unsupported("%s is not supported; cast it to a decimal of up to %d digits, with a scale from 0 to their number", t, maxDigits)
	case *arrow.StructType:
		fields, err := plainFields(t.Fields(), "field")
		return arrow.StructOf(fields...), err
	case *arrow.MapType:
		key, err := plainType(t.KeyType())
		if err != nil {
			return nil, err
		}
		item, err := plainType(t.ItemType())
		if err != nil {
			return nil, err
		}
		return arrow.MapOf(key, item), nil
	case arrow.ListLikeType:
		element, err := plainType(t.Elem())
		if err != nil {
			return nil, err
		}
		return arrow.ListOf(element), nil
	}
	if plain, ok := plainTypes[uploaded.ID()]; ok {
		return plain, nil
	}
	return nil, fault.Unsupported("Arrow's type %s is not supported; cast it to another, such as text", uploaded.Name())
}

// countFields counts a type and those within it.
func countFields(t arrow.DataType) int {
	count := 1
	if nested, ok := t.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			count += countFields(field.Type)
		}
	}
	return count
}

func schemaBytes(schema *arrow.Schema) int64 {
	row := arrow.StructOf(schema.Fields()...)
	return int64(maxNameBytes + countFields(row)*fieldBytes + len(row.Fingerprint()))
}

// matchColumns returns, for each column of a table, the index of an upload's column of that name. plain is the upload's [plainSchema].
func matchColumns(table, plain, uploaded *arrow.Schema) ([]int, error) {
	byName := map[string]int{}
	for i, field := range plain.Fields() {
		byName[strings.ToLower(field.Name)] = i
	}
	sources := make([]int, table.NumFields())
	for i, column := range table.Fields() {
		at, found := byName[strings.ToLower(column.Name)]
		if !found {
			return nil, fault.Invalid("the new rows lack its column %s; add that, or upload in the mode replace", column.Name)
		} else if given := plain.Field(at).Type; !arrow.TypeEqual(given, column.Type) && uploaded.Field(at).Type.ID() != arrow.NULL {
			return nil, fault.Invalid("its column %s is %s, and that of the new rows %s; cast it, or upload in the mode replace",
				column.Name, sqltext.Type(column.Type), sqltext.Type(given))
		}
		sources[i] = at
	}
	for i, field := range plain.Fields() {
		if len(sources) < plain.NumFields() && !slices.Contains(sources, i) {
			return nil, fault.Invalid("it has no column %s; leave that out, or upload in the mode replace", field.Name)
		}
	}
	return sources, nil
}
