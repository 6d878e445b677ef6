package syntax

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/pgtype"
	"hudiflight/planner/internal/pgfunc"
)

// typeName returns the type of a cast as the parser read it, in lower case.
func (n node) typeName() string { return fold(n.child("type_expr").text("type_name")) }

// writtenType tells apart the types that the parser gives one name, and ends in [] for an array.
func (t *Tree) writtenType(cast node) string {
	to, suffix := cast.child("type_expr"), ""
	if cast.typeName() == "list" {
		to, suffix = to.children("children")[0], "[]"
	}
	name, word := fold(to.text("type_name")), t.wordAt(to)
	if name == "float" && word == "real" || name == "varchar" && word == "char" {
		name = word
	} else if name == "char" {
		name = `"char"`
	}
	return name + suffix
}

func isText(typeName string) bool {
	return slices.Contains([]string{"text", "varchar", "name", "char", "bpchar"}, typeName)
}

// duckTypes has DuckDB's type where PostgreSQL's name is unknown to it, or means less.
var duckTypes = map[string]string{
	"name": "VARCHAR", `"char"`: "VARCHAR", "oid": "BIGINT", "jsonb": "JSON", "float": "DOUBLE",
}

// references has, for each type that refers to an object, the ways to its number and to its name.
var references = map[string][2]pgfunc.Template{
	"regclass":     {pgfunc.RelationOID, pgfunc.RelationName},
	"regtype":      {pgfunc.TypeOID, pgfunc.TypeName},
	"regnamespace": {pgfunc.SchemaOID, pgfunc.SchemaName},
	"regproc":      {"replace($1::VARCHAR, 'pg_catalog.', '')", "replace($1::VARCHAR, 'pg_catalog.', '')"},
}

var plainNumber = regexp.MustCompile(`^-?\d{1,19}(\.\d{1,19})?$`)

func (t *translator) cast(n node, shown bool, witness node) {
	if n.position() < 0 || n["try_cast"] == true { // The parser made it up, or it is DuckDB's own.
		return
	}
	value, to, written := n.child("child"), n.child("type_expr"), t.writtenType(n)
	text, isString := value.stringValue()
	if element, isArray := strings.CutSuffix(written, "[]"); isArray {
		if setType(to.children("children")[0], element); isString && strings.HasPrefix(strings.TrimSpace(text), "{") {
			value.replaceBy(t.arrayOf(text))
		}
		for _, item := range value.children("children") {
			if element == "bytea" && value.text("type") == "ARRAY_CONSTRUCTOR" {
				t.readBytes(item)
			}
		}
		return
	}
	setType(to, written)
	switch modifiers, name := to.children("children"), n.typeName(); {
	case references[written][0] != "":
		t.reference(n, written, shown)
	case isText(name):
		if t.asText(value); len(modifiers) > 0 {
			t.wrap(n, "left($1, $2)", t.copyOf(modifiers[0]))
		} else if written == "char" || written == `"char"` {
			t.wrap(n, "left($1, 1)")
		}
		if written == "char" { // Its trailing spaces do not count.
			t.wrap(n, "rtrim($1, ' ')")
		}
	case name == "bytea":
		t.readBytes(value)
	case isString && (name == "date" || strings.HasPrefix(name, "timestamp")):
		t.fail(pgtype.CheckTime(text))
	case (name == "decimal" || name == "numeric") && len(modifiers) > 0:
		if !value.isValue() {
			value = maps.Clone(value)
			n.child("child").replaceBy(t.template("NULL"))
			n.replaceBy(t.template("postgres_as_decimal($1, $2)", value, n))
		}
	case name == "decimal" || name == "numeric":
		t.numeric(n, value)
	case witness != nil:
		t.wrap(value, "postgres_round($1, $2)", witness)
	}
}

