// Package filter is a small predicate tree. It can be tested against rows
// ([Select]), against a range of values ([MayMatch]), or asked for the set of
// keys that it admits ([Keys]).
//
// The tree has no NOT: [Not] pushes negation into the leaves. A leaf that cannot be decided may
// therefore be taken as true, and the result is still a superset of the matching rows. As in SQL,
// null fails every comparison.
package filter

import (
	"fmt"
	"slices"
	"strings"
)

// An Expr is an [And], an [Or], a [Comparison], an [In] or an [IsNull].
// A nil Expr holds for every row.
type Expr interface {
	fmt.Stringer
	negate() Expr
}

// And holds when all of its parts do; with none it always holds.
type And []Expr

// Or holds when any of its parts does; with none it never holds.
type Or []Expr

// A Term is what a leaf tests: a top-level column, or a function of one.
type Term struct {
	Column string
	// Call is empty for the column itself. Otherwise it comes from [Call], and
	// only an index over the same function can decide the leaf.
	Call string
}

// Call returns the [Term.Call] for a function whose arguments are a column and then the given
// constants.
func Call(function string, arguments ...string) string {
	return fmt.Sprintf("%s%q", function, arguments)
}

// A Comparison compares a term with a value that is not null.
type Comparison struct {
	Term
	Op    Op
	Value Value
}

// An Op is a comparison operator, as the set of outcomes for which it holds: <= is Less | Equal.
type Op uint8

// The comparison operators.
const (
	Less Op = 1 << iota
	Equal
	Greater
	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// holds reports whether op accepts an outcome of -1, 0 or +1.
func (op Op) holds(outcome int) bool { return op>>(outcome+1)&1 != 0 }

// Mirror returns the operator that gives the same result with its sides swapped.
func (op Op) Mirror() Op { return op&Equal | op&Less<<2 | op&Greater>>2 }

// An In tests a term against a set of values. Build one with [OneOf].
type In struct {
	Term
	values  []Value // sorted, distinct, not null
	sieve   *sieve  // or nil
	negated bool
}

// OneOf holds when the term equals one of the values, none of which is null.
func OneOf(term Term, values ...Value) In {
	values = sortedSet(slices.Clone(values))
	return In{Term: term, values: values, sieve: newSieve(values)}
}

func sortedSet(values []Value) []Value {
	slices.SortFunc(values, Compare)
	return slices.Compact(values)
}

// An IsNull holds when the term is null or, if Negated, when it is not.
type IsNull struct {
	Term
	Negated bool
}

// HasPrefix holds when the text of a term starts with prefix.
func HasPrefix(term Term, prefix string) Expr {
	both := And{Comparison{term, GreaterOrEqual, Text(prefix)}}
	for end := len(prefix) - 1; end >= 0; end-- {
		if prefix[end] < 0xff {
			return append(both, Comparison{term, Less, Text(prefix[:end] + string([]byte{prefix[end] + 1}))})
		}
	}
	return both
}

// Not returns SQL's negation of e. A row for which e is unknown, because of a null, matches neither
// e nor its negation.
func Not(e Expr) Expr {
	if e == nil {
		return Or{}
	}
	return e.negate()
}

func (e And) negate() Expr { return Or(negateEach(e)) }
func (e Or) negate() Expr  { return And(negateEach(e)) }
func (e Comparison) negate() Expr {
	return Comparison{e.Term, e.Op ^ (Less | Equal | Greater), e.Value}
}
func (e In) negate() Expr     { return In{e.Term, e.values, e.sieve, !e.negated} }
func (e IsNull) negate() Expr { return IsNull{e.Term, !e.Negated} }

func negateEach(parts []Expr) []Expr {
	negated := make([]Expr, len(parts))
	for i, part := range parts {
		negated[i] = Not(part)
	}
	return negated
}

// Terms returns the distinct terms that e tests, in order of appearance.
func Terms(e Expr) []Term {
	var terms []Term
	var visit func(parts ...Expr)
	visit = func(parts ...Expr) {
		for _, part := range parts {
			switch part := part.(type) {
			case And:
				visit(part...)
			case Or:
				visit(part...)
			case interface{ term() Term }:
				if !slices.Contains(terms, part.term()) {
					terms = append(terms, part.term())
				}
			}
		}
	}
	visit(e)
	return terms
}

func (t Term) term() Term { return t }

func (t Term) String() string {
	if t.Call == "" {
		return t.Column
	}
	return t.Call + "(" + t.Column + ")"
}

func (e And) String() string { return join(e, " AND ", "true") }
func (e Or) String() string  { return join(e, " OR ", "false") }

var symbols = [...]string{Less: "<", Equal: "=", Greater: ">", LessOrEqual: "<=", GreaterOrEqual: ">=", NotEqual: "<>"}

func (e Comparison) String() string {
	return fmt.Sprint(e.Term, " ", symbols[e.Op], " ", e.Value)
}

func (e In) String() string {
	if e.negated {
		return fmt.Sprint(e.Term, " NOT IN ", e.values)
	}
	return fmt.Sprint(e.Term, " IN ", e.values)
}

func (e IsNull) String() string {
	if e.Negated {
		return e.Term.String() + " IS NOT NULL"
	}
	return e.Term.String() + " IS NULL"
}

func join(parts []Expr, operator, empty string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = fmt.Sprint(part)
	}
	switch len(parts) {
	case 0:
		return empty
	case 1:
		return texts[0]
	}
	return "(" + strings.Join(texts, operator) + ")"
}
