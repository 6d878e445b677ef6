package admission

import (
	"cmp"
	"context"
	"iter"
	"time"

	"hudiflight/internal/admitted"
	"hudiflight/internal/columnar"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

// stallAfter is how long a client may take to accept a batch before its query counts as stalled.
const stallAfter = 200 * time.Millisecond

// A Plan is the part of [planner.Plan] that a runner uses.
type Plan interface {
	SQL() string
	Follows() bool
	UsesEngine() bool
	Run(ctx context.Context) iter.Seq2[planner.Batch, error]
	Scans() []planner.Scan
}

// Prepare runs work that precedes execution, such as describing, planning or splitting a query, within a runner's
// limits. It reports only a failure or a wait, since the [Execution] is reported when it has run. Work that ignores
// cancellation may continue after Prepare returns, so it must share no variable with the caller.
func Prepare[T any](ctx context.Context, r *Runner, user auth.User, sql string, work func(context.Context) (T, error)) (T, error) {
	var result, none T
	q := r.newQuery(ctx, user, sql)
	q.prepares = true
	q.start(func(ctx context.Context) (err error) {
		result, err = work(ctx)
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

// Run is [planner.Plan.Run] within the limits. A query that is cancelled or times out stops its plan and frees its
// resources at once, even if the loop's body is blocked.
func (r *Runner) Run(ctx context.Context, user auth.User, plan Plan) iter.Seq2[planner.Batch, error] {
	return func(yield func(planner.Batch, error) bool) {
		s := &stream{
			query: r.newQuery(ctx, user, plan.SQL()), plan: plan,
			batches: make(chan planner.Batch), used: make(chan struct{}, 1),
		}
		s.feed = plan.Follows()
		streaming, tells := plan.(interface{ Streams() bool })
		s.inEngine = plan.UsesEngine() && !s.feed && (!tells || !streaming.Streams())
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
	// Batches are retained, so that they stay valid if the plan stops. The consumer acknowledges each one on used.
	batches chan planner.Batch
	used    chan struct{}
}

// consume passes batches to yield until the query ends. It returns false if yield stopped it.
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

func (s *stream) produce(ctx context.Context) error {
	for batch, err := range s.plan.Run(ctx) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		} else if err := s.deliver(batch); err != nil {
			return err
		} else if err := admitted.From(ctx).Yield(); err != nil {
			return err
		}
	}
	return nil
}

// deliver returns once the consumer has used a batch and the query may work again.
func (s *stream) deliver(batch planner.Batch) error {
	if batch.Computed && s.inEngine { // Only this goroutine changes it.
		s.runner.mu.Lock()
		s.inEngine = false
		s.runner.mu.Unlock()
	}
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
	select {
	case <-s.used:
		return nil
	case <-time.After(stallAfter):
		return s.stallUntil(s.used)
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

func release(batch planner.Batch) {
	if batch.Rows != nil {
		batch.Rows.Release()
	}
}
