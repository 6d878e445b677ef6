package substrait_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"hudiflight/flight/internal/substrait"
	"hudiflight/internal/fault"
)

// The tests write plans in protobuf's text format, with these shorthands.

// numbers names its table and columns in capitals, as Isthmus does.
const numbers = `read {base_schema {names: ["N", "S"] struct {types {i32 {}} types {string {}}}} named_table {names: "NUMBERS"}}`

const createNumbers = `CREATE TABLE numbers AS FROM (VALUES ('d', 7), ('a', 1), ('b', 2), ('c', NULL), ('b', 2)) AS v(s, n)`

var functions = []string{"equal:any_any", "gt:i32_i32", "divide:i32_i32", "avg:i32", "sum:i32", "count:", "concat:str", "like", "least", "extract:req_date", "sum0", "is_not_null", "read_text"}

func column(i int) string {
	return fmt.Sprintf("selection {direct_reference {struct_field {field: %d}} root_reference {}}", i)
}

func literal(text string) string { return "literal {" + text + "}" }

// invoke returns the fields of a call to one of functions.
func invoke(name string, args ...string) string {
	anchor := slices.IndexFunc(functions, func(f string) bool { return strings.Split(f, ":")[0] == name })
	text := fmt.Sprintf("function_reference: %d", anchor)
	for _, arg := range args {
		text += " arguments {value {" + arg + "}}"
	}
	return text
}

func scalar(name string, args ...string) string {
	return "scalar_function {" + invoke(name, args...) + "}"
}

// over returns a relation of some kind on one input.
func over(input, kind, fields string) string { return kind + " {input {" + input + "} " + fields + "}" }

// compute returns one expression on an input of some width.
func compute(input string, width int, expression string) string {
	return over(input, "project", fmt.Sprintf("common {emit {output_mapping: %d}} expressions {%s}", width, expression))
}

func constant(expression string) string {
	return compute("read {virtual_table {expressions {}}}", 0, expression)
}

func sorted(input, direction string) string {
	return over(input, "sort", "sorts {expr {"+column(0)+"} direction: SORT_DIRECTION_"+direction+"}")
}

func plan(t *testing.T, producer, rel string, width int) []byte {
	t.Helper()
	text := fmt.Sprintf("version {producer: %q} relations {root {input {%s} %s}}", producer, rel, strings.Repeat(`names: "x" `, width))
	for anchor, name := range functions {
		text += fmt.Sprintf(" extensions {extension_function {function_anchor: %d name: %q}}", anchor, name)
	}
	return serialised(t, text)
}

func serialised(t *testing.T, text string) []byte {
	t.Helper()
	var parsed pb.Plan
	require.NoError(t, prototext.Unmarshal([]byte(text), &parsed))
	data, err := proto.Marshal(&parsed)
	require.NoError(t, err)
	return data
}

