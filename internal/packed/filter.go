package packed

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// A Filter is a [filter.Expr] that is prepared for packed columns. It is safe for concurrent use.
type Filter struct {
	expr    filter.Expr
	indexes map[string]int
	root    test
}

// A test writes the rows that pass to out[:0], which has room for all and may be the same memory as
// rows, or returns rows itself. It is given at least one row.
type test interface {
	apply(columns []*Column, rows, out Rows) Rows
}

// NewFilter prepares e. index tells where a column that e names will be in the lists of columns.
func NewFilter(e filter.Expr, index func(name string) int) *Filter {
	f := &Filter{expr: e, indexes: map[string]int{}}
	for _, term := range filter.Terms(e) {
		if term.Call == "" {
			f.indexes[term.Column] = index(term.Column)
		}
	}
	f.root = f.prepare(e)
	return f
}

// MayMatch returns false if the least and greatest values of the columns show that no row passes.
func (f *Filter) MayMatch(columns []*Column) bool {
	return filter.MayMatch(f.expr, func(term filter.Term) filter.Range {
		if term.Call != "" {
			return filter.Range{}
		}
		return columns[f.indexes[term.Column]].bounds
	})
}

// Select returns those of some rows, at least one, that [filter.Select] would. The result is
// rows itself or lies in out, which has room for all and may be the same memory as rows.
func (f *Filter) Select(columns []*Column, rows, out Rows) Rows {
	return f.root.apply(columns, rows, out)
}

func (f *Filter) prepare(e filter.Expr) test {
	switch e := e.(type) {
	case nil:
		return allOf{}
	case filter.And:
		var all allOf
		for _, part := range e {
			all = all.add(f.prepare(part))
		}
		return all
	case filter.Or:
		some := make(anyOf, len(e))
		for i, part := range e {
			some[i] = f.prepare(part)
		}
		return f.narrowFirst(e, some)
	}
	term := filter.Terms(e)[0]
	if term.Call != "" {
		return allOf{}
	}
	return &leaf{expr: e, column: f.indexes[term.Column], integers: integerTestOf(e, term)}
}

// manyParts is the length from which an Or is worth searching for keys.
const manyParts = 8

// narrowFirst puts a IN (1, 3, ...) before (a = 1 AND b = 2) OR (a = 3 AND b = 4) ..., so that few rows meet each part.
func (f *Filter) narrowFirst(e filter.Or, prepared test) test {
	if len(e) >= manyParts {
		for _, term := range filter.Terms(e[0]) {
			if keys, limited := filter.Keys(e, term); limited {
				return allOf{f.prepare(filter.OneOf(term, keys...)), prepared}
			}
		}
	}
	return prepared
}

type allOf []test

// add joins tests of one column, such as the two halves of a BETWEEN, so that they take one pass.
func (all allOf) add(next test) allOf {
	switch next := next.(type) {
	case allOf:
		for _, part := range next {
			all = all.add(part)
		}
		return all
	case *leaf:
		for _, earlier := range all {
			if l, ok := earlier.(*leaf); ok && l.column == next.column {
				l.expr, l.integers = filter.And{l.expr, next.expr}, l.integers.and(next.integers)
				return all
			}
		}
	}
	return append(all, next)
}

func (all allOf) apply(columns []*Column, rows, out Rows) Rows {
	for _, part := range all {
		if rows = part.apply(columns, rows, out); len(rows) == 0 {
			break
		}
	}
	return rows
}

type anyOf []test

func (some anyOf) apply(columns []*Column, rows, out Rows) Rows {
	first, end, _ := rows.Span()
	marks, scratch := make([]uint8, end-first), make(Rows, len(rows))
	for _, part := range some {
		for _, row := range part.apply(columns, rows, scratch) {
			marks[int(row)-first] = 1
		}
	}
	out, passed := out[:len(rows)], 0
	for _, row := range rows {
		out[passed] = row
		passed += int(marks[int(row)-first])
	}
	return out[:passed]
}

// A leaf tests one column.
type leaf struct {
	expr     filter.Expr
	column   int
	integers *integerTest // the same test, or nil if it is not one of integers
}

func (l *leaf) apply(columns []*Column, rows, out Rows) Rows {
	switch c := columns[l.column]; {
	case c.encoding == Plain:
		return l.selectFrom(c.values, append(out[:0], rows...))
	case c.encoding == Dictionary:
		entries := l.selectFrom(c.values, slices.Clone(Consecutive(0, c.values.Len())))
		if len(entries) == 0 {
			return nil
		} else if len(entries) == c.values.Len() {
			return rows
		}
		marks := make([]uint8, c.values.Len())
		for _, code := range entries {
			marks[code] = 1
		}
		return c.codes.selectMarked(marks, rows, out)
	case l.integers != nil:
		return l.integers.apply(c, rows, out)
	default:
		values, _ := c.Unpack(heap, rows) // Integers cannot fail.
		passed := l.selectFrom(values, slices.Clone(Consecutive(0, len(rows))))
		out = out[:len(passed)]
		for i, at := range passed {
			out[i] = rows[at]
		}
		return out
	}
}

func (l *leaf) selectFrom(values arrow.Array, rows Rows) Rows {
	return filter.Select(l.expr, func(string) arrow.Array { return values }, rows)
}
