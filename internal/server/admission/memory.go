package admission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
)

const (
	// evictAfter is how long a query must have been stalled before it may be cancelled to free memory for another.
	evictAfter = time.Second
	// briefTries is how often a query that ran out of memory within its first time slice just tries again. It is probably
	// small, and came at a moment when others had pinned everything.
	briefTries = 5
	// maxTurns is how often a query that ran out of memory waits for others and runs again. Newcomers may take the memory each time.
	maxTurns = 4
	// firstPatience is how long a query must have worked to show that it holds little. It triples with each turn of the one that waits.
	firstPatience = 5 * time.Second
	// floodQueries is how many more queries a user must have than another, in order to give way to theirs.
	floodQueries = 4
	// turnPoll is how often a query that waits for memory looks whether its turn has come.
	turnPoll = 20 * time.Millisecond
)

var (
	errGaveWay = fault.Limit("another query needed the memory; run this one again")
	errEvicted = fault.Limit("the client stopped reading, and another query needed the memory; read results promptly, or raise the server's memory budget")
)

// usesMemory reports whether the query has some of DuckDB's memory, and is not to be evicted. The caller holds the lock.
func (q *query) usesMemory() bool {
	return q.inEngine && q.attempt != nil && (q.state != Stalled || time.Since(q.changed) < evictAfter)
}

// competesWith reports whether another query may have the memory that this one lacked. The caller holds the lock.
func (q *query) competesWith(other *query) bool {
	return !q.overUserLimit || other.user.Name == q.user.Name
}

// canRunAgain reports whether the client has had nothing of the query's result yet.
func (q *query) canRunAgain() bool { return !q.feed && q.rows.Load() == 0 }

// runInTurns runs the query's work. If memory runs out, it frees some and runs the work again: it cancels stalled queries,
// twice as many at each attempt, or else waits for the queries that it ran beside. A query that cannot run again
// still cancels stalled ones, but fails, and the client's retry finds room.
func (q *query) runInTurns(work func(context.Context) error) error {
	for victims, tries, patience := 1, 0, firstPatience; ; {
		began := time.Now()
		ranAlone, err := q.runOnce(work)
		if errors.Is(err, errGaveWay) && q.canRunAgain() {
			if err := q.giveWay(); err != nil {
				return err
			}
			continue
		} else if !errors.Is(err, fault.ErrNoMemory) {
			return err
		}
		switch evicted := q.evictStalled(victims); {
		case !q.canRunAgain():
			return err
		case evicted:
			victims *= 2
		case ranAlone || q.turns == maxTurns:
			return err
		case time.Since(began) < timeSlice && tries < briefTries:
			tries++
			time.Sleep(turnPoll)
		default:
			if err := q.awaitTurn(patience); err != nil {
				return err
			}
			patience *= 3
		}
	}
}

// An attempt is one run of a query's work, which knows it as an [admitted.Query].
type attempt struct {
	query *query
	ctx   context.Context
	stop  context.CancelCauseFunc
	began time.Time
	ended chan struct{}

	// The runner's lock guards these. growth is by how many bytes the process has grown while this was at work.
	growth int64
	// slices counts the time slices that it has used up.
	slices int
	// besideAny is set once another query has used DuckDB's memory meanwhile, and besideOwn if that was the same user's.
	besideAny, besideOwn bool
}

// MemoryLimit implements [admitted.Query].
func (a *attempt) MemoryLimit() (user string, bytes int64) {
	return a.query.user.Name, a.query.user.Limits.Memory
}

func (a *attempt) noteNeighbour(other *query) {
	if a != nil && other.usesMemory() {
		a.besideAny, a.besideOwn = true, a.besideOwn || other.user.Name == a.query.user.Name
	}
}

