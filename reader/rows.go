package reader

import "math/bits"

// A span is the rows [first, end).
type span struct{ first, end int64 }

func (s span) rows() int64 { return s.end - s.first }

// spans is a list of spans in ascending order, none of them empty.
type spans []span

func (s spans) rows() (total int64) {
	for _, each := range s {
		total += each.rows()
	}
	return total
}

func (s spans) add(next span) spans {
	if last := len(s) - 1; last >= 0 && s[last].end == next.first {
		s[last].end = next.end
	} else if next.rows() > 0 {
		s = append(s, next)
	}
	return s
}

// cut separates the first n rows from the rest.
func (s spans) cut(n int64) (head, tail spans) {
	for _, each := range s {
		middle := each.first + min(n, each.rows())
		n -= middle - each.first
		head, tail = head.add(span{each.first, middle}), tail.add(span{middle, each.end})
	}
	return head, tail
}

// A rowSet is a bitmap of rows. Those past its end are not in it.
type rowSet []uint64

func newRowSet(rows int64) rowSet { return make(rowSet, (rows+63)/64) }

func (s rowSet) add(row int64)      { s[row/64] |= 1 << (row % 64) }
func (s rowSet) has(row int64) bool { return s.word(row/64)>>(row%64)&1 != 0 }

// invert changes the set into its complement, and returns it.
func (s rowSet) invert() rowSet {
	for i := range s {
		s[i] = ^s[i]
	}
	return s
}

func (s rowSet) word(i int64) uint64 {
	if i < int64(len(s)) {
		return s[i]
	}
	return 0
}

// appendAbsent appends the offsets, within rows, of those that are not in the set.
func (s rowSet) appendAbsent(offsets []int32, rows span) []int32 {
	for row := rows.first; row < rows.end; row = (row | 63) + 1 {
		absent := ^s.word(row/64) >> (row % 64)
		if left := rows.end - row; left < 64 {
			absent &= 1<<left - 1
		}
		for ; absent != 0; absent &= absent - 1 {
			offsets = append(offsets, int32(row-rows.first)+int32(bits.TrailingZeros64(absent)))
		}
	}
	return offsets
}
