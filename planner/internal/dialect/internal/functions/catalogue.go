// Package functions is the catalogue of Spark's functions: an allow-list, as data, with one family a file.
// Each function has cases whose answers were recorded from Spark, in the package replay.
package functions

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"hudiflight/planner/internal/dialect/internal/expr"
)

// A Kind says where a function may be called.
type Kind uint8

// The kinds. An Aggregate may have a window, and a Window function must. A Generator gives an array
// of structs, whose elements the caller turns into rows, and whose fields have the columns' default names.
const (
	Scalar Kind = iota
	Aggregate
	Window
	Generator
)

// A function is one signature of one of Spark's functions. A call takes the first of its name
// whose parameters its arguments fit as they are, or else the first that they can be cast to.
type function struct {
	// names are its name and its synonyms, apart by spaces.
	names string
	// args are its parameters, as [parseSignature] describes.
	args string
	// sql is a template for [expr.Format], and result the type that it is cast to: Spark's name
	// of one, or $1 for that of the first argument.
	result, sql string
	// build takes the place of sql and result.
	build func(*call) expr.Expr
	// shown is the name in a column's default name, if that is not the one that was called.
	shown string
	// strict adds the rule that the result is NULL if an argument is, for SQL that does not follow it.
	strict bool
	// volatile is set if each call gives another value.
	volatile bool
}

// A family is the functions of one file.
type family struct {
	title     string
	kind      Kind
	functions []function
}

// families lists them as the manual does.
func families() []family {
	return []family{
		{"Conditions", Scalar, conditionals},
		{"Conversions", Scalar, conversions},
		{"Mathematics", Scalar, mathematics},
		{"Bits", Scalar, bits},
		{"Dates", Scalar, dates},
		{"Timestamps", Scalar, timestamps},
		{"Intervals", Scalar, intervals},
		{"Text", Scalar, text},
		{"Formatting", Scalar, formatting},
		{"Regular expressions", Scalar, regularExpressions},
		{"Encodings and URLs", Scalar, encodings},
		{"Hashes", Scalar, hashes},
		{"JSON", Scalar, jsonFunctions},
		{"Arrays", Scalar, arrays},
		{"Maps and structs", Scalar, mapsAndStructs},
		{"Functions that take a lambda", Scalar, higherOrder},
		{"Generators", Generator, generators},
		{"Aggregates", Aggregate, aggregates},
		{"Statistics", Aggregate, statistics},
		{"Windows", Window, windows},
		{"The session", Scalar, session},
		{"Others", Scalar, miscellany},
	}
}

// alternatives are for the common functions that are not supported.
var alternatives = map[string]string{
	"window": "date_trunc",
}

// An overload is a function, ready for calls.
type overload struct {
	function
	kind      Kind
	signature signature
}

var catalogue = sync.OnceValue(func() map[string][]overload {
	byName := map[string][]overload{}
	for _, family := range families() {
		for _, f := range family.functions {
			for name := range strings.FieldsSeq(f.names) {
				byName[name] = append(byName[name], overload{f, family.kind, parseSignature(f.args)})
			}
		}
	}
	return byName
})

// KindOf returns false for a function that is not supported. Names are in any letter case.
func KindOf(name string) (Kind, bool) {
	overloads := catalogue()[strings.ToLower(name)]
	if len(overloads) == 0 {
		return Scalar, false
	}
	return overloads[0].kind, true
}

// A Family is a title and the sorted names of some functions.
type Family struct {
	Title string
	Names []string
}

// Families lists all that is supported.
func Families() []Family {
	var all []Family
	for _, family := range families() {
		names := map[string]bool{}
		for _, f := range family.functions {
			for name := range strings.FieldsSeq(f.names) {
				names[name] = true
			}
		}
		all = append(all, Family{family.title, slices.Sorted(maps.Keys(names))})
	}
	return all
}
