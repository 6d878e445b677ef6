// Package upload keeps the temporary tables that sessions upload, in memory and within limits.
//
// Rows are copied as they arrive into the few types that Hudi's tables have. So the rest of flightd sees
// no other type and no buffer that a client laid out, and what a table takes is known to the byte.
package upload

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"

	"hudiflight/internal/fault"
	"hudiflight/planner"
)

const (
	// IdleTime is how long a session keeps its tables without a statement.
	IdleTime = time.Hour

	// One user may fill half of a store, and one session a quarter.
	usersToFill, sessionsToFill = 2, 4
	maxTables                   = 256
	// maxLoads bounds a user's uploads that are under way. Each holds a message that is not counted yet.
	maxLoads = 16
)

// A Store has the tables of all sessions. It is safe for concurrent use.
type Store struct {
	limit int64

	mu       sync.Mutex
	bytes    int64
	users    map[string]*usage
	sessions map[sessionKey]*holdings
}

type sessionKey struct{ user, id string }

type usage struct {
	bytes           int64
	loads, sessions int
}

// holdings are the tables of one session. They exist from its first upload to its end.
type holdings struct {
	// tables are keyed by their names in lower case. The map is nil once the session has ended.
	tables map[string]*table
	// bytes and loads include the uploads that are under way.
	bytes  int64
	loads  int
	user   *usage
	expiry *time.Timer
}

type table struct {
	name   string
	schema *arrow.Schema
	// batches are on Go's heap, and need no release.
	batches     []arrow.RecordBatch
	rows, bytes int64
	dropped     bool
}

// NewStore returns a store of up to so many bytes.
func NewStore(limit int64) *Store {
	return &Store{limit: limit, users: map[string]*usage{}, sessions: map[sessionKey]*holdings{}}
}

// Bytes returns the memory that all tables take.
func (s *Store) Bytes() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bytes
}

// Clear ends every session.
func (s *Store) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.sessions {
		s.end(key)
	}
}

// A Session is one client's part of a store. It takes no memory until it loads a table.
type Session struct {
	store *Store
	key   sessionKey
}

// Session returns one of a user's. The caller vouches that no other client of that user has the same ID.
func (s *Store) Session(user, id string) *Session { return &Session{s, sessionKey{user, id}} }

// Tables returns the session's tables by name, with the rows that they have now. A nil session has none.
func (s *Session) Tables() (tables []planner.TemporaryTable) {
	if s == nil {
		return nil
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	held := s.store.sessions[s.key]
	if held == nil {
		return nil
	}
	held.expiry.Reset(IdleTime)
	for _, key := range slices.Sorted(maps.Keys(held.tables)) {
		tables = append(tables, s.store.snapshot(held, held.tables[key]))
	}
	return tables
}

// snapshot asks for each batch as it is needed. A plan may wait in a ticket for an hour, and must not keep dropped rows alive.
func (s *Store) snapshot(held *holdings, t *table) planner.TemporaryTable {
	count := len(t.batches)
	return planner.TemporaryTable{Name: t.name, Schema: t.schema, Rows: t.rows, Batches: func(yield func(arrow.RecordBatch, error) bool) {
		for i := range count {
			if batch, err := s.batch(held, t, i); !yield(batch, err) || err != nil {
				return
			}
		}
	}}
}

func (s *Store) batch(held *holdings, t *table, i int) (arrow.RecordBatch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.dropped {
		return nil, fault.Gone("the temporary table %s was dropped or replaced before the query had read it; run the query again", t.name)
	}
	held.expiry.Reset(IdleTime)
	return t.batches[i], nil
}

// Drop frees a table, if the session has it.
func (s *Session) Drop(name string) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if held := s.store.sessions[s.key]; held != nil {
		s.store.drop(held, strings.ToLower(name))
		s.store.endIfEmpty(s.key, held)
	}
}

// Close frees the session's tables, and fails its uploads that are under way.
func (s *Session) Close() {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.store.end(s.key)
}

// The methods below need the lock.

func (s *Store) open(session *Session) *holdings {
	key := session.key
	if s.sessions[key] == nil {
		if s.users[key.user] == nil {
			s.users[key.user] = &usage{}
		}
		s.users[key.user].sessions++
		s.sessions[key] = &holdings{tables: map[string]*table{}, user: s.users[key.user], expiry: time.AfterFunc(IdleTime, session.Close)}
	}
	return s.sessions[key]
}

func (s *Store) end(key sessionKey) {
	held := s.sessions[key]
	if held == nil {
		return
	}
	for name := range held.tables {
		s.drop(held, name)
	}
	held.expiry.Stop()
	held.tables = nil
	held.user.sessions--
	delete(s.sessions, key)
	s.forgetIfIdle(key.user)
}

func (s *Store) endIfEmpty(key sessionKey, held *holdings) {
	if s.sessions[key] == held && len(held.tables) == 0 && held.loads == 0 {
		s.end(key)
	}
}

func (s *Store) forgetIfIdle(user string) {
	if *s.users[user] == (usage{}) {
		delete(s.users, user)
	}
}

func (s *Store) drop(held *holdings, key string) {
	if t := held.tables[key]; t != nil {
		s.count(held, -t.bytes)
		t.batches, t.dropped = nil, true
		delete(held.tables, key)
	}
}

func (s *Store) count(held *holdings, bytes int64) {
	s.bytes += bytes
	held.bytes += bytes
	held.user.bytes += bytes
}

// reserve counts more bytes, if they fit. The session's own limit leaves out those that the upload will free.
func (s *Store) reserve(held *holdings, bytes, replaced int64) error {
	full := func(whose string, limit int64, advice string) error {
		return fault.Limit("the temporary tables of %s may take %s; %s, or raise the server's memory", whose, humanize.IBytes(uint64(limit)), advice)
	}
	switch {
	case held.bytes-replaced+bytes > s.limit/sessionsToFill:
		return full("a session", s.limit/sessionsToFill, "upload fewer rows or columns, drop a table")
	case held.user.bytes+bytes > s.limit/usersToFill:
		return full("a user", s.limit/usersToFill, "drop a table, close another connection")
	case s.bytes+bytes > s.limit:
		return full("all users", s.limit, "try again later")
	}
	s.count(held, bytes)
	return nil
}
