package cdc

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// A jsonEncoder appends one row of a column as JSON. Values are formatted as in Spark's CDC
// images: a double as 10.0, a date as its day number, a timestamp as microseconds, and bytes
// in Base64. A decimal has every digit of its scale.
type jsonEncoder func(text []byte, row int) []byte

// isPhysical reports whether a column tells where a row is stored. Table services
// change such columns without changing the row.
func isPhysical(column string) bool {
	return column == table.SequenceColumn || column == table.FileNameColumn
}

// rowEncoders returns an encoder for each batch, which writes a row as a JSON object without
// the physical columns.
func rowEncoders(batches []arrow.RecordBatch) []jsonEncoder {
	encoders := make([]jsonEncoder, len(batches))
	for i, batch := range batches {
		var members object
		for at, column := range batch.Columns() {
			if name := batch.ColumnName(at); !isPhysical(name) {
				members.add(name, column)
			}
		}
		encoders[i] = members.encode
	}
	return encoders
}

// ImagesAsJSON turns a column of images that are structs into the text that [Options.JSON] gives.
// It is for a caller that changes them first. The caller releases the result.
func ImagesAsJSON(mem memory.Allocator, images *array.Struct) (arrow.Array, error) {
	rows := array.RecordFromStructArray(images, nil)
	defer rows.Release()
	refs := make([]columnar.Ref, images.Len())
	for row := range refs {
		if refs[row].Row = int32(row); images.IsNull(row) {
			refs[row] = columnar.Null
		}
	}
	d := &differ{Changes: &Changes{options: Options{Allocator: mem}}}
	return d.jsonImages([]arrow.RecordBatch{rows})(refs)
}

type object []member

type member struct {
	prefix string // the comma and the name
	value  jsonEncoder
}

func (o *object) add(name string, column arrow.Array) {
	var prefix []byte
	if len(*o) > 0 {
		prefix = append(prefix, ',')
	}
	*o = append(*o, member{string(appendQuoted(prefix, name)) + ":", newEncoder(column)})
}

func (o object) encode(text []byte, row int) []byte {
	text = append(text, '{')
	for _, m := range o {
		text = m.value(append(text, m.prefix...), row)
	}
	return append(text, '}')
}

func newEncoder(column arrow.Array) jsonEncoder {
	value := valueEncoder(column)
	if column.NullN() == 0 {
		return value
	}
	return func(text []byte, row int) []byte {
		if column.IsNull(row) {
			return append(text, "null"...)
		}
		return value(text, row)
	}
}

func valueEncoder(column arrow.Array) jsonEncoder {
	switch c := column.(type) {
	case *array.String:
		return func(text []byte, row int) []byte { return appendQuoted(text, c.Value(row)) }
	case *array.Binary:
		return func(text []byte, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(text, '"'), c.Value(row)), '"')
		}
	case *array.Int32:
		return integerEncoder(c.Values())
	case *array.Int64:
		return integerEncoder(c.Values())
	case *array.Date32:
		return integerEncoder(c.Values())
	case *array.Timestamp:
		return integerEncoder(c.Values())
	case *array.Float32:
		return func(text []byte, row int) []byte { return appendFloat(text, float64(c.Value(row)), 32) }
	case *array.Float64:
		return func(text []byte, row int) []byte { return appendFloat(text, c.Value(row), 64) }
	case *array.Decimal128:
		return decimalEncoder(c)
	case *array.Struct:
		var members object
		for i, field := range c.DataType().(*arrow.StructType).Fields() {
			members.add(field.Name, c.Field(i))
		}
		return members.encode
	case *array.Map:
		return listEncoder(c, "{}", entryEncoder(c))
	case *array.List:
		return listEncoder(c, "[]", newEncoder(c.ListValues()))
	}
	return func(text []byte, row int) []byte { return append(text, columnar.Text(column, row)...) }
}

func integerEncoder[T ~int32 | ~int64](values []T) jsonEncoder {
	return func(text []byte, row int) []byte { return strconv.AppendInt(text, int64(values[row]), 10) }
}

func decimalEncoder(column *array.Decimal128) jsonEncoder {
	scale := column.DataType().(*arrow.Decimal128Type).Scale
	return func(text []byte, row int) []byte {
		return columnar.AppendDecimal(text, column.Value(row), scale)
	}
}

func appendFloat(text []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) { // JSON has no number for these.
		return appendQuoted(text, columnar.FloatText(f, bits))
	}
	return append(text, columnar.FloatText(f, bits)...)
}

func listEncoder(column array.ListLike, brackets string, element jsonEncoder) jsonEncoder {
	return func(text []byte, row int) []byte {
		text = append(text, brackets[0])
		first, end := column.ValueOffsets(row)
		for i := first; i < end; i++ {
			if i > first {
				text = append(text, ',')
			}
			text = element(text, int(i))
		}
		return append(text, brackets[1])
	}
}

func entryEncoder(column *array.Map) jsonEncoder {
	key, item := newEncoder(column.Keys()), newEncoder(column.Items())
	return func(text []byte, i int) []byte {
		start := len(text)
		if text = key(text, i); text[start] != '"' {
			text = appendQuoted(text[:start], string(text[start:]))
		}
		return item(append(text, ':'), i)
	}
}

// escapes holds the escape sequence of each ASCII character that needs one in a JSON string.
var escapes = func() (table [utf8.RuneSelf]string) {
	for c := range byte(' ') {
		table[c] = `\u00` + string("01"[c>>4]) + string("0123456789ABCDEF"[c&15])
	}
	table['"'], table['\\'], table['\b'], table['\f'], table['\n'], table['\r'], table['\t'] = `\"`, `\\`, `\b`, `\f`, `\n`, `\r`, `\t`
	return table
}()

// plainPrefix returns the length of a prefix of text that needs no escaping. It tests eight
// bytes at a time, so that may not be the longest such prefix.
func plainPrefix(text string) int {
	const ones, signs = 0x0101010101010101, 0x8080808080808080
	plain := func(eight string) bool {
		word := binary.LittleEndian.Uint64([]byte(eight[:8]))
		// Subtracting sets the sign of an ASCII byte that is below a space, or that the XOR has zeroed.
		return ((word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&^word&signs == 0
	}
	n := 0
	for len(text)-n >= 8 && plain(text[n:]) {
		n += 8
	}
	return n
}

func appendQuoted(text []byte, value string) []byte {
	text = append(text, '"')
	done := 0
	for i := plainPrefix(value); i < len(value); i++ {
		if c := value[i]; c < ' ' || c == '"' || c == '\\' {
			text, done = append(append(text, value[done:i]...), escapes[c]...), i+1
		}
	}
	return append(append(text, value[done:]...), '"')
}
