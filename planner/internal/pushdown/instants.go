package pushdown

import (
	"slices"

	"hudiflight/internal/spark"
)

// SelectsByZone reports whether the session's time zone may change a value that the query's last SELECT
// computes for a row. That is so if the value comes from an instant, there or further down, or perhaps from the clock.
func (l *Logical) SelectsByZone(usesClock bool) bool {
	if !usesClock && !l.root.usesZone() {
		return false
	} else if l.root.Type != projectionType || len(l.root.Children) != 1 {
		return true
	}
	inputs := l.relationOf(l.root.Children[0], map[uint64]*relation{}).outputs
	isComputed := func(s Side) bool { return s.Column == "" && (s.Constants == nil || usesClock) }
	isAsGiven := func(sides supply) bool { return !slices.ContainsFunc(sides, isComputed) }
	mayMove := func(e expression) bool {
		return e.isZoned() || e.Class == referenceClass && (e.Index >= len(inputs) || !slices.ContainsFunc(inputs[e.Index].supplies, isAsGiven))
	}
	return slices.ContainsFunc(l.root.Expressions, func(e expression) bool { return e.contains(mayMove) })
}

// usesZone reports whether an operator, or one below it, does more with an instant than pass it on.
func (op *operator) usesZone() bool {
	all := slices.Concat(op.Expressions, op.Groups)
	for _, c := range op.Conditions {
		all = append(all, c.Left, c.Right)
	}
	return slices.ContainsFunc(all, func(e expression) bool { return e.Class != referenceClass && e.contains(expression.isZoned) }) ||
		slices.ContainsFunc(op.Children, (*operator).usesZone)
}

func (e expression) isZoned() bool {
	return e.Result.ID == timestampTZ || e.Value.Type.ID == timestampTZ || spark.ReadsZone(e.function(), nil)
}

// contains reports whether a test holds for the expression or for any part of it.
func (e expression) contains(test func(expression) bool) bool {
	parts := slices.Concat(e.Children, e.Partitions)
	for _, check := range e.Checks {
		parts = append(parts, check.When, check.Then)
	}
	for _, part := range []*expression{e.Else, e.Body, e.Filter, e.Unnested} {
		if part != nil {
			parts = append(parts, *part)
		}
	}
	return test(e) || slices.ContainsFunc(parts, func(part expression) bool { return part.contains(test) })
}