func TestRelations(t *testing.T) {
	db := database(t, createNumbers)
	small := `read {virtual_table {values {fields {i32: 2}} values {fields {i32: 9}}}}`
	join := func(kind, more string) string {
		return "join {left {" + numbers + "} right {" + small + "} type: JOIN_TYPE_" + kind + " expression {" + scalar("equal", column(0), column(2)) + "} " + more + "}"
	}
	n := compute(numbers, 2, column(0))
	set := func(op string, inputs ...string) string {
		return "set {op: SET_OP_" + op + " inputs {" + strings.Join(inputs, "} inputs {") + "}}"
	}
	count := "measures {measure {" + invoke("count") + "}}"
	outer := "selection {direct_reference {struct_field {}} outer_reference {steps_out: 1}}"
	where := func(input, condition string) string { return over(input, "filter", "condition {"+condition+"}") }
	for name, c := range map[string]struct {
		producer, rel, want string
		width               int
		ordered             bool
	}{
		"projection appends":        {rel: over(small, "project", "expressions {"+literal("i32: 0")+"}"), width: 2, want: "2 0,9 0"},
		"old DuckDB's replaces":     {producer: "DuckDB", rel: over(small, "project", "expressions {"+literal("i32: 0")+"}"), width: 1, want: "0,0"},
		"new DuckDB's appends":      {producer: "DuckDB", rel: over(small, "project", "expressions {"+literal("i32: 0")+"}"), width: 2, want: "2 0,9 0"},
		"old DataFusion's replaces": {producer: "datafusion", rel: over(small, "project", "expressions {"+literal("i32: 0")+"}"), width: 1, want: "0,0"},
		"a schema without types":    {rel: `read {base_schema {names: "s"} named_table {names: "numbers"}}`, width: 1, want: "a,b,b,c,d"},
		"a null test is a boolean, whatever DuckDB declares": {
			rel: compute(small, 1, "scalar_function {"+invoke("is_not_null", column(0))+" output_type {date {}}}"), width: 1, want: "true,true",
		},
		"a read filters before it projects": {
			rel:   strings.Replace(numbers, "read {", "read {filter {"+scalar("gt", column(0), literal("i32: 2"))+"} projection {select {struct_items {field: 1}}}", 1),
			width: 1, want: "d",
		},
		"order survives projections and filters": {
			rel:   compute(where(compute(sorted(numbers, "DESC_NULLS_FIRST"), 2, scalar("concat", column(1), column(1))), literal("boolean: true")), 1, column(0)),
			width: 1, want: "cc,dd,bb,bb,aa", ordered: true,
		},
		"order survives two fetches": {
			rel:   compute(over(over(sorted(numbers, "ASC_NULLS_FIRST"), "fetch", "count: -1 offset: 1"), "fetch", "count: 2"), 2, column(1)),
			width: 1, want: "a,b", ordered: true,
		},
		"a constant is no position to sort by": {rel: over(small, "sort", "sorts {expr {"+literal(`string: "a"`)+"} direction: 1}"), width: 1, want: "2,9"},
		"an old fetch of none":                 {rel: over(small, "fetch", ""), width: 1},
		"an empty virtual table":               {rel: `read {base_schema {names: "a" struct {types {i32 {}}}} virtual_table {}}`, width: 1},
		"a constant key":                       {rel: over(numbers, "aggregate", "groupings {grouping_expressions {"+literal("i32: 5")+"}} "+count), width: 2, want: "5 5"},
		"grouping sets have an index": {
			rel:   over(small, "aggregate", "grouping_expressions {"+column(0)+"} groupings {expression_references: 0} groupings {} "+count),
			width: 3, want: "2 1 0,9 1 0,<nil> 2 1",
		},
		"old grouping sets have none": {
			rel:   over(small, "aggregate", "groupings {grouping_expressions {"+column(0)+"}} groupings {} "+count),
			width: 2, want: "2 1,9 1,<nil> 2",
		},
		"a whole average is truncated": {rel: over(small, "aggregate", "measures {measure {"+invoke("avg", column(0))+" output_type {i32 {}}}}"), width: 1, want: "5"},
		"sums of nothing": {
			rel:   over(where(small, literal("boolean: false")), "aggregate", "measures {measure {"+invoke("sum", column(0))+"}} measures {measure {"+invoke("sum0", column(0))+"}}"),
			width: 2, want: "<nil> 0",
		},
		"right semi":            {rel: join("RIGHT_SEMI", ""), width: 1, want: "2"},
		"right anti":            {rel: join("RIGHT_ANTI", ""), width: 1, want: "9"},
		"left anti":             {rel: join("LEFT_ANTI", ""), width: 2, want: "1 a,7 d,<nil> c"},
		"mark":                  {rel: join("LEFT_MARK", ""), width: 3, want: "1 a false,2 b true,2 b true,7 d false,<nil> c <nil>"},
		"a filter after a join": {rel: join("LEFT", "post_join_filter {"+scalar("gt", column(0), literal("i32: 2"))+"}"), width: 3, want: "7 d <nil>"},
		"minus all":             {rel: set("MINUS_PRIMARY_ALL", n, small), width: 1, want: "1,2,7,<nil>"},
		"in any other input":    {rel: set("INTERSECTION_PRIMARY", n, small, constant(literal("i32: 7"))), width: 1, want: "2,7"},
		"in every other input":  {rel: set("INTERSECTION_MULTISET", n, small, n), width: 1, want: "2"},
		"correlated exists": {
			rel:   where(small, "subquery {set_predicate {predicate_op: PREDICATE_OP_EXISTS tuples {"+where(numbers, scalar("equal", column(0), outer))+"}}}"),
			width: 1, want: "2",
		},
		"greater than any": {
			rel:   where(n, "subquery {set_comparison {reduction_op: REDUCTION_OP_ANY comparison_op: COMPARISON_OP_GT left {"+column(0)+"} right {"+small+"}}}"),
			width: 1, want: "7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sql, err := substrait.ToSQL(plan(t, c.producer, c.rel, c.width))
			require.NoError(t, err)
			got := rows(t, db, sql)
			if !c.ordered {
				slices.Sort(got)
			}
			require.Equal(t, c.want, strings.Join(got, ","), sql)
		})
	}
}

