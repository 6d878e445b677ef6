// Package expr writes Spark's expressions as DuckDB's: literals, casts and operators, each with the type,
// the name and the value that Spark 3.5 gives it with ANSI mode off. What cannot be given is refused,
// either here or, for a value that only a row can tell, by an error that the SQL raises.
//
// Expressions are built from the leaves up. One that is made from a failed one has failed too, so
// it is enough to check [Expr.Err] of the whole.
package expr

import (
	"cmp"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
)

// maxTextBytes bounds a name, which doubles with each BETWEEN around it.
const maxTextBytes = 16 << 10

// An Expr is one of Spark's expressions, written for DuckDB.
type Expr struct {
	// SQL gives values of Type.SQL(), and needs no brackets around it. The same expression
	// always has the same SQL, so DuckDB finds it in a GROUP BY.
	SQL  string
	Type types.Type
	// Text is how Spark prints the expression, such as (a + 1).
	Text string
	// Label is the name of a column or of a column's field. It is empty for other expressions.
	Label string

	// Known is set if the value is known here. Value is then nil for NULL, a bool, a float64, a string (also for bytes),
	// a decimal's unscaled *big.Int, or an int64: an integer, or a count of days, months or microseconds.
	Known bool
	Value any

	Traits

	// lambda is set for a function that is an argument, and connective for an AND or an OR.
	lambda     *lambda
	connective string
	offset     *offset
	// numeral is set for an integer or a decimal as the user wrote it, for which Spark has rules of its own.
	numeral bool
}

// Traits are what an expression inherits from its parts.
type Traits struct {
	// Err is why the expression has failed. Its other fields then mean nothing.
	Err error
	// Varies is set if it depends on a row, so that Spark would not call it foldable.
	Varies bool
	// Volatile is set if each evaluation gives another value.
	Volatile bool
	// Aggregate and Window are set if it holds such a call, outside any subquery.
	Aggregate, Window bool
}

// An Env is the session in which one statement's expressions are built. It is not safe for concurrent use.
type Env struct {
	// Zone is the session's time zone. Nil means UTC.
	Zone *time.Location

	depth int // of the lambda that is being built
}

func (e *Env) zone() *time.Location { return cmp.Or(e.Zone, time.UTC) }

// InUTC reports whether the session's clocks never change, and show an instant as it is stored.
func (e *Env) InUTC() bool { return e.zone() == time.UTC }

// Failed returns an expression that has failed.
func Failed(err error) Expr { return Expr{SQL: "NULL", Traits: Traits{Err: err}} }

// Invalid returns a failure for what Spark refuses too.
func Invalid(format string, args ...any) Expr { return Failed(fault.Invalid(format, args...)) }

// Unsupported returns a failure that says that something is not supported in the Spark dialect.
func Unsupported(format string, args ...any) Expr {
	return Failed(fault.Unsupported(format+" is not supported in the Spark dialect", args...))
}

// Column returns a column, or any other value that the caller has written, such as a subquery.
func Column(sql, name string, t types.Type) Expr {
	return Expr{SQL: sql, Type: t, Text: name, Label: name, Traits: Traits{Varies: true}}
}

// Parameter returns a value that was bound to a statement, given as a constant in DuckDB's SQL.
func Parameter(sql string, t types.Type) Expr {
	return Expr{SQL: sqltext.Cast(sql, t.SQL()), Type: t, Text: "?"}
}

// Name returns the name of a result's column that has no alias.
func (x Expr) Name() string { return cmp.Or(x.Label, x.Text) }

// Named returns x as the result of an operation that Spark prints as text.
func (x Expr) Named(text string) Expr {
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes], "")
	}
	x.Text, x.Label, x.numeral = text, "", false
	return x
}

// From returns x with the traits of the expressions that it was made from.
func (x Expr) From(parts ...Expr) Expr {
	for _, part := range parts {
		x.Err = cmp.Or(part.Err, x.Err)
		x.Varies, x.Volatile = x.Varies || part.Varies, x.Volatile || part.Volatile
		x.Aggregate, x.Window = x.Aggregate || part.Aggregate, x.Window || part.Window
	}
	if x.Err != nil {
		return Failed(x.Err)
	}
	return x
}

// IsNull reports whether x is known to be NULL.
func (x Expr) IsNull() bool { return x.Known && x.Value == nil }

// Int returns the value of a known integer.
func (x Expr) Int() (int64, bool) {
	n, ok := x.Value.(int64)
	return n, ok && x.Type.IsIntegral()
}

// Str returns the value of known text or bytes.
func (x Expr) Str() (string, bool) {
	s, ok := x.Value.(string)
	return s, ok
}

// TypesOf returns the type of each expression.
func TypesOf(all []Expr) []types.Type {
	found := make([]types.Type, len(all))
	for i, x := range all {
		found[i] = x.Type
	}
	return found
}

// Texts returns the expressions as Spark prints a list of arguments.
func Texts(all []Expr) string { return commaList(all, func(x Expr) string { return x.Text }) }

// TypeNames lists the types of expressions, for a message.
func TypeNames(all []Expr) string {
	return commaList(all, func(x Expr) string { return x.Type.Spark() })
}

func commaList(all []Expr, write func(Expr) string) string {
	parts := make([]string, len(all))
	for i, x := range all {
		parts[i] = write(x)
	}
	return strings.Join(parts, ", ")
}

func sqlOf(x Expr) string { return x.SQL }
