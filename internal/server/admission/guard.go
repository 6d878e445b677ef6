package admission

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"hudiflight/internal/fault"
)

// guardPoll is how often a guard measures the process.
const guardPoll = 10 * time.Millisecond

var errOverBudget = fault.Limit("%w: the server reached its memory budget, and this query was the largest; ask for less at once, or raise the budget", fault.ErrNoMemory)

// A Guard is the last defence of the memory budget, against what no other limit counts.
type Guard struct {
	// Limit is the most bytes that the process may keep resident. It may pass that by a twentieth while a remedy is under way.
	Limit int64
	// Measure returns the bytes that are resident, and how many of them are in caches.
	Measure func() (resident, cached int64)
	// Allow is told after each measurement how much the process may still grow. It stops a query that allocates faster than the guard can act.
	Allow func(bytes int64)
	// Release returns garbage to the operating system.
	Release func()
}

// Watch holds the process to the limit until ctx ends. When releasing garbage is not enough, it stops the largest query,
// which runs again later if it can.
func (g Guard) Watch(ctx context.Context, r *Runner) {
	w := &watcher{Guard: g, runner: r, ticks: time.Tick(guardPoll)}
	defer g.Allow(math.MaxInt64 / 2)
	for w.tick(ctx) {
		if w.resident <= g.Limit || !r.anyActive() {
			continue
		}
		released := make(chan struct{})
		go func() { g.Release(); close(released) }()
		if w.await(ctx, released, time.Minute); w.resident <= g.Limit {
			continue
		}
		w.await(ctx, r.stopLargest(g.Limit/100), stopTimeout)
	}
}

// A watcher is a guard at work.
type watcher struct {
	Guard
	runner             *Runner
	ticks              <-chan time.Time
	resident, uncached int64
}

// tick waits for the next measurement. It reports false once ctx has ended.
func (w *watcher) tick(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-w.ticks:
	}
	resident, cached := w.Measure()
	w.Allow(w.Limit + w.Limit/20 - resident)
	w.runner.noteGrowth(resident - cached - w.uncached)
	w.resident, w.uncached = resident, resident-cached
	return true
}

// await goes on measuring until a remedy is done, or its time is up, or the process has grown by another twentieth of the limit.
func (w *watcher) await(ctx context.Context, done <-chan struct{}, most time.Duration) {
	ceiling, deadline := w.resident+w.Limit/20, time.Now().Add(most)
	for waiting := true; waiting; {
		select {
		case <-done:
			waiting = false
		default:
		}
		waiting = w.tick(ctx) && waiting && w.resident <= ceiling && time.Now().Before(deadline)
	}
}

func (r *Runner) anyActive() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.active) > 0
}

// noteGrowth adds to the growth of every query that is at work.
func (r *Runner) noteGrowth(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, q := range r.active {
		if q.attempt != nil && q.state != Stalled && q.waitBegan.IsZero() {
			q.attempt.growth = max(q.attempt.growth+bytes, 0)
		}
	}
}

// stopLargest returns a channel that is closed when the query has stopped, or nil if none has grown by the least bytes.
//
// DuckDB's threads do not tell for whom they allocate. So the suspects are the queries that were at work during at least half
// as much growth as any. Of those it stops one that loses least by a mistake, and of these the newest: an older one was
// there before the growth began.
func (r *Runner) stopLargest(least int64) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	var suspects []*query
	for _, q := range r.active {
		if q.attempt != nil && q.attempt.ctx.Err() == nil {
			suspects, least = append(suspects, q), max(least, q.attempt.growth/2)
		}
	}
	if suspects = slices.DeleteFunc(suspects, func(q *query) bool { return q.attempt.growth < least }); len(suspects) == 0 {
		return nil
	}
	q := slices.MinFunc(suspects, func(a, b *query) int {
		return cmp.Or(cmp.Compare(a.claimToGoOn(), b.claimToGoOn()), cmp.Compare(b.id, a.id))
	})
	r.metrics.stoppedForMemory.Inc()
	if q.canRunAgain() {
		q.attempt.stop(errOverBudget)
	} else {
		q.cancel(errOverBudget)
	}
	return q.attempt.ended
}

// claimToGoOn is least for a query that can run again, and greatest for a stream of single rows, whose memory is bounded.
func (q *query) claimToGoOn() int {
	switch {
	case q.canRunAgain():
		return 0
	case q.inEngine:
		return 1
	}
	return 2
}
