package reader

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// A chunkDecoder reads a chunk of merged rows. It gathers a column when first asked for it.
type chunkDecoder struct {
	ctx     context.Context
	logs    *sliceLogs
	patch   *patch
	chunk   *chunk
	columns map[int]arrow.Array
}

func (d *chunkDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	if len(d.missing(columns)) > 0 {
		d.chunk.gathering.Lock()
		defer d.chunk.gathering.Unlock()
		if err := d.load(d.missing(slices.Concat(columns, d.logs.eager))); err != nil {
			return nil, err
		}
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		if !budget.Spend(columnar.ValueBytes([]arrow.Array{d.columns[column]}, int(rows.first), int(rows.end)), 0) {
			return nil, budget.Exceeded(int(rows.rows()))
		}
		return takeRows(d.logs.options.Allocator, array.NewSlice(d.columns[column], rows.first, rows.end), keep)
	})
}

func (*chunkDecoder) close() {}

// missing takes what it can from the cache, and returns the other columns.
func (d *chunkDecoder) missing(columns []int) (missing []int) {
	for _, column := range columns {
		if d.columns[column] != nil || slices.Contains(missing, column) {
			continue
		} else if d.patch.custom != nil {
			d.columns[column] = d.patch.custom[column]
		} else if d.columns[column], _ = cache.Get[arrow.Array](d.logs.cache(), chunkColumnKey{d.chunk, column}); d.columns[column] == nil {
			missing = append(missing, column)
		}
	}
	return missing
}

func (d *chunkDecoder) load(columns []int) error {
	if len(columns) == 0 {
		return nil
	}
	read := func(column int) (arrow.Array, error) { return readArray(d.patch.file, d.chunk.columns[column]) }
	if d.patch.file == nil {
		release, err := d.logs.space().Reserve(d.ctx, (d.patch.memory+d.logs.baseValueBytes(d.patch.rows()))/int64(len(d.patch.chunks)))
		if err != nil {
			return err
		}
		defer release()
		b := newChunkBuilder(d.logs.newMerge(), d.patch, d.chunk.span)
		if err := b.decodeBlocks(d.ctx, b.used, columns); err != nil {
			return err
		}
		read = func(column int) (arrow.Array, error) { return b.column(d.ctx, column) }
	}
	for _, column := range columns {
		values, err := read(column)
		if err != nil {
			return err
		}
		d.columns[column] = values
		d.logs.cache().Put(chunkColumnKey{d.chunk, column}, values, columnar.Size(values))
	}
	return nil
}

// A chunkBuilder builds the columns of one chunk from the versions that its rows are made of.
type chunkBuilder struct {
	*merge
	patch *patch
	rows  span

	used        []*logBlock // the blocks in any chain
	baseRows    []int32     // the base rows in any chain, ascending
	baseIndexes []int32     // by base row, its index in baseRows
	refs        []columnar.Ref
}

func newChunkBuilder(m *merge, p *patch, rows span) *chunkBuilder {
	b := &chunkBuilder{merge: m, patch: p, rows: rows, refs: make([]columnar.Ref, rows.rows())}
	isUsed := make([]bool, len(b.blocks))
	for _, version := range p.versions[p.starts[rows.first]:p.starts[rows.end]] {
		if version.Source == b.baseSource() {
			if b.baseIndexes == nil {
				b.baseIndexes = slices.Repeat([]int32{none}, int(b.baseValues.rows()))
			}
			b.baseIndexes[version.Row] = 0
		} else if !isUsed[version.Source] {
			isUsed[version.Source], b.used = true, append(b.used, b.blocks[version.Source])
		}
	}
	b.baseRows = make([]int32, 0, min(len(b.baseIndexes), len(b.refs)))
	for row, baseAt := range b.baseIndexes {
		if baseAt != none {
			b.baseIndexes[row], b.baseRows = int32(len(b.baseRows)), append(b.baseRows, int32(row))
		}
	}
	return b
}

// column builds one column. Each row takes the first value in its chain that is present and is
// not a placeholder, or failing that the last one present. The base file is read only if some
// row needs a value from it.
func (b *chunkBuilder) column(ctx context.Context, column int) (arrow.Array, error) {
	field, base := b.fields[column], b.baseSource()
	sources := make([]arrow.Array, base+1)
	for i, block := range b.blocks {
		sources[i] = block.columns[column]
	}
	isPlaceholder, isMeta := b.placeholderTest(field), strings.HasPrefix(field.Name, "_hoodie_")
	for i := range b.refs {
		row := b.rows.first + int64(i)
		chain := b.patch.chain(row)
		if isMeta && b.patch.metaFromLog.has(row) {
			chain = chain[1:]
		}
		b.refs[i] = columnar.Null
		for _, version := range chain {
			if version.Source == base {
				if version.Row = b.baseIndexes[version.Row]; sources[base] == nil {
					read, err := b.baseValues.collect(ctx, []int{column}, b.baseRows)
					if err != nil {
						return nil, err
					}
					sources[base] = read[0]
				}
			}
			if values := sources[version.Source]; values != nil {
				if b.refs[i] = version; isPlaceholder == nil || !isPlaceholder(values, int(version.Row)) {
					break
				}
			}
		}
	}
	return columnar.Gather(heap, field.Type, sources, b.refs)
}

// placeholderTest returns a function that reports whether a value means "unchanged", so that
// the next version's value is used instead. It returns nil if no value of the field does.
func (m *merge) placeholderTest(field arrow.Field) func(values arrow.Array, row int) bool {
	equals := func(marker filter.Value) func(arrow.Array, int) bool {
		return func(values arrow.Array, row int) bool { return filter.ValueAt(values, row) == marker }
	}
	switch m.rules.Fill {
	case table.FillNothing:
		return nil
	case table.FillUnavailable:
		if !arrow.IsBaseBinary(field.Type.ID()) {
			return nil
		}
		return equals(filter.Text(m.rules.Unavailable))
	case table.FillDefaults:
		if kind := field.Type.ID(); columnar.AllDefaults.Cover(field) && (arrow.IsPrimitive(kind) || kind == arrow.STRING) {
			if declared, err := columnar.AllDefaults.Fill(heap, field, 1); err == nil {
				return equals(filter.ValueAt(declared, 0))
			}
		}
	}
	return arrow.Array.IsNull
}
