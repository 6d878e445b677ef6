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
	least, most int
	// The result is of a fixed family, or of that of the arguments.
	family        family
	likeArguments bool
	// divides marks a function that takes decimals to a DOUBLE in DuckDB.
	divides bool
}

const many = -1

func plain(sql string, least, most int) function { return function{sql: sql, least: least, most: most} }

func giving(family family, sql string, least, most int) function {
	return function{sql: sql, least: least, most: most, family: family}
}

func keeping(sql string, least, most int) function {
	return function{sql: sql, least: least, most: most, likeArguments: true}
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

// nativeOptions are those that DuckDB follows without being asked.
var nativeOptions = []string{
	"overflow=ERROR", "on_division_by_zero=ERROR", "on_domain_error=ERROR", "on_log_zero=ERROR",
	"division_type=TRUNCATE", "case_sensitivity=CASE_SENSITIVE", "char_set=UTF8", "negative_start=WRAP_FROM_END",
	"multiline=MULTILINE_DISABLED", "dotall=DOTALL_DISABLED", "spaces_only=TRUE",
}

// scalars is keyed as [translator.signature] says. A key may start with "producer:",
// where a producer means its own function by a standard name, and end in "/arguments".
var scalars = map[string]function{
	"and":                  plain(" AND ", 1, many),
	"or":                   plain(" OR ", 1, many),
	"not":                  plain("NOT $1", 1, 1),
	"and_not":              plain("$1 AND NOT $2", 2, 2),
	"xor":                  plain(" <> ", 2, 2),
	"equal":                plain(" = ", 2, 2),
	"not_equal":            plain(" <> ", 2, 2),
	"lt":                   plain(" < ", 2, 2),
	"lte":                  plain(" <= ", 2, 2),
	"gt":                   plain(" > ", 2, 2),
	"gte":                  plain(" >= ", 2, 2),
	"between":              plain("$1 BETWEEN $2 AND $3", 3, 3),
	"is_distinct_from":     plain(" IS DISTINCT FROM ", 2, 2),
	"is_not_distinct_from": plain(" IS NOT DISTINCT FROM ", 2, 2),
	"is_null":              plain("$1 IS NULL", 1, 1),
	"is_not_null":          plain("$1 IS NOT NULL", 1, 1),
	"is_unknown":           plain("$1 IS NULL", 1, 1),
	"is_not_unknown":       plain("$1 IS NOT NULL", 1, 1),
	"is_true":              plain("$1 IS TRUE", 1, 1),
	"is_not_true":          plain("$1 IS NOT TRUE", 1, 1),
	"is_false":             plain("$1 IS FALSE", 1, 1),
	"is_not_false":         plain("$1 IS NOT FALSE", 1, 1),
	"is_nan":               plain("isnan", 1, 1),
	"isnan":                plain("isnan", 1, 1),
	"is_finite":            plain("isfinite", 1, 1),
	"is_infinite":          plain("isinf", 1, 1),
	"coalesce":             keeping("coalesce", 1, many),
	"nullif":               keeping("nullif", 2, 2),
	"least":                keeping("CASE WHEN $1 <= $2 THEN $1 WHEN $1 > $2 THEN $2 END", 2, 2),
	"greatest":             keeping("CASE WHEN $1 >= $2 THEN $1 WHEN $1 < $2 THEN $2 END", 2, 2),
	"least_skip_null":      keeping("least", 1, many),
	"greatest_skip_null":   keeping("greatest", 1, many),
	"datafusion:least":     keeping("least", 1, many),
	"datafusion:greatest":  keeping("greatest", 1, many),
	"duckdb:least":         keeping("least", 1, many),
	"duckdb:greatest":      keeping("greatest", 1, many),

	"add":                      keeping(" + ", 2, 2),
	"subtract":                 keeping(" - ", 2, 2),
	"multiply":                 keeping(" * ", 2, 2),
	"divide":                   {sql: " // ", least: 2, most: 2, likeArguments: true, divides: true}, // truncates integers only
	"divide exactly":           giving(floating, " / ", 2, 2),
	"modulus":                  keeping(" % ", 2, 2),
	"mod":                      keeping(" % ", 2, 2),
	"negate":                   keeping("- $1", 1, 1),
	"negative":                 keeping("- $1", 1, 1),
	"abs":                      keeping("abs", 1, 1),
	"sign":                     giving(whole, "sign", 1, 1),
	"signum":                   giving(floating, "CASE WHEN isnan($1) THEN $1 ELSE CAST(sign($1) AS DOUBLE) END", 1, 1),
	"ceil":                     keeping("ceil", 1, 1),
	"floor":                    keeping("floor", 1, 1),
	"trunc":                    keeping("trunc", 1, 1),
	"round":                    keeping("round($1)", 1, 1),
	"round/2":                  keeping("round($1, CAST($2 AS INTEGER))", 2, 2),
	"round TIE_AWAY_FROM_ZERO": keeping("round", 2, 2),
	"round TIE_TO_EVEN":        keeping("round_even", 2, 2),
	"factorial":                giving(whole, "factorial(CAST($1 AS INTEGER))", 1, 1),
	"bitwise_and":              keeping(" & ", 2, 2),
	"bitwise_or":               keeping(" | ", 2, 2),
	"bitwise_xor":              keeping("xor", 2, 2),
	"bitwise_not":              keeping("~ $1", 1, 1),
	"power":                    giving(floating, "power", 2, 2),
	"sqrt":                     giving(floating, "sqrt", 1, 1),
	"exp":                      giving(floating, "exp", 1, 1),
	"ln":                       giving(floating, "ln", 1, 1),
	"log2":                     giving(floating, "log2", 1, 1),
	"log10":                    giving(floating, "log10", 1, 1),
	"logb":                     giving(floating, "log($2, $1)", 2, 2),
	"sin":                      giving(floating, "sin", 1, 1),
	"cos":                      giving(floating, "cos", 1, 1),
	"tan":                      giving(floating, "tan", 1, 1),
	"asin":                     giving(floating, "asin", 1, 1),
	"acos":                     giving(floating, "acos", 1, 1),
	"atan":                     giving(floating, "atan", 1, 1),
	"atan2":                    giving(floating, "atan2", 2, 2),
	"degrees":                  giving(floating, "degrees", 1, 1),
	"radians":                  giving(floating, "radians", 1, 1),

	"like":                       plain(" LIKE ", 2, 2),
	"like/3":                     plain("$1 LIKE $2 ESCAPE $3", 3, 3),
	"like CASE_INSENSITIVE":      plain(" ILIKE ", 2, 2),
	"ilike":                      plain(" ILIKE ", 2, 2),
	"ilike/3":                    plain("$1 ILIKE $2 ESCAPE $3", 3, 3),
	"starts_with":                plain("starts_with", 2, 2),
	"ends_with":                  plain("ends_with", 2, 2),
	"contains":                   plain("contains", 2, 2),
	"regexp_like":                plain("regexp_matches", 2, 2),
	"regex_match":                plain("regexp_matches", 2, 2),
	"regex_not_match":            plain("NOT regexp_matches($1, $2)", 2, 2),
	"concat":                     plain(" || ", 1, many),
	"concat ACCEPT_NULLS":        plain(" || ", 1, many),
	"concat IGNORE_NULLS":        plain("concat", 1, many),
	"datafusion:concat":          plain("concat", 1, many),
	"duckdb:concat":              plain("concat", 1, many),
	"str_concat":                 plain(" || ", 2, 2),
	"concat_ws":                  plain("concat_ws", 2, many),
	"substring":                  plain("substring", 2, 3),
	"substr":                     plain("substring", 2, 3),
	"datafusion:substring/2":     plain("substring($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END)", 2, 2),
	"datafusion:substring/3":     plain("substring(substring($1, 1, CASE WHEN $2 + $3 < 1 THEN 0 ELSE $2 + $3 - 1 END), CASE WHEN $2 < 1 THEN 1 ELSE $2 END)", 3, 3),
	"ibis-substrait:substring/2": plain("substring($1, CASE WHEN $2 < 0 THEN $2 ELSE $2 + 1 END)", 2, 2),
	"ibis-substrait:substring/3": plain("substring($1, CASE WHEN $2 < 0 THEN $2 ELSE $2 + 1 END, $3)", 3, 3),
	"left":                       plain("left", 2, 2),
	"right":                      plain("right", 2, 2),
	"lower":                      plain("lower", 1, 1),
	"upper":                      plain("upper", 1, 1),
	"trim":                       plain("trim", 1, 2),
	"btrim":                      plain("trim", 1, 2),
	"ltrim":                      plain("ltrim", 1, 2),
	"rtrim":                      plain("rtrim", 1, 2),
	"lpad":                       plain("lpad($1, CAST($2 AS INTEGER), $3)", 3, 3),
	"rpad":                       plain("rpad($1, CAST($2 AS INTEGER), $3)", 3, 3),
	"replace":                    plain("replace", 3, 3),
	"repeat":                     plain("repeat", 2, 2),
	"reverse":                    plain("reverse", 1, 1),
	"string_split":               plain("string_split", 2, 2),
	"strpos":                     giving(whole, "strpos", 2, 2),
	"char_length":                giving(whole, "length", 1, 1),
	"character_length":           giving(whole, "length", 1, 1),
	"length":                     giving(whole, "length", 1, 1),
	"octet_length":               giving(whole, "strlen", 1, 1),
	"bit_length":                 giving(whole, "bit_length", 1, 1),

	"date_part":               giving(whole, "date_part", 2, 2),
	"date_trunc":              plain("date_trunc", 2, 2),
	"extract YEAR":            giving(whole, "year", 1, 1),
	"extract ISO_YEAR":        giving(whole, "isoyear", 1, 1),
	"extract QUARTER":         giving(whole, "quarter", 1, 1),
	"extract QUARTER ONE":     giving(whole, "quarter", 1, 1),
	"extract MONTH":           giving(whole, "month", 1, 1),
	"extract MONTH ONE":       giving(whole, "month", 1, 1),
	"extract ISO_WEEK ONE":    giving(whole, "week", 1, 1),
	"extract DAY":             giving(whole, "day", 1, 1),
	"extract DAY ONE":         giving(whole, "day", 1, 1),
	"extract DAY_OF_YEAR ONE": giving(whole, "dayofyear", 1, 1),
	"extract HOUR":            giving(whole, "hour", 1, 1),
	"extract MINUTE":          giving(whole, "minute", 1, 1),
	"extract SECOND":          giving(whole, "second", 1, 1),

	"datafusion:get_field":   plain("($1)[$2]", 2, 2),
	"datafusion:get_field/3": plain("($1)[$2][$3]", 3, 3),
	"datafusion:get_field/4": plain("($1)[$2][$3][$4]", 4, 4),
}

// aggregates holds names of functions only.
var aggregates = map[string]function{
	"count":                 giving(whole, "count", 0, 1),
	"count_star":            giving(whole, "count", 0, 0),
	"approx_count_distinct": giving(whole, "approx_count_distinct", 1, 1),
	"approx_distinct":       giving(whole, "approx_count_distinct", 1, 1),
	"sum":                   keeping("sum", 1, 1),
	"sum0":                  keeping("sum", 1, 1),
	"sum_no_overflow":       keeping("sum", 1, 1),
	"min":                   keeping("min", 1, 1),
	"max":                   keeping("max", 1, 1),
	"any_value":             keeping("any_value", 1, 1),
	"mode":                  keeping("mode", 1, 1),
	"avg":                   giving(floating, "avg", 1, 1),
	"product":               giving(floating, "product", 1, 1),
	"median":                giving(floating, "median", 1, 1),
	"median EXACT":          giving(floating, "median", 1, 1),
	"median APPROXIMATE":    giving(floating, "median", 1, 1),
	"corr":                  giving(floating, "corr", 2, 2),
	"std_dev":               giving(floating, "stddev_samp", 1, 1),
	"std_dev SAMPLE":        giving(floating, "stddev_samp", 1, 1),
	"std_dev POPULATION":    giving(floating, "stddev_pop", 1, 1),
	"stddev":                giving(floating, "stddev_samp", 1, 1),
	"stddev_pop":            giving(floating, "stddev_pop", 1, 1),
	"variance":              giving(floating, "var_samp", 1, 1),
	"variance SAMPLE":       giving(floating, "var_samp", 1, 1),
	"variance POPULATION":   giving(floating, "var_pop", 1, 1),
	"var":                   giving(floating, "var_samp", 1, 1),
	"var_pop":               giving(floating, "var_pop", 1, 1),
	"bool_and":              plain("bool_and", 1, 1),
	"bool_or":               plain("bool_or", 1, 1),
	"any":                   plain("bool_or", 1, 1),
	"string_agg":            plain("string_agg", 1, 2),
}
