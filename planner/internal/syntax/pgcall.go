package syntax

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pgfunc"
)

// operators has those that differ, by the name that DuckDB's parser gives them.
var operators = map[string]pgfunc.Template{
	"~": "regexp_matches($1, postgres_regex($2))", "!~": "NOT regexp_matches($1, postgres_regex($2))",
	"~*": "regexp_matches($1, postgres_regex($2), 'i')", "!~*": "NOT regexp_matches($1, postgres_regex($2), 'i')",
	// These come as calls only from OPERATOR(pg_catalog.=).
	"=": "$1 = $2", "<>": "$1 <> $2", "!=": "$1 <> $2", "<": "$1 < $2", "<=": "$1 <= $2", ">": "$1 > $2", ">=": "$1 >= $2",
}

// likes make a backslash escape. A pattern without one stays a plain LIKE, which prunes.
var likes = map[string]pgfunc.Template{
	"~~":   `CASE WHEN contains($2::VARCHAR, '\') THEN like_escape($1, $2, '\') ELSE $1 LIKE $2 END`,
	"!~~":  `CASE WHEN contains($2::VARCHAR, '\') THEN NOT like_escape($1, $2, '\') ELSE $1 NOT LIKE $2 END`,
	"~~*":  `CASE WHEN contains($2::VARCHAR, '\') THEN ilike_escape($1, $2, '\') ELSE $1 ILIKE $2 END`,
	"!~~*": `CASE WHEN contains($2::VARCHAR, '\') THEN NOT ilike_escape($1, $2, '\') ELSE $1 NOT ILIKE $2 END`,
}

var jsonTemplates = map[string]pgfunc.Template{"text_at_path": pgfunc.TextAtPath, "json_at_path": pgfunc.JSONAtPath, "json_field": "json_extract($1::JSON, $2)"}

func isJSONOperator(n node) bool {
	return jsonTemplates[n.text("schema")] != "" && n.text("function_name") == "||"
}

// call translates a function, an aggregate or an operator.
func (t *translator) call(n node, shown, compared bool, witness node) {
	name, operands := fold(n.text("function_name")), n.operands()
	switch {
	case isJSONOperator(n) && len(operands) == 2:
		if path, ok := operands[1].stringValue(); ok && n.text("schema") != "json_field" {
			operands[1] = t.arrayOf(path)
		}
		n.replaceBy(t.template(jsonTemplates[n.text("schema")], operands...))
	case n.text("schema") != "" || hasStar(n):
	case name == "sum" && len(operands) == 1:
		typed := t.copyOf(n)
		delete(typed, "alias")
		t.wrap(typed.operands()[0], pgfunc.Summand)
		t.wrap(n, pgfunc.Sum, typed)
	case name == "quantile_cont": // Between decimals, DuckDB would round to their scale.
		for _, order := range n.child("order_bys").children("orders") {
			t.wrap(order.child("expression"), "$1::DOUBLE")
		}
	case slices.Contains([]string{"corr", "regr_slope", "regr_intercept", "regr_r2"}, name):
		t.wrap(n, "nullif($1, 'NaN'::DOUBLE)")
	case (name == "array_agg" || name == "string_agg") && n["distinct"] == true && n.text("class") == "FUNCTION" && len(operands) > 0:
		if len(n.child("order_bys").children("orders")) == 0 && !operands[0].isValue() { // PostgreSQL sorts to find the distinct ones, and queries rely on it.
			n["order_bys"] = t.template("list(1 ORDER BY $1)", t.copyOf(operands[0]))["order_bys"]
		}
	case pgfunc.Synonyms[name] != "":
		n.rename(pgfunc.Synonyms[name])
	case n.text("class") == "WINDOW":
	case witness != nil:
		n.replaceBy(t.template("postgres_round($1, $2)", operands[0], witness))
	case n["is_operator"] == true && len(operands) == 2:
		t.operator(n, name, operands)
	case name == "date_part" && len(operands) == 2:
		t.datePart(n, operands, shown, compared)
	case !t.askCall(n, name, operands):
		t.function(n, name, operands, compared)
	}
}

