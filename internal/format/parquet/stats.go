package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Stats describes rows [FirstRow, FirstRow+Rows), counted within their row
// group, of a top-level primitive column.
type Stats struct {
	FirstRow, Rows int64
	// Nulls is -1 when unknown.
	Nulls int64
	// Min and Max bound every value but NaN, and need not occur themselves. They
	// are nil when unknown or not trustworthy; otherwise bool, int64 (integers,
	// dates, and timestamps in the file's unit), float64, string (utf8 and
	// binary) or decimal128.Num.
	Min, Max any
}

// Stats returns the statistics of a field of Schema in a row group.
func (f *Footer) Stats(rowGroup, column int) Stats {
	g, n := &f.meta.groups[rowGroup], f.schema.columns[column]
	s := Stats{Rows: g.rows, Nulls: -1}
	if n == nil || n.element == nil {
		return s
	}
	stored := &g.chunks[n.leaf].stats
	s.setNulls(n, stored.nulls, stored.bounded)
	if stored.bounded && f.trustsOrder(n, stored.signed) {
		s.Min, s.Max = n.element.bounds(stored.min, stored.max)
	}
	return s
}

// PageStats returns the statistics of each page of a field of Schema in a row
// group, or nil when the file has none.
func (f *Footer) PageStats(r io.ReaderAt, rowGroup, column int) ([]Stats, error) {
	g, n := &f.meta.groups[rowGroup], f.schema.columns[column]
	if n == nil || n.element == nil {
		return nil, nil
	}
	c := &g.chunks[n.leaf]
	if c.columnIndex.length == 0 || c.offsetIndex.length == 0 {
		return nil, nil
	}
	pages, err := readOffsetIndex(r, f.body, c, g.rows)
	if err != nil {
		return nil, err
	}
	index, err := readColumnIndex(r, f.body, c, len(pages))
	if err != nil {
		return nil, err
	}
	trusted := f.trustsOrder(n, false)
	stats := make([]Stats, len(pages))
	for i, page := range pages {
		s := &stats[i]
		*s = Stats{FirstRow: page.firstRow, Rows: page.rows, Nulls: -1}
		if index.nulls != nil {
			// A page that is marked as all null, but whose null count disagrees, had no statistics.
			if index.allNull[i] && index.nulls[i] != s.Rows {
				continue
			}
			s.setNulls(n, index.nulls[i], !index.allNull[i])
		}
		if trusted && !index.allNull[i] {
			s.Min, s.Max = n.element.bounds(index.min[i], index.max[i])
		}
	}
	return stats, nil
}

// setNulls sets the null count to the stored one, unless the schema or the other statistics
// contradict it.
func (s *Stats) setNulls(n *node, stored int64, hasValues bool) {
	switch {
	case n.def == 0:
		s.Nulls = 0
	case stored >= 0 && stored < s.Rows, stored == s.Rows && !hasValues:
		s.Nulls = stored
	}
}

// misordersDecimals matches the writers that compared decimals bytewise
// (PARQUET-1655).
var misordersDecimals = regexp.MustCompile(`^parquet-cpp( |-arrow version [0-3]\.)`)

// trustsOrder reports whether the writer computed n's bounds in the sort order of its type.
func (f *Footer) trustsOrder(n *node, signed bool) bool {
	e := n.element
	switch {
	case e.annotation.kind == kindUnknown:
		return false
	case signed:
		return !e.isBytes() && e.annotation.kind != kindWideUnsigned
	case e.isBytes() && e.annotation.kind == kindDecimal && misordersDecimals.MatchString(f.meta.createdBy):
		return false
	}
	return n.leaf < len(f.meta.typeOrdered) && f.meta.typeOrdered[n.leaf]
}

// bounds decodes a pair of bounds, or returns nils unless both make sense.
func (e *element) bounds(rawMin, rawMax string) (lo, hi any) {
	a, b := []byte(rawMin), []byte(rawMax)
	if e.isBytes() && e.annotation.kind != kindDecimal {
		return ordered(rawMin, rawMax, rawMin <= rawMax)
	}
	if w := e.width(); w > 0 && (len(a) != w || len(b) != w) {
		return nil, nil
	}
	if e.annotation.kind == kindDecimal {
		x, okX := e.decimal(a)
		y, okY := e.decimal(b)
		return ordered(x, y, okX && okY && !y.Less(x))
	}
	switch e.physical {
	case typeBoolean:
		if len(a) == 1 && len(b) == 1 {
			return ordered(a[0] == 1, b[0] == 1, a[0] <= b[0] && b[0] <= 1)
		}
	case typeInt32, typeInt64:
		x, y := e.integer(a), e.integer(b)
		return ordered(x, y, x <= y)
	case typeFloat, typeDouble:
		x, y := float(a), float(b)
		// Writers do not tell the zeros apart.
		if x == 0 {
			x = math.Copysign(0, -1)
		}
		if y == 0 {
			y = 0
		}
		return ordered(x, y, x <= y) // False for NaN.
	}
	return nil, nil
}

func ordered[T any](x, y T, ok bool) (lo, hi any) {
	if !ok {
		return nil, nil
	}
	return x, y
}

func (e *element) integer(b []byte) int64 {
	switch {
	case e.physical == typeInt64:
		return int64(binary.LittleEndian.Uint64(b))
	case e.annotation.kind == kindWideUnsigned:
		return int64(binary.LittleEndian.Uint32(b))
	}
	return int64(int32(binary.LittleEndian.Uint32(b)))
}

func (e *element) decimal(b []byte) (decimal128.Num, bool) {
	if e.isBytes() {
		return bigEndianDecimal(b)
	}
	return decimal128.FromI64(e.integer(b)), true
}

func float(b []byte) float64 {
	if len(b) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b))
}
