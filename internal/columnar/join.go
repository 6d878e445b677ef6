package columnar

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// Join returns the rows of all pieces, of which there may be none, in an array that goroutines may share.
func Join(mem memory.Allocator, dataType arrow.DataType, pieces []arrow.Array) (joined arrow.Array, err error) {
	switch {
	case len(pieces) == 0:
		joined = Nulls(mem, dataType, 0)
	case len(pieces) == 1:
		joined = pieces[0]
		joined.Retain()
	case Size(pieces...) > math.MaxInt32:
		return nil, fault.Limit("one column of a file's changed rows takes more than 2 GiB; compact the table")
	default:
		if joined, err = array.Concatenate(pieces, mem); err != nil {
			return nil, err
		}
	}
	countNulls(joined)
	return joined, nil
}

// JoinBatches is [Join] for one or more batches of the same schema. The caller releases the result.
func JoinBatches(mem memory.Allocator, batches []arrow.RecordBatch) (_ arrow.RecordBatch, err error) {
	schema := batches[0].Schema()
	columns, pieces := make([]arrow.Array, schema.NumFields()), make([]arrow.Array, len(batches))
	defer Release(columns)
	for column := range columns {
		for i, batch := range batches {
			pieces[i] = batch.Column(column)
		}
		if columns[column], err = Join(mem, schema.Field(column).Type, pieces); err != nil {
			return nil, err
		}
	}
	var rows int64
	for _, batch := range batches {
		rows += batch.NumRows()
	}
	return array.NewRecordBatch(schema, columns, rows), nil
}

// countNulls computes the null counts now. A sliced Arrow array otherwise computes its count on
// first use, without a lock, which is a data race once it is shared.
func countNulls(values arrow.Array) {
	values.NullN()
	switch nested := values.(type) {
	case *array.Struct:
		for i := range nested.NumField() {
			countNulls(nested.Field(i))
		}
	case array.ListLike:
		countNulls(nested.ListValues())
	}
}

// Project returns some columns of a batch. The caller releases the result.
func Project(rows arrow.RecordBatch, columns []int) arrow.RecordBatch {
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, column := range columns {
		fields[i], arrays[i] = rows.Schema().Field(column), rows.Column(column)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, rows.NumRows())
}
