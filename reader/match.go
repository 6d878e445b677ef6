package reader

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/recordkey"
	"hudiflight/table"
)

// A rowMatches says which log records are versions of the same row, and which base row that
// is. Each row that the logs mention gets an ID, counting from 0 in order of first mention.
type rowMatches struct {
	runs            []run   // the log records, oldest first
	rowIDs          []int32 // for each of those records, its row's ID
	baseRows        []int32 // the positions of the base rows that the logs mention, ascending
	baseIndex       []int32 // by row ID, the index in baseRows, or none
	hasDuplicateKey bool    // the base file repeats a key that the logs mention; set only by a keyMatcher
}

// A run is consecutive records of one block.
type run struct{ source, first, end int32 }

// add appends the next log record.
func (m *rowMatches) add(record columnar.Ref, rowID int32) {
	m.rowIDs = append(m.rowIDs, rowID)
	if last := len(m.runs) - 1; last >= 0 && m.runs[last].source == record.Source && m.runs[last].end == record.Row {
		m.runs[last].end++
	} else {
		m.runs = append(m.runs, run{record.Source, record.Row, record.Row + 1})
	}
}

// records yields each log record, oldest first, with its row's ID.
func (m *rowMatches) records(yield func(columnar.Ref, int32) bool) {
	at := 0
	for _, run := range m.runs {
		for row := run.first; row < run.end; row, at = row+1, at+1 {
			if !yield(columnar.Ref{Source: run.source, Row: row}, m.rowIDs[at]) {
				return
			}
		}
	}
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
	matched := &rowMatches{rowIDs: make([]int32, 0, m.records()), baseIndex: make([]int32, 0, m.records())}
	var ids []int32 // by base row, its ID plus one
	for source, block := range m.blocks {
		positions := block.Positions(m.slice.Base.Instant, block.count())
		if positions == nil {
			return nil, nil
		} else if ids == nil {
			ids = make([]int32, m.base.rows())
		}
		for i, position := range positions {
			if int(position) >= len(ids) {
				return nil, m.positionError(block.Block, position)
			} else if ids[position] == 0 {
				matched.baseIndex = append(matched.baseIndex, none)
				ids[position] = int32(len(matched.baseIndex))
			}
			matched.add(columnar.Ref{Source: int32(source), Row: int32(i)}, ids[position]-1)
		}
	}
	matched.baseRows = make([]int32, 0, len(matched.baseIndex))
	for row, id := range ids {
		if id > 0 {
			matched.pair(id-1, row)
		}
	}
	return matched, nil
}

func (l *sliceLogs) positionError(b *logfile.Block, position uint32) error {
	return table.FileError(b.File, fault.Corrupt("it changes row %d of %s, which has %d", position, l.base.name, l.base.rows()))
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
	matcher := newKeyMatcher(m.records())
	for source, block := range m.blocks {
		if block.count() == 0 {
			continue
		}
		key, err := recordKeys(keyGen, block.columns, block.deletes)
		if err != nil {
			return nil, table.FileError(block.File, err)
		}
		for row := range block.count() {
			matcher.addRecord(columnar.Ref{Source: int32(source), Row: int32(row)}, key(row))
		}
	}
	if m.base == nil {
		return &matcher.rowMatches, nil
	}
	first := 0
	err = m.base.visit(ctx, m.options.Allocator, keyGen.Columns(), nil, maxBatchRows, func(batch []arrow.Array) error {
		defer columnar.Release(batch)
		key, err := keyGen.Keys(batch)
		for row := 0; err == nil && row < batch[0].Len(); row++ {
			matcher.addBaseRow(first+row, key(row))
		}
		first += batch[0].Len()
		return table.FileError(m.base.name, err)
	})
	return &matcher.rowMatches, err
}

// A keyMatcher matches versions by key. It must get a key's log records before its base rows.
type keyMatcher struct {
	rowMatches
	ids map[string]int32
}

func newKeyMatcher(records int) *keyMatcher {
	return &keyMatcher{rowMatches{rowIDs: make([]int32, 0, records), baseIndex: make([]int32, 0, records)}, make(map[string]int32, records)}
}

func (k *keyMatcher) addRecord(record columnar.Ref, key string) {
	id, known := k.ids[key]
	if !known {
		id = int32(len(k.ids))
		k.ids[key], k.baseIndex = id, append(k.baseIndex, none)
	}
	k.add(record, id)
}

func (k *keyMatcher) addBaseRow(row int, key string) {
	if id, logged := k.ids[key]; logged && k.baseIndex[id] == none {
		k.pair(id, row)
	} else if logged {
		k.hasDuplicateKey = true // As in Hudi's readers, only the key's first row is merged.
	}
}

// recordKeys returns the keys of a delete block's records if there are any, and otherwise those of
// the rows of decoded columns.
func recordKeys(keyGen *recordkey.Generator, decoded map[int]arrow.Array, deletes []kryo.Delete) (func(row int) string, error) {
	if len(deletes) > 0 {
		return func(row int) string { return keyGen.Normalize(deletes[row].Key) }, nil
	}
	columns := make([]arrow.Array, len(keyGen.Columns()))
	for i, column := range keyGen.Columns() {
		if columns[i] = decoded[column]; columns[i] == nil {
			return nil, fault.Unsupported("its partial updates have no record keys; compact the table")
		}
	}
	return keyGen.Keys(columns)
}
