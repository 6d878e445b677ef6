package duckdb

import (
	"cmp"
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
)

// heapBytesPerColumn is what DuckDB allocates for each column of a heap that keeps the first rows
// of an ORDER BY, however small the LIMIT: room for 12,288 values of up to 16 bytes.
const heapBytesPerColumn = 12_288 * 16

// FitsTopN reports whether a query has the memory to keep the first rows of a schema in heaps.
// There is one for each thread and one for all, and unlike a full sort they cannot spill.
func (e *Engine) FitsTopN(ctx context.Context, rows *arrow.Schema) bool {
	_, limit := e.userLimit(ctx)
	heaps := int64(runtime.GOMAXPROCS(0) + 1)
	return heaps*vectorsOf(rows.Fields())*heapBytesPerColumn <= allocationLimit(cmp.Or(limit, e.memory))/2
}

// vectorsOf counts fields, and those nested in them.
func vectorsOf(fields []arrow.Field) int64 {
	vectors := int64(len(fields))
	for _, field := range fields {
		if nested, ok := field.Type.(arrow.NestedType); ok {
			vectors += vectorsOf(nested.Fields())
		}
	}
	return vectors
}
