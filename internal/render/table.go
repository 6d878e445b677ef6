package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/mattn/go-runewidth"
)

const (
	// pageRows is how many rows are buffered in order to choose the columns' widths.
	pageRows = 1000
	// maxPadding keeps one huge cell from multiplying the size of the output.
	// A wider cell is shown whole, and pushes the rest of its row aside.
	maxPadding = 200
	gap        = " │ "
)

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
}

func newTableWriter(out io.Writer, schema *arrow.Schema, limit int) *tableWriter {
	t := &tableWriter{out: bufio.NewWriter(out), limit: limit, widths: make([]int, schema.NumFields())}
	for _, field := range schema.Fields() {
		id := field.Type.ID()
		t.names = append(t.names, EscapeControls(field.Name))
		t.numeric = append(t.numeric, arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id))
	}
	t.widen(t.names)
	return t
}

func (t *tableWriter) Write(batch arrow.RecordBatch) error {
	for row := range int(batch.NumRows()) {
		cells := make([]string, len(t.names))
		for i, column := range batch.Columns() {
			cells[i] = strings.Clone(EscapeControls(Text(column, row)))
		}
		t.widen(cells)
		if t.page = append(t.page, cells); len(t.page) == pageRows {
			if err := t.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableWriter) Flush() error {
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
	if t.written == 1 {
		t.writeLine("(1 row)")
	} else {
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

func (t *tableWriter) writeRecord(cells []string) {
	width := 0
	for _, name := range t.names {
		width = max(width, runewidth.StringWidth(name))
	}
	t.writeLine(fmt.Sprintf("── row %d ──", t.written))
	for i, cell := range cells {
		t.writeLine(runewidth.FillRight(t.names[i], width) + gap + cell)
	}
}

// writeLine leaves errors to the next flush, which reports them.
func (t *tableWriter) writeLine(line string) { _, _ = t.out.WriteString(line + "\n") }
