package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/fileindex"
	"hudiflight/internal/catalog"
	"hudiflight/internal/engine"
	"hudiflight/internal/pushdown"
)

// A Plan is a pinned query. It holds nothing that needs closing, and may run any number of times.
type Plan struct {
	from      *resolver
	recipe    recipe
	schema    *arrow.Schema
	relations []relation
	pushed    *pushdown.Plan
	query     engine.Query
	direct    *pushdown.Direct // nil if the query needs DuckDB
	live      *liveFeed        // nil unless it follows a table
}

func (r *resolver) plan(ctx context.Context, from recipe) (*Plan, error) {
	statement, err := r.parse(ctx, from.SQL)
	if err != nil {
		return nil, err
	} else if len(from.Parameters) != len(statement.Parameters) {
		return nil, wrongParameterCount(len(statement.Parameters), len(from.Parameters))
	}
	p := &Plan{from: r, recipe: from}
	if p.relations, err = r.resolve(ctx, statement, from); err != nil {
		return nil, err
	}
	if p.query, _ = engineQuery(statement, p.relations, from.Parameters); statement.UsesSession {
		p.query.Session = engine.Session{Now: r.now, Schema: r.schema}
	}
	// The rows of a table have no order of their own, unlike those of changes, reports and range().
	p.query.AnyOrder = !statement.Sorts && slices.ContainsFunc(p.relations, isTableScan)
	// A look-up by parameters is bound once for all values. Any other query is
	// bound with its own, which DuckDB can fold and carry across joins.
	if len(from.keys) == 0 || p.bind(ctx, statement, placeholders(len(from.Parameters)), from.keys) != nil || !p.isLookUp() {
		if err := p.bind(ctx, statement, from.Parameters, nil); err != nil {
			return nil, err
		}
	}
	return p, p.narrow()
}

// isLookUp reports whether binding with the values of the parameters could tell nothing more.
func (p *Plan) isLookUp() bool {
	scans := p.pushed.Scans
	return p.direct != nil || p.recipe.asked != "" && len(scans) == 1 && scans[0].Exact && scans[0].Filter != nil
}

func (p *Plan) narrow() error {
	for i, each := range p.relations {
		switch each := each.(type) {
		case *tableScan:
			if i == p.pushed.Only && p.recipe.Groups != nil {
				each.query.Groups = p.recipe.Groups
			}
			each.exact = each.exact || p.direct != nil
		case *liveFeed:
			if p.live = each; len(p.relations) > 1 || p.direct == nil && !p.pushed.RowWise {
				return errEndlessQuery
			}
		}
		each.narrow(p.pushed.Scans[i])
	}
	return nil
}

// Schema returns the schema of every batch.
func (p *Plan) Schema() *arrow.Schema { return p.schema }

// SQL returns the query's text.
func (p *Plan) SQL() string { return cmp.Or(p.recipe.asked, p.recipe.SQL) }

// Follows reports whether the plan is a live feed, which runs until it is cancelled.
func (p *Plan) Follows() bool { return p.live != nil }

// UsesEngine reports whether the plan runs in DuckDB, rather than in the reader alone.
func (p *Plan) UsesEngine() bool { return p.direct == nil }

// A Scan tells how one reference to a table was narrowed.
type Scan struct {
	Table catalog.Name
	// Steps is nil unless a run has listed all of the scan's slices.
	Steps []fileindex.Step
}

// Scans describes the plan's scans, without I/O.
func (p *Plan) Scans() []Scan {
	var scans []Scan
	for _, each := range p.relations {
		if files, ok := each.(*tableScan); ok {
			scan := Scan{Table: files.served.Name}
			if files.listed.Load() {
				scan.Steps, _ = files.listing.Steps(context.Background()) // Only listing can fail.
			}
			scans = append(scans, scan)
		}
	}
	return scans
}
