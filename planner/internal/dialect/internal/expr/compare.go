package expr

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
)

func (e *Env) compare(operator string, a, b Expr) Expr {
	equality := operator == "=" || operator == "<>" || operator == "<=>"
	common, ok := comparedType(a, b, equality)
	if !ok || !common.IsOrderable() {
		return mismatch(operator, a, b).From(a, b)
	}
	if a, b = e.Convert(a, common), e.Convert(b, common); !equality {
		a, b = e.SortKey(a), e.SortKey(b)
	}
	if operator == "<=>" {
		operator = "IS NOT DISTINCT FROM"
	}
	return prunable(Format(types.Boolean, "$1 "+operator+" $2", uncast(a), bare(uncast(b))), a, operator, b)
}

func comparedType(a, b Expr, equality bool) (types.Type, bool) {
	switch s, t := a.Type, b.Type; {
	case equality && s == types.Boolean && t.IsNumeric():
		return t, true
	case equality && t == types.Boolean && s.IsNumeric():
		return s, true
	case s.Kind == types.DecimalKind && t.IsIntegral(), t.Kind == types.DecimalKind && s.IsIntegral():
		return types.Compared(decimalTypeFor(a), decimalTypeFor(b))
	}
	return types.Compared(a.Type, b.Type)
}

// wholeBound turns a written decimal that bounds an integer into an integer, as Spark does: x < 1.5 becomes x < 2.
func wholeBound(x, bound Expr, roundUp bool) Expr {
	if !x.Type.IsIntegral() || !bound.numeral || bound.Type.Kind != types.DecimalKind {
		return bound
	}
	r := bound.rational()
	n := new(big.Int).Div(r.Num(), r.Denom())
	if roundUp && !r.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	if !n.IsInt64() {
		return bound
	}
	return BigInt(n.Int64())
}

// bare writes a known integer without its cast, for a place where it takes the type of another operand.
// Only so does the planner know a look-up by its template, and a long list by its items.
func bare(x Expr) Expr {
	if n, ok := x.Int(); ok {
		x.SQL = strconv.FormatInt(n, 10)
	}
	return x
}

// widerCalls give a BIGINT for Spark's INT, or a midnight for its DATE, and so compare the same without their casts.
var widerCalls = map[types.Type]string{types.Int: "year(", types.Date: "date_trunc("}

// uncast drops the cast around one of [widerCalls]. Only then does DuckDB turn year(d) = 1995 into a range of d, which prunes.
func uncast(x Expr) Expr {
	if call, ok := widerCalls[x.Type]; ok && strings.HasPrefix(x.SQL, "CAST("+call) {
		if inner := strings.TrimSuffix(x.SQL[len("CAST("):], " AS "+x.Type.SQL()+")"); isDelimited(inner) {
			x.SQL = inner
		}
	}
	return x
}

// Between returns x BETWEEN low AND high. Each bound is compared in a type of its own.
func (e *Env) Between(x, low, high Expr) Expr {
	low, high = wholeBound(x, low, true), wholeBound(x, high, false)
	text := "(" + infix(x, ">=", low) + " AND " + infix(x, "<=", high) + ")"
	lower, okLow := comparedType(x, low, false)
	upper, okHigh := comparedType(x, high, false)
	if okLow && okHigh && lower == upper && lower.IsAtomic() && x.offset == nil {
		return Format(types.Boolean, "$1 BETWEEN $2 AND $3", uncast(e.Convert(x, lower)), bare(e.Convert(low, lower)), bare(e.Convert(high, lower))).Named(text)
	}
	both := func(v []Expr) Expr { return e.connect("AND", e.compare(">=", v[0], v[1]), e.compare("<=", v[0], v[2])) }
	if x.repeatable() { // Long bounds need no variables, which would hide x from pruning.
		return both([]Expr{x, low, high}).Named(text)
	}
	return e.Let([]Expr{x, low, high}, both).Named(text)
}

// In returns x IN (list). The two sides of IN (SELECT ...) are converted to their [types.Common] type by the caller.
func (e *Env) In(x Expr, list ...Expr) Expr {
	text := "(" + x.Text + " IN (" + Texts(list) + "))"
	all := append([]Expr{x}, e.readAs(x.Type, list)...)
	for i, item := range all {
		all[i] = e.Convert(item, withNamesOf(x.Type, item.Type))
	}
	if all = e.Unify("IN", all...); !all[0].Type.IsOrderable() {
		return Invalid("IN cannot compare values of the type %s", x.Type.Spark())
	}
	all[0] = uncast(all[0])
	for i := range list {
		all[i+1] = bare(all[i+1])
	}
	return Format(types.Boolean, "$1 IN ($2*)", all...).Named(text)
}

