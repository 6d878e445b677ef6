// Package session runs statements for every protocol: as a user, and within the server's limits.
//
// [Session.Plan] pins a [Statement]'s tables and gives a [Result], whose rows [Session.Run] streams. A protocol adds
// only its wire format, and the handles by which its clients refer to statements and results, and it keeps
// the [State] that USE, SET and RESET change.
package session

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/upload"
	"hudiflight/planner"
)

// A Session runs statements as one user. It holds nothing that needs closing, so a protocol may make one for each call.
type Session struct {
	Planner *planner.Planner
	Tables  *catalog.Catalog
	Queries *admission.Runner
	User    auth.User
	// Chosen is what the session has set, and Asked what the client sends with each call. Dialect is the server's.
	// [Session.State] weighs them.
	Chosen, Asked State
	Dialect       planner.Dialect
	// Postgres is set if the client speaks PostgreSQL's protocol: see [planner.Request.Postgres].
	Postgres bool
	// Settings and ProcessID are such a client's: see [planner.Request.Settings].
	Settings  iter.Seq2[string, string]
	ProcessID int
	// Uploads has the session's temporary tables. It is nil if the protocol keeps none.
	Uploads *upload.Session
}

// A Statement is a text, and the schema and dialect that were in effect when it came. They keep its meaning
// the same each time that it runs. The time zone is that of each run.
type Statement struct {
	SQL     string
	Schema  string
	Dialect planner.Dialect
	// Parameters has a row for each execution. It is nil until some are bound. The batches need no release.
	Parameters []arrow.RecordBatch

	composed bool
}

// Statement returns one that the client wrote.
func (s Session) Statement(sql string) (Statement, error) {
	state := s.State()
	dialect, err := planner.ParseDialect(state[Dialect])
	return Statement{SQL: sql, Schema: state[Schema], Dialect: dialect}, err
}

// Compose returns a statement that flightd wrote. In any session it is in DuckDB's dialect, and in UTC.
func (s Session) Compose(sql string) Statement {
	return Statement{SQL: sql, Schema: s.State()[Schema], composed: true}
}

// A Result is the rows of a statement, pinned to the commits that were complete when it was planned.
type Result struct {
	Schema *arrow.Schema
	// Chosen is set after a USE, SET, RESET or DROP TABLE. The protocol must keep it as the session's.
	Chosen *State
	// plans holds one plan for each row of parameters. They run in order, and their rows are concatenated.
	plans     []*planner.Plan
	execution *admission.Execution
	permit    *permit // nil without plans
}

// Shelved returns the result without its plans. [Session.Unshelve] makes them again from its pins.
func (r Result) Shelved() Result { return Result{Schema: r.Schema, execution: r.execution} }

// Follows reports whether the result is a live feed, which runs until it is cancelled.
func (r Result) Follows() bool { return slices.ContainsFunc(r.plans, (*planner.Plan).Follows) }

// Size is the sum of its plans' [planner.Plan.Size].
func (r Result) Size() (size int64) {
	for _, plan := range r.plans {
		size += plan.Size()
	}
	return size
}

// CanSplit reports whether [Session.Split] accepts the result: it must have exactly one plan, and be neither a live feed nor [planner.Plan.IsPrivate].
func (r Result) CanSplit() bool { return len(r.plans) == 1 && !r.Follows() && !r.plans[0].IsPrivate() }

// IsPinned reports whether the result can be split, and gives the same rows when it is resumed.
func (r Result) IsPinned() bool { return r.CanSplit() && r.plans[0].IsPinned() }

// Pins returns all of a pinned result as one part, for [Session.Resume]. It does no I/O.
func (r Result) Pins() ([]byte, error) {
	parts, err := r.split(context.Background(), 1)
	if err != nil {
		return nil, err
	}
	return parts[0], nil
}

func (s Session) request(statement Statement, parameters arrow.RecordBatch) planner.Request {
	request := planner.Request{
		SQL: statement.SQL, Parameters: parameters, Schema: statement.Schema, Dialect: statement.Dialect,
		User: s.User.Name, Allowed: s.User.Allowed, Policies: s.User.Policies, Claims: s.User.Claims, Temporary: s.Uploads.Tables(),
	}
	if !statement.composed {
		request.TimeZone, request.Postgres = s.State()[TimeZone], s.Postgres
		request.Settings, request.ProcessID = s.Settings, s.ProcessID
	}
	return request
}

// Rights returns a request without a statement, which tells the planner who asks and what they may see.
func (s Session) Rights() planner.Request { return s.request(Statement{composed: true}, nil) }

var noColumns = arrow.NewSchema(nil, nil)

// Describe returns the schemas of a statement's result and parameters.
func (s Session) Describe(ctx context.Context, statement Statement) (result, parameters *arrow.Schema, err error) {
	return s.describeStatement(ctx, statement, false)
}

// Estimate is Describe for a statement that is being prepared, whose executions each have a schema of
// their own: see [planner.Request.Estimate].
func (s Session) Estimate(ctx context.Context, statement Statement) (result, parameters *arrow.Schema, err error) {
	return s.describeStatement(ctx, statement, true)
}