func (t *translator) operator(n node, symbol string, operands []node) {
	pattern, isString := operands[1].stringValue()
	if isArithmetic(n) {
		t.widenReals(isNumber, operands...)
	}
	switch {
	case operators[symbol] != "":
		n.replaceBy(t.template(operators[symbol], operands...))
	case likes[symbol] != "" && (!isString || strings.Contains(pattern, `\`)):
		n.replaceBy(t.template(likes[symbol], operands...))
	case symbol == "||" && slices.ContainsFunc(operands, isArray): // A null array counts as an empty one.
		n.replaceBy(t.template("list_concat($1, $2)", operands...))
	case symbol == "/" && !isInterval(operands[0]): // The other operator cuts off a quotient of integers, and refuses zero.
		n.rename("//")
	case symbol == "||":
		t.concatenate(operands)
	case symbol == "-" && mayBeInstant(operands[1]) && mayBeInstant(operands[0]):
		n.replaceBy(t.template("postgres_minus($1, $2, $3, $4)", operands[0], operands[1], t.asInstant(operands[0]), t.asInstant(operands[1])))
	}
}

// concatenate gives the operands of || PostgreSQL's text. Unless one is written as text, they may be arrays or bytes.
func (t *translator) concatenate(operands []node) {
	template := pgfunc.FloatAsText
	if slices.ContainsFunc(operands, isTextOperand) {
		template = pgfunc.ScalarAsText
	} else if slices.ContainsFunc(operands, func(operand node) bool { return operand.typeName() == "json" }) {
		t.fail(fault.Unsupported("|| does not merge JSON; use json_merge_patch, or cast both sides to text"))
	}
	for _, operand := range operands {
		if mayNeedText(operand) && operand.text("function_name") != "||" {
			t.wrap(operand, template)
		}
	}
}

// asInstant casts a copy of an operand. A parameter goes by way of text, or it would be described as an instant.
func (t *translator) asInstant(n node) node {
	if n.text("class") == "PARAMETER" {
		return t.template("TRY_CAST($1::VARCHAR AS TIMESTAMPTZ)", t.copyOf(n))
	}
	return t.template("TRY_CAST($1 AS TIMESTAMPTZ)", t.copyOf(n))
}

// mayBeInstant is false for an operand that is written as a number or an interval. So that copies do not
// multiply, it is also for one that has a difference within it.
func mayBeInstant(n node) bool {
	if isNumber(n) || slices.Contains([]string{"*", "//"}, n.text("function_name")) || n.text("function_name") == "-" && !slices.ContainsFunc(n.operands(), isInterval) {
		return false
	}
	hasDifference := false
	visitAll(n, func(part node) { hasDifference = hasDifference || part.text("function_name") == "postgres_minus" })
	return !hasDifference && !isInterval(n) && !hasStar(n)
}

func isFraction(n node) bool { return n.child("literal").text("kind") == "NUMERIC" }
func isNumber(n node) bool   { return isFraction(n) || n.child("literal").text("kind") == "INTEGER" }

// widenReals makes a double of a real that meets a constant. DuckDB would make a real of the constant.
func (t *translator) widenReals(isConstant func(node) bool, operands ...node) {
	if !slices.ContainsFunc(operands, isConstant) {
		return
	}
	for _, operand := range operands {
		if !operand.isValue() && operand["is_operator"] != true && !isInterval(operand) && !hasStar(operand) {
			t.wrap(operand, pgfunc.RealAsDouble)
		}
	}
}

func isTextOperand(n node) bool {
	text, isString := n.stringValue()
	return isString && !strings.HasPrefix(text, "{") || isText(n.typeName()) ||
		n.text("function_name") == "||" && slices.ContainsFunc(n.operands(), isTextOperand)
}

// isInterval reports whether an expression is written as one. Dividing any other interval is an error.
func isInterval(n node) bool {
	name := fold(n.text("function_name"))
	return n.typeName() == "interval" || name == "age" || strings.HasPrefix(name, "to_") && strings.HasSuffix(name, "s") ||
		isArithmetic(n) && slices.ContainsFunc(n.operands(), isInterval)
}

func (t *translator) function(n node, name string, operands []node, compared bool) {
	asWritten := t.wordAt(n) == name || t.wordAt(n) == "pg_catalog"
	switch {
	case name == "regexp_matches" && asWritten:
		t.fail(fault.Unsupported("regexp_matches is not supported, since it gives a boolean in DuckDB's dialect; use ~ or substring(text FROM pattern)"))
	case name == "regexp_matches":
		t.wrap(operands[1], "postgres_regex($1)")
	case name == "regexp_full_match" && !asWritten:
		t.wrap(operands[1], "postgres_similar($1)")
	case name == "generate_series":
		t.series(operands)
		t.wrap(n, "unnest($1)")
	case name == "date_trunc" && len(operands) == 2:
		if unit, _ := operands[0].stringValue(); strings.HasPrefix(fold(unit), "cent") || strings.HasPrefix(fold(unit), "millen") {
			n.replaceBy(t.template("date_trunc($1, $2 - INTERVAL '1 year') + INTERVAL '1 year'", operands[0], t.template(pgfunc.AsInstant, operands[1])))
		} else if strings.HasPrefix(fold(unit), "h") {
			n.replaceBy(t.template("postgres_start_of_hour($1)", t.template(pgfunc.AsInstant, operands[1])))
		} else if !compared {
			t.wrap(operands[1], pgfunc.AsInstant)
		}
	case name == "nullif" || name == "greatest" || name == "least":
		t.readQuoted(n, false)
	case name == "concat" || name == "concat_ws":
		for _, operand := range operands {
			t.asText(operand)
		}
	case name == "format" && len(operands) > 0:
		for _, operand := range operands[1:] {
			t.asText(operand)
			t.wrap(operand, "$1::VARCHAR")
		}
		n.replaceBy(t.template("postgres_format($1, to_json($2)::VARCHAR)", operands[0], arrayNode(operands[1:])))
	case (name == "substring" || name == "substr") && len(operands) > 1 && !slices.ContainsFunc(operands[1:], isNotPositive): // An index may be on it.
	default:
		if template, ok := pgfunc.Function(name, len(operands)); ok && len(operands) >= template.Operands() {
			n.replaceBy(t.template(template, operands...))
		}
	}
}

func isNotPositive(n node) bool {
	literal := n.child("literal")
	return literal.text("kind") != "INTEGER" || strings.IndexAny(literal.text("text"), "123456789") != 0
}

// datePart gives a field of a time its fraction, and a type that divides without a remainder.
func (t *translator) datePart(n node, operands []node, shown, compared bool) {
	unit, isConstant := operands[0].stringValue()
	isExtract := t.wordAt(n) == "extract"
	switch unit = fold(unit); {
	case !isConstant:
		n.replaceBy(t.template(`CASE WHEN lower($1) LIKE 'sec%' THEN date_part('microseconds', $2) / 1e6
			WHEN lower($1) LIKE 'millis%' THEN date_part('microseconds', $2) / 1e3 ELSE date_part($1, $2) END`, operands...))
	case slices.Contains([]string{"second", "seconds", "sec", "secs", "s"}, unit):
		n.replaceBy(t.template("date_part('microseconds', $1)::DECIMAL(12,0) * 0.000001", operands[1]))
	case slices.Contains([]string{"millisecond", "milliseconds", "msec", "msecs", "ms"}, unit):
		n.replaceBy(t.template("date_part('microseconds', $1)::DECIMAL(12,0) * 0.001", operands[1]))
	case unit != "epoch" && unit != "julian" && !compared:
		t.wrap(n, "$1::DECIMAL(18,0)")
	}
	if shown && !isExtract {
		t.wrap(n, "$1::DOUBLE")
	}
}
