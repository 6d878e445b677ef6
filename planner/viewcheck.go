package planner

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/tablefunc"
)

// CheckViews returns an error for each of the catalog's declared views that cannot be read as the tables are now, such as one that
// depends on itself or has a table's name. The errors are for the operator: they may name any table. It stops when ctx ends.
func (p *Planner) CheckViews(ctx context.Context) (problems []error) {
	for _, name := range p.tables.DeclaredViews() {
		if _, _, err := p.Describe(ctx, Request{SQL: "FROM " + sqltext.Path(name.Schema, name.Table)}); ctx.Err() != nil {
			break
		} else if err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// TablesUnder returns the tables and views that a declared view reads, at any depth, in the order of their names.
// It returns none for anything else, and for a view that [Planner.CheckViews] reports.
func (p *Planner) TablesUnder(ctx context.Context, served *catalog.Table) []*catalog.Table {
	if !served.IsDeclaredView() {
		return nil
	}
	view, err := p.openInFull(ctx, served)
	if err != nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(view.beneath), func(a, b *catalog.Table) int { return strings.Compare(a.Name.String(), b.Name.String()) })
}

// openInFull opens a declared view for the operator, who has every right.
func (p *Planner) openInFull(ctx context.Context, served *catalog.Table) (_ *openView, err error) {
	defer fault.Recover(&err)
	r, err := p.newResolver(Request{}, time.Now())
	if err != nil {
		return nil, err
	}
	return r.afresh().open(ctx, served)
}

// checkPolicyOnView is [Planner.CheckPolicy] for a view.
func (p *Planner) checkPolicyOnView(ctx context.Context, served *catalog.Table, limits catalog.Policy) error {
	if !served.IsDeclaredView() {
		return errPolicyOnView(served)
	}
	view, err := p.openInFull(ctx, served)
	if err != nil {
		return err
	}
	_, err = p.policyCompiler().Compile(ctx, []catalog.Policy{limits}, policy.SubjectOfView(view.columns), duckdb.Session{})
	return served.Error(err)
}

// describeView returns what the user may know of a view. Only a declared one has columns here.
func (r resolver) describeView(ctx context.Context, served *catalog.Table) tablefunc.View {
	described := tablefunc.View{SQL: strings.ToValidUTF8(served.View.SQL, "\uFFFD")}
	if !served.IsDeclaredView() {
		return described
	}
	r.names.within = nil // A listing is written while its query runs, when a view that has it must not change any more.
	use, err := r.afresh().use(ctx, served)
	if described.Err = err; err == nil {
		described.Columns = use.columns
	}
	if use.sealed || err != nil && !r.readsEverything() {
		described.SQL = ""
	}
	return described
}

// CheckViews fails if a declared view that the plan reads has since been changed or removed. The
// plan can still run, and then gives the rows of the view as it was.
func (p *Plan) CheckViews() error {
	if p.query.views == nil {
		return nil
	}
	for _, use := range p.query.views.byReference {
		for _, then := range use.definitions() {
			if now := p.tables.LookUp(then.Name); then.IsDeclaredView() && (now == nil || definitionOf(now) != definitionOf(then)) {
				return errViewChanged
			}
		}
	}
	return nil
}

var errViewChanged = fault.Gone("a view that the query reads has changed since the query was planned; run it again")