func (s Session) describeStatement(ctx context.Context, statement Statement, estimate bool) (result, parameters *arrow.Schema, err error) {
	if s.Uploads != nil && statement.IsDrop() {
		return noColumns, noColumns, nil
	}
	answer, chosen, err := s.carryOut(ctx, statement)
	if err != nil || chosen != nil && answer.SQL == "" {
		return noColumns, noColumns, err
	}
	request := s.request(answer, nil)
	request.Estimate = estimate
	return s.describe(ctx, request)
}

func (s Session) describe(ctx context.Context, request planner.Request) (result, parameters *arrow.Schema, err error) {
	type schemas struct{ result, parameters *arrow.Schema }
	both, err := admission.Prepare(ctx, s.Queries, s.User, request.SQL, func(ctx context.Context) (schemas, error) {
		result, parameters, err := s.Planner.Describe(ctx, request)
		return schemas{result, parameters}, err
	})
	return both.result, both.parameters, err
}

// Plan plans a statement and pins its tables, once for each row of its parameters.
func (s Session) Plan(ctx context.Context, statement Statement) (Result, error) {
	if s.Uploads != nil && statement.IsDrop() {
		return Result{Schema: noColumns, Chosen: &s.Chosen}, s.drop(ctx, statement)
	}
	answer, chosen, err := s.carryOut(ctx, statement)
	if err != nil {
		return Result{}, err
	} else if chosen != nil && answer.SQL == "" {
		return Result{Schema: noColumns, Chosen: chosen}, nil
	}
	result, err := s.planQuery(ctx, answer)
	result.Chosen = chosen
	return result, err
}

func (s Session) planQuery(ctx context.Context, statement Statement) (Result, error) {
	rows := statement.Parameters
	if rows == nil {
		rows = []arrow.RecordBatch{nil}
	} else if len(rows) == 0 {
		schema, _, err := s.Describe(ctx, statement)
		return Result{Schema: schema}, err
	}
	ctx, execution := admission.Begin(ctx)
	return admission.Prepare(ctx, s.Queries, s.User, statement.SQL, func(ctx context.Context) (Result, error) {
		result := Result{execution: execution, permit: s.newPermit()}
		defer result.permit.seal()
		for i, row := range rows {
			request := s.request(statement, row)
			request.Allowed = result.permit.allows
			plan, err := s.Planner.Plan(ctx, request)
			switch {
			case err != nil:
				return Result{}, err
			case i == 0:
				result.Schema = plan.Schema()
			case plan.Follows():
				return Result{}, fault.Invalid("a live feed never ends, so it takes one row of parameters")
			case !sameTypes(plan.Schema(), result.Schema):
				return Result{}, fault.Invalid("rows 1 and %d of the parameters give results of different types; cast the parameters in the query", i+1)
			}
			result.plans = append(result.plans, plan)
		}
		return result, nil
	})
}

// sameTypes compares column types only. Names may differ, since DuckDB builds them from the parameters' values.
func sameTypes(a, b *arrow.Schema) bool {
	return slices.EqualFunc(a.Fields(), b.Fields(), func(a, b arrow.Field) bool { return arrow.TypeEqual(a.Type, b.Type) })
}

// Run waits for admission and then streams a result, if the user still has the rights that it was planned under. An error ends the sequence.
func (s Session) Run(ctx context.Context, result Result) iter.Seq2[planner.Batch, error] {
	return func(yield func(planner.Batch, error) bool) {
		ctx, stop, err := s.whileAllowed(ctx, result)
		if err != nil {
			yield(planner.Batch{}, err)
			return
		}
		defer stop()
		for _, plan := range result.plans {
			for batch, err := range s.Queries.Run(result.execution.Continue(ctx), s.User, plan) {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

// Split returns up to n parts whose rows together are the result's. Any server with the same tables can resume one.
func (s Session) Split(ctx context.Context, result Result, n int) ([][]byte, error) {
	return admission.Prepare(ctx, s.Queries, s.User, result.plans[0].SQL(), func(ctx context.Context) ([][]byte, error) { return result.split(ctx, n) })
}

// Resume returns the result of a part from [Session.Split]. The caller must have verified that the part is genuine, as
// by a signature.
func (s Session) Resume(ctx context.Context, part []byte) (Result, error) {
	ctx, execution := admission.Begin(ctx)
	return admission.Prepare(ctx, s.Queries, s.User, admission.PartSQL, func(ctx context.Context) (Result, error) {
		permit, part, err := s.unstamp(part)
		if err != nil {
			return Result{}, err
		}
		plan, err := s.Planner.ResumeFor(ctx, part, s.Rights())
		if err != nil {
			return Result{}, err
		}
		return Result{Schema: plan.Schema(), plans: []*planner.Plan{plan}, execution: execution, permit: permit}, nil
	})
}

// Unshelve undoes [Result.Shelved].
func (s Session) Unshelve(ctx context.Context, shelved Result, pins []byte) (Result, error) {
	return s.Resume(shelved.execution.Continue(ctx), pins)
}
