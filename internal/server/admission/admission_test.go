package admission

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

var ann, bob, admin = auth.User{Name: "ann"}, auth.User{Name: "bob"}, auth.User{Name: "root", Admin: true}

// A slowPlan takes a second over each batch of one row, on the tests' virtual clock.
type slowPlan struct {
	batches int
	feed    bool
	first   func(context.Context)
	last    func() error
	memory  memory.Allocator
	open    atomic.Int32
}

func newPlan(t *testing.T, batches int) *slowPlan {
	checked := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { checked.AssertSize(t, 0) })
	return &slowPlan{batches: batches, memory: checked}
}

func (p *slowPlan) SQL() string    { return "FROM trips" }
func (*slowPlan) UsesEngine() bool { return true }
func (p *slowPlan) Follows() bool  { return p.feed }
func (p *slowPlan) Scans() []planner.Scan {
	return []planner.Scan{{Table: catalog.ParseName("trips"), Steps: []fileindex.Step{{Name: "listing", Slices: 10}, {Name: "bloom", Slices: 3}}}}
}

func (p *slowPlan) Run(ctx context.Context) iter.Seq2[planner.Batch, error] {
	return func(yield func(planner.Batch, error) bool) {
		p.open.Add(1)
		defer p.open.Add(-1)
		if p.first != nil {
			p.first(ctx)
		}
		for range p.batches {
			select {
			case <-ctx.Done():
				return // A careless plan, which ends without saying why.
			case <-time.After(time.Second):
			}
			schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
			rows, _, err := array.RecordFromJSON(p.memory, schema, strings.NewReader(`[{"n": 7}]`))
			more := yield(planner.Batch{Rows: rows}, err)
			if rows.Release(); !more {
				return
			}
		}
		if p.last == nil {
			return
		} else if err := p.last(); err != nil {
			yield(planner.Batch{}, err)
		}
	}
}

func newRunner(limits Limits) *Runner {
	return New(Options{Limits: limits, Log: slog.New(slog.DiscardHandler)})
}

// start reads a plan in the background, pausing over each batch, and gives its outcome.
func start(t *testing.T, r *Runner, user auth.User, plan Plan, pause time.Duration) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		var failure error
		for batch, err := range r.Run(t.Context(), user, plan) {
			if failure = err; err == nil {
				time.Sleep(pause)
				assert.Equal(t, "7", batch.Rows.Column(0).ValueStr(0))
			}
		}
		outcome <- failure
	}()
	synctest.Wait()
	return outcome
}

func prepare(t testing.TB, r *Runner, sql string, work func(context.Context) error) error {
	_, err := Prepare(t.Context(), r, ann, sql, func(ctx context.Context) (any, error) { return nil, work(ctx) })
	return err
}

func states(r *Runner) (all []State) {
	synctest.Wait()
	for _, q := range r.List(admin) {
		all = append(all, q.State)
	}
	return all
}

func TestQueriesQueueAndThenAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan, began := newRunner(Limits{Running: 1, Queued: 1}), newPlan(t, 2), time.Now()
		first, second := start(t, r, ann, plan, 0), start(t, r, ann, plan, 0)
		assert.Equal(t, []State{Running, Queued}, states(r))
		require.ErrorIs(t, <-start(t, r, ann, plan, 0), fault.ErrLimit)
		require.ErrorContains(t, prepare(t, r, "", nil), "limits.queued")
		assert.Zero(t, time.Since(began))
		require.NoError(t, errors.Join(<-first, <-second))
		assert.Equal(t, 4*time.Second, time.Since(began))
		assert.Empty(t, states(r))
	})
}

func TestStreamsThatAreReadInTurnShareOneSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan := newRunner(Limits{Running: 1}), newPlan(t, 2)
		slow, quick := start(t, r, ann, plan, time.Minute), start(t, r, ann, plan, 0)
		time.Sleep(1500 * time.Millisecond)
		assert.Equal(t, []State{Stalled, Running}, states(r))
		require.NoError(t, <-quick)
		assert.Empty(t, slow)
		require.NoError(t, <-slow)
		assert.Zero(t, r.slots.held)
	})
}

func TestTheLongestStallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, older, newer := newRunner(Limits{Running: 1, Stalled: 1}), newPlan(t, 1), newPlan(t, 1)
		first, second := start(t, r, ann, older, time.Minute), start(t, r, bob, newer, time.Minute)
		time.Sleep(10 * time.Second)
		assert.Equal(t, []State{Stalled}, states(r))
		assert.Zero(t, older.open.Load(), "the plan stops while its consumer is still blocked")
		require.ErrorContains(t, <-first, "limits.stalled")
		require.NoError(t, <-second)
	})
}

func TestTimeLimitSparesFeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, feed := newRunner(Limits{Running: 1, Feeds: 1, Time: 5500 * time.Millisecond}), newPlan(t, 10)
		feed.feed = true
		following, long := start(t, r, ann, feed, 0), start(t, r, ann, newPlan(t, 10), 0)
		assert.Equal(t, []State{Following, Running}, states(r))
		require.ErrorContains(t, <-start(t, r, ann, feed, 0), "limits.feeds")
		require.ErrorContains(t, <-long, "limits.query_time")
		require.NoError(t, <-following)
		require.NoError(t, <-start(t, r, ann, feed, time.Second))

		err := prepare(t, r, "", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		require.ErrorIs(t, err, fault.ErrLimit)
	})
}

func TestUsersSeeAndCancelOnlyTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan := newRunner(Limits{Running: 1}), newPlan(t, 10)
		anns, bobs := start(t, r, ann, plan, 0), start(t, r, bob, plan, 0)
		require.Len(t, r.List(ann), 1)
		running, queued := r.List(ann)[0].ID, r.List(bob)[0].ID
		require.ErrorIs(t, r.Cancel(bob, running), fault.ErrNotFound)
		require.NoError(t, r.Cancel(bob, queued))
		require.ErrorIs(t, <-bobs, context.Canceled)
		require.NoError(t, r.Cancel(admin, running))
		require.ErrorContains(t, <-anns, "root stopped the query")
		assert.Empty(t, states(r))
	})
}

func TestEachQueryIsReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		r := New(Options{Limits: Limits{Running: 1}, Log: slog.New(slog.NewTextHandler(&log, nil))})
		damaged, buggy := newPlan(t, 1), newPlan(t, 0)
		damaged.last = func() error { return fault.Corrupt("a.parquet is short") }
		buggy.last = func() error { panic("a bug") }

		require.NoError(t, prepare(t, r, "FROM trips", func(context.Context) error { return nil }))
		require.NoError(t, <-start(t, r, ann, newPlan(t, 2), 0))
		require.ErrorIs(t, <-start(t, r, ann, damaged, 0), fault.ErrCorrupt)
		require.ErrorContains(t, <-start(t, r, ann, buggy, 0), "a bug")
		for _, err := range r.Run(t.Context(), bob, newPlan(t, 5)) {
			require.NoError(t, err)
			break
		}
		require.Error(t, prepare(t, r, "bad\n"+strings.Repeat("é", 1e5), func(context.Context) error { return fault.Invalid("no") }))

		lines := strings.Split(strings.TrimSpace(log.String()), "\n")
		require.Len(t, lines, 5)
		assert.Contains(t, lines[0], `user=ann outcome=ok ms=2000 queued_ms=0 rows=2 bytes=18 sql="FROM trips"`)
		assert.Regexp(t, `level=ERROR .* outcome=failed .* error="a.parquet is short"`, lines[1])
		assert.Contains(t, lines[3], "user=bob outcome=cancelled")
		assert.Contains(t, lines[4], "outcome=rejected")
		assert.Less(t, len(lines[4]), 2*maxLoggedBytes)
		assert.Equal(t, 2.0, testutil.ToFloat64(r.metrics.ended.WithLabelValues("failed")))
		assert.Equal(t, 4.0, testutil.ToFloat64(r.metrics.rows))
		assert.Equal(t, 4*7.0, testutil.ToFloat64(r.metrics.pruned.WithLabelValues("trips", "bloom", "slices")))
	})
}

func TestAWaitToBePlannedIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		r := New(Options{Limits: Limits{Running: 1}, Log: slog.New(slog.NewTextHandler(&log, nil))})
		running := start(t, r, bob, newPlan(t, 3), 0)
		require.NoError(t, prepare(t, r, "SELECT 42", func(context.Context) error { return nil }))
		require.NoError(t, <-running)
		assert.Contains(t, log.String(), `user=ann queued_ms=3000 sql="SELECT 42"`)
	})
}

func TestCallersLeaveWorkThatWillNotStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, deaf, began := newRunner(Limits{Running: 2, Time: time.Minute}), newPlan(t, 0), time.Now()
		deaf.last = func() error { time.Sleep(time.Hour); return nil }
		running := start(t, r, ann, deaf, 0)
		require.ErrorContains(t, prepare(t, r, "", func(context.Context) error { return deaf.last() }), "limits.query_time")
		require.ErrorContains(t, <-running, "limits.query_time")
		assert.Equal(t, time.Minute+stopTimeout, time.Since(began))
		assert.Equal(t, []State{Running, Running}, states(r), "the work keeps its slot")
		r.Wait()
		assert.Equal(t, time.Hour, time.Since(began))
	})
}

func TestALackOfMemoryEvictsTheLongestStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, holder, hungry := newRunner(Limits{}), newPlan(t, 1), newPlan(t, 0)
		errMemory := fault.Limit("%w: failed to pin block", fault.ErrNoMemory)
		var held []<-chan error
		for range 5 {
			held = append(held, start(t, r, bob, holder, time.Minute))
			time.Sleep(3 * time.Second)
		}
		begun := newPlan(t, 1)
		begun.last = func() error { return errMemory }
		require.ErrorIs(t, <-start(t, r, ann, begun, 0), errMemory, "rows are never sent twice")
		assert.EqualValues(t, 4, holder.open.Load(), "the next try finds room")

		hungry.last = func() error {
			if holder.open.Load() > 1 {
				return errMemory
			}
			return nil
		}
		for _, err := range r.Run(t.Context(), ann, hungry) {
			require.NoError(t, err)
		}
		for _, outcome := range held[:4] {
			require.ErrorIs(t, <-outcome, errEvicted)
		}
		require.NoError(t, <-held[4])

		hungry.last = func() error { return errMemory }
		require.ErrorIs(t, <-start(t, r, ann, hungry, 0), errMemory)
	})
}

func TestTheLogQuotesNoParameter(t *testing.T) {
	var log bytes.Buffer
	r := New(Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	for _, sql := range []string{"SELECT ?::INT", "SELECT $n::INT", PartSQL} {
		require.ErrorContains(t, prepare(t, r, sql, func(context.Context) error { return fault.Invalid("cannot convert 'hush'") }), "hush")
	}
	assert.Equal(t, 3, strings.Count(log.String(), `error="invalid request`))
	assert.NotContains(t, log.String(), "hush")
}

func TestAPanicInAReportIsConfined(t *testing.T) {
	for _, err := range newRunner(Limits{}).Run(t.Context(), ann, unreportablePlan{newPlan(t, 0)}) {
		require.NoError(t, err)
	}
}

type unreportablePlan struct{ Plan }

func (unreportablePlan) Scans() []planner.Scan { panic("a bug") }

func TestDrainingIsNoFailure(t *testing.T) {
	assert.Equal(t, "cancelled", outcomeOf(ErrDraining))
}

func BenchmarkOverhead(b *testing.B) {
	r, plan := newRunner(Limits{}), &slowPlan{}
	for b.Loop() {
		require.NoError(b, prepare(b, r, "", func(context.Context) error { return nil }))
		for _, err := range r.Run(b.Context(), ann, plan) {
			require.NoError(b, err)
		}
	}
}

func TestQueriesThatDoNotFitTogetherTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, sort, began := newRunner(Limits{}), newPlan(t, 0), time.Now()
		errMemory := fault.Limit("%w: failed to pin block", fault.ErrNoMemory)
		sort.last = func() error {
			if time.Sleep(time.Minute); sort.open.Load() > 1 {
				time.Sleep(time.Second)
				return errMemory
			}
			return nil
		}
		var outcomes []<-chan error
		for range 4 {
			outcomes = append(outcomes, start(t, r, ann, sort, 0))
		}
		time.Sleep(90 * time.Second)
		assert.Equal(t, []State{Running, Queued, Queued, Queued}, states(r))
		require.NoError(t, <-start(t, r, bob, newPlan(t, 1), 0))
		assert.Equal(t, 91*time.Second, time.Since(began), "a newcomer does not wait")
		for _, outcome := range outcomes {
			require.NoError(t, <-outcome)
		}

		runs := 0
		sort.last = func() error { runs++; return errMemory }
		require.ErrorIs(t, <-start(t, r, ann, sort, 0), errMemory)
		assert.Equal(t, 1, runs, "a query that fails alone is not run again")
	})
}

func TestALongQueryThatHoldsLittleDelaysNoTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, long, sort, began := newRunner(Limits{}), newPlan(t, 0), newPlan(t, 0), time.Now()
		r.memoryIsFree = func() bool { return time.Since(began) >= time.Minute }
		long.last = func() error { time.Sleep(5 * time.Minute); return nil }
		sort.last = func() error {
			if !r.memoryIsFree() {
				return fault.Limit("%w: failed to pin block", fault.ErrNoMemory)
			}
			return nil
		}
		running := start(t, r, bob, long, 0)
		require.NoError(t, <-start(t, r, ann, sort, 0))
		assert.Equal(t, time.Minute, time.Since(began))
		require.NoError(t, <-running)
	})
}

// A computedPlan only replays its result.
type computedPlan struct{ Plan }

func (p computedPlan) Run(ctx context.Context) iter.Seq2[planner.Batch, error] {
	return func(yield func(planner.Batch, error) bool) {
		for batch, err := range p.Plan.Run(ctx) {
			if batch.Computed = true; !yield(batch, err) {
				return
			}
		}
	}
}

func TestAComputedResultDelaysNoTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, sort, began := newRunner(Limits{}), newPlan(t, 0), time.Now()
		sort.last = func() error {
			if time.Since(began) < time.Second {
				return fault.Limit("%w: failed to pin block", fault.ErrNoMemory)
			}
			return nil
		}
		replaying := start(t, r, bob, computedPlan{newPlan(t, 100)}, 0)
		require.NoError(t, <-start(t, r, ann, sort, 0))
		assert.Less(t, time.Since(began), 2*time.Second)
		require.NoError(t, <-replaying)
	})
}
