package planner

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/tablefunc"
	"hudiflight/table"
)

// Columns is [Planner.ColumnsFor] for a user without policies.
func (p *Planner) Columns(ctx context.Context, tables []*catalog.Table, allowed func(catalog.Name) bool) ([]*arrow.Schema, error) {
	return p.ColumnsFor(ctx, tables, Request{Allowed: allowed})
}

// ColumnsFor returns the columns of each table or view, as the user of a request sees them, for a client that lists
// them. One that cannot be read gets nil and a line in the log, so that it does not hide the others.
func (p *Planner) ColumnsFor(ctx context.Context, tables []*catalog.Table, asker Request) ([]*arrow.Schema, error) {
	r, err := p.newResolver(asker, time.Now())
	if err != nil {
		return nil, err
	}
	return r.columns(ctx, tables)
}

// DescribeTables is [catalog.Describe] under the policies of a request's user. A table that they close gets nil,
// and one whose key they conceal has no key fields.
func (p *Planner) DescribeTables(ctx context.Context, tables []*catalog.Table, asker Request) ([]*table.Description, error) {
	r, err := p.newResolver(asker, time.Now())
	if err != nil {
		return nil, err
	}
	return r.describeTables(ctx, tables)
}

// listing returns the tables that the user sees.
func (r resolver) listing() tablefunc.Listing {
	return tablefunc.Listing{
		Catalog: r.names.tables, Allowed: r.names.allowed, Columns: r.columns, Describe: r.describeTables, ViewOf: r.describeView, Temporary: r.temporary.listed,
	}
}

func (r resolver) columns(ctx context.Context, tables []*catalog.Table) ([]*arrow.Schema, error) {
	descriptions, err := r.describeTables(ctx, tables)
	if err != nil {
		return nil, err
	}
	schemas := make([]*arrow.Schema, len(tables))
	for i, t := range tables {
		if descriptions[i] != nil {
			schemas[i] = catalog.DescribedColumns(descriptions[i])
		} else if t.View != nil {
			request := Request{SQL: "FROM " + sqltext.Path(t.Name.Schema, t.Name.Table), Allowed: r.names.allowed, Policies: r.policies, Estimate: true}
			if schemas[i], _, err = r.planner.Describe(ctx, request); ctx.Err() != nil {
				return nil, ctx.Err()
			} else if err != nil {
				r.planner.shared.Log.Debug("a view is listed without its columns", "view", t.Name.String(), "error", err)
			}
		}
	}
	return schemas, nil
}

func (r resolver) describeTables(ctx context.Context, tables []*catalog.Table) ([]*table.Description, error) {
	descriptions, err := catalog.Describe(ctx, tables)
	if err != nil {
		return nil, err
	}
	for i, all := range descriptions {
		if descriptions[i] = nil; all == nil {
			continue
		} else if guard, err := r.guard(ctx, tables[i], policy.Subject{Description: *all}); err == nil {
			descriptions[i] = guard.Describe(all)
		}
	}
	return descriptions, ctx.Err()
}
