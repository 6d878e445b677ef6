package source

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

const (
	// A batch of fewer than smallBatchBytes costs more to pass on than to copy.
	smallBatchBytes = 16 << 10
	maxJoined       = 64
)

// joinSmall joins consecutive small batches, such as those of commits that change a few rows each. The
// groups double in length from one, so that the first rows are not held back.
func joinSmall(batches Batches) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		var held []arrow.RecordBatch
		release := func() {
			for _, batch := range held {
				batch.Release()
			}
			held = held[:0]
		}
		defer release()
		flush := func() (more bool) {
			if len(held) == 0 {
				return true
			}
			joined, err := columnar.JoinBatches(memory.DefaultAllocator, held)
			if release(); err == nil {
				defer joined.Release()
			}
			return yield(joined, err) && err == nil
		}
		length := 1
		for batch, err := range batches {
			if err != nil || columnar.ValueBytes(batch.Columns(), 0, int(batch.NumRows())) >= smallBatchBytes {
				if !flush() || !yield(batch, err) {
					return
				}
				continue
			}
			batch.Retain()
			if held = append(held, batch); len(held) == length {
				if length = min(2*length, maxJoined); !flush() {
					return
				}
			}
		}
		flush()
	}
}
