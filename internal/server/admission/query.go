package admission

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

// stopTimeout is how long a caller waits for work that has been cancelled.
const stopTimeout = time.Second

// A query is one unit of admitted work: a step of an execution.
type query struct {
	runner    *Runner
	execution *Execution
	// before is what the earlier steps of the execution took.
	before  steps
	user    auth.User
	sql     string
	feed    bool
	arrived time.Time
	// prepares is set unless it is the step that gives the rows.
	prepares bool
	// ctx ends when the query is cancelled or done. Its cause is the error that the client gets.
	ctx         context.Context
	cancel      context.CancelCauseFunc
	rows, bytes atomic.Int64
	// done is closed when the work has ended and been reported, and outcome is set.
	done    chan struct{}
	outcome error

	// pausing is held by whichever of the work's goroutines is waiting on behalf of all. It is taken before the runner's lock.
	pausing    sync.Mutex
	sliceBegan time.Time
	// woken is signalled when one of its claims is granted.
	woken chan struct{}

	// The runner's lock guards these. The state is empty before admission and after the end.
	id         int64
	state      State
	changed    time.Time
	slot, core claim
	waited     time.Duration
	waitBegan  time.Time // zero unless it is waiting
	begun      bool
	attempt    *attempt // nil unless its work is running
	// inEngine is set while it may hold much of DuckDB's memory, even if it is stalled.
	inEngine bool
	// turns counts its waits for memory, and awaitsTurn is set during one. overUserLimit is set if only its user's memory was full.
	turns                     int
	awaitsTurn, overUserLimit bool
}

func (r *Runner) newQuery(ctx context.Context, user auth.User, sql string) *query {
	q := &query{runner: r, user: user, sql: sql, arrived: time.Now(), done: make(chan struct{}), woken: make(chan struct{}, 1)}
	q.slot, q.core = claim{query: q, limit: user.Limits.Running}, claim{query: q}
	q.execution = executionOf(ctx)
	q.before = q.execution.takeSteps()
	q.id = q.before.id
	q.ctx, q.cancel = context.WithCancelCause(ctx)
	return q
}

func maySee(user auth.User, owner string) bool { return user.Admin || user.Name == owner }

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

// setState is called with the lock held.
func (q *query) setState(state State) {
	q.runner.inState[q.state]--
	q.runner.inState[state]++
	q.state, q.changed = state, time.Now()
}

// startTimeLimit starts the timer that cancels the query when its time is up.
func (q *query) startTimeLimit() *time.Timer {
	limit, setting := q.runner.limits.Time, "limits.query_time"
	if own := q.user.Limits.Time; 0 < own && own < limit {
		limit, setting = own, "the user's limits.query_time"
	}
	return time.AfterFunc(limit, func() {
		if !q.feed {
			q.cancel(fault.Limit("the query took longer than %s; narrow it, or raise %s", limit, setting))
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

// finish removes the query from the runner. Unless another step is to follow, the execution goes into the history.
func (q *query) finish() {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if q.state != "" {
		if q.feed {
			r.feeds--
		}
		q.stepAside("")
		delete(r.active, q.id)
		if r.ofUser[q.user.Name]--; r.ofUser[q.user.Name] == 0 {
			delete(r.ofUser, q.user.Name)
		}
	}
	if q.prepares && q.outcome == nil {
		q.execution.keepSteps(q.steps())
	} else {
		r.history.add(q.endedRecord())
	}
	r.finished.Broadcast()
}
