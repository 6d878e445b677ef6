package duckdb

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/fault"
)

var primitiveTypes = map[arrow.Type]capi.Type{
	arrow.BOOL: capi.TypeBoolean, arrow.INT8: capi.TypeTinyInt, arrow.INT16: capi.TypeSmallInt,
	arrow.INT32: capi.TypeInteger, arrow.INT64: capi.TypeBigInt,
	arrow.FLOAT32: capi.TypeFloat, arrow.FLOAT64: capi.TypeDouble,
	arrow.STRING: capi.TypeVarchar, arrow.BINARY: capi.TypeBlob, arrow.DATE32: capi.TypeDate,
	arrow.NULL: capi.TypeInteger, arrow.TIME64: capi.TypeTime, arrow.INTERVAL_MONTH_DAY_NANO: capi.TypeInterval,
}

// logicalType returns DuckDB's type for one of the plain types that tables have. The caller destroys it.
func logicalType(t arrow.DataType) (capi.LogicalType, error) {
	var children []capi.LogicalType
	var names []string
	defer func() { destroyTypes(children) }()
	if nested, ok := t.(arrow.NestedType); ok {
		if entries, ok := t.(*arrow.MapType); ok {
			nested = entries.Elem().(arrow.NestedType)
		}
		for _, field := range nested.Fields() {
			child, err := logicalType(field.Type)
			if err != nil {
				return child, err
			}
			children, names = append(children, child), append(names, field.Name)
		}
	}
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		return capi.CreateDecimalType(uint8(t.Precision), uint8(t.Scale)), nil
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return capi.CreateLogicalType(capi.TypeTimestampTZ), nil
		}
		return capi.CreateLogicalType(capi.TypeTimestamp), nil
	case *arrow.MapType:
		return capi.CreateMapType(children[0], children[1]), nil
	case *arrow.ListType:
		return capi.CreateListType(children[0]), nil
	case *arrow.FixedSizeListType:
		return capi.CreateArrayType(children[0], capi.IdxT(t.Len())), nil
	case *arrow.StructType:
		return capi.CreateStructType(children, names), nil
	}
	if id, ok := primitiveTypes[t.ID()]; ok {
		return capi.CreateLogicalType(id), nil
	}
	return capi.LogicalType{}, fault.Unsupported("SQL has no type for %s", t)
}

// withType lends DuckDB's type for t.
func withType(t arrow.DataType, use func(capi.LogicalType)) error {
	logical, err := logicalType(t)
	if err == nil {
		use(logical)
		capi.DestroyLogicalType(&logical)
	}
	return err
}

// lacksArrowType reports whether DuckDB would export its own bytes for a type, or for one inside it.
func lacksArrowType(t capi.LogicalType) bool {
	var children []capi.LogicalType
	switch capi.GetTypeId(t) {
	case capi.TypeBit, capi.TypeBigNum, capi.TypeUHugeInt:
		return true
	case capi.TypeList, capi.TypeMap:
		children = append(children, capi.ListTypeChildType(t))
	case capi.TypeArray:
		children = append(children, capi.ArrayTypeChildType(t))
	case capi.TypeStruct, capi.TypeUnion:
		for i := range capi.StructTypeChildCount(t) {
			children = append(children, capi.StructTypeChildType(t, i))
		}
	}
	defer destroyTypes(children)
	return slices.ContainsFunc(children, lacksArrowType)
}

func destroyTypes(types []capi.LogicalType) {
	for i := range types {
		capi.DestroyLogicalType(&types[i])
	}
}
