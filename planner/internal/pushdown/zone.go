package pushdown

import (
	"slices"

	"hudiflight/filter"
)

// inAnyZone returns a filter that holds wherever a test of the operand is true or, if negated, false,
// whatever the time zone. No zone is a day from UTC, so a cast is within a day of its value there.
// It returns nil for a call, and for a test other than a comparison or IN.
func (o operand) inAnyZone(test expression, negated bool) filter.Expr {
	op, compares := comparisons[test.Type]
	subject, constants := test.Children[0], test.Children[1:]
	if test.Type == "COMPARE_IN" && !negated {
		op = filter.Equal
	} else if !compares {
		return nil
	} else if subject.Class == constantClass {
		subject, constants, op = test.Children[1], test.Children[:1], op.Mirror()
	}
	if negated {
		op ^= filter.Less | filter.Equal | filter.Greater
	}
	values, known := valuesOf(constants)
	if !known || len(values) == 0 || o.Call != "" || op == filter.NotEqual {
		return nil
	}
	day := int64(microsPerDay)
	if subject.Result.ID == "DATE" {
		day = 1
	}
	var bounds filter.And
	add := func(op filter.Op, value filter.Value, margin int64) {
		n, _ := value.Any().(int64)
		if overflows := (n+margin > n) != (margin > 0); !overflows {
			if bound, ok := o.compare(op, filter.Int(n+margin)); ok {
				bounds = append(bounds, bound)
			}
		}
	}
	if op&filter.Less == 0 {
		add(filter.GreaterOrEqual, slices.MinFunc(values, filter.Compare), -day)
	}
	if op&filter.Greater == 0 {
		add(filter.LessOrEqual, slices.MaxFunc(values, filter.Compare), +day)
	}
	if bounds == nil {
		return nil
	}
	return bounds
}
