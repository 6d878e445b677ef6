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

// A runDecoder reads a run of merged rows. It gathers a column when first asked for it.
type runDecoder struct {
	ctx     context.Context
	logs    *sliceLogs
	patch   *patch
	run     *run
	columns map[int]arrow.Array
}

func (d *runDecoder) read(columns []int, rows span, keep []int32) ([]arrow.Array, error) {
	if len(d.missing(columns)) > 0 {
		d.run.gathering.Lock()
		defer d.run.gathering.Unlock()
		if err := d.load(d.missing(slices.Concat(columns, d.logs.likely))); err != nil {
			return nil, err
		}
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		return kept(d.logs.options.Allocator, array.NewSlice(d.columns[column], rows.first, rows.end), keep)
	})
}

func (*runDecoder) close() {}

// missing takes what it can from the cache, and returns the other columns.
func (d *runDecoder) missing(columns []int) (missing []int) {
	for _, column := range columns {
		if d.columns[column] != nil || slices.Contains(missing, column) {
			continue
		} else if d.patch.custom != nil {
			d.columns[column] = d.patch.custom[column]
		} else if d.columns[column], _ = cache.Get[arrow.Array](d.logs.cache(), runColumnKey{d.run, column}); d.columns[column] == nil {
			missing = append(missing, column)
		}
	}
	return missing
}

func (d *runDecoder) load(columns []int) error {
	if len(columns) == 0 {
		return nil
	}
	g := newGathering(d.logs, d.patch, d.run.span)
	if err := g.decodeBlocks(d.ctx, g.used, columns); err != nil {
		return err
	}
	for _, column := range columns {
		values, err := g.column(d.ctx, column)
		if err != nil {
			return err
		}
		d.columns[column] = values
		d.logs.cache().Put(runColumnKey{d.run, column}, values, columnar.Size(values))
	}
	return nil
}

// A gathering builds columns for one run.
type gathering struct {
	*merge
	patch *patch
	rows  span

	used      []*logBlock // the blocks in any chain
	baseRows  []int32     // the base rows in any chain, ascending
	baseRanks []int32     // by base row, its index in baseRows
	refs      []columnar.Ref
}

func newGathering(logs *sliceLogs, p *patch, rows span) *gathering {
	g := &gathering{merge: logs.newMerge(), patch: p, rows: rows, refs: make([]columnar.Ref, rows.rows())}
	isUsed := make([]bool, len(g.blocks))
	for _, version := range p.versions[p.starts[rows.first]:p.starts[rows.end]] {
		if version.Source == g.baseSource() {
			if g.baseRanks == nil {
				g.baseRanks = slices.Repeat([]int32{none}, int(g.base.rows()))
			}
			g.baseRanks[version.Row] = 0
		} else if !isUsed[version.Source] {
			isUsed[version.Source], g.used = true, append(g.used, g.blocks[version.Source])
		}
	}
	g.baseRows = make([]int32, 0, min(len(g.baseRanks), len(g.refs)))
	for row, rank := range g.baseRanks {
		if rank != none {
			g.baseRanks[row], g.baseRows = int32(len(g.baseRows)), append(g.baseRows, int32(row))
		}
	}
	return g
}

// column reads the base file only if some row's chain leads there.
func (g *gathering) column(ctx context.Context, column int) (arrow.Array, error) {
	field, base := g.fields[column], g.baseSource()
	sources := make([]arrow.Array, base+1)
	for i, block := range g.blocks {
		sources[i] = block.columns[column]
	}
	yields, isMeta := g.yields(field), strings.HasPrefix(field.Name, "_hoodie_")
	for i := range g.refs {
		row := g.rows.first + int64(i)
		chain := g.patch.chain(row)
		if isMeta && g.patch.stamped.has(row) {
			chain = chain[1:]
		}
		g.refs[i] = columnar.Null
		for _, version := range chain {
			if version.Source == base {
				if version.Row = g.baseRanks[version.Row]; sources[base] == nil {
					read, err := g.base.collect(ctx, []int{column}, g.baseRows)
					if err != nil {
						return nil, err
					}
					sources[base] = read[0]
				}
			}
			if values := sources[version.Source]; values != nil {
				if g.refs[i] = version; yields == nil || !yields(values, int(version.Row)) {
					break
				}
			}
		}
	}
	return columnar.Gather(heap, field.Type, sources, g.refs)
}

// yields returns the test for a winner's value that gives way to the loser's, or nil.
func (g *gathering) yields(field arrow.Field) func(values arrow.Array, row int) bool {
	equals := func(marker filter.Value) func(arrow.Array, int) bool {
		return func(values arrow.Array, row int) bool { return filter.ValueAt(values, row) == marker }
	}
	switch g.rules.Fill {
	case table.FillNothing:
		return nil
	case table.FillUnavailable:
		if !arrow.IsBaseBinary(field.Type.ID()) {
			return nil
		}
		return equals(filter.Text(g.rules.Unavailable))
	case table.FillDefaults:
		if kind := field.Type.ID(); columnar.AllDefaults.Cover(field) && (arrow.IsPrimitive(kind) || kind == arrow.STRING) {
			if declared, err := columnar.AllDefaults.Fill(heap, field, 1); err == nil {
				return equals(filter.ValueAt(declared, 0))
			}
		}
	}
	return arrow.Array.IsNull
}
