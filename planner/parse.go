package planner

import (
	"context"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/syntax"
)

// A query is a statement, and the values for its holes.
type query struct {
	*syntax.Statement
	// sql is what the user wrote, and parsed the text in DuckDB's dialect that the statement came from.
	sql, parsed string
	// parameters is nil until they are bound. constants are those that the statement's template leaves out.
	parameters, constants []value
	// repeated reports that the statement came from the cache.
	repeated bool
	// spark is set for a query in that dialect until it is resolved. rewritten is set from then on, and for one with views.
	spark     *sparkQuery
	rewritten *rewriting
	// views is set once a query that names declared views is resolved.
	views *viewUses
	// parameterFields describes the parameters of a translation, in which they no longer are any.
	parameterFields []arrow.Field
	// session is set once the query is being bound: see [query.in].
	session duckdb.Session
}

// in returns the query with as much of a session as it depends on, so that sessions which differ
// in nothing else share its place in the plan cache.
func (q query) in(session duckdb.Session) query {
	if q.session = session; !q.UsesClock {
		q.session.Now = time.Time{}
	}
	if !q.UsesNames {
		q.session.Schema, q.session.User, q.session.Claims = "", "", ""
	}
	return q
}

// values returns one for each of the statement's holes.
func (q query) values() []value { return slices.Concat(q.parameters, q.constants) }

// A parser does the steps parse and rewrite.
type parser struct {
	grammar syntax.Grammar
	cache   *cache.Cache
	limits  syntax.Limits
	lex     func(string, syntax.Limits) (*syntax.Text, error)
}

// A templateKey is shared by statements that differ only in the constants that they look up.
type templateKey string

func (p parser) parse(ctx context.Context, sql string) (query, error) {
	text, err := p.lex(sql, p.limits)
	if err != nil {
		return query{}, err
	}
	q, key := query{sql: sql, parsed: sql}, templateKey(text.Template())
	for _, constant := range text.Constants {
		q.constants = append(q.constants, constantValue(constant))
	}
	if cached, ok := cache.Get[*syntax.Statement](p.cache, key); ok && cached.Fits(text) {
		q.Statement, q.repeated = cached, true
		return q, nil
	}
	tree, err := syntax.Parse(ctx, text, p.grammar)
	if err != nil {
		return query{}, err
	}
	if q.Statement, err = syntax.Rewrite(ctx, tree, p.grammar); err != nil {
		return query{}, err
	}
	p.cache.Put(key, q.Statement, int64(4*len(key)))
	return q, nil
}
