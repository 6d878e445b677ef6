package reader

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// takeRows returns the rows of all that are in keep, or all itself if keep is nil. It takes
// over the caller's reference to all.
func takeRows(mem memory.Allocator, all arrow.Array, keep []int32) (arrow.Array, error) {
	if keep == nil {
		return all, nil
	}
	defer all.Release()
	return columnar.Take(mem, all, keep)
}

// eachColumn calls read for each column. On an error, it releases the arrays read so far.
func eachColumn(columns []int, read func(column int) (arrow.Array, error)) (_ []arrow.Array, err error) {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		if arrays[i], err = read(column); err != nil {
			columnar.Release(arrays[:i])
			return nil, err
		}
	}
	return arrays, nil
}

// heap allocates the arrays that may be cached. They are shared, so only the garbage collector
// can free them.
var heap = memory.NewGoAllocator()
