package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pgcatalog"
	"hudiflight/planner/internal/syntax"
)

// forPostgres returns the resolver of a request that may be from a client of PostgreSQL.
func (r resolver) forPostgres(request Request) resolver {
	if !request.Postgres {
		return r
	}
	if r.dialect == Spark && syntax.NamesPostgresCatalog(request.SQL) {
		r.dialect = DuckDB // The client's tool wrote it, and not its user.
	}
	r.names.hasPublic = true
	r.postgres = &pgcatalog.Catalog{
		User: cmp.Or(request.User, "anonymous"), Schema: r.names.schema, Settings: request.Settings, ProcessID: request.ProcessID,
		Tables: func(ctx context.Context) ([]*catalog.Table, error) {
			tables, err := r.names.tables.Tables(ctx)
			return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !t.AllowedBy(r.names.allowed) }), err
		},
		Columns:    r.columns,
		Definition: func(ctx context.Context, view *catalog.Table) string { return r.describeView(ctx, view).SQL },
	}
	return r
}

// parser returns the one for what the user wrote.
func (r resolver) parser() parser {
	p := r.planner.parser
	if r.postgres != nil {
		p.lex = lexPostgres
	}
	return p
}

func lexPostgres(sql string, limits syntax.Limits) (*syntax.Text, error) {
	return syntax.LexPostgres(sql, limits, pgcatalog.IsEmpty)
}

// inDefaultSchema adds main.t to the readings of public.t, after them.
func inDefaultSchema(names []catalog.Name) []catalog.Name {
	for _, name := range names {
		if strings.EqualFold(name.Schema, pgcatalog.PublicSchema) {
			names = append(names, catalog.Name{Schema: catalog.DefaultSchema, Table: name.Table})
		}
	}
	return names
}

// answerQuestions gives a query a constant for each of its questions about the session or the catalog.
func (r resolver) answerQuestions(ctx context.Context, q query) (query, error) {
	for _, question := range q.Questions {
		answer, err := r.postgres.Answer(ctx, question.Function, q.argumentsOf(question))
		if err != nil {
			return q, err
		}
		q.constants = append(slices.Clip(q.constants), value{SQL: answer})
	}
	return q, nil
}

// argumentsOf returns nil if one is a parameter that is null, or has no value yet.
func (q query) argumentsOf(question syntax.Question) (arguments []string) {
	for _, given := range question.Arguments {
		switch {
		case given.Parameter < 0:
			arguments = append(arguments, given.Text)
		case given.Parameter >= len(q.parameters):
			return nil
		case !q.parameters[given.Parameter].key.IsNull():
			arguments = append(arguments, fmt.Sprint(q.parameters[given.Parameter].key.Any()))
		case strings.Contains(q.parameters[given.Parameter].SQL, "NULL"):
			return nil
		default:
			arguments = append(arguments, q.parameters[given.Parameter].SQL)
		}
	}
	return arguments
}

// errPostgresTicket keeps a statement from being resumed with another meaning, and without its connection's settings.
var errPostgresTicket = fault.Unsupported("a query from a client of PostgreSQL cannot be split into tickets; use Flight")
