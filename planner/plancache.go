package planner

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// A spelledQuery is a statement with some SQL for each value, the schemas of its sources, and its session.
// DuckDB's binding depends on nothing else, so the plan cache is keyed by it.
type spelledQuery struct {
	statement *syntax.Statement
	values    []string
	schemas   []*arrow.Schema
	session   duckdb.Session
	key       bindingKey
}

type (
	bindingKey struct {
		sql, schemas string
		session      duckdb.Session // without the time, on which no type depends
	}
	descriptionKey bindingKey
	logicalKey     bindingKey
)

func spellQuery(q query, sources []source.Source, values []string) spelledQuery {
	s, inputs := spelledQuery{statement: q.Statement, values: values, session: q.session}, make([]string, len(sources))
	if q.views != nil {
		s.statement = q.views.planned // The key's SQL decides it.
	}
	var fingerprints strings.Builder
	for i, each := range sources {
		inputs[i], s.schemas = duckdb.InputSQL(i), append(s.schemas, each.Schema())
		fingerprints.WriteString(columnar.Fingerprint(each.Schema()))
	}
	s.key = bindingKey{q.Explain + q.SQL(inputs, values), fingerprints.String(), q.session}
	s.key.session.Now = time.Time{}
	return s
}

func (s spelledQuery) bytes() int64 { return int64(4 * (len(s.key.sql) + len(s.key.schemas))) }

func (s spelledQuery) inEngine() duckdb.Query {
	query := duckdb.Query{SQL: s.key.sql, Session: s.key.session}
	for _, schema := range s.schemas {
		query.Inputs = append(query.Inputs, duckdb.Input{Schema: schema})
	}
	return query
}

// describe returns the types of a query's result and placeholders.
func (b binder) describe(ctx context.Context, s spelledQuery) (duckdb.Description, error) {
	return cache.Load(ctx, b.cache, descriptionKey(s.key), func() (duckdb.Description, int64, error) {
		described, err := b.engine.Describe(ctx, s.inEngine())
		if described.Result != nil {
			fields := described.Result.Fields()
			for i := range fields {
				fields[i].Name = syntax.HideViews(duckdb.HideInputs(fields[i].Name))
			}
			described.Result = arrow.NewSchema(fields, nil)
		}
		return described, s.bytes(), err
	})
}

// logicalPlan returns nil for a query that DuckDB can run but not serialise.
func (b binder) logicalPlan(ctx context.Context, s spelledQuery) (*pushdown.Logical, error) {
	build := func() (*pushdown.Logical, int64, error) {
		text, names, err := b.engine.Plan(ctx, s.schemas, s.session, func(names []string) string {
			tables := make([]string, len(names))
			for i, name := range names {
				tables[i] = pushdown.Table(name)
			}
			return s.statement.SQL(tables, s.values)
		})
		var plan *pushdown.Logical
		if err == nil {
			plan, err = pushdown.Parse(text, names, s.schemas, s.session.TimeZone == "")
		}
		if err != nil && ctx.Err() == nil {
			if len(s.values) > 0 {
				err = errors.New("withheld, since it may quote a parameter")
			}
			b.log.Debug("a query runs unpruned", "reason", err)
			err = nil
		}
		return plan, s.bytes() + int64(2*len(text)), err
	}
	if s.statement.UsesClock { // Its filters hold the time.
		plan, _, err := build()
		return plan, err
	}
	return cache.Load(ctx, b.cache, logicalKey(s.key), build)
}
