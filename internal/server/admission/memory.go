package admission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hudiflight/internal/fault"
)

const (
	// evictAfter is how long a query must have been stalled before it may be cancelled to free memory for another.
	evictAfter = time.Second
	// maxTurns is how often a query that ran out of memory waits for others and runs again. Newcomers may take the memory each time.
	maxTurns = 4
	// firstPatience is how long a query must have worked to show that it holds little. It triples with each turn of the one that waits.
	firstPatience = 5 * time.Second
	// turnPoll is how often a query that waits for memory looks whether its turn has come.
	turnPoll = 20 * time.Millisecond
)

var errEvicted = fault.Limit("the client stopped reading, and another query needed the memory; read results promptly, or raise the server's memory budget")

// usesMemory reports whether the query has some of DuckDB's memory, and is not to be evicted. The caller holds the lock.
func (q *query) usesMemory() bool {
	return q.inEngine && (q.state == Running || q.state == Stalled && time.Since(q.changed) < evictAfter)
}

// anyOther reports whether another active query passes a test. The caller holds the lock.
func (q *query) anyOther(test func(*query) bool) bool {
	for _, other := range q.runner.active {
		if other != q && test(other) {
			return true
		}
	}
	return false
}

// canRunAgain reports whether the client has had nothing of the query's result yet.
func (q *query) canRunAgain() bool { return !q.feed && q.rows.Load() == 0 }

// runInTurns runs the query's work. If memory runs out, it frees some and runs the work again: it cancels stalled queries,
// twice as many at each attempt, or else waits for the queries that it ran beside. A query that cannot run again
// still cancels stalled ones, but fails, and the client's retry finds room.
func (q *query) runInTurns(work func(context.Context) error) error {
	for victims, turns, patience := 1, 0, firstPatience; ; victims *= 2 {
		ranAlone, err := q.runOnce(work)
		if !errors.Is(err, fault.ErrNoMemory) {
			return err
		}
		evicted := q.evictStalled(victims)
		if !q.canRunAgain() {
			return err
		} else if evicted {
			continue
		} else if turns++; turns > maxTurns || ranAlone {
			return err
		} else if err := q.awaitTurn(patience); err != nil {
			return err
		}
		patience *= 3
	}
}

// An attempt is one run of a query's work.
type attempt struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	began time.Time
	ended chan struct{}
	// growth is by how many bytes the process has grown while this was at work. The runner's lock guards it.
	growth int64
}

// runOnce also reports whether the query had DuckDB's memory to itself.
func (q *query) runOnce(work func(context.Context) error) (ranAlone bool, err error) {
	r, a := q.runner, &attempt{began: time.Now(), ended: make(chan struct{})}
	a.ctx, a.stop = context.WithCancelCause(q.ctx)
	defer close(a.ended)
	defer a.stop(nil)

	r.mu.Lock()
	if q.attempt = a; q.inEngine {
		r.engineRuns++
	}
	runs, beganAlone := r.engineRuns, !q.anyOther((*query).usesMemory)
	r.mu.Unlock()

	err = recovering(func() error { return work(a.ctx) })

	r.mu.Lock()
	defer r.mu.Unlock()
	q.attempt = nil
	// Interrupted work may return nil, but its result is incomplete.
	return beganAlone && r.engineRuns == runs, cmp.Or(context.Cause(a.ctx), err)
}

// awaitTurn gives up the query's slot until the queries that are there now have let go of their memory.
// Those that wait like this go one at a time, oldest first. Newer queries are not held up.
//
// While the memory is free, it does not wait for a query that has been at work for longer than patience.
func (q *query) awaitTurn(patience time.Duration) error {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	q.setState(Queued)
	q.awaitsTurn, q.hadTurn = true, true
	defer func() { q.awaitsTurn = false }()
	newest := r.lastID
	holdsLittle := func(other *query) bool {
		return other.attempt != nil && time.Since(other.attempt.began) >= patience && r.memoryIsFree != nil && r.memoryIsFree()
	}
	goesFirst := func(other *query) bool {
		return other.usesMemory() && (other.id <= newest || other.hadTurn) && !holdsLittle(other) || other.awaitsTurn && other.id < q.id
	}
	for q.anyOther(goesFirst) && q.ctx.Err() == nil {
		r.mu.Unlock()
		time.Sleep(turnPoll)
		r.mu.Lock()
	}
	q.waited += time.Since(q.changed)
	if err := q.ctx.Err(); err != nil {
		return err
	}
	return q.acquireSlot()
}

// evictStalled cancels up to n long-stalled queries that hold DuckDB memory, and waits for them to end. It reports
// whether any did.
func (q *query) evictStalled(n int) bool {
	q.runner.mu.Lock()
	victims := slices.DeleteFunc(q.runner.stalledFor(evictAfter), func(other *query) bool { return !other.inEngine })
	victims = victims[:min(n, len(victims))]
	for _, victim := range victims {
		victim.cancel(errEvicted)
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
