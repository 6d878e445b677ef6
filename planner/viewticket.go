package planner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"hudiflight/catalog"
	"hudiflight/planner/internal/source"
)

// A viewStamp stands for a declared view in a ticket. The ticket's holder can read it, and may lose the right to the
// view, so it has neither the view's SQL nor the names of its tables. Whoever redeems it opens the view again.
type viewStamp struct {
	// Digest changes with the view or its columns, with any view beneath it, and with what their names stand for.
	Digest []byte `json:"digest"`
	// Scans is how many of the ticket's are the view's.
	Scans int `json:"scans"`
}

func (v *openView) stamp() viewStamp {
	tables := make([]string, len(v.sources))
	for i, each := range v.sources {
		tables[i] = each.Spec().Target.Table.SQL()
	}
	var definitions []string
	for _, view := range v.definitions() {
		definitions = append(definitions, definitionOf(view))
	}
	slices.Sort(definitions)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", v.selecting("*", "").SQL(tables, nil), definitions))
	return viewStamp{digest[:], len(v.sources)}
}

// definitions returns the view and all views beneath it.
func (v *openView) definitions() []*catalog.Table {
	return slices.DeleteFunc(slices.AppendSeq([]*catalog.Table{v.served}, maps.Values(v.beneath)), func(t *catalog.Table) bool { return t.View == nil })
}

// definitionOf returns a text that tells a view from any other, or "" for a table.
func definitionOf(t *catalog.Table) string {
	if t.View == nil {
		return ""
	}
	return fmt.Sprintf("%q %q %q", t.Name.SQL(), t.View.Engine, t.View.SQL)
}

// stamped returns the rewriting that a query's ticket carries, or nil. It takes the views' tables out of the ticket's scans.
func (q query) stamped(scans []source.ScanSpec) *rewriting {
	if q.views == nil {
		return q.rewritten
	}
	rewritten := rewriting{SQL: q.parsed}
	if q.rewritten != nil {
		rewritten = *q.rewritten
	}
	rewritten.Stamps = map[int]viewStamp{}
	for i := range q.views.outer.References {
		use, isView := q.views.byReference[i]
		if !isView {
			scans = scans[1:]
			continue
		}
		rewritten.Stamps[i] = use.stamp()
		for range use.sources {
			scans[0].Target.Table, scans = catalog.Name{}, scans[1:]
		}
	}
	return &rewritten
}

// divideScans returns a ticket's scans by reference: one for a table, and any number for a declared view. Without scans it returns none.
func (q query) divideScans(scans []source.ScanSpec) (own []source.ScanSpec, ofViews map[int][]source.ScanSpec, _ error) {
	if scans == nil {
		return nil, nil, nil
	}
	own, ofViews = make([]source.ScanSpec, len(q.References)), map[int][]source.ScanSpec{}
	for i := range own {
		stamp, isView := q.stamps()[i]
		switch {
		case isView && stamp.Scans <= len(scans):
			ofViews[i], scans = scans[:stamp.Scans], scans[stamp.Scans:]
		case !isView && len(scans) > 0:
			own[i], scans = scans[0], scans[1:]
		default:
			return nil, nil, errOtherRelease
		}
	}
	if len(scans) > 0 {
		return nil, nil, errOtherRelease
	}
	return own, ofViews, nil
}

func (q query) stamps() map[int]viewStamp {
	if q.rewritten == nil {
		return nil
	}
	return q.rewritten.Stamps
}

// repin sets the sources of a query's declared views to the commits of its ticket, if those views are still the ticket's.
func (r resolver) repin(ctx context.Context, q query, sources []source.Source, ofViews map[int][]source.ScanSpec) (err error) {
	if len(q.views.byReference) != len(q.stamps()) {
		return errViewChanged
	}
	for i := range q.views.outer.References {
		use, isView := q.views.byReference[i]
		if !isView {
			sources = sources[1:]
			continue
		} else if !slices.Equal(use.stamp().Digest, q.stamps()[i].Digest) {
			return errViewChanged
		}
		for _, scan := range ofViews[i] {
			if scan.Target.Table = sources[0].Spec().Target.Table; scan.Target != (source.Target{}) {
				if sources[0], err = r.authorOf(use.openView).pinnedTable(ctx, scan.Target); err != nil {
					return r.brokenView(ctx, use.served.Name, err)
				}
			}
			sources = sources[1:]
		}
	}
	return nil
}
