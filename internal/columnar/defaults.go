package columnar

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

const (
	// DefaultKey is the metadata key of a field's default, if that is not null.
	// The value is Arrow's JSON, with timestamps in microseconds.
	DefaultKey = "hudi.default"
	// RequiredKey marks a field that has a default, and that its table declares never null.
	RequiredKey = "hudi.required"
)

// WithMetadata returns a field with one more entry.
func WithMetadata(field arrow.Field, key, value string) arrow.Field {
	field.Metadata = arrow.NewMetadata(append(slices.Clone(field.Metadata.Keys()), key), append(slices.Clone(field.Metadata.Values()), value))
	return field
}

// Defaults say which fields get their default value in rows that were written without them.
type Defaults uint8

const (
	// RequiredDefaults is for Parquet and ORC: only required fields get their default, and others
	// are null.
	RequiredDefaults Defaults = iota
	// AllDefaults is for Avro records: every field that has a default gets it, as in Avro's schema
	// resolution.
	AllDefaults
)

// Cover reports whether a field takes a default.
func (d Defaults) Cover(field arrow.Field) bool {
	return field.Metadata.FindKey(DefaultKey) >= 0 && (d == AllDefaults || field.Metadata.FindKey(RequiredKey) >= 0)
}

// Fill returns n values of a field that rows lack: its default, or else nulls.
func (d Defaults) Fill(mem memory.Allocator, field arrow.Field, n int) (arrow.Array, error) {
	if !d.Cover(field) {
		return Nulls(mem, field.Type, n), nil
	}
	text, _ := field.Metadata.GetValue(DefaultKey)
	value, _, err := array.FromJSON(mem, field.Type, strings.NewReader("["+text+"]"))
	if err != nil {
		return nil, fault.Unsupported("the default of %q is not supported as a %s; select other columns", field.Name, field.Type)
	}
	defer value.Release()
	return Repeat(mem, value, n)
}

// HasDefault reports whether any field, nested or not, has a default.
func HasDefault(fields []arrow.Field) bool {
	return slices.ContainsFunc(fields, func(field arrow.Field) bool { return AllDefaults.Cover(field) || HasDefault(members(field.Type)) })
}

// LacksDefault reports whether a file lacks a field, nested or not, that
// [RequiredDefaults] leaves null and [AllDefaults] fills.
func LacksDefault(file, table []arrow.Field) bool {
	return slices.ContainsFunc(table, func(field arrow.Field) bool {
		at := Find(file, field.Name)
		if at < 0 {
			return AllDefaults.Cover(field) && !RequiredDefaults.Cover(field)
		}
		return LacksDefault(members(file[at].Type), members(field.Type))
	})
}

// members returns the fields of a struct, or of the structs in lists and maps.
func members(dataType arrow.DataType) []arrow.Field {
	switch t := dataType.(type) {
	case *arrow.StructType:
		return t.Fields()
	case arrow.ListLikeType:
		return members(t.Elem())
	}
	return nil
}
