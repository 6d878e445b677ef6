package reader

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/packed"
	"hudiflight/reader/internal/hot"
)

// loneRowCost is how many rows one that is read alone counts as. It costs more than a row of a scan,
// since its whole page is decompressed.
const loneRowCost = 2048

// A hotDecoder reads a row group of a base file, or a chunk of merged rows. It takes the blocks that are
// hot from memory, decodes the others, and keeps those that have become hot. A span must lie within one block.
type hotDecoder struct {
	ctx        context.Context
	reader     *Reader
	slice      *openSlice
	file       *hotFile
	kept       *hot.File // or nil
	group      int
	firstBlock int

	cold decoder // nil until the base file is needed
	base *source // the file, if the decoder had to open it
}

func newHotDecoder(ctx context.Context, r *Reader, s *openSlice, file *hotFile, group int) *hotDecoder {
	return &hotDecoder{ctx: ctx, reader: r, slice: s, file: file, kept: file.kept, group: group, firstBlock: file.layout.FirstBlock(group)}
}

// block returns the number and the rows of the block that a span lies in.
func (d *hotDecoder) block(rows span) (int, span) {
	first := rows.first - rows.first%packed.MaxRows
	return d.firstBlock + int(first/packed.MaxRows), span{first, min(first+packed.MaxRows, d.file.layout.Groups[d.group])}
}

func (d *hotDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	_, block := d.block(rows)
	var cold []int
	var selected packed.Rows
	cost := int(rows.rows())
	if keep != nil {
		cost = min(cost, loneRowCost*len(keep))
	}
	arrays, err := eachColumn(columns, func(column int) (arrow.Array, error) {
		values := d.findOrLoad(column, rows, cost)
		if values == nil {
			cold = append(cold, column)
			return nil, nil
		} else if selected == nil {
			selected = rowsInBlock(block, rows, slices.Clone(keep))
		}
		return d.unpack(values, selected, budget)
	})
	if err != nil || cold == nil {
		return arrays, err
	}
	decoded, err := d.readCold(cold, rows, keep, budget)
	if err != nil {
		columnar.Release(arrays)
		return nil, err
	}
	for i, column := range cold {
		arrays[slices.Index(columns, column)] = decoded[i]
	}
	return arrays, nil
}

// rowsInBlock turns offsets in a span into offsets in its block, in place. nil stands for all of the span.
func rowsInBlock(block, rows span, offsets []int32) packed.Rows {
	if offsets == nil {
		return packed.Consecutive(int(rows.first-block.first), int(rows.end-block.first))
	} else if shift := int32(rows.first - block.first); shift > 0 {
		for i := range offsets {
			offsets[i] += shift
		}
	}
	return offsets
}

func (d *hotDecoder) unpack(values *packed.Column, rows packed.Rows, budget *columnar.Budget) (arrow.Array, error) {
	unpacked, err := values.Unpack(d.reader.options.Allocator, rows)
	if err == nil && !budget.Spend(columnar.ValueBytes([]arrow.Array{unpacked}, 0, len(rows)), 0) {
		unpacked.Release()
		return nil, budget.Exceeded(len(rows))
	}
	return unpacked, err
}

// findOrLoad returns the block of a column that a span lies in, or nil if it is not hot. In that case the
// caller is about to decode what amounts to so many rows of it, which may be none.
func (d *hotDecoder) findOrLoad(column int, rows span, cost int) *packed.Column {
	number, block := d.block(rows)
	if values := d.kept.Use(number, column); values != nil {
		return values
	}
	store, file := d.reader.options.HotColumns.store, d.file
	id := file.key.Block(number, column)
	if !store.Admit(id, int(block.rows()), cost) {
		return nil
	}
	values, err := d.pack(column, block)
	if err != nil || values.Size() > store.MaxBlockBytes() {
		// The fault may lie in rows that the query does not need. If it needs them, it will meet it again.
		store.Refuse(id, int(block.rows()))
		return nil
	}
	d.kept = store.Keep(file.key, file.layout, number, column, values)
	return values
}

func (d *hotDecoder) pack(column int, block span) (*packed.Column, error) {
	decoded, err := d.readCold([]int{column}, block, nil, &columnar.Budget{Limit: int(d.reader.options.HotColumns.store.MaxBlockBytes())})
	if err != nil {
		return nil, err
	}
	defer columnar.Release(decoded)
	return packed.Pack(decoded[0])
}

func (d *hotDecoder) readCold(columns []int, rows span, keep []int32, budget *columnar.Budget) (_ []arrow.Array, err error) {
	if r, base := d.reader, d.slice.base; d.cold == nil {
		if base == nil {
			if base, err = r.openBase(d.ctx, d.slice.hot.slice); err != nil {
				return nil, err
			}
			d.base = base
		}
		candidates := func() (spans, error) { return r.candidates(d.ctx, base, d.group) }
		d.cold = base.decoderFor(d.group, r.options.Allocator, d.file.coldColumns(r.needed), candidates)
	}
	return d.cold.read(columns, rows, keep, budget)
}

func (d *hotDecoder) close() {
	if d.cold != nil {
		d.cold.close()
	}
	if d.base != nil {
		d.base.file.Close()
	}
}
