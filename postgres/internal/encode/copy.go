package encode

import (
	"slices"
	"strings"
	"time"

	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/sqlstate"
)

// binaryHeader is a signature, flags, and the length of an extension.
const binaryHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// The text format writes each of controls as a backslash and the letter in its place.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

type copying struct {
	command.Copy
	fields func(e *Encoder, out []byte, row int) ([]byte, error)
	// special has the bytes that make a value need escapes or quotes.
	special *byteSet
	forced  []bool
	// header is yet to be sent. Clients expect it in one message with the first row.
	header string
}

// NewCopy returns an encoder of CopyData messages.
func NewCopy(columns []Column, in *time.Location, options command.Copy) (*Encoder, error) {
	c := &copying{Copy: options, fields: (*Encoder).appendLine, forced: make([]bool, len(columns))}
	switch options.Format {
	case command.Binary:
		c.fields, c.header = (*Encoder).appendBinaryRow, binaryHeader
	case command.CSV:
		c.special = newByteSet(string([]byte{c.Delimiter, c.Quote, '\n', '\r'}))
	default:
		c.special = newByteSet(string([]byte{c.Delimiter, '\\', 0}) + controls)
	}
	for _, name := range options.ForceQuote {
		named := func(column Column) bool { return name == "*" || strings.EqualFold(name, column.Name) }
		if !slices.ContainsFunc(columns, named) {
			return nil, sqlstate.UndefinedColumn.Errorf("FORCE_QUOTE names %q, which is not among the columns that are copied", name)
		}
		for i, column := range columns {
			c.forced[i] = c.forced[i] || named(column)
		}
	}
	e := New(columns, in)
	e.copying = c
	return e, nil
}

// HeaderLine returns the names of a COPY's columns.
func (e *Encoder) HeaderLine() (line []byte) {
	for _, column := range e.columns {
		line = append(e.escape(append(line, column.Name...), len(line), false), e.copying.Delimiter)
	}
	line[len(line)-1] = '\n'
	return line
}

func (e *Encoder) appendBinaryRow(out []byte, row int) ([]byte, error) {
	out, e.copying.header = append(out, e.copying.header...), ""
	return e.appendFields(out, row)
}

// BinaryTrailer returns what follows the rows of a binary COPY: one with -1 values.
func (e *Encoder) BinaryTrailer() []byte { return []byte(e.copying.header + "\xff\xff") }

func (e *Encoder) appendLine(out []byte, row int) ([]byte, error) {
	c := e.copying
	for i := range e.batch {
		if column := &e.batch[i]; column.isNull(row) {
			out = append(out, c.Null...)
		} else {
			out = e.escape(column.append(out, row), len(out), c.forced[i])
		}
		out = append(out, c.Delimiter)
	}
	out[len(out)-1] = '\n'
	return out, nil
}

// escape makes the value that begins at start safe to read back.
func (e *Encoder) escape(out []byte, start int, forced bool) []byte {
	c, value := e.copying, out[start:]
	if c.Format == command.CSV {
		endsData := len(e.columns) == 1 && string(value) == `\.`
		if forced || endsData || string(value) == c.Null || c.special.anyIn(value) {
			out, value = e.takeBack(out, start)
			return appendQuoted(out, value, c.Quote, c.Escape)
		}
	} else if c.special.anyIn(value) {
		out, value = e.takeBack(out, start)
		for _, b := range value {
			switch control := strings.IndexByte(controls, b); {
			case b == 0:
				out = append(out, `\000`...)
			case control >= 0:
				out = append(out, '\\', controlLetters[control])
			case c.special[b]:
				out = append(out, '\\', b)
			default:
				out = append(out, b)
			}
		}
	}
	return out
}
