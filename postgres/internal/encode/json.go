package encode

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// json returns an appender that also takes null rows. It spells scalars as PostgreSQL's to_json does.
func (e *Encoder) json(values arrow.Array) appender {
	c := cellsOf(values, e.jsonValue(values))
	return func(out []byte, row int) []byte {
		if c.isNull(row) {
			return append(out, "null"...)
		}
		return c.append(out, row)
	}
}

func (e *Encoder) jsonValue(values arrow.Array) appender {
	switch v := values.(type) {
	case *array.Boolean:
		return func(out []byte, row int) []byte { return strconv.AppendBool(out, v.Value(row)) }
	case *array.Float32, *array.Float64:
		number := e.text(values)
		quoted := e.jsonString(number)
		return func(out []byte, row int) []byte {
			if with := number(out, row); with[len(with)-1] <= '9' { // It is neither NaN nor Infinity.
				return with
			}
			return quoted(out, row)
		}
	case *array.Timestamp:
		return e.jsonString(e.timestampText(v, 'T'))
	case *array.Struct:
		return e.jsonObject(v)
	case *array.Map:
		key, item := e.jsonString(e.text(v.Keys())), e.json(v.Items())
		return jsonEntries(v, "{}", func(out []byte, i int) []byte { return item(append(key(out, i), ':'), i) })
	case array.ListLike:
		return jsonEntries(v, "[]", e.json(v.ListValues()))
	case *array.SparseUnion:
		members := make([]appender, v.NumFields())
		for i := range members {
			members[i] = e.json(v.Field(i))
		}
		return func(out []byte, row int) []byte { return members[v.ChildID(row)](out, row) }
	}
	switch id := values.DataType().ID(); {
	case id == arrow.DENSE_UNION:
		return e.unsupported(values)
	case arrow.IsInteger(id) || arrow.IsDecimal(id):
		return e.text(values)
	}
	return e.jsonString(e.text(values))
}

func (e *Encoder) jsonObject(structs *array.Struct) appender {
	keys, fields := make([][]byte, structs.NumField()), make([]appender, structs.NumField())
	for i, field := range structs.DataType().(*arrow.StructType).Fields() {
		if field.Name == "" { // The fields of row(1, 2) have no names.
			field.Name = "f" + strconv.Itoa(i+1)
		}
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i], fields[i] = append(appendJSONString(keys[i], []byte(field.Name)), ':'), e.json(structs.Field(i))
	}
	return func(out []byte, row int) []byte {
		out = append(out, '{')
		for i, field := range fields {
			out = field(append(out, keys[i]...), row)
		}
		return append(out, '}')
	}
}

func jsonEntries(lists array.ListLike, brackets string, entry appender) appender {
	return func(out []byte, row int) []byte {
		out = append(out, brackets[0])
		from, to := lists.ValueOffsets(row)
		for i := from; i < to; i++ {
			if i > from {
				out = append(out, ',')
			}
			out = entry(out, int(i))
		}
		return append(out, brackets[1])
	}
}

func (e *Encoder) jsonString(text appender) appender {
	return func(out []byte, row int) []byte { return appendJSONString(e.takeBack(text(out, row), len(out))) }
}

func appendJSONString(out, text []byte) []byte {
	const hexDigits = "0123456789abcdef"
	out = append(out, '"')
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			out = append(out, '\\', b)
		case b == '\n':
			out = append(out, `\n`...)
		case b < ' ':
			out = append(out, '\\', 'u', '0', '0', hexDigits[b>>4], hexDigits[b&15])
		default:
			out = append(out, b)
		}
	}
	return append(out, '"')
}
