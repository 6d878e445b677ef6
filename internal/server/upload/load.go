package upload

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
)

// A Mode says what an upload may do. The zero value allows nothing.
type Mode struct {
	// Create is for a table that the session lacks. Append or Replace is for one that it has.
	Create, Append, Replace bool
}

// Rows are an upload as it arrives. A batch is valid until the next one.
type Rows interface {
	Schema() *arrow.Schema
	// Next returns nil at the end.
	Next() (arrow.RecordBatch, error)
}

// Load puts rows in a table, and returns how many. It has no effect unless all of them arrive and fit.
func (s *Session) Load(ctx context.Context, name string, mode Mode, rows Rows) (count int64, err error) {
	if err := checkName(name); err != nil {
		return 0, fmt.Errorf("the temporary table's name: %w", err)
	}
	defer func() {
		if err != nil {
			count, err = 0, fmt.Errorf("temporary table %s: %w", name, err)
		}
	}()
	l, err := s.begin(name, mode)
	if err != nil {
		return 0, err
	}
	defer l.finish()
	if err := l.receive(ctx, rows); err != nil {
		return 0, err
	}
	return l.added.rows, l.commit()
}

// A load is an upload that is under way.
type load struct {
	*Session
	held *holdings
	// target is the table that is appended to or replaced, or nil.
	target  *table
	appends bool
	// added has the rows so far, and reserved the bytes that are counted for them but belong to no table yet.
	added    *table
	reserved int64
}

func (s *Session) begin(name string, mode Mode) (*load, error) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	held := s.store.open(s)
	defer s.store.endIfEmpty(s.key, held)
	target := held.tables[strings.ToLower(name)]
	switch {
	case target == nil && !mode.Create:
		return nil, fault.NotFound("this session has none to add to; upload it in the mode create or create_append")
	case target != nil && !mode.Append && !mode.Replace:
		return nil, fault.Invalid("it already exists; upload in the mode append or replace, or drop it")
	case target == nil && len(held.tables)+held.loads >= maxTables:
		return nil, fault.Limit("a session may have %d temporary tables; drop one", maxTables)
	case held.user.loads >= maxLoads:
		return nil, fault.Limit("a user may have %d uploads under way; wait for one to end", maxLoads)
	}
	held.loads++
	held.user.loads++
	return &load{Session: s, held: held, target: target, appends: target != nil && mode.Append, added: &table{name: name}}, nil
}

func (l *load) receive(ctx context.Context, rows Rows) error {
	schema, err := plainSchema(rows.Schema())
	if err != nil {
		return err
	}
	l.added.schema = schema
	if l.appends {
		l.added.schema = l.target.schema
	} else if err := l.reserve(schemaBytes(schema)); err != nil {
		return err
	}
	sources, err := matchColumns(l.added.schema, schema, rows.Schema())
	if err != nil {
		return err
	}
	out := newCopier(l.added.schema, sources, func(batch arrow.RecordBatch, bytes int64) error {
		l.added.batches, l.added.rows = append(l.added.batches, batch), l.added.rows+batch.NumRows()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return l.reserve(bytes)
	})
	for {
		batch, err := rows.Next()
		if err != nil {
			return err
		} else if batch == nil {
			return out.flush()
		} else if err := out.add(batch); err != nil {
			return err
		}
	}
}

var errSessionEnded = fault.Gone("the session ended during the upload; upload it again")

func (l *load) reserve(bytes int64) error {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	if l.held.tables == nil {
		return errSessionEnded
	}
	l.held.expiry.Reset(IdleTime)
	var replaced int64
	if l.target != nil && !l.appends && !l.target.dropped {
		replaced = l.target.bytes
	}
	err := l.store.reserve(l.held, bytes, replaced)
	if err == nil {
		l.reserved += bytes
	}
	return err
}

func (l *load) commit() error {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	switch key := strings.ToLower(l.added.name); {
	case l.held.tables == nil:
		return errSessionEnded
	case l.held.tables[key] != l.target:
		return fault.Invalid("another call created, replaced or dropped it during the upload; upload it again")
	case l.appends:
		l.target.batches = append(l.target.batches, l.added.batches...)
		l.target.rows += l.added.rows
		l.target.bytes += l.reserved
	default:
		l.store.drop(l.held, key)
		l.held.tables[key], l.added.bytes = l.added, l.reserved
	}
	l.reserved = 0
	return nil
}

// finish frees what was not committed.
func (l *load) finish() {
	l.store.mu.Lock()
	defer l.store.mu.Unlock()
	l.store.count(l.held, -l.reserved)
	l.held.loads--
	l.held.user.loads--
	l.store.forgetIfIdle(l.key.user)
	l.store.endIfEmpty(l.key, l.held)
}