// readAs turns a list of texts into integers or dates, if each is spelled just as Spark prints one. IN compares
// them as text, which then gives the same answer, but only a column without a cast can prune.
func (e *Env) readAs(t types.Type, list []Expr) []Expr {
	if !t.IsIntegral() && t != types.Date {
		return list
	}
	read := make([]Expr, len(list))
	for i, item := range list {
		text, known := item.Str()
		if !known || item.Type != types.String {
			return list
		} else if read[i] = e.cast(item, t, false); read[i].IsNull() || read[i].Text != text && read[i].Text != "DATE '"+text+"'" {
			return list
		}
	}
	return read
}

// withNamesOf returns a struct type with the field names of another, since IN matches fields by position.
func withNamesOf(model, t types.Type) types.Type {
	if model.Kind != types.StructKind || t.Kind != types.StructKind || len(model.Fields()) != len(t.Fields()) {
		return t
	}
	fields := slices.Clone(model.Fields())
	for i, field := range t.Fields() {
		fields[i].Type = withNamesOf(fields[i].Type, field.Type)
	}
	return types.Struct(fields...)
}

// SortKey returns what DuckDB must sort by to put x in Spark's order, in which a NULL inside an array or a struct comes first.
func (e *Env) SortKey(x Expr) Expr {
	flagged := func(part Expr) Expr {
		return e.With(part, func(part Expr) Expr {
			return Struct([]string{"present", "key"}, []Expr{Format(types.Boolean, "$1 IS NOT NULL", part), e.SortKey(part)})
		})
	}
	switch {
	case !x.Type.IsOrderable():
		return Invalid("values of the type %s have no order", x.Type.Spark())
	case x.Type.Kind == types.ArrayKind:
		return e.Transform(x, flagged).Named(x.Text)
	case x.Type.Kind != types.StructKind:
		return x
	}
	return e.With(x, func(x Expr) Expr {
		names, keys := make([]string, len(x.Type.Fields())), make([]Expr, len(x.Type.Fields()))
		for i, field := range x.Type.Fields() {
			names[i], keys[i] = field.Name, flagged(FieldAt(x, i))
		}
		return whenPresent(x, Struct(names, keys))
	}).Named(x.Text)
}

// Like returns x LIKE pattern, or ILIKE. The usual escape is a backslash.
func (e *Env) Like(x, pattern Expr, escape rune, ignoreCase bool) Expr {
	if !types.CastsImplicitly(x.Type, types.String) || !types.CastsImplicitly(pattern.Type, types.String) {
		return mismatch("LIKE", x, pattern).From(x, pattern)
	}
	x, pattern = e.Convert(x, types.String), e.Convert(pattern, types.String)
	text, template := x.Text+" LIKE "+pattern.Text, "$1 LIKE $2"
	if ignoreCase {
		text, template = "ilike("+x.Text+", "+pattern.Text+")", "spark_lower($1) LIKE spark_lower($2)"
	}
	if fixed, known := pattern.Str(); known && !strings.ContainsRune(fixed, escape) {
		return Format(types.Boolean, template, x, pattern).Named(text)
	} else if known && !escapesAreValid(fixed, escape) {
		return Invalid("in the pattern %.100q, %c must come before %%, _ or itself", fixed, escape)
	} else if escape == '%' || escape == '_' || escape > '~' {
		return Unsupported("ESCAPE %s", sqltext.Text(string(escape)))
	}
	return Format(types.Boolean, template+" ESCAPE $3", x, pattern, String(string(escape))).Named(text)
}

func escapesAreValid(pattern string, escape rune) bool {
	escaped := false
	for _, r := range pattern {
		if escaped && r != '%' && r != '_' && r != escape {
			return false
		}
		escaped = !escaped && r == escape
	}
	return !escaped
}

// GroupKey returns x as Spark shows a key by which it has merged rows: with 0.0 for -0.0.
func GroupKey(x Expr) Expr {
	if x.Type.IsFloating() {
		return Format(x.Type, "$1 + $2", x, Constant(x.Type, 0.0))
	}
	return x
}
