package admission

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

const (
	// stopTime is how long a caller waits for work that has been told to stop.
	stopTime = time.Second
	// displaceAfter is how long a query may be stalled before others may have its memory.
	displaceAfter = time.Second
)

var errDisplaced = fault.Limit("the client stopped reading, and another query needed the memory; read results promptly, or raise the server's memory budget")

// A query holds a slot exactly while it is Running.
type query struct {
	runner    *Runner
	user, sql string
	feed      bool
	inEngine  bool // It holds some of DuckDB's memory while it is stalled.
	started   time.Time
	// ctx ends when the query has to, or is done. Its cause is what the client is told.
	ctx         context.Context
	cancel      context.CancelCauseFunc
	rows, bytes atomic.Int64
	// done is closed when the work has ended and been reported, and outcome is set.
	done    chan struct{}
	outcome error

	// The runner's lock guards these. The state is empty before admission and after the end.
	id      int64
	state   State
	changed time.Time
	waited  time.Duration
}

func (r *Runner) newQuery(ctx context.Context, user auth.User, sql string, feed bool) *query {
	q := &query{runner: r, user: user.Name, sql: sql, feed: feed, started: time.Now(), done: make(chan struct{})}
	q.ctx, q.cancel = context.WithCancelCause(ctx)
	return q
}

func (q *query) visibleTo(user auth.User) bool { return user.Admin || user.Name == q.user }

// start admits the query and does its work in a goroutine of its own, so that the
// caller can leave work that DuckDB cannot interrupt. The work keeps its slot.
func (q *query) start(work func() error, report func(error)) {
	limit := q.limitTime()
	err := q.admit()
	go func() {
		if err == nil {
			// Work that was interrupted must not pass for complete.
			err = cmp.Or(safely(work), q.ctx.Err())
		}
		limit.Stop()
		q.outcome = q.explain(err)
		q.leave()
		_ = safely(func() error { report(q.outcome); return nil }) // A panic has been logged, and the outcome stands.
		close(q.done)
		q.cancel(nil)
	}()
}

// wait returns the query's outcome, or why it was stopped if it will not stop.
func (q *query) wait() error {
	<-q.ctx.Done()
	select {
	case <-q.done:
		return q.outcome
	case <-time.After(stopTime):
		return context.Cause(q.ctx)
	}
}

func safely(work func() error) (err error) {
	defer fault.Recover(&err)
	return work()
}

// admit returns once the query may work. Whatever it returns, leave must follow.
func (q *query) admit() error {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	q.id = r.lastID
	switch {
	case q.feed && r.feeds >= r.limits.Feeds:
		return fault.Limit("the server is at its limit of %d live feeds; close one, or raise limits.feeds", r.limits.Feeds)
	case q.feed:
		r.feeds++
	case r.inState[Running]+r.inState[Queued] >= r.limits.Running+r.limits.Queued:
		return fault.Limit("the server is busy, with %d queries running and %d queued; try again, or raise limits.queued",
			r.inState[Running], r.inState[Queued])
	}
	r.active[q.id] = q
	return q.work()
}

// work waits for a slot if the query needs one. The lock is held, except during the wait.
func (q *query) work() error {
	r := q.runner
	if q.feed {
		q.become(Following)
		return nil
	}
	if !r.slots.TryAcquire(1) {
		q.become(Queued)
		r.mu.Unlock()
		err := r.slots.Acquire(q.ctx, 1)
		r.mu.Lock()
		q.waited += time.Since(q.changed)
		if err != nil {
			return err
		}
	}
	q.become(Running)
	return nil
}

// become is called with the lock held.
func (q *query) become(state State) {
	r := q.runner
	if q.state == Running {
		r.slots.Release(1)
	}
	r.inState[q.state]--
	r.inState[state]++
	q.state, q.changed = state, time.Now()
}

// stall lets others work while the client is not reading. Since a stalled query
// keeps its memory, there is a limit to them too.
func (q *query) stall() {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	q.become(Stalled)
	stalled := slices.DeleteFunc(r.stalledFor(0), func(other *query) bool { return other.ctx.Err() != nil })
	if len(stalled) > r.limits.Stalled {
		stalled[0].cancel(fault.Limit("the client stopped reading, and more than %d queries were waiting for theirs; read results promptly, or raise limits.stalled",
			r.limits.Stalled))
	}
}

// stalledFor returns the queries that have been stalled that long, longest first. The lock is held.
func (r *Runner) stalledFor(least time.Duration) []*query {
	var stalled []*query
	for _, q := range r.active {
		if q.state == Stalled && time.Since(q.changed) >= least {
			stalled = append(stalled, q)
		}
	}
	slices.SortFunc(stalled, func(a, b *query) int { return a.changed.Compare(b.changed) })
	return stalled
}

// displace ends up to n long-stalled queries, and reports whether some have let go of their memory.
func (q *query) displace(n int) bool {
	q.runner.mu.Lock()
	victims := slices.DeleteFunc(q.runner.stalledFor(displaceAfter), func(other *query) bool { return !other.inEngine })
	victims = victims[:min(n, len(victims))]
	for _, victim := range victims {
		victim.cancel(errDisplaced)
	}
	q.runner.mu.Unlock()
	for _, victim := range victims {
		select {
		case <-victim.done:
		case <-q.ctx.Done():
			return false
		}
	}
	return len(victims) > 0
}

// resume undoes stall.
func (q *query) resume() error {
	q.runner.mu.Lock()
	defer q.runner.mu.Unlock()
	return q.work()
}

// limitTime returns the timer that ends the query when its time is up.
func (q *query) limitTime() *time.Timer {
	limit := q.runner.limits.Time
	return time.AfterFunc(limit, func() {
		if !q.feed {
			q.cancel(fault.Limit("the query took longer than %s; narrow it, or raise limits.query_time", limit))
		}
	})
}

// explain replaces the error of an interrupted query by the reason for the interruption.
func (q *query) explain(err error) error {
	if err != nil && q.ctx.Err() != nil {
		return context.Cause(q.ctx)
	}
	return err
}

// leave gives up all that the query holds.
func (q *query) leave() {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if q.state != "" && q.feed {
		r.feeds--
	}
	q.become("")
	delete(r.active, q.id)
	r.left.Broadcast()
}
