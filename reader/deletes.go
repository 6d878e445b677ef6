package reader

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// deleteMarks holds, by column, a test for the values that mark a record as a delete.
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

// deleteOperations returns the values of a changelog's operation column that remove a row: a
// delete (D), and the image before an update (-U). Hudi 0.x treats -U as an ordinary version
// instead.
func (m *merge) deleteOperations() deleteMarks {
	return deleteMarks{columnar.Find(m.fields, table.OperationColumn): func(text string) bool {
		return text == "D" || text == "-U" && !m.rules.Legacy
	}}
}

// alwaysBeatsBase reports whether a delete beats even a base row with a larger ordering value.
// A delete that is neither from a delete block nor marked is a changelog operation.
func (m *merge) alwaysBeatsBase(fromDeleteBlock, marked bool) bool {
	if m.rules.Legacy && !fromDeleteBlock && !marked {
		// Hudi 0.x's payload classes do not see the operation. It takes effect unless the
		// payload returns the base row untouched, which a payload that fills in values never
		// does.
		return m.rules.MarkedDeletesWin && m.rules.AgainstBase.Fills
	}
	return m.rules.MarkedDeletesWin || fromDeleteBlock && m.rules.Legacy
}

func (d deleteMarks) columns() []int { return slices.Sorted(maps.Keys(d)) }

// in returns a function that reports whether a record of a block is marked.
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
