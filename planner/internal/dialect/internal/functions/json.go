package functions

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkfunc/sparkjson"
)

var jsonFunctions = []function{
	{names: "get_json_object", args: "string, string", result: "string", sql: "spark_get_json_object($*)"},
	{names: "json_array_length", args: "string", result: "int", sql: "spark_json_array_length($1)"},
	{names: "json_object_keys", args: "string", result: "array<string>", sql: fromJSONArray("spark_json_object_keys($1)")},
	{names: "from_json", args: "string, const string, map?", build: fromJSON},
	{names: "to_json", args: "any, map?", build: toJSON},
	{names: "schema_of_json", args: "const string", build: schemaOfJSON},
}

// timePatterns names the option that holds each kind's pattern.
var timePatterns = map[types.Kind]string{
	types.DateKind: "dateformat", types.TimestampKind: "timestampformat", types.TimestampNTZKind: "timestampntzformat",
}

// A jsonCall is a call of from_json or to_json.
type jsonCall struct {
	*call
	options map[string]string
}

// withOptions reads the argument at a position, if there is one. Beside the patterns, it allows the other options that are named.
func (c *call) withOptions(position int, write func(jsonCall) expr.Expr, others ...string) expr.Expr {
	if position >= len(c.Args) {
		return write(jsonCall{call: c})
	}
	given, ok := c.Args[position].Value.(*options)
	if !ok {
		return expr.Invalid("the options of %s are written as map('name', 'value')", c.Name)
	}
	for name := range given.byName {
		if !slices.Contains(slices.AppendSeq(others, maps.Values(timePatterns)), name) {
			return expr.Unsupported("the option %s of %s", name, c.Name)
		}
	}
	return write(jsonCall{c, given.byName})
}

func fromJSON(c *call) expr.Expr {
	source, _ := c.Args[1].Str()
	t, err := types.ParseSchema(source)
	if err != nil {
		return expr.Failed(err)
	}
	schema, readable := jsonSchema(t)
	if !readable || !t.IsNested() {
		return expr.Unsupported("reading JSON as %s", t.Spark())
	} else if c.text = "from_json(" + c.Args[0].Text + ")"; t.Kind == types.MapKind {
		c.text = "entries"
	}
	encoded, _ := json.Marshal(schema) // It is plain data.
	return c.withOptions(2, func(j jsonCall) expr.Expr {
		loose, structure := looseType(t)
		return j.typed(expr.Typed(loose, "from_json(spark_from_json($1, $2), $3)", c.Args[0], expr.String(string(encoded)), expr.String(structure)), t)
	})
}

// jsonSchema returns false for a type that cannot be read. A time must be a struct's field, where a failure to parse it touches no other value.
func jsonSchema(t types.Type) (_ sparkjson.Schema, readable bool) {
	kind, _, _ := strings.Cut(strings.ReplaceAll(t.String(), "(", "<"), "<")
	schema, parts := sparkjson.Schema{Kind: kind, Precision: t.Precision, Scale: t.Scale}, t.Fields()
	readable = t.IsNested() && !t.Element().IsDatetime() || t.IsAtomic() && !t.IsInterval() && t != types.Binary && t != types.TimestampNTZ
	if t.Kind == types.MapKind {
		readable, parts = readable && t.Key() == types.String, parts[1:]
	}
	for _, field := range parts {
		part, ok := jsonSchema(field.Type)
		part.Name = field.Name
		schema.Parts, readable = append(schema.Parts, part), readable && ok && field.Name != "_corrupt_record"
	}
	return schema, readable
}

// looseType returns the type of what [sparkjson.Schema.Read] gives, with text for each plain value, and DuckDB's structure for it.
func looseType(t types.Type) (_ types.Type, structure string) {
	if !t.IsNested() {
		return types.String, `"VARCHAR"`
	} else if t.Kind == types.ArrayKind {
		element, structure := looseType(t.Element())
		return types.Array(element), "[" + structure + "]"
	}
	fields, members := slices.Clone(t.Fields()), make([]string, len(t.Fields()))
	for i, field := range t.Fields() {
		fields[i].Name = strconv.Itoa(i)
		fields[i].Type, structure = looseType(field.Type)
		members[i] = `"` + fields[i].Name + `":` + structure
	}
	if structure = "{" + strings.Join(members, ",") + "}"; t.Kind == types.MapKind {
		return types.Array(types.Struct(fields...)), "[" + structure + "]"
	}
	return types.Struct(fields...), structure
}

