package expr

import (
	"fmt"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

// connect applies AND or OR. A chain of them stays flat, since brackets count towards the limit on nesting.
func (e *Env) connect(operator string, a, b Expr) Expr {
	a, b = e.Condition(operator, a), e.Condition(operator, b)
	if a.connective == operator {
		a.SQL = a.SQL[1 : len(a.SQL)-1]
	}
	x := Substitute(types.Boolean, "($1 "+operator+" $2)", a, b).Named(infix(a, operator, b))
	if x.Err == nil {
		x.connective = operator
	}
	return x
}

// Is returns x IS [NOT] what, which is NULL, UNKNOWN, TRUE or FALSE.
// For IS DISTINCT FROM, and for NOT before IN, BETWEEN or LIKE, apply NOT to <=> or to those.
func (e *Env) Is(x Expr, negated bool, what string) Expr {
	if what = strings.ToUpper(what); what == "TRUE" || what == "FALSE" {
		if x = e.Binary("<=>", x, Bool(what == "TRUE")); negated {
			return e.Unary("NOT", x)
		}
		return x
	} else if what == "UNKNOWN" {
		x = e.Condition("IS UNKNOWN", x)
	}
	is := " IS "
	if negated {
		is = " IS NOT "
	}
	return Format(types.Boolean, "$1"+is+"NULL", x).Named("(" + x.Text + is + what + ")")
}

// A When is a branch of a CASE.
type When struct{ If, Then Expr }

// Case returns CASE subject WHEN ... ELSE otherwise END. Either of those two may be nil.
func (e *Env) Case(subject *Expr, branches []When, otherwise *Expr) Expr {
	var text strings.Builder
	var parts []Expr
	for _, branch := range branches {
		condition := branch.If.Text
		if subject != nil {
			condition = infix(*subject, "=", branch.If)
		}
		if parts = append(parts, branch.If, branch.Then); text.Len() <= maxTextBytes {
			text.WriteString(" WHEN " + condition + " THEN " + branch.Then.Text)
		}
	}
	if otherwise == nil {
		parts = append(parts, Null(types.Null))
	} else {
		parts = append(parts, *otherwise)
		text.WriteString(" ELSE " + otherwise.Text)
	}
	return e.choose(subject, parts).Named("CASE" + text.String() + " END")
}

// choose takes each branch's test and result in turn, and then the result for no branch.
func (e *Env) choose(subject *Expr, parts []Expr) Expr {
	if subject != nil && !subject.repeatable() && len(parts) > 3 {
		// Only the tests are bound with the subject. The results must not be evaluated before they are chosen.
		tests, numbered := []Expr{*subject}, make([]Expr, len(parts))
		for i := 0; i+1 < len(parts); i += 2 {
			tests = append(tests, parts[i])
		}
		chosen := e.Let(tests, func(bound []Expr) Expr {
			for i, test := range bound[1:] {
				numbered[2*i], numbered[2*i+1] = test, Int(i)
			}
			numbered[len(parts)-1] = Null(types.Null)
			return e.choose(&bound[0], numbered)
		})
		return e.pick(chosen, parts)
	}
	results := e.results(parts)
	var template strings.Builder
	args := []Expr{results[len(results)-1]}
	for i, result := range results[:len(results)-1] {
		test := parts[2*i]
		if subject != nil {
			test = e.compare("=", *subject, test)
		}
		args = append(args, e.Condition("WHEN", test), result)
		fmt.Fprintf(&template, " WHEN $%d THEN $%d", len(args)-1, len(args))
	}
	return Substitute(args[0].Type, "CASE"+template.String()+" ELSE $1 END", args...)
}

// pick returns the result of the branch that has a number.
func (e *Env) pick(number Expr, parts []Expr) Expr {
	results := e.results(parts)
	var template strings.Builder
	for i := range len(results) - 1 {
		fmt.Fprintf(&template, " WHEN %d THEN $%d", i, i+2)
	}
	fmt.Fprintf(&template, " ELSE $%d END", len(results)+1)
	return Substitute(results[0].Type, "CASE $1"+template.String(), append([]Expr{number}, results...)...)
}

func (e *Env) results(parts []Expr) []Expr {
	var results []Expr
	for i := 1; i < len(parts); i += 2 {
		results = append(results, parts[i])
	}
	return e.Unify("CASE", append(results, parts[len(parts)-1])...)
}
