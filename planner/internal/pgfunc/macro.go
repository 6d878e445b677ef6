package pgfunc

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// textScale is how many decimals a numeric has that is made from text, whose own number a type cannot follow.
const textScale = 18

var (
	wideDecimal = fmt.Sprintf("DECIMAL(38,%d)", textScale)
	floatAsText = retyped("$1", "FLOAT", "VARCHAR", "DOUBLE", "VARCHAR")
	// floatDigits are the digits that PostgreSQL keeps when it makes a numeric of a float.
	floatDigits = `CASE typeof($1) WHEN 'FLOAT' THEN printf('%.6g', $1) ELSE printf('%.15g', $1) END`
	asNumeric   = retyped(integersAs("DECIMAL(19,0)"), "HUGEINT", "DECIMAL(38,0)", "VARCHAR", wideDecimal, "FLOAT", "DOUBLE")
	asDecimal   = retyped(integersAs("DECIMAL(19,0)"), "FLOAT", wideDecimal, "DOUBLE", wideDecimal)
)

// macros choose by typeof, which DuckDB folds while it plans. Overloads would not do: DuckDB picks
// one before it knows the type of an aggregate.
var macros = map[string]string{
	"as_text": `CASE WHEN typeof($1) IN ('DOUBLE', 'FLOAT', 'INTERVAL') THEN postgres_scalar_text(typeof($1), $1::VARCHAR)
		WHEN typeof($1) = 'BLOB' THEN '\x' || lower(hex(TRY_CAST($1 AS BLOB)))
		WHEN regexp_matches(typeof($1), '^(STRUCT|MAP)|\[\]\[\]$') THEN to_json($1)::VARCHAR
		WHEN typeof($1) LIKE '%]' THEN postgres_array_text(to_json(TRY_CAST($1 AS VARCHAR[]))::VARCHAR) ELSE $1::VARCHAR END`,
	"float_as_text": `CASE WHEN ` + isFloat("$1") + ` THEN cast_to_type(postgres_scalar_text(typeof($1), $1::VARCHAR), ` + floatAsText + `) ELSE ` + floatAsText + ` END`,
	// DuckDB subtracts instants by the session's calendar, in which the day that summer time begins has 24 hours.
	// $3 and $4 are the operands as instants.
	"minus": `CASE WHEN regexp_matches(typeof($1) || ',' || typeof($2), '^TIMESTAMP WITH TIME ZONE,(TIMESTAMP|DATE)|^(TIMESTAMP|DATE).*,TIMESTAMP WITH TIME ZONE$')
		THEN cast_to_type(timezone('UTC', $3) - timezone('UTC', $4), $1 - $2) ELSE $1 - $2 END`,
	// Of the two hours with one name when summer time ends, DuckDB gives the start of the later for both.
	"start_of_hour": `CASE WHEN typeof($1) = 'TIMESTAMP WITH TIME ZONE' AND date_trunc('hour', $1) > $1 THEN date_trunc('hour', $1) - INTERVAL '1 hour'
		ELSE date_trunc('hour', $1) END`,
	// A float stays one, since no decimal has all of its range.
	"as_numeric": `CASE WHEN ` + isFloat("$1") + ` THEN cast_to_type(` + floatDigits + `, ` + asNumeric + `)
		WHEN typeof($1) = 'VARCHAR' THEN cast_to_type(postgres_within_scale($1::VARCHAR), ` + asNumeric + `) ELSE ` + asNumeric + ` END`,
	// $2 has the type to cast to.
	"as_decimal": `CASE WHEN ` + isFloat("$1") + ` THEN cast_to_type(` + floatDigits + `, $2) ELSE cast_to_type($1, $2) END`,
	// PostgreSQL rounds only a numeric to some decimals, so a float here stands for one.
	"as_exact": `CASE WHEN ` + isFloat("$1") + ` THEN cast_to_type(` + floatDigits + `, ` + asDecimal + `) ELSE ` + asDecimal + ` END`,
	// $2 has the type that PostgreSQL would give $1. A float's halves go to the even neighbour.
	"round": `CASE WHEN ` + isFloat("$2") + ` AND abs($1 - trunc($1)) = 0.5 THEN cast_to_type(2 * round($1 / 2), round(` + integersAs("DOUBLE") + `))
		ELSE round(` + integersAs("DOUBLE") + `) END`,
	"subscript": `CASE WHEN typeof($1) LIKE '%INT%' AND TRY_CAST($1 AS BIGINT) < 0 THEN cast_to_type(0, $1) ELSE $1 END`,
	"any_to_char": `CASE WHEN typeof($1) IN ('DATE', 'TIMESTAMP WITH TIME ZONE') THEN postgres_to_char(TRY_CAST($1 AS TIMESTAMPTZ), $2)
		WHEN typeof($1) LIKE 'TIMESTAMP%' THEN postgres_to_char(TRY_CAST($1 AS TIMESTAMP), $2) ELSE postgres_number_to_char($1::VARCHAR, $2) END`,
	// $2 is a pattern or a position. A position before the start counts toward the length, and not from the end.
	"substring_from": `CASE WHEN typeof($2) = 'VARCHAR' THEN postgres_first_match($1, $2::VARCHAR)
		ELSE substring($1, CASE WHEN TRY_CAST($2 AS BIGINT) < 1 THEN 1 ELSE TRY_CAST($2 AS BIGINT) END) END`,
	"substring_for": `CASE WHEN $3 < 0 THEN error('a substring cannot have a negative length')
		WHEN $2 < 1 THEN substring($1, 1, $3 - least(1 - $2, $3)) ELSE substring($1, $2, $3) END`,
}

func isFloat(value string) string { return "typeof(" + value + ") IN ('DOUBLE', 'FLOAT')" }

// retyped casts a value if it has one of some types. They come in pairs of the old one and the new.
func retyped(value string, types ...string) string {
	for pair := range slices.Chunk(types, 2) {
		value = fmt.Sprintf("replace_type(%s, NULL::%s, NULL::%s)", value, pair[0], pair[1])
	}
	return value
}

// integersAs casts the first operand if it is one.
func integersAs(to string) string {
	return retyped("$1", "TINYINT", to, "SMALLINT", to, "INTEGER", to, "BIGINT", to)
}

// Macros returns the statements that define them.
func Macros() string {
	var statements strings.Builder
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		var parameters []string
		for i := 1; strings.Contains(macros[name], fmt.Sprint("$", i)); i++ {
			parameters = append(parameters, fmt.Sprint("argument", i))
		}
		body := strings.NewReplacer("$1", "argument1", "$2", "argument2", "$3", "argument3", "$4", "argument4").Replace(macros[name])
		fmt.Fprintf(&statements, "CREATE MACRO %s%s(%s) AS %s;\n", Prefix, name, strings.Join(parameters, ", "), body)
	}
	return statements.String()
}

// Copies returns how often a function writes an argument at most, which is more than once only for a macro.
func Copies(function string) int {
	name, ok := strings.CutPrefix(function, Prefix)
	if !ok {
		return 1
	}
	return max(1, strings.Count(macros[name], "$1"), strings.Count(macros[name], "$2"), strings.Count(macros[name], "$3"))
}
