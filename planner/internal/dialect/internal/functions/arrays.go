package functions

import (
	"strconv"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var arrays = []function{
	{names: "array", args: "T...", build: func(c *call) expr.Expr { return arrayOf(c.Args...) }},
	{names: "array_repeat", args: "any, int!", build: func(c *call) expr.Expr {
		return expr.Typed(types.Array(c.Args[0].Type), "repeat([$1], $2)", c.Args...)
	}},
	{names: "sequence", args: "any, any, any?", build: capturing(sequence), strict: true},

	{names: "size cardinality", args: "array", result: "int", sql: "coalesce(len($1), -1)"},
	{names: "array_size", args: "array", result: "int", sql: "len($1)"},
	{names: "get", args: "array, int", build: ofElementType("CASE WHEN $2 >= 0 THEN list_extract($1, CAST($2 AS BIGINT) + 1) END")},
	{names: "element_at try_element_at", args: "array, int", strict: true,
		build: ofElementType("CASE WHEN $2 = 0 THEN " + countsFromOne + " ELSE list_extract($*) END")},
	{names: "slice", args: "array, int, int", result: "$1", strict: true,
		sql: "CASE WHEN $2 = 0 THEN " + countsFromOne + " WHEN $3 < 0 THEN error('the length of a slice cannot be negative') " +
			"WHEN $2 < -len($1) THEN [] ELSE list_slice(list_slice($1, $2, len($1)), 1, $3) END"},

	{names: "array_contains", args: "array, ordered", strict: true,
		build: withElement("boolean", "CASE WHEN list_contains($*) THEN true WHEN NOT "+hasNull+" THEN false END")},
	{names: "array_position", args: "array, ordered", build: withElement("bigint", "coalesce(list_position($*), 0)"), strict: true},
	{names: "array_remove", args: "array, ordered", strict: true,
		build: capturing(withElement("$1", "list_filter($1, lambda hudi_e: hudi_e IS DISTINCT FROM $2)"))},
	{names: "array_append", args: "array, any", build: withElement("$1", "$1 || [$2]")},
	{names: "array_prepend", args: "array, any", build: withElement("$1", "[$2] || $1")},
	{names: "array_insert", args: "array, int, any", build: arrayInsert},
	{names: "array_compact", args: "array", result: "$1", sql: "list_filter($1, lambda hudi_e: hudi_e IS NOT NULL)"},
	{names: "reverse", args: "array", result: "$1", sql: "list_reverse($1)"},
	{names: "shuffle", args: "array", result: "$1", sql: "list_select($1, list_grade_up(list_transform($1, lambda hudi_e: random())))", volatile: true},
	{names: "flatten", args: "array", build: func(c *call) expr.Expr {
		if c.Args[0].Type.Element().Kind != types.ArrayKind {
			return expr.Invalid("flatten takes an array of arrays, and not %s", c.Args[0].Type.Spark())
		}
		return ofElementType("CASE WHEN NOT " + hasNull + " THEN flatten($1) END")(c)
	}},
	{names: "arrays_zip", args: "array, array...", build: arraysZip, strict: true},
	{names: "array_join", args: "array<string>, string", result: "string", sql: "concat_ws($2, $1)", strict: true},
	{names: "array_join", args: "array<string>, string, string", strict: true, build: capturing(func(c *call) expr.Expr {
		return expr.Typed(types.String, "concat_ws($2, list_transform($1, lambda hudi_e: coalesce(hudi_e, $3)))", c.Args...)
	})},

	{names: "sort_array", args: "array, const boolean=true", build: func(c *call) expr.Expr {
		if c.Args[1].Value == false {
			return c.sorted(c.Args[0], "'DESC', 'NULLS LAST'")
		}
		return c.sorted(c.Args[0], "'ASC', 'NULLS FIRST'")
	}},
	{names: "array_min", args: "array", build: leastOrGreatest("list_min($1)", "'ASC', 'NULLS LAST'")},
	{names: "array_max", args: "array", build: leastOrGreatest("list_max($1)", "'DESC', 'NULLS LAST'")},

	{names: "array_distinct", args: "array", build: ofSets(func(c *call, a, _ expr.Expr) expr.Expr { return c.firstsAfter(a, expr.Int(0)) })},
	{names: "array_union", args: "array, array", build: ofSets((*call).union)},
	{names: "array_except", args: "array, array", build: ofSets((*call).except)},
	{names: "array_intersect", args: "array, array", build: ofSets(func(c *call, a, b expr.Expr) expr.Expr { return c.except(a, c.except(a, b)) })},
	{names: "arrays_overlap", args: "array, array", build: ofSets((*call).overlap)},
}

const (
	countsFromOne = "error('a position in an array counts from 1, or from -1 at the end, and cannot be 0')"
	hasNull       = "(list_count($1) < len($1))"
)

// arrayOf takes elements of one type.
func arrayOf(elements ...expr.Expr) expr.Expr {
	element, _ := types.Common(expr.TypesOf(elements)...)
	return expr.Typed(types.Array(element), "[$*]", elements...)
}

func ofElementType(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr { return expr.Typed(c.Args[0].Type.Element(), template, c.Args...) }
}

// withElement writes a function of an array and a value, once the value and the elements have one type.
func withElement(result, template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		array, value := c.alike(c.Args[0], c.Args[1])
		c.Args = []expr.Expr{array, value}
		return expr.Typed(c.resultType(result), template, array, value)
	}
}

