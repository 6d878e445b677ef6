// Package testcatalog has a metastore in memory, for tests.
package testcatalog

import (
	"context"
	"maps"
	"slices"
	"sync"

	"hudiflight/catalog"
)

// A Metastore is a [catalog.Metastore] that records the calls that it gets.
type Metastore struct {
	mu      sync.Mutex
	entries map[string]map[string]catalog.Entry // by database and name
	calls   []string
	hook    func(call string) error
}

// New returns a metastore with entries, by names such as "default.trips".
func New(entries map[string]catalog.Entry) *Metastore {
	m := &Metastore{entries: map[string]map[string]catalog.Entry{}}
	for name, entry := range entries {
		m.Put(name, entry)
	}
	return m
}

// Put adds or replaces an entry.
func (m *Metastore) Put(name string, entry catalog.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entry.Name = catalog.ParseName(name)
	if m.entries[entry.Name.Schema] == nil {
		m.entries[entry.Name.Schema] = map[string]catalog.Entry{}
	}
	m.entries[entry.Name.Schema][entry.Name.Table] = entry
}

// Drop removes an entry, and its database if that is then empty.
func (m *Metastore) Drop(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	parsed := catalog.ParseName(name)
	if delete(m.entries[parsed.Schema], parsed.Table); len(m.entries[parsed.Schema]) == 0 {
		delete(m.entries, parsed.Schema)
	}
}

// Intercept has each later call pass through a hook once its answer is ready. The hook may delay or fail it.
func (m *Metastore) Intercept(hook func(call string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hook = hook
}

// TakeCalls returns the calls since it was last called, such as "databases", "tables sales" and "table sales.orders".
func (m *Metastore) TakeCalls() (calls []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, m.calls = m.calls, nil
	return calls
}

func answer[T any](m *Metastore, call string, read func() T) (none T, _ error) {
	m.mu.Lock()
	m.calls = append(m.calls, call)
	result, hook := read(), m.hook
	m.mu.Unlock()
	if hook != nil {
		if err := hook(call); err != nil {
			return none, err
		}
	}
	return result, nil
}

// Databases implements [catalog.Metastore].
func (m *Metastore) Databases(context.Context) ([]string, error) {
	return answer(m, "databases", func() []string { return slices.Collect(maps.Keys(m.entries)) })
}

// Tables implements [catalog.Metastore].
func (m *Metastore) Tables(_ context.Context, database string) ([]catalog.Entry, error) {
	return answer(m, "tables "+database, func() []catalog.Entry { return slices.Collect(maps.Values(m.entries[database])) })
}

// Table implements [catalog.Metastore].
func (m *Metastore) Table(_ context.Context, database, name string) (*catalog.Entry, error) {
	return answer(m, "table "+database+"."+name, func() *catalog.Entry {
		if entry, ok := m.entries[database][name]; ok {
			return &entry
		}
		return nil
	})
}

// Location implements [catalog.Metastore].
func (*Metastore) Location() string { return "test://" }
