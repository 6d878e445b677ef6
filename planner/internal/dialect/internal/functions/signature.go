package functions

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

type signature []parameter

type parameter struct {
	class                               string
	concrete                            *types.Type
	constant, exact, optional, repeated bool
	fallback                            *expr.Expr
}

// A class is a set of types. An argument that is outside it may be cast to its usual type, if it is NULL or text.
type class struct {
	has   func(types.Type) bool
	usual types.Type
}

func ofKind(kind types.Kind) func(types.Type) bool {
	return func(t types.Type) bool { return t.Kind == kind }
}

func anyType(types.Type) bool { return true }

var classes = map[string]class{
	"any": {has: anyType}, "T": {has: anyType}, "lambda": {has: anyType}, "ordered": {has: types.Type.IsOrderable},
	"numeric": {types.Type.IsNumeric, types.Double}, "integral": {types.Type.IsIntegral, types.Int},
	"decimal": {ofKind(types.DecimalKind), types.Decimal(38, 18)}, "datetime": {types.Type.IsDatetime, types.Timestamp},
	"interval": {types.Type.IsInterval, types.DayTime},
	"time":     {func(t types.Type) bool { return t.IsDatetime() || t == types.String }, types.Timestamp},
	"measure":  {func(t types.Type) bool { return t.IsNumeric() || t.IsInterval() }, types.Double},
	"array":    {ofKind(types.ArrayKind), types.Array(types.Null)}, "map": {ofKind(types.MapKind), types.Map(types.Null, types.Null)},
	"bytes":  {has: ofKind(types.BinaryKind)}, // Unlike binary!, it leaves a NULL to the overload for text.
	"struct": {has: ofKind(types.StructKind)},
}

// parseSignature reads parameters that are apart by a comma and a space. Each is one of Spark's types, to which
// an argument is cast by Spark's implicit rules, or one of the [classes]. All arguments of the class T are cast to their common type.
//
//	const int    its value must be known
//	string!      only NULL is cast to it
//	int?         it may be left out
//	int=0        and then has a default: a number, 'text', true, false or NULL
//	string...    the last may be given any number of times, or never
func parseSignature(text string) (s signature) {
	if text == "" {
		return nil
	}
	for word := range strings.SplitSeq(text, ", ") {
		var p parameter
		word, p.constant = strings.CutPrefix(word, "const ")
		word, fallback, hasFallback := strings.Cut(word, "=")
		word, p.repeated = strings.CutSuffix(word, "...")
		word, p.optional = strings.CutSuffix(word, "?")
		p.class, p.exact = strings.CutSuffix(word, "!")
		if _, isClass := classes[p.class]; !isClass {
			p.concrete = new(mustParse(p.class))
		}
		if hasFallback {
			p.fallback = new(parseDefault(fallback))
		}
		s = append(s, p)
	}
	return s
}

// mustParse is for the catalogue's own text, all of which the tests read.
func mustParse(name string) types.Type {
	t, err := types.Parse(name)
	if err != nil {
		panic(err)
	}
	return t
}

func parseDefault(text string) expr.Expr {
	switch {
	case text == "true" || text == "false":
		return expr.Bool(text == "true")
	case text == "NULL":
		return expr.Null(types.Null)
	case text[0] == '\'':
		return expr.String(text[1 : len(text)-1])
	}
	return expr.Number(text)
}

// match returns the arguments as the function takes them. Unless casting is set, they must have the parameters' types already.
func (s signature) match(env *expr.Env, given []expr.Expr, casting bool) ([]expr.Expr, bool) {
	args := slices.Clone(given)
	for _, p := range s[min(len(args), len(s)):] {
		if p.fallback != nil {
			args = append(args, *p.fallback)
		} else if !p.optional && !p.repeated {
			return nil, false
		}
	}
	if len(args) > len(s) && (len(s) == 0 || !s[len(s)-1].repeated) {
		return nil, false
	}
	var alike []types.Type
	for i, arg := range args {
		if s.at(i).class == "T" {
			alike = append(alike, arg.Type)
		}
	}
	common, ok := types.Common(alike...)
	for i := 0; ok && i < len(args); i++ {
		p, to := s.at(i), common
		if p.class != "T" {
			to, ok = p.target(args[i].Type)
		}
		if ok = ok && (casting || i >= len(given) || to.Equal(args[i].Type)) && (p.class == "lambda") == (args[i].Arity() > 0); ok {
			args[i] = env.Convert(args[i], to)
			ok = args[i].Known || !p.constant
		}
	}
	return args, ok
}

func (s signature) at(i int) parameter { return s[min(i, len(s)-1)] }

// target returns the type that an argument is cast to.
func (p parameter) target(from types.Type) (types.Type, bool) {
	if p.concrete != nil {
		return *p.concrete, from == types.Null || from.Equal(*p.concrete) || !p.exact && types.CastsImplicitly(from, *p.concrete)
	}
	c := classes[p.class]
	switch {
	case c.has(from):
		return from, true
	case from == types.Null:
		return c.usual, c.usual != types.Null
	case p.class == "decimal" && from.IsNumeric():
		return from.AsDecimal(), !p.exact
	}
	return c.usual, !p.exact && from == types.String && p.class != "integral" && types.CastsImplicitly(from, c.usual)
}
