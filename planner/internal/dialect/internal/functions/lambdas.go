package functions

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var higherOrder = []function{
	{names: "transform", args: "array, lambda", build: func(c *call) expr.Expr {
		f := c.elementFunction(func(body expr.Expr) expr.Expr { return body })
		return expr.Typed(types.Array(f.Type), "list_transform($*)", c.Args[0], f)
	}},
	{names: "filter", args: "array, lambda", build: func(c *call) expr.Expr {
		return expr.Typed(c.Args[0].Type, "list_filter($*)", c.Args[0], c.elementFunction(c.predicate))
	}},
	{names: "exists", args: "array, lambda", build: anyIs("true")},
	{names: "forall", args: "array, lambda", build: anyIs("false")},
	{names: "aggregate reduce", args: "array, any, lambda, lambda?", build: aggregateArray},
	{names: "zip_with", args: "array, array, lambda", build: func(c *call) expr.Expr {
		pairs := c.Let(c.Args[:2], func(both []expr.Expr) expr.Expr { return unlessNull(zipped(both...), both...) })
		return c.Transform(pairs, func(pair expr.Expr) expr.Expr { return c.applyLast(fieldsOf(pair)...) })
	}},
	{names: "array_sort", args: "array", build: func(c *call) expr.Expr {
		c.text = "array_sort(" + c.Args[0].Text + ", " + defaultComparator + ")"
		return c.sorted(c.Args[0], "'ASC', 'NULLS LAST'")
	}},
	{names: "array_sort", args: "array, lambda", build: capturing(sortByComparator)},

	{names: "map_filter", args: "map, lambda", build: func(c *call) expr.Expr {
		entries := mapEntries(c.Args[0])
		keep := c.Function([]types.Type{entries.Type.Element()}, func(entry []expr.Expr) expr.Expr { return c.predicate(c.applyLast(fieldsOf(entry[0])...)) })
		return expr.Typed(c.Args[0].Type, "map_from_entries(list_filter($*))", entries, keep)
	}},
	{names: "transform_keys", args: "map, lambda", build: transformEntries(0)},
	{names: "transform_values", args: "map, lambda", build: transformEntries(1)},
	{names: "map_zip_with", args: "map, map, lambda", build: capturing(mapZipWith)},
}

// How Spark prints the lambdas that it supplies by itself, with a # for each variable.
var (
	spellVariables    = strings.NewReplacer("#", "namedlambdavariable()").Replace
	identityFunction  = spellVariables("lambdafunction(#, #)")
	defaultComparator = spellVariables("lambdafunction((IF(((# IS NULL) AND (# IS NULL)), 0, (IF((# IS NULL), 1, (IF((# IS NULL), -1, (IF((# < #), -1, (IF((# > #), 1, 0)))))))))), #, #)")
)

// capturing is for a function that uses its arguments inside a lambda of its own, where DuckDB allows no subquery. It gets variables instead.
func capturing(build func(*call) expr.Expr) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		return c.Bind(c.Args, func(variables []expr.Expr) expr.Expr {
			c.Args = variables
			return build(c)
		})
	}
}

// applyLast applies the call's last argument, and names the call after that.
func (c *call) applyLast(args ...expr.Expr) expr.Expr {
	last := len(c.Args) - 1
	body := c.Args[last].Apply(args...)
	c.text = c.Name + "(" + expr.Texts(c.Args[:last]) + ", " + body.Text + ")"
	return body
}

func (c *call) predicate(body expr.Expr) expr.Expr { return c.Condition("the lambda of "+c.Name, body) }

// elementFunction writes the call's lambda, which takes an element and perhaps its index from 0.
func (c *call) elementFunction(finish func(body expr.Expr) expr.Expr) expr.Expr {
	parameters := []types.Type{c.Args[0].Type.Element(), types.BigInt}[:min(c.Args[1].Arity(), 2)]
	return c.Function(parameters, func(variables []expr.Expr) expr.Expr {
		if len(variables) == 1 {
			return finish(c.applyLast(variables[0]))
		}
		return finish(c.applyLast(variables[0], expr.Typed(types.Int, "$1 - 1", variables[1])))
	})
}

// anyIs gives the verdict if the lambda does for some element, or else NULL if that does for some, or else the opposite.
func anyIs(verdict string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		verdicts := c.Transform(c.Args[0], func(element expr.Expr) expr.Expr { return c.predicate(c.applyLast(element)) })
		return expr.Format(types.Boolean, "CASE WHEN list_contains($1, "+verdict+") THEN "+verdict+" WHEN NOT "+hasNull+" THEN NOT "+verdict+" END", verdicts)
	}
}

