package reader

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/internal/packed"
)

// maxPackedRowBytes bounds the rows of a packed batch, of which DuckDB takes 2,048 at a time whatever their size.
const maxPackedRowBytes = maxOvershoot * batchBytes / firstBatchRows

// decodeHot is decode for a span whose filter columns may be hot. If they are, it filters them as they are packed.
func (b *batcher) decodeHot(p *scanTask, from *hotDecoder, rows span) (arrow.RecordBatch, error) {
	r := b.reader
	_, block := from.block(rows)
	b.tested = b.tested[:0]
	for _, column := range r.needed[:r.filterColumns] {
		values := from.findOrLoad(column, rows, 0)
		if values == nil {
			return b.decode(p, from, rows)
		}
		b.tested = append(b.tested, values)
	}
	selected := b.selectHot(p, block, rows)
	if len(selected) == 0 {
		b.rows = min(2*b.rows, maxBatchRows)
		return nil, nil
	} else if columns := b.packedOutput(from, rows); columns != nil {
		b.rows = maxBatchRows
		return packed.NewBatch(r.options.Allocator, r.schema, columns, selected), nil
	}

	var keep []int32
	if len(selected) < int(rows.rows()) {
		keep = b.passed[:0]
		for _, row := range selected {
			keep = append(keep, row-int32(rows.first-block.first))
		}
	}
	var wanted []int
	for _, at := range r.output {
		if !slices.Contains(wanted, r.needed[at]) {
			wanted = append(wanted, r.needed[at])
		}
	}
	columns, err := from.read(wanted, rows, keep, b.budget)
	if err != nil {
		return nil, err
	}
	defer columnar.Release(columns)
	b.resize(columnar.ValueBytes(columns, 0, len(selected)), len(selected), rows)
	output := make([]arrow.Array, len(r.output))
	for i, at := range r.output {
		output[i] = columns[slices.Index(wanted, r.needed[at])]
	}
	return array.NewRecordBatch(r.schema, output, int64(len(selected))), nil
}

// selectHot returns the rows of a span that are not hidden and pass the filter on b.tested, as offsets in its block.
func (b *batcher) selectHot(p *scanTask, block, rows span) packed.Rows {
	r := b.reader
	if r.options.Filter != nil && !r.packedFilter().MayMatch(b.tested) {
		return nil
	}
	var offsets []int32
	if p.hidden != nil {
		if b.visible = p.hidden.appendAbsent(b.visible[:0], span{p.firstRow + rows.first, p.firstRow + rows.end}); len(b.visible) == 0 {
			return nil
		}
		offsets = b.visible
	}
	visible := rowsInBlock(block, rows, offsets)
	if b.filterPause = max(b.filterPause-1, 0); r.options.Filter == nil || b.filterPause > 0 {
		return visible
	}
	b.passed = slices.Grow(b.passed[:0], len(visible))
	passed := r.packedFilter().Select(b.tested, visible, b.passed)
	// A filter that passes every row may have cost nothing: bounds can show that.
	if r.options.Advisory && len(passed) > len(visible)*3/4 && len(passed) < len(visible) {
		b.filterPause = filterPauseBatches
		return visible
	}
	return passed
}

// packedOutput returns the block of each output column that a span lies in, or nil unless the batch can stay packed.
func (b *batcher) packedOutput(from *hotDecoder, rows span) []*packed.Column {
	r := b.reader
	if !r.options.Packed {
		return nil
	}
	columns, rowBytes := make([]*packed.Column, len(r.output)), 0
	for i, at := range r.output {
		if columns[i] = from.findOrLoad(r.needed[at], rows, 0); columns[i] == nil {
			return nil
		}
		widest, flat := columns[i].Widest()
		if rowBytes += widest; !flat || rowBytes > maxPackedRowBytes {
			return nil
		}
	}
	return columns
}
