package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
)

// A Merger does the work of a custom payload class or record merger. It gets the versions of
// one row, oldest first, with all of the table's columns. Those are the base row and the log
// records or, if a delete block names the row, only the records after the last such block. It
// returns one row of the same schema, or nil to delete the row.
//
// Results are cached, so a Merger must be a pure function. It must not release versions. Its
// result is never released, so it must be allocated on Go's heap.
type Merger func(versions arrow.RecordBatch) (arrow.RecordBatch, error)

// joinedResults is after how many rows a merger's results are joined, since an array of one value
// takes hundreds of bytes.
const joinedResults = 256

// allColumns returns the number of each of the table's columns.
func (r *Reader) allColumns() []int {
	all := make([]int, r.snapshot.Schema().NumFields())
	for i := range all {
		all[i] = i
	}
	return all
}

// resolveCustom builds a patch by calling the table's [Merger] for each row that the logs
// mention.
func (m *merge) resolveCustom(ctx context.Context, matched *rowMatches) (*patch, error) {
	schema, all := m.snapshot.Schema(), m.allColumns()
	if err := m.decodeBlocks(ctx, m.blocks, all); err != nil {
		return nil, err
	}
	merged := &chunk{}
	p := &patch{superseded: m.newBaseRowSet(), chunks: []*chunk{merged}}
	base := make([]arrow.Array, len(all))
	if len(matched.baseRows) > 0 {
		var err error
		if base, err = m.baseValues.collect(ctx, all, matched.baseRows); err != nil {
			return nil, err
		}
	}
	histories := make([][]columnar.Ref, len(matched.baseIndex))
	for rowID, baseAt := range matched.baseIndex {
		if baseAt != none {
			p.superseded.add(int64(matched.baseRows[baseAt]))
			histories[rowID] = []columnar.Ref{{Source: m.baseSource(), Row: baseAt}}
		}
	}
	sources := make([][]arrow.Array, len(all))
	for _, block := range m.blocks {
		if block.Partial {
			return nil, fault.Unsupported("%s holds partial updates, which a custom merger cannot take; compact the table", block.File)
		}
		for column := range all {
			sources[column] = append(sources[column], block.columns[column])
		}
	}
	for record, rowID := range matched.records {
		if histories[rowID] = append(histories[rowID], record); m.blocks[record.Source].Kind == logfile.Delete {
			histories[rowID] = nil
		}
	}

	results := make([][]arrow.Array, len(all))
	for _, history := range histories {
		if len(history) == 0 {
			continue
		}
		versions, err := eachColumn(all, func(column int) (arrow.Array, error) {
			return columnar.Gather(heap, m.fields[column].Type, append(sources[column], base[column]), history)
		})
		if err != nil {
			return nil, err
		}
		result, err := m.options.Mergers[m.rules.Custom](array.NewRecordBatch(schema, versions, int64(len(history))))
		if err != nil {
			return nil, fmt.Errorf("the merger for %s: %w", m.rules.Custom, err)
		} else if result == nil {
			continue
		} else if result.NumRows() != 1 || !result.Schema().Equal(schema) {
			return nil, fmt.Errorf("the merger for %s must return one row of the table's schema", m.rules.Custom)
		}
		merged.end++
		for column, values := range result.Columns() {
			if results[column] = append(results[column], values); merged.end%joinedResults == 0 {
				first := len(results[column]) - joinedResults
				joined, err := columnar.Join(heap, values.DataType(), results[column][first:])
				if err != nil {
					return nil, err
				}
				results[column] = slices.Replace(results[column], first, first+joinedResults, joined)
			}
		}
	}
	var err error
	p.custom, err = eachColumn(all, func(column int) (arrow.Array, error) {
		return columnar.Join(heap, m.fields[column].Type, results[column])
	})
	return p, err
}
