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

// A matching says which log records are versions of the same row, and of which
// base row. Rows are numbered in the order that the logs first mention them.
type matching struct {
	identities [][]int32 // for each block and record, its row's number
	baseRows   []int32   // the base rows that the logs mention, ascending
	baseRank   []int32   // for each number, its index in baseRows, or none
	repeats    bool      // the base file has a logged key more than once; only keys tell
}

// match goes by position if every block allows that, and otherwise by key.
func (m *merge) match(ctx context.Context) (*matching, error) {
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

func (m *merge) matchPositions() (*matching, error) {
	if m.base == nil {
		return nil, nil
	}
	matched := &matching{baseRank: make([]int32, 0, m.records())}
	var numbers []int32 // for each base row, its number plus one
	for _, block := range m.blocks {
		positions := block.Positions(m.slice.Base.Instant, block.count())
		if positions == nil {
			return nil, nil
		} else if numbers == nil {
			numbers = make([]int32, m.base.rows())
		}
		identities := make([]int32, len(positions))
		for i, position := range positions {
			if int(position) >= len(numbers) {
				return nil, table.FileError(block.File, fault.Corrupt("it changes row %d of %s, which has %d", position, m.base.name, len(numbers)))
			} else if numbers[position] == 0 {
				matched.baseRank = append(matched.baseRank, none)
				numbers[position] = int32(len(matched.baseRank))
			}
			identities[i] = numbers[position] - 1
		}
		matched.identities = append(matched.identities, identities)
	}
	matched.baseRows = make([]int32, 0, len(matched.baseRank))
	for row, number := range numbers {
		if number > 0 {
			matched.pair(number-1, row)
		}
	}
	return matched, nil
}

func (m *matching) pair(identity int32, baseRow int) {
	m.baseRank[identity] = int32(len(m.baseRows))
	m.baseRows = append(m.baseRows, int32(baseRow))
}

func (m *merge) matchKeys(ctx context.Context) (*matching, error) {
	maker, err := recordkey.New(m.snapshot.Config(), m.fields)
	if err != nil {
		return nil, err
	} else if err := m.decodeBlocks(ctx, m.blocks, maker.Columns()); err != nil {
		return nil, err
	}
	matched, numbers := &matching{}, make(map[string]int32, m.records())
	for _, block := range m.blocks {
		key, err := block.keys(maker)
		if err != nil {
			return nil, table.FileError(block.File, err)
		}
		identities := make([]int32, block.count())
		for row := range identities {
			key := key(row)
			number, known := numbers[key]
			if !known {
				number = int32(len(numbers))
				numbers[key] = number
			}
			identities[row] = number
		}
		matched.identities = append(matched.identities, identities)
	}
	matched.baseRank = slices.Repeat([]int32{none}, len(numbers))
	if m.base == nil {
		return matched, nil
	}
	first := 0
	err = m.base.visit(ctx, m.options.Allocator, maker.Columns(), nil, maxBatchRows, func(batch []arrow.Array) error {
		defer columnar.Release(batch)
		key, err := maker.Keys(batch)
		for row := 0; err == nil && row < batch[0].Len(); row++ {
			if number, logged := numbers[key(row)]; logged && matched.baseRank[number] == none {
				matched.pair(number, first+row)
			} else if logged {
				matched.repeats = true // As in Hudi's readers, a key's duplicates after the first stay as they are.
			}
		}
		first += batch[0].Len()
		return table.FileError(m.base.name, err)
	})
	return matched, err
}

func (b *logBlock) keys(maker *recordkey.Maker) (func(row int) string, error) {
	if b.Kind == logfile.Delete {
		return func(row int) string { return maker.Normal(b.deletes[row].Key) }, nil
	}
	columns := make([]arrow.Array, len(maker.Columns()))
	for i, column := range maker.Columns() {
		if columns[i] = b.columns[column]; columns[i] == nil {
			return nil, fault.Unsupported("its partial updates have no record keys; compact the table")
		}
	}
	return maker.Keys(columns)
}
