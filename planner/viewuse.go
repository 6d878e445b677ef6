package planner

import (
	"context"
	"maps"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// A viewUse is a reference to a declared view.
type viewUse struct {
	*openView
	// sealed is set if the user may not read all that lies beneath the view: see seal.go. Unless it is plain,
	// crossing then has the query's conditions that are repeated below its barrier.
	sealed, plain bool
	crossing      string
}

// use returns a declared view as the user sees it.
func (r resolver) use(ctx context.Context, served *catalog.Table) (viewUse, error) {
	view, err := r.open(ctx, served)
	if err != nil {
		return viewUse{}, err
	} else if len(r.policiesFor(served)) == 0 {
		return viewUse{openView: view, sealed: r.isSealed(view)}, nil
	}
	view, err = r.underPolicies(ctx, *view)
	return viewUse{openView: view, sealed: true}, err
}

// underPolicies returns a view of what the user's policies show of another.
func (r resolver) underPolicies(ctx context.Context, view openView) (*openView, error) {
	guard, err := r.guard(ctx, view.served, policy.SubjectOfView(view.columns))
	if err != nil {
		return nil, err
	} else if err := r.checkZone(ctx, &view, guard); err != nil {
		return nil, err
	}
	shown := view.selecting(guard.Clauses())
	shown.UsesClock, shown.UsesNames = shown.UsesClock || guard.DependsOnZone(), true
	if err := r.setQuery(ctx, &view, query{Statement: shown}); err != nil {
		return nil, r.sealOn(view.served.Name).withhold(ctx, "your policy does not fit it", err)
	}
	return &view, nil
}

// checkZone refuses a time zone by which the user could move what a policy shows of a view. The view is computed in
// that zone, so a policy on a column such as ts::DATE depends on it too.
func (r resolver) checkZone(ctx context.Context, view *openView, guard *policy.Guard) error {
	terms := guard.Terms()
	if r.session.TimeZone == "" || terms == "" {
		return nil
	} else if !guard.DependsOnZone() {
		q := query{Statement: view.selecting(terms, "")}
		q.UsesNames = true // A missing claim would fold a comparison away.
		logical, err := r.planner.binder.logicalPlan(ctx, spellQuery(q.in(r.session), view.sources, nil))
		if err != nil || logical != nil && !logical.SelectsByZone(q.UsesClock) {
			return err
		}
	}
	return fault.Forbidden("view %s: your policy for it may depend on the time zone, and so holds only in UTC; first run SET TIME ZONE 'UTC'", view.served.Name)
}

// viewUses are those of one query.
type viewUses struct {
	// outer is the statement that names the views, and byReference has its references' indexes for keys.
	outer       *syntax.Statement
	byReference map[int]viewUse
	// planned is the statement whose plan tells what to read. It gives the same rows as the one that runs.
	planned *syntax.Statement
}

// useViews returns a query with the declared views that some references name in their places, and with their sources among its own.
func (r resolver) useViews(ctx context.Context, q query, own []source.Source, views map[int]*catalog.Table) (_ query, sources []source.Source, err error) {
	uses := map[int]viewUse{}
	for i, each := range own {
		if views[i] == nil {
			sources = append(sources, each)
			continue
		}
		use, err := r.use(ctx, views[i])
		if err != nil {
			return q, nil, err
		} else if use.sealed {
			if use.plain, err = r.isPlain(ctx, use.openView); err != nil {
				return q, nil, err
			}
		}
		uses[i], sources = use, append(sources, use.sources...)
	}
	if q, err = q.withViews(q.Statement, uses); err == nil && q.Explain != "" {
		err = q.refuseIfSealed("EXPLAIN")
	}
	return q, sources, err
}

func (q query) withViews(outer *syntax.Statement, uses map[int]viewUse) (_ query, err error) {
	running, planned := map[int]*syntax.Statement{}, map[int]*syntax.Statement{}
	for i, use := range uses {
		running[i], planned[i] = use.statements(i)
	}
	if q.Statement, err = outer.WithViews(running); err != nil {
		return q, err
	}
	if q.views = (&viewUses{outer, uses, q.Statement}); !maps.Equal(running, planned) {
		q.views.planned, err = outer.WithViews(planned)
	}
	return q, err
}