// typed converts a value from its [looseType].
func (j jsonCall) typed(x expr.Expr, t types.Type) expr.Expr {
	switch pattern, hasPattern := j.options[timePatterns[t.Kind]]; {
	case t.Kind == types.ArrayKind:
		return j.Transform(x, func(element expr.Expr) expr.Expr { return j.typed(element, t.Element()) })
	case t.Kind == types.MapKind:
		entry := types.Struct(types.Field{Name: "key", Type: types.String}, types.Field{Name: "value", Type: t.Element()})
		return expr.Typed(t, "map_from_entries($1)", j.typed(x, types.Array(entry)))
	case t.Kind == types.StructKind:
		return j.With(x, func(x expr.Expr) expr.Expr {
			names, values := make([]string, len(t.Fields())), fieldsOf(x)
			for i, field := range t.Fields() {
				names[i], values[i] = field.Name, j.typed(values[i], field.Type)
			}
			return unlessNull(expr.Struct(names, values), x)
		})
	case t.IsDatetime():
		x.Varies = true // Or the cast would take words such as today.
		parsed := j.Convert(x, t)
		if hasPattern {
			parsed = j.invoke("to_"+t.String(), x, expr.String(pattern))
		} else if t == types.Date { // Spark takes what is not a year, such as 20250302, for a count of days.
			parsed = expr.Format(t, `coalesce($1, CASE WHEN regexp_full_match($2, '[+-]?\d+') THEN `+expr.Raise("from_json of a date that is only digits, without dateFormat,")+" END)", parsed, x)
		}
		seconds := j.Convert(j.Convert(expr.Typed(types.BigInt, "TRY_CAST($1[2:] AS BIGINT)", x), types.Timestamp), t)
		return expr.Typed(t, "CASE WHEN $1 LIKE '@%' THEN $2 ELSE $3 END", x, seconds, parsed)
	}
	return x.As(t)
}

func toJSON(c *call) expr.Expr {
	if c.text = "to_json(" + c.Args[0].Text + ")"; !c.Args[0].Type.IsNested() {
		return expr.Invalid("to_json takes a struct, an array or a map, and not %s", c.Args[0].Type.Spark())
	}
	return c.withOptions(1, func(j jsonCall) expr.Expr { return j.written(c.Args[0]) }, "ignorenullfields")
}

var defaultPatterns = map[types.Kind]string{
	types.DateKind: "yyyy-MM-dd", types.TimestampKind: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", types.TimestampNTZKind: "yyyy-MM-dd'T'HH:mm:ss.SSS",
}

// written returns a value's JSON, or NULL for NULL.
func (j jsonCall) written(x expr.Expr) expr.Expr {
	switch t := x.Type; {
	case t.Kind == types.StructKind:
		return j.With(x, j.writtenStruct)
	case t.Kind == types.ArrayKind:
		return enclosed("[]", j.Transform(x, func(element expr.Expr) expr.Expr { return orJSONNull(j.written(element)) }))
	case t.Kind == types.MapKind && (t.Key() == types.String || t.Key() == types.Boolean || t.Key() == types.Null || t.Key().IsNumeric()):
		return enclosed("{}", j.Transform(mapEntries(x), func(entry expr.Expr) expr.Expr {
			parts := fieldsOf(entry)
			return jsonMember(j.Convert(parts[0], types.String), orJSONNull(j.written(parts[1])))
		}))
	case t == types.String:
		return quoted(x)
	case t == types.Binary:
		return quoted(expr.Format(types.String, "to_base64($1)", x))
	case t.IsDatetime():
		return quoted(j.invoke("date_format", x, expr.String(cmp.Or(j.options[timePatterns[t.Kind]], defaultPatterns[t.Kind]))))
	case t.IsFloating():
		return expr.Typed(types.String, `regexp_replace($1, '^-?[IN].*', '"\0"')`, j.Convert(x, types.String))
	case t.IsNumeric() || t == types.Boolean || t == types.Null:
		return j.Convert(x, types.String)
	}
	return expr.Unsupported("writing %s as JSON", x.Type.Spark())
}

func (j jsonCall) writtenStruct(x expr.Expr) expr.Expr {
	members := fieldsOf(x)
	for i, field := range x.Type.Fields() {
		value := j.written(members[i])
		if strings.EqualFold(j.options["ignorenullfields"], "false") {
			value = orJSONNull(value)
		}
		members[i] = jsonMember(expr.String(field.Name), value)
	}
	return unlessNull(expr.Format(types.String, "'{' || concat_ws(',', $*) || '}'", members...), x)
}

func quoted(x expr.Expr) expr.Expr     { return expr.Typed(types.String, "to_json($1)", x) }
func orJSONNull(x expr.Expr) expr.Expr { return expr.Typed(types.String, "coalesce($1, 'null')", x) }

func jsonMember(name, value expr.Expr) expr.Expr {
	return expr.Typed(types.String, "$1 || ':' || $2", quoted(name), value)
}

func enclosed(brackets string, items expr.Expr) expr.Expr {
	return expr.Typed(types.String, "$1 || array_to_string($2, ',') || $3", expr.String(brackets[:1]), items, expr.String(brackets[1:]))
}

func schemaOfJSON(c *call) expr.Expr {
	source, _ := c.Args[0].Str()
	schema, err := sparkjson.Infer(source)
	if err != nil {
		return expr.Failed(err)
	}
	return expr.String(spelled(schema))
}

var plainName = regexp.MustCompile(`^\w*[A-Za-z_]\w*$`)

func spelled(schema sparkjson.Schema) string {
	if len(schema.Parts) == 0 {
		return strings.ToUpper(cmp.Or(schema.Kind, "string"))
	} else if schema.Kind == "array" {
		return "ARRAY<" + spelled(schema.Parts[0]) + ">"
	}
	fields := make([]string, len(schema.Parts))
	for i, field := range schema.Parts {
		if !plainName.MatchString(field.Name) {
			field.Name = "`" + strings.ReplaceAll(field.Name, "`", "``") + "`"
		}
		fields[i] = field.Name + ": " + spelled(field)
	}
	return "STRUCT<" + strings.Join(fields, ", ") + ">"
}
