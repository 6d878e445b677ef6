package parquet

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/columnar"
)

// An annotation is the logical type of a primitive or a group. Files give it as a LogicalType, as
// the older ConvertedType, or as both.
type annotation struct {
	kind             kind
	precision, scale int32          // of a decimal
	unit             arrow.TimeUnit // of a timestamp
	utc              bool           // of a timestamp
}

type kind uint8

const (
	kindNone kind = iota // or one that leaves the physical type as it is
	kindString
	kindMap
	kindList
	kindDecimal
	kindDate
	kindTimestamp
	kindWideUnsigned // an unsigned integer that may use its physical type's sign bit
	kindUnknown      // read as its physical type, as the specification asks, but of unknown order
	kindUnreadable
)

func convertedType(id int32) annotation {
	switch id {
	case 0, 4, 19: // UTF8, ENUM, JSON
		return annotation{kind: kindString}
	case 1, 2: // MAP, MAP_KEY_VALUE
		return annotation{kind: kindMap}
	case 3:
		return annotation{kind: kindList}
	case 5:
		return annotation{kind: kindDecimal}
	case 6:
		return annotation{kind: kindDate}
	case 9:
		return annotation{kind: kindTimestamp, unit: arrow.Millisecond, utc: true}
	case 10:
		return annotation{kind: kindTimestamp, unit: arrow.Microsecond, utc: true}
	case 13, 14: // UINT_32, UINT_64
		return annotation{kind: kindWideUnsigned}
	case 7, 8, 11, 12, 15, 16, 17, 18, 20: // TIME_*, UINT_8, UINT_16, INT_*, BSON
		return annotation{}
	}
	return annotation{kind: kindUnknown}
}

func decodeLogicalType(t *thrift) (a annotation) {
	for id := range t.fields {
		switch id {
		case 1, 4, 12: // STRING, ENUM, JSON
			a.kind = kindString
		case 2:
			a.kind = kindMap
		case 3:
			a.kind = kindList
		case 5:
			a = decodeDecimalType(t)
		case 6:
			a.kind = kindDate
		case 8:
			a = decodeTimestampType(t)
		case 10:
			a = decodeIntType(t)
		case 7, 11, 13, 14, 16: // TIME, UNKNOWN (always null), BSON, UUID, VARIANT
		default:
			a.kind = kindUnknown
		}
	}
	return a
}

func decodeDecimalType(t *thrift) annotation {
	a := annotation{kind: kindDecimal}
	for id := range t.fields {
		switch id {
		case 1:
			a.scale = t.int32()
		case 2:
			a.precision = t.int32()
		}
	}
	return a
}

func decodeTimestampType(t *thrift) annotation {
	a := annotation{kind: kindUnreadable} // in an unknown unit
	for id := range t.fields {
		switch id {
		case 1:
			a.utc = t.bool()
		case 2:
			// Arrow and Parquet both number milli, micro and nano from 1.
			if unit := t.union(); unit >= 1 && unit <= 3 {
				a.kind, a.unit = kindTimestamp, arrow.TimeUnit(unit)
			}
		}
	}
	return a
}

func decodeIntType(t *thrift) (a annotation) {
	var bits byte
	var signed bool
	for id := range t.fields {
		switch id {
		case 1:
			t.expect(thriftByte, thriftByte)
			bits = t.byte()
		case 2:
			signed = t.bool()
		}
	}
	if !signed && bits >= 32 {
		a.kind = kindWideUnsigned
	}
	return a
}

// arrowType returns the type of a primitive element, or nil when it has none.
func (e *element) arrowType() arrow.DataType {
	if e.physical == typeFixedLenByteArray && e.length <= 0 {
		return nil
	}
	switch a := e.annotation; {
	case a.kind == kindNone || a.kind == kindUnknown:
		return e.physical.arrowType()
	case a.kind == kindString && e.isBytes():
		return arrow.BinaryTypes.String
	case a.kind == kindDate && e.physical == typeInt32:
		return arrow.FixedWidthTypes.Date32
	case a.kind == kindWideUnsigned && e.physical == typeInt32:
		return arrow.PrimitiveTypes.Int64
	case a.kind == kindTimestamp && e.physical == typeInt64:
		if a.utc {
			return &arrow.TimestampType{Unit: a.unit, TimeZone: "UTC"}
		}
		return &arrow.TimestampType{Unit: a.unit}
	case a.kind == kindDecimal && (e.isBytes() || e.physical == typeInt32 || e.physical == typeInt64):
		if a.precision >= 1 && a.precision <= decimal128.MaxPrecision && a.scale >= 0 && a.scale <= a.precision {
			return &arrow.Decimal128Type{Precision: a.precision, Scale: a.scale}
		}
	}
	return nil
}

func (p physicalType) arrowType() arrow.DataType {
	switch p {
	case typeBoolean:
		return arrow.FixedWidthTypes.Boolean
	case typeInt32:
		return arrow.PrimitiveTypes.Int32
	case typeInt64:
		return arrow.PrimitiveTypes.Int64
	case typeInt96:
		return columnar.TrueMicros
	case typeFloat:
		return arrow.PrimitiveTypes.Float32
	case typeDouble:
		return arrow.PrimitiveTypes.Float64
	case typeByteArray, typeFixedLenByteArray:
		return arrow.BinaryTypes.Binary
	}
	return nil
}

func (e *element) isBytes() bool {
	return e.physical == typeByteArray || e.physical == typeFixedLenByteArray
}

// width returns the size in bytes of a PLAIN value. It is 0 for byte arrays of any length, and for
// booleans.
func (e *element) width() int {
	switch e.physical {
	case typeInt32, typeFloat:
		return 4
	case typeInt64, typeDouble:
		return 8
	case typeInt96:
		return 12
	case typeFixedLenByteArray:
		return e.length
	}
	return 0
}
