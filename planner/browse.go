package planner

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/sqltext"
)

// Columns returns the columns of each table or view, for a client that lists them. One that cannot be read gets nil
// and a line in the log, so that it does not hide the others. A view is read with the rights of allowed, as in [Request].
func (p *Planner) Columns(ctx context.Context, tables []*catalog.Table, allowed func(catalog.Name) bool) ([]*arrow.Schema, error) {
	descriptions, err := catalog.Describe(ctx, tables)
	if err != nil {
		return nil, err
	}
	schemas := make([]*arrow.Schema, len(tables))
	for i, t := range tables {
		if descriptions[i] != nil {
			schemas[i] = catalog.DescribedColumns(descriptions[i])
		} else if t.View != nil {
			request := Request{SQL: "FROM " + sqltext.Path(t.Name.Schema, t.Name.Table), Allowed: allowed, Estimate: true}
			if schemas[i], _, err = p.Describe(ctx, request); ctx.Err() != nil {
				return nil, ctx.Err()
			} else if err != nil {
				p.shared.Log.Debug("a view is listed without its columns", "view", t.Name.String(), "error", err)
			}
		}
	}
	return schemas, nil
}