func (c *call) alike(array, value expr.Expr) (_, _ expr.Expr) {
	common, ok := types.Wider(array.Type.Element(), value.Type)
	if !ok {
		return array, expr.Invalid("%s cannot look for or put a value of the type %s in %s", c.Name, value.Type.Spark(), array.Type.Spark())
	}
	return c.Convert(array, types.Array(common)), c.Convert(value, common)
}

// arrayInsert fills with NULLs up to a position that is beyond either end.
func arrayInsert(c *call) expr.Expr {
	insert := func(array, position string) string {
		return "list_resize(" + array + ", " + position + " - 1) || [$3] || list_slice(" + array + ", " + position + ", len($1))"
	}
	array, value := c.alike(c.Args[0], c.Args[2])
	return expr.Typed(array.Type, "CASE WHEN $1 IS NULL THEN NULL WHEN $2 = 0 THEN "+countsFromOne+" WHEN $2 > 0 THEN "+insert("$1", "$2")+
		" WHEN $2 < 0 THEN list_reverse("+insert("list_reverse($1)", "-($2)")+") END", array, c.Args[1], value)
}

func arraysZip(c *call) expr.Expr {
	names := make([]string, len(c.Args))
	for i, array := range c.Args {
		names[i] = fieldName(array, strconv.Itoa(i))
	}
	return c.Transform(zipped(c.Args...), func(row expr.Expr) expr.Expr { return expr.Struct(names, fieldsOf(row)) })
}

// zipped returns an array of structs, as long as the longest of some arrays. It takes NULL for an empty array.
func zipped(arrays ...expr.Expr) expr.Expr {
	fields := make([]types.Field, len(arrays))
	for i, array := range arrays {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: array.Type.Element()}
	}
	return expr.Typed(types.Array(types.Struct(fields...)), "list_zip($*)", arrays...)
}

// sorted takes the further arguments of list_sort.
func (c *call) sorted(array expr.Expr, order string) expr.Expr {
	if element := array.Type.Element(); !element.IsOrderable() {
		return expr.Invalid("%s cannot compare values of the type %s", c.Name, element.Spark())
	} else if !element.IsNested() && !element.IsFloating() { // list_sort drops the sign of a zero.
		return expr.Typed(array.Type, "list_sort($1, "+order+")", array)
	}
	return c.With(array, func(array expr.Expr) expr.Expr {
		return expr.Typed(array.Type, "list_select($1, list_grade_up($2, "+order+"))", array, c.Transform(array, c.SortKey))
	})
}

func leastOrGreatest(template, order string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		if element := c.Args[0].Type.Element(); element.IsNested() {
			return expr.Format(element, "$1[1]", c.sorted(c.Args[0], order))
		}
		return ofElementType(template)(c)
	}
}
