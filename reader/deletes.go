package reader

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// deleteMarks are the ways in which a record can say that it is a delete, by column.
type deleteMarks map[int]func(text string) bool

func (m *merge) deleteMarks() deleteMarks {
	marks := deleteMarks{}
	add := func(name string, means func(string) bool) {
		if column := columnar.Find(m.fields, name); column >= 0 {
			marks[column] = means
		}
	}
	add("_hoodie_is_deleted", func(text string) bool { return text == "true" })
	add(m.rules.DeleteField, func(text string) bool {
		return text == m.rules.DeleteMarker || m.rules.Payload && strings.EqualFold(text, m.rules.DeleteMarker)
	})
	return marks
}

// deleteOperations returns the operations of a changelog that remove a row. To
// Hudi 0.x, the image before an update (-U) is a version like any other.
func (m *merge) deleteOperations() deleteMarks {
	return deleteMarks{columnar.Find(m.fields, table.OperationColumn): func(text string) bool {
		return text == "D" || text == "-U" && !m.rules.Legacy
	}}
}

// overrules reports whether a delete beats a base row with a larger ordering value.
// It comes from a delete block, or has a mark, or else has a delete operation.
func (m *merge) overrules(byBlock, marked bool) bool {
	if m.rules.Legacy && !byBlock && !marked {
		// Payloads do not see the operation. It applies unless the base row comes through untouched.
		return m.rules.MarkedDeletesWin && m.rules.AgainstBase.Fills
	}
	return m.rules.MarkedDeletesWin || byBlock && m.rules.Legacy
}

func (d deleteMarks) columns() []int { return slices.Sorted(maps.Keys(d)) }

// in returns the test for a block's records.
func (d deleteMarks) in(block *logBlock) func(row int) bool {
	var columns []arrow.Array
	var meanings []func(string) bool
	for column, means := range d {
		if values := block.columns[column]; values != nil && values.NullN() < values.Len() {
			columns, meanings = append(columns, values), append(meanings, means)
		}
	}
	return func(row int) bool {
		for i, values := range columns {
			if values.IsValid(row) && meanings[i](columnar.Text(values, row)) {
				return true
			}
		}
		return false
	}
}
