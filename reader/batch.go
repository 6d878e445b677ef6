package reader

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/packed"
)

// Batches start small, in case the query has a LIMIT. After that they take as many rows as fit
// in a processor's cache, judging by the batch before. Where that misjudges, decoding stops at
// maxOvershoot times the size aimed at, and starts again with fewer rows.
const (
	firstBatchRows = 2048
	maxBatchRows   = 16 * firstBatchRows
	batchBytes     = 2 << 20
	maxOvershoot   = 4
	// filterPauseBatches is for how many batches an advisory filter is skipped after it has
	// let most rows through.
	filterPauseBatches = 15
)

// A batcher decodes spans into batches: the filter's columns first, and the
// rest only for the rows that pass.
type batcher struct {
	reader      *Reader
	bytes       int // the size to aim at
	rows        int // how many to read for the next batch
	filterPause int // counts down the batches until the filter is applied again
	// largeAhead is within how many rows lie the values that made a batch too large. Batches do
	// not grow until they have passed those.
	largeAhead int64
	budget     *columnar.Budget // of the current batch

	visible, passed []int32          // buffers that batches reuse
	tested          []*packed.Column // the filter's columns in the current block, if they are hot
}

func newBatcher(r *Reader) batcher {
	const valueBytes = 8 // a guess, which keeps the first batch of a very wide table small
	return batcher{reader: r, bytes: batchBytes, rows: min(firstBatchRows, batchBytes/(valueBytes*len(r.needed)+1)+1)}
}

// aimAt makes batches smaller than usual, or lets them grow back.
func (b *batcher) aimAt(bytes int) {
	if bytes = min(bytes, batchBytes); bytes < b.bytes && b.budget != nil {
		b.rows = max(b.rows*bytes/b.bytes, 1)
	}
	b.bytes = bytes
}

// read returns a span's rows that are not hidden and pass the filter, or nil if there are
// none. If they are too large for one batch, it lowers b.rows and fails with
// [columnar.ErrOverBudget]. A single row is never too large.
func (b *batcher) read(p *scanTask, from decoder, rows span) (batch arrow.RecordBatch, err error) {
	if b.budget = (&columnar.Budget{Limit: maxOvershoot * b.bytes}); rows.rows() == 1 {
		b.budget.Limit = math.MaxInt
	}
	b.largeAhead -= rows.rows()
	if hot, ok := from.(*hotDecoder); ok {
		batch, err = b.decodeHot(p, hot, rows)
	} else {
		batch, err = b.decode(p, from, rows)
	}
	if errors.Is(err, columnar.ErrOverBudget) {
		b.rows = max(min(int(rows.rows())/4, b.bytes/(b.budget.RowBytes()+1)), 1)
		b.largeAhead = rows.rows()
	}
	return batch, err
}

func (b *batcher) decode(p *scanTask, from decoder, rows span) (arrow.RecordBatch, error) {
	r := b.reader
	var keep []int32
	count := int(rows.rows())
	if p.hidden != nil {
		b.visible = p.hidden.appendAbsent(b.visible[:0], span{p.firstRow + rows.first, p.firstRow + rows.end})
		if len(b.visible) == 0 {
			return nil, nil
		} else if len(b.visible) < count {
			keep, count = b.visible, len(b.visible)
		}
	}
	columns, err := from.read(r.needed[:r.filterColumns], rows, keep, b.budget)
	if err != nil {
		return nil, err
	}
	defer func() { columnar.Release(columns) }()

	if passed := b.applyFilter(columns, count); passed != nil {
		if len(passed) == 0 {
			b.resize(columnar.ValueBytes(columns, 0, count), count, rows)
			return nil, nil
		}
		for i := range columns {
			if columns[i], err = takeRows(r.options.Allocator, columns[i], passed); err != nil {
				return nil, err
			}
		}
		if keep != nil {
			for i, row := range passed {
				passed[i] = keep[row]
			}
		}
		keep, count = passed, len(passed)
	}
	rest, err := from.read(r.needed[r.filterColumns:], rows, keep, b.budget)
	if err != nil {
		return nil, err
	}
	columns = append(columns, rest...)
	b.resize(columnar.ValueBytes(columns, 0, count), count, rows)

	output := make([]arrow.Array, len(r.output))
	for i, at := range r.output {
		output[i] = columns[at]
	}
	return array.NewRecordBatch(r.schema, output, int64(count)), nil
}

// applyFilter returns the rows that pass the filter, or nil to keep them all.
func (b *batcher) applyFilter(columns []arrow.Array, count int) []int32 {
	r := b.reader
	if b.filterPause = max(b.filterPause-1, 0); r.options.Filter == nil || b.filterPause > 0 {
		return nil
	}
	b.passed = rowSet(nil).appendAbsent(slices.Grow(b.passed[:0], count), span{0, int64(count)})
	passed := filter.Select(r.options.Filter, func(name string) arrow.Array { return columns[r.filterIndex(name)] }, b.passed)
	if r.options.Advisory && len(passed) > count*3/4 {
		b.filterPause = filterPauseBatches
		return nil
	} else if len(passed) == count {
		return nil
	}
	return passed
}

// filterIndex returns the index in r.needed of a column that the filter names.
func (r *Reader) filterIndex(name string) int {
	return slices.Index(r.needed, columnar.Find(r.fields, name))
}

// resize sets the size of the next batch, given that count rows of a span took so many bytes.
func (b *batcher) resize(bytes, count int, rows span) {
	most := maxBatchRows
	if b.largeAhead > 0 {
		most = b.rows
	}
	// Decoding can take more than the result does, as when ORC decodes rows that are not kept.
	decodedRowBytes := b.budget.Spent() / int(rows.rows())
	b.rows = max(min(b.bytes/(bytes/count+1), maxOvershoot*b.bytes/2/(decodedRowBytes+1), most), 1)
	if b.rows > firstBatchRows {
		b.rows -= b.rows % firstBatchRows // Whole vectors suit DuckDB.
	}
}
