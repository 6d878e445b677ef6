package planner

import (
	"context"
	"maps"
	"slices"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// A declared view is sealed for a user who may not read all that lies beneath it. That user learns its rows and
// nothing else: not its definition, not a plan or a statistic, and no value from an error.
//
// DuckDB would move the user's expressions down among the view's own, and one that fails tells of the row that it
// failed on. So a sealed view ends in a [pushdown.Barrier], and pruning has to get past that in one of two ways.
//
//   - A plain view has just the rows of a table that a reader's filter passes. It is planned as if it had no barrier.
//   - Any other may gain rows by pruning, such as the sum of half a group. So the query's conditions that cannot fail
//     are repeated below the barrier, where they drop those rows, and no others prune.

func (r resolver) isSealed(view *openView) bool {
	return !r.readsInFull(slices.Collect(maps.Values(view.beneath))) || view.listsTables && !r.readsEverything()
}

func (r resolver) readsInFull(tables []*catalog.Table) bool {
	return !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return !t.AllowedBy(r.names.allowed) || len(r.policiesFor(t)) > 0 })
}

func (r resolver) readsEverything() bool {
	return r.names.within != nil || r.readsInFull(r.names.tables.Known())
}

// statements returns the view as it runs and as it is planned, given its reference's index.
func (u viewUse) statements(reference int) (running, planned *syntax.Statement) {
	if !u.sealed {
		running = u.selecting("*", "")
		return running, running
	} else if running = u.selecting(pushdown.Barrier(reference, u.columns), u.crossing); u.plain {
		return running, u.selecting("*", "")
	}
	return running, running
}

func (r resolver) isPlain(ctx context.Context, view *openView) (bool, error) {
	logical, err := r.planner.binder.logicalPlan(ctx, spellQuery(view.query.in(r.session), view.sources, nil))
	return logical != nil && logical.IsPlain(), err
}

// crossBarriers returns the query with its harmless conditions repeated below the barriers that it is planned with.
func (r resolver) crossBarriers(ctx context.Context, q query, sources []source.Source) (query, error) {
	if !slices.ContainsFunc(q.sealedViews(), func(use viewUse) bool { return !use.plain }) {
		return q, nil
	}
	spelled, err := r.planner.binder.chooseSpelling(ctx, q.in(r.session), sources)
	if err != nil {
		return q, err
	}
	logical, err := r.planner.binder.logicalPlan(ctx, spelled)
	if logical == nil || err != nil {
		return q, err
	}
	uses := maps.Clone(q.views.byReference)
	for i, use := range uses {
		if use.sealed && !use.plain {
			use.crossing = logical.Crossing(i, use.columns)
			uses[i] = use
		}
	}
	q.repeated = false // The statement now holds its values, so it is no template for other look-ups.
	return q.withViews(q.views.outer, uses)
}

// sealedViews returns the query's, in the order of its references.
func (q query) sealedViews() (sealed []viewUse) {
	for i := 0; q.views != nil && i < len(q.views.outer.References); i++ {
		if use := q.views.byReference[i]; use.sealed {
			sealed = append(sealed, use)
		}
	}
	return sealed
}

// refuseIfSealed returns the error for something, such as EXPLAIN, that would tell what lies beneath a sealed view.
func (q query) refuseIfSealed(what string) error {
	if sealed := q.sealedViews(); sealed != nil {
		return fault.Forbidden("view %s: %s is not allowed, since you may not read all that the view reads; ask someone who may", sealed[0].served.Name, what)
	}
	return nil
}
