package policy

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/sqltext"
	"hudiflight/table"
)

// SubjectOfView returns the subject for a view's columns. Nothing says what its keys and paths are made of.
func SubjectOfView(columns *arrow.Schema) Subject {
	return Subject{Description: table.Description{Config: new(table.Config), Schema: columns}}
}

// Clauses returns the guard as a select list and a condition, which may be empty. They are for a view,
// whose rows never leave DuckDB, and must lie below a barrier.
func (g *Guard) Clauses() (items, condition string) {
	list := make([]string, len(g.columns))
	for i, shown := range g.columns {
		if list[i] = sqltext.Name(g.fields[shown.source].Name); shown.mask != nil {
			list[i] = shown.mask.sql + " AS " + list[i]
		}
	}
	if g.rows != nil {
		condition = g.rows.sql
	}
	return strings.Join(list, ", "), condition
}

// Terms returns a select list of all that the guard computes, which is empty if it only hides columns.
func (g *Guard) Terms() string {
	var list []string
	if g.rows != nil {
		list = append(list, g.rows.sql)
	}
	for _, shown := range g.columns {
		if shown.isComputed() {
			list = append(list, shown.mask.sql)
		}
	}
	return strings.Join(list, ", ")
}

// DependsOnZone reports whether the guard reads the clock or an instant. A screen does so in UTC, but its clauses would in the user's zone.
func (g *Guard) DependsOnZone() bool {
	readsInstant := func(t *term) bool {
		return t != nil && slices.ContainsFunc(t.inputs, func(column int) bool { return strings.Contains(sqltext.Type(g.fields[column].Type), "TIME ZONE") })
	}
	return g.usesClock || readsInstant(g.rows) || slices.ContainsFunc(g.columns, func(c column) bool { return readsInstant(c.mask) })
}
