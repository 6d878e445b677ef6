package session

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"
	"sync"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

// A permit is the rights that a result was planned under. A plan has them built in, and may be run
// much later, so it runs only while its user still has them.
type permit struct {
	user   auth.User
	tables *catalog.Catalog

	mu sync.Mutex
	// granted has the tables and views that the planner asked for, and was allowed.
	granted map[catalog.Name]bool
	sealed  bool
}

func (s Session) newPermit() *permit {
	return &permit{user: s.User, tables: s.Tables, granted: map[catalog.Name]bool{}}
}

// allows is [auth.User.Allowed], and notes what it grants until the permit is sealed.
func (p *permit) allows(name catalog.Name) bool {
	if p.user.Allowed != nil && !p.user.Allowed(name) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.sealed {
		p.granted[name] = true
	}
	return true
}

// seal ends the planning, after which granted does not change.
func (p *permit) seal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sealed = true
}

// table returns what a name stands for now. Rights go by names, so they can be told for one that stands for nothing.
func (p *permit) table(name catalog.Name) *catalog.Table {
	if t := p.tables.LookUp(name); t != nil {
		return t
	}
	return &catalog.Table{Name: name, Primary: name}
}

func errRightsChanged(table catalog.Name) error {
	return fault.Forbidden("what you may see of %s has changed since the query was planned; run it again", table)
}

// CheckRights fails if a user no longer sees what a result would show them.
func (r Result) CheckRights(now auth.User) error {
	for _, plan := range r.plans {
		if err := plan.CheckViews(); err != nil {
			return err
		}
	}
	p := r.permit
	if now.HasRightsOf(p.user) {
		return nil
	}
	var tables []*catalog.Table
	for name := range p.granted {
		tables = append(tables, p.table(name))
	}
	// A report, such as a list of tables or of queries, asks for rights as it runs, so it may rest on any of them.
	if !r.Follows() && r.hasReports() {
		if p.user.Admin && !now.Admin {
			return fault.Forbidden("you are no longer an admin, as you were when the query was planned; run it again")
		}
		tables = append(tables, p.tables.Known()...)
	}
	for _, t := range tables {
		if before := p.user.Sight(t); before != "" && before != now.Sight(t) {
			return errRightsChanged(t.Name)
		}
	}
	return nil
}

func (r Result) hasReports() bool {
	return slices.ContainsFunc(r.plans, func(plan *planner.Plan) bool { return !plan.IsPinned() })
}

// whileAllowed checks a result against its user's present rights. The context that it returns ends a live feed
// once those change, its credential expires or its table is no longer served. Any other query runs to its end.
func (s Session) whileAllowed(ctx context.Context, result Result) (context.Context, context.CancelFunc, error) {
	if result.permit == nil {
		return ctx, func() {}, nil
	}
	now, err := s.User.Refreshed()
	if err == nil {
		err = result.CheckRights(now)
	}
	if err != nil {
		return nil, nil, s.refuse(ctx, result, err)
	} else if !result.Follows() {
		return ctx, func() {}, nil
	}
	locations := result.permit.locations()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		err := s.User.Watch(ctx, func(now auth.User) error {
			for name, location := range locations {
				if t := s.Tables.LookUp(name); t == nil || t.Location() != location {
					return fault.NotFound("table %s has moved, or is no longer served", name)
				}
			}
			return result.CheckRights(now)
		})
		if err != nil {
			cancel(err)
		}
	}()
	return ctx, func() { cancel(nil) }, nil
}

// refuse ends a result's execution with an error, so that the log and the history have it.
func (s Session) refuse(ctx context.Context, result Result, reason error) error {
	_, err := admission.Prepare(result.execution.Continue(ctx), s.Queries, s.User, result.plans[0].SQL(), func(context.Context) (any, error) { return nil, reason })
	return err
}

func (p *permit) locations() map[catalog.Name]string {
	locations := map[catalog.Name]string{}
	for name := range p.granted {
		if t := p.tables.LookUp(name); t != nil {
			locations[name] = t.Location()
		}
	}
	return locations
}

// A sighting is a table that a part rests on, and its [auth.User.Sight].
type sighting struct {
	Table catalog.Name `json:"table"`
	Sight string       `json:"sight"`
}

// split is [planner.Plan.Split], and stamps each part with the permit, in a form that another server can check:
//
//	length (uvarint) | sightings, in JSON | the part
func (r Result) split(ctx context.Context, n int) ([][]byte, error) {
	parts, err := r.plans[0].Split(ctx, n)
	if err != nil {
		return nil, err
	}
	var sightings []sighting
	for name := range r.permit.granted {
		sightings = append(sightings, sighting{name, r.permit.user.Sight(r.permit.table(name))})
	}
	stamp, err := json.Marshal(sightings)
	for i, part := range parts {
		parts[i] = slices.Concat(binary.AppendUvarint(nil, uint64(len(stamp))), stamp, part)
	}
	return parts, err
}

// unstamp returns a part and its permit, if the user still sees the same of its tables.
func (s Session) unstamp(stamped []byte) (_ *permit, part []byte, _ error) {
	var sightings []sighting
	length, at := binary.Uvarint(stamped)
	if at <= 0 || length > uint64(len(stamped)-at) || json.Unmarshal(stamped[at:][:length], &sightings) != nil {
		return nil, nil, fault.Invalid("the ticket is not one of this release; run the same release on all replicas")
	}
	p := s.newPermit()
	for _, seen := range sightings {
		if s.User.Sight(p.table(seen.Table)) != seen.Sight {
			return nil, nil, errRightsChanged(seen.Table)
		}
		p.granted[seen.Table] = true
	}
	return p, stamped[at:][length:], nil
}
