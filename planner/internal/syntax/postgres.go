package syntax

import (
	"context"
	"slices"
	"strings"

	"hudiflight/internal/sqltoken"
)

// A translator changes a tree in place, so that DuckDB gives the answer that PostgreSQL would.
// What PostgreSQL lacks, such as QUALIFY or a struct's field, keeps DuckDB's meaning.
type translator struct {
	*Tree
	ctx     context.Context
	grammar Grammar
	// quoted has the names that the text has in quotes, which keep their letter case.
	quoted map[string]bool
	// emptyAliases tells for each source's alias whether only relations without rows have it.
	emptyAliases map[string]bool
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
	// filterMark is on a subquery that a filter tests, for which a null is as good as false.
	filterMark = "is_filter"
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
	tr.findEmptyAliases()
	if tr.translate(t.query, nil); expressionDepth(map[string]any(t.query)) > maxExpressionDepth {
		tr.fail(errTooDeep)
	}
	return tr.err
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// translate does a node's children before the node itself, so that nothing is translated twice.
func (t *translator) translate(n node, ctes *scope) {
	if t.err != nil {
		return
	}
	shown, compared, isFilter, isSource := n.takeMark(shownMark), n.takeMark(comparedMark), n.takeMark(filterMark), n.takeMark(sourceMark)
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
		t.anyElement(n, isFilter)
	case "CONJUNCTION":
		n.flatten()
	case "OPERATOR":
		switch n.text("type") {
		case "ARRAY_EXTRACT", "ARRAY_SLICE":
			t.subscripts(n)
		case "COMPARE_IN", "COMPARE_NOT_IN":
			t.readQuoted(n, true)
		case "OPERATOR_COALESCE":
			t.readQuoted(n, false)
		}
	case "COMPARISON", "BETWEEN":
		t.widenReals(isFraction, n.peers()...)
		t.readQuoted(n, true)
	case "":
		if n.text("type") == "DESCENDING" && n.text("null_order") == "ORDER_DEFAULT" {
			n["null_order"] = "NULLS FIRST"
		} else if n.text("type") == "BASE_TABLE" && n.isReference(ctes) && t.text.isEmpty(n.tablePath()) {
			t.showEmpty(n)
		}
	}
}

// flatten takes in the parts of a template's AND within an AND, as the parser will when it reads the printed query.
func (n node) flatten() {
	var parts []node
	for _, part := range n.children("children") {
		if part.text("type") == n.text("type") {
			parts = append(parts, part.children("children")...)
		} else {
			parts = append(parts, part)
		}
	}
	n["children"] = asList(parts)
}

// prepare does what depends on a node's children as they were written.
func (t *translator) prepare(n node) {
	t.compareRows(n)
	switch n.text("type") {
	case "COMPARE_IN", "COMPARE_NOT_IN":
		t.findRow(n)
	case "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL":
		t.testRow(n)
	case "SELECT_NODE":
		markCompared(n.child("where_clause"), false)
		if t.equatesEmpty(n.child("where_clause")) {
			t.wrap(n.child("where_clause"), "$1 AND false")
		}
		if !n.takeMark(operandMark) {
			t.nameColumns(n)
		}
	case "JOIN":
		markCompared(n.child("condition"), false)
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

func markCompared(condition node, negated bool) {
	var operands []node
	switch condition.text("type") {
	case "CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT":
		for _, part := range condition.children("children") {
			markCompared(part, negated || condition.text("type") == "OPERATOR_NOT")
		}
	case "SUBQUERY":
		condition[filterMark] = !negated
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
		return fold(t.text.sql[at : at+sqltoken.NameLength(t.text.sql[at:])])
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
