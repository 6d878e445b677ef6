package admission

import (
	"context"
	"slices"
	"time"

	"hudiflight/internal/fault"
)

// admit blocks until the query may run. The caller must call finish afterwards, even after an error.
func (q *query) admit() error {
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if q.id == 0 {
		r.lastID++
		q.id = r.lastID
	}
	if q.feed && r.feeds >= r.limits.Feeds {
		return fault.Limit("the server is at its limit of %d live feeds; close one, or raise limits.feeds", r.limits.Feeds)
	} else if q.feed {
		r.feeds++
	} else {
		r.cores.noteArrival(q.user.Name)
		if r.slots.ask(&q.slot, false); !q.slot.holds() && r.inState[Queued] >= r.limits.Queued && !q.takePlaceInQueue() {
			r.slots.leave(&q.slot)
			return r.errBusy()
		}
	}
	r.active[q.id] = q
	r.ofUser[q.user.Name]++
	return q.awaitSlot(q.ctx)
}

func (r *Runner) errBusy() error {
	return fault.Limit("the server is busy, with %d queries running and %d queued; try again, or raise limits.queued", r.inState[Running], r.inState[Queued])
}

// takePlaceInQueue refuses the newest query of the user who has most waiting, unless that leaves them fewer than this
// query's user has. One that has begun its work is spared. The caller holds the lock.
func (q *query) takePlaceInQueue() bool {
	r := q.runner
	longest := r.slots.largest(func(l *line) int { return len(l.waiting) })
	if len(longest.waiting) <= len(r.slots.lineOf(q.user.Name).waiting) {
		return false
	}
	for _, c := range slices.Backward(longest.waiting) {
		if !c.query.begun {
			c.query.cancel(r.errBusy())
			r.slots.leave(c)
			return true
		}
	}
	return false
}

// regainSlot waits for a slot, ahead of the user's queries that have not begun. The caller holds the lock.
func (q *query) regainSlot() error {
	if !q.feed {
		q.runner.slots.ask(&q.slot, q.begun)
	}
	return q.awaitSlot(q.ctx)
}

// awaitSlot waits for the slot that the query has asked for, if it needs one. The caller holds the lock.
func (q *query) awaitSlot(ctx context.Context) error {
	if q.feed {
		q.setState(Following)
		return nil
	}
	q.setState(Queued)
	defer q.setState(Running) // Even after an error it has work to wind up.
	return q.await(ctx, &q.slot)
}

// await returns when a claim has been granted, and starts a time slice. The caller holds the lock, which is released meanwhile.
func (q *query) await(ctx context.Context, c *claim) error {
	for !c.holds() {
		if err := ctx.Err(); err != nil {
			return err
		}
		q.waitUnlocked(func() {
			select {
			case <-q.woken:
			case <-ctx.Done():
			}
		})
	}
	q.sliceBegan = time.Now()
	return nil
}

func (q *query) wake() {
	select {
	case q.woken <- struct{}{}:
	default:
	}
}

// waitUnlocked counts a wait, and releases the lock during it.
func (q *query) waitUnlocked(wait func()) {
	q.waitBegan = time.Now()
	q.runner.mu.Unlock()
	wait()
	q.runner.mu.Lock()
	q.waited += time.Since(q.waitBegan)
	q.waitBegan = time.Time{}
}

// stepAside gives up the query's slot and its turn on the cores. The caller holds the lock.
func (q *query) stepAside(state State) {
	q.runner.cores.leave(&q.core)
	q.runner.slots.leave(&q.slot)
	q.setState(state)
}

// stallUntil gives up the query's slot until its client has used a batch.
func (q *query) stallUntil(used <-chan struct{}) error {
	q.pausing.Lock()
	defer q.pausing.Unlock()
	r := q.runner
	r.mu.Lock()
	q.stepAside(Stalled)
	r.limitStalled()
	r.mu.Unlock()
	select {
	case <-used:
	case <-q.ctx.Done():
		return q.ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return q.regainSlot()
}

// limitStalled cancels the longest stall of the user who has most, if there are too many: a stalled query keeps its
// memory. The caller holds the lock.
func (r *Runner) limitStalled() {
	stalled := slices.DeleteFunc(r.stalledFor(0), func(q *query) bool { return q.ctx.Err() != nil })
	if len(stalled) <= r.limits.Stalled {
		return
	}
	ofUser := map[string]int{}
	for _, q := range stalled {
		ofUser[q.user.Name]++
	}
	slices.MaxFunc(stalled, func(a, b *query) int { return ofUser[a.user.Name] - ofUser[b.user.Name] }).cancel(fault.Limit(
		"the client stopped reading, and more than %d queries were waiting for theirs; read results promptly, or raise limits.stalled", r.limits.Stalled))
}

// stalledFor returns the queries that have been stalled that long, longest first. The caller holds the lock.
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