// runOnce also reports whether the query had the memory to itself.
func (q *query) runOnce(work func(context.Context) error) (ranAlone bool, err error) {
	r, a := q.runner, &attempt{query: q, began: time.Now(), ended: make(chan struct{})}
	a.ctx, a.stop = context.WithCancelCause(admitted.With(q.ctx, a))
	defer close(a.ended)

	r.mu.Lock()
	q.attempt, q.begun = a, true
	for _, other := range r.active {
		if other != q {
			a.noteNeighbour(other)
			other.attempt.noteNeighbour(q)
		}
	}
	r.mu.Unlock()

	err = recovering(func() error { return work(a.ctx) })
	err = cmp.Or(context.Cause(a.ctx), err) // Interrupted work may return nil, but its result is incomplete.

	a.stop(nil)
	q.pausing.Lock() // A goroutine that the work left behind may be in Yield.
	defer q.pausing.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	q.attempt, q.overUserLimit = nil, errors.Is(err, admitted.ErrOverUserMemory)
	r.cores.leave(&q.core)
	return !a.besideAny || q.overUserLimit && !a.besideOwn, err
}

// awaitTurn gives up the query's slot until the queries that it ran beside, and its user's older ones, have let go of their
// memory. Those that wait like this go one at a time: first the user with the fewest queries, and then the oldest.
//
// While the memory is free, it does not wait for a query that has been at work for longer than patience.
func (q *query) awaitTurn(patience time.Duration) error {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	q.turns, q.awaitsTurn = q.turns+1, true
	defer func() { q.awaitsTurn = false }()
	newest, now := r.lastID, time.Now()
	wasThere := func(other *query) bool {
		return !other.attempt.began.After(now) || other.turns > 0 || other.id <= newest && other.user.Name == q.user.Name
	}
	holdsLittle := func(other *query) bool {
		return !q.overUserLimit && time.Since(other.attempt.began) >= patience && r.memoryIsFree != nil && r.memoryIsFree()
	}
	return q.waitBehind(func(other *query) bool {
		if other.awaitsTurn {
			return q.competesWith(other) && other.competesWith(q) && cmp.Or(r.compareUsers(other, q), cmp.Compare(other.id, q.id)) < 0
		}
		return q.competesWith(other) && other.usesMemory() && wasThere(other) && !holdsLittle(other)
	})
}

// compareUsers returns how many more queries a's user has than b's. The caller holds the lock.
func (r *Runner) compareUsers(a, b *query) int {
	return r.ofUser[a.user.Name] - r.ofUser[b.user.Name]
}

// givesWayTo reports whether a new sort, join or aggregate is to leave the memory to a query that has waited for it: one
// of a user who asks for much less, or one of the same user that is making its last attempt. The caller holds the lock.
func (q *query) givesWayTo(other *query) bool {
	if other.user.Name == q.user.Name {
		return other.turns == maxTurns && other.usesMemory()
	}
	return other.turns > 0 && !other.overUserLimit && (other.awaitsTurn || other.usesMemory()) && q.runner.compareUsers(q, other) >= floodQueries
}

// mustGiveWay is asked once a query has proved not to be small, and has yet little work to lose. The caller holds the lock.
func (q *query) mustGiveWay() bool {
	return q.inEngine && q.turns == 0 && q.canRunAgain() && q.findOther(q.givesWayTo) != nil
}

func (q *query) giveWay() error {
	q.runner.mu.Lock()
	defer q.runner.mu.Unlock()
	return q.waitBehind(q.givesWayTo)
}

// waitBehind gives up the query's slot for as long as another passes a test. The caller holds the lock.
func (q *query) waitBehind(goesFirst func(*query) bool) error {
	q.stepAside(Queued)
	for other := q.findOther(goesFirst); other != nil; other = q.findOther(goesFirst) {
		for goesFirst(other) {
			if err := q.ctx.Err(); err != nil {
				return err
			}
			q.waitUnlocked(func() { time.Sleep(turnPoll) })
		}
	}
	return q.regainSlot()
}

// findOther returns another active query that passes a test, or nil. The caller holds the lock.
func (q *query) findOther(test func(*query) bool) *query {
	for _, other := range q.runner.active {
		if other != q && test(other) {
			return other
		}
	}
	return nil
}

// evictStalled cancels up to n long-stalled queries that hold the memory that this one lacked, and waits for them to end.
// It reports whether any did.
func (q *query) evictStalled(n int) bool {
	q.runner.mu.Lock()
	victims := slices.DeleteFunc(q.runner.stalledFor(evictAfter), func(other *query) bool { return !other.inEngine || !q.competesWith(other) })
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
