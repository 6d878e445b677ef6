package pgfunc

import (
	"fmt"
	"strings"
)

// A Template is an expression in DuckDB's dialect, with $1, $2... for its operands.
type Template string

// These stand for PostgreSQL's casts and operators, or for parts of them.
var (
	AsText    Template = "postgres_as_text($1)"
	AsNumeric Template = "postgres_as_numeric($1)"
	// AsInstant makes of a date what PostgreSQL does where a function takes only timestamps.
	AsInstant    = Template(retyped("$1", "DATE", "TIMESTAMPTZ"))
	RealAsDouble = Template(retyped("$1", "FLOAT", "DOUBLE"))
	TextAsDouble = Template(retyped("$1", "VARCHAR", "DOUBLE"))
	// FloatAsText and ScalarAsText are for the operands of ||. Beside text, an array or bytes would be joined as their own text.
	FloatAsText  Template = "postgres_float_as_text($1)"
	ScalarAsText Template = `CASE WHEN regexp_matches(typeof($1), '^BLOB$|\]$') THEN error('|| cannot join text to an array or to bytes; use array_append, or cast one side')
		ELSE postgres_as_text($1) END`
	// Summand and Sum give a sum PostgreSQL's type, which decides how it divides: a bigint for integers,
	// and a numeric for bigints. Sum's second operand is the same sum of the Summand, and is never computed.
	Summand      = Template(retyped("$1", "BIGINT", "DECIMAL(38,0)", "HUGEINT", "DECIMAL(38,0)"))
	Sum          = Template("cast_to_type($1, " + retyped("$2", "HUGEINT", "BIGINT") + ")")
	RelationOID  = Template(orError(ofRelation("oid"), "there is no table "))
	RelationName = Template("coalesce(" + ofRelation("name") + ", $1::VARCHAR)")
	TypeOID      = Template(orError("postgres_type_oid($1::VARCHAR)", "there is no type "))
	TypeName     = "postgres_format_type(" + TypeOID + ", -1)"
	SchemaOID    = Template(orError(ofSchema("oid"), "there is no schema "))
	SchemaName   = Template("coalesce(postgres_quote_ident(" + ofSchema("name") + "), $1::VARCHAR)")
	JSONAtPath   = Template("json_extract($1::JSON, " + jsonPointer + ")")
	TextAtPath   = Template("json_extract_string($1::JSON, " + jsonPointer + ")")
)

const jsonPointer = `array_to_string(list_transform($2, lambda step: '/' || replace(replace(step::VARCHAR, '~', '~0'), '/', '~1')), '')`

// The subqueries rename their columns, so that none is taken for one that an operand names.
func ofRelation(column string) string {
	return "(SELECT hudi_" + column + " FROM pg_catalog.hudi_relations WHERE hudi_key = postgres_relation_key($1::VARCHAR))"
}

func ofSchema(column string) string {
	return "(SELECT hudi_" + column + " FROM pg_catalog.pg_namespace AS hudi(hudi_oid, hudi_name) WHERE $1::VARCHAR IN (hudi_oid::VARCHAR, hudi_name))"
}

func description(column string) string {
	return "(SELECT hudi_text FROM pg_catalog.pg_description AS hudi(hudi_oid, hudi_class, hudi_column, hudi_text) WHERE hudi_oid = $1::INTEGER AND hudi_column = " + column + ")"
}

func orError(value, message string) string {
	return fmt.Sprintf("coalesce(%s, CASE WHEN $1 IS NOT NULL THEN error('%s' || $1::VARCHAR) END)", value, message)
}

