package render

import (
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// A lineWriter writes one line for each row, and never a partial line.
type lineWriter struct {
	out       io.Writer
	appendRow func(line []byte, batch arrow.RecordBatch, row int) []byte
	buffer    []byte
}

func (l *lineWriter) Write(batch arrow.RecordBatch) error {
	l.buffer = l.buffer[:0]
	for row := range int(batch.NumRows()) {
		l.buffer = append(l.appendRow(l.buffer, batch, row), '\n')
	}
	_, err := l.out.Write(l.buffer)
	return err
}

func (*lineWriter) Flush() error { return nil }
func (*lineWriter) Close() error { return nil }

// newCSV follows RFC 4180, but ends lines with a line feed. Unlike encoding/csv, it distinguishes null (an empty cell)
// from empty text ("").
func newCSV(out io.Writer, schema *arrow.Schema, options Options) (Writer, error) {
	appendCell := func(line []byte, cell string, isText bool) []byte {
		if isText && options.OnFormula != nil && isFormula(cell) {
			cell = "'" + cell
			options.OnFormula()
		}
		if options.Width > 0 {
			cell = EscapeControls(cell)
		}
		if cell == "" || strings.ContainsAny(cell, "\",\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		return append(line, cell...)
	}
	var header []byte
	for i, field := range schema.Fields() {
		header = appendCell(separate(header, i), field.Name, true)
	}
	_, err := out.Write(append(header, '\n'))
	return &lineWriter{out: out, appendRow: func(line []byte, batch arrow.RecordBatch, row int) []byte {
		for i, column := range batch.Columns() {
			line = separate(line, i)
			if cell, kind := formatValue(column, row); kind != null {
				line = appendCell(line, cell, kind == text)
			}
		}
		return line
	}}, err
}

// separate appends a comma before every element but the first.
func separate(line []byte, element int) []byte {
	if element == 0 {
		return line
	}
	return append(line, ',')
}

func isFormula(cell string) bool {
	if len(cell) < 2 || !strings.ContainsAny(cell[:1], "=+-@\t\r") {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil
}
