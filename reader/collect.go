package reader

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// visit decodes the given rows, which must ascend, or all rows if that is nil. It calls use
// with the columns of at most step rows at a time, and use must release them.
func (s *source) visit(ctx context.Context, mem memory.Allocator, columns []int, rows []int32, step int64, use func([]arrow.Array) error) error {
	all := rows == nil
	visitGroup := func(from decoder, group span) error {
		defer from.close()
		for first := group.first; first < group.end; first += step {
			end := min(first+step, group.end)
			var keep []int32
			if n, _ := slices.BinarySearch(rows, int32(end)); n > 0 {
				keep, rows = slices.Clone(rows[:n]), rows[n:]
			}
			for i := range keep {
				keep[i] -= int32(first)
			}
			if !all && keep == nil {
				continue
			} else if err := ctx.Err(); err != nil {
				return err
			}
			batch, err := from.read(columns, span{first - group.first, end - group.first}, keep, nil)
			if err == nil {
				err = use(batch)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	for i, group := range s.format.groups() {
		ahead := rows
		wanted := func() (spans, error) { return spansIn(group, ahead, all), nil }
		if err := visitGroup(s.decoderFor(i, mem, columns, wanted), group); err != nil {
			return err
		}
	}
	return nil
}

// spansIn returns the given rows that lie in a row group, or all of the group's, as spans
// counted from the group's first row. The rows must ascend, and none may lie before the group.
func spansIn(group span, rows []int32, all bool) (found spans) {
	if all {
		return found.add(span{0, group.rows()})
	}
	n, _ := slices.BinarySearch(rows, int32(group.end))
	for _, row := range rows[:n] {
		found = found.add(span{int64(row) - group.first, int64(row) - group.first + 1})
	}
	return found
}

// collectRows is large enough for most files to be decoded in one piece, which saves joining
// arrays.
const collectRows = 1 << 20

// collect decodes rows as visit does, into one array for each column. The arrays need no
// release.
func (s *source) collect(ctx context.Context, columns []int, rows []int32) ([]arrow.Array, error) {
	pieces := map[int][]arrow.Array{}
	err := s.visit(ctx, heap, columns, rows, collectRows, func(batch []arrow.Array) error {
		for i, column := range columns {
			pieces[column] = append(pieces[column], batch[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return eachColumn(columns, func(column int) (arrow.Array, error) {
		return columnar.Join(heap, s.reader.fields[column].Type, pieces[column])
	})
}