// reduce folds an array from the left. merge must give the type of start.
func (c *call) reduce(array, start expr.Expr, merge func(state, element expr.Expr) expr.Expr) expr.Expr {
	// list_reduce looks for one type for the state and the elements, so each is paired with a NULL of the other.
	pair := func(state, element expr.Expr) expr.Expr {
		return expr.Struct([]string{"state", "element"}, []expr.Expr{state, element})
	}
	first := pair(start, expr.Null(array.Type.Element()))
	pairs := c.Transform(array, func(element expr.Expr) expr.Expr { return pair(expr.Null(start.Type), element) })
	step := c.Function([]types.Type{first.Type, first.Type}, func(v []expr.Expr) expr.Expr {
		return pair(merge(c.Field(v[0], "state"), c.Field(v[1], "element")), expr.Null(array.Type.Element()))
	})
	return c.Field(expr.Format(first.Type, "list_reduce($*)", pairs, step, first), "state")
}

func aggregateArray(c *call) expr.Expr {
	mergeText, finishText := "", identityFunction
	result := c.Let(c.Args[:2], func(v []expr.Expr) expr.Expr {
		state := c.reduce(v[0], v[1], func(state, element expr.Expr) expr.Expr {
			merged := c.Args[2].Apply(state, element)
			if mergeText = merged.Text; !sameShape(merged.Type, state.Type) {
				return expr.Invalid("the lambda of %s gives %s, so cast the start to that from %s", c.Name, merged.Type.Spark(), state.Type.Spark()).From(merged)
			}
			return c.Convert(merged, state.Type)
		})
		if len(c.Args) == 3 {
			return state
		}
		finish := c.Function([]types.Type{state.Type}, func(last []expr.Expr) expr.Expr { return c.Args[3].Apply(last...) })
		finishText = finish.Text
		return unlessNull(expr.Format(finish.Type, "invoke($*)", finish, state), v[0])
	})
	c.text = c.Name + "(" + expr.Texts(c.Args[:2]) + ", " + mergeText + ", " + finishText + ")"
	return result
}

// sameShape reports whether two types differ at most in the names of fields.
func sameShape(a, b types.Type) bool {
	return a == b || a.Kind == b.Kind && a.IsNested() &&
		slices.EqualFunc(a.Fields(), b.Fields(), func(x, y types.Field) bool { return sameShape(x.Type, y.Type) })
}

// sortByComparator counts for each element those that come before it. As in Java's sort, the
// later of two elements goes first only if the lambda, given that one first, is negative.
func sortByComparator(c *call) expr.Expr {
	overtakes := func(later, earlier expr.Expr) expr.Expr {
		order := c.applyLast(later, earlier)
		if order.Type != types.Int {
			return expr.Invalid("the lambda of array_sort must give an INT, and not %s", order.Type.Spark()).From(order)
		}
		return expr.Format(types.Boolean, "coalesce($1, error('the lambda of array_sort gave NULL')) < 0", order)
	}
	array := c.Args[0]
	indexed := []types.Type{array.Type.Element(), types.BigInt}
	rank := c.Function(indexed, func(own []expr.Expr) expr.Expr {
		precedes := c.Function(indexed, func(other []expr.Expr) expr.Expr {
			return expr.Format(types.Boolean, "CASE WHEN $1 > $2 THEN $3 WHEN $1 < $2 THEN NOT $4 END",
				other[1], own[1], overtakes(other[0], own[0]), overtakes(own[0], other[0]))
		})
		return expr.Format(types.BigInt, "len(list_filter($*))", array, precedes)
	})
	ranks := expr.Format(types.Array(types.BigInt),
		"CASE WHEN len($1) > 1000 THEN "+expr.Raise("sorting more than 1,000 elements by a lambda")+" ELSE list_transform($*) END", array, rank)
	return expr.Typed(array.Type, "CASE WHEN list_unique($2) < len($2) THEN "+expr.Raise("sorting by a lambda that contradicts itself")+
		" ELSE list_select($1, list_grade_up($2)) END", array, ranks)
}

// transformEntries replaces the keys, which are part 0, or the values.
func transformEntries(part int) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		return c.invoke("map_from_entries", c.Transform(mapEntries(c.Args[0]), func(entry expr.Expr) expr.Expr {
			parts := fieldsOf(entry)
			parts[part] = c.applyLast(parts...)
			return expr.Struct([]string{"key", "value"}, parts)
		}))
	}
}

func mapZipWith(c *call) expr.Expr {
	a, b := c.Args[0], c.Args[1]
	return c.invoke("map_from_entries", c.Transform(c.invoke("array_union", mapKeys(a), mapKeys(b)), func(key expr.Expr) expr.Expr {
		return expr.Struct([]string{"key", "value"}, []expr.Expr{key, c.applyLast(key, c.valueAt(a, key), c.valueAt(b, key))})
	}))
}
