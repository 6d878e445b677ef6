package cache

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func held(c *Cache, keys ...string) (found string) {
	for _, key := range keys {
		if _, ok := Get[int](c, key); ok {
			found += key
		}
	}
	return found
}

func TestTheNewestValueIsKeptIfItFitsAtAll(t *testing.T) {
	const size = 1000
	c := New(3 * (size + entryOverhead))
	for _, key := range []string{"a", "b", "c", "c"} {
		c.Put(key, 1, size)
	}
	c.Put("huge", 1, c.Limit())
	require.Equal(t, "abc", held(c, "a", "b", "c", "huge"), "what cannot fit displaces nothing")
	c.Put("d", 1, 2*size)
	require.Equal(t, "bd", held(c, "a", "b", "c", "d"))
}

func TestConcurrentLoadsShareOneBuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, finish, builds := New(0), make(chan struct{}), 0
		for range 5 {
			go func() {
				value, err := Load(t.Context(), c, "key", func() (int, int64, error) {
					builds++
					<-finish
					return 7, 1, nil
				})
				assert.NoError(t, err)
				assert.Equal(t, 7, value)
			}()
		}
		synctest.Wait()
		close(finish)
		synctest.Wait()
		require.Equal(t, 1, builds)
	})
}

func TestOneCallersCancellationIsItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(1 << 20)
		start := func(ctx context.Context, want error, build func() (int, int64, error)) {
			go func() {
				_, err := Load(ctx, c, "key", build)
				assert.ErrorIs(t, err, want)
			}()
			synctest.Wait()
		}
		building, stopBuilding := context.WithCancel(t.Context())
		waiting, stopWaiting := context.WithCancel(t.Context())
		start(building, context.Canceled, func() (int, int64, error) { <-building.Done(); return 0, 0, building.Err() })
		start(waiting, context.Canceled, nil)
		start(t.Context(), nil, func() (int, int64, error) { return 7, 1, nil })
		stopWaiting()
		synctest.Wait()
		stopBuilding()
		synctest.Wait()
		require.Equal(t, "key", held(c, "key"))
	})
}

func TestFailuresAreNotStored(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	c, lost := New(1<<20), errors.New("lost")
	_, err := Load(t.Context(), c, "key", func() (int, int64, error) { return 1, 1, lost })
	require.ErrorIs(t, err, lost)
	_, err = Load(t.Context(), c, "key", func() (int, int64, error) { panic("a bug") })
	require.ErrorContains(t, err, "a bug")
	for _, built := range []int{7, 8} {
		value, err := Load(t.Context(), c, "key", func() (int, int64, error) { return built, 1, nil })
		require.NoError(t, err)
		require.Equal(t, 7, value)
	}
}

func TestAReplacedValueGivesBackItsBytes(t *testing.T) {
	c := New(1 << 20)
	c.Replace("a", 1, 5000)
	c.Replace("a", 2, 100)
	value, _ := Get[int](c, "a")
	require.Equal(t, 2, value)
	require.EqualValues(t, 100+entryOverhead, c.Stats().Bytes)
}
