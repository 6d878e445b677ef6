package expr

import (
	"fmt"
	"strings"

	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
)

// Field returns x.name, of a struct, an array of structs or a map.
func (e *Env) Field(x Expr, name string) Expr {
	field := e.Element(x, String(name))
	if x.Label != "" {
		field.Label = name
	}
	return field
}

// Element returns x[index], of an array, a map or a struct. An array counts from 0.
func (e *Env) Element(x, index Expr) Expr {
	name, named := index.Str()
	text := x.Text + "[" + index.Text + "]"
	switch t := x.Type; {
	case named && t.Kind == types.StructKind:
		return fieldNamed(x, name).Named(x.Text + "." + name)
	case named && t.Kind == types.ArrayKind && t.Element().Kind == types.StructKind:
		return e.Transform(x, func(element Expr) Expr { return fieldNamed(element, name) }).Named(x.Text + "." + name)
	case t.Kind == types.ArrayKind && (index.Type.IsIntegral() || index.Type == types.Null):
		return Format(t.Element(), "list_extract($1, CASE WHEN $2 >= 0 THEN CAST($2 AS BIGINT) + 1 END)", x, e.Convert(index, types.Int)).Named(text)
	case t.Kind == types.MapKind && types.CastsImplicitly(index.Type, t.Key()):
		return Format(t.Element(), "map_extract_value($1, $2)", x, e.Convert(index, t.Key())).Named(text)
	}
	return Invalid("%.100s, of the type %.200s, has no part %.100s", x.Text, x.Type.Spark(), index.Text).From(x, index)
}

func fieldNamed(x Expr, name string) Expr {
	for i, field := range x.Type.Fields() {
		if strings.EqualFold(field.Name, name) {
			return FieldAt(x, i)
		}
	}
	return Invalid("there is no field %.100s in %.200s", name, x.Type.Spark())
}

// FieldAt returns the field of a struct that has an index.
func FieldAt(x Expr, index int) Expr {
	field := x.Type.Fields()[index]
	return Format(field.Type, "struct_extract($1, $2)", x, String(field.Name))
}

// Struct returns a struct of values that have the given names.
func Struct(names []string, values []Expr) Expr {
	if len(names) == 0 {
		return Unsupported("a struct without fields")
	}
	fields, entries, seen := make([]types.Field, len(names)), make([]Expr, len(names)), map[string]bool{}
	for i, name := range names {
		if seen[strings.ToLower(name)] || name == "" || strings.ContainsRune(name, 0) {
			return Unsupported("a struct in which the name %.100q is empty or repeated", name).From(values...)
		}
		seen[strings.ToLower(name)], fields[i] = true, types.Field{Name: name, Type: values[i].Type}
		entries[i] = Expr{SQL: fmt.Sprintf("%s := %s", sqltext.Name(name), values[i].SQL)}.From(values[i])
	}
	return Substitute(types.Struct(fields...), "struct_pack($*)", entries...)
}
