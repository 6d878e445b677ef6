package expr

import (
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

const variableText = "namedlambdavariable()"

type lambda struct {
	arity int
	body  func(parameters []Expr) Expr
}

// Lambda returns a function that is an argument, as in transform(a, x -> x + 1). Only the callee knows the
// types of its parameters, so body builds it on demand, with the given expressions in their places.
func Lambda(arity int, body func(parameters []Expr) Expr) Expr {
	return Expr{lambda: &lambda{arity, body}}
}

// Arity returns the number of parameters of a [Lambda], and 0 for any other expression.
func (x Expr) Arity() int {
	if x.lambda == nil {
		return 0
	}
	return x.lambda.arity
}

// Apply returns the body of a [Lambda] for some arguments, which should be variables, as it may use them often.
// Its Text is that of the whole lambda.
func (x Expr) Apply(args ...Expr) Expr {
	if x.Arity() != len(args) {
		return Invalid("a lambda with %d parameters is given where one with %d is needed", x.Arity(), len(args))
	}
	parameters := make([]Expr, len(args))
	for i, arg := range args {
		parameters[i] = arg.Named(variableText)
	}
	body := x.lambda.body(parameters)
	return body.Named("lambdafunction(" + body.Text + strings.Repeat(", "+variableText, len(args)) + ")")
}

// Function writes a lambda for one of DuckDB's functions, such as list_transform. It has its body's type and text.
func (e *Env) Function(parameters []types.Type, body func(variables []Expr) Expr) Expr {
	defer e.enter()()
	variables := make([]Expr, len(parameters))
	for i, t := range parameters {
		variables[i] = Expr{SQL: e.variablePrefix() + strconv.Itoa(i+1), Type: t, Text: variableText, Traits: Traits{Varies: true}}
	}
	result := body(variables)
	sql := "lambda " + commaList(variables, sqlOf) + ": " + result.SQL
	return Expr{SQL: sql, Type: result.Type, Text: result.Text, lambda: &lambda{len(variables), body}}.From(result)
}

// Transform returns the array of what each gives for the elements of another.
func (e *Env) Transform(array Expr, each func(element Expr) Expr) Expr {
	f := e.Function([]types.Type{array.Type.Element()}, func(variables []Expr) Expr { return each(variables[0]) })
	return Format(types.Array(f.Type), "list_transform($1, $2)", array, f)
}
