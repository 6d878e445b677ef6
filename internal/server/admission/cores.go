package admission

import (
	"runtime"
	"time"
)

// A slot is not enough for a quick answer: neither Go nor the kernel prefers a look-up to the many threads of sorts and
// scans, and it would wait behind them at each of its steps. So a query that has worked for a time slice needs a turn on
// the cores for each further one. There are as many turns as slots until the cores are crowded, and then fewer.
const (
	timeSlice = 100 * time.Millisecond
	// turnLapse ends the turn of a query that cannot pause, such as one inside a single long function call.
	turnLapse = time.Second
	// The cores are crowded if a goroutine that is due every probeInterval is more than maxDelay late.
	probeInterval, maxDelay = 20 * time.Millisecond, 8 * time.Millisecond
	// calmProbes in a row add a turn.
	calmProbes = 10
	// sharedFor is how long a user counts as present after a query.
	sharedFor = 10 * time.Second
)

// cores hands out the turns of long queries. The runner's lock guards it.
type cores struct {
	*pool
	probing bool
	calm    int
	// lastUser sent the newest query, and shared is when one last came from another user than the one before it.
	lastUser string
	shared   time.Time
}

func (c *cores) noteArrival(user string) {
	if c.lastUser != "" && c.lastUser != user {
		c.shared = time.Now()
	}
	c.lastUser = user
}

// Yield lets other queries work, once this one has used its time slice.
func (a *attempt) Yield() error {
	q := a.query
	if !q.pausing.TryLock() { // Another of its goroutines is waiting already.
		return nil
	}
	defer q.pausing.Unlock()
	if q.feed || a.ctx.Err() != nil || time.Since(q.sliceBegan) < timeSlice {
		return nil
	}
	r := q.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if !q.slot.holds() { // Another user has taken it.
		r.cores.leave(&q.core)
		if err := q.awaitSlot(a.ctx); err != nil {
			return err
		}
	}
	switch a.slices++; {
	case a.slices == 1: // It may be a look-up that has only waited for a store, or for the cores.
		r.cores.grant(&q.core)
	case a.slices == 2 && q.mustGiveWay():
		a.stop(errGaveWay)
		return errGaveWay
	default:
		r.cores.ask(&q.core, q.turns > 0 && q.inEngine) // Others wait for the memory of one that has had a turn at it.
	}
	if !r.cores.probing {
		r.probe()
	}
	return q.await(a.ctx, &q.core)
}

// probe measures how late a goroutine runs, again and again while there are long queries. The caller holds the lock.
func (r *Runner) probe() {
	r.cores.probing = true
	due := time.Now().Add(probeInterval)
	time.AfterFunc(probeInterval, func() {
		runtime.Gosched() // It queues as one does that the network has woken.
		delay := time.Since(due)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.adjustTurns(delay); len(r.cores.lines) > 0 {
			r.probe()
		} else {
			r.cores.probing, r.cores.size = false, r.limits.Running
		}
	})
}

// adjustTurns halves the turns if the cores are crowded, and otherwise adds to them slowly. A lone user keeps one for
// each core. The caller holds the lock.
func (r *Runner) adjustTurns(delay time.Duration) {
	c, least := &r.cores, runtime.GOMAXPROCS(0)
	if time.Since(c.shared) < sharedFor || len(r.slots.lines) > 1 {
		least = 1
	}
	if c.calm++; delay > maxDelay {
		c.size, c.calm = min(c.size, c.held)/2, 0
	} else if c.calm >= calmProbes {
		c.size, c.calm = c.size+1, 0
	}
	c.size = min(max(c.size, least), r.limits.Running)
	c.serve()
	r.endLapsedTurn()
}

// endLapsedTurn lets another query work beside one that has not paused. Each that does so crowds the cores further, and
// makes the others slower to pause, so the next is given longer. The caller holds the lock.
func (r *Runner) endLapsedTurn() {
	var oldest *claim
	patience := turnLapse
	for _, q := range r.active {
		switch {
		case q.attempt == nil || q.attempt.slices == 0 || q.state != Running || !q.waitBegan.IsZero():
		case !q.core.holds():
			patience += turnLapse
		case oldest == nil || q.core.granted.Before(oldest.granted):
			oldest = &q.core
		}
	}
	if oldest != nil && time.Since(oldest.granted) >= patience {
		r.cores.leave(oldest)
	}
}
