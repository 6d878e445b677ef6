package admission

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

// stopTimeout is how long a caller waits for work that has been cancelled.
const stopTimeout = time.Second

// A query is one unit of admitted work. It holds a slot exactly while its state is Running.
type query struct {
	runner    *Runner
	user, sql string
	feed      bool
	started   time.Time
	// ctx ends when the query is cancelled or done. Its cause is the error that the client gets.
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
	attempt *attempt // nil unless its work is running
	// inEngine is set while it may hold much of DuckDB's memory, even if it is stalled.
	inEngine bool
	// awaitsTurn is set while the query waits for memory, and hadTurn from then on.
	awaitsTurn, hadTurn bool
}

func (r *Runner) newQuery(ctx context.Context, user auth.User, sql string, feed bool) *query {
	q := &query{runner: r, user: user.Name, sql: sql, feed: feed, started: time.Now(), done: make(chan struct{})}
	q.ctx, q.cancel = context.WithCancelCause(ctx)
	return q
}

func (q *query) visibleTo(user auth.User) bool { return user.Admin || user.Name == q.user }

// start admits the query and runs its work in a new goroutine, so that the caller can return even if DuckDB cannot
// interrupt the work. Such work keeps its slot until it ends.
func (q *query) start(work func(context.Context) error, report func(error)) {
	limit := q.startTimeLimit()
	err := q.admit()
	go func() {
		if err == nil {
			err = q.runInTurns(work)
		}
		limit.Stop()
		q.outcome = q.interruptionCause(err)
		q.finish()
		_ = recovering(func() error { report(q.outcome); return nil }) // A panic has been logged, and the outcome stands.
		close(q.done)
		q.cancel(nil)
	}()
}

// wait returns the query's outcome. If a cancelled query does not stop in time, it returns the reason for the
// cancellation.
func (q *query) wait() error {
	<-q.ctx.Done()
	select {
	case <-q.done:
		return q.outcome
	case <-time.After(stopTimeout):
		return context.Cause(q.ctx)
	}
}

func recovering(work func() error) (err error) {
	defer fault.Recover(&err)
	return work()
}

// admit blocks until the query may run. The caller must call finish afterwards, even after an error.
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
	return q.acquireSlot()
}

// acquireSlot waits for a slot, if the query needs one. The caller holds the lock, which is released during the wait.
func (q *query) acquireSlot() error {
	r := q.runner
	if q.feed {
		q.setState(Following)
		return nil
	}
	if !r.slots.TryAcquire(1) {
		q.setState(Queued)
		r.mu.Unlock()
		err := r.slots.Acquire(q.ctx, 1)
		r.mu.Lock()
		q.waited += time.Since(q.changed)
		if err != nil {
			return err
		}
	}
	q.setState(Running)
	return nil
}

// setState changes the query's state, and releases its slot if it was running. The caller holds the lock.
func (q *query) setState(state State) {
	r := q.runner
	if q.state == Running {
		r.slots.Release(1)
	}
	r.inState[q.state]--
	r.inState[state]++
	q.state, q.changed = state, time.Now()
}

// stall gives up the query's slot while its client is not reading. A stalled query keeps its memory, so their number is
// limited too.
func (q *query) stall() {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	q.setState(Stalled)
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

// resume undoes stall.
func (q *query) resume() error {
	q.runner.mu.Lock()
	defer q.runner.mu.Unlock()
	return q.acquireSlot()
}

// startTimeLimit starts the timer that cancels the query when its time is up.
func (q *query) startTimeLimit() *time.Timer {
	limit := q.runner.limits.Time
	return time.AfterFunc(limit, func() {
		if !q.feed {
			q.cancel(fault.Limit("the query took longer than %s; narrow it, or raise limits.query_time", limit))
		}
	})
}

// interruptionCause replaces the error of an interrupted query by the reason for the interruption.
func (q *query) interruptionCause(err error) error {
	if err != nil && q.ctx.Err() != nil {
		return context.Cause(q.ctx)
	}
	return err
}

// finish releases the query's slot, and removes it from the runner.
func (q *query) finish() {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if q.state != "" && q.feed {
		r.feeds--
	}
	q.setState("")
	delete(r.active, q.id)
	r.finished.Broadcast()
}
