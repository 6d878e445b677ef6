package hfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// BlockCache returns the decompressed block at offset, calling load on a miss.
// The bytes are opaque and must not be modified. A cache serves one file.
type BlockCache func(offset int64, load func() ([]byte, error)) ([]byte, error)

// Cursor iterates over the cells of a file in stored order. It starts before
// the first cell and is not safe for concurrent use. Once it fails, it stays
// failed: check Err when Next returns false.
type Cursor struct {
	file  *File
	r     io.ReaderAt
	cache BlockCache

	// path leads from the root index to a data block. In an index block the
	// position is the child that was followed; in the data block it is the cell
	// that Next yields. All but the root are unset until the cursor first moves.
	path []position

	key, value []byte
	sought     bool  // Seek was called, so cells may have been skipped
	yielded    int64 // cells that Next has yielded
	err        error
}

type position struct {
	block  block
	offset int64 // of the block in the file
	entry  int
}

// Cursor returns a cursor that reads the file's blocks from r, through cache
// unless that is nil.
func (f *File) Cursor(r io.ReaderAt, cache BlockCache) *Cursor {
	if cache == nil {
		cache = func(_ int64, load func() ([]byte, error)) ([]byte, error) { return load() }
	}
	path := make([]position, f.levels+1)
	path[0] = position{block: f.root, offset: f.dataEnd}
	return &Cursor{file: f, r: r, cache: cache, path: path}
}

// Seek positions the cursor, forwards or backwards, so that Next yields the first cell whose row
// key is at or after key. If any row keys start with key, Next yields exactly those first, even
// from a file that Hudi sorted as Java strings and not as bytes.
func (c *Cursor) Seek(key []byte) {
	c.sought = true
	if c.err != nil || c.file.cells == 0 {
		return
	}
	if ordersDisagree(key) {
		c.seek(key, compareUTF16)
		if c.ensureCell() && bytes.HasPrefix(c.data().block.row(c.data().entry), key) {
			return
		}
	}
	c.seek(key, bytes.Compare)
}

// Next advances to the next cell and reports whether there is one.
func (c *Cursor) Next() bool {
	if !c.ensureCell() {
		c.key, c.value = nil, nil
		if c.err == nil && !c.sought && c.yielded != c.file.cells {
			c.err = corrupt(c.file.dataEnd, fmt.Errorf("the index leads to %d cells of %d", c.yielded, c.file.cells))
		}
		return false
	}
	data := c.data()
	c.key, c.value = data.block.row(data.entry), data.block.value(data.entry)
	data.entry++
	c.yielded++
	return true
}

// Key returns the row key of the cell that Next yielded. It stays valid after
// the cursor moves, and must not be modified.
func (c *Cursor) Key() []byte { return c.key }

// Value returns the value of the cell that Next yielded. It stays valid after the cursor moves, and
// must not be modified.
func (c *Cursor) Value() []byte { return c.value }

// Err returns the error that stopped the cursor, if any.
func (c *Cursor) Err() error { return c.err }

func (c *Cursor) data() *position { return &c.path[c.file.levels] }

func (c *Cursor) seek(key []byte, compare func(a, b []byte) int) {
	for depth := 0; c.err == nil; depth++ {
		p := &c.path[depth]
		if p.block.has(flagUnsorted) {
			c.err = corrupt(p.offset, errors.New("keys are out of order"))
			return
		}
		p.entry = p.block.search(key, compare)
		if depth == c.file.levels {
			return
		}
		// Step back even from an equal index key: duplicates can span blocks.
		p.entry = max(0, p.entry-1)
		c.err = c.enter(depth + 1)
	}
}

// ensureCell moves on to the next data block if the current one is used up. It reports whether
// there is a cell to read.
func (c *Cursor) ensureCell() bool {
	data := c.data()
	switch {
	case c.err != nil || c.file.cells == 0:
		return false
	case data.block == nil:
		return c.descend(0)
	case data.entry < data.block.len():
		return true
	}
	for depth := c.file.levels - 1; depth >= 0; depth-- {
		if p := &c.path[depth]; p.entry+1 < p.block.len() {
			p.entry++
			previous := data.offset
			if c.descend(depth) && data.offset <= previous {
				c.err = corrupt(p.offset, errors.New("the index runs backwards"))
			}
			return c.err == nil
		}
	}
	return false
}

// descend moves to the first cell under the current entry of path[depth].
func (c *Cursor) descend(depth int) bool {
	for ; depth < c.file.levels && c.err == nil; depth++ {
		c.err = c.enter(depth + 1)
	}
	return c.err == nil
}

// enter sets path[depth] to the start of the block that its parent points at.
func (c *Cursor) enter(depth int) error {
	parent, p := &c.path[depth-1], &c.path[depth]
	offset, size := parent.block.child(parent.entry)
	if p.block != nil && p.offset == offset {
		p.entry = 0
		return nil
	}
	if offset < 0 || size < headerSize || offset > c.file.dataEnd-size {
		return corrupt(parent.offset, fmt.Errorf("the index points at %d bytes at offset %d", size, offset))
	}
	height := c.file.levels - depth
	b, err := c.cache(offset, func() ([]byte, error) { return c.file.load(c.r, offset, size, height) })
	if err != nil {
		return err
	}
	// A damaged index can name an offset that is cached as another kind of block.
	if block(b).has(flagData) != (height == 0) || block(b).len() == 0 {
		return corrupt(offset, errors.New("the block is empty or of the wrong kind"))
	}
	*p = position{block: b, offset: offset}
	return nil
}

// load reads a block that lies height levels above the data.
func (f *File) load(r io.ReaderAt, offset, size int64, height int) (block, error) {
	stored, err := readAt(r, offset, size)
	if err != nil {
		return nil, err
	}
	magic, parse := intermediateMagic, parseIndex
	switch height {
	case 0:
		magic, parse = dataMagic, f.parseData
	case 1:
		magic = leafMagic
	}
	payload, err := f.unpack(stored, magic)
	if err != nil {
		return nil, corrupt(offset, err)
	}
	b, err := parse(payload)
	if err != nil {
		return nil, corrupt(offset, err)
	}
	return b, nil
}
