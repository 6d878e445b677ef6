package planner

import (
	"context"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// A spelledQuery is a statement with some SQL for each value, and the schemas of its sources.
// DuckDB's binding depends on nothing else but the session, so the plan cache is keyed by it.
type spelledQuery struct {
	statement *syntax.Statement
	values    []string
	schemas   []*arrow.Schema
	key       bindingKey
}

type (
	bindingKey     struct{ sql, schemas string }
	descriptionKey bindingKey
	logicalKey     bindingKey
)

func spellQuery(q query, sources []source.Source, values []string) spelledQuery {
	s, inputs := spelledQuery{statement: q.Statement, values: values}, make([]string, len(sources))
	var fingerprints strings.Builder
	for i, each := range sources {
		inputs[i], s.schemas = duckdb.InputSQL(i), append(s.schemas, each.Schema())
		fingerprints.WriteString(each.Schema().Fingerprint())
	}
	s.key = bindingKey{q.Explain + q.SQL(inputs, values), fingerprints.String()}
	return s
}

func (s spelledQuery) bytes() int64 { return int64(4 * (len(s.key.sql) + len(s.key.schemas))) }

func (s spelledQuery) inEngine() duckdb.Query {
	query := duckdb.Query{SQL: s.key.sql}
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
				fields[i].Name = duckdb.HideInputs(fields[i].Name)
			}
			described.Result = arrow.NewSchema(fields, nil)
		}
		return described, s.bytes(), err
	})
}

// logicalPlan returns nil for a query that DuckDB can run but not serialise.
func (b binder) logicalPlan(ctx context.Context, s spelledQuery, session duckdb.Session) (*pushdown.Logical, error) {
	build := func() (*pushdown.Logical, int64, error) {
		text, names, err := b.engine.Plan(ctx, s.schemas, session, func(names []string) string {
			tables := make([]string, len(names))
			for i, name := range names {
				tables[i] = pushdown.Table(name)
			}
			return s.statement.SQL(tables, s.values)
		})
		var plan *pushdown.Logical
		if err == nil {
			plan, err = pushdown.Parse(text, names, s.schemas)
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
	if s.statement.UsesSession { // Its filters hold the time.
		plan, _, err := build()
		return plan, err
	}
	return cache.Load(ctx, b.cache, logicalKey(s.key), build)
}
