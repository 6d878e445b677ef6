package cache

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// capacity is how many values of the average size a workload's cache holds.
const capacity, averageBytes = 2000, 4096

// A workload reads named sets of values, whose sizes vary, through a cache.
type workload struct {
	cache  *Cache
	random *rand.Rand
}

func newWorkload() workload {
	return workload{New(capacity * averageBytes), rand.New(rand.NewPCG(1, 2))}
}

func (w workload) read(set string, i int) (hit bool) {
	type key struct {
		set string
		i   int
	}
	if _, hit = Get[int](w.cache, key{set, i}); !hit {
		w.cache.Put(key{set, i}, i, averageBytes/2+w.random.Int64N(averageBytes)-entryOverhead)
	}
	return hit
}

// scan reads each value of a set, and returns the rate of hits. Like a parallel scan, it keeps only
// roughly to their order, and it comes back to each value a few times before it moves on.
func (w workload) scan(set string, values int) float64 {
	const batch = 20
	hits := 0
	for first := 0; first < values; first += batch {
		for round := range 3 {
			for _, i := range w.random.Perm(batch) {
				if w.read(set, first+i) && round == 0 {
					hits++
				}
			}
		}
	}
	return float64(hits) / float64(values)
}

// repeat returns the rate of hits in the last of several scans.
func (w workload) repeat(times int, set string, values int) (rate float64) {
	for range times {
		rate = w.scan(set, values)
	}
	return rate
}

func TestWhatFitsIsReadOnce(t *testing.T) {
	assert.EqualValues(t, 1, newWorkload().repeat(2, "loop", capacity*95/100))
}

func TestALoopLargerThanTheCacheHitsInProportion(t *testing.T) {
	for _, values := range []int{capacity * 11 / 10, 2 * capacity, 10 * capacity} {
		best := float64(capacity) / float64(values)
		assert.Greater(t, newWorkload().repeat(2, "loop", values), 0.8*best, "%d values, the second time", values)

		w := newWorkload()
		w.scan("earlier", 2*capacity)
		assert.Greater(t, w.repeat(8, "loop", values), 0.75*best, "%d values, in a cache that was full", values)
	}
}

func TestAHotSetSurvivesAScan(t *testing.T) {
	for _, hot := range []int{20, capacity / 2} {
		w := newWorkload()
		w.scan("earlier", 2*capacity)
		w.repeat(30, "hot", hot)
		w.scan("once", 50*capacity)
		assert.EqualValues(t, 1, w.scan("hot", hot), "%d values", hot)
	}
}

func TestANewWorkingSetTakesOver(t *testing.T) {
	w := newWorkload()
	for _, set := range []string{"first", "second", "third"} {
		assert.Greater(t, w.repeat(3, set, capacity*8/10), 0.85, set)
		assert.Greater(t, w.repeat(20, set, capacity*8/10), 0.99, set)
	}
}

func TestTheLimitHoldsForAnySizes(t *testing.T) {
	c, random := New(1<<20), rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		key := random.IntN(300)
		c.Put(key, key, random.Int64N(c.Limit()-entryOverhead)>>random.IntN(16))
		require.Contains(t, c.entries, key)
		var bytes int64
		for _, e := range c.entries {
			bytes += e.bytes
		}
		require.Equal(t, bytes, c.Stats().Bytes)
		require.LessOrEqual(t, bytes, c.Limit())
	}
}

func TestValuesLoadedInPassingMakeRoomForThoseDerivedFromThem(t *testing.T) {
	type footer int
	type summary int
	const files = 100
	c := New(2 * files * entryOverhead)
	for i := range files {
		_, err := LoadInPassing(t.Context(), c, footer(i), func() (int, int64, error) { return i, 5 * entryOverhead, nil })
		require.NoError(t, err)
		c.Put(summary(i), i, 0)
	}
	for i := range files {
		_, cached := Get[int](c, summary(i))
		require.True(t, cached, i)
	}
	_, cached := Get[int](c, footer(files-1))
	require.True(t, cached, "the room that is left is used")
}
