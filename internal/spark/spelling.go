package spark

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/sqltext"
)

var sparkEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// Text returns a string constant in Spark's dialect.
func Text(text string) string { return "'" + sparkEscaper.Replace(text) + "'" }

// Name returns an identifier in Spark's dialect, in backticks if it needs them.
func Name(name string) string {
	if isASCII(name) && sqltext.Path(name) == name || name == "default" {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

var (
	// duckdbFunctions are the names for those of Spark's functions whose own mean something else in DuckDB.
	duckdbFunctions = map[string]string{"date_add": "dateadd", "split": "regexp_split_to_array"}
	trimmedEnds     = map[string]string{"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}
)

// IndexedSQL returns what an expression index covers as a query must write it, in Spark's dialect or else in DuckDB's.
// The arguments are as for [Indexed]. A dot in the column's name leads to a field.
func IndexedSQL(function string, options map[string]string, column string, inSpark bool) string {
	name, text := func(name string) string { return sqltext.Path(name) }, sqltext.Text
	if inSpark {
		name, text = Name, Text
	}
	path := strings.Split(column, ".")
	for i := range path {
		path[i] = name(path[i])
	}
	function, arguments := strings.ToLower(function), []string{strings.Join(path, ".")}
	for _, constant := range constantsOf(function, options) {
		if n, isNumber := constant.Any().(int64); isNumber {
			arguments = append(arguments, strconv.FormatInt(n, 10))
		} else {
			arguments = append(arguments, text(textOf(constant)))
		}
	}
	switch {
	case function == "identity":
		return arguments[0]
	case inSpark && trimmedEnds[function] != "" && len(arguments) == 2:
		return "trim(" + trimmedEnds[function] + " " + arguments[1] + " FROM " + arguments[0] + ")"
	case inSpark && function == "regexp_replace":
		arguments = slices.Delete(arguments, len(arguments)-1, len(arguments)) // Spark always replaces every match.
	case !inSpark && duckdbFunctions[function] != "":
		function = duckdbFunctions[function]
	}
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// TermSQL returns a filter's term as it is typed: a column, or a [Call] under Spark's name for the function.
func TermSQL(term filter.Term) string {
	function, constants := term.Function()
	if function == "" {
		return sqltext.Path(term.Column)
	}
	arguments, options := []string{sqltext.Path(term.Column)}, strings.Fields(optionNames[function])
	for i, constant := range constants {
		if i >= len(options) || !slices.Contains(numericOptions, options[i]) {
			constant = sqltext.Text(constant)
		}
		arguments = append(arguments, constant)
	}
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// TermType returns the type of a term's values, given that of its column. It is nil for a call that gives text or a number.
func TermType(term filter.Term, column arrow.DataType) arrow.DataType {
	function, _ := term.Function()
	return map[string]arrow.DataType{"": column, "to_date": date, "date_add": date, "date_sub": date, "to_timestamp": zoned}[function]
}
