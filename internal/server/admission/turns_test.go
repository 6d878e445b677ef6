package admission

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

var errNoMemory = fault.Limit("%w: failed to pin block", fault.ErrNoMemory)

// flood starts n queries, and returns a function that waits for their errors.
func flood(t *testing.T, r *Runner, user auth.User, plan Plan, n int) (wait func() error) {
	var outcomes []<-chan error
	for range n {
		outcomes = append(outcomes, start(t, r, user, plan, 0))
	}
	return func() (all error) {
		for _, outcome := range outcomes {
			all = errors.Join(all, <-outcome)
		}
		return all
	}
}

func drain(ctx context.Context, r *Runner, user auth.User, plan Plan) (last error) {
	for _, err := range r.Run(ctx, user, plan) {
		last = err
	}
	return last
}

func countIn(r *Runner, user auth.User, state State) (n int) {
	synctest.Wait()
	for _, q := range r.List(user) {
		if q.State == state {
			n++
		}
	}
	return n
}

// timeOf returns how long a query takes.
func timeOf(t *testing.T, r *Runner, user auth.User, plan Plan) time.Duration {
	began := time.Now()
	require.NoError(t, <-start(t, r, user, plan, 0))
	return time.Since(began)
}

// busyPlan works for a time, and yields every 10 ms.
func busyPlan(t *testing.T, work time.Duration) *slowPlan {
	plan := newPlan(t, 0)
	plan.first = func(ctx context.Context) {
		for left := work; left > 0 && admitted.From(ctx).Yield() == nil; left -= 10 * time.Millisecond {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return plan
}

// growingPlan is a busy one that counts as holding memory after half a second.
func growingPlan(t *testing.T, work time.Duration, holding *atomic.Int32) *slowPlan {
	plan, before, after := newPlan(t, 0), busyPlan(t, time.Second/2), busyPlan(t, work-time.Second/2)
	plan.first = func(ctx context.Context) {
		if before.first(ctx); ctx.Err() == nil {
			holding.Add(1)
			defer holding.Add(-1)
			after.first(ctx)
		}
	}
	return plan
}

func TestTheQueueTakesUsersInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan := newRunner(Limits{Running: 1}), newPlan(t, 1)
		waits := []func() error{flood(t, r, ann, plan, 4), flood(t, r, bob, plan, 2), flood(t, r, admin, plan, 1)}
		var order []string
		for time.Sleep(time.Second / 2); len(order) < 7; time.Sleep(time.Second) {
			for _, q := range r.List(admin) {
				if q.State == Running {
					order = append(order, q.User)
				}
			}
		}
		assert.Equal(t, []string{"ann", "bob", "root", "ann", "bob", "ann", "ann"}, order)
		for _, wait := range waits {
			require.NoError(t, wait())
		}
	})
}

func TestALoneUserHasAllSlotsUntilAnotherComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, long := newRunner(Limits{Running: 4}), newPlan(t, 10)
		anns := flood(t, r, ann, long, 64)
		assert.Equal(t, 4, countIn(r, ann, Running))
		for range 20 {
			assert.Equal(t, 50*time.Millisecond, timeOf(t, r, bob, busyPlan(t, 50*time.Millisecond)))
		}
		assert.EqualValues(t, 4, long.open.Load(), "a slot that was lent goes back to the query that had it")

		bobs := flood(t, r, bob, newPlan(t, 3), 8)
		time.Sleep(1500 * time.Millisecond)
		assert.Equal(t, 2, countIn(r, ann, Running))
		assert.Equal(t, 2, countIn(r, bob, Running))
		require.NoError(t, errors.Join(anns(), bobs()))
		assert.Empty(t, r.slots.lines)
		assert.Empty(t, r.ofUser)
	})
}

func TestOneUserCannotFillTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan := newRunner(Limits{Running: 1, Queued: 4}), newPlan(t, 1)
		anns, bobs := flood(t, r, ann, plan, 10), flood(t, r, bob, plan, 10)
		assert.Equal(t, 2, countIn(r, ann, Queued))
		assert.Equal(t, 2, countIn(r, bob, Queued))
		require.ErrorContains(t, anns(), "limits.queued")
		require.ErrorContains(t, bobs(), "limits.queued")
	})
}

func TestTheUserWithMostStallsLosesOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, plan := newRunner(Limits{Stalled: 2}), newPlan(t, 1)
		var outcomes []<-chan error
		for _, user := range []auth.User{bob, ann, ann} {
			outcomes = append(outcomes, start(t, r, user, plan, time.Minute))
			time.Sleep(time.Second)
		}
		require.NoError(t, <-outcomes[0])
		require.ErrorContains(t, <-outcomes[1], "limits.stalled")
		require.NoError(t, <-outcomes[2])
	})
}

func TestAUsersOwnLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, ann := newRunner(Limits{}), auth.User{Name: "ann", Limits: auth.UserLimits{Running: 2, Time: 10 * time.Second, Memory: 99}}
		plan := newPlan(t, 3)
		plan.first = func(ctx context.Context) {
			_, bytes := admitted.From(ctx).MemoryLimit()
			assert.EqualValues(t, 99, bytes)
		}
		anns := flood(t, r, ann, plan, 5)
		assert.Equal(t, []State{Running, Running, Queued, Queued, Queued}, states(r))
		assert.Equal(t, time.Second, timeOf(t, r, bob, newPlan(t, 1)))
		require.NoError(t, anns())

		require.ErrorContains(t, <-start(t, r, ann, newPlan(t, 11), 0), "10s; narrow it, or raise the user's limits.query_time")
		assert.Equal(t, 11*time.Second, timeOf(t, r, bob, newPlan(t, 11)))
	})
}

