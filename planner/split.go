package planner

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"hudiflight/catalog"
	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

// A part is all that another process needs to plan its share of a query.
type part struct {
	// Query is an object where the first release had text, so that each refuses the other's
	// parts. That release would ignore Scans, and give all of the rows for every part.
	Query  partQuery         `json:"sql"`
	Schema string            `json:"schema"`
	Now    time.Time         `json:"now"`
	Scans  []source.ScanSpec `json:"scans"`

	Dialect  Dialect `json:"dialect,omitempty"`
	TimeZone string  `json:"zone,omitempty"`
	User     string  `json:"user,omitempty"`
}

type partQuery struct {
	SQL        string  `json:"text"`
	Parameters []value `json:"parameters,omitempty"`
	// A query that was rewritten has its text in Written, so that a release which knows no rewriting finds none.
	Written   string     `json:"written,omitempty"`
	Rewritten *rewriting `json:"rewritten,omitempty"`
}

// Split returns between 1 and n parts of about equal size, whose rows together
// are the plan's. Only a query that handles each row of one table alone has several.
func (p *Plan) Split(ctx context.Context, n int) ([][]byte, error) {
	if p.postgres {
		return nil, errPostgresTicket
	} else if p.private {
		return nil, fault.Unsupported("a query of temporary tables cannot be split; run it whole")
	}
	whole := part{
		Query: partQuery{SQL: p.query.sql, Parameters: p.query.parameters}, Schema: p.session.Schema, Now: p.session.Now,
		Dialect: p.dialect, TimeZone: p.session.TimeZone, User: p.session.User,
	}
	for i, each := range p.sources {
		spec := source.ScanSpec{Target: each.Spec().Target}
		if table, ok := each.(*source.Table); ok {
			spec.Target = table.PinnedTarget()
		}
		if p.pinned != nil {
			spec.Groups, spec.Share = p.pinned[i].Groups, p.pinned[i].Share
		}
		whole.Scans = append(whole.Scans, spec)
	}
	if rewritten := p.query.stamped(whole.Scans); rewritten != nil {
		whole.Query.SQL, whole.Query.Written, whole.Query.Rewritten = "", p.query.sql, rewritten
	}
	if !p.binding.rowWise || n <= 1 || !is[*source.Table](p.sources[p.binding.soleSource]) {
		encoded, err := json.Marshal(whole)
		return [][]byte{encoded}, err
	}
	specs, err := p.divide(ctx, whole.Scans[p.binding.soleSource], n)
	if err != nil {
		return nil, err
	}
	parts := make([][]byte, len(specs))
	for i, spec := range specs {
		whole.Scans[p.binding.soleSource] = spec
		if parts[i], err = json.Marshal(whole); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// divide returns up to n specs that share the file groups of the plan's one table. A ticket can be read by its
// holder, so under a seal or a policy that hides files it names none, and does not depend on which of them the query reads.
func (p *Plan) divide(ctx context.Context, whole source.ScanSpec, n int) (specs []source.ScanSpec, _ error) {
	if p.seal != nil || p.sources[p.binding.soleSource].(*source.Table).HidesFiles() {
		if whole.Share.Count > 0 {
			return []source.ScanSpec{whole}, nil
		}
		for i := range n {
			whole.Share = source.Share{Index: uint32(i), Count: uint32(n)}
			specs = append(specs, whole)
		}
		return specs, nil
	}
	all, err := p.scans[p.binding.soleSource].(*source.TableScan).Slices(ctx)
	for _, whole.Groups = range share(all, n) {
		specs = append(specs, whole)
	}
	return specs, err
}

// groupsOfPart returns the file groups that a spec reads as a part of a ticket.
func groupsOfPart(ctx context.Context, from source.Source, spec, part source.ScanSpec) (map[string][]string, error) {
	if part.Groups != nil {
		spec.Groups = part.Groups
	}
	if table, ok := from.(*source.Table); ok && part.Share.Count > 0 {
		return table.ScanFiles(spec).GroupsOf(ctx, part.Share)
	}
	return spec.Groups, nil
}

// share gives each slice, from the largest down, to the part that has the fewest bytes.
func share(all []table.Slice, n int) []map[string][]string {
	n = max(min(n, len(all)), 1)
	shares, loads := make([]map[string][]string, n), make([]int64, n)
	for i := range shares {
		shares[i] = map[string][]string{}
	}
	for _, slice := range slices.SortedStableFunc(slices.Values(all), func(a, b table.Slice) int { return cmp.Compare(b.Bytes(), a.Bytes()) }) {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += slice.Bytes() + 1
		shares[lightest][slice.Partition] = append(shares[lightest][slice.Partition], slice.FileID)
	}
	return shares
}

// Resume is [Planner.ResumeFor] for a user without policies or claims.
func (p *Planner) Resume(ctx context.Context, encoded []byte, allowed func(catalog.Name) bool) (*Plan, error) {
	return p.ResumeFor(ctx, encoded, Request{Allowed: allowed})
}

// ResumeFor returns the plan of a part that [Plan.Split] made, here or in another process with the same tables. The
// part gives the query and its session, and the request the user's present rights, policies and claims. The caller
// vouches that the part is genuine, and is that user's.
func (p *Planner) ResumeFor(ctx context.Context, encoded []byte, asker Request) (_ *Plan, err error) {
	defer fault.Recover(&err)
	var decoded part
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		return nil, fault.Invalid("the ticket is not one of this release: %w", err)
	}
	asker.Schema, asker.Dialect, asker.TimeZone, asker.User = decoded.Schema, decoded.Dialect, decoded.TimeZone, cmp.Or(asker.User, decoded.User)
	r, err := p.newResolver(asker, decoded.Now)
	if err != nil {
		return nil, err
	}
	var q query
	if decoded.Query.Rewritten != nil {
		q, err = p.parser.parseRewritten(ctx, decoded.Query.Written, decoded.Query.Rewritten)
	} else {
		q, err = r.parse(ctx, decoded.Query.SQL)
	}
	if err != nil {
		return nil, err
	} else if q.stamps() == nil && len(decoded.Scans) != len(q.References) {
		return nil, errOtherRelease
	}
	q.parameters = decoded.Query.Parameters
	plan, err := p.plan(ctx, r, q, decoded.Scans)
	if err != nil {
		return nil, err
	}
	for i, spec := range decoded.Scans {
		// Bound with its values, a filter such as a > 5 AND a < 3 leaves no scan in the plan to split.
		never, isOr := plan.binding.specs[i].Filter.(filter.Or)
		if (spec.Groups != nil || spec.Share.Count > 0) && !plan.binding.rowWise && (!isOr || len(never) > 0) {
			return nil, errOtherRelease
		}
	}
	return plan, nil
}

var errOtherRelease = fault.Invalid("this replica cannot split the query as the one that issued the ticket did; run the same release on all")
