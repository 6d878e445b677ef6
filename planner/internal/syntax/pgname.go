package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// nameColumns gives the columns of a SELECT the names that PostgreSQL would, and marks them as shown.
func (t *translator) nameColumns(query node) {
	for _, item := range query.children("select_list") {
		if item.text("class") == "STAR" {
			continue
		}
		item[shownMark] = true
		if alias := item.text("alias"); alias != "" && !t.quoted[alias] {
			item["alias"] = fold(alias)
		} else if name, _ := t.nameOf(item); alias == "" && item.text("class") != "COLUMN_REF" && !hasStar(item) && !isKeywordValue(item, name) {
			item["alias"] = cmp.Or(name, "?column?")
		}
	}
}

// hasStar reports COLUMNS(...), which names its columns itself.
func hasStar(expression node) (found bool) {
	visitAll(expression, func(n node) { found = found || n["columns"] == true })
	return found
}

// isKeywordValue reports the likes of current_date::text, in which DuckDB would take the keyword for the alias.
func isKeywordValue(item node, name string) bool {
	return item.text("class") != "FUNCTION" && (strings.HasPrefix(name, "current_") || slices.Contains([]string{"localtime", "localtimestamp", "session_user"}, name))
}

// writtenNames has the names of calls that the parser has changed. An empty one was an operator.
var writtenNames = map[string]string{
	"count_star": "count", "trim": "btrim", "quantile_cont": "percentile_cont", "quantile_disc": "percentile_disc",
	"like_escape": "", "ilike_escape": "", "regexp_matches": "", "regexp_full_match": "",
}

// internalTypeNames has those that are not as they were written.
var internalTypeNames = map[string]string{
	"integer": "int4", "int": "int4", "bigint": "int8", "smallint": "int2", "boolean": "bool", "double": "float8", "float": "float8", "real": "float4",
	"decimal": "numeric", "timestamp with time zone": "timestamptz", "char": "bpchar", `"char"`: "char", "character": "varchar",
}

// nameOf returns what an expression's column is called, if anything. A weak name yields to that of a cast around it.
func (t *translator) nameOf(n node) (name string, strong bool) {
	switch n.text("class") {
	case "COLUMN_REF":
		path := n.names("column_names")
		if name = path[len(path)-1]; !t.quoted[name] {
			name = fold(name)
		}
		return name, true
	case "FUNCTION", "WINDOW":
		return t.nameOfCall(n)
	case "COLLATE":
		return t.nameOf(n.child("child"))
	case "CAST":
		if name, strong := t.nameOf(n.child("child")); strong {
			return name, true
		}
		name = strings.TrimSuffix(t.writtenType(n), "[]")
		return cmp.Or(internalTypeNames[name], name), false
	case "CASE":
		if name, strong := t.nameOf(n.child("else_expr")); strong {
			return name, true
		}
		return "case", false
	case "SUBQUERY":
		if word := t.wordAt(n); word == "exists" || word == "array" {
			return word, true
		} else if items := n.child("subquery").child("node").children("select_list"); n.text("subquery_type") == "SCALAR" && len(items) > 0 {
			name, _ = t.nameOf(items[0])
			return cmp.Or(fold(items[0].text("alias")), name), true
		}
	}
	switch operands := n.children("children"); n.text("type") {
	case "OPERATOR_COALESCE":
		return "coalesce", true
	case "GROUPING_FUNCTION":
		return "grouping", true
	case "ARRAY_CONSTRUCTOR":
		return "array", true
	case "ARRAY_EXTRACT", "ARRAY_SLICE":
		return t.nameOf(operands[0])
	case "STRUCT_EXTRACT":
		return fold(operands[1].child("literal").text("text")), true
	}
	return "", false
}

func (t *translator) nameOfCall(n node) (name string, strong bool) {
	name, word := fold(n.text("function_name")), t.wordAt(n)
	if n["is_operator"] == true {
		return "", false
	} else if word == "extract" || word == "interval" {
		return word, word == "extract"
	} else if written, changed := writtenNames[name]; changed && (word != name || name == "trim") {
		name = written
	}
	return name, name != ""
}
