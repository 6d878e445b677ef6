package shell

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	greeting = `End a statement with a semicolon. \dt lists the tables, help tells more, and Ctrl-D leaves.`

	help = `A statement runs once it ends in a semicolon. These commands need none:

  \dt [PATTERN], .tables   List the tables and views, such as \dt sales.*
  \dv [PATTERN]            List the views
  \dn, .databases          List the schemas
  \d TABLE, .schema TABLE  List a table's columns
  \c SCHEMA                Look for tables in that schema first
  \all                     Run the last query again, and show all of its rows
  \?, help                 Show this
  \q, exit                 Leave

Tab completes names, Ctrl-R searches the history, and Ctrl-C cancels.`
)

// A command is a line that needs no semicolon, as in psql and in DuckDB's shell. One field is set.
type command struct {
	// sql answers it, in either dialect.
	sql                   string
	help, quit, repeatAll bool
	err                   error
}

// readCommand returns false for a line of SQL. Within a statement only a backslash starts
// a command, since a line of SQL may begin with a dot, or be a column called help.
func readCommand(line string, inStatement bool) (command, bool) {
	words := strings.Fields(strings.TrimRight(line, "; \t"))
	if len(words) == 0 || inStatement && words[0][0] != '\\' {
		return command{}, false
	}
	argument := strings.TrimSpace(strings.TrimPrefix(strings.Trim(line, "; \t"), words[0]))
	name := strings.ToLower(strings.TrimSuffix(words[0], "+"))
	switch name {
	case "help", "?", `\?`, `\h`, `\help`, ".help", ".h", ".?":
		return command{help: true}, true
	case "exit", "quit", "q", `\q`, `\quit`, `\exit`, ".q", ".quit", ".exit":
		return command{quit: true}, true
	case `\all`, ".all":
		return command{repeatAll: true}, true
	case `\d`, ".schema", ".describe":
		if argument != "" && !strings.ContainsAny(argument, "*%") {
			return command{sql: "DESCRIBE " + argument}, true
		}
		return command{sql: listTables(argument, "true")}, true
	case `\dt`, ".tables", ".table":
		return command{sql: listTables(argument, "true")}, true
	case `\dv`:
		return command{sql: listTables(argument, "table_type = 'VIEW'")}, true
	case `\dn`, `\l`, ".schemas", ".databases":
		return command{sql: "SELECT schema_name FROM information_schema.schemata ORDER BY 1"}, true
	case `\c`, `\connect`, `\u`:
		return command{sql: "USE " + cmp.Or(argument, "main")}, true
	}
	return command{err: fmt.Errorf("there is no command %s; help lists those there are", words[0])}, strings.ContainsAny(name[:min(len(name), 1)], `\.`)
}

// listTables returns the query for the tables that match a pattern, with or without their schema.
func listTables(pattern, condition string) string {
	like := strings.Map(func(r rune) rune {
		switch r {
		case '*', '%':
			return '%'
		case '"', '`', '\'':
			return -1
		case '?', '\\': // The dialects disagree on what a backslash in a string means.
			return '_'
		}
		return r
	}, strings.ToLower(cmp.Or(pattern, "*")))
	return fmt.Sprintf("SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE %s"+
		" AND (lower(table_name) LIKE '%s' OR lower(table_schema || '.' || table_name) LIKE '%[2]s') ORDER BY 1, 2", condition, like)
}
