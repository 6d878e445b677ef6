package syntax

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pgfunc"
)

// A translator changes a tree in place, so that DuckDB gives the answer that PostgreSQL would.
// What PostgreSQL lacks, such as QUALIFY or a struct's field, keeps DuckDB's meaning.
type translator struct {
	*Tree
	ctx     context.Context
	grammar Grammar
	// quoted has the names that the text has in quotes, which keep their letter case.
	quoted map[string]bool
	// spareNodes is how many more may be copied. err is the first failure, after which the tree is of no use.
	spareNodes int
	err        error
}

// A parent leaves marks on its operands, which they take off when they are translated.
const (
	// shownMark is on a value that will be read as text, where a regclass is a name rather than a number.
	shownMark = "is_shown"
	// comparedMark is on one that a filter only compares. Its exact type does not matter, and a cast would spoil pruning.
	comparedMark = "is_compared"
	// operandMark is on the SELECT of a subquery in an expression, whose columns are not shown and need no names.
	operandMark = "is_operand"
	// sourceMark is on the call of a table function.
	sourceMark = "is_source"
)

func (n node) takeMark(mark string) bool {
	marked := n[mark] == true
	delete(n, mark)
	return marked
}

func (t *Tree) translatePostgres(ctx context.Context, grammar Grammar) error {
	tr := &translator{Tree: t, ctx: ctx, grammar: grammar, quoted: map[string]bool{}, spareNodes: spareTokens + len(t.text.sql)}
	for _, token := range lex(t.text.sql) {
		if token.kind == quotedName {
			tr.quoted[token.unquoted()] = true
		}
	}
	tr.translate(t.query, nil)
	return tr.err
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// translate does a node's children before the node itself, so that nothing is translated twice.
func (t *translator) translate(n node, ctes *scope) {
	shown, compared, isSource := n.takeMark(shownMark), n.takeMark(comparedMark), n.takeMark(sourceMark)
	t.prepare(n)
	witness := t.roundingWitness(n)
	_ = n.walkChildren(ctes, func(child node, ctes *scope) error { // The visitor never fails.
		t.translate(child, ctes)
		return errSkipChildren
	})
	if witness != nil {
		t.translate(witness, ctes)
	}
	if t.err != nil {
		return
	}
	switch n.text("class") {
	case "CAST":
		t.cast(n, shown, witness)
	case "FUNCTION", "WINDOW":
		if n.unqualify(); !isSource {
			t.call(n, shown, compared, witness)
		}
	case "COLLATE": // Text is always compared by its bytes.
		if name := strings.TrimPrefix(fold(n.text("collation")), "pg_catalog."); slices.Contains([]string{"default", "c", "posix", "ucs_basic"}, name) {
			n.replaceBy(n.child("child"))
		}
	case "SUBQUERY":
		t.anyElement(n)
	case "":
		if n.text("type") == "DESCENDING" && n.text("null_order") == "ORDER_DEFAULT" {
			n["null_order"] = "NULLS FIRST"
		} else if n.text("type") == "BASE_TABLE" && n.isReference(ctes) && t.text.isEmpty(n.tablePath()) {
			t.showEmpty(n)
		}
	}
}

// showEmpty lets DuckDB see that a relation has no rows, so that it reads nothing that is joined to it.
func (t *translator) showEmpty(table node) {
	path, empty := table.tablePath(), t.source("(FROM t WHERE false)")
	empty["alias"] = cmp.Or(table.text("alias"), path[len(path)-1])
	inner := maps.Clone(table)
	delete(inner, "column_name_alias")
	empty.child("subquery").child("node")["from_table"] = map[string]any(inner)
	delete(empty, "column_name_alias")
	table.become(empty, "column_name_alias")
}

// prepare does what depends on a node's children as they were written.
func (t *translator) prepare(n node) {
	switch n.text("type") {
	case "SELECT_NODE":
		markCompared(n.child("where_clause"))
		if !n.takeMark(operandMark) {
			t.nameColumns(n)
		}
	case "JOIN":
		markCompared(n.child("condition"))
	case "TABLE_FUNCTION":
		t.tableFunction(n)
	case "SUBQUERY":
		if query := n.child("subquery").child("node"); n["class"] != nil && query.text("type") == "SELECT_NODE" {
			query[operandMark] = true
		}
	case "OPERATOR_CAST":
		if isText(n.typeName()) {
			n.child("child")[shownMark] = true
		}
	case "FUNCTION":
		if slices.Contains([]string{"||", "concat", "concat_ws", "format"}, fold(n.text("function_name"))) && !isJSONOperator(n) {
			for _, operand := range n.operands() {
				operand[shownMark] = true
			}
		}
	}
}

func markCompared(condition node) {
	var operands []node
	switch condition.text("type") {
	case "CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT":
		for _, part := range condition.children("children") {
			markCompared(part)
		}
	case "COMPARE_IN", "COMPARE_NOT_IN":
		operands = condition.children("children")[:1]
	case "COMPARE_BETWEEN":
		operands = []node{condition.child("input")}
	default:
		if condition.text("class") == "COMPARISON" {
			operands = []node{condition.child("left"), condition.child("right")}
		}
	}
	for _, operand := range operands {
		operand[comparedMark] = true
	}
}

// operands returns the arguments of a call.
func (n node) operands() (operands []node) {
	for _, argument := range n.children("arguments") {
		operands = append(operands, argument.child("expression"))
	}
	return operands
}

// stringValue returns the text of a constant in quotes.
func (n node) stringValue() (string, bool) {
	return n.child("literal").text("text"), n.child("literal").text("kind") == "STRING"
}

func (n node) isValue() bool { return n.text("class") == "CONSTANT" || n.text("class") == "PARAMETER" }

// wordAt returns the word that starts a node's text, in lower case. The parser gives some words another's meaning.
func (t *Tree) wordAt(n node) string {
	if at := n.position(); 0 <= at && at < len(t.text.sql) {
		return fold(t.text.sql[at : at+run(t.text.sql[at:], isWordPart)])
	}
	return ""
}

func (n node) unqualify() {
	if schema := fold(n.text("schema")); schema == "pg_catalog" || schema == "information_schema" {
		n.rename(n.text("function_name"))
	}
}

func (n node) rename(function string) {
	n["function_name"], n["schema"], n["catalog"] = function, "", ""
	n["qualified_name"] = map[string]any{"path": namePath(function)}
}

// tableFunction names the one column of a function in FROM after its alias, and makes a row of a scalar function there.
func (t *translator) tableFunction(n node) {
	call := n.child("function")
	call.unqualify()
	name, operands := n.functionName(), call.operands()
	_, isScalar := pgfunc.Function(name, len(operands))
	switch {
	case name == "pg_get_keywords":
		n.become(t.source("pg_catalog.pg_get_keywords"), "alias", "column_name_alias")
		return
	case isScalar || slices.Contains(scalarSources, name):
		call.replaceBy(t.template("unnest([$1])", call))
	case name == "generate_series" && len(operands) == 3:
		t.wrap(operands[0], pgfunc.AsInstant)
		t.wrap(operands[1], pgfunc.AsInstant)
	case name != "generate_series" && name != "unnest":
		call[sourceMark] = true
		return
	}
	if call[sourceMark] = true; len(n.names("column_name_alias")) == 0 && n.text("alias") != "" {
		n["column_name_alias"] = namePath(n.text("alias"))
	} else if n.text("alias") == "" && name != n.functionName() {
		n["alias"], n["column_name_alias"] = name, namePath(name)
	}
}

// scalarSources are functions of DuckDB's own that clients select from.
var scalarSources = []string{"version", "current_schema", "current_database", "now"}

// anyElement makes x IN (a, b) of x = ANY(ARRAY[a, b]) and of x = ANY('{a,b}'). As a subquery it would prune less.
func (t *translator) anyElement(n node) {
	items := n.child("subquery").child("node").children("select_list")
	if n.text("subquery_type") != "ANY" || len(items) != 1 || items[0].text("function_name") != "unnest" || items[0].position() >= 0 {
		return
	}
	array := items[0].operands()[0]
	if text, ok := array.stringValue(); ok {
		array.replaceBy(t.arrayOf(text))
	}
	if elements := array.children("children"); n.text("comparison_type") == "COMPARE_EQUAL" && array.text("type") == "ARRAY_CONSTRUCTOR" && len(elements) > 0 {
		n.replaceBy(node{"class": "OPERATOR", "type": "COMPARE_IN", "children": asList(append([]node{n.child("child")}, elements...))})
	}
}

// arrayOf returns ARRAY['a', 'b'] for {a,b}.
func (t *translator) arrayOf(text string) node {
	texts, ok := pgfunc.ParseArray(text)
	if !ok {
		t.fail(fault.Invalid("%q is not an array of one dimension, such as '{1,2}'", text))
	}
	elements := make([]node, len(texts))
	for i, element := range texts {
		if elements[i] = t.template("NULL"); element != nil {
			elements[i] = stringNode(*element)
		}
	}
	return arrayNode(elements)
}

func arrayNode(elements []node) node {
	return node{"class": "OPERATOR", "type": "ARRAY_CONSTRUCTOR", "children": asList(elements)}
}

func stringNode(text string) node {
	return node{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": map[string]any{"kind": "STRING", "text": text}}
}

func asList(nodes []node) []any {
	list := make([]any, len(nodes))
	for i, n := range nodes {
		list[i] = map[string]any(n)
	}
	return list
}
