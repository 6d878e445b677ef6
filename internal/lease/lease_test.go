package lease

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hold returns a paused lease of half the pool, and a count of how often it gave its memory up.
func hold(t *testing.T, p *Pool) (*Lease, *int) {
	revoked := new(int)
	l := p.Open(func() { *revoked++ })
	l.Resume()
	assert.NoError(t, l.Acquire(t.Context(), 1000))
	l.Pause()
	t.Cleanup(func() { l.Resume(); l.Close() })
	return l, revoked
}

func TestIdleHoldersKeepTheirMemoryUntilAnotherWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(100)
		_, first := hold(t, p)
		_, second := hold(t, p)
		time.Sleep(time.Minute + idleTime/2)
		synctest.Wait()
		assert.Zero(t, *first+*second)
		assert.EqualValues(t, 50, p.EqualShare())

		began := time.Now()
		hold(t, p)
		synctest.Wait()
		assert.Positive(t, *first+*second)
		assert.LessOrEqual(t, time.Since(began), idleTime)
	})
}

func TestBusyHoldersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(100)
		first, firstRevoked := hold(t, p)
		second, _ := hold(t, p)
		began, waited := time.Now(), make(chan time.Duration, 1)
		go func() {
			hold(t, p)
			waited <- time.Since(began)
		}()
		for *firstRevoked == 0 {
			time.Sleep(idleTime / 2)
			for _, busy := range []*Lease{first, second} {
				busy.Resume()
				busy.Pause()
			}
		}
		assert.Equal(t, turnTime, <-waited)
	})
}

func TestAWaitCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(100)
		hold(t, p)
		hold(t, p)
		ctx, cancel := context.WithTimeout(t.Context(), idleTime/2)
		defer cancel()
		l := p.Open(nil)
		l.Resume()
		defer l.Close()
		require.ErrorIs(t, l.Acquire(ctx, 1), context.DeadlineExceeded)
	})
}
