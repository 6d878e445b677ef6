// Package cache keeps immutable values in memory, up to a number of bytes. When
// it is full it favours those that are used again soonest, so a scan that is
// larger than the cache displaces neither the values in steady use nor all of its own.
//
// A key is any comparable value. Each user declares a key type of its own, so
// keys never collide. Values belong to the garbage collector: dropping one does
// not disturb those who still hold it.
package cache

import (
	"context"
	"errors"
	"sync"

	"hudiflight/internal/fault"
)

// entryOverhead is charged for each entry's key and bookkeeping.
const entryOverhead = 320

// A Cache is safe for concurrent use.
type Cache struct {
	limit int64

	mu      sync.Mutex
	stats   Stats // all but Bytes
	policy  policy
	entries map[any]*entry
	loading map[any]*load
}

// A load is a call of build that is in progress, shared by all callers who want its key.
type load struct {
	done  chan struct{}
	value any
	err   error
}

// New returns a cache that holds at most limit bytes.
func New(limit int64) *Cache {
	return &Cache{limit: limit, policy: newPolicy(limit), entries: map[any]*entry{}, loading: map[any]*load{}}
}

// Limit returns the most bytes that the cache holds.
func (c *Cache) Limit() int64 { return c.limit }

// Stats tell how full a cache is, and how well it has served.
type Stats struct{ Bytes, Hits, Misses, Evictions int64 }

// Stats returns the figures of this moment.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Bytes = c.policy.bytes()
	return stats
}

// Get returns the value stored under key, if any.
func Get[V any](c *Cache, key any) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.lookUp(key).(V)
	return value, ok
}

// Put stores a value that takes about the given number of bytes. If the key
// already has a value, that one stays, and counts as used.
func (c *Cache) Put(key, value any, bytes int64) { c.put(key, value, bytes, (*policy).add) }

// put has add give the entry its place.
func (c *Cache) put(key, value any, bytes int64, add func(*policy, *entry)) {
	bytes += entryOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.touch(key) != nil || bytes > c.limit {
		return
	}
	added := &entry{key: key, value: value, bytes: bytes}
	c.entries[key] = added
	add(&c.policy, added)
	for c.policy.bytes() > c.limit {
		delete(c.entries, c.policy.evict(added).key)
		c.stats.Evictions++
	}
}

// Replace is [Cache.Put], except that the new value takes the place of any that the key has.
func (c *Cache) Replace(key, value any, bytes int64) {
	c.mu.Lock()
	if old, ok := c.entries[key]; ok {
		old.queue.remove(old)
		delete(c.entries, key)
	}
	c.mu.Unlock()
	c.Put(key, value, bytes)
}

// Load returns the value stored under key, or else calls build for the value
// and its size. Concurrent callers share one call. Errors are not stored.
func Load[V any](ctx context.Context, c *Cache, key any, build func() (V, int64, error)) (V, error) {
	return loadWith(ctx, c, key, build, (*policy).add)
}

// LoadInPassing is [Load] for a value that serves to derive a smaller one, which is cached too. A new
// value is among the first to be evicted, unless it is wanted again.
func LoadInPassing[V any](ctx context.Context, c *Cache, key any, build func() (V, int64, error)) (V, error) {
	return loadWith(ctx, c, key, build, (*policy).addOnProbation)
}

func loadWith[V any](ctx context.Context, c *Cache, key any, build func() (V, int64, error), add func(*policy, *entry)) (V, error) {
	for {
		c.mu.Lock()
		if value, ok := c.lookUp(key).(V); ok {
			c.mu.Unlock()
			return value, nil
		}
		shared, waiting := c.loading[key]
		if !waiting {
			shared = &load{done: make(chan struct{})}
			c.loading[key] = shared
		}
		c.mu.Unlock()

		if !waiting {
			c.run(key, shared, func() (any, int64, error) { return build() }, add)
		}
		select {
		case <-shared.done:
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
		// If the caller who was building the value was cancelled, this one tries again.
		if !waiting || !errors.Is(shared.err, context.Canceled) && !errors.Is(shared.err, context.DeadlineExceeded) {
			value, _ := shared.value.(V)
			return value, shared.err
		}
	}
}

func (c *Cache) run(key any, shared *load, build func() (any, int64, error), add func(*policy, *entry)) {
	defer func() {
		c.mu.Lock()
		delete(c.loading, key)
		c.mu.Unlock()
		close(shared.done)
	}()
	defer fault.Recover(&shared.err)
	var bytes int64
	if shared.value, bytes, shared.err = build(); shared.err == nil {
		c.put(key, shared.value, bytes, add)
	}
}

// lookUp is touch, and also counts a hit or a miss.
func (c *Cache) lookUp(key any) any {
	value := c.touch(key)
	if value == nil {
		c.stats.Misses++
	} else {
		c.stats.Hits++
	}
	return value
}

// touch returns the value under key, or nil, and marks it as just used.
func (c *Cache) touch(key any) any {
	e, ok := c.entries[key]
	if !ok {
		return nil
	}
	c.policy.use(e)
	return e.value
}
