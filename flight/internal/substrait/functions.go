package substrait

import (
	"strconv"
	"strings"
)

// A function says how to write a call in SQL.
type function struct {
	// sql is a function's name, an operator between spaces, or a template with $1, $2 and so on.
	sql string
	// least and most bound the number of arguments.
	minArgs, maxArgs int
	// The result's type has this family or, if likeArguments is set, that of the arguments.
	family        family
	likeArguments bool
	// divides marks division, for which DuckDB turns decimals into a DOUBLE.
	divides bool
}

// variadic, as a function's maxArgs, allows any number of arguments.
const variadic = -1

// untyped describes a function whose result needs no cast, such as a boolean or a string.
func untyped(sql string, minArgs, maxArgs int) function {
	return function{sql: sql, minArgs: minArgs, maxArgs: maxArgs}
}

// returning describes a function whose result is always of one family.
func returning(family family, sql string, minArgs, maxArgs int) function {
	return function{sql: sql, minArgs: minArgs, maxArgs: maxArgs, family: family}
}

// polymorphic describes a function whose result has the type of its arguments.
func polymorphic(sql string, minArgs, maxArgs int) function {
	return function{sql: sql, minArgs: minArgs, maxArgs: maxArgs, likeArguments: true}
}

func (f function) write(args []value) string {
	switch {
	case strings.HasPrefix(f.sql, " "):
		return "(" + strings.Join(sqlOf(args), f.sql) + ")"
	case strings.Contains(f.sql, "$"):
		var pairs []string
		for i, arg := range args {
			pairs = append(pairs, "$"+strconv.Itoa(i+1), arg.sql)
		}
		return "(" + strings.NewReplacer(pairs...).Replace(f.sql) + ")"
	}
	return f.sql + "(" + commaList(args) + ")"
}

// nativeOptions are the function options that match DuckDB's default behaviour.
var nativeOptions = []string{
	"overflow=ERROR", "on_division_by_zero=ERROR", "on_domain_error=ERROR", "on_log_zero=ERROR",
	"division_type=TRUNCATE", "case_sensitivity=CASE_SENSITIVE", "char_set=UTF8", "negative_start=WRAP_FROM_END",
	"multiline=MULTILINE_DISABLED", "dotall=DOTALL_DISABLED", "spaces_only=TRUE",
}

