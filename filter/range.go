package filter

import "slices"

// A Range is what is known about a term's values in some set of rows.
// The zero Range knows nothing.
type Range struct {
	// Min and Max are inclusive bounds on the values that are not null.
	// A null bound is open.
	Min, Max Value
	NoNulls  bool // no row is null
	NoValues bool // every row is null
	// MayHold, if set, returns false only for values that no row has.
	MayHold func(Value) bool
}

// Exactly returns the range of rows that all have the value v, which may be null.
func Exactly(v Value) Range {
	return Range{Min: v, Max: v, NoNulls: !v.IsNull(), NoValues: v.IsNull()}
}

// Union returns a range that covers the rows of both r and other.
func (r Range) Union(other Range) Range {
	both := r
	switch {
	case r.NoValues:
		both = other
	case !other.NoValues:
		if Compare(other.Min, r.Min) < 0 {
			both.Min = other.Min
		}
		if other.Max.IsNull() || !r.Max.IsNull() && Compare(other.Max, r.Max) > 0 {
			both.Max = other.Max
		}
		if both.MayHold = nil; r.MayHold != nil && other.MayHold != nil {
			both.MayHold = eitherHolds(r.MayHold, other.MayHold)
		}
	}
	both.NoNulls = r.NoNulls && other.NoNulls
	return both
}

func eitherHolds(a, b func(Value) bool) func(Value) bool {
	return func(v Value) bool { return a(v) || b(v) }
}

// outcomes returns the possible results of comparing a row's value with v.
func (r *Range) outcomes(v Value) Op {
	if r.NoValues {
		return 0
	}
	// A bound of a different kind from v proves nothing, so it counts as open.
	low, high := -1, +1
	if r.Min.kind == v.kind {
		low = Compare(r.Min, v)
	}
	if r.Max.kind == v.kind {
		high = Compare(r.Max, v)
	}
	var possible Op
	if low < 0 {
		possible |= Less
	}
	if high > 0 {
		possible |= Greater
	}
	if low <= 0 && high >= 0 && (r.MayHold == nil || r.MayHold(v)) {
		possible |= Equal
	}
	return possible
}

// MayMatch returns false only if no row within the given ranges satisfies e.
func MayMatch(e Expr, rangeOf func(Term) Range) bool {
	switch e := e.(type) {
	case And:
		return !slices.ContainsFunc(e, func(part Expr) bool { return !MayMatch(part, rangeOf) })
	case Or:
		return slices.ContainsFunc(e, func(part Expr) bool { return MayMatch(part, rangeOf) })
	case Comparison:
		r := rangeOf(e.Term)
		return r.outcomes(e.Value)&e.Op != 0
	case In:
		return e.mayMatch(rangeOf(e.Term))
	case IsNull:
		r := rangeOf(e.Term)
		return e.Negated && !r.NoValues || !e.Negated && !r.NoNulls
	}
	return true
}

func (e In) mayMatch(r Range) bool {
	if e.negated {
		return !r.NoValues && (r.Min.IsNull() || r.Min != r.Max || !e.contains(r.Min))
	}
	values := e.values
	if len(values) > 0 && values[0].kind == r.Min.kind {
		first, _ := slices.BinarySearchFunc(values, r.Min, Compare)
		values = values[first:]
	}
	for _, v := range values {
		if possible := r.outcomes(v); possible&GreaterOrEqual == 0 || possible&Equal != 0 {
			return possible&Equal != 0
		}
	}
	return false
}

func (e In) contains(v Value) bool {
	_, found := slices.BinarySearchFunc(e.values, v, Compare)
	return found
}

// Keys returns the values that a term can have in the rows that satisfy e: for id IN (1, 2) AND x >
// 0, the term id gives 1 and 2. It returns false if e does not limit the term to a list of values.
func Keys(e Expr, term Term) ([]Value, bool) {
	switch e := e.(type) {
	case And:
		var fewest []Value
		limited := false
		for _, part := range e {
			if keys, ok := Keys(part, term); ok && (!limited || len(keys) < len(fewest)) {
				fewest, limited = keys, true
			}
		}
		return fewest, limited
	case Or:
		var all []Value
		for _, part := range e {
			keys, ok := Keys(part, term)
			if !ok {
				return nil, false
			}
			all = append(all, keys...)
		}
		return sortedSet(all), true
	case Comparison:
		if e.Term == term && e.Op == Equal {
			return []Value{e.Value}, true
		}
	case In:
		if e.Term == term && !e.negated {
			return e.values, true
		}
	}
	return nil, false
}
