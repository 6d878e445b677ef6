package planner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/internal/parallel"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/planner/internal/tablefunc"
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
		allowed = func(catalog.Name) bool { return true }
	}
	schema := catalog.SchemaOf(request.Schema)
	session := duckdb.Session{Now: now, Schema: schema, User: request.User}
	if zone != time.UTC {
		session.TimeZone = zone.String()
	}
	return resolver{
		names: namespace{p.tables, schema, allowed}, dialect: request.Dialect, zone: zone, session: session,
		pinner: source.NewPinner(p.shared), planner: p,
	}, nil
}

// resolve returns the query in DuckDB's dialect and without views, and a source for each of its references. While the
// parameters have no values, the sources are good only for their schemas. pinned has a ticket's specs, or is nil.
func (r resolver) resolve(ctx context.Context, q query, pinned []source.ScanSpec) (_ query, _ []source.Source, err error) {
	if q.spark != nil {
		if q, err = r.translate(ctx, q); err != nil {
			return q, nil, err
		}
	}
	sources, views, err := r.references(ctx, q, pinned)
	comments := r.describedComments(q)
	if err != nil || views == nil && comments == nil {
		return q, sources, err
	} else if q.rewritten != nil {
		return q, nil, fault.NotFound("a table became a view while the query was planned; run it again")
	} else if q, err = r.expandViews(ctx, q, views, comments); err != nil {
		return q, nil, err
	}
	return r.resolve(ctx, q, pinned)
}

// describedComments returns, by reference, the comments that a query's DESCRIBEs are yet to be given, or nil.
func (r resolver) describedComments(q query) (comments map[int]map[string]string) {
	for _, i := range q.Described() {
		if served := r.names.lookUp(q.References[i].Path); q.rewritten == nil && served != nil && len(served.ColumnComments()) > 0 {
			if comments == nil {
				comments = map[int]map[string]string{}
			}
			comments[i] = served.ColumnComments()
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
			return r.pinner.Timeline(ctx, served)
		}
		return nil, nil
	})
	return err
}

func (r resolver) pinnedTable(ctx context.Context, target source.Target) (source.Source, error) {
	served, err := r.names.find(ctx, target.Table.String(), []catalog.Name{target.Table})
	if err != nil {
		return nil, err
	}
	return r.pinner.Pin(ctx, served, target)
}

func (r resolver) table(ctx context.Context, reference syntax.Reference, q query) (source.Source, error) {
	listing := tablefunc.Listing{Catalog: r.names.tables, Allowed: r.names.allowed, Columns: r.planner.Columns}
	if view := listing.InformationSchema(reference.Path); view != nil && reference.At == nil {
		return view, nil
	}
	served, err := r.names.find(ctx, strings.Join(reference.Path, "."), r.names.candidates(reference.Path))
	// A metastore that is down, or that grants names one by one, does not say that there is no such table.
	if path, ok := cutTimelineSuffix(reference.Path); ok && err != nil && reference.At == nil {
		return r.timeline(ctx, path)
	} else if err != nil {
		return nil, err
	} else if served.View != nil && reference.At != nil {
		return nil, fault.Invalid("%s is a view, which has no past; travel in time on a table that it reads", served.Name)
	} else if served.View != nil {
		return nil, viewError{served}
	}
	target := source.Target{ByName: true, BaseOnly: served.ReadOptimized}
	if reference.At != nil {
		at, err := r.evaluate(ctx, *reference.At, q)
		if err != nil {
			return nil, err
		} else if target.AsOf = r.withZone(at.Value); at.Value == "" && !at.Unknown {
			return nil, served.Error(fault.Invalid("the time to read it at is null or empty"))
		}
	}
	return r.pinner.Pin(ctx, served, target)
}

func cutTimelineSuffix(path []string) (table []string, found bool) {
	last := len(path) - 1
	at := len(path[last]) - len(tablefunc.TimelineSuffix)
	if at <= 0 || !strings.EqualFold(path[last][at:], tablefunc.TimelineSuffix) {
		return nil, false
	}
	return append(path[:last:last], path[last][:at]), true
}

// timeline returns what Trino calls "trips$timeline".
func (r resolver) timeline(ctx context.Context, path []string) (source.Source, error) {
	served, err := r.names.find(ctx, strings.Join(path, "."), r.names.candidates(path))
	if err != nil {
		return nil, err
	}
	return tablefunc.Timeline(ctx, tablefunc.Call{Table: served, Pinner: r.pinner})
}

func (r resolver) function(ctx context.Context, reference syntax.Reference, q query) (source.Source, error) {
	function, err := tablefunc.Find(reference.Function)
	if err != nil {
		return nil, err
	}
	arguments := make([]tablefunc.Argument, len(reference.Arguments))
	for i, argument := range reference.Arguments {
		if arguments[i], err = r.evaluate(ctx, argument, q); err != nil {
			return nil, err
		}
	}
	call := tablefunc.Call{Pinner: r.pinner, Now: r.session.Now, InSpark: r.dialect == Spark, ScansOf: r.scansOf, SchemaOf: r.schemaOf}
	if call.Arguments, err = function.Match(arguments); err != nil {
		return nil, err
	}
	for _, name := range []string{"start", "end", "checkpoint"} {
		if text, given := call.Arguments[name]; given {
			call.Arguments[name] = r.withZone(text)
		}
	}
	if name := call.Arguments["table"]; name != "" {
		if call.Table, err = r.names.findByText(ctx, name); err != nil {
			return nil, err
		}
	}
	return function.Bind(ctx, call)
}
