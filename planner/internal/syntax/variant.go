package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// A Variant is a way to write a statement that gives the same result, but for the names of its
// columns. The zero Variant is the statement as it was given.
type Variant struct {
	// Weighted has the references whose relations end in a [WeightColumn]. Each must be one that
	// [Statement.TakesWeights] accepts.
	Weighted []int
	// FullSorts hides the numbers of LIMITs from DuckDB's optimizer, which then sorts all rows
	// rather than keep the first in a heap.
	FullSorts bool
}

// LimitsSort reports whether [Variant.FullSorts] makes a difference.
func (s *Statement) LimitsSort() bool {
	return slices.ContainsFunc(s.holes, func(h hole) bool { return h.kind == limitHole || h.kind == limitValueHole })
}

// replaceLimit puts a hole for a LIMIT after an ORDER BY, if it is a number or a parameter.
func replaceLimit(query node) {
	modifiers := query.children("modifiers")
	for i, modifier := range modifiers {
		limit := modifier.child("limit")
		if i == 0 || modifiers[i-1].text("type") != "ORDER_MODIFIER" || modifier.text("limit_type") != "ROW_COUNT" {
			continue
		} else if rows, err := strconv.ParseUint(limit.child("literal").text("text"), 10, 31); err == nil && limit.child("literal").text("kind") == "INTEGER" {
			limit.become(parameterNode(hole{limitHole, int(rows)}.name()))
		} else if value, ok := holeNamed(limit.text("identifier"), valueHole); ok {
			limit.become(parameterNode(hole{limitValueHole, value}.name()))
		}
	}
}

// holeNamed returns the index of the hole that a name marks, if it is of a given kind.
func holeNamed(name string, kind holeKind) (index int, ok bool) {
	number, ok := strings.CutPrefix(name, holePrefix+string(kind))
	index, err := strconv.Atoi(number)
	return index, ok && err == nil
}

func (v Variant) limit(rows string) string {
	if v.FullSorts {
		return "(SELECT " + rows + ")"
	}
	return rows
}

func (v Variant) count(c count) string {
	if slices.Contains(v.Weighted, c.reference) {
		return c.weighted()
	}
	return c.String()
}