func TestExpressions(t *testing.T) {
	db := database(t)
	cast := func(input, to string) string { return "cast {input {" + input + "} type {" + to + "}}" }
	null := literal("null {i32 {}}")
	for expression, want := range map[string]string{
		literal("i64: -9223372036854775808"): "-9223372036854775808",
		literal("i8: -128"):                  "-128",
		literal("fp64: -inf"):                "-inf",
		literal("fp32: 0.1"):                 "0.1",
		literal(`decimal {value: "\xfb` + strings.Repeat(`\xff`, 15) + `" precision: 5 scale: 2}`): "-0.05",
		literal(`string: "a'); --\\\x00"`):                                        "a'); --\\\x00",
		literal(`binary: "\x00'"`):                                                `\x00\x27`,
		literal(`uuid: "0123456789abcdef"`):                                       "30313233-3435-3637-3839-616263646566",
		literal("date: -719529"):                                                  "0002-12-31 (BC)",
		literal("time: 3600000001"):                                               "01:00:00.000001",
		literal("timestamp: -1"):                                                  "1969-12-31 23:59:59.999999",
		literal("precision_timestamp_tz {precision: 3 value: 1500}"):              "1970-01-01 00:00:01.5+00",
		literal("interval_year_to_month {years: 1 months: 2}"):                    "1 year 2 months",
		literal("interval_day_to_second {days: -1 precision: 3 subseconds: 250}"): "-1 day 00:00:00.25",
		scalar("divide", literal("i32: -7"), literal("i32: 2")):                   "-3",
		scalar("concat", literal(`string: "a"`), literal("null {string {}}")):     "<nil>",
		scalar("least", literal("i32: 1"), null):                                  "<nil>",
		cast(literal("fp64: -2.7"), "i32 {}"):                                     "-2",
		cast(literal(`string: "abc"`), "varchar {length: 2}"):                     "ab",
		cast(literal("timestamp: 1900000"), "precision_timestamp {}"):             "1970-01-01 00:00:01",

		`scalar_function {arguments {enum: "year"} ` + invoke("extract", literal("date: 365")) + "}":                                                                 "1971",
		"scalar_function {" + invoke("like", literal(`string: "A"`), literal(`string: "a"`)) + ` options {name: "case_sensitivity" preference: "CASE_INSENSITIVE"}}`: "true",
		"switch_expression {match {" + literal("i32: 2") + "} ifs {if {i32: 2} then {" + literal("i32: 5") + "}}}":                                                   "5",
		"multi_or_list {value {" + literal("i32: 1") + "} value {" + null + "} options {fields {" + literal("i32: 1") + "} fields {" + null + "}}}":                  "<nil>",
		"selection {expression {" + literal("list {values {i32: 4} values {i32: 5}}") + "} direct_reference {list_element {offset: 1}}}":                             "5",
	} {
		sql, err := substrait.ToSQL(plan(t, "", constant(expression), 1))
		require.NoError(t, err, expression)
		require.Equal(t, []string{want}, rows(t, db, "SELECT x::VARCHAR FROM ("+sql+")"), sql)
	}
}

