package columnar

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// Millis is the metadata of a timestamp field that its table declares in
// milliseconds. Files hold milliseconds for it whatever they claim: some Hudi
// releases labelled them as microseconds, or as plain integers.
var Millis = arrow.NewMetadata([]string{unitKey}, []string{"ms"})

const unitKey = "hudi.unit"

// TrueMicros is the type of timestamps that are known to be in microseconds, because they were
// decoded from a date and a time, as Parquet's INT96 and ORC's are. [Millis] does not apply to
// them. It equals the ordinary timestamp type, so compare pointers to tell it apart.
var TrueMicros = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}

// VectorKey is the metadata key of a list field that files hold as packed bytes.
const VectorKey = "hudi.vector"

// IsMillis reports whether a field carries [Millis].
func IsMillis(field arrow.Field) bool { return field.Metadata.FindKey(unitKey) >= 0 }

// WithMillis adds [Millis] to a field's metadata.
func WithMillis(field arrow.Field) arrow.Field { return WithMetadata(field, unitKey, "ms") }

// Conform converts a column of a file to want, its type in the table. stored has the shape of want,
// but with the names that the file uses for nested fields. Fields that the file lacks are filled as
// defaults says.
func Conform(mem memory.Allocator, column arrow.Array, stored arrow.Field, want arrow.DataType, defaults Defaults) (arrow.Array, error) {
	have := column.DataType()
	if _, nested := want.(arrow.NestedType); !nested && arrow.TypeEqual(have, want) && Unchanged(have, stored) {
		column.Retain()
		return column, nil
	}
	switch {
	case have.ID() == arrow.NULL:
		return Nulls(mem, want, column.Len()), nil
	case have.ID() == arrow.BINARY && want.ID() == arrow.STRING, have.ID() == arrow.STRING && want.ID() == arrow.BINARY,
		have.ID() == arrow.TIMESTAMP && want.ID() == arrow.TIMESTAMP && Unchanged(have, stored):
		return relabel(column.Data(), want, nil), nil
	case have.ID() == arrow.BINARY && want.ID() == arrow.LIST && stored.Metadata.FindKey(VectorKey) >= 0:
		return unpackVectors(mem, column.(*array.Binary), want.(*arrow.ListType)), nil
	case have.ID() == arrow.STRUCT && want.ID() == arrow.STRUCT:
		return conformStruct(mem, column.Data(), stored.Type.(*arrow.StructType), want.(*arrow.StructType), defaults)
	case have.ID() == want.ID() && (want.ID() == arrow.LIST || want.ID() == arrow.MAP):
		elements := column.(array.ListLike).ListValues()
		converted, err := Conform(mem, elements, stored.Type.(arrow.ListLikeType).ElemField(), want.(arrow.ListLikeType).Elem(), defaults)
		if err != nil {
			return nil, err
		}
		defer converted.Release()
		return relabel(column.Data(), want, []arrow.Array{converted}), nil
	}
	return promote(mem, column, want, IsMillis(stored))
}

// Unchanged reports whether a file's primitive values of type have need no conversion to be the
// table's. Only then do the file's statistics apply.
func Unchanged(have arrow.DataType, stored arrow.Field) bool {
	if t, ok := have.(*arrow.TimestampType); ok && stored.Type.ID() == arrow.TIMESTAMP {
		return t == TrueMicros || t.Unit == arrow.Microsecond && !IsMillis(stored)
	}
	return arrow.TypeEqual(have, stored.Type)
}

func conformStruct(mem memory.Allocator, data arrow.ArrayData, stored, want *arrow.StructType, defaults Defaults) (arrow.Array, error) {
	have := data.DataType().(*arrow.StructType).Fields()
	if Find(have, "metadata") >= 0 && Find(have, "typed_value") >= 0 && Find(stored.Fields(), "value") >= 0 && Find(stored.Fields(), "typed_value") < 0 {
		return nil, fault.Unsupported("the file shreds this VARIANT in a way that the table's schema does not show; select other columns")
	}
	children := make([]arrow.Array, want.NumFields())
	defer Release(children)
	inTable := func(name string) bool { _, ok := stored.FieldIdx(name); return ok }
	for i := range children {
		at := FindStored(have, stored.Field(i).Name, inTable)
		var err error
		if at < 0 {
			children[i], err = defaults.Fill(mem, want.Field(i), data.Offset()+data.Len())
		} else {
			child := array.MakeFromData(data.Children()[at])
			children[i], err = Conform(mem, child, stored.Field(i), want.Field(i).Type, defaults)
			child.Release()
		}
		if err != nil {
			return nil, err
		}
	}
	return relabel(data, want, children), nil
}

// unpackVectors reads Hudi's VECTOR type: little-endian floats, doubles or signed bytes.
func unpackVectors(mem memory.Allocator, packed *array.Binary, want *arrow.ListType) arrow.Array {
	lists := array.NewListBuilderWithField(mem, want.ElemField())
	defer lists.Release()
	for row := range packed.Len() {
		lists.Append(packed.IsValid(row))
		rest := packed.Value(row)
		switch elements := lists.ValueBuilder().(type) {
		case *array.Float32Builder:
			for ; len(rest) >= 4; rest = rest[4:] {
				elements.Append(math.Float32frombits(binary.LittleEndian.Uint32(rest)))
			}
		case *array.Float64Builder:
			for ; len(rest) >= 8; rest = rest[8:] {
				elements.Append(math.Float64frombits(binary.LittleEndian.Uint64(rest)))
			}
		case *array.Int32Builder:
			for _, b := range rest {
				elements.Append(int32(int8(b)))
			}
		}
	}
	return lists.NewArray()
}

// relabel returns data's buffers under another type, with other children.
func relabel(data arrow.ArrayData, dataType arrow.DataType, children []arrow.Array) arrow.Array {
	var childData []arrow.ArrayData
	for _, child := range children {
		childData = append(childData, child.Data())
	}
	relabelled := array.NewData(dataType, data.Len(), data.Buffers(), childData, data.NullN(), data.Offset())
	defer relabelled.Release()
	return array.MakeFromData(relabelled)
}

// Descend returns the field at a path within nested structs. It is null in the rows where any
// enclosing struct is null.
func Descend(mem memory.Allocator, column arrow.Array, path []string) (arrow.Array, error) {
	if len(path) == 0 {
		column.Retain()
		return column, nil
	}
	at := -1
	parent, ok := column.(*array.Struct)
	if ok {
		at = Find(parent.DataType().(*arrow.StructType).Fields(), path[0])
	}
	if at < 0 {
		return nil, fault.Unsupported("%s has no field %q", column.DataType(), path[0])
	}
	refs := make([]Ref, parent.Len())
	for i := range refs {
		if refs[i].Row = int32(i); parent.IsNull(i) {
			refs[i] = Null
		}
	}
	child, err := Gather(mem, parent.Field(at).DataType(), []arrow.Array{parent.Field(at)}, refs)
	if err != nil {
		return nil, err
	}
	defer child.Release()
	return Descend(mem, child, path[1:])
}
