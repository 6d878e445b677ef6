package planner

import (
	"context"
	"slices"
	"strings"

	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pgcatalog"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
)

// narrowCatalog keeps a query of pg_catalog from opening the tables whose columns it cannot use. Clients
// name a table in pg_class and join that to pg_attribute, so the cheaper relations are read ahead for their values.
// As with a run-time filter, whatever fails here narrows nothing.
func (r resolver) narrowCatalog(ctx context.Context, sources []source.Source, specs []source.ScanSpec) error {
	if r.postgres == nil {
		return nil
	}
	n := catalogNarrower{resolver: r, sources: sources, specs: specs, linked: map[int]bool{}}
	for i, each := range sources {
		relation, ok := each.(*pgcatalog.Relation)
		if !ok {
			continue
		} else if keys, opened, err := relation.Opened(ctx, specs[i]); err != nil {
			return err
		} else if opened > 1 {
			n.applyLinks(ctx, i)
			specs[i].Excluded = n.failingTables(ctx, keys, specs[i].Conditions)
		}
	}
	return context.Cause(ctx)
}

type catalogNarrower struct {
	resolver
	sources []source.Source
	specs   []source.ScanSpec
	// linked has the references whose links have been applied.
	linked map[int]bool
}

func (n catalogNarrower) applyLinks(ctx context.Context, reference int) {
	if n.linked[reference] {
		return
	}
	n.linked[reference] = true
	spec, target := &n.specs[reference], n.sources[reference].(*pgcatalog.Relation)
	for _, link := range spec.Links {
		values, known := pushdown.Values{}, link.Equates() && pgcatalog.TellsTablesApart(link.Column())
		for i := 0; known && i < len(link.Sides); i++ {
			var more pushdown.Values
			more, known = n.valuesOf(ctx, link.Sides[i], target.Rank())
			values = values.Union(more)
		}
		if f := link.Filter(values); known && f != nil {
			spec.Filter = both(spec.Filter, f)
		}
	}
}

// valuesOf reads a side if it is constant, or of a relation below a rank.
func (n catalogNarrower) valuesOf(ctx context.Context, side pushdown.Side, rank int) (pushdown.Values, bool) {
	bytesLeft := maxValueBytes
	if side.Table < 0 {
		return (&sideReader{resolver: n.resolver, bytesLeft: bytesLeft}).compute(ctx, side, nil)
	}
	relation, ok := n.sources[side.Table].(*pgcatalog.Relation)
	if !ok || side.Aggregates || relation.Rank() >= rank {
		return pushdown.Values{}, false
	}
	n.applyLinks(ctx, side.Table)
	spec, set := n.specs[side.Table], &valueSet{limit: maxValues, bytesLeft: &bytesLeft}
	for batch, err := range n.planner.engine.Run(ctx, duckdb.Query{
		SQL:     "SELECT " + side.SQL + " FROM " + duckdb.InputSQL(0) + " WHERE " + allOf(spec.Conditions),
		Inputs:  []duckdb.Input{{Schema: relation.Schema(), Open: relation.Scan(spec).Open, Serial: true}},
		Session: duckdb.Session{TimeZone: n.session.TimeZone},
	}) {
		if err != nil {
			return pushdown.Values{}, false
		}
		set.add(batch.Column(0))
	}
	return set.result()
}

func allOf(conditions []pushdown.Condition) string {
	parts := []string{"true"}
	for _, condition := range conditions {
		parts = append(parts, condition.SQL)
	}
	return strings.Join(parts, " AND ")
}

// failingTables returns the tables that fail a condition on their keys alone, such as quote_ident(table_name) = 'trips'.
func (n catalogNarrower) failingTables(ctx context.Context, keys source.Source, conditions []pushdown.Condition) map[string]bool {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c pushdown.Condition) bool {
		return slices.ContainsFunc(c.Columns, func(column string) bool { return !keys.Schema().HasField(column) })
	})
	if len(conditions) == 0 {
		return nil
	}
	failing, _ := n.failingPaths(ctx, keys, allOf(conditions))
	return failing
}
