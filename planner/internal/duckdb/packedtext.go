package duckdb

import (
	"slices"

	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/columnar"
	"hudiflight/internal/packed"
)

// A textWriter fills vectors with packed text or bytes. Values that are too long to lie in a vector
// are copied into DuckDB's memory, so nothing there points to a column, which may be evicted.
type textWriter struct {
	long    []byte // the long values of the vector that is being written
	codes   []int32
	entries []duckString
}

func (w *textWriter) write(vector capi.Vector, pieces []piece, source, rows int) error {
	if first, end, consecutive := pieces[0].rows.Span(); consecutive && len(pieces) == 1 && pieces[0].columns[source].Encoding() == packed.Plain {
		offsets, data := columnar.TextBuffers(pieces[0].columns[source].Values())
		return writeStrings(vector, offsets[first:end+1], data)
	}
	out := valuesOf[duckString](vector, rows)
	w.long = w.long[:0]
	for _, p := range pieces {
		w.writePiece(out[p.at:][:len(p.rows)], p.columns[source], p.rows)
	}
	return w.handOver(vector, out)
}

func (w *textWriter) writePiece(out []duckString, column *packed.Column, rows packed.Rows) {
	offsets, data := columnar.TextBuffers(column.Values())
	if column.Encoding() == packed.Plain {
		w.gather(out, offsets, data, rows)
		return
	}
	w.codes = slices.Grow(w.codes[:0], len(rows))[:len(rows)]
	packed.Integers(column, rows, w.codes)
	entries := len(offsets) - 1
	if entries > len(rows)/2 {
		w.gather(out, offsets, data, w.codes)
		return
	}
	w.entries = slices.Grow(w.entries[:0], entries)[:entries]
	w.gather(w.entries, offsets, data, packed.Consecutive(0, entries))
	for i, code := range w.codes {
		out[i] = w.entries[code]
	}
}

// gather writes the values that have some indexes. A long one gets its offset in w.long in place of a pointer.
func (w *textWriter) gather(out []duckString, offsets []int32, data []byte, indexes []int32) {
	long := w.long
	for i, at := range indexes {
		start, end := offsets[at], offsets[at+1]
		if out[i] = newDuckString(data[start:], uint64(end-start)); end-start > maxInline {
			out[i].tail, long = uint64(len(long)), append(long, data[start:end]...)
		}
	}
	w.long = long
}

// handOver gives DuckDB the long values as one string, and points into its copy.
func (w *textWriter) handOver(vector capi.Vector, out []duckString) error {
	if len(w.long) == 0 {
		return nil
	}
	first := out[0]
	if err := assignString(vector, 0, w.long); err != nil {
		return err
	}
	base := out[0].tail
	out[0] = first
	for i := range out {
		var shift uint64
		if uint32(out[i].head) > maxInline {
			shift = base
		}
		out[i].tail += shift
	}
	return nil
}
