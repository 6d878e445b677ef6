package table

import "sync"

// A lazy value is computed on first use. Unlike [sync.OnceValues] it tries again after a
// failure, which may have been only one caller's cancellation.
type lazy[T any] struct {
	mu    sync.Mutex
	value T
	ready bool
}

func (l *lazy[T]) get(compute func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.ready {
		value, err := compute()
		if err != nil {
			return value, err
		}
		l.value, l.ready = value, true
	}
	return l.value, nil
}
