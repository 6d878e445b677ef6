package testlake

import (
	"context"
	"sync"

	"hudiflight/storage"
)

// A CountingStore records the requests that reach a store.
type CountingStore struct {
	storage.Store

	mu             sync.Mutex
	listed, opened []string
}

// List records the directory and lists it.
func (s *CountingStore) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	s.record(&s.listed, dir)
	return s.Store.List(ctx, dir)
}

// Open records the file and opens it.
func (s *CountingStore) Open(ctx context.Context, name string) (storage.File, error) {
	s.record(&s.opened, name)
	return s.Store.Open(ctx, name)
}

// IsRemote implements [storage.RemoteStore], with the answer of the store beneath.
func (s *CountingStore) IsRemote() bool { return storage.IsRemote(s.Store) }

func (s *CountingStore) record(names *[]string, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*names = append(*names, name)
}

// Take returns what has been listed and opened since the last call.
func (s *CountingStore) Take() (listed, opened []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed, opened, s.listed, s.opened = s.listed, s.opened, nil, nil
	return listed, opened
}

// Stat implements [storage.Stater]. It opens nothing, and so records nothing.
func (s *CountingStore) Stat(ctx context.Context, dir string, names []string) []storage.Entry {
	return storage.Stat(ctx, s.Store, dir, names)
}
