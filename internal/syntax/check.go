package syntax

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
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
	// sessionFunctions can all be written without brackets too.
	sessionFunctions = []string{
		"now", "today", "ago", "age", "transaction_timestamp", "get_current_timestamp", "get_current_time", "current_localtime",
		"current_localtimestamp", "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
		"current_schema", "current_schemas",
	}
)

// A node is an object of DuckDB's syntax tree.
type node map[string]any

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) list(key string) []any {
	list, _ := n[key].([]any)
	return list
}

func (n node) names(key string) (names []string) {
	for _, name := range n.list(key) {
		names = append(names, name.(string))
	}
	return names
}

// location is where the node's text lies. It starts at -1 if DuckDB made the node up.
func (n node) location() span {
	start, _ := n["query_location"].(float64)
	length, _ := n["query_location_length"].(float64)
	if start >= 1<<62 {
		return span{-1, -1}
	}
	return span{int(start), int(start + length)}
}

// findings are what a checked statement has that must be rewritten, by position.
type findings struct {
	sources     map[int]node // tables and flightd's functions
	columns     map[int]node // those with two qualifiers or more
	parameters  map[int]bool
	usesSession bool
	sorts       bool
}

// check is the safety boundary. It accepts one query, which reads nothing but
// named tables, its own CTEs and allowed functions.
func check(sql, tree string) (*findings, error) {
	var parsed node
	if err := json.Unmarshal([]byte(tree), &parsed); err != nil {
		return nil, fault.Limit("the statement is nested too deeply: %w", err)
	} else if parsed["error"] == true {
		return nil, parseError(sql, parsed)
	}
	statements := parsed.list("statements")
	if len(statements) == 0 {
		return nil, fault.Invalid("the statement is empty")
	} else if len(statements) > 1 {
		return nil, fault.Forbidden("a second statement is not allowed; send one at a time")
	}
	f := &findings{sources: map[int]node{}, columns: map[int]node{}, parameters: map[int]bool{}}
	return f, f.walk(statements[0], nil)
}

func parseError(sql string, failure node) error {
	message := failure.text("error_message")
	if strings.Contains(message, "Only SELECT statements") {
		if slices.ContainsFunc(lex(sql), func(t token) bool { return t.is("PIVOT", "PIVOT_WIDER") }) {
			return fault.Forbidden("a PIVOT without a list of values is not allowed; add IN (...)")
		}
		return errNotAQuery
	}
	if strings.HasPrefix(message, "Max expression depth") {
		return fault.Limit("an expression nests more than 1000 operators deep, which is the limit")
	}
	if at, err := strconv.Atoi(failure.text("position")); err == nil && at <= len(sql) {
		return fault.Invalid("%s (line %d)", message, 1+strings.Count(sql[:at], "\n"))
	}
	return fault.Invalid("%s", message)
}

var errNotAQuery = fault.Forbidden("a statement other than one query is not allowed, since flightd only reads; use SELECT, SHOW, DESCRIBE, SUMMARIZE or EXPLAIN")

// A scope is a list of the CTEs that are visible, innermost first.
type scope struct {
	name      string
	recursing bool // within its own definition
	outer     *scope
}

func (s *scope) has(path []string) bool {
	for name := fold(path[len(path)-1]); s != nil && s.name != name; {
		s = s.outer
	}
	return s != nil && (len(path) == 1 || len(path) == 2 && fold(path[0]) == "recurring" && s.recursing)
}

// fold lowers a name as DuckDB does: its ASCII letters only.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// walk visits everything, also the parts of the tree that it does not know.
func (f *findings) walk(value any, ctes *scope) (err error) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if err := f.walk(element, ctes); err != nil {
				return err
			}
		}
	case map[string]any:
		n := node(value)
		f.sorts = f.sorts || n.text("type") == "ORDER_MODIFIER" && len(n.list("orders")) > 0
		if n["class"] != nil {
			err = f.expression(n)
		} else if n["cte_map"] != nil {
			ctes, err = f.query(n, ctes)
		} else if n["query_location"] != nil {
			err = f.source(n, ctes)
		}
		for child := range maps.Values(n) {
			if err == nil {
				err = f.walk(child, ctes)
			}
		}
	}
	return err
}

// query walks, and removes, the parts of a query whose scope is not that of the rest.
func (f *findings) query(n node, ctes *scope) (*scope, error) {
	if !slices.Contains(queryNodes, n.text("type")) {
		return nil, errNotAQuery
	}
	for _, entry := range n.child("cte_map").list("map") {
		if err := f.walk(entry, ctes); err != nil {
			return nil, err
		}
		ctes = &scope{fold(node(entry.(map[string]any)).text("key")), false, ctes}
	}
	delete(n, "cte_map")
	if n.text("type") != "RECURSIVE_CTE_NODE" {
		return ctes, nil
	}
	defer delete(n, "right")
	return ctes, f.walk(n["right"], &scope{fold(n.text("cte_name")), true, ctes})
}

func (f *findings) source(n node, ctes *scope) error {
	switch kind := n.text("type"); kind {
	case "BASE_TABLE":
		path := n.child("qualified_name").names("path")
		if len(path) > 0 && ctes.has(path) {
			if n["at_clause"] != nil {
				return fault.Invalid("%s is a CTE, which has no past; put AT on the table inside it", path[len(path)-1])
			}
			return nil
		}
		f.take(n, "at_clause")
	case "TABLE_FUNCTION":
		name := fold(n.child("function").text("function_name"))
		if strings.HasPrefix(name, FunctionPrefix) {
			f.take(n, "function")
		} else if !slices.Contains(tableFunctions, name) {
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

// take records a source that is going to be replaced. Its arguments go with it,
// and are checked when they are evaluated.
func (f *findings) take(n node, arguments string) {
	f.sources[n.location().start] = maps.Clone(n)
	delete(n, arguments)
}

func (f *findings) expression(n node) error {
	name := fold(n.text("function_name"))
	switch n.text("class") {
	case "PARAMETER":
		f.parameters[n.location().start] = true
	case "COLUMN_REF":
		path := n.names("column_names")
		if len(path) > 2 && n.location().start >= 0 {
			f.columns[n.location().start] = n
		}
		f.usesSession = f.usesSession || slices.Contains(sessionFunctions, fold(path[len(path)-1]))
	}
	if slices.Contains(forbiddenFunctions, name) || strings.HasPrefix(name, "__internal") {
		return fault.Forbidden("the function %s is not allowed, since it reaches outside the served tables", name)
	}
	f.usesSession = f.usesSession || slices.Contains(sessionFunctions, name)
	return nil
}
