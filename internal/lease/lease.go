// Package lease shares a number of bytes among holders that can give their memory up and build it
// again, as a cursor can with its open pages. While there is enough, nobody is disturbed. When there is
// not, newcomers wait in turn, and memory is taken back from holders that are idle or have had a long turn.
package lease

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// idleTime is how long a holder must have paused before its memory goes to one that waits.
	idleTime = 100 * time.Millisecond
	// turnTime is how long a busy holder keeps its memory while others wait.
	turnTime = time.Second
)

// A Pool is safe for concurrent use.
type Pool struct {
	limit           int64
	free            *semaphore.Weighted
	waiting, leases atomic.Int64
}

// NewPool returns a pool of so many bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit, free: semaphore.NewWeighted(limit)} }

// EqualShare returns the pool's bytes divided among its open leases.
func (p *Pool) EqualShare() int64 { return p.limit / max(p.leases.Load(), 1) }

// A Lease is one holder's part of a pool. The holder works between [Lease.Resume] and
// [Lease.Pause], and calls the other methods only then.
type Lease struct {
	pool   *Pool
	giveUp func()

	working          sync.Mutex
	bytes            int64
	acquired, paused time.Time
	idle             *time.Timer
}

// Open returns a paused lease of no bytes. giveUp frees the holder's memory. It is never called while the holder works.
func (p *Pool) Open(giveUp func()) *Lease {
	p.leases.Add(1)
	return &Lease{pool: p, giveUp: giveUp}
}

// Resume starts a piece of work. The holder's memory may have been taken back since the last.
func (l *Lease) Resume() {
	l.working.Lock()
	if l.isWanted() && time.Since(l.acquired) >= turnTime {
		l.revoke()
	}
}

// Pause ends a piece of work.
func (l *Lease) Pause() {
	defer l.working.Unlock()
	if l.bytes == 0 {
		return
	} else if l.paused = time.Now(); l.idle == nil {
		l.idle = time.AfterFunc(idleTime, l.revokeIfIdle)
	} else {
		l.idle.Reset(idleTime)
	}
}

// Acquire waits for some bytes, in place of those that the lease had. It takes no more than
// half of the pool, so that two holders can always work side by side.
func (l *Lease) Acquire(ctx context.Context, bytes int64) error {
	l.Release()
	if bytes = min(bytes, l.pool.limit/2); !l.pool.free.TryAcquire(bytes) {
		l.pool.waiting.Add(1)
		defer l.pool.waiting.Add(-1)
		if err := l.pool.free.Acquire(ctx, bytes); err != nil {
			return err
		}
	}
	l.bytes, l.acquired = bytes, time.Now()
	return nil
}

// Release returns the lease's bytes to the pool.
func (l *Lease) Release() {
	if l.bytes > 0 {
		l.pool.free.Release(l.bytes)
		l.bytes = 0
	}
}

// Close ends the lease, and the piece of work.
func (l *Lease) Close() {
	defer l.working.Unlock()
	if l.Release(); l.idle != nil {
		l.idle.Stop()
	}
	l.pool.leases.Add(-1)
}

func (l *Lease) isWanted() bool { return l.bytes > 0 && l.pool.waiting.Load() > 0 }

func (l *Lease) revoke() {
	l.giveUp()
	l.Release()
}

func (l *Lease) revokeIfIdle() {
	l.working.Lock()
	defer l.working.Unlock()
	if l.isWanted() && time.Since(l.paused) >= idleTime {
		l.revoke()
	} else if l.bytes > 0 {
		l.idle.Reset(idleTime)
	}
}
