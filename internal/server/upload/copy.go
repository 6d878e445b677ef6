package upload

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

const (
	batchBytes  = 2 << 20
	maxRowBytes = 16 << 20
	// valueBytes is about what a value takes, apart from its text.
	valueBytes = 8
)

var errLargeRow = fault.Limit("a row may take up to %d MiB", maxRowBytes>>20)

// A copier turns uploaded batches of any size into plain ones of about batchBytes. It counts each
// value before it copies it, since a few bytes of a dictionary or of nulls may stand for very many.
type copier struct {
	builder *array.RecordBuilder
	// sources has, for each column, the index of the uploaded one.
	sources []int
	keep    func(batch arrow.RecordBatch, bytes int64) error
	// rows counts all that were copied. pendingBytes is for those in the builder, and rowBytes for the last one.
	rows, pendingBytes, rowBytes int
}

func newCopier(plain *arrow.Schema, sources []int, keep func(arrow.RecordBatch, int64) error) *copier {
	return &copier{builder: array.NewRecordBuilder(memory.NewGoAllocator(), plain), sources: sources, keep: keep}
}

// add copies a batch. Arrow's full validation can take quadratic time on views that overlap. So only the
// buffers' sizes are checked first, and an offset or an index that is out of range shows as a panic.
func (c *copier) add(batch arrow.RecordBatch) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errMalformed(fmt.Errorf("row %d: %v", c.rows+1, cause))
		}
	}()
	if err := array.ValidateRecord(batch); err != nil {
		return errMalformed(err)
	}
	for row := range int(batch.NumRows()) {
		c.rowBytes = 0
		for i, source := range c.sources {
			if err := c.copyValue(c.builder.Field(i), batch.Column(source), row); err != nil {
				return fmt.Errorf("row %d, column %s: %w", c.rows+1, batch.ColumnName(source), err)
			}
		}
		c.rows++
		if c.pendingBytes += c.rowBytes; c.pendingBytes >= batchBytes {
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func errMalformed(cause error) error {
	return fault.Invalid("the upload is not valid Arrow data: %w", cause)
}

// flush hands on the rows in the builder, in buffers without its spare room.
func (c *copier) flush() error {
	if c.pendingBytes == 0 {
		return nil
	}
	c.pendingBytes = 0
	built := c.builder.NewRecordBatch()
	columns, bytes := make([]arrow.Array, built.NumCols()), int64(0)
	for i, roomy := range built.Columns() {
		column, err := array.Concatenate([]arrow.Array{roomy}, memory.NewGoAllocator())
		if err != nil {
			return err
		}
		columns[i], bytes = column, bytes+columnar.Size(column)+int64(countFields(column.DataType())*fieldBytes)
	}
	return c.keep(array.NewRecordBatch(built.Schema(), columns, built.NumRows()), bytes)
}

func (c *copier) spend(bytes int) error {
	if c.rowBytes += bytes; c.rowBytes > maxRowBytes {
		return errLargeRow
	}
	return nil
}

func (c *copier) copyValue(to array.Builder, from arrow.Array, row int) error {
	from, row = decode(from, row)
	if from == nil {
		return c.appendNull(to)
	} else if err := c.spend(valueBytes); err != nil {
		return err
	}
	switch to := to.(type) {
	case *array.StringBuilder:
		text, err := textAt(from, row)
		if err == nil {
			err = c.spend(len(text))
		}
		if err == nil {
			to.Append(text)
		}
		return err
	case *array.BinaryBuilder:
		bytes := from.(interface{ Value(int) []byte }).Value(row)
		err := c.spend(len(bytes))
		if err == nil {
			to.Append(bytes)
		}
		return err
	case *array.StructBuilder:
		to.Append(true)
		for i := range to.NumField() {
			if err := c.copyValue(to.FieldBuilder(i), from.(*array.Struct).Field(i), row); err != nil {
				return err
			}
		}
		return nil
	case *array.MapBuilder:
		to.Append(true)
		return c.copyEntries(to, from.(*array.Map), row)
	case *array.ListBuilder:
		to.Append(true)
		list := from.(array.ListLike)
		return eachElement(list, row, func(at int) error { return c.copyValue(to.ValueBuilder(), list.ListValues(), at) })
	}
	return copyFixed(to, from, row)
}

// decode sees through encodings, to where a value is stored. It returns nil for a null.
func decode(from arrow.Array, row int) (arrow.Array, int) {
	if row < 0 || row >= from.Len() {
		panic("an index is out of range")
	} else if from.IsNull(row) {
		return nil, 0
	}
	switch encoded := from.(type) {
	case *array.Null:
		return nil, 0
	case *array.Dictionary:
		return decode(encoded.Dictionary(), encoded.GetValueIndex(row))
	case *array.RunEndEncoded:
		return decode(encoded.Values(), encoded.GetPhysicalIndex(row))
	case *extensions.UUIDArray:
	case array.ExtensionArray:
		return decode(encoded.Storage(), row)
	}
	return from, row
}

func (c *copier) appendNull(to array.Builder) error {
	values := 1
	if record, ok := to.(*array.StructBuilder); ok { // Each of its fields gets a null too.
		values = countFields(record.Type())
	}
	to.AppendNull()
	return c.spend(values * valueBytes)
}

func (c *copier) copyEntries(to *array.MapBuilder, from *array.Map, row int) error {
	return eachElement(from, row, func(at int) error {
		if key, _ := decode(from.Keys(), at); key == nil {
			return fault.Invalid("a map's key is null")
		} else if err := c.copyValue(to.KeyBuilder(), from.Keys(), at); err != nil {
			return err
		}
		return c.copyValue(to.ItemBuilder(), from.Items(), at)
	})
}

func eachElement(list array.ListLike, row int, visit func(at int) error) (err error) {
	first, end := list.ValueOffsets(row)
	if first > end {
		return errMalformed(fmt.Errorf("a list runs from %d to %d", first, end))
	}
	for at := first; at < end && err == nil; at++ {
		err = visit(int(at))
	}
	return err
}
