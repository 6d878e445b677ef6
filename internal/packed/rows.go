package packed

// MaxRows is the most rows that a column has.
const MaxRows = 1 << 15

// Rows are ascending offsets into a column.
type Rows []int32

var allRows = func() Rows {
	rows := make(Rows, MaxRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// Consecutive returns the rows [first, end). They are shared, and must not be changed.
func Consecutive(first, end int) Rows { return allRows[first:end:end] }

// Span returns the bounds of rows, of which there is at least one, and whether all rows between those are there.
func (r Rows) Span() (first, end int, consecutive bool) {
	first, end = int(r[0]), int(r[len(r)-1])+1
	return first, end, end-first == len(r)
}

// Gather copies the given rows of some values.
func Gather[T any](values []T, rows Rows, out []T) {
	if first, end, consecutive := rows.Span(); consecutive {
		copy(out, values[first:end])
		return
	}
	out = out[:len(rows)]
	for i, row := range rows {
		out[i] = values[row]
	}
}
