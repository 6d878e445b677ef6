package avro

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// A step consumes one value. Columns compiles the schema into steps once, so that types are not
// examined again for each record.
type step func(*Cursor)

// Columns decodes some fields of the datums, given as distinct indexes into
// [Schema.Fields], and skips the rest.
func (s *Schema) Columns(mem memory.Allocator, datums [][]byte, fields []int) ([]arrow.Array, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	steps := make([]step, slices.Max(fields)+1)
	builders := make([]array.Builder, len(fields))
	for i, field := range fields {
		builders[i] = array.NewBuilder(mem, s.root.children[field].field.Type)
		defer builders[i].Release()
		builders[i].Reserve(len(datums))
		steps[field] = appender(s.root.children[field], builders[i])
	}
	for i := range steps {
		if steps[i] == nil {
			steps[i] = skipper(s.root.children[i])
		}
	}
	var cursor Cursor
	for row, datum := range datums {
		if row == sampleRows {
			reserveText(builders, datums)
		}
		cursor.rest = datum
		for _, next := range steps {
			next(&cursor)
		}
		if len(steps) == len(s.root.children) && len(cursor.rest) > 0 {
			cursor.fail("it is longer than its fields")
		}
		if cursor.err != nil {
			return nil, cursor.err
		}
	}
	columns := make([]arrow.Array, len(fields))
	for i, builder := range builders {
		columns[i] = builder.NewArray()
	}
	return columns, nil
}

// sampleRows is how many rows it takes to guess the size of the others.
const sampleRows = 256

// reserveText estimates the final size of each text column from its share of the sampled rows'
// bytes, and reserves a little more. That saves most of the copying as it grows.
func reserveText(builders []array.Builder, datums [][]byte) {
	sampled, rest := 1, 0
	for row, datum := range datums {
		if row < sampleRows {
			sampled += len(datum)
		} else {
			rest += len(datum)
		}
	}
	for _, builder := range builders {
		if text, ok := builder.(interface {
			DataLen() int
			ReserveData(int)
		}); ok {
			text.ReserveData(min(text.DataLen(), sampled) * rest / sampled * 9 / 8)
		}
	}
}

func appender(n *node, builder array.Builder) step {
	switch n.kind {
	case nullKind:
		return func(*Cursor) { builder.AppendNull() }
	case recursiveKind:
		return skipper(n)
	case unionKind:
		return unionAppender(n, builder)
	}
	raw := (*Cursor).Bytes
	if n.kind == fixedKind {
		raw = func(c *Cursor) []byte { return c.take(int64(n.size)) }
	}
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		return func(c *Cursor) { b.Append(c.Bool()) }
	case *array.Int32Builder:
		return func(c *Cursor) { b.Append(int32(c.Long())) }
	case *array.Date32Builder:
		return func(c *Cursor) { b.Append(arrow.Date32(c.Long())) }
	case *array.Int64Builder:
		return func(c *Cursor) { b.Append(c.Long()) }
	case *array.TimestampBuilder:
		return func(c *Cursor) { b.Append(arrow.Timestamp(c.Long())) }
	case *array.Float32Builder:
		return func(c *Cursor) { b.Append(c.Float()) }
	case *array.Float64Builder:
		if n.kind == floatKind {
			return func(c *Cursor) { b.Append(float64(c.Float())) }
		}
		return func(c *Cursor) { b.Append(c.Double()) }
	case *array.Decimal128Builder:
		return func(c *Cursor) { b.Append(c.decimal(raw(c))) }
	case *array.BinaryBuilder:
		return func(c *Cursor) { b.Append(raw(c)) }
	case *array.StringBuilder:
		if n.kind == enumKind {
			return choice(each(n.symbols, func(_ int, symbol string) step { return func(*Cursor) { b.Append(symbol) } }))
		}
		return func(c *Cursor) { b.BinaryBuilder.Append(c.Bytes()) }
	case *array.ListBuilder:
		item := appender(n.children[0], b.ValueBuilder())
		return func(c *Cursor) { b.Append(true); c.Items(func() { item(c) }) }
	case *array.MapBuilder:
		keys, value := b.KeyBuilder().(*array.StringBuilder), appender(n.children[0], b.ItemBuilder())
		return func(c *Cursor) {
			b.Append(true)
			c.Items(func() {
				key := c.Bytes()
				if value(c); c.err == nil {
					keys.BinaryBuilder.Append(key)
				}
			})
		}
	}
	b := builder.(*array.StructBuilder)
	fields := sequence(each(n.children, func(i int, field *node) step { return appender(field, b.FieldBuilder(i)) }))
	return func(c *Cursor) { b.Append(true); fields(c) }
}

func unionAppender(n *node, builder array.Builder) step {
	members := 0
	return choice(each(n.children, func(_ int, branch *node) step {
		if n.size == 0 || branch.kind == nullKind {
			return appender(branch, builder)
		}
		b, member := builder.(*array.StructBuilder), members
		members++
		value := appender(branch, b.FieldBuilder(member))
		return func(c *Cursor) {
			b.Append(true)
			for other := range n.size {
				if other != member {
					b.FieldBuilder(other).AppendNull()
				}
			}
			value(c)
		}
	}))
}

func skipper(n *node) step {
	children := each(n.children, func(_ int, child *node) step { return skipper(child) })
	switch n.kind {
	case nullKind:
		return func(*Cursor) {}
	case booleanKind:
		return func(c *Cursor) { c.take(1) }
	case intKind, longKind, enumKind:
		return func(c *Cursor) { c.Long() }
	case floatKind:
		return func(c *Cursor) { c.take(4) }
	case doubleKind:
		return func(c *Cursor) { c.take(8) }
	case bytesKind:
		return func(c *Cursor) { c.Bytes() }
	case fixedKind:
		return func(c *Cursor) { c.take(int64(n.size)) }
	case recordKind:
		return sequence(children)
	case arrayKind:
		return func(c *Cursor) { c.Items(func() { children[0](c) }) }
	case mapKind:
		return func(c *Cursor) { c.Items(func() { c.Bytes(); children[0](c) }) }
	case unionKind:
		return choice(children)
	}
	return func(c *Cursor) {
		c.rest, c.err = nil, fault.Unsupported("recursive Avro records are not supported")
	}
}

func sequence(steps []step) step {
	return func(c *Cursor) {
		for _, next := range steps {
			next(c)
		}
	}
}

func choice(steps []step) step {
	return func(c *Cursor) {
		if index := c.Index(len(steps)); c.err == nil {
			steps[index](c)
		}
	}
}

func each[T any](items []T, compile func(int, T) step) []step {
	steps := make([]step, len(items))
	for i, item := range items {
		steps[i] = compile(i, item)
	}
	return steps
}
