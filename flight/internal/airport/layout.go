package airport

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/fault"
)

// ticketPrefix is followed by a ticket in msgpack.
const ticketPrefix = "airport ticket "

// maxColumns bounds a layout, which comes back from the client unsigned.
const maxColumns = 1 << 16

type ticket struct {
	// Inner is the server's ordinary ticket, which decides what may be read.
	Inner  []byte
	Layout Layout
}

// ParseTicket reports whether a ticket is from [Endpoints], and returns its parts.
func ParseTicket(data []byte) (inner []byte, layout Layout, ok bool) {
	var parsed ticket
	data, ok = bytes.CutPrefix(data, []byte(ticketPrefix))
	ok = ok && decode(data, &parsed) == nil && len(parsed.Layout) <= maxColumns
	return parsed.Inner, parsed.Layout, ok
}

// A Layout marks which of a table's columns a scan selects. The client expects each selected column at its position in
// the table, and never looks at the others. Those are sent with Arrow's null type, which takes no bytes.
type Layout []bool

// Schema returns a result's schema with its columns at their positions in the layout.
func (l Layout) Schema(result *arrow.Schema) (*arrow.Schema, error) {
	fields, next := make([]arrow.Field, len(l)), 0
	for i, selected := range l {
		fields[i] = arrow.Field{Name: "unused", Type: arrow.Null, Nullable: true}
		if selected {
			if next < result.NumFields() {
				fields[i] = result.Field(next)
			}
			next++
		}
	}
	if next != result.NumFields() {
		return nil, fault.Invalid("the ticket was altered; run the query again")
	}
	return arrow.NewSchema(fields, nil), nil
}

// Expand returns rows in the schema that [Layout.Schema] gave. The caller releases them.
func (l Layout) Expand(schema *arrow.Schema, rows arrow.RecordBatch) arrow.RecordBatch {
	unused := array.NewNull(int(rows.NumRows()))
	defer unused.Release()
	columns, rest := make([]arrow.Array, len(l)), rows.Columns()
	for i, selected := range l {
		if columns[i] = unused; selected {
			columns[i], rest = rest[0], rest[1:]
		}
	}
	return array.NewRecordBatch(schema, columns, rows.NumRows())
}
