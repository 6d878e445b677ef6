package admission

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

// patience is how long a client may take over a batch before its query counts as stalled.
const patience = 200 * time.Millisecond

// A Plan is the part of [planner.Plan] that a runner uses.
type Plan interface {
	SQL() string
	Follows() bool
	UsesEngine() bool
	Run(ctx context.Context) iter.Seq2[planner.Batch, error]
	Scans() []planner.Scan
}

// Prepare does work that comes before a run, such as describing, planning or
// splitting a query, within a runner's limits. Only a failure or a wait is logged and
// counted, since the run will be. Work that ignores the end of its context
// may outlast the call, so it must share no variable with the caller.
func Prepare[T any](ctx context.Context, r *Runner, user auth.User, sql string, work func(context.Context) (T, error)) (T, error) {
	var result, none T
	q := r.newQuery(ctx, user, sql, false)
	q.start(func() (err error) {
		result, err = work(q.ctx)
		return err
	}, func(err error) {
		if err != nil {
			r.report(q, nil, err)
		} else if q.waited > 0 {
			r.reportWait(q)
		}
	})
	if err := q.wait(); err != nil {
		return none, err
	}
	return result, nil
}

// Run is [planner.Plan.Run] within the limits. A query that is cancelled or runs
// out of time lets go of its plan at once, even if the loop's body is blocked.
func (r *Runner) Run(ctx context.Context, user auth.User, plan Plan) iter.Seq2[planner.Batch, error] {
	return func(yield func(planner.Batch, error) bool) {
		s := &stream{
			query: r.newQuery(ctx, user, plan.SQL(), plan.Follows()), plan: plan,
			batches: make(chan planner.Batch), used: make(chan struct{}, 1),
		}
		s.inEngine = plan.UsesEngine() && !s.feed
		s.start(s.produce, func(err error) { r.report(s.query, plan.Scans(), err) })
		defer s.cancel(nil) // The loop's body may panic.
		abandoned := !s.consume(yield)
		if abandoned {
			s.cancel(nil)
		}
		if err := s.wait(); err != nil && !abandoned {
			yield(planner.Batch{}, err)
		}
	}
}

// A stream passes a plan's batches from the query's goroutine to the caller's,
// one at a time. Neither waits for the other once the query's context has ended.
type stream struct {
	*query
	plan Plan
	// batches are retained, so that they outlive a stopped plan. Each is answered on used.
	batches chan planner.Batch
	used    chan struct{}
}

// consume reports false if yield did.
func (s *stream) consume(yield func(planner.Batch, error) bool) bool {
	for {
		select {
		case batch := <-s.batches:
			more := yield(batch, nil)
			if release(batch); !more {
				return false
			}
			s.used <- struct{}{}
		case <-s.ctx.Done():
			return true
		}
	}
}

// produce runs the plan. If that lacks memory it ends stalled queries, which may hold
// some, and runs it again. Ending twice as many each time keeps runs and victims few.
// Once rows have gone out only the client can try again, and will then find room.
func (s *stream) produce() error {
	for victims := 1; ; victims *= 2 {
		err := s.runOnce()
		if !errors.Is(err, fault.ErrNoMemory) || !s.displace(victims) || s.feed || s.rows.Load() > 0 {
			return err
		}
	}
}

func (s *stream) runOnce() error {
	for batch, err := range s.plan.Run(s.ctx) {
		if err = cmp.Or(err, s.ctx.Err()); err != nil {
			return err
		} else if err := s.deliver(batch); err != nil {
			return err
		}
	}
	return nil
}

// deliver returns once the consumer has used a batch and the query may work again.
func (s *stream) deliver(batch planner.Batch) error {
	var rows, bytes int
	if batch.Rows != nil {
		rows = int(batch.Rows.NumRows())
		bytes = columnar.ValueBytes(batch.Rows.Columns(), 0, rows)
		batch.Rows.Retain()
	}
	select {
	case s.batches <- batch:
		s.rows.Add(int64(rows))
		s.bytes.Add(int64(bytes))
	case <-s.ctx.Done():
		release(batch)
		return s.ctx.Err()
	}
	for stalled, slow := false, time.After(patience); ; {
		select {
		case <-slow:
			stalled = true
			s.stall()
		case <-s.used:
			if stalled {
				return s.resume()
			}
			return nil
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
}

func release(batch planner.Batch) {
	if batch.Rows != nil {
		batch.Rows.Release()
	}
}
