package syntax

import (
	"strings"

	"hudiflight/internal/sqltext"
)

// showTables gives each name as a query would have to spell it.
var showTables = `SELECT CASE table_schema WHEN 'main' THEN '' ELSE ` + sqltext.PathExpression("table_schema") + ` || '.' END || ` +
	sqltext.PathExpression("table_name") + ` AS name, table_schema, table_name FROM information_schema.tables ORDER BY table_schema, table_name`

const (
	showAllTables = `SELECT table_catalog AS "database", table_schema AS "schema", table_name AS name,
			list(column_name ORDER BY ordinal_position) FILTER (column_name IS NOT NULL) AS column_names,
			list(data_type ORDER BY ordinal_position) FILTER (column_name IS NOT NULL) AS column_types, bool_or(table_type = 'LOCAL TEMPORARY') AS "temporary"
		FROM information_schema.tables LEFT JOIN information_schema.columns USING (table_catalog, table_schema, table_name)
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`
	showDatabases = `SELECT DISTINCT catalog_name AS database_name FROM information_schema.schemata`
	showSchemas   = `SELECT catalog_name AS database_name, schema_name, lower(schema_name) = lower(current_schema()) AS "current" FROM information_schema.schemata ORDER BY 2`
)

// expandShorthands spells out what DuckDB's parser lacks, or would answer from DuckDB's own
// catalog: SHOW, Spark's forms of DESCRIBE, names in backticks, and the schema default.
func expandShorthands(ts tokens) tokens {
	expanded := make(tokens, 0, len(ts))
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if t.kind == quotedName && t.text[0] == '`' && strings.Count(t.text, "`")%2 == 0 {
			t.text, t.gap = sqltext.Name(t.unquoted()), t.gap+" "
		} else if t.is("DEFAULT") && ts.at(i+1).is(".") {
			t.kind, t.text, t.gap = quotedName, sqltext.Name(t.text), t.gap+" "
		} else if t.is("SHOW", "DESCRIBE", "DESC", "SUMMARIZE") && (i == 0 || ts[i-1].is("(")) {
			query, used := catalogQuery(ts, i)
			expanded, i = append(expanded, lex(t.gap+query)...), i+used-1
			continue
		}
		expanded = append(expanded, t)
	}
	return expanded
}

// showTablesIn takes the lower-case name of a schema, or that of the whole catalog.
func showTablesIn(schema string) string {
	query := "SELECT " + sqltext.PathExpression("table_name") + " AS name FROM information_schema.tables"
	if schema == "default" {
		query += " WHERE table_schema IN ('main', 'default')"
	} else if database, inWarehouse := strings.CutSuffix(schema, ".db"); inWarehouse {
		query += " WHERE lower(table_schema) IN (" + sqltext.Text(schema) + ", " + sqltext.Text(database) + ")"
	} else if schema != "hudi" {
		query += " WHERE lower(table_schema) = " + sqltext.Text(schema)
	}
	return query + " ORDER BY table_name"
}

// catalogQuery returns the query for the SHOW, DESCRIBE or SUMMARIZE at i, and how many tokens it replaces.
func catalogQuery(ts tokens, i int) (query string, used int) {
	endsAt := func(j int) bool { return ts.at(j).kind == endOfText || ts.at(j).is(";", ")") }
	first, second := ts.at(i+1), ts.at(i+2)
	switch {
	case ts[i].is("SUMMARIZE"):
	case endsAt(i + 1):
		return showAllTables, 1
	case first.is("ALL") && endsAt(i+2):
		return showAllTables, 2
	case first.is("ALL") && second.is("TABLES"):
		return showAllTables, 3
	case first.is("TABLES") && endsAt(i+2):
		return showTables, 2
	case ts[i].is("SHOW") && first.is("VIEWS") && endsAt(i+2):
		return strings.Replace(showTables, " ORDER BY", " WHERE table_type = 'VIEW' ORDER BY", 1), 2
	case first.is("TABLES") && second.is("FROM", "IN") && ts.at(i+3).isName():
		end := ts.pathEnd(i + 3)
		return showTablesIn(strings.ToLower(ts[end-1].unquoted())), end - i
	case first.is("DATABASES", "CATALOGS") && endsAt(i+2):
		return showDatabases, 2
	case first.is("SCHEMAS") && endsAt(i+2):
		return showSchemas, 2
	case first.is("COLUMNS") && second.is("FROM", "IN"):
		return "DESCRIBE FROM", 3
	}
	verb := "DESCRIBE"
	if ts[i].is("SUMMARIZE") {
		verb = "SUMMARIZE"
	}
	if first.is("TABLE") {
		return verb + " FROM", 2
	} else if first.is("SELECT", "FROM", "WITH") || !first.isName() && first.kind != plainString {
		return verb, 1
	} else if end := ts.pathEnd(i + 1); endsAt(end) || ts.at(end).is("AT", "FOR", "TIMESTAMP", "VERSION") || strings.HasPrefix(fold(first.text), FunctionPrefix) {
		return verb + " FROM", 1
	}
	return verb, 1
}
