package duckdb

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
)

// maxIdleShares are kept open for the next user, since starting DuckDB takes far longer than a small query.
const maxIdleShares = 4

// A share runs the queries of one user who has a memory limit. It has DuckDBs of its own, because only an instance's limit
// makes DuckDB spill or fail: operator_memory_limit is a hint, which holds for each operator and frees nothing.
// What its sorts, joins and aggregates take is reserved in the engine's DuckDB too, so that the engine's limit covers all.
type share struct {
	user    string
	memory  int64
	account account
	// queries counts those that use it. The lock of shares guards it and user.
	queries int

	// The databases are opened when they are first needed.
	opening            sync.Mutex
	running, streaming *database
}

type shares struct {
	mu          sync.Mutex
	inUse, idle []*share
}

// userLimit returns the memory limit of a query's user, or zero unless it is below the engine's.
func (e *Engine) userLimit(ctx context.Context) (user string, memory int64) {
	if user, memory = admitted.From(ctx).MemoryLimit(); e.memory > 0 && memory >= e.memory {
		return user, 0
	}
	return user, memory
}

// join returns a user's share, which the caller must leave.
func (s *shares) join(user string, memory int64) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.inUse, func(x *share) bool { return x.user == user && x.memory == memory })
	if at < 0 {
		at, s.inUse = len(s.inUse), append(s.inUse, s.takeIdle(memory))
	}
	s.inUse[at].user = user
	s.inUse[at].queries++
	return s.inUse[at]
}

func (s *shares) takeIdle(memory int64) *share {
	for i, idle := range slices.Backward(s.idle) {
		if idle.memory == memory {
			s.idle = slices.Delete(s.idle, i, i+1)
			return idle
		}
	}
	return &share{memory: memory, account: newAccount(allocationLimit(memory))}
}

func (s *shares) leave(left *share) {
	s.mu.Lock()
	if left.queries--; left.queries == 0 {
		s.inUse, s.idle = slices.DeleteFunc(s.inUse, func(x *share) bool { return x == left }), append(s.idle, left)
	}
	var surplus *share
	if len(s.idle) > maxIdleShares {
		surplus, s.idle = s.idle[0], slices.Clone(s.idle[1:])
	}
	s.mu.Unlock()
	if surplus != nil {
		surplus.close()
	}
}

func (s *share) close() {
	s.running.close()
	s.streaming.close()
	s.account.close()
}

// databaseOf returns where a share runs a query.
func (e *Engine) databaseOf(s *share, use MemoryUse) (*database, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	db, settings, lender := &s.streaming, streamingSettings(s.memory), (*database)(nil)
	if use != Streams {
		// DuckDB makes and removes the directory.
		db, settings, lender = &s.running, runningSettings(s.memory, filepath.Join(e.tempDir.Path, fmt.Sprintf("share-%p", s))), e.running
	}
	if s.memory < 2*threadMemory { // Each thread of a sort pins as much again.
		settings["threads"] = "1"
	}
	if *db == nil {
		opened, err := openDatabase(settings, streamBytes(s.memory), func(c *conn) error { return c.charge(s.account, lender) })
		if err != nil {
			opened.close()
			return nil, s.explain(fmt.Errorf("starting DuckDB: %w", err), false)
		}
		*db = opened
	}
	return *db, nil
}

// runInShare is [Engine.run] for a user who has a memory limit.
func (e *Engine) runInShare(ctx context.Context, user string, memory int64, query Query, held *holdBack) error {
	s := e.shares.join(user, memory)
	defer e.shares.leave(s)
	db, err := e.databaseOf(s, query.Memory)
	if err != nil {
		return err
	}
	held.crowded = func() bool { return e.IsCrowded() || s.account.used() > memory/2 }
	refusals := s.account.refusals()
	err = db.run(ctx, query, held.add)
	return s.explain(err, s.account.refusals() > refusals)
}

// explain names the user's limit if that caused a lack of memory. DuckDB ends its message in "(9 MiB/10 MiB used)" when
// its own limit is reached, and otherwise when an allocator refuses: the share's, the engine's or the process's.
func (s *share) explain(err error, accountRefused bool) error {
	if !errors.Is(err, fault.ErrNoMemory) || !accountRefused && !strings.Contains(err.Error(), " used)") {
		return err
	}
	return fault.Limit("%w: %w, which is %.0f MiB for all of their queries; ask for less at once, or raise the user's limits.memory",
		fault.ErrNoMemory, admitted.ErrOverUserMemory, float64(s.memory)/(1<<20))
}
