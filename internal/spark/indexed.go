package spark

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// An Expression is what an expression index covers.
type Expression struct {
	// Call is as from [Call]. It is empty for an index over the column itself.
	Call   string
	Result arrow.DataType
	// Translate turns a range of the values that the writer computed into a range of those that a
	// query computes. They can differ, because the writer used Java's rules and its own time zone.
	Translate func(filter.Range) filter.Range
	// Source, if set, turns a translated range into a range of the column itself. That lets the
	// index serve calls that DuckDB rewrites, as it rewrites year(d) = 1995 into a range of d.
	Source func(filter.Range) filter.Range
}

// optionNames are the options that hold each function's further arguments.
var optionNames = map[string]string{
	"date_format": "format", "from_unixtime": "format", "unix_timestamp": "format", "to_date": "format", "to_timestamp": "format",
	"date_add": "days", "date_sub": "days", "substring": "pos len", "trim": "trimString", "ltrim": "trimString", "rtrim": "trimString",
	"regexp_extract": "pattern idx", "regexp_replace": "pattern replacement", "split": "pattern",
}

var numericOptions = []string{"days", "pos", "len", "idx"}

// Indexed describes an index over a function of a column, given the options of
// its definition and the writer's zone, which may be nil. It returns false if no
// call in a query is known to mean the same.
func Indexed(function string, options map[string]string, column arrow.DataType, zone *time.Location) (Expression, bool) {
	if function = strings.ToLower(function); function == "identity" {
		return Expression{Result: column, Translate: unchanged}, true
	}
	constants := constantsOf(function, options)
	call, ok := Call(function, column, constants)
	e := Expression{Call: call, Result: text, Translate: unchanged}
	switch function {
	case "lower":
		e.Translate = lowered
	case "upper":
		e.Translate = uppered
	case "trim", "ltrim", "rtrim":
		if call == filter.Call(function) {
			e.Translate = trimmed(function != "rtrim", function != "ltrim")
		}
	case "length":
		e.Result = long
	case "substring":
		if options["pos"] == "1" {
			e.Source = startingWith
		}
	case "regexp_extract", "regexp_replace":
	case "year":
		e.Source = inYears(column)
		fallthrough
	default:
		e.Result, e.Translate = inUTC(function, options["format"], column, zone)
	}
	return e, ok
}

// constantsOf returns the arguments that follow the column in DuckDB's call of an indexed function.
func constantsOf(function string, options map[string]string) (constants []filter.Value) {
	for name := range strings.FieldsSeq(optionNames[function]) {
		option, given := options[name]
		if n, err := strconv.ParseInt(option, 10, 32); err == nil && slices.Contains(numericOptions, name) {
			constants = append(constants, filter.Int(n))
		} else if given {
			constants = append(constants, filter.Text(option))
		}
	}
	if function == "regexp_replace" {
		constants = append(constants, filter.Text("g"))
	}
	return constants
}

func unchanged(r filter.Range) filter.Range { return r }

func startingWith(prefixes filter.Range) filter.Range {
	if prefixes.Max.IsNull() {
		return filter.Range{}
	}
	return filter.Range{Min: prefixes.Min, Max: filter.Text(textOf(prefixes.Max) + "\xff")}
}

func inYears(column arrow.DataType) func(filter.Range) filter.Range {
	count := map[arrow.Type]func(time.Time) int64{arrow.DATE32: dayOf, arrow.TIMESTAMP: time.Time.UnixMicro}[column.ID()]
	if count == nil {
		return nil
	}
	return func(years filter.Range) filter.Range {
		first, last := int(intOf(years.Min)), int(intOf(years.Max))
		if first < 1 || last < first || last > 9999 {
			return filter.Range{}
		}
		start := func(year int) int64 { return count(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) }
		return filter.Range{Min: filter.Int(start(first)), Max: filter.Int(start(last+1) - 1)}
	}
}

// lowered translates a range of lower(). Java changes the case of a few letters by special rules,
// which DuckDB lacks. Only one of them can hide a match with ASCII text: Java lowers İ to an i and
// a combining dot, and DuckDB to a plain i. So each i of a value is tried both ways.
func lowered(java filter.Range) filter.Range {
	const maxAmbiguous = 6
	plain := func(bound filter.Value) string {
		prefix := asciiPrefix(textOf(bound))
		if at := strings.IndexByte(prefix, 'i'); at >= 0 {
			return prefix[:at+1]
		}
		return prefix
	}
	r := filter.Range{Min: filter.Text(plain(java.Min)), MayHold: func(v filter.Value) bool {
		pieces := strings.Split(textOf(v), "i")
		if !isASCII(textOf(v)) || len(pieces)-1 > maxAmbiguous {
			return true
		}
		for dotted := range 1 << (len(pieces) - 1) {
			spelled := pieces[0]
			for i, piece := range pieces[1:] {
				spelled += [...]string{"i", "i\u0307"}[dotted>>i&1] + piece
			}
			if holds(java, spelled) {
				return true
			}
		}
		return false
	}}
	if !java.Max.IsNull() {
		r.Max = filter.Text(plain(java.Max) + "\xff")
	}
	return r
}

// uppered translates a range of upper(). It has no upper bound, because Java turns some letters
// into ASCII, as ß into SS.
func uppered(java filter.Range) filter.Range {
	return filter.Range{Min: filter.Text(asciiPrefix(textOf(java.Min))), MayHold: func(v filter.Value) bool {
		return !isASCII(textOf(v)) || holds(java, textOf(v))
	}}
}

// trimmed translates a range of trim(), ltrim() or rtrim(). It allows for the spaces outside ASCII,
// which DuckDB removes and Spark does not.
func trimmed(left, right bool) func(filter.Range) filter.Range {
	return func(java filter.Range) filter.Range {
		switch {
		case java.Max.IsNull() || left && textOf(java.Max) >= "\x80":
			return filter.Range{}
		case right:
			return filter.Range{Max: java.Max, MayHold: func(v filter.Value) bool { return textOf(v)+"\xff" >= textOf(java.Min) }}
		}
		return java
	}
}

func holds(r filter.Range, s string) bool {
	return filter.MayMatch(filter.Comparison{Op: filter.Equal, Value: filter.Text(s)}, func(filter.Term) filter.Range { return r })
}

func asciiPrefix(s string) string {
	if at := strings.IndexFunc(s, func(r rune) bool { return r >= 0x80 }); at >= 0 {
		return s[:at]
	}
	return s
}

func isASCII(s string) bool { return asciiPrefix(s) == s }
