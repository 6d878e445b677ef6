package admission

import (
	"slices"
	"time"

	"hudiflight/internal/fault"
)

const (
	// evictAfter is how long a query must have been stalled before it may be cancelled to free memory for another.
	evictAfter = time.Second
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

// beginRun returns a function that reports whether the query has had DuckDB's memory to itself since.
func (q *query) beginRun() (ranAlone func() bool) {
	if !q.inEngine {
		return func() bool { return true }
	}
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	r.engineRuns++
	run, beganAlone := r.engineRuns, !q.anyOther((*query).usesMemory)
	return func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return beganAlone && r.engineRuns == run
	}
}

// awaitTurn gives up the query's slot until the queries that are there now have let go of their memory.
// Those that wait like this go one at a time, oldest first. Newer queries are not held up.
func (q *query) awaitTurn() error {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	q.setState(Queued)
	q.awaitsTurn, q.hadTurn = true, true
	defer func() { q.awaitsTurn = false }()
	newest := r.lastID
	goesFirst := func(other *query) bool {
		return other.usesMemory() && (other.id <= newest || other.hadTurn) || other.awaitsTurn && other.id < q.id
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
