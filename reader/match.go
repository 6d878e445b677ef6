package reader

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/recordkey"
	"hudiflight/table"
)

// A rowMatches says which log records are versions of the same row, and which base row that
// is. Each row that the logs mention gets an ID, counting from 0 in order of first mention.
type rowMatches struct {
	rowIDs          [][]int32 // by block and record, the row's ID
	baseRows        []int32   // the positions of the base rows that the logs mention, ascending
	baseIndex       []int32   // by row ID, the index in baseRows, or none
	hasDuplicateKey bool      // the base file repeats a key that the logs mention; set only by matchKeys
}

// match matches records by their recorded positions in the base file if every block has them,
// and otherwise by record key.
func (m *merge) match(ctx context.Context) (*rowMatches, error) {
	if matched, err := m.matchPositions(); matched != nil || err != nil {
		return matched, err
	}
	return m.matchKeys(ctx)
}

func (b *logBlock) count() int {
	if b.Kind == logfile.Delete {
		return len(b.deletes)
	}
	return b.records
}

func (m *merge) records() (total int) {
	for _, block := range m.blocks {
		total += block.count()
	}
	return total
}

// matchPositions returns nil if some block has no positions that are valid for this base file.
func (m *merge) matchPositions() (*rowMatches, error) {
	if m.base == nil {
		return nil, nil
	}
	matched := &rowMatches{baseIndex: make([]int32, 0, m.records())}
	var ids []int32 // by base row, its ID plus one
	for _, block := range m.blocks {
		positions := block.Positions(m.slice.Base.Instant, block.count())
		if positions == nil {
			return nil, nil
		} else if ids == nil {
			ids = make([]int32, m.base.rows())
		}
		rowIDs := make([]int32, len(positions))
		for i, position := range positions {
			if int(position) >= len(ids) {
				return nil, table.FileError(block.File, fault.Corrupt("it changes row %d of %s, which has %d", position, m.base.name, len(ids)))
			} else if ids[position] == 0 {
				matched.baseIndex = append(matched.baseIndex, none)
				ids[position] = int32(len(matched.baseIndex))
			}
			rowIDs[i] = ids[position] - 1
		}
		matched.rowIDs = append(matched.rowIDs, rowIDs)
	}
	matched.baseRows = make([]int32, 0, len(matched.baseIndex))
	for row, id := range ids {
		if id > 0 {
			matched.pair(id-1, row)
		}
	}
	return matched, nil
}

func (m *rowMatches) pair(rowID int32, baseRow int) {
	m.baseIndex[rowID] = int32(len(m.baseRows))
	m.baseRows = append(m.baseRows, int32(baseRow))
}

func (m *merge) matchKeys(ctx context.Context) (*rowMatches, error) {
	keyGen, err := recordkey.New(m.snapshot.Config(), m.fields)
	if err != nil {
		return nil, err
	} else if err := m.decodeBlocks(ctx, m.blocks, keyGen.Columns()); err != nil {
		return nil, err
	}
	matched, ids := &rowMatches{}, make(map[string]int32, m.records())
	for _, block := range m.blocks {
		key, err := block.keys(keyGen)
		if err != nil {
			return nil, table.FileError(block.File, err)
		}
		rowIDs := make([]int32, block.count())
		for row := range rowIDs {
			key := key(row)
			id, known := ids[key]
			if !known {
				id = int32(len(ids))
				ids[key] = id
			}
			rowIDs[row] = id
		}
		matched.rowIDs = append(matched.rowIDs, rowIDs)
	}
	matched.baseIndex = slices.Repeat([]int32{none}, len(ids))
	if m.base == nil {
		return matched, nil
	}
	first := 0
	err = m.base.visit(ctx, m.options.Allocator, keyGen.Columns(), nil, maxBatchRows, func(batch []arrow.Array) error {
		defer columnar.Release(batch)
		key, err := keyGen.Keys(batch)
		for row := 0; err == nil && row < batch[0].Len(); row++ {
			if id, logged := ids[key(row)]; logged && matched.baseIndex[id] == none {
				matched.pair(id, first+row)
			} else if logged {
				matched.hasDuplicateKey = true // As in Hudi's readers, only the key's first row is merged.
			}
		}
		first += batch[0].Len()
		return table.FileError(m.base.name, err)
	})
	return matched, err
}

func (b *logBlock) keys(keyGen *recordkey.Generator) (func(row int) string, error) {
	if b.Kind == logfile.Delete {
		return func(row int) string { return keyGen.Normalize(b.deletes[row].Key) }, nil
	}
	columns := make([]arrow.Array, len(keyGen.Columns()))
	for i, column := range keyGen.Columns() {
		if columns[i] = b.columns[column]; columns[i] == nil {
			return nil, fault.Unsupported("its partial updates have no record keys; compact the table")
		}
	}
	return keyGen.Keys(columns)
}
