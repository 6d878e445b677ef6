package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
)

const (
	// maxRepeatedBytes is the longest SQL that is written twice. A longer one is bound
	// to a variable, so that nested calls grow by a constant each.
	maxRepeatedBytes = 200
	// maxSQLBytes stops what grows in spite of that, such as a chain of aliases that each use the last twice.
	maxSQLBytes = 8 << 20
)

var placeholder = regexp.MustCompile(`\$(\d+\*?|\*)`)

// Format fills a template, whose SQL must give values of the result's type. $1 stands for the first argument,
// $2* for the second and all after it, apart by commas, and $* for all. An argument may be named any
// number of times, and is still evaluated once if that matters. Users' text must come as an argument, never in the template.
func Format(result types.Type, template string, args ...Expr) Expr {
	uses := make([]int, len(args))
	for _, match := range placeholder.FindAllString(template, -1) {
		for i, end := span(match, len(args)); i < end; i++ {
			uses[i]++
		}
	}
	fill := func(args []Expr) Expr { return Substitute(result, template, args...) }
	for i, arg := range args {
		// An aggregate must stay even if it is not used, since it makes the query one of groups.
		if uses[i] > 1 && !arg.repeatable() || uses[i] == 0 && arg.Aggregate {
			return bind("hudi_a", args, fill)
		}
	}
	return fill(args)
}

// Substitute is like [Format], but always writes the arguments in place, as those of an aggregate must be.
func Substitute(result types.Type, template string, args ...Expr) Expr {
	sql := placeholder.ReplaceAllStringFunc(template, func(match string) string {
		first, end := span(match, len(args))
		return commaList(args[first:end], sqlOf)
	})
	if len(sql) > maxSQLBytes {
		return Failed(fault.Limit("an expression is over %d MiB when written for DuckDB; compute its parts in a subquery", maxSQLBytes>>20))
	} else if !isDelimited(sql) {
		sql = "(" + sql + ")"
	}
	return Expr{SQL: sql, Type: result}.From(args...)
}

// Typed is like [Format] for a template whose SQL may give a related type, such as BIGINT for INT.
func Typed(result types.Type, template string, args ...Expr) Expr {
	return Format(result, template, args...).As(result)
}

// As returns x under DuckDB's own cast, which must be known to keep its value.
func (x Expr) As(t types.Type) Expr {
	return Expr{SQL: sqltext.Cast(x.SQL, t.SQL()), Type: t}.From(x)
}

// Raise returns SQL that fails a query, for a value that cannot be answered as Spark answers it.
func Raise(what string) string {
	return "error(" + sqltext.Text(what+" is not supported in the Spark dialect") + ")"
}

// span returns the indexes of the arguments that a placeholder stands for.
func span(placeholder string, count int) (first, end int) {
	if last := len(placeholder) - 1; placeholder[last] == '*' {
		from, _ := strconv.Atoi(placeholder[1:last])
		return min(max(from-1, 0), count), count
	}
	n, _ := strconv.Atoi(placeholder[1:])
	return n - 1, n
}

var callStart = regexp.MustCompile(`^\w*\(`)

// isDelimited reports whether SQL is one call, or is in brackets.
func isDelimited(sql string) bool {
	depth, quote := 1, byte(0)
	for i := len(callStart.FindString(sql)); i > 0 && i < len(sql); i++ {
		switch c := sql[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return i == len(sql)-1
			}
		}
	}
	return false
}

func (x Expr) repeatable() bool { return x.Known || len(x.SQL) <= maxRepeatedBytes && !x.Volatile }

// Let builds an expression that may use each of some values many times, and evaluates each once if that matters.
// The body must use only the values that it is given, and constants: DuckDB allows no subquery where it may end up.
func (e *Env) Let(values []Expr, body func(values []Expr) Expr) Expr {
	if !slices.ContainsFunc(values, func(x Expr) bool { return !x.repeatable() }) {
		return body(values).From(values...)
	}
	return e.Bind(values, body)
}

// Bind is like [Env.Let], but gives even short values variables, as a body needs that uses an aggregate within a lambda.
func (e *Env) Bind(values []Expr, body func(values []Expr) Expr) Expr {
	defer e.enter()()
	return bind(e.variablePrefix(), values, body)
}

// With is [Env.Let] for one value.
func (e *Env) With(value Expr, body func(value Expr) Expr) Expr {
	return e.Let([]Expr{value}, func(values []Expr) Expr { return body(values[0]) })
}

// Try is like [Env.Let], but gives NULL where the body fails. The body sees no constants, so that it does not fold them.
func (e *Env) Try(values []Expr, body func(values []Expr) Expr) Expr {
	// DuckDB allows neither aggregates nor subqueries within TRY, so even short values are bound.
	opaque := slices.Clone(values)
	for i := range opaque {
		opaque[i].Known, opaque[i].Value = false, nil
	}
	return e.Bind(opaque, func(variables []Expr) Expr {
		result := body(variables)
		return Substitute(result.Type, "TRY($1)", result)
	})
}

// bind gives body a variable for each value that is not a constant or a function.
func bind(prefix string, values []Expr, body func([]Expr) Expr) Expr {
	var variables, bound []Expr
	inner := slices.Clone(values)
	for i, value := range values {
		if !value.Known && value.lambda == nil {
			inner[i] = Expr{SQL: prefix + strconv.Itoa(i+1), Type: value.Type, Text: value.Text, Label: value.Label, Traits: Traits{Varies: true}}
			variables, bound = append(variables, inner[i]), append(bound, value)
		}
	}
	result := body(inner)
	if result.Varies = false; len(bound) == 0 {
		return result.From(values...)
	}
	sql := fmt.Sprintf("invoke(lambda %s: %s, %s)", commaList(variables, sqlOf), result.SQL, commaList(bound, sqlOf))
	return Expr{SQL: sql, Type: result.Type, Text: result.Text}.From(result).From(values...)
}

func (e *Env) enter() (leave func()) {
	e.depth++
	return func() { e.depth-- }
}

// variablePrefix depends only on the depth, so that equal expressions have equal SQL.
func (e *Env) variablePrefix() string { return "hudi_v" + strconv.Itoa(e.depth) + "_" }
