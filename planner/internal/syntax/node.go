package syntax

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A node is an object of DuckDB's syntax tree, as json_serialize_sql writes it.
// The tree is untyped, so that the parts which flightd does not know pass through unharmed.
type node map[string]any

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) children(key string) (children []node) {
	list, _ := n[key].([]any)
	for _, element := range list {
		children = append(children, element.(map[string]any))
	}
	return children
}

func (n node) names(key string) (names []string) {
	list, _ := n[key].([]any)
	for _, name := range list {
		names = append(names, name.(string))
	}
	return names
}

// number returns -1 for one that is absent or huge, which is how DuckDB writes "unknown".
func (n node) number(key string) int { return toNumber(n[key]) }

func toNumber(value any) int {
	text, _ := value.(json.Number)
	if number, err := strconv.Atoi(string(text)); err == nil {
		return number
	}
	return -1
}

// position is where the node's text starts, or -1 if the parser made the node up.
func (n node) position() int { return n.number("query_location") }

// tablePath returns the name of a BASE_TABLE, with its qualifiers.
func (n node) tablePath() []string { return n.child("qualified_name").names("path") }

// functionName returns the name that a TABLE_FUNCTION calls, in lower case.
func (n node) functionName() string { return fold(n.child("function").text("function_name")) }

// namePath returns names as the tree holds them.
func namePath(names ...string) (path []any) {
	for _, name := range names {
		path = append(path, name)
	}
	return path
}

// become changes a node in place, all but some keys.
func (n node) become(other node, kept ...string) {
	maps.DeleteFunc(n, func(key string, _ any) bool { return !slices.Contains(kept, key) })
	maps.Copy(n, other)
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

// isReference reports whether a node is a table other than a CTE, or a call of a function of flightd's.
func (n node) isReference(ctes *scope) bool {
	switch n.text("type") {
	case "BASE_TABLE":
		return len(n.tablePath()) == 0 || !ctes.has(n.tablePath())
	case "TABLE_FUNCTION":
		return strings.HasPrefix(n.functionName(), FunctionPrefix)
	}
	return false
}

// errSkipChildren is returned by a visitor that wants the walk to go on, but not into the node.
var errSkipChildren = errors.New("skip the children")

// walk visits each node, and then its children, with the CTEs that are in scope there. The order is always the same.
func walk(value any, ctes *scope, visit func(node, *scope) error) error {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if err := walk(element, ctes, visit); err != nil {
				return err
			}
		}
	case map[string]any:
		return walk(node(value), ctes, visit)
	case node:
		if err := visit(value, ctes); errors.Is(err, errSkipChildren) {
			return nil
		} else if err != nil {
			return err
		}
		return value.walkChildren(ctes, visit)
	}
	return nil
}

func (n node) walkChildren(ctes *scope, visit func(node, *scope) error) error {
	if n.isReference(ctes) {
		ctes = nil // Its arguments are evaluated apart from the query.
	}
	for _, cte := range n.child("cte_map").children("map") {
		if err := walk(cte, ctes, visit); err != nil {
			return err
		}
		ctes = &scope{fold(cte.text("key")), false, ctes}
	}
	for _, key := range slices.Sorted(maps.Keys(n)) {
		inScope := ctes
		if key == "cte_map" {
			continue
		} else if key == "right" && n.text("type") == "RECURSIVE_CTE_NODE" {
			inScope = &scope{fold(n.text("cte_name")), true, ctes}
		}
		if err := walk(n[key], inScope, visit); err != nil {
			return err
		}
	}
	return nil
}
