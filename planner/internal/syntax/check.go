package syntax

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltoken"
)

// FunctionPrefix starts the names of flightd's own table functions.
const FunctionPrefix = "hudi_"

var (
	queryNodes     = []string{"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"}
	plainSources   = []string{"SUBQUERY", "JOIN", "EXPRESSION_LIST", "EMPTY", "PIVOT"}
	tableFunctions = []string{"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree"}
	// forbiddenFunctions reveal or change the host's state, or are macros over those that do.
	forbiddenFunctions = []string{
		"current_setting", "current_query", "getenv", "getvariable", "json_serialize_plan", "write_log", "sleep_ms", "pg_sleep",
		"nextval", "currval", "setval", "setseed", "index_key",
		"format_type", "get_block_size", "pg_get_constraintdef", "pg_get_viewdef",
	}
)

var errNotAQuery = fault.Forbidden("a statement other than one query is not allowed, since flightd only reads; use SELECT, SHOW, DESCRIBE, SUMMARIZE or EXPLAIN")

// check is the safety boundary. Kinds of query, kinds of source and table functions must be
// on a list of those allowed. Scalar functions must not be on a list of those forbidden.
func (t *Tree) check() error {
	return walk(t.query, nil, func(n node, ctes *scope) error {
		switch {
		case n["class"] != nil:
			return checkExpression(n)
		case n["cte_map"] != nil && !slices.Contains(queryNodes, n.text("type")):
			return errNotAQuery
		case n["query_location"] != nil:
			return t.checkSource(n, ctes)
		}
		return nil
	})
}

func (t *Tree) checkSource(n node, ctes *scope) error {
	switch kind := n.text("type"); kind {
	case "BASE_TABLE":
		if path := n.tablePath(); len(path) == 0 || t.quoteAt(n) == '\'' && n.isReference(ctes) {
			return fault.Forbidden("reading the path '%s' is not allowed; query a served table by its name", strings.Join(path, "."))
		} else if ctes.has(path) && n["at_clause"] != nil {
			return fault.Invalid("%s is a CTE, which has no past; put AT on the table inside it", path[len(path)-1])
		}
	case "TABLE_FUNCTION":
		if name := n.functionName(); !n.isReference(ctes) && !slices.Contains(tableFunctions, name) {
			return fault.Forbidden("the table function %s is not allowed; query a served table, or use one of %s", name, strings.Join(tableFunctions, ", "))
		}
	case "SHOW_REF":
		if n["query"] == nil {
			return fault.Forbidden("this form of SHOW is not allowed; use SHOW TABLES or DESCRIBE")
		}
	default:
		if !slices.Contains(plainSources, kind) {
			return fault.Forbidden("a source of the kind %s is not allowed", kind)
		}
	}
	return nil
}

func checkExpression(n node) error {
	name := fold(n.text("function_name"))
	if slices.Contains(forbiddenFunctions, name) || strings.HasPrefix(name, "__internal") {
		return fault.Forbidden("the function %s is not allowed, since it reaches outside the served tables", name)
	}
	// DuckDB prints the name of a window function without quotes, so an odd one could pass for SQL.
	if n.text("class") == "WINDOW" && slices.ContainsFunc(n.child("qualified_name").names("path"), needsQuotes) {
		return fault.Invalid("there is no window function %q", name)
	}
	return nil
}

func needsQuotes(name string) bool { return name == "" || sqltoken.NameLength(name) < len(name) }
