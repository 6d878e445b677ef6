package functions

import (
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// Like Spark, DuckDB refuses a key that is NULL or repeated.
var mapsAndStructs = []function{
	{names: "map", args: "any...", build: mapOfPairs},
	{names: "map_from_arrays", args: "array, array", build: func(c *call) expr.Expr { return mapOf(c.Args[0], c.Args[1]) }},
	{names: "map_from_entries", args: "array", build: mapFromEntries},
	{names: "str_to_map", args: "string, string=',', string=':'", build: textToMap, strict: true},
	{names: "map_concat", args: "map, map...", build: func(c *call) expr.Expr {
		all := c.Unify("map_concat", c.Args...)
		return expr.Typed(all[0].Type, "map_from_entries($1)", joined(mapped(all, mapEntries)))
	}},
	{names: "map_keys", args: "map", build: func(c *call) expr.Expr { return mapKeys(c.Args[0]) }},
	{names: "map_values", args: "map", build: func(c *call) expr.Expr { return mapValues(c.Args[0]) }},
	{names: "map_entries", args: "map", build: func(c *call) expr.Expr { return mapEntries(c.Args[0]) }},
	{names: "map_contains_key", args: "map, ordered", build: func(c *call) expr.Expr { return c.invoke("array_contains", mapKeys(c.Args[0]), c.Args[1]) }},
	{names: "element_at try_element_at", args: "map, ordered", build: func(c *call) expr.Expr { return c.valueAt(c.Args[0], c.Args[1]) }},
	{names: "size cardinality", args: "map", result: "int", sql: "coalesce(CAST(cardinality($1) AS INTEGER), -1)"},

	{names: "named_struct", args: "const string!, any, any...", build: namedStruct},
	{names: "struct", args: "any, any...", build: func(c *call) expr.Expr {
		names := make([]string, len(c.Args))
		for i, arg := range c.Args {
			names[i] = fieldName(arg, "col"+strconv.Itoa(i+1))
		}
		return expr.Struct(names, c.Args)
	}},
}

// fieldName returns the name of a column or a field that is not cast, and otherwise the fallback.
func fieldName(x expr.Expr, fallback string) string {
	if x.Label == "" || strings.Contains(x.Text, "CAST(") {
		return fallback
	}
	return x.Label
}

func mapKeys(m expr.Expr) expr.Expr {
	return expr.Typed(types.Array(m.Type.Key()), "map_keys($1)", m)
}

func mapValues(m expr.Expr) expr.Expr {
	return expr.Typed(types.Array(m.Type.Element()), "map_values($1)", m)
}

func mapEntries(m expr.Expr) expr.Expr {
	entry := types.Struct(types.Field{Name: "key", Type: m.Type.Key()}, types.Field{Name: "value", Type: m.Type.Element()})
	return expr.Typed(types.Array(entry), "map_entries($1)", m)
}

func mapOf(keys, values expr.Expr) expr.Expr {
	if keys.Type.Holds(types.MapKind) {
		return expr.Invalid("the key of a map cannot hold a map")
	}
	return expr.Typed(types.Map(keys.Type.Element(), values.Type.Element()), "map($*)", keys, values)
}

// alternating parts arguments that come in pairs.
func alternating(args []expr.Expr) (firsts, seconds []expr.Expr, ok bool) {
	for ; len(args) > 1; args = args[2:] {
		firsts, seconds = append(firsts, args[0]), append(seconds, args[1])
	}
	return firsts, seconds, len(args) == 0
}

// options are the Value of a map that is written with constant texts, though it is not Known. Their names are in lower case.
type options struct{ byName map[string]string }

func mapOfPairs(c *call) expr.Expr {
	keys, values, ok := alternating(c.Args)
	if !ok {
		return expr.Invalid("map takes a value after each key")
	}
	result := mapOf(arrayOf(c.Unify("the keys of map", keys...)...), arrayOf(c.Unify("the values of map", values...)...))
	if all(c.Args, func(x expr.Expr) bool { return x.Type == types.String && x.Known && !x.IsNull() }) {
		byName := map[string]string{}
		for i, key := range keys {
			name, _ := key.Str()
			byName[strings.ToLower(name)], _ = values[i].Str()
		}
		result.Value = &options{byName}
	}
	return result
}

func mapFromEntries(c *call) expr.Expr {
	entry := c.Args[0].Type.Element()
	if entry.Kind != types.StructKind || len(entry.Fields()) != 2 {
		return expr.Invalid("map_from_entries takes an array of structs with two fields, and not %s", c.Args[0].Type.Spark())
	}
	return expr.Typed(types.Map(entry.Fields()[0].Type, entry.Fields()[1].Type), "CASE WHEN NOT "+hasNull+" THEN map_from_entries($1) END", c.Args...)
}

func textToMap(c *call) expr.Expr {
	pairs := c.Transform(c.invoke("split", c.Args[0], c.Args[1]), func(pair expr.Expr) expr.Expr {
		return c.invoke("split", pair, c.Args[2], expr.Int(2))
	})
	return expr.Typed(types.Map(types.String, types.String), "map_from_entries(list_transform($1, lambda hudi_e: {'key': hudi_e[1], 'value': hudi_e[2]}))", pairs)
}

func (c *call) valueAt(m, key expr.Expr) expr.Expr {
	common, ok := types.Wider(m.Type.Key(), key.Type)
	if !ok {
		return expr.Invalid("%s cannot look for a key of the type %s in %s", c.Name, key.Type.Spark(), m.Type.Spark())
	}
	return expr.Typed(m.Type.Element(), "map_extract_value($*)", c.Convert(m, types.Map(common, m.Type.Element())), c.Convert(key, common))
}

func namedStruct(c *call) expr.Expr {
	labels, values, ok := alternating(c.Args)
	names := make([]string, len(labels))
	for i := 0; ok && i < len(labels); i++ {
		names[i], ok = labels[i].Str()
	}
	if !ok {
		return expr.Invalid("named_struct takes pairs of a constant name and a value")
	}
	return expr.Struct(names, values)
}

// fieldsOf returns each field of a struct, which should be a variable.
func fieldsOf(x expr.Expr) []expr.Expr {
	fields := make([]expr.Expr, len(x.Type.Fields()))
	for i := range fields {
		fields[i] = expr.FieldAt(x, i)
	}
	return fields
}
