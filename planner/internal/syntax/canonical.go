package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	// meaningless are the keys whose values may change in printing without changing the query.
	meaningless = []string{"query_location", "query_location_length", "named_param_map", "is_operator", "has_ignore_nulls"}
	unordered   = []string{"exclude_list", "qualified_exclude_list", "replace_list", "rename_list"}
)

// canonical returns a text that two trees share only if they mean the same. An empty value counts as absent.
func canonical(value any) string { return string(appendCanonical(nil, value)) }

func appendCanonical(to []byte, value any) []byte {
	start := len(to)
	switch value := value.(type) {
	case nil:
	case bool:
		if value {
			to = append(to, 'T')
		}
	case string:
		if value != "" {
			to = strconv.AppendQuote(to, value)
		}
	case []any:
		for _, element := range value {
			to = append(appendCanonical(append(to, '['), element), ']')
		}
	case map[string]any:
		return appendCanonical(to, node(value))
	case node:
		to = append(to, '{')
		for _, key := range slices.Sorted(maps.Keys(value)) {
			before := len(to)
			if to = value.appendField(append(append(to, key...), ':'), key); len(to) == before+len(key)+1 {
				to = to[:before]
			} else {
				to = append(to, ',')
			}
		}
		if len(to) == start+1 {
			return to[:start]
		}
		to = append(to, '}')
	default:
		to = fmt.Append(to, value)
	}
	return to
}

func (n node) appendField(to []byte, key string) []byte {
	list, _ := n[key].([]any)
	switch {
	case slices.Contains(meaningless, key), key == "group_expressions" && canonical(n["group_sets"]) != "":
		return to
	case slices.Contains(unordered, key):
		return appendSorted(to, list)
	case key == "group_sets": // They number the expressions, which are printed in the order of their use.
		expressions, _ := n["group_expressions"].([]any)
		for _, set := range list {
			var members []any
			for _, index := range set.([]any) {
				members = append(members, expressions[toNumber(index)])
			}
			to = append(appendSorted(append(to, '['), members), ']')
		}
		return to
	case key == "expression" && n.text("name") != "": // A named argument may repeat its name as an alias.
		unnamed := maps.Clone(n.child(key))
		delete(unnamed, "alias")
		return appendCanonical(to, unnamed)
	}
	return appendCanonical(to, n[key])
}

func appendSorted(to []byte, list []any) []byte {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = "[" + canonical(element) + "]"
	}
	slices.Sort(texts)
	return append(to, strings.Join(texts, "")...)
}
