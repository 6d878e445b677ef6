package expr

import (
	"slices"

	"hudiflight/planner/internal/dialect/internal/types"
)

// Cast returns CAST(x AS to).
func (e *Env) Cast(x Expr, to types.Type) Expr { return nameCast("CAST", x, e.cast(x, to, false)) }

// TryCast returns TRY_CAST(x AS to), which gives NULL where a plain cast would lose more than a number's fraction.
func (e *Env) TryCast(x Expr, to types.Type) Expr {
	return nameCast("TRY_CAST", x, e.cast(x, to, true))
}

func nameCast(word string, x, result Expr) Expr {
	if result = result.Named(x.Text); !result.Type.IsNested() {
		result = result.Named(word + "(" + x.Text + " AS " + result.Type.Spark() + ")")
	}
	if x.Label == x.Text { // A column keeps its name.
		result.Label = x.Label
	}
	return result
}

// Convert is a cast that the user did not write, and so keeps the name of x.
func (e *Env) Convert(x Expr, to types.Type) Expr {
	if x.Type.Equal(to) {
		return x
	}
	result := e.cast(x, to, false)
	result.Text, result.Label = x.Text, x.Label
	return result
}

// Unify converts expressions to their [types.Common] type. what names their place, for an error.
func (e *Env) Unify(what string, all ...Expr) []Expr {
	common, ok := types.Common(TypesOf(all)...)
	if !ok {
		return slices.Repeat([]Expr{Invalid("%s needs values of one type, and has %.200s", what, TypeNames(all)).From(all...)}, len(all))
	}
	return e.ConvertAll(all, common)
}

// ConvertAll is [Env.Convert] for each of some expressions.
func (e *Env) ConvertAll(all []Expr, to types.Type) []Expr {
	converted := make([]Expr, len(all))
	for i, x := range all {
		converted[i] = e.Convert(x, to)
	}
	return converted
}

// Condition returns x as a BOOLEAN, or fails if it is neither that nor NULL. what names its place, for an error.
func (e *Env) Condition(what string, x Expr) Expr {
	if x.Type != types.Boolean && x.Type != types.Null {
		return Invalid("%s needs a BOOLEAN, and %.100s is of the type %s", what, x.Text, x.Type.Spark())
	}
	return e.Convert(x, types.Boolean)
}

func (e *Env) cast(x Expr, to types.Type, try bool) Expr {
	from := x.Type
	switch {
	case x.Err != nil || from.Equal(to):
		return x
	case x.lambda != nil:
		return Invalid("a lambda can only be an argument of a function that takes one")
	case !canCast(from, to, try):
		return Invalid("%s cannot be cast to %s", from.Spark(), to.Spark())
	case x.IsNull():
		return Null(to)
	case from == types.Null:
		return x.As(to)
	}
	if folded, ok := e.foldCast(x, to, try); ok {
		return folded
	}
	switch {
	case to == types.String:
		return e.toText(x, try)
	case from == types.String:
		return e.fromText(x, to, try)
	case to.IsNested():
		result := e.castParts(x, to, try)
		result.Varies = x.Varies // The variables of its lambdas do not count.
		return result
	case from.IsInterval() || to.IsInterval():
		return e.castInterval(x, to, try)
	case from.IsDatetime() || to.IsDatetime():
		return e.castTime(x, to, try)
	}
	return e.castNumber(x, to, try)
}

func canCast(from, to types.Type, try bool) bool {
	numberOrFlag := func(t types.Type) bool { return t.IsNumeric() || t == types.Boolean }
	exact := func(t types.Type) bool { return t.IsIntegral() || t.Kind == types.DecimalKind }
	switch {
	case from == types.Null || from.Equal(to):
		return true
	case to == types.String:
		return !from.Holds(types.OtherKind)
	case from == types.String:
		return to.IsAtomic() || to == types.CalendarInterval
	case from.IsNested():
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return canCast(a.Type, b.Type, try) })
	case from.IsInterval() || to.IsInterval():
		return from.Kind == to.Kind || exact(from) || exact(to)
	case from.IsDatetime() && to.IsDatetime(), numberOrFlag(from) && numberOrFlag(to):
		return true
	case from == types.Timestamp || to == types.Timestamp:
		return from.IsNumeric() || to.IsNumeric() || !try && (from == types.Boolean || to == types.Boolean)
	}
	return !try && (from == types.Date && numberOrFlag(to) || from.IsIntegral() && to == types.Binary)
}

// castParts casts an array, a map or a struct. A struct's fields match by position, where DuckDB would match them by name.
func (e *Env) castParts(x Expr, to types.Type, try bool) Expr {
	switch to.Kind {
	case types.ArrayKind:
		return e.Transform(x, func(element Expr) Expr { return e.cast(element, to.Element(), try) })
	case types.MapKind:
		// DuckDB raises an error if keys become equal or NULL.
		return Format(to, "map_from_entries($1)", e.castParts(entriesOf(x), entriesOf(Null(to)).Type, try))
	}
	return e.With(x, func(x Expr) Expr {
		names, values := make([]string, len(to.Fields())), make([]Expr, len(to.Fields()))
		for i, field := range to.Fields() {
			names[i], values[i] = field.Name, e.cast(FieldAt(x, i), field.Type, try)
		}
		return whenPresent(x, Struct(names, values))
	})
}

func entriesOf(m Expr) Expr {
	entry := types.Struct(types.Field{Name: "key", Type: m.Type.Key()}, types.Field{Name: "value", Type: m.Type.Element()})
	return Format(types.Array(entry), "map_entries($1)", m)
}

// whenPresent returns NULL if x is, and otherwise the value.
func whenPresent(x, value Expr) Expr {
	return Format(value.Type, "CASE WHEN $1 IS NOT NULL THEN $2 END", x, value)
}
