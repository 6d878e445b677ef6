package syntax

import (
	"slices"
	"strings"
)

// A table is replaced by a subquery, which has neither a name nor a schema. So a table that has
// no alias is given one, and the columns that are qualified with its schema are made to use that.

// aliases has, by their folded names, the schemas of the tables that have no alias. "" is for a bare name.
type aliases map[string][]string

func implicitAliases(references []node) aliases {
	found := aliases{}
	for _, n := range references {
		if path := n.tablePath(); len(path) > 0 && n.text("alias") == "" {
			schema, name := lastTwo(path)
			if !slices.Contains(found[name], schema) {
				found[name] = append(found[name], schema)
			}
		}
	}
	return found
}

func lastTwo(path []string) (schema, name string) {
	if len(path) > 1 {
		schema = fold(path[len(path)-2])
	}
	if schema == "default" {
		schema = "main"
	}
	return schema, fold(path[len(path)-1])
}

// of returns a table's own name, or "schema.name" if a table of another schema has that name too.
func (a aliases) of(reference Reference) string {
	if reference.Function != "" {
		return reference.Function
	}
	schema, name := lastTwo(reference.Path)
	if schemas := slices.DeleteFunc(slices.Clone(a[name]), func(s string) bool { return s == "" }); schema != "" && len(schemas) > 1 {
		return schema + "." + name
	}
	return reference.Path[len(reference.Path)-1]
}

// requalify turns [catalog.]schema.table.column into alias.column.
func (a aliases) requalify(column node) {
	path := column.names("column_names")
	if _, isTable := a[fold(path[0])]; isTable && !strings.EqualFold(path[0], path[1]) {
		return // It is table.column.field.
	}
	for qualifiers := min(3, len(path)-1); qualifiers >= 2; qualifiers-- {
		schema, name := lastTwo(path[:qualifiers])
		bare := slices.Contains(a[name], "") || slices.Contains(a[name], "hudi")
		if slices.Contains(a[name], schema) || bare && (schema == "main" || fold(path[0]) == "hudi") {
			column["column_names"] = append(namePath(a.of(Reference{Path: path[:qualifiers]})), namePath(path[qualifiers:]...)...)
			return
		}
	}
}