// functions has templates by name, and by the number of arguments if that matters.
var functions = map[string]string{
	"to_char/2":      "postgres_any_to_char($1, $2)",
	"to_timestamp/2": "postgres_to_timestamp($1, $2)::TIMESTAMPTZ",
	"to_date/2":      "postgres_to_timestamp($1, $2)::DATE",
	"date_trunc/3":   "timezone(postgres_zone($3), date_trunc($1, timezone(postgres_zone($3), $2::TIMESTAMPTZ)))",
	"timezone/2":     "timezone(postgres_zone($1), " + retyped("$2", "DATE", "TIMESTAMPTZ") + ")",
	"age/1":          "age(today()::TIMESTAMP, $1::TIMESTAMP)",
	"date_bin/3":     "time_bucket($1::INTERVAL, $2, cast_to_type($3, $2))",

	"clock_timestamp/0": "now()", "statement_timestamp/0": "now()",

	"round/2": "round(postgres_as_exact($1), $2)",
	"trunc/2": "trunc(postgres_as_exact($1), $2)",
	"trunc/1": "trunc(" + integersAs("DOUBLE") + ")",
	"sign/1":  "sign($1)::DECIMAL(1,0)",

	"substring/2": "postgres_substring_from($1, $2)", "substring/3": "postgres_substring_for($1, $2, $3)",
	"substr/2": "postgres_substring_from($1, $2::BIGINT)", "substr/3": "postgres_substring_for($1, $2, $3)",
	"btrim/2": "trim($1, $2)",
	"lpad/2":  "lpad($1, $2, ' ')", "rpad/2": "rpad($1, $2, ' ')",
	// DuckDB would trim every kind of space.
	"btrim/1": "trim($1, ' ')", "trim/1": "trim($1, ' ')", "ltrim/1": "ltrim($1, ' ')", "rtrim/1": "rtrim($1, ' ')",

	"encode/2": "CASE WHEN lower($2) = 'hex' THEN lower(hex($1::BLOB)) ELSE error('encode has only the format hex; use to_base64') END",
	"decode/2": "CASE lower($2) WHEN 'hex' THEN from_hex($1) WHEN 'base64' THEN from_base64($1) ELSE error('decode has only the formats hex and base64') END",
	"sha256/1": "from_hex(sha256($1))",

	"split_part/3":     "CASE WHEN $2 = '' THEN split_part($1, $1 || '.', $3) ELSE split_part($1, $2, $3) END",
	"initcap/1":        "postgres_initcap($1)",
	"to_hex/1":         "lower(to_hex($1))",
	"regexp_like/2":    "regexp_matches($1, postgres_regex($2))",
	"regexp_replace/3": `regexp_replace($1, postgres_regex($2), replace($3, '\&', '\0'))`,
	"regexp_replace/4": `regexp_replace($1, postgres_regex($2), replace($3, '\&', '\0'), $4)`,
	"quote_ident/1":    "postgres_quote_ident($1)",
	"quote_literal/1":  "postgres_quote_literal(postgres_as_text($1))",
	"parse_ident/1":    `from_json(postgres_parse_ident($1), '["VARCHAR"]')`,

	"string_to_array/2": "CASE WHEN $1 = '' THEN [] WHEN $2 = '' AND $1 IS NOT NULL THEN [$1] ELSE string_split($1, coalesce($2, '')) END",
	"array_to_string/2": "array_to_string(list_transform($1, lambda hudi_element: postgres_as_text(hudi_element)), $2)",
	"cardinality/1":     "len($1)::INTEGER",
	"array_length/2":    "CASE WHEN $2 = 1 THEN nullif(len($1), 0)::INTEGER END",
	"array_upper/2":     "CASE WHEN $2 = 1 THEN nullif(len($1), 0)::INTEGER END",
	"array_lower/2":     "CASE WHEN $2 = 1 AND len($1) > 0 THEN 1 END",
	"array_remove/2":    "list_filter($1, lambda hudi_element: hudi_element IS DISTINCT FROM $2)",
	"_pg_expandarray/1": "unnest(list_transform($1, lambda element, place: struct_pack(x := element, n := place::INTEGER)))",

	"current_schemas/1": "CASE WHEN $1 THEN list_prepend('pg_catalog', current_schemas(false)) ELSE current_schemas(false) END",
	"current_setting/1": orError(setting, "there is no setting "), "current_setting/2": setting,
	"pg_get_userbyid/1": "CASE WHEN $1 IS NOT NULL THEN current_user END",
	"pg_typeof/1":       "postgres_format_type(coalesce(postgres_type_oid(replace(typeof($1), 'VARCHAR', 'text')), postgres_type_oid('json')), -1)",
	"pg_size_pretty/1":  "postgres_size_pretty($1::BIGINT)",
	"format_type/2":     "postgres_format_type($1::BIGINT, coalesce($2::BIGINT, -1))",
	"to_regtype/1":      "postgres_type_oid($1::VARCHAR)",
	"to_regclass/1":     ofRelation("oid"),
	"pg_get_viewdef":    "(SELECT hudi_definition FROM pg_catalog.hudi_views WHERE hudi_view = " + ofRelation("oid") + ")",
	"obj_description":   description("0"), "col_description/2": description("$2"),

	"pg_table_is_visible/1": "$1::INTEGER IN (SELECT hudi_oid FROM pg_catalog.hudi_relations WHERE hudi_visible)",
}

