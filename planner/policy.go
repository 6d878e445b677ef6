package planner

import (
	"context"
	"maps"
	"slices"

	"hudiflight/catalog"
	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

// policiesFor returns those that limit what the user sees of a table, or none if one shows all of it.
func (r resolver) policiesFor(served *catalog.Table) []catalog.Policy {
	if r.policies == nil {
		return nil
	}
	policies := r.policies(served)
	if slices.ContainsFunc(policies, func(p catalog.Policy) bool { return p.Rows == "" && len(p.Hide)+len(p.Mask) == 0 }) {
		return nil
	}
	return policies
}

// A guardedPinner is the one way from a reference to a table's rows or changes. It puts the user's guard in front of them.
type guardedPinner struct{ resolver }

// Pin is [source.Pinner.Pin].
func (p guardedPinner) Pin(ctx context.Context, served *catalog.Table, target source.Target) (source.Source, error) {
	rows, err := p.pinner.Pin(ctx, served, target)
	if err != nil {
		return nil, p.withhold(served, err)
	}
	return p.guarded(ctx, served, rows)
}

// Follow is [source.Pinner.Follow].
func (p guardedPinner) Follow(ctx context.Context, served *catalog.Table, start string) (source.Source, error) {
	feed, err := p.pinner.Follow(ctx, served, start)
	if err != nil {
		return nil, p.withhold(served, err)
	}
	return p.guarded(ctx, served, feed)
}

// Timeline is [source.Pinner.Timeline].
func (p guardedPinner) Timeline(ctx context.Context, served *catalog.Table) (*table.Timeline, error) {
	timeline, err := p.pinner.Timeline(ctx, served)
	return timeline, p.withhold(served, err)
}

// withhold returns an error of reading a table as the user may see it.
func (r resolver) withhold(served *catalog.Table, err error) error {
	if len(r.policiesFor(served)) == 0 {
		return err
	}
	return policy.Withhold(r.planner.shared.Log, served, err)
}

func (r resolver) guarded(ctx context.Context, served *catalog.Table, rows source.Rows) (source.Source, error) {
	if len(r.policiesFor(served)) == 0 {
		return rows, nil
	}
	subject, err := r.subjectOf(ctx, served, rows)
	if err != nil {
		return nil, r.withhold(served, err)
	}
	guard, err := r.guard(ctx, served, subject)
	if err != nil {
		return nil, err
	}
	raw, isTable := rows.(*source.Table)
	if !isTable || len(guard.Rows().Conditions) == 0 {
		return rows.Guarded(guard), nil
	}
	hidden, err := r.hiddenPaths(ctx, raw, guard)
	return raw.Excluding(hidden).Guarded(guard), r.withhold(served, err)
}

type hiddenPathsKey struct {
	guard           *policy.Guard
	table, snapshot string
}

// hiddenPaths returns those that fail the part of a row filter which only DuckDB can evaluate.
func (r resolver) hiddenPaths(ctx context.Context, raw *source.Table, guard *policy.Guard) (map[string]bool, error) {
	const entryBytes = 48
	_, state := raw.State()
	r.session.TimeZone = "" // as for all of a policy
	return cache.Load(ctx, r.planner.binder.cache, hiddenPathsKey{guard, state.Table().Store().Location(""), state.ID()}, func() (map[string]bool, int64, error) {
		narrowed, err := r.narrow(ctx, raw, source.ScanSpec{Filter: guard.Rows().Filter, Conditions: guard.Rows().Conditions})
		size := entryBytes * raw.Schema().NumFields() // The key keeps the guard.
		for path := range narrowed.Excluded {
			size += entryBytes + len(path)
		}
		return narrowed.Excluded, int64(size), err
	})
}

// subjectOf returns the state of a table that some rows are from.
func (r resolver) subjectOf(ctx context.Context, served *catalog.Table, rows source.Rows) (subject policy.Subject, err error) {
	schema, state := rows.State()
	if state == nil || !state.IsLatest() {
		latest, err := r.latest(ctx, served)
		if err != nil {
			return subject, err
		} else if state == nil {
			state = latest
		} else if subject.Renamed, err = latest.RenamedSince(ctx, state); err != nil {
			return subject, err
		}
	}
	subject.Description = *state.Describe()
	subject.Schema = schema
	return subject, nil
}

func (r resolver) latest(ctx context.Context, served *catalog.Table) (*table.Snapshot, error) {
	timeline, err := r.pinner.Timeline(ctx, served)
	if err != nil {
		return nil, err
	}
	return timeline.Latest(ctx)
}

// latestGuard returns the user's guard for a table as it is now, or nil if there is no policy.
func (r resolver) latestGuard(ctx context.Context, served *catalog.Table) (*policy.Guard, error) {
	if len(r.policiesFor(served)) == 0 || served.IsDeclaredView() { // Its policies apply where it is opened.
		return nil, nil
	} else if served.View != nil {
		return nil, errPolicyOnView(served)
	}
	latest, err := r.latest(ctx, served)
	if err != nil {
		return nil, r.withhold(served, err)
	}
	return r.guard(ctx, served, policy.Subject{Description: *latest.Describe()})
}

// guard returns the user's for a state of a table, or nil if there is no policy. Policies that do not fit close the table.
func (r resolver) guard(ctx context.Context, served *catalog.Table, subject policy.Subject) (*policy.Guard, error) {
	policies := r.policiesFor(served)
	if len(policies) == 0 {
		return nil, nil
	}
	guard, err := r.planner.policyCompiler().Compile(ctx, policies, subject, r.session)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		r.planner.shared.Log.Warn("a policy does not fit its table, which is closed to the user", "table", served.Name.String(), "user", r.session.User, "error", err)
		return nil, served.Error(policy.ErrMisfit)
	}
	return guard, nil
}

// visibleComments returns those of a table's columns that a reference to it has. They become part of the query, and so of its ticket.
func (r resolver) visibleComments(served *catalog.Table, from source.Source) map[string]string {
	if len(r.policiesFor(served)) == 0 {
		return served.ColumnComments()
	}
	comments := maps.Clone(served.ColumnComments())
	maps.DeleteFunc(comments, func(column, _ string) bool { return from == nil || columnar.Find(from.Schema().Fields(), column) < 0 })
	return comments
}

func (p *Planner) policyCompiler() policy.Compiler {
	return policy.Compiler{Engine: p.engine, Cache: p.binder.cache, Limits: p.parser.limits}
}

func errPolicyOnView(view *catalog.Table) error {
	return fault.Forbidden("view %s: it is closed, since a policy does not apply to a catalog's view; put the policy on the tables that the view reads", view.Name)
}

// CheckPolicy reports why a policy does not fit a table as it is now, which would close the table to the policy's
// users. The error is for the operator: it may name hidden columns.
func (p *Planner) CheckPolicy(ctx context.Context, served *catalog.Table, limits catalog.Policy) (err error) {
	defer fault.Recover(&err)
	if served.View != nil {
		return p.checkPolicyOnView(ctx, served, limits)
	}
	description, err := served.Describe(ctx)
	if err != nil {
		return err
	}
	_, err = p.policyCompiler().Compile(ctx, []catalog.Policy{limits}, policy.Subject{Description: *description}, duckdb.Session{})
	return served.Error(err)
}
