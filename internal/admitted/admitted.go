// Package admitted links a query's work to the queue that admitted it. The link travels in the context, since
// the work is spread over planning, running and the queries inside arguments. Without a queue, it does nothing.
package admitted

import (
	"context"
	"errors"
	"time"
)

// ErrOverUserMemory marks a lack of memory that the user's own limit caused.
var ErrOverUserMemory = errors.New("the user's memory limit was reached")

// A Query is what the work may ask of the queue. It is safe for concurrent use.
type Query interface {
	// Yield waits while it is the turn of others. Long work calls it often, and with no lock held.
	Yield() error
	// MemoryLimit returns the bytes that all queries of the user may have in DuckDB, or zero for no limit.
	MemoryLimit() (user string, bytes int64)
	// NoteTable records a table or a view that the query reads. Named is false if the user did not write its name.
	NoteTable(name string, named bool)
	// History returns the running and recent queries that the user may see.
	History() []*Record
}

// A Record describes a query. Ended and Outcome are zero while it runs.
type Record struct {
	ID                        int64
	User, Address, SQL, State string
	Started, Ended            time.Time
	Took, Waited              time.Duration
	Rows, Bytes               int64
	Tables                    []string
	Outcome, Error            string
}

type key struct{}

// With returns the context of a query's work.
func With(ctx context.Context, q Query) context.Context { return context.WithValue(ctx, key{}, q) }

// From returns the query whose work has a context.
func From(ctx context.Context) Query {
	if q, ok := ctx.Value(key{}).(Query); ok {
		return q
	}
	return unqueued{}
}

// unqueued is a query that runs outside a server.
type unqueued struct{}

func (unqueued) Yield() error                 { return nil }
func (unqueued) MemoryLimit() (string, int64) { return "", 0 }
func (unqueued) NoteTable(string, bool)       {}
func (unqueued) History() []*Record           { return nil }
