// Package pgtype gives the PostgreSQL type of each Arrow type. The wire and pg_catalog share
// this one mapping, so that a column arrives as the type that it was described with.
package pgtype

import (
	"github.com/apache/arrow-go/v18/arrow"
)

// A Type is one of PostgreSQL's, as a column has it.
type Type struct {
	// ElementOID is zero unless the type is an array.
	OID, ElementOID uint32
	// Modifier holds the precision and scale of a numeric, or of an array's numerics. It is -1 if there is none.
	Modifier int32
	// Size is in bytes, and negative if it varies.
	Size int16
	// Name is the one in pg_type, such as int4, or _int4 for an array.
	Name string
}

// Of returns the type that holds every value of an Arrow type. Unsigned integers widen, up to numeric.
// A list of scalars is an array. A struct, a map, a union, and a list of those or of lists are json.
func Of(t arrow.DataType) Type {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return Of(t.StorageType())
	case *arrow.DictionaryType:
		return Of(t.ValueType)
	case *arrow.RunEndEncodedType:
		return Of(t.Encoded())
	case arrow.DecimalType:
		return numeric(t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return scalar("timestamptz")
		}
		return scalar("timestamp")
	case *arrow.MapType:
		return scalar("json")
	case arrow.ListLikeType:
		if element := Of(t.Elem()); element.ElementOID == 0 && element.Name != "json" {
			return element.Array()
		}
		return scalar("json")
	case arrow.NestedType:
		return scalar("json")
	case *arrow.Uint64Type:
		return numeric(20, 0)
	}
	if name, ok := scalarNames[t.ID()]; ok {
		return scalar(name)
	}
	return scalar("text")
}

var scalarNames = map[arrow.Type]string{
	arrow.BOOL: "bool", arrow.INT8: "int2", arrow.INT16: "int2", arrow.INT32: "int4", arrow.INT64: "int8",
	arrow.UINT8: "int2", arrow.UINT16: "int4", arrow.UINT32: "int8",
	arrow.FLOAT16: "float4", arrow.FLOAT32: "float4", arrow.FLOAT64: "float8",
	arrow.BINARY: "bytea", arrow.LARGE_BINARY: "bytea", arrow.BINARY_VIEW: "bytea", arrow.FIXED_SIZE_BINARY: "bytea",
	arrow.DATE32: "date", arrow.DATE64: "date", arrow.TIME32: "time", arrow.TIME64: "time",
	arrow.DURATION: "interval", arrow.INTERVAL_MONTHS: "interval", arrow.INTERVAL_DAY_TIME: "interval", arrow.INTERVAL_MONTH_DAY_NANO: "interval",
}

// modifierOffset is the size of a value's header, which PostgreSQL adds to every modifier that limits a length.
const modifierOffset = 4

func numeric(precision, scale int32) Type {
	t := scalar("numeric")
	t.Modifier = (precision<<16 | scale&0x7ff) + modifierOffset
	return t
}

// Digits returns the precision and scale of a numeric, or of an array's numerics.
func (t Type) Digits() (precision, scale int, ok bool) {
	if t.Modifier < modifierOffset || t.Builtin().Name != "numeric" {
		return 0, 0, false
	}
	packed := int(t.Modifier - modifierOffset)
	return packed >> 16, (packed&0x7ff ^ 0x400) - 0x400, true // The scale has 11 bits and a sign.
}

// Array returns the type of an array of a scalar type.
func (t Type) Array() Type {
	return Type{OID: t.Builtin().ArrayOID, ElementOID: t.OID, Modifier: t.Modifier, Size: -1, Name: "_" + t.Name}
}