// scalars holds the scalar functions, by the key that [translator.signature] returns. A key may start with "producer:"
// where that producer gives a standard name its own meaning, and may end in "/N" to apply only to calls with N
// arguments.
var scalars = map[string]function{
	"and":                  untyped(" AND ", 1, variadic),
	"or":                   untyped(" OR ", 1, variadic),
	"not":                  untyped("NOT $1", 1, 1),
	"and_not":              untyped("$1 AND NOT $2", 2, 2),
	"xor":                  untyped(" <> ", 2, 2),
	"equal":                untyped(" = ", 2, 2),
	"not_equal":            untyped(" <> ", 2, 2),
	"lt":                   untyped(" < ", 2, 2),
	"lte":                  untyped(" <= ", 2, 2),
	"gt":                   untyped(" > ", 2, 2),
	"gte":                  untyped(" >= ", 2, 2),
	"between":              untyped("$1 BETWEEN $2 AND $3", 3, 3),
	"is_distinct_from":     untyped(" IS DISTINCT FROM ", 2, 2),
	"is_not_distinct_from": untyped(" IS NOT DISTINCT FROM ", 2, 2),
	"is_null":              untyped("$1 IS NULL", 1, 1),
	"is_not_null":          untyped("$1 IS NOT NULL", 1, 1),
	"is_unknown":           untyped("$1 IS NULL", 1, 1),
	"is_not_unknown":       untyped("$1 IS NOT NULL", 1, 1),
	"is_true":              untyped("$1 IS TRUE", 1, 1),
	"is_not_true":          untyped("$1 IS NOT TRUE", 1, 1),
	"is_false":             untyped("$1 IS FALSE", 1, 1),
	"is_not_false":         untyped("$1 IS NOT FALSE", 1, 1),
	"is_nan":               untyped("isnan", 1, 1),
	"isnan":                untyped("isnan", 1, 1),
	"is_finite":            untyped("isfinite", 1, 1),
	"is_infinite":          untyped("isinf", 1, 1),
	"coalesce":             polymorphic("coalesce", 1, variadic),
	"nullif":               polymorphic("nullif", 2, 2),
	"least":                polymorphic("CASE WHEN $1 <= $2 THEN $1 WHEN $1 > $2 THEN $2 END", 2, 2),
	"greatest":             polymorphic("CASE WHEN $1 >= $2 THEN $1 WHEN $1 < $2 THEN $2 END", 2, 2),
	"least_skip_null":      polymorphic("least", 1, variadic),
	"greatest_skip_null":   polymorphic("greatest", 1, variadic),
	"datafusion:least":     polymorphic("least", 1, variadic),
	"datafusion:greatest":  polymorphic("greatest", 1, variadic),
	"duckdb:least":         polymorphic("least", 1, variadic),
	"duckdb:greatest":      polymorphic("greatest", 1, variadic),

	"add":                      polymorphic(" + ", 2, 2),
	"subtract":                 polymorphic(" - ", 2, 2),
	"multiply":                 polymorphic(" * ", 2, 2),
	"divide":                   {sql: " // ", minArgs: 2, maxArgs: 2, likeArguments: true, divides: true}, // truncates integers only
	"divide exactly":           returning(floating, " / ", 2, 2),
	"modulus":                  polymorphic(" % ", 2, 2),
	"mod":                      polymorphic(" % ", 2, 2),
	"negate":                   polymorphic("- $1", 1, 1),
	"negative":                 polymorphic("- $1", 1, 1),
	"abs":                      polymorphic("abs", 1, 1),
	"sign":                     returning(integral, "sign", 1, 1),
	"signum":                   returning(floating, "CASE WHEN isnan($1) THEN $1 ELSE CAST(sign($1) AS DOUBLE) END", 1, 1),
	"ceil":                     polymorphic("ceil", 1, 1),
	"floor":                    polymorphic("floor", 1, 1),
	"trunc":                    polymorphic("trunc", 1, 1),
	"round":                    polymorphic("round($1)", 1, 1),
	"round/2":                  polymorphic("round($1, CAST($2 AS INTEGER))", 2, 2),
	"round TIE_AWAY_FROM_ZERO": polymorphic("round", 2, 2),
	"round TIE_TO_EVEN":        polymorphic("round_even", 2, 2),
	"factorial":                returning(integral, "factorial(CAST($1 AS INTEGER))", 1, 1),
	"bitwise_and":              polymorphic(" & ", 2, 2),
	"bitwise_or":               polymorphic(" | ", 2, 2),
	"bitwise_xor":              polymorphic("xor", 2, 2),
	"bitwise_not":              polymorphic("~ $1", 1, 1),
	"power":                    returning(floating, "power", 2, 2),
	"sqrt":                     returning(floating, "sqrt", 1, 1),
	"exp":                      returning(floating, "exp", 1, 1),
	"ln":                       returning(floating, "ln", 1, 1),
	"log2":                     returning(floating, "log2", 1, 1),
	"log10":                    returning(floating, "log10", 1, 1),
	"logb":                     returning(floating, "log($2, $1)", 2, 2),
	"sin":                      returning(floating, "sin", 1, 1),
	"cos":                      returning(floating, "cos", 1, 1),
	"tan":                      returning(floating, "tan", 1, 1),
	"asin":                     returning(floating, "asin", 1, 1),
	"acos":                     returning(floating, "acos", 1, 1),
	"atan":                     returning(floating, "atan", 1, 1),
	"atan2":                    returning(floating, "atan2", 2, 2),
	"degrees":                  returning(floating, "degrees", 1, 1),
	"radians":                  returning(floating, "radians", 1, 1),

	"like":                       untyped(" LIKE ", 2, 2),
	"like/3":                     untyped("$1 LIKE $2 ESCAPE $3", 3, 3),
	"like CASE_INSENSITIVE":      untyped(" ILIKE ", 2, 2),
	"ilike":                      untyped(" ILIKE ", 2, 2),
	"ilike/3":                    untyped("$1 ILIKE $2 ESCAPE $3", 3, 3),
	"starts_with":                untyped("starts_with", 2, 2),
	"ends_with":                  untyped("ends_with", 2, 2),
	"contains":                   untyped("contains", 2, 2),
	"regexp_like":                untyped("regexp_matches", 2, 2),
	"regex_match":                untyped("regexp_matches", 2, 2),
	"regex_not_match":            untyped("NOT regexp_matches($1, $2)", 2, 2),
	"concat":                     untyped(" || ", 1, variadic),
	"concat ACCEPT_NULLS":        untyped(" || ", 1, variadic),
	"concat IGNORE_NULLS":        untyped("concat", 1, variadic),
	"datafusion:concat":          untyped("concat", 1, variadic),
	"duckdb:concat":              untyped("concat", 1, variadic),
	"str_concat":                 untyped(" || ", 2, 2),
	"concat_ws":                  untyped("concat_ws", 2, variadic),
	"substring":                  untyped("substring", 2, 3),
	"substr":                     untyped("substring", 2, 3),
	"datafusion:substring/2":     untyped("substring($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END)", 2, 2),
	"datafusion:substring/3":     untyped("substring(substring($1, 1, CASE WHEN $2 + $3 < 1 THEN 0 ELSE $2 + $3 - 1 END), CASE WHEN $2 < 1 THEN 1 ELSE $2 END)", 3, 3),
	"ibis-substrait:substring/2": untyped("substring($1, CASE WHEN $2 < 0 THEN $2 ELSE $2 + 1 END)", 2, 2),
	"ibis-substrait:substring/3": untyped("substring($1, CASE WHEN $2 < 0 THEN $2 ELSE $2 + 1 END, $3)", 3, 3),
	"left":                       untyped("left", 2, 2),
	"right":                      untyped("right", 2, 2),
	"lower":                      untyped("lower", 1, 1),
	"upper":                      untyped("upper", 1, 1),
	"trim":                       untyped("trim", 1, 2),
	"btrim":                      untyped("trim", 1, 2),
	"ltrim":                      untyped("ltrim", 1, 2),
	"rtrim":                      untyped("rtrim", 1, 2),
	"lpad":                       untyped("lpad($1, CAST($2 AS INTEGER), $3)", 3, 3),
	"rpad":                       untyped("rpad($1, CAST($2 AS INTEGER), $3)", 3, 3),
	"replace":                    untyped("replace", 3, 3),
	"repeat":                     untyped("repeat", 2, 2),
	"reverse":                    untyped("reverse", 1, 1),
	"string_split":               untyped("string_split", 2, 2),
	"strpos":                     returning(integral, "strpos", 2, 2),
	"char_length":                returning(integral, "length", 1, 1),
	"character_length":           returning(integral, "length", 1, 1),
	"length":                     returning(integral, "length", 1, 1),
	"octet_length":               returning(integral, "strlen", 1, 1),
	"bit_length":                 returning(integral, "bit_length", 1, 1),

	"date_part":               returning(integral, "date_part", 2, 2),
	"date_trunc":              untyped("date_trunc", 2, 2),
	"extract YEAR":            returning(integral, "year", 1, 1),
	"extract ISO_YEAR":        returning(integral, "isoyear", 1, 1),
	"extract QUARTER":         returning(integral, "quarter", 1, 1),
	"extract QUARTER ONE":     returning(integral, "quarter", 1, 1),
	"extract MONTH":           returning(integral, "month", 1, 1),
	"extract MONTH ONE":       returning(integral, "month", 1, 1),
	"extract ISO_WEEK ONE":    returning(integral, "week", 1, 1),
	"extract DAY":             returning(integral, "day", 1, 1),
	"extract DAY ONE":         returning(integral, "day", 1, 1),
	"extract DAY_OF_YEAR ONE": returning(integral, "dayofyear", 1, 1),
	"extract HOUR":            returning(integral, "hour", 1, 1),
	"extract MINUTE":          returning(integral, "minute", 1, 1),
	"extract SECOND":          returning(integral, "second", 1, 1),

	"datafusion:get_field":   untyped("($1)[$2]", 2, 2),
	"datafusion:get_field/3": untyped("($1)[$2][$3]", 3, 3),
	"datafusion:get_field/4": untyped("($1)[$2][$3][$4]", 4, 4),
}

