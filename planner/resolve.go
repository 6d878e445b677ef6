package planner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/internal/parallel"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pgcatalog"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/storage"
	"hudiflight/table"
)

// A resolver gives the references of one request their meanings.
type resolver struct {
	names   namespace
	dialect Dialect
	zone    *time.Location
	session duckdb.Session
	pinner  *source.Pinner
	// temporary is nil within a view.
	temporary *temporaries
	// policies is [Request.Policies]. Nil stands for none.
	policies func(*catalog.Table) []catalog.Policy
	// postgres is nil unless the request is from a client of PostgreSQL.
	postgres *pgcatalog.Catalog
	// opened has the declared views that the query has named so far. It is nil until the query is being resolved.
	opened map[catalog.Name]*openView
	// planner plans the queries that are arguments, which nest depth deep here.
	planner *Planner
	depth   int
}

func (p *Planner) newResolver(request Request, now time.Time) (resolver, error) {
	zone, err := javazone.Parse(request.TimeZone)
	if err != nil {
		return resolver{}, err
	}
	allowed := request.Allowed
	if allowed == nil {
		allowed = allowAll
	}
	schema := catalog.SchemaOf(request.Schema)
	session := duckdb.Session{Now: now, Schema: schema, User: request.User, Claims: duckdb.ClaimsOf(request.Claims)}
	if zone != time.UTC {
		session.TimeZone = zone.String()
	}
	return resolver{
		names: namespace{tables: p.tables, schema: schema, allowed: allowed}, dialect: request.Dialect, zone: zone, session: session,
		pinner: source.NewPinner(p.shared), temporary: newTemporaries(request.Temporary), policies: request.Policies, planner: p,
	}.forPostgres(request), nil
}

// resolve returns the query in DuckDB's dialect and without views, and a source for each of its references. While the
// parameters have no values, the sources are good only for their schemas. pinned has a ticket's specs, or is nil.
func (r resolver) resolve(ctx context.Context, q query, pinned []source.ScanSpec) (_ query, _ []source.Source, err error) {
	if r.opened == nil {
		r = r.afresh()
	}
	if q.spark != nil {
		if q, err = r.translate(ctx, q); err != nil {
			return q, nil, err
		}
	}
	ownScans, viewScans, err := q.divideScans(pinned)
	if err != nil {
		return q, nil, err
	}
	sources, views, err := r.references(ctx, q, ownScans)
	if err != nil {
		return q, nil, err
	}
	if stored, comments := storedViews(views), r.describedComments(q, sources); len(stored)+len(comments) > 0 {
		if q.rewritten != nil {
			return q, nil, fault.NotFound("a table became a view while the query was planned; run it again")
		} else if q, err = r.expandViews(ctx, q, stored, comments); err != nil {
			return q, nil, err
		}
		return r.resolve(ctx, q, pinned)
	} else if views == nil && q.stamps() == nil {
		return q, sources, nil
	}
	wasCurrent := r.pinner.IsCurrent()
	whole, sources, err := r.useViews(ctx, q, sources, views)
	if r.pinner.IsCurrent() != wasCurrent { // A view names a commit, so what was pinned before it must be pinned anew.
		return r.resolve(ctx, q, pinned)
	} else if err == nil && q.stamps() != nil {
		err = r.repin(ctx, whole, sources, viewScans)
	}
	return whole, sources, err
}

// storedViews returns those of some views that are not declared, but a metastore's.
func storedViews(views map[int]*catalog.Table) map[int]*catalog.Table {
	stored := maps.Clone(views)
	maps.DeleteFunc(stored, func(_ int, view *catalog.Table) bool { return view.IsDeclaredView() })
	return stored
}

// describedComments returns, by reference, the comments that a query's DESCRIBEs are yet to be given, or nil.
func (r resolver) describedComments(q query, sources []source.Source) (comments map[int]map[string]string) {
	for _, i := range q.Described() {
		if served := r.names.lookUp(q.References[i].Path); q.rewritten == nil && served != nil && len(served.ColumnComments()) > 0 {
			if comments == nil {
				comments = map[int]map[string]string{}
			}
			comments[i] = r.visibleComments(served, sources[i])
		}
	}
	return comments
}

// references returns a source for each reference, but for those that name views.
func (r resolver) references(ctx context.Context, q query, pinned []source.ScanSpec) (sources []source.Source, views map[int]*catalog.Table, err error) {
	// A ticket, a time or a function's argument may name a commit that a stale timeline lacks.
	if pinned != nil || slices.ContainsFunc(q.References, func(r syntax.Reference) bool { return r.Function != "" || r.At != nil }) {
		r.pinner.RequireCurrent()
	}
	if err := r.listRemoteTimelines(ctx, q.References); err != nil {
		return nil, nil, err
	}
	sources = make([]source.Source, len(q.References))
	for i, reference := range q.References {
		switch {
		case pinned != nil && pinned[i].Target != source.Target{}:
			sources[i], err = r.pinnedTable(ctx, pinned[i].Target)
		case reference.Function != "":
			sources[i], err = r.function(ctx, reference, q)
		default:
			sources[i], err = r.table(ctx, reference, q)
		}
		if named, ok := errors.AsType[viewError](err); ok {
			if views == nil {
				views = map[int]*catalog.Table{}
			}
			views[i] = named.view
		} else if err != nil {
			return nil, nil, err
		}
	}
	return sources, views, nil
}

// listRemoteTimelines pins the named tables that are on object stores all at once, in one round trip.
func (r resolver) listRemoteTimelines(ctx context.Context, references []syntax.Reference) error {
	if len(references) < 2 {
		return nil
	}
	var remote []catalog.Name
	for _, reference := range references {
		served := r.names.lookUp(reference.Path)
		if served == nil || slices.Contains(remote, served.Primary) {
			continue
		} else if hudi, err := served.Hudi(); err == nil && storage.IsRemote(hudi.Store()) {
			remote = append(remote, served.Primary)
		}
	}
	_, err := parallel.Map(remote, func(name catalog.Name) (*table.Timeline, error) {
		// A metastore may have moved the table. If it is gone, its reference will say so.
		if served, _ := r.names.tables.Find(ctx, name); served != nil && served.View == nil {
			return guardedPinner{r}.Timeline(ctx, served)
		}
		return nil, nil
	})
	return err
}
