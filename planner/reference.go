package planner

import (
	"context"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
	"hudiflight/planner/internal/tablefunc"
)

func (r resolver) pinnedTable(ctx context.Context, target source.Target) (source.Source, error) {
	served, err := r.names.find(ctx, target.Table.String(), []catalog.Name{target.Table})
	if err != nil {
		return nil, err
	}
	return guardedPinner{r}.Pin(ctx, served, target)
}

func (r resolver) table(ctx context.Context, reference syntax.Reference, q query) (source.Source, error) {
	if relation := r.postgres.Relation(reference.Path); relation != nil && reference.At == nil {
		return relation, nil
	} else if view := r.listing().InformationSchema(reference.Path); view != nil && reference.At == nil {
		return view, nil
	} else if own := r.temporary.find(reference.Path); own != nil {
		return own.at(reference.At)
	}
	served, err := r.names.find(ctx, strings.Join(reference.Path, "."), r.names.candidates(reference.Path))
	// A metastore that is down, or that grants names one by one, does not say that there is no such table.
	if path, ok := cutTimelineSuffix(reference.Path); ok && err != nil && reference.At == nil {
		return r.timeline(ctx, path)
	} else if err != nil {
		return nil, err
	} else if served.View != nil && reference.At != nil {
		return nil, fault.Invalid("%s is a view, which has no past; travel in time on a table that it reads", served.Name)
	} else if served.View != nil && !served.IsDeclaredView() && len(r.policiesFor(served)) > 0 {
		return nil, errPolicyOnView(served)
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
	return guardedPinner{r}.Pin(ctx, served, target)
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
	call := r.newCall()
	if call.Guard, err = r.latestGuard(ctx, served); err != nil {
		return nil, err
	}
	call.Table = served
	return tablefunc.Timeline(ctx, call)
}

func (r resolver) newCall() tablefunc.Call {
	return tablefunc.Call{
		Pinner: guardedPinner{r}, HasPolicies: r.policies != nil, Log: r.planner.shared.Log,
		Now: r.session.Now, InSpark: r.dialect == Spark, ScansOf: r.scansOf, SchemaOf: r.schemaOf, ViewOf: r.describeView,
	}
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
	call := r.newCall()
	if call.Arguments, err = function.Match(arguments); err != nil {
		return nil, err
	}
	for _, name := range []string{"start", "end", "checkpoint"} {
		if text, given := call.Arguments[name]; given {
			call.Arguments[name] = r.withZone(text)
		}
	}
	if name := call.Arguments["table"]; name != "" {
		if own := r.temporary.find(syntax.SplitName(strings.TrimSpace(name))); own != nil {
			return function.BindTemporary(tablefunc.Temporary{Name: own.Name, Columns: own.Schema})
		} else if call.Table, err = r.names.findByText(ctx, name); err != nil {
			return nil, err
		} else if call.Guard, err = r.latestGuard(ctx, call.Table); err != nil {
			return nil, err
		}
	}
	return function.Bind(ctx, call)
}