// aggregates holds the aggregate functions. Their sql is always a plain name, never an operator or a template.
var aggregates = map[string]function{
	"count":                 returning(integral, "count", 0, 1),
	"count_star":            returning(integral, "count", 0, 0),
	"approx_count_distinct": returning(integral, "approx_count_distinct", 1, 1),
	"approx_distinct":       returning(integral, "approx_count_distinct", 1, 1),
	"sum":                   polymorphic("sum", 1, 1),
	"sum0":                  polymorphic("sum", 1, 1),
	"sum_no_overflow":       polymorphic("sum", 1, 1),
	"min":                   polymorphic("min", 1, 1),
	"max":                   polymorphic("max", 1, 1),
	"any_value":             polymorphic("any_value", 1, 1),
	"mode":                  polymorphic("mode", 1, 1),
	"avg":                   returning(floating, "avg", 1, 1),
	"product":               returning(floating, "product", 1, 1),
	"median":                returning(floating, "median", 1, 1),
	"median EXACT":          returning(floating, "median", 1, 1),
	"median APPROXIMATE":    returning(floating, "median", 1, 1),
	"corr":                  returning(floating, "corr", 2, 2),
	"std_dev":               returning(floating, "stddev_samp", 1, 1),
	"std_dev SAMPLE":        returning(floating, "stddev_samp", 1, 1),
	"std_dev POPULATION":    returning(floating, "stddev_pop", 1, 1),
	"stddev":                returning(floating, "stddev_samp", 1, 1),
	"stddev_pop":            returning(floating, "stddev_pop", 1, 1),
	"variance":              returning(floating, "var_samp", 1, 1),
	"variance SAMPLE":       returning(floating, "var_samp", 1, 1),
	"variance POPULATION":   returning(floating, "var_pop", 1, 1),
	"var":                   returning(floating, "var_samp", 1, 1),
	"var_pop":               returning(floating, "var_pop", 1, 1),
	"bool_and":              untyped("bool_and", 1, 1),
	"bool_or":               untyped("bool_or", 1, 1),
	"any":                   untyped("bool_or", 1, 1),
	"string_agg":            untyped("string_agg", 1, 2),
}
