package syntax

import (
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/sqltext"
)

// describeAll is how DuckDB prints DESCRIBE of a table, up to the table's name.
const describeAll = "DESCRIBE (SELECT * FROM "

// Described returns the indexes of the references that a DESCRIBE lists the columns of, as they are.
func (s *Statement) Described() (references []int) {
	for i, h := range s.holes {
		if s.endOfDescribe(i) > 0 {
			references = append(references, h.index)
		}
	}
	return references
}

// endOfDescribe returns where, in the piece after a hole, the DESCRIBE of that hole alone ends. It is 0 if there is none.
func (s *Statement) endOfDescribe(hole int) int {
	if s.holes[hole].kind != referenceHole || !strings.HasSuffix(s.pieces[hole], describeAll) {
		return 0
	}
	after := lex(s.pieces[hole+1])
	if !after.at(0).is("AS") || !after.at(2).is(")") {
		return 0
	}
	text, _ := after[:3].join()
	return len(text)
}

// WithComments returns the statement with columns' comments in the column extra of each DESCRIBE.
// They are given by the index of a described reference, and by the columns' lower-case names.
func (s *Statement) WithComments(comments map[int]map[string]string) *Statement {
	commented := *s
	commented.pieces = slices.Clone(s.pieces)
	for i, h := range slices.Backward(s.holes) {
		end := s.endOfDescribe(i)
		if end == 0 || len(comments[h.index]) == 0 {
			continue
		}
		var pairs []string
		for _, column := range slices.Sorted(maps.Keys(comments[h.index])) {
			pairs = append(pairs, sqltext.Text(column)+": "+sqltext.Text(comments[h.index][column]))
		}
		before, after := strings.TrimSuffix(commented.pieces[i], describeAll), commented.pieces[i+1]
		commented.pieces[i] = before + "SELECT * REPLACE ((MAP {" + strings.Join(pairs, ", ") + "})[lower(column_name)] AS extra) FROM (" + describeAll
		commented.pieces[i+1] = after[:end] + ")" + after[end:]
	}
	return &commented
}
