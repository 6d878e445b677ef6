package cdc

import (
	"iter"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
)

const (
	// A batch holds about batchBytes of each image's values, and at most batchRows rows.
	batchBytes = 512 << 10
	batchRows  = 16 << 10
	// Rows are measured runRows at a time, which is cheap. A row counts as the mean of its run, so
	// at worst a batch is runRows times as large as intended.
	runRows = 16
)

// rowSizes holds, by batch and run, the mean bytes of a row.
type rowSizes struct {
	means [][]int
	shift int // the logarithm of a run's length
}

// measureRows measures runs of rows, or whole batches if all together are too small to matter.
func measureRows(batches []arrow.RecordBatch) rowSizes {
	sizes, total := rowSizes{means: make([][]int, len(batches)), shift: 31}, 0
	for i, batch := range batches {
		rows := int(batch.NumRows())
		bytes := columnar.ValueBytes(batch.Columns(), 0, rows)
		sizes.means[i], total = []int{bytes / rows}, total+bytes
	}
	if total <= runRows*batchBytes {
		return sizes
	}
	sizes.shift = bits.TrailingZeros(runRows)
	for i, batch := range batches {
		sizes.means[i] = nil
		for first, rows := 0, int(batch.NumRows()); first < rows; first += runRows {
			end := min(first+runRows, rows)
			sizes.means[i] = append(sizes.means[i], columnar.ValueBytes(batch.Columns(), first, end)/(end-first))
		}
	}
	return sizes
}

func (s rowSizes) of(row columnar.Ref) int {
	if !isRow(row) {
		return 0
	}
	return s.means[row.Source][row.Row>>s.shift]
}

// inBatches divides changes among batches, given the sizes of the rows before and after.
func inBatches(changes []change, before, after rowSizes) iter.Seq[[]change] {
	return func(yield func([]change) bool) {
		for len(changes) > 0 {
			rows, bytes := 0, 0
			for ; rows < min(len(changes), batchRows) && bytes < batchBytes; rows++ {
				bytes += max(before.of(changes[rows].before), after.of(changes[rows].after))
			}
			if !yield(changes[:rows]) {
				return
			}
			changes = changes[rows:]
		}
	}
}
