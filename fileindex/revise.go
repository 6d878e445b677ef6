package fileindex

import (
	"context"
	"errors"

	"hudiflight/internal/cache"
)

// A revised value describes all of a table's partitions, as of the snapshot that last used it.
type revised[V any] struct {
	snapshot string
	value    V
}

type revisingKey struct {
	key      any
	snapshot string
}

// loadRevised is [cache.Load] for a value that a commit changes little. It keeps one value under a
// key, for whichever snapshot asked last. For another snapshot it calls revise with that value, or
// with the zero value if there is none. revise must not modify it.
func loadRevised[V any](ctx context.Context, s *search, key any, revise func(last V) (V, int64, error)) (V, error) {
	id := s.snapshot.ID()
	last, _ := cache.Get[revised[V]](s.cache, key)
	if last.snapshot == id {
		return last.value, nil
	}
	value, err := cache.Load(ctx, s.cache, revisingKey{key, id}, func() (V, int64, error) {
		value, size, err := revise(last.value)
		if err != nil {
			return value, 0, err
		}
		s.cache.Replace(key, revised[V]{id, value}, size)
		return value, 0, errDoNotCache
	})
	if errors.Is(err, errDoNotCache) {
		err = nil
	}
	return value, err
}
