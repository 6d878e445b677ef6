// Package admission shares a server among its users' queries. A [Runner] admits them within [Limits], lists and cancels
// them, and logs, counts and remembers each one.
//
// Users take turns at three things: the slots, the cores (cores.go) and DuckDB's memory (memory.go).
//
// A query needs one of a fixed number of slots to run. It gives up the slot while its client is not reading. So a
// stalled client blocks nobody else, and a client can read the streams of a parallel read one after another without
// deadlock. Live feeds mostly sleep, and take no slot.
package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

// ErrDraining refuses or ends a query because the server is about to stop.
var ErrDraining = errors.New("the server is shutting down; connect again")

// Limits bound the queries of all users together.
type Limits struct {
	// Running is how many queries run at once, and Queued how many more may wait for a slot. Further ones are refused.
	Running, Queued int
	// Stalled is how many queries may wait for their clients to read. Beyond that, the longest stalled is cancelled.
	Stalled int
	// Feeds is the number of live feeds.
	Feeds int
	// Time is how long a query may take, waits included. It does not apply to live feeds.
	Time time.Duration
}

// DefaultLimits stand in for limits that are zero.
var DefaultLimits = Limits{Running: max(16, 2*runtime.GOMAXPROCS(0)), Queued: 1024, Stalled: 128, Feeds: 256, Time: time.Hour}

// Options are all optional.
type Options struct {
	Limits
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// MemoryIsFree reports whether most of DuckDB's memory is unused. Without it, that is never assumed.
	MemoryIsFree func() bool
}

// A Runner admits queries and runs them. It is safe for concurrent use.
type Runner struct {
	limits  Limits
	log     *slog.Logger
	metrics *metrics

	memoryIsFree func() bool

	mu      sync.Mutex
	slots   *pool
	cores   cores
	history history
	lastID  int64
	active  map[int64]*query
	inState map[State]int
	ofUser  map[string]int
	feeds   int
	// finished is signalled when a query is removed from active.
	finished sync.Cond
}

// New returns a runner with no queries.
func New(options Options) *Runner {
	limits := Limits{
		Running: cmp.Or(options.Running, DefaultLimits.Running),
		Queued:  cmp.Or(options.Queued, DefaultLimits.Queued),
		Stalled: cmp.Or(options.Stalled, DefaultLimits.Stalled),
		Feeds:   cmp.Or(options.Feeds, DefaultLimits.Feeds),
		Time:    cmp.Or(options.Time, DefaultLimits.Time),
	}
	r := &Runner{
		limits:       limits,
		memoryIsFree: options.MemoryIsFree,
		log:          cmp.Or(options.Log, slog.Default()),
		slots:        newPool(limits.Running, true),
		cores:        cores{pool: newPool(limits.Running, false)},
		history:      history{shelves: map[shelfKey]*shelf{}},
		ofUser:       map[string]int{},
		active:       map[int64]*query{},
		inState:      map[State]int{},
	}
	r.finished.L = &r.mu
	r.metrics = newMetrics(options.Metrics, r.count)
	return r
}

// A State is what a query is doing.
type State string

// The states.
const (
	Queued    State = "queued"
	Running   State = "running"
	Stalled   State = "stalled"   // Its client is not reading.
	Following State = "following" // It is a live feed.
	Ended     State = "ended"
)

// Info describes a query.
type Info struct {
	ID          int64
	User, SQL   string
	State       State
	Started     time.Time
	Rows, Bytes int64
	// Address is the client's.
	Address string
	// Took is the time that it has been planned and run for, and Waited the part of that in which it was the turn of others.
	Took, Waited time.Duration
	// Tables lists the tables and views that the statement names, with ", " between them.
	Tables string
	// The rest are zero until it ends. Outcome is "ok", "cancelled", "rejected", "limited" or "failed".
	Ended          time.Time
	Outcome, Error string
}

// List returns the user's queries that have not ended, or everyone's for an admin, oldest first.
func (r *Runner) List(user auth.User) []Info {
	r.mu.Lock()
	defer r.mu.Unlock()
	var list []Info
	for _, q := range r.active {
		if maySee(user, q.user.Name) {
			info := infoOf(q.record())
			info.SQL = q.sql
			list = append(list, info)
		}
	}
	slices.SortFunc(list, func(a, b Info) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// Cancel ends a query that [Runner.List] shows to the user.
func (r *Runner) Cancel(user auth.User, id int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := r.active[id]
	if q == nil || !maySee(user, q.user.Name) {
		return fault.NotFound("query %d is not running", id)
	}
	q.cancel(fmt.Errorf("%s stopped the query: %w", user.Name, context.Canceled))
	return nil
}

// Wait returns when no query is running, including those that were cancelled but have not yet stopped.
func (r *Runner) Wait() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.active) > 0 {
		r.finished.Wait()
	}
}

func (r *Runner) count(state State) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.inState[state]
}
