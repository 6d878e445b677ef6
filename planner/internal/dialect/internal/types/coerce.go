package types

import (
	"slices"
	"strings"
)

// Common returns the type to which Spark casts the branches of a CASE, the inputs of a UNION or the
// elements of an array. Text and a number or a time have text in common.
func Common(all ...Type) (Type, bool) {
	// The rule is not associative, so Spark starts from text: a number and a date have only that in common.
	if at := slices.IndexFunc(all, isText); at > 0 {
		all = slices.Concat(all[at:at+1], all)
	}
	return fold(all, func(a, b Type) (Type, bool) { return merge(a, b, widerOrText) })
}

// Wider is like [Common], but never turns a value into text. It is the rule of VALUES and of greatest.
func Wider(all ...Type) (Type, bool) {
	return fold(all, func(a, b Type) (Type, bool) { return merge(a, b, wider) })
}

// Tightest is like [Wider], but lets a decimal meet only an integer that fits in it.
func Tightest(a, b Type) (Type, bool) { return merge(a, b, tightest) }

// Compared returns the type in which Spark compares two values. Text takes the type of the other.
func Compared(a, b Type) (Type, bool) {
	if a == String {
		a, b = b, a
	}
	switch {
	case b == String && a.Kind == DecimalKind:
		return Double, true
	case b == String && a.IsAtomic():
		return a, !a.IsInterval()
	case a.IsNested():
		return Tightest(a, b)
	}
	return wider(a, b)
}

// AsDecimal returns the decimal type that Spark uses for a type of numbers.
func (t Type) AsDecimal() Type {
	switch t {
	case TinyInt:
		return Decimal(3, 0)
	case SmallInt:
		return Decimal(5, 0)
	case Int:
		return Decimal(10, 0)
	case BigInt:
		return Decimal(20, 0)
	case Float:
		return Decimal(14, 7)
	case Double:
		return Decimal(30, 15)
	}
	return t
}

// WholeDigits returns how many digits a decimal has before its point.
func (t Type) WholeDigits() int { return t.Precision - t.Scale }

// CastsImplicitly reports whether Spark casts an argument of one type for a function that wants another.
func CastsImplicitly(from, to Type) bool {
	switch {
	case from == Null || from.Equal(to):
		return true
	case to == String:
		return from.IsAtomic()
	case from == String:
		return to.IsNumeric() || to.IsDatetime() || to == Binary
	case from.Kind == to.Kind && (to.Kind == ArrayKind || to.Kind == MapKind):
		return CastsImplicitly(from.Key(), to.Key()) && CastsImplicitly(from.Element(), to.Element())
	}
	return from.IsNumeric() && to.IsNumeric() || from.IsDatetime() && to.IsDatetime()
}

type rule func(a, b Type) (Type, bool)

func isText(t Type) bool { return t == String || t.Kind == ArrayKind && isText(t.Element()) }

func fold(all []Type, combine rule) (common Type, ok bool) {
	for _, t := range all {
		if common, ok = combine(common, t); !ok {
			return Null, false
		}
	}
	return common, true
}

// merge applies a rule to two types or, if they are nested alike, to each pair of their parts.
func merge(a, b Type, plain rule) (Type, bool) {
	if !a.IsNested() || a.Kind != b.Kind || len(a.Fields()) != len(b.Fields()) {
		return plain(a, b)
	}
	fields := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		merged, ok := merge(fields[i].Type, other.Type, plain)
		if fields[i].Type = merged; !ok || !strings.EqualFold(fields[i].Name, other.Name) {
			return Null, false
		}
	}
	return a.WithFields(fields), true
}

func tightest(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a == Null:
		return b, true
	case b.Kind == DecimalKind:
		return b, a.IsIntegral() && b.WholeDigits() >= a.AsDecimal().Precision
	case a.IsInterval() && a.Kind == b.Kind:
		return Interval(min(a.From, b.From), max(a.To, b.To)), true
	}
	return b, a.IsNumeric() && b.IsNumeric() || a.IsDatetime() && b.IsDatetime()
}

func wider(a, b Type) (Type, bool) {
	if t, ok := tightest(a, b); ok || !a.IsNumeric() || !b.IsNumeric() {
		return t, ok
	} else if a.IsFloating() || b.IsFloating() {
		return Double, true
	}
	a, b = a.AsDecimal(), b.AsDecimal()
	scale := max(a.Scale, b.Scale)
	return Decimal(max(a.WholeDigits(), b.WholeDigits())+scale, scale), true
}

func widerOrText(a, b Type) (Type, bool) {
	if t, ok := wider(a, b); ok {
		return t, true
	} else if a == String {
		a, b = b, a
	}
	return String, b == String && a.IsAtomic() && a != Boolean && a != Binary
}
