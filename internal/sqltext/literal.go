package sqltext

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/fault"
)

// Literal returns a constant expression for a row of an array. Text and nulls
// are left untyped, so that they adapt to what they are compared with.
func Literal(column arrow.Array, row int) (string, error) { return literal(column, row, false) }

// NarrowLiteral is like [Literal], but writes a BIGINT as an INTEGER if it fits in one.
func NarrowLiteral(column arrow.Array, row int) (string, error) { return literal(column, row, true) }

func literal(column arrow.Array, row int, narrow bool) (string, error) {
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return "(NULL)", nil
	}
	switch c := column.(type) {
	case *array.DenseUnion:
		return literal(c.Field(c.ChildID(row)), int(c.ValueOffset(row)), narrow)
	case *array.SparseUnion:
		return literal(c.Field(c.ChildID(row)), row, narrow)
	case *array.Dictionary:
		values := array.MakeFromData(c.Data().Dictionary()) // c.Dictionary writes to c, which may be shared.
		defer values.Release()
		return literal(values, c.GetValueIndex(row), narrow)
	case array.ExtensionArray:
		return literal(c.Storage(), row, narrow)
	case *array.Int64:
		if n := c.Value(row); narrow && n == int64(int32(n)) {
			return Cast(Text(c.ValueStr(row)), "INTEGER"), nil
		}
	case array.StringLike:
		if !utf8.ValidString(c.Value(row)) {
			return "", fault.Invalid("the text is not UTF-8")
		}
		return "(" + Text(c.Value(row)) + ")", nil
	case interface{ Value(int) []byte }:
		return Blob(c.Value(row)), nil
	case *array.Duration:
		unit := c.DataType().(*arrow.DurationType).Unit
		return fmt.Sprintf("to_microseconds(%d)", c.Value(row)*arrow.Duration(unit.Multiplier())/1000), nil
	case *array.MonthDayNanoInterval:
		v := c.Value(row)
		return fmt.Sprintf("(to_months(%d) + to_days(%d) + to_microseconds(%d))", v.Months, v.Days, v.Nanoseconds/1000), nil
	case *array.Struct:
		return structLiteral(c, row)
	case *array.Map:
		entries, err := listLiteral(c, row)
		return "map_from_entries(" + entries + ")", err
	case array.ListLike:
		return listLiteral(c, row)
	}
	text, ok := scalarText(column, row)
	if !ok {
		return "", fault.Unsupported("values of type %s are not supported; send text and cast it", column.DataType())
	}
	return Cast(Text(text), Type(column.DataType())), nil
}

func scalarText(column arrow.Array, row int) (string, bool) {
	switch c := column.(type) {
	case *array.Timestamp:
		t, layout := c.DataType().(*arrow.TimestampType), time.DateTime+".999999"
		if t.TimeZone != "" { // Without its offset, an instant would be read in the session's zone.
			layout += "-07"
		}
		return c.Value(row).ToTime(t.Unit).Format(layout), true
	case *array.Float32:
		return strconv.FormatFloat(float64(c.Value(row)), 'g', -1, 32), true
	case *array.Decimal128:
		return c.Value(row).ToString(c.DataType().(arrow.DecimalType).GetScale()), true
	}
	_, simple := simpleTypes[column.DataType().ID()]
	return column.ValueStr(row), simple || arrow.IsDecimal(column.DataType().ID())
}

func listLiteral(list array.ListLike, row int) (string, error) {
	var elements []string
	for at, end := list.ValueOffsets(row); at < end; at++ {
		element, err := Literal(list.ListValues(), int(at))
		if err != nil {
			return "", err
		}
		elements = append(elements, element)
	}
	return "[" + strings.Join(elements, ", ") + "]", nil // No parentheses: with them the list could not follow IN.
}

func structLiteral(column *array.Struct, row int) (string, error) {
	fields := make([]string, column.NumField())
	for i, field := range column.DataType().(*arrow.StructType).Fields() {
		value, err := Literal(column.Field(i), row)
		if err != nil {
			return "", err
		}
		fields[i] = Name(field.Name) + ": " + value
	}
	return "({" + strings.Join(fields, ", ") + "})", nil
}
