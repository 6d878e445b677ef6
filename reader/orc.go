package reader

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/format/orc"
)

type orcFormat struct {
	layout
	footer *orc.Footer
}

func openORC(r io.ReaderAt, size int64) (format, error) {
	footer, err := orc.ReadFooter(r, size)
	if err != nil {
		return nil, err
	}
	f := &orcFormat{layout{columns: footer.Schema().Fields()}, footer}
	for _, stripe := range footer.Stripes() {
		f.rowGroups = append(f.rowGroups, span{stripe.FirstRow, stripe.FirstRow + stripe.Rows})
	}
	return f, nil
}

func (f *orcFormat) size() int64 { return f.footer.Size() + 128*int64(len(f.columns)) }

func (f *orcFormat) values(stripe, column int) filter.Range {
	stats := f.footer.Stats(stripe, column)
	values := bounds(stats.Min, stats.Max)
	values.NoNulls, values.NoValues = !stats.HasNull, !stats.HasValue
	return values
}

func (f *orcFormat) decoder(r io.ReaderAt, stripe int, mem memory.Allocator) decoder {
	return &columnDecoder{open: func(column int) (columnReader, error) {
		opened, err := f.footer.Column(r, stripe, column, mem)
		return &orcColumn{Column: opened, mem: mem}, err
	}}
}

// An orcColumn leaves skipping to the next read, which can report its errors.
type orcColumn struct {
	*orc.Column
	mem     memory.Allocator
	skipped int
}

func (c *orcColumn) Skip(n int) { c.skipped += n }

func (c *orcColumn) ReadWithin(n int, keep []int32, budget *columnar.Budget) (arrow.Array, error) {
	if err := c.Column.Skip(c.skipped); err != nil {
		return nil, err
	}
	c.skipped = 0
	all, err := c.Column.ReadWithin(n, budget)
	if err != nil {
		return nil, err
	}
	return takeRows(c.mem, all, keep)
}
