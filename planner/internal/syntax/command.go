package syntax

import (
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// A Command is a statement, split by the dialect that each part is in.
type Command struct {
	// Head is in DuckDB's dialect. Query follows it, and is in the statement's own. Either may be empty.
	Head, Query string
}

// ReadCommand spells out the statements about a table that Hudi's users type, such as SHOW PARTITIONS and
// CALL, as calls of table functions. In Spark's dialect it also takes on the other forms of SHOW, DESCRIBE
// and EXPLAIN, so that a translator sees only queries. Any other statement is all Query.
func ReadCommand(sql string, spark bool, limits Limits) (Command, error) {
	if err := limits.checkText(sql); err != nil {
		return Command{}, err
	}
	return (&scanner{sql, spark}).command()
}

func (s *scanner) command() (Command, error) {
	var call string
	var err error
	switch {
	case s.takeBeforeName("SHOW PARTITIONS"):
		call, err = s.showPartitions()
	case s.takeBeforeName("SHOW CREATE TABLE|VIEW"):
		call, err = "hudi_show_create_table("+tableArgument(s.path())+")", s.end("SHOW CREATE TABLE table")
	case s.takeBeforeName("SHOW TBLPROPERTIES"):
		call, err = s.showProperties()
	case s.takeBeforeName("DESCRIBE|DESC EXTENDED|FORMATTED"), s.takeBeforeName("DESCRIBE|DESC TABLE EXTENDED|FORMATTED"):
		call, err = s.describeTable(true)
	case s.take("CALL"):
		call, err = s.call()
	case s.spark:
		return s.sparkCommand()
	default:
		return Command{Query: s.rest}, nil
	}
	return Command{Head: "FROM " + call}, err
}

// tableArgument returns a table's name as a function takes it.
func tableArgument(path []string) string { return sqltext.Text(sqltext.Path(path...)) }

func (s *scanner) showPartitions() (string, error) {
	const usage = "SHOW PARTITIONS table [PARTITION (column = value, ...)]"
	arguments := tableArgument(s.path())
	if s.take("PARTITION (") {
		var pairs []string
		for more := true; more; more = s.take(",") {
			column := s.path()
			if column == nil || !s.take("=") {
				return "", s.misuse(usage)
			}
			value := "NULL"
			if s.take("DATE|TIMESTAMP"); !s.take("NULL") {
				value = sqltext.Text(s.value(",", ")"))
			}
			pairs = append(pairs, sqltext.Text(strings.Join(column, ".")), value)
		}
		if arguments += ", json_object(" + strings.Join(pairs, ", ") + ")"; !s.take(")") {
			return "", s.misuse(usage)
		}
	}
	return "hudi_show_partitions(" + arguments + ")", s.end(usage)
}

func (s *scanner) showProperties() (string, error) {
	const usage = "SHOW TBLPROPERTIES table [('key')]"
	arguments := tableArgument(s.path())
	if s.take("(") {
		if arguments += ", " + sqltext.Text(s.value(")")); !s.take(")") {
			return "", s.misuse(usage)
		}
	}
	return "hudi_show_tblproperties(" + arguments + ")", s.end(usage)
}

func (s *scanner) describeTable(extended bool) (string, error) {
	call, arguments := "hudi_describe(", tableArgument(s.path())
	if s.take("PARTITION (") {
		return "", fault.Unsupported("DESCRIBE of one partition is not supported; hudi_partitions('table') has the size of each")
	} else if column := s.path(); column != nil {
		call, arguments = "hudi_describe_column(", arguments+", "+sqltext.Text(strings.Join(column, "."))
	}
	if extended {
		arguments += ", extended => true"
	}
	return call + arguments + ")", s.end("DESCRIBE [EXTENDED] table [column]")
}

// procedures has the table function of each of Hudi's procedures that flightd has.
var procedures = map[string]string{"show_commits": "hudi_show_commits"}

func (s *scanner) call() (string, error) {
	const usage = "CALL procedure(table => 'name', ...)"
	path := s.path()
	if path == nil {
		return "", s.misuse(usage)
	}
	function, ok := procedures[fold(path[len(path)-1])]
	if !ok {
		return "", fault.Forbidden("the procedure %s is not allowed; flightd only reads, and has %s",
			strings.Join(path, "."), strings.Join(slices.Sorted(maps.Keys(procedures)), ", "))
	} else if !s.take("(") {
		return "", s.misuse(usage)
	}
	var arguments []string
	for more := !s.peek().is(")"); more; more = s.take(",") {
		name := ""
		if ahead := *s; ahead.next().isName() && ahead.take("= >") {
			name, *s = sqltext.Name(s.peek().unquoted())+" => ", ahead
		}
		arguments = append(arguments, name+sqltext.Text(s.value(",", ")")))
	}
	if !s.take(")") {
		return "", s.misuse(usage)
	}
	return function + "(" + strings.Join(arguments, ", ") + ")", s.end(usage)
}
