package hot

import (
	"hash/maphash"
	"sync/atomic"
	"unique"

	"hudiflight/internal/packed"
)

// A FileKey identifies a base file, or the merged rows of a patch, and the way in which it is decoded.
type FileKey struct {
	// Table stands for the table's location, and for all else that decides the values of its columns.
	Table unique.Handle[any]
	Path  string
	Size  int64
	// Patch takes the place of Path and Size for merged rows.
	Patch uint64
}

// A Layout is the shape of a file.
type Layout struct {
	// Groups has the number of rows in each row group.
	Groups  []int64
	Columns int
}

// FirstBlock returns the number of a row group's first block. A file's blocks are numbered from 0.
func (l Layout) FirstBlock(group int) (block int) {
	for _, rows := range l.Groups[:group] {
		block += Blocks(rows)
	}
	return block
}

// Blocks returns into how many blocks the rows of a row group are divided.
func Blocks(rows int64) int { return int((rows + packed.MaxRows - 1) / packed.MaxRows) }

// A File has the blocks that are kept of one file. Finding one takes no lock.
type File struct {
	Layout
	store  *Store
	key    FileKey
	table  *table
	blocks int32
	slots  []atomic.Pointer[entry] // by block and then by column
	keptOf []atomic.Int32          // how many blocks each column has here
	kept   int                     // how many all have; guarded by Store.mu
}

// newFile returns a file that is not in the store yet.
func (s *Store) newFile(key FileKey, layout Layout) *File {
	blocks := layout.FirstBlock(len(layout.Groups))
	f := &File{
		Layout: layout, store: s, key: key, table: s.tables[key.Table], blocks: int32(blocks),
		slots: make([]atomic.Pointer[entry], blocks*layout.Columns), keptOf: make([]atomic.Int32, layout.Columns),
	}
	if f.table == nil {
		f.table = &table{summaries: make([]*packed.Summary, layout.Columns)}
	}
	return f
}

func (f *File) size() int64 {
	const fileBytes = 320
	return int64(fileBytes + len(f.key.Path) + 8*(len(f.Groups)+len(f.slots)) + 4*len(f.keptOf))
}

// Use returns a block of a column, or nil if it is not kept. A nil File has none.
func (f *File) Use(block, column int) *packed.Column {
	if f == nil {
		return nil
	}
	e := f.slots[block*f.Columns+column].Load()
	if e == nil {
		return nil
	} else if now := f.store.now.Load(); e.lastUse.Load() != now {
		e.lastUse.Store(now)
	}
	return &e.column
}

// HasAll reports whether every block of a column is kept.
func (f *File) HasAll(column int) bool { return f != nil && f.keptOf[column].Load() == f.blocks }

// A BlockID stands for a block of a column in the counts of reads. Two blocks that share one, which
// is most unlikely, are only kept sooner.
type BlockID uint64

var seed = maphash.MakeSeed()

// Block returns the ID of a block of a column.
func (k FileKey) Block(block, column int) BlockID {
	return BlockID(maphash.Comparable(seed, k) + uint64(block)<<32 + uint64(column))
}
