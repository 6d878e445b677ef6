package reader

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// A format describes the rows of a base file or a log block, as its footer does. It is
// immutable, and numbers columns by their index in fields.
type format interface {
	fields() []arrow.Field
	// groups returns the row groups: the spans of rows that can be decoded independently.
	groups() []span
	// values and pages return what statistics say about a column in a group.
	values(group, column int) filter.Range
	pages(r io.ReaderAt, group, column int) ([]rangeStats, error)
	decoder(r io.ReaderAt, group int, mem memory.Allocator) decoder
	// size is the bytes that the description takes in memory.
	size() int64
}

// A decoder reads one group of rows.
type decoder interface {
	// read decodes some columns, which must be distinct, for a span of the row group. It
	// returns only the rows whose offsets in the span are in keep, or all if keep is nil.
	//
	// It fails with [columnar.ErrOverBudget] if the values outgrow the budget, which may be nil.
	// The rows can then be read again, in smaller spans. Going back is slow.
	read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error)
	close()
}

// A layout is the part of a format that is plain data.
type layout struct {
	columns   []arrow.Field
	rowGroups []span
}

func (l *layout) fields() []arrow.Field { return l.columns }
func (l *layout) groups() []span        { return l.rowGroups }

func (*layout) values(_, _ int) filter.Range                        { return filter.Range{} }
func (*layout) pages(_ io.ReaderAt, _, _ int) ([]rangeStats, error) { return nil, nil }

// bounds returns the range between a column's least and greatest statistics. Floats get no
// upper bound: statistics ignore NaN, which SQL orders above all other values.
func bounds(least, greatest any) filter.Range {
	if _, float := greatest.(float64); float {
		greatest = nil
	}
	return filter.Range{Min: filter.ValueOf(least), Max: filter.ValueOf(greatest)}
}

// A columnReader reads one column of a columnar file from front to back.
type columnReader interface {
	ReadWithin(n int, keep []int32, budget *columnar.Budget) (arrow.Array, error)
	Skip(n int)
	Close()
}

// A columnDecoder opens each column when it is first asked for.
type columnDecoder struct {
	open    func(column int) (columnReader, error)
	columns map[int]*openColumn
}

type openColumn struct {
	columnReader
	row int64
}

func (d *columnDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	if d.columns == nil {
		d.columns = map[int]*openColumn{}
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		c := d.columns[column]
		if c != nil && rows.first < c.row {
			d.closeColumn(column)
			c = nil
		}
		if c == nil {
			opened, err := d.open(column)
			if err != nil {
				return nil, err
			}
			c = &openColumn{columnReader: opened}
			d.columns[column] = c
		}
		c.Skip(int(rows.first - c.row))
		c.row = rows.end
		values, err := c.ReadWithin(int(rows.rows()), keep, budget)
		if err != nil {
			d.closeColumn(column) // It has stopped within the span.
		}
		return values, err
	})
}

func (d *columnDecoder) closeColumn(column int) {
	d.columns[column].Close()
	delete(d.columns, column)
}

func (d *columnDecoder) close() {
	for _, c := range d.columns {
		c.Close()
	}
	d.columns = nil
}
