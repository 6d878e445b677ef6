package syntax

import (
	"fmt"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// What SHOW lists in Spark's dialect. Spark calls the schema main default.
const (
	sparkSchemas       = `SELECT CASE schema_name WHEN 'main' THEN 'default' ELSE schema_name END AS namespace FROM information_schema.schemata`
	sparkCurrentSchema = `SELECT current_catalog() AS "catalog", CASE current_schema() WHEN 'main' THEN 'default' ELSE current_schema() END AS namespace`
	sparkTables        = `SELECT CASE table_schema WHEN 'main' THEN 'default' ELSE table_schema END AS namespace, table_name AS %[1]s, false AS isTemporary
		FROM information_schema.tables WHERE lower(table_schema) = lower(%[2]s) AND table_type <> 'LOCAL TEMPORARY' AND %[3]s
		UNION ALL SELECT '', table_name, true FROM information_schema.tables WHERE table_schema = 'temp' AND table_type = 'LOCAL TEMPORARY' AND %[3]s
		UNION ALL SELECT NULL, error('there is no schema ' || %[2]s || '; SHOW DATABASES lists those in which you can read a table'), NULL
		WHERE NOT EXISTS (FROM information_schema.schemata WHERE lower(schema_name) = lower(%[2]s))`
)

// sparkCommand reads the forms of SHOW, DESCRIBE, SUMMARIZE and EXPLAIN that DuckDB's dialect has too.
// Those that Spark has give Spark's columns.
func (s *scanner) sparkCommand() (command Command, err error) {
	switch whole := s.rest; {
	case s.take("SHOW ALL"):
		command.Head = whole
	case s.take("SHOW"):
		command.Head, err = s.sparkShow()
	case s.take("DESCRIBE|DESC"):
		command.Head, err = s.sparkDescribe()
	case s.take("SUMMARIZE"):
		command = Command{"SUMMARIZE ", s.queryOrTable()}
	case s.take("EXPLAIN"):
		return s.sparkExplain()
	default:
		command.Query = whole
	}
	return command, err
}

func (s *scanner) sparkExplain() (Command, error) {
	var options tokens
	for ahead := *s; len(options) < 16 && !ahead.atEnd(); {
		options = append(options, ahead.next())
		options[len(options)-1].gap = " "
	}
	head := append(lex("EXPLAIN"), options...)
	head = head[:explainPrefix(head)]
	for range head[1:] {
		s.next()
	}
	s.take("EXTENDED|FORMATTED|COST|CODEGEN") // There is one kind of plan, which is DuckDB's.
	if s.atEnd() || s.peek().is("EXPLAIN") {
		return Command{}, s.misuse("EXPLAIN query")
	}
	explain, _ := head.join()
	command, err := s.command()
	command.Head = explain + " " + command.Head
	return command, err
}

// queryOrTable returns the rest of the statement as a query.
func (s *scanner) queryOrTable() string {
	if s.take("TABLE") || !s.atQuery() {
		return "SELECT * FROM " + s.rest
	}
	return s.rest
}

func (s *scanner) atQuery() bool { return s.peek().is("SELECT", "WITH", "VALUES", "FROM", "(") }

func (s *scanner) sparkDescribe() (string, error) {
	if ahead := *s; ahead.take("QUERY") && !ahead.atEnd() && !ahead.peek().is(".") {
		*s = ahead
	} else if ahead = *s; ahead.takeBeforeName("DATABASE|SCHEMA|NAMESPACE|FUNCTION") {
		return "", fault.Unsupported("DESCRIBE %s is not supported", strings.ToUpper(s.peek().text))
	} else if ahead.takeBeforeName("TABLE"); !ahead.atQuery() {
		table := ahead
		path := ahead.path()
		// A function, a table at an earlier time and a view of information_schema are described as queries.
		if schema := len(path) - 2; path != nil && (schema < 0 || fold(path[schema]) != "information_schema") &&
			!ahead.take("(") && !ahead.take("FOR") && !ahead.take("TIMESTAMP|VERSION AS") {
			call, err := table.describeTable(false)
			return "FROM " + call, err
		}
	}
	if s.atEnd() {
		return "", s.misuse("DESCRIBE table, or DESCRIBE query")
	}
	return "FROM hudi_describe_query(" + sqltext.Text(s.queryOrTable()) + ")", nil
}

func (s *scanner) sparkShow() (string, error) {
	switch {
	case s.take("TABLES"):
		return s.listing(fmt.Sprintf(sparkTables, "tableName", s.schema(), "true"), "tableName", "SHOW TABLES [IN database] [LIKE 'pattern']")
	case s.take("VIEWS"):
		return s.listing(fmt.Sprintf(sparkTables, "viewName", s.schema(), "table_type = 'VIEW'"), "viewName", "SHOW VIEWS [IN database] [LIKE 'pattern']")
	case s.take("DATABASES|SCHEMAS|NAMESPACES"):
		return s.listing(sparkSchemas, "namespace", "SHOW DATABASES [LIKE 'pattern']")
	case s.take("CATALOGS"):
		return s.listing(`SELECT current_catalog() AS "catalog"`, `"catalog"`, "SHOW CATALOGS [LIKE 'pattern']")
	case s.take("CURRENT SCHEMA|NAMESPACE|DATABASE"):
		return sparkCurrentSchema, s.end("SHOW CURRENT SCHEMA")
	case s.takeBeforeName("COLUMNS FROM|IN"):
		path := s.path()
		if s.takeBeforeName("FROM|IN") {
			path = append(s.path(), path[len(path)-1])
		}
		return "FROM hudi_show_columns(" + tableArgument(path) + ")", s.end("SHOW COLUMNS IN table [IN database]")
	}
	return "", fault.Unsupported("this form of SHOW is not supported; flightd shows TABLES, VIEWS, DATABASES, CATALOGS, COLUMNS, PARTITIONS, TBLPROPERTIES and CREATE TABLE")
}

// schema takes "IN database", if that comes next, and returns an expression for the schema that is meant.
func (s *scanner) schema() string {
	if !s.takeBeforeName("FROM|IN") {
		return "current_schema()"
	}
	path := s.path()
	if name := path[len(path)-1]; fold(name) != "default" {
		return sqltext.Text(name)
	}
	return "'main'"
}

// listing sorts a query by a column, which must match the pattern that ends the statement, if one does.
// Spark's patterns are regular expressions in which * stands for any text.
func (s *scanner) listing(query, column, usage string) (string, error) {
	query = "FROM (" + query + ")"
	like := s.take("LIKE")
	if pattern, ok := s.text(); ok {
		query += " WHERE regexp_full_match(" + column + ", " + sqltext.Text(strings.ReplaceAll(strings.TrimSpace(pattern), "*", ".*")) + ", 'i')"
	} else if like {
		return "", s.misuse(usage)
	}
	return query + " ORDER BY " + column, s.end(usage)
}