const setting = "(SELECT hudi_value FROM pg_catalog.pg_settings AS hudi(hudi_name, hudi_value) WHERE lower(hudi_name) = lower($1))"

// constants has the functions whose answer is always the same here, since what they ask about does not exist.
var constants = map[string]string{
	"NULL::VARCHAR": `pg_get_expr pg_get_indexdef pg_get_constraintdef pg_get_ruledef pg_get_triggerdef pg_get_partkeydef pg_get_serial_sequence
		pg_get_statisticsobjdef_columns pg_get_function_result pg_get_function_arguments pg_get_function_identity_arguments pg_get_functiondef
		pg_get_function_sqlbody shobj_description inet_server_addr inet_client_addr`,
	// A size would take opening the table.
	"NULL::BIGINT": "pg_table_size pg_relation_size pg_total_relation_size pg_indexes_size pg_database_size pg_stat_get_numscans",
	"true":         "pg_type_is_visible pg_function_is_visible pg_collation_is_visible pg_operator_is_visible pg_opclass_is_visible pg_has_role",
	"false":        "pg_is_in_recovery pg_is_other_temp_schema pg_relation_is_publishable",
	"0":            "pg_my_temp_schema",
	"'UTF8'":       "pg_encoding_to_char pg_client_encoding getdatabaseencoding",
}

// privileges has, for each has_*_privilege, a test that its object is one that the user sees.
var privileges = map[string]string{
	"table": string(RelationOID) + " IS NOT NULL", "any_column": string(RelationOID) + " IS NOT NULL",
	"schema": string(SchemaOID) + " IS NOT NULL", "database": "true",
}

func init() {
	for value, names := range constants {
		for name := range strings.FieldsSeq(names) {
			functions[name] = value
		}
	}
	const reads = " AND regexp_matches(%s, '(?i)(select|usage|connect) *(,|$)')"
	for object, exists := range privileges {
		functions["has_"+object+"_privilege/2"] = exists + fmt.Sprintf(reads, "$2")
		functions["has_"+object+"_privilege/3"] = "$1::VARCHAR IN (current_user, '10') AND " + strings.ReplaceAll(exists, "$1", "$2") + fmt.Sprintf(reads, "$3")
	}
}

// Function returns the template for a call, if DuckDB's function of that name will not do.
func Function(name string, arguments int) (Template, bool) {
	body, ok := functions[fmt.Sprint(name, "/", arguments)]
	if !ok {
		body, ok = functions[name]
	}
	return Template(body), ok
}

// Synonyms has DuckDB's names for functions that mean the same.
var Synonyms = map[string]string{
	"json_build_object": "json_object", "jsonb_build_object": "json_object", "json_build_array": "json_array", "jsonb_build_array": "json_array",
	"to_jsonb": "to_json", "jsonb_array_length": "json_array_length", "every": "bool_and",
}

// Operands returns how many the template takes.
func (t Template) Operands() (count int) {
	for i := 1; i <= 4; i++ {
		if strings.Contains(string(t), fmt.Sprint("$", i)) {
			count = i
		}
	}
	return count
}