func TestNamesStayNamesAndSimplePlansStayFlat(t *testing.T) {
	sql, err := substrait.ToSQL(serialised(t, `relations {root {names: ["\";", "inner", "a"] input {project {
		common {emit {output_mapping: [0, 1]}}
		expressions {selection {direct_reference {struct_field {child {struct_field {}}}}}}
		input {read {named_table {names: ["s.", "t\" --"]} base_schema {names: ["c\"", "m'"] struct {types {struct {types {i32 {}}}}}}}}}}}}`))
	require.NoError(t, err)
	require.Equal(t, `SELECT t1."c""" AS """;", (t1."c""")['m'''] AS "a" FROM "s."."t"" --" AS t1`, sql)
}

func TestRefusals(t *testing.T) {
	nested := func(levels int, wrap func(string) string) []byte {
		expression := literal("i32: 1")
		for range levels {
			expression = wrap(expression)
		}
		return plan(t, "", constant(expression), 1)
	}
	doubling := "relations {rel {" + numbers + "}}"
	for i := range 60 {
		doubling += fmt.Sprintf("relations {rel {set {op: SET_OP_UNION_ALL inputs {reference {subtree_ordinal: %d}} inputs {reference {subtree_ordinal: %[1]d}}}}}", i)
	}
	for _, c := range []struct {
		plan    []byte
		class   error
		message string
	}{
		{[]byte(`{"relations": []}`), fault.ErrInvalid, "binary protobuf"},
		{nil, fault.ErrInvalid, "one root relation"},
		{plan(t, "", "write {}", 1), fault.ErrUnsupported, "relation write"},
		{plan(t, "", "read {local_files {}}", 1), fault.ErrUnsupported, "local_files"},
		{plan(t, "", constant(scalar("read_text", literal(`string: "a"`))), 1), fault.ErrUnsupported, `"read_text"`},
		{plan(t, "", constant(scalar("gt", literal("i32: 1"))), 1), fault.ErrUnsupported, "1 arguments"},
		{plan(t, "", constant("window_function {}"), 1), fault.ErrUnsupported, "window_function"},
		{plan(t, "", constant("scalar_function {"+invoke("divide", literal("i32: 1"), literal("i32: 1"))+` options {name: "overflow" preference: "SATURATE"}}`), 1), fault.ErrUnsupported, "SATURATE"},
		{plan(t, "", constant(literal("precision_timestamp {precision: 9 value: 1}")), 1), fault.ErrUnsupported, "finer than a microsecond"},
		{plan(t, "", over(numbers, "aggregate", "measures {measure {"+invoke("count")+" phase: AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE}}"), 1), fault.ErrUnsupported, "INTERMEDIATE"},
		{plan(t, "", over(numbers, "filter", `advanced_extension {enhancement {type_url: "x/sample"}}`), 2), fault.ErrUnsupported, "x/sample"},
		{plan(t, "", compute(numbers, 2, column(2)), 1), fault.ErrInvalid, "field 2"},
		{plan(t, "", numbers, 1), fault.ErrInvalid, "1 names for 2 fields"},
		{make([]byte, 5<<20), fault.ErrLimit, "bytes"},
		{nested(450, func(e string) string { return "cast {type {i32 {}} input {" + e + "}}" }), fault.ErrLimit, "nested"},
		{nested(60, func(e string) string { return scalar("least", e, literal("i32: 1")) }), fault.ErrLimit, "too large"},
		{serialised(t, `relations {rel {reference {}}} relations {root {input {reference {}}}}`), fault.ErrLimit, "nested"},
		{serialised(t, doubling+`relations {root {input {reference {subtree_ordinal: 60}}}}`), fault.ErrLimit, "too large"},
	} {
		_, err := substrait.ToSQL(c.plan)
		require.ErrorIs(t, err, c.class, c.message)
		require.ErrorContains(t, err, c.message)
	}
}

func TestDamagedPlansGiveSQLOrAnError(t *testing.T) {
	all := recordings(t)
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(rapid.SampledFrom(all).Draw(t, "recording").Plan)
		for range 20 {
			place := rapid.IntRange(0, len(damaged)-1).Draw(t, "place")
			was := damaged[place]
			damaged[place] = rapid.Byte().Draw(t, "byte")
			sql, err := substrait.ToSQL(damaged)
			require.Equal(t, err == nil, strings.HasPrefix(sql, "SELECT "))
			if err != nil {
				damaged[place] = was
			}
		}
	})
}
