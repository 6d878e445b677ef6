package planner

import (
	"context"
	"regexp"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect"
	"hudiflight/planner/internal/syntax"
)

// A Dialect is the SQL that a statement is written in.
type Dialect uint8

const (
	// DuckDB is the default.
	DuckDB Dialect = iota
	// Spark gives the answers of Spark 3.5 with ANSI mode off, or an error.
	Spark
)

// ParseDialect reads "duckdb" or "spark", in any letter case.
func ParseDialect(name string) (Dialect, error) {
	for _, d := range []Dialect{DuckDB, Spark} {
		if strings.EqualFold(strings.TrimSpace(name), d.String()) {
			return d, nil
		}
	}
	return DuckDB, fault.Invalid("the dialect is duckdb or spark, not %q", name)
}

// String returns the name that [ParseDialect] reads.
func (d Dialect) String() string {
	if d == Spark {
		return "spark"
	}
	return "duckdb"
}

// MarshalText implements [encoding.TextMarshaler].
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Dialect) UnmarshalText(name []byte) (err error) {
	*d, err = ParseDialect(string(name))
	return err
}

// parse reads a statement that the user wrote, and so is in the request's dialect.
func (r resolver) parse(ctx context.Context, sql string) (q query, _ error) {
	command, err := syntax.ReadCommand(sql, r.dialect == Spark, r.planner.parser.limits)
	if err != nil {
		return query{}, err
	}
	if r.dialect == DuckDB || command.Query == "" {
		q, err = r.parser().parse(ctx, command.Head+command.Query)
	} else if q, err = r.planner.parser.parseSpark(command.Query); err == nil {
		q.spark.head = command.Head
	}
	q.sql = sql
	return q, err
}

var unknownFunction = regexp.MustCompile(`(?:Function with name|the table function) (\w+) (?:does not exist|is not allowed)`)

// pointToSpark replaces an error about an unknown function, if that is one of Spark's.
func (r Request) pointToSpark(err *error) {
	if *err == nil || r.Dialect == Spark {
		return
	}
	found := unknownFunction.FindStringSubmatch((*err).Error())
	if found == nil {
		return
	}
	if inSpark, supported := dialect.HasFunction(found[1]); supported {
		*err = fault.Invalid("%s is a function of Spark, and does not exist here in DuckDB's dialect; to write Spark SQL, change the setting dialect: SET dialect = spark", found[1])
	} else if inSpark {
		*err = fault.Invalid("%s is a function of Spark, which does not exist in DuckDB's dialect and is not supported with the setting dialect = spark either", found[1])
	}
}
