package reader

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/format/avro"
)

// An avroFormat is records of an Avro log block, which it holds in memory.
type avroFormat struct {
	layout
	schema *avro.Schema
	datums [][]byte
}

func newAvroFormat(schema *avro.Schema, datums [][]byte) format {
	return &avroFormat{layout{schema.Fields(), []span{{0, int64(len(datums))}}}, schema, datums}
}

func (f *avroFormat) size() int64 { return 24 * int64(len(f.datums)) }

func (f *avroFormat) decoder(_ io.ReaderAt, _ int, mem memory.Allocator) decoder {
	return avroDecoder{f, mem}
}

type avroDecoder struct {
	*avroFormat
	mem memory.Allocator
}

// read ignores the budget: the records are already in memory.
func (d avroDecoder) read(columns []int, rows span, keep []int32, _ *columnar.Budget) ([]arrow.Array, error) {
	return d.schema.Columns(d.mem, pick(d.datums[rows.first:rows.end], keep), columns)
}

func (avroDecoder) close() {}

func pick[T any](all []T, keep []int32) []T {
	if keep == nil {
		return all
	}
	picked := make([]T, len(keep))
	for i, row := range keep {
		picked[i] = all[row]
	}
	return picked
}
