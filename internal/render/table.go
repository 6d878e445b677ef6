package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
)

const (
	// pageRows is how many rows are buffered in order to choose the columns' widths.
	pageRows = 1000
	// maxPadding keeps one huge cell from multiplying the size of the output.
	// A wider cell is shown whole, and pushes the rest of its row aside.
	maxPadding = 200
	gap        = " │ "
	// maxCounted is how many rows are worth reading only to tell their number.
	maxCounted = 1_000_000
)

// ErrEnough means that a table has been cut, and wants no more rows. Close it as if it were complete.
var ErrEnough = errors.New("the table has enough rows")

// A tableWriter aligns rows in columns, or lists each row's fields one under another if the terminal is too narrow for
// that. It never truncates a value.
type tableWriter struct {
	out           *bufio.Writer
	limit         int // the terminal's width, or 0
	names         []string
	numeric       []bool
	widths        []int
	headingWidths []int // the widths of the last heading written
	page          [][]string
	written       int
	// height is as in [Options]. Once the table has been cut, leftOut counts the other rows.
	height, leftOut int
	advice          string
}

func newTableWriter(out io.Writer, schema *arrow.Schema, options Options) *tableWriter {
	t := &tableWriter{out: bufio.NewWriter(out), limit: options.Width, height: options.Height, advice: options.Advice, widths: make([]int, schema.NumFields())}
	for _, field := range schema.Fields() {
		id := field.Type.ID()
		t.names = append(t.names, EscapeControls(field.Name))
		t.numeric = append(t.numeric, arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id))
	}
	t.widen(t.names)
	return t
}

func (t *tableWriter) Write(batch arrow.RecordBatch) error {
	rows := int(batch.NumRows())
	for row := range rows {
		if t.leftOut > 0 {
			t.leftOut += rows - row
			break
		} else if err := t.add(batch, row); err != nil {
			return err
		}
	}
	if t.leftOut > 0 && t.written+t.leftOut > maxCounted {
		return ErrEnough
	}
	return nil
}

func (t *tableWriter) add(batch arrow.RecordBatch, row int) error {
	cells, narrower := make([]string, len(t.names)), slices.Clone(t.widths)
	for i, column := range batch.Columns() {
		cells[i] = strings.Clone(EscapeControls(Text(column, row)))
	}
	t.widen(cells)
	t.page = append(t.page, cells)
	if t.height > 0 && len(t.page) > 1 && t.pageLines() > t.height {
		t.page, t.widths, t.leftOut = t.page[:len(t.page)-1], narrower, 1
		return t.writePage()
	} else if t.height == 0 && len(t.page) >= pageRows {
		return t.writePage()
	}
	return nil
}

// pageLines returns how many lines of the terminal the page would take, with its heading and its count.
func (t *tableWriter) pageLines() int {
	wrapped := func(width int) int { return 1 + max(width-1, 0)/max(t.limit, 1) }
	lines, fits, indent := 1, t.fits(), t.nameWidth()+runewidth.StringWidth(gap)
	if fits {
		lines += 2
	}
	for _, cells := range t.page {
		if fits {
			lines += wrapped(runewidth.StringWidth(t.align(cells)))
			continue
		}
		lines++
		for _, cell := range cells {
			lines += wrapped(indent + runewidth.StringWidth(cell))
		}
	}
	return lines
}

func (t *tableWriter) Flush() error {
	t.height = 0
	return t.writePage()
}

func (t *tableWriter) writePage() error {
	write := t.writeRow
	if !t.fits() {
		write = t.writeRecord
	}
	for _, cells := range t.page {
		t.written++
		write(cells)
	}
	t.page = t.page[:0]
	return t.out.Flush()
}

func (t *tableWriter) Close() error {
	if err := t.Flush(); err != nil {
		return err
	}
	if t.written == 0 && t.fits() {
		t.writeHeading()
	}
	switch all := t.written + t.leftOut; {
	case t.leftOut > 0 && all > maxCounted:
		t.writeLine(fmt.Sprintf("(%d of over %s rows; %s)", t.written, humanize.Comma(maxCounted), t.advice))
	case t.leftOut > 0:
		t.writeLine(fmt.Sprintf("(%d of %s rows; %s)", t.written, humanize.Comma(int64(all)), t.advice))
	case all == 1:
		t.writeLine("(1 row)")
	default:
		t.writeLine(fmt.Sprintf("(%d rows)", t.written))
	}
	return t.out.Flush()
}

func (t *tableWriter) widen(cells []string) {
	for i, cell := range cells {
		t.widths[i] = max(t.widths[i], min(runewidth.StringWidth(cell), maxPadding))
	}
}

// fits reports whether the terminal can show the columns side by side. A single column always fits, since its lines can
// wrap without confusion.
func (t *tableWriter) fits() bool {
	total := runewidth.StringWidth(gap) * (len(t.widths) - 1)
	for _, width := range t.widths {
		total += width
	}
	return t.limit == 0 || total <= t.limit || len(t.widths) == 1
}

func (t *tableWriter) writeHeading() {
	rules := make([]string, len(t.widths))
	for i, width := range t.widths {
		rules[i] = strings.Repeat("─", width)
	}
	t.writeLine(t.align(t.names))
	t.writeLine(strings.Join(rules, "─┼─"))
	t.headingWidths = slices.Clone(t.widths)
}

func (t *tableWriter) writeRow(cells []string) {
	if !slices.Equal(t.headingWidths, t.widths) {
		t.writeHeading()
	}
	t.writeLine(t.align(cells))
}

func (t *tableWriter) align(cells []string) string {
	padded := slices.Clone(cells)
	for i, cell := range cells {
		if t.numeric[i] {
			padded[i] = runewidth.FillLeft(cell, t.widths[i])
		} else if i < len(cells)-1 {
			padded[i] = runewidth.FillRight(cell, t.widths[i])
		}
	}
	return strings.Join(padded, gap)
}

func (t *tableWriter) nameWidth() (width int) {
	for _, name := range t.names {
		width = max(width, runewidth.StringWidth(name))
	}
	return width
}

func (t *tableWriter) writeRecord(cells []string) {
	width := t.nameWidth()
	t.writeLine(fmt.Sprintf("── row %d ──", t.written))
	for i, cell := range cells {
		t.writeLine(runewidth.FillRight(t.names[i], width) + gap + cell)
	}
}

// writeLine leaves errors to the next flush, which reports them.
func (t *tableWriter) writeLine(line string) { _, _ = t.out.WriteString(line + "\n") }
