package admission

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

// A process is guarded at 1,000 bytes.
type process struct{ live, garbage, cached, allowed atomic.Int64 }

func guarded(t *testing.T, r *Runner) *process {
	p := &process{}
	go Guard{
		Limit:   1000,
		Measure: func() (int64, int64) { return p.live.Load() + p.garbage.Load() + p.cached.Load(), p.cached.Load() },
		Allow:   p.allowed.Store,
		Release: func() { p.garbage.Store(0) },
	}.Watch(t.Context(), r)
	return p
}

// grow is work that takes so many bytes, ten each second, and leaves them as garbage.
func (p *process) grow(ctx context.Context, bytes int64) error {
	var taken int64
	defer func() { p.garbage.Add(taken); p.live.Add(-taken) }()
	for ; taken < bytes && ctx.Err() == nil; taken += 10 {
		p.live.Add(10)
		time.Sleep(time.Second)
	}
	return nil
}

func TestTheGuardStopsTheQueryThatGrew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(Limits{})
		p := guarded(t, r)
		older := start(t, r, bob, newPlan(t, 600), 0)
		time.Sleep(time.Minute)
		p.cached.Store(400)
		hog := make(chan error)
		go func() { hog <- prepare(t, r, "", func(ctx context.Context) error { return p.grow(ctx, 5000) }) }()
		time.Sleep(55 * time.Second)
		require.NoError(t, <-start(t, r, bob, newPlan(t, 10), 0), "a newer query")
		require.NoError(t, <-older)
		err := <-hog
		require.ErrorIs(t, err, fault.ErrLimit)
		require.ErrorContains(t, err, "memory budget")
	})
}

func TestTheGuardStopsNothingForGarbage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(Limits{})
		p := guarded(t, r)
		outcome := start(t, r, ann, newPlan(t, 5), 0)
		time.Sleep(1500 * time.Millisecond)
		p.garbage.Store(5000)
		require.NoError(t, <-outcome)
		assert.Zero(t, p.garbage.Load())
		assert.EqualValues(t, 1050, p.allowed.Load())
		assert.Zero(t, testutil.ToFloat64(r.metrics.stoppedForMemory))
	})
}

func TestAQueryThatTheGuardStoppedRunsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(Limits{})
		p := guarded(t, r)
		plan := newPlan(t, 0)
		plan.first = func(ctx context.Context) { _ = p.grow(ctx, 700) }
		one, other := start(t, r, ann, plan, 0), start(t, r, bob, plan, 0)
		require.NoError(t, <-one)
		require.NoError(t, <-other)
		assert.EqualValues(t, 1, testutil.ToFloat64(r.metrics.stoppedForMemory))
	})
}
