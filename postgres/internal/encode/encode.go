// Package encode writes Arrow's values in PostgreSQL's text and binary formats, as rows of a result or of a COPY.
//
// A column's type is looked at once for each batch, which gives a function that appends its values. No value allocates.
package encode

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"hudiflight/internal/pgtype"
	"hudiflight/postgres/internal/sqlstate"
)

// A Column is one of a result, as the client has been told of it.
type Column struct {
	Name   string
	Type   pgtype.Type
	Binary bool
}

// An appender appends the value of a row, which is not null.
type appender func(out []byte, row int) []byte

// A cells is one column of a batch, ready to be written.
type cells struct {
	append appender
	// valid has a bit for each row from offset on, or is nil if there are no nulls.
	valid  []byte
	offset int
}

func cellsOf(values arrow.Array, write appender) cells {
	switch {
	case values.DataType().ID() == arrow.NULL:
		return cells{valid: make([]byte, values.Len()/8+1)}
	case values.DataType().ID() == arrow.SPARSE_UNION: // It has no nulls of its own, only those of its members.
		union, valid := values.(*array.SparseUnion), make([]byte, values.Len()/8+1)
		for row := range union.Len() {
			bitutil.SetBitTo(valid, row, union.Field(union.ChildID(row)).IsValid(row))
		}
		return cells{append: write, valid: valid}
	case values.NullN() == 0:
		return cells{append: write}
	}
	return cells{write, values.NullBitmapBytes(), values.Data().Offset()}
}

func (c *cells) isNull(row int) bool {
	return c.valid != nil && bitutil.BitIsNotSet(c.valid, c.offset+row)
}

// appendSized appends a value after its length, which is -1 for a null.
func (c *cells) appendSized(out []byte, row int) []byte {
	if out = append(out, 0xff, 0xff, 0xff, 0xff); c.isNull(row) {
		return out
	}
	start := len(out)
	out = c.append(out, row)
	binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
	return out
}

// An Encoder writes the rows of one result, a batch at a time.
type Encoder struct {
	columns []Column
	zone    zone
	// copying is nil unless the rows are those of a COPY.
	copying *copying

	batch   []cells
	scratch []byte
	// hasNUL is set when a column that is being loaded has one in its text. withNUL names the first that a client may cut.
	hasNUL  bool
	withNUL string
	// err is the first failure. A value that causes one is written as anything.
	err error
}

// New returns an encoder of DataRow messages, which shows instants in a time zone.
func New(columns []Column, in *time.Location) *Encoder {
	return &Encoder{columns: columns, zone: zone{location: in}, batch: make([]cells, len(columns))}
}

// Load makes a batch the one that rows are taken from. Each of its columns must fit its type: see [Fits].
func (e *Encoder) Load(batch arrow.RecordBatch) error {
	for i, values := range batch.Columns() {
		write := e.text
		if column := e.columns[i]; column.Binary {
			write = func(values arrow.Array) appender { return e.binary(values, column.Type) }
		}
		e.hasNUL = false
		if e.batch[i] = cellsOf(values, write(values)); e.err != nil {
			return e.failure(i)
		} else if column := e.columns[i]; e.hasNUL && e.withNUL == "" && e.copying == nil && !column.Binary && column.Type.Name != "json" {
			e.withNUL = column.Name
		}
	}
	return nil
}

// WithNUL returns the name of a column whose text has had a NUL, if any. A client that uses C strings loses what follows one.
func (e *Encoder) WithNUL() string { return e.withNUL }

// Fits reports whether values of one type can be sent as another without loss.
func Fits(t, as pgtype.Type) bool {
	switch as.Name {
	case "int4":
		return t.OID == as.OID || t.Name == "int2"
	case "int8", "float8":
		return t.OID == as.OID || t.Name == "int2" || t.Name == "int4"
	case "numeric":
		return t.OID == as.OID || t.Name == "int2" || t.Name == "int4" || t.Name == "int8"
	}
	return t.OID == as.OID || as.Name == "text"
}

// AppendRows appends a message for each row from one up to another, and stops early once out has size bytes.
// It returns the next row. After an error, out has only whole messages.
func (e *Encoder) AppendRows(out []byte, row, end, size int) (_ []byte, next int, _ error) {
	kind, fields := byte('D'), (*Encoder).appendFields
	if e.copying != nil {
		kind, fields = 'd', e.copying.fields
	}
	for ; row < end && len(out) < size; row++ {
		start := len(out)
		var err error
		if out, err = fields(e, append(out, kind, 0, 0, 0, 0), row); err != nil {
			return out[:start], row, err
		} else if len(out)-start > maxRowBytes {
			return out[:start], row, sqlstate.ProgramLimitExceeded.Errorf("a row has over 1 GiB, which PostgreSQL's clients cannot take; read it through Flight SQL")
		}
		binary.BigEndian.PutUint32(out[start+1:], uint32(len(out)-start-1))
	}
	return out, row, nil
}

const maxRowBytes = 1<<30 - 1

// appendFields appends the number of values, and each with its length.
func (e *Encoder) appendFields(out []byte, row int) ([]byte, error) {
	out = binary.BigEndian.AppendUint16(out, uint16(len(e.batch)))
	for i := range e.batch {
		if out = e.batch[i].appendSized(out, row); e.err != nil {
			return out, e.failure(i)
		}
	}
	return out, nil
}

func (e *Encoder) failure(column int) error {
	return fmt.Errorf("column %s: %w", e.columns[column].Name, e.err)
}

func (e *Encoder) unsupported(values arrow.Array) appender {
	e.err = sqlstate.FeatureNotSupported.Errorf("the type %s cannot be sent to PostgreSQL's clients; cast it to VARCHAR", values.DataType())
	return nil
}

// takeBack moves what follows start to a buffer that is valid until the next call, so that it can be escaped.
func (e *Encoder) takeBack(out []byte, start int) (shortened, value []byte) {
	e.scratch = append(e.scratch[:0], out[start:]...)
	return out[:start], e.scratch
}

// A byteSet tells quickly whether a value needs escaping.
type byteSet [256]bool

func newByteSet(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

func (s *byteSet) anyIn(text []byte) bool {
	for _, b := range text {
		if s[b] {
			return true
		}
	}
	return false
}
