// Package policy turns a user's row filters, hidden columns and masks into a [Guard] for one state of a table.
//
// A guard stands between the reader and the user's query. It is never spliced into that query, where DuckDB
// could evaluate the user's expressions on a hidden row, and quote its value in an error. The reader applies a
// row filter that is exact, and a [Screen] does the rest, in a query of its own.
package policy

import (
	"context"
	"fmt"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/cache"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/syntax"
	"hudiflight/table"
)

// A Compiler makes guards, and keeps them in the plan cache.
type Compiler struct {
	Engine *duckdb.Engine
	Cache  *cache.Cache
	Limits syntax.Limits
}

// A Subject is a state of a table, as far as policies depend on it.
type Subject struct {
	table.Description
	// Renamed has, for a past state, the present names of the columns that have others now. A dropped one has "".
	Renamed map[string]string
}

type guardKey struct {
	policies, schema, layout string
	user                     string
	claims                   duckdb.Claims
}

// Compile returns the guard that shows what any one of some policies does. Its error
// says why one does not fit. That may name hidden columns, and so is not for the user.
func (c Compiler) Compile(ctx context.Context, policies []catalog.Policy, subject Subject, session duckdb.Session) (*Guard, error) {
	key := guardKey{
		policies: fmt.Sprintf("%q", policies), schema: subject.Schema.Fingerprint(), user: session.User, claims: session.Claims,
		layout: fmt.Sprintf("%q %q %q %q", subject.Config.KeyGenerator(), subject.Config.KeyFields, subject.PartitionColumns, subject.Renamed),
	}
	// The user chooses the session's time zone and schema, so those must have no say.
	now := session.Now
	session = duckdb.Session{User: session.User, Claims: session.Claims}
	guard, err := cache.Load(ctx, c.Cache, key, func() (*Guard, int64, error) {
		guard, err := (&builder{Compiler: c, subject: subject, session: session}).build(ctx, policies)
		return guard, int64(8 * (len(key.policies) + len(key.schema) + len(key.claims))), err
	})
	if err != nil || !guard.usesClock {
		return guard, err
	}
	return guard.at(ctx, now)
}

// at returns the guard with a fixed now().
func (g Guard) at(ctx context.Context, now time.Time) (*Guard, error) {
	g.session.Now = now
	return &g, g.pushDown(ctx)
}
