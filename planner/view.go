package planner

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/source"
	"hudiflight/planner/internal/syntax"
)

// maxViewDepth bounds declared views within each other. Each level is bound again as a part of every one above it.
const maxViewDepth = 64

// An openView is a declared view as one request reads it: resolved by itself, with its author's rights.
type openView struct {
	served *catalog.Table
	// query is in DuckDB's dialect, and has neither values nor views. It has a source for each reference.
	query   query
	sources []source.Source
	// columns have names that SQL can tell apart.
	columns *arrow.Schema
	// beneath has the tables and views that it reads, at any depth. listsTables is set if it may tell of all others too.
	beneath     map[catalog.Name]*catalog.Table
	listsTables bool
	// current is what [source.Pinner.IsCurrent] said of its sources.
	current bool
}

// afresh returns a resolver that has opened no view yet.
func (r resolver) afresh() resolver {
	r.opened = map[catalog.Name]*openView{}
	return r
}

// enclosingViews is the key of a context's value: the views that are being opened, from the outermost.
// The resolver cannot carry them, since a listing of columns in a view's argument starts new requests.
type enclosingViews struct{}

// open returns a declared view. Its error is as the user may see it.
func (r resolver) open(ctx context.Context, served *catalog.Table) (*openView, error) {
	view := r.opened[served.Name]
	if view == nil || view.current != r.pinner.IsCurrent() {
		enclosing, _ := ctx.Value(enclosingViews{}).([]catalog.Name)
		if slices.Contains(enclosing, served.Name) {
			return nil, fault.Invalid("%s depends on itself", served.Name)
		} else if len(enclosing) == maxViewDepth {
			return nil, fault.Limit("views nest more than %d deep, which is the limit", maxViewDepth)
		}
		view = &openView{served: served, beneath: map[catalog.Name]*catalog.Table{}}
		if err := r.authorOf(view).read(context.WithValue(ctx, enclosingViews{}, append(slices.Clip(enclosing), served.Name)), view); err != nil {
			return nil, r.brokenView(ctx, served.Name, err)
		}
		r.opened[served.Name] = view
	}
	if outer := r.names.within; outer != nil {
		maps.Copy(outer.beneath, view.beneath)
		outer.listsTables = outer.listsTables || view.listsTables
	}
	return view, nil
}

// authorOf returns the resolver of a view's own names. It has every right, and of the
// session only the time, the zone and who the user is: no temporary table, and no current schema.
func (r resolver) authorOf(view *openView) resolver {
	author := resolver{
		names: namespace{tables: r.names.tables, schema: view.served.View.Schema, allowed: allowAll, within: view},
		zone:  r.zone, session: r.session, pinner: r.pinner, opened: r.opened, planner: r.planner, depth: r.depth,
	}
	if author.session.Schema = author.names.schema; view.served.View.Engine == catalog.Spark {
		author.dialect = Spark
	}
	return author
}

// read fills in a view, of which r is the author.
func (r resolver) read(ctx context.Context, view *openView) error {
	q, err := r.parse(ctx, view.served.View.SQL)
	if err != nil {
		return err
	} else if len(q.Parameters) > 0 {
		return fault.Invalid("it has a parameter; use current_user or current_claim, or filter the view where it is read")
	}
	if q, view.sources, err = r.resolve(ctx, q, nil); err != nil {
		return err
	} else if q.Explain != "" {
		return fault.Invalid("it is an EXPLAIN, and must be a query")
	}
	view.current = r.pinner.IsCurrent()
	for i, reference := range q.References { // As information_schema does.
		view.listsTables = view.listsTables || reference.Function == "" && view.sources[i].Spec().Target == source.Target{}
	}
	return r.setQuery(ctx, view, query{Statement: q.WithValues(spell(q.constants, value.fallback)), rewritten: q.rewritten})
}

// setQuery gives a view its query, and the columns that DuckDB finds for it.
func (r resolver) setQuery(ctx context.Context, view *openView, q query) error {
	result, _, err := r.planner.binder.schemas(ctx, q.in(r.session), view.sources)
	if err == nil {
		view.query, view.columns = q, arrow.NewSchema(columnar.SQLNames(q.named(result).Fields()), nil)
	}
	return err
}

// selecting returns a query of the view's rows, with a condition that may be empty.
func (v *openView) selecting(items, condition string) *syntax.Statement {
	names := make([]string, v.columns.NumFields())
	for i := range names {
		names[i] = sqltext.Name(v.columns.Field(i).Name)
	}
	if condition != "" {
		condition = " WHERE " + condition
	}
	return v.query.Between("SELECT "+items+" FROM (", ") AS hudi_view("+strings.Join(names, ", ")+")"+condition)
}
