package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

var errClosed = errors.New("the Parquet column is closed")

// A Column reads one top-level column of one row group, from front to back. It
// is not safe for concurrent use, but Columns are independent of each other.
type Column struct {
	name      string
	root      *node
	leaves    []leaf
	mem       memory.Allocator
	row, rows int64
	err       error
}

// Column opens a field of Schema in a row group. It does no I/O. Arrays come
// from mem, which must return zeroed memory. The caller must Close the column.
func (f *Footer) Column(r io.ReaderAt, rowGroup, column int, mem memory.Allocator) (*Column, error) {
	g, root, name := &f.meta.groups[rowGroup], f.schema.columns[column], f.schema.fields[column].Name
	if root == nil {
		return nil, fault.Unsupported("column %q has a Parquet type that is not supported", name)
	}
	nodes := root.appendLeaves(nil)
	c := &Column{name: name, root: root, leaves: make([]leaf, len(nodes)), mem: mem, rows: g.rows}
	for i, n := range nodes {
		chunk := &g.chunks[n.leaf]
		if err := f.checkChunk(chunk, n, g.rows); err != nil {
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
		start := chunk.pages.offset
		c.leaves[i] = leaf{
			node:       n,
			sink:       f.newSink(n),
			pageReader: pageReader{r: r, file: f.body, chunk: chunk, rows: g.rows, flat: n.rep == 0, offset: start, next: start},
		}
	}
	return c, nil
}

func (f *Footer) checkChunk(c *chunk, n *node, rows int64) error {
	switch {
	case rows == 0:
		return nil
	case c.external:
		return fault.Unsupported("its pages are in another file")
	case !c.codec.supported():
		return fault.Unsupported("compression codec %d is not supported", c.codec)
	case !c.pages.within(f.body):
		return fault.Corrupt("the column chunk at offset %d lies outside the file", c.pages.offset)
	case c.physical != n.element.physical:
		return fault.Corrupt("the column chunk at offset %d is not of the schema's type", c.pages.offset)
	case c.entries < rows || n.rep == 0 && c.entries != rows:
		return fault.Corrupt("the column chunk at offset %d has %d values for %d rows", c.pages.offset, c.entries, rows)
	}
	return nil
}

// Read consumes the next n rows, and returns those at the offsets in keep, which must strictly
// ascend: Read(4, []int32{0, 2}) returns the first and third of four rows. A nil keep means all
// rows, and an empty one none. The caller releases the array, which may outlive the column. After
// an error, every Read fails.
func (c *Column) Read(n int, keep []int32) (arrow.Array, error) { return c.ReadWithin(n, keep, nil) }

// ReadWithin is Read, but fails with [columnar.ErrOverBudget] rather than outgrow a budget.
func (c *Column) ReadWithin(n int, keep []int32, budget *columnar.Budget) (arrow.Array, error) {
	first := c.row
	c.Skip(n)
	if len(keep) > 0 && (keep[0] < 0 || int(keep[len(keep)-1]) >= n) {
		c.fail(fmt.Errorf("the rows to keep are not among the %d read", n))
	}
	if c.err != nil {
		return nil, c.err
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	b.mem, b.budget, b.rows = c.mem, budget, selection(keep).count(n)
	for i := range c.leaves {
		if err := c.leaves[i].read(b, first, keep); err != nil {
			c.fail(c.leaves[i].withOffset(err))
			return nil, c.err
		}
	}
	data, err := c.assemble(c.root, b.rows)
	if err != nil {
		c.fail(err)
		return nil, c.err
	}
	defer data.Release()
	return array.MakeFromData(data), nil
}

// Skip consumes the next n rows. It leaves the work, and any error, to the next
// Read, which passes over whole pages without decompressing them.
func (c *Column) Skip(n int) {
	if n < 0 || int64(n) > c.rows-c.row {
		c.fail(fmt.Errorf("%d rows were asked for, and %d are left", n, c.rows-c.row))
		return
	}
	c.row += int64(n)
}

// fail records the column's first error.
func (c *Column) fail(err error) {
	if c.err == nil {
		c.err = fmt.Errorf("column %q: %w", c.name, err)
	}
}

// Close gives back the column's scratch memory. It may be called twice.
func (c *Column) Close() {
	for i := range c.leaves {
		c.leaves[i].release()
	}
	c.leaves, c.err = nil, errClosed
}