// setType makes a type one that DuckDB knows by that name.
func setType(to node, written string) {
	name := to.text("type_name")
	if duck, ok := duckTypes[written]; ok && len(to.children("children")) == 0 {
		name = duck
	} else if fold(to.text("schema")) != "pg_catalog" {
		return
	}
	name = cmp.Or(parsedTypes[fold(name)], name)
	to["type_name"], to["schema"], to["qualified_name"] = name, "", map[string]any{"path": namePath(name)}
}

// parsedTypes are those that the parser renames unless they are qualified.
var parsedTypes = map[string]string{"numeric": "DECIMAL", "varchar": "VARCHAR", "timestamp": "TIMESTAMP", "time": "TIME", "interval": "INTERVAL"}

// numeric keeps the digits of a value that is cast to a numeric without a precision. DuckDB would keep three decimals.
func (t *translator) numeric(n, value node) {
	if text, ok := value.stringValue(); ok && plainNumber.MatchString(text) {
		if value = constantNode("INTEGER", text); strings.Contains(text, ".") {
			value = constantNode("NUMERIC", text)
		}
	} else if value.text("class") == "PARAMETER" || value.child("literal").text("kind") == "NULL_LITERAL" {
		value = t.template("$1::VARCHAR", value) // The result's type must not depend on what is bound.
	}
	n.replaceBy(t.template(pgfunc.AsNumeric, value))
}

// textFunctions are common ones that give text already. Leaving them alone keeps nested calls small.
var textFunctions = []string{"concat", "concat_ws", "lower", "upper", "left", "trim", "replace", "substring", "postgres_as_text", "postgres_any_to_char"}

// asText makes a value's text PostgreSQL's, which has 5 for a double where DuckDB has 5.0.
func (t *translator) asText(value node) {
	if mayNeedText(value) {
		t.wrap(value, pgfunc.AsText)
	}
}

func mayNeedText(value node) bool {
	return !value.isValue() && !isTextOperand(value) && !slices.Contains(textFunctions, fold(value.text("function_name"))) && !hasStar(value)
}

// reference translates a cast to regclass or its kin. Such a value is a number until it is shown.
func (t *translator) reference(n node, kind string, shown bool) {
	value, toNumber, toName := n.child("child"), references[kind][0], references[kind][1]
	if kind == "regclass" && t.ask(value, "regclass", value) {
		toNumber = "$1"
	}
	if shown {
		n.replaceBy(t.template(toName, value))
	} else {
		n.replaceBy(t.template(toNumber, value))
	}
}

var integerTypes = []string{"integer", "int", "int2", "int4", "int8", "bigint", "smallint"}

// roundingWitness returns, for a node that rounds to a whole number, an expression that is a float just
// if PostgreSQL has one there. Quotients and averages are floats only in DuckDB, and a float rounds otherwise.
func (t *translator) roundingWitness(n node) node {
	var rounded node
	isRound := n.text("class") == "FUNCTION" && fold(n.text("function_name")) == "round" && len(n.operands()) == 1
	if isRound {
		rounded = n.operands()[0]
	} else if n.position() >= 0 && slices.Contains(integerTypes, n.typeName()) && hasQuotient(n.child("child")) {
		rounded = n.child("child")
	} else {
		return nil
	}
	witness := t.copyOf(rounded)
	t.withoutQuotients(witness)
	return witness
}

func isArithmetic(n node) bool {
	return slices.Contains([]string{"+", "-", "*", "/", "avg", "sum", "min", "max", "abs", "nullif"}, fold(n.text("function_name")))
}

func hasQuotient(n node) bool {
	name := fold(n.text("function_name"))
	return name == "/" || name == "avg" || n.typeName() == "decimal" || isArithmetic(n) && slices.ContainsFunc(n.operands(), hasQuotient)
}

func (t *translator) withoutQuotients(n node) {
	if n.typeName() == "decimal" {
		n.replaceBy(t.template("1.0"))
	} else if !isArithmetic(n) {
		return
	} else if exact, ok := map[string]string{"/": "+", "*": "+", "avg": "min"}[fold(n.text("function_name"))]; ok {
		n.rename(exact)
	}
	for _, operand := range n.operands() {
		t.withoutQuotients(operand)
	}
}
