package functions

import (
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// ofSets writes a function of one or two arrays, once they have one type.
func ofSets(write func(c *call, a, b expr.Expr) expr.Expr) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		common, ok := types.Wider(expr.TypesOf(c.Args)...)
		if !ok || !common.IsOrderable() {
			return expr.Invalid("%s cannot compare the elements of %s", c.Name, expr.TypeNames(c.Args))
		}
		return c.Let(c.ConvertAll(c.Args, common), func(sets []expr.Expr) expr.Expr {
			return write(c, sets[0], sets[len(sets)-1])
		})
	}
}

// identity returns what tells an element from the others in a set, where Spark holds -0.0 apart from 0.0.
func identity(element expr.Expr) expr.Expr {
	if element.Type.IsFloating() {
		return expr.Format(types.String, "replace(CAST($1 AS VARCHAR), '-nan', 'nan')", element)
	}
	return element
}

// firstsAfter returns the elements that appear for the first time after some position, in their order.
// It finds them by sorting, so that a long array does not take the square of its length.
func (c *call) firstsAfter(array, position expr.Expr) expr.Expr {
	const (
		sorted = "list_sort(list_transform($2, lambda hudi_e, hudi_i: {'key': hudi_e, 'at': hudi_i}))"
		firsts = "list_filter(hudi_s, lambda hudi_e, hudi_i: hudi_i = 1 OR hudi_e['key'] IS DISTINCT FROM hudi_s[hudi_i - 1]['key'])"
		places = "list_transform(invoke(lambda hudi_s: " + firsts + ", " + sorted + "), lambda hudi_e: hudi_e['at'])"
	)
	return c.Bind([]expr.Expr{array, position}, func(v []expr.Expr) expr.Expr {
		return expr.Typed(array.Type, "list_select($1, list_sort(list_filter("+places+", lambda hudi_i: hudi_i > $3)))", v[0], c.Transform(v[0], identity), v[1])
	})
}

func (c *call) union(a, b expr.Expr) expr.Expr {
	return c.firstsAfter(joined([]expr.Expr{a, b}), expr.Int(0))
}

func (c *call) except(a, b expr.Expr) expr.Expr {
	return c.Let([]expr.Expr{b, a}, func(both []expr.Expr) expr.Expr {
		return c.firstsAfter(joined(both), expr.Format(types.BigInt, "len($1)", both[0]))
	})
}

func (c *call) overlap(a, b expr.Expr) expr.Expr {
	return unlessNull(expr.Format(types.Boolean,
		"CASE WHEN list_has_any($3, $4) THEN true WHEN len($1) = 0 OR len($2) = 0 OR list_count($1 || $2) = len($1) + len($2) THEN false END",
		a, b, c.Transform(a, identity), c.Transform(b, identity)), a, b)
}
