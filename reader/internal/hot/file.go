package hot

import (
	"hash/maphash"
	"sync/atomic"
	"unique"

	"hudiflight/internal/packed"
)

// A FileKey identifies a base file and the way in which it is decoded.
type FileKey struct {
	// Table stands for the table's location, and for all else that decides the values of its columns.
	Table unique.Handle[any]
	Path  string
	Size  int64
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
	store *Store
	key   FileKey
	slots []atomic.Pointer[entry] // by block and then by column
	kept  int                     // guarded by Store.mu
}

func newFile(store *Store, key FileKey, layout Layout) *File {
	return &File{Layout: layout, store: store, key: key, slots: make([]atomic.Pointer[entry], layout.FirstBlock(len(layout.Groups))*layout.Columns)}
}

func (f *File) size() int64 {
	const fileBytes = 256
	return int64(fileBytes + len(f.key.Path) + 8*(len(f.Groups)+len(f.slots)))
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
	return e.column
}

// Has reports whether the blocks [first, end) of a column are all kept.
func (f *File) Has(first, end, column int) bool {
	for block := first; block < end; block++ {
		if f == nil || f.slots[block*f.Columns+column].Load() == nil {
			return false
		}
	}
	return true
}

// A BlockID stands for a block of a column in the counts of reads. Two blocks that share one, which
// is most unlikely, are only kept sooner.
type BlockID uint64

var seed = maphash.MakeSeed()

// Block returns the ID of a block of a column.
func (k FileKey) Block(block, column int) BlockID {
	return BlockID(maphash.Comparable(seed, k) + uint64(block)<<32 + uint64(column))
}
