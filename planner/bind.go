package planner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/engine"
	"hudiflight/internal/pushdown"
	"hudiflight/internal/syntax"
)

// A bindingKey is all that binding depends on, the session aside.
type bindingKey struct{ sql, schemas string }

type (
	descriptionKey bindingKey
	logicalKey     bindingKey
)

// engineQuery returns the query as DuckDB runs it, with feeds that are yet to be connected.
func engineQuery(statement *syntax.Statement, relations []relation, values []string) (engine.Query, bindingKey) {
	var query engine.Query
	var schemas strings.Builder
	names := make([]string, len(relations))
	for i, each := range relations {
		names[i], query.Feeds = engine.FeedSQL(i), append(query.Feeds, engine.Feed{Schema: each.schema()})
		schemas.WriteString(each.schema().Fingerprint())
	}
	query.SQL = statement.Explain + statement.SQL(names, values)
	return query, bindingKey{query.SQL, schemas.String()}
}

func (k bindingKey) bytes() int64 { return int64(4 * (len(k.sql) + len(k.schemas))) }

func (p *Planner) describe(ctx context.Context, statement *syntax.Statement, relations []relation, values []string) (engine.Description, error) {
	query, key := engineQuery(statement, relations, values)
	return cache.Load(ctx, p.plans, descriptionKey(key), func() (engine.Description, int64, error) {
		described, err := p.engine.Describe(ctx, query)
		if described.Result != nil {
			fields := described.Result.Fields()
			for i := range fields {
				fields[i].Name = engine.HideFeeds(fields[i].Name)
			}
			described.Result = arrow.NewSchema(fields, nil)
		}
		return described, key.bytes(), err
	})
}

// logicalPlan returns nil for a query that DuckDB can run but not serialise.
func (p *Planner) logicalPlan(ctx context.Context, statement *syntax.Statement, relations []relation, values []string, session engine.Session) (*pushdown.Logical, error) {
	_, key := engineQuery(statement, relations, values)
	build := func() (*pushdown.Logical, int64, error) {
		schemas := make([]*arrow.Schema, len(relations))
		for i, each := range relations {
			schemas[i] = each.schema()
		}
		text, names, err := p.engine.Plan(ctx, schemas, session, func(names []string) string {
			tables := make([]string, len(names))
			for i, name := range names {
				tables[i] = pushdown.Table(name)
			}
			return statement.SQL(tables, values)
		})
		var plan *pushdown.Logical
		if err == nil {
			plan, err = pushdown.Parse(text, names, schemas)
		}
		if err != nil && ctx.Err() == nil {
			if len(values) > 0 {
				err = errors.New("withheld, since it may quote a parameter")
			}
			p.options.Log.Debug("a query runs unpruned", "reason", err)
			err = nil
		}
		return plan, key.bytes() + int64(2*len(text)), err
	}
	if statement.UsesSession {
		plan, _, err := build()
		return plan, err
	}
	return cache.Load(ctx, p.plans, logicalKey(key), build)
}

// bind finds the plan's schema and each scan's filter, given some spelling of its parameters.
func (p *Plan) bind(ctx context.Context, statement *syntax.Statement, spelled []string, values map[string]filter.Value) error {
	described, err := p.from.describe(ctx, statement, p.relations, spelled)
	if err != nil {
		return err
	}
	p.schema, p.pushed = described.Result, &pushdown.Plan{Scans: make([]pushdown.Scan, len(p.relations)), Joins: len(p.relations) > 1}
	if len(p.relations) == 0 || p.schema == nil {
		return nil
	}
	logical, err := p.from.logicalPlan(ctx, statement, p.relations, spelled, p.query.Session)
	if logical == nil {
		return err
	}
	if p.pushed = logical.Read(values); statement.Explain != "" {
		p.pushed.RowWise = false
	} else if p.pushed.Direct != nil && readsDirectly(p.relations[p.pushed.Only], p.pushed, p.schema) {
		p.direct = p.pushed.Direct
	}
	return nil
}

// readsDirectly reports whether a relation can answer a plain query without DuckDB.
func readsDirectly(from relation, pushed *pushdown.Plan, result *arrow.Schema) bool {
	if _, filters := from.(*tableScan); !filters && pushed.Scans[pushed.Only].Filter != nil {
		return false
	}
	return slices.EqualFunc(pushed.Direct.Columns, result.Fields(), func(column int, field arrow.Field) bool {
		return arrow.TypeEqual(from.schema().Field(column).Type, field.Type)
	})
}
