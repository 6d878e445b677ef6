package expr

import (
	"math/big"
	"strconv"

	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
)

// This file has the declarations whose bodies are still to be written.

// A Calendar is an interval that mixes months, days and time.
type Calendar struct{ Months, Days, Micros int64 }

// Constant returns a literal. The value is as [Expr.Value] describes.
func Constant(t types.Type, value any) Expr {
	x := Expr{Type: t, Known: true, Value: value}
	switch v := value.(type) {
	case nil:
		x.SQL, x.Text = sqltext.Cast("NULL", t.SQL()), "NULL"
	case bool:
		x.SQL, x.Text = strconv.FormatBool(v), strconv.FormatBool(v)
	case string:
		if x.SQL, x.Text = sqltext.Text(v), v; t == types.Binary {
			x.SQL = sqltext.Blob([]byte(v))
		}
	case int64:
		x.Text = strconv.FormatInt(v, 10)
		x.SQL = sqltext.Cast(x.Text, t.SQL())
	case float64:
		x.SQL = sqltext.Double(v)
	case *big.Int:
		x.SQL = sqltext.Decimal(v, t.Precision, t.Scale)
	}
	return x
}

// Null returns NULL of a type.
func Null(t types.Type) Expr { return Constant(t, nil) }

// Bool returns TRUE or FALSE.
func Bool(v bool) Expr { return Constant(types.Boolean, v) }

// Int returns an INT.
func Int(n int) Expr { return Constant(types.Int, int64(n)) }

// String returns a STRING, whose escapes have been read.
func String(text string) Expr { return Constant(types.String, text) }

// Number returns a number as it was written, with its suffix and any minus before it: -1, 10L, 1.5, 1e3, 2.5BD.
func Number(text string) Expr { return Unsupported("the number %s", text) }

// TypedLiteral returns a literal such as DATE '2025-03-02'. The word before the text is DATE, TIMESTAMP,
// TIMESTAMP_LTZ, TIMESTAMP_NTZ, X or INTERVAL (as in INTERVAL '1 day 2 hours'), in any letter case.
func (e *Env) TypedLiteral(word, text string) Expr { return Unsupported("%s '%s'", word, text) }

// An IntervalPart is an amount, as it was written with its sign and without quotes, and a unit such as DAYS.
type IntervalPart struct{ Amount, Unit string }

// Interval returns a literal such as INTERVAL 1 DAY '2' HOURS.
func Interval(parts ...IntervalPart) Expr { return Unsupported("INTERVAL %v", parts) }

// IntervalRange returns a literal such as INTERVAL -'1 02:03' DAY TO MINUTE.
func IntervalRange(negated bool, text, from, to string) Expr {
	return Unsupported("INTERVAL %v %s %s TO %s", negated, text, from, to)
}

// Cast returns CAST(x AS to).
func (e *Env) Cast(x Expr, to types.Type) Expr { return e.Convert(x, to) }

// TryCast returns TRY_CAST(x AS to).
func (e *Env) TryCast(x Expr, to types.Type) Expr { return e.Convert(x, to) }

// Convert is a cast that the user did not write, and so keeps the name of x.
func (e *Env) Convert(x Expr, to types.Type) Expr {
	if x.Type.Equal(to) {
		return x
	} else if x.IsNull() {
		return Null(to)
	}
	return Unsupported("a cast from %s to %s", x.Type.Spark(), to.Spark()).From(x)
}

// Unify converts expressions to their [types.Common] type. what names their place, for an error.
func (e *Env) Unify(what string, all ...Expr) []Expr {
	common, ok := types.Common(TypesOf(all)...)
	unified := make([]Expr, len(all))
	for i, x := range all {
		if unified[i] = e.Convert(x, common); !ok {
			unified[i] = Invalid("%s needs values of one type, and has %s", what, TypeNames(all)).From(x)
		}
	}
	return unified
}

// Condition returns x as a BOOLEAN, or fails if it is neither that nor NULL. what names its place, for an error.
func (e *Env) Condition(what string, x Expr) Expr { return x }

// Unary applies +, -, ~, NOT or !.
func (e *Env) Unary(operator string, x Expr) Expr { return Unsupported("%s", operator).From(x) }

// Binary applies one of + - * / % DIV & | ^ = == <> != < <= > >= <=> AND OR. Words are in upper case.
// The operators || and RLIKE are the functions concat and rlike.
func (e *Env) Binary(operator string, a, b Expr) Expr { return Unsupported("%s", operator).From(a, b) }

// Is returns x IS [NOT] what, which is NULL, UNKNOWN, TRUE or FALSE.
// For IS DISTINCT FROM, and for NOT before IN, BETWEEN or LIKE, apply NOT to <=> or to those.
func (e *Env) Is(x Expr, negated bool, what string) Expr { return Unsupported("IS %s", what).From(x) }

// Between returns x BETWEEN low AND high.
func (e *Env) Between(x, low, high Expr) Expr { return Unsupported("BETWEEN").From(x, low, high) }

// In returns x IN (list). The two sides of IN (SELECT ...) are converted to their [types.Common] type by the caller.
func (e *Env) In(x Expr, list ...Expr) Expr { return Unsupported("IN").From(x).From(list...) }

// Like returns x LIKE pattern, or ILIKE. The usual escape is a backslash.
func (e *Env) Like(x, pattern Expr, escape rune, ignoreCase bool) Expr {
	return Unsupported("LIKE").From(x, pattern)
}

// A When is a branch of a CASE.
type When struct{ If, Then Expr }

// Case returns CASE subject WHEN ... ELSE otherwise END. Either of those two may be nil.
func (e *Env) Case(subject *Expr, branches []When, otherwise *Expr) Expr { return Unsupported("CASE") }

// Field returns x.name, of a struct, an array of structs or a map.
func (e *Env) Field(x Expr, name string) Expr { return Unsupported("the field %s", name).From(x) }

// Element returns x[index], of an array, a map or a struct.
func (e *Env) Element(x, index Expr) Expr { return Unsupported("[]").From(x, index) }

// Struct returns a struct of values that have the given names.
func Struct(names []string, values []Expr) Expr { return Unsupported("a struct").From(values...) }

// SortKey returns what DuckDB must sort by to put x in Spark's order, in which a NULL inside an array or a struct comes first.
func (e *Env) SortKey(x Expr) Expr { return x }