// crowd makes the cores seem crowded until stop is called. On the virtual clock no goroutine is ever late.
func crowd(t *testing.T, r *Runner) (stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		for ticks := time.Tick(probeInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			r.mu.Lock()
			r.adjustTurns(2 * maxDelay)
			r.mu.Unlock()
		}
	}()
	return stop
}

func turnsHeld(r *Runner) int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cores.held
}

func TestLongQueriesTakeTurnsOnCrowdedCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(Limits{Running: 16})
		anns := flood(t, r, ann, busyPlan(t, 20*time.Second), 8)
		time.Sleep(time.Second)
		assert.Equal(t, 8, turnsHeld(r), "they are not crowded")

		calm := crowd(t, r)
		time.Sleep(time.Second)
		assert.Equal(t, 2, turnsHeld(r), "a lone user keeps all cores")

		assert.Equal(t, 150*time.Millisecond, timeOf(t, r, bob, busyPlan(t, 150*time.Millisecond)), "a short query waits for nobody")
		time.Sleep(time.Second)
		assert.Equal(t, 1, turnsHeld(r))
		assert.InDelta(t, 4, timeOf(t, r, bob, busyPlan(t, 2*time.Second)).Seconds(), 0.4, "each user has half of the time")

		calm()
		time.Sleep(3 * time.Second)
		assert.Equal(t, 8, turnsHeld(r))
		require.NoError(t, anns())
		assert.Greater(t, r.History(ann)[0].Waited, 5*time.Second)
	})
}

func TestAQueryThatCannotPauseLosesItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, deaf := newRunner(Limits{}), busyPlan(t, 2*timeSlice)
		deaf.last = func() error { time.Sleep(time.Minute); return nil }
		crowd(t, r)
		stuck := start(t, r, ann, deaf, 0)
		assert.Less(t, timeOf(t, r, bob, busyPlan(t, 3*time.Second)), 5*time.Second)
		require.NoError(t, <-stuck)
	})
}

func TestASmallQueryDoesNotWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, small, runs := newRunner(Limits{}), newPlan(t, 0), 0
		small.last = func() error {
			if runs++; runs == 1 {
				return errNoMemory
			}
			return nil
		}
		anns := flood(t, r, ann, newPlan(t, 60), 2)
		assert.Equal(t, turnPoll, timeOf(t, r, bob, small))
		require.NoError(t, anns())
	})
}

func TestAFloodGivesWayToAnotherUsersSort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var holding atomic.Int32
		r, others, sort := newRunner(Limits{Running: 4}), growingPlan(t, 10*time.Second, &holding), newPlan(t, 0)
		sort.last = func() error {
			if time.Sleep(time.Second); holding.Load() > 0 {
				return errNoMemory
			}
			return nil
		}
		anns := flood(t, r, ann, others, 24)
		bobs, began := start(t, r, bob, sort, 0), time.Now()
		time.Sleep(5 * time.Second)
		require.NoError(t, flood(t, r, admin, busyPlan(t, timeSlice), 8)())
		assert.Less(t, time.Since(began), 6*time.Second, "small queries give no way")
		require.NoError(t, <-bobs)
		assert.Less(t, time.Since(began), 15*time.Second)
		require.NoError(t, anns())
	})
}

func TestALastAttemptIsNotDisturbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var holding atomic.Int32
		r, newcomer, sort := newRunner(Limits{}), growingPlan(t, 2*time.Second, &holding), newPlan(t, 0)
		newcomers := make(chan error, maxTurns+1)
		sort.last = func() error {
			go func() { newcomers <- drain(t.Context(), r, ann, newcomer) }()
			if time.Sleep(time.Second); holding.Load() > 0 {
				return errNoMemory
			}
			return nil
		}
		require.NoError(t, drain(t.Context(), r, ann, sort))
		for range maxTurns + 1 {
			require.NoError(t, <-newcomers)
		}
	})
}

func TestAUserWhoFillsTheirMemoryDisturbsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, sort := newRunner(Limits{}), newPlan(t, 0)
		errOwn := fault.Limit("%w: %w", fault.ErrNoMemory, admitted.ErrOverUserMemory)
		stalled, running := start(t, r, bob, newPlan(t, 1), 10*time.Minute), start(t, r, bob, newPlan(t, 600), 0)
		time.Sleep(time.Minute)
		sort.last = func() error {
			if time.Sleep(time.Second); sort.open.Load() > 1 {
				time.Sleep(time.Millisecond)
				return errOwn
			}
			return nil
		}
		began := time.Now()
		require.NoError(t, flood(t, r, ann, sort, 3)())
		assert.Less(t, time.Since(began), 5*time.Second, "they wait for each other alone")

		began, sort.last = time.Now(), func() error { return errOwn }
		require.ErrorIs(t, <-start(t, r, ann, sort, 0), errOwn)
		assert.Zero(t, time.Since(began))
		require.NoError(t, errors.Join(<-stalled, <-running))
	})
}
