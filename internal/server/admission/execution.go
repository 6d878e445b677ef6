package admission

import (
	"context"
	"slices"
	"sync"
	"time"
)

// An Execution ties the planning of a statement to its run, which may be asked for in a later call. Together they have one
// ID, one line in the log and one row in the history. A further run of the same plan counts by itself.
type Execution struct {
	mu    sync.Mutex
	steps steps
	// named has the tables and views whose names the user wrote, and read those beneath the views too.
	named, read []string
}

// steps sums up those of an execution. Their time leaves out the pauses between them.
type steps struct {
	id           int64
	started      time.Time
	took, waited time.Duration
}

type executionKey struct{}

// Begin returns the execution that a context is within, or else a new one, and a context within it.
func Begin(ctx context.Context) (context.Context, *Execution) {
	e := executionOf(ctx)
	return e.Continue(ctx), e
}

// Continue returns a context in which [Prepare] and [Runner.Run] are steps of the execution. A nil execution has none.
func (e *Execution) Continue(ctx context.Context) context.Context {
	return context.WithValue(ctx, executionKey{}, e)
}

func executionOf(ctx context.Context) *Execution {
	if e, _ := ctx.Value(executionKey{}).(*Execution); e != nil {
		return e
	}
	return &Execution{}
}

func (e *Execution) keepSteps(s steps) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.steps = s
}

func (e *Execution) takeSteps() (s steps) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s, e.steps = e.steps, steps{}
	return s
}

// steps returns those of the query's execution so far. The caller holds the lock, unless the query has finished.
func (q *query) steps() steps {
	s := steps{q.id, q.before.started, q.before.took + time.Since(q.arrived), q.before.waited + q.waited}
	if s.started.IsZero() {
		s.started = q.arrived
	}
	if !q.waitBegan.IsZero() {
		s.waited += time.Since(q.waitBegan)
	}
	return s
}

// NoteTable implements [admitted.Query].
func (a *attempt) NoteTable(name string, named bool) {
	e := a.query.execution
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.read = withName(e.read, name); named {
		e.named = withName(e.named, name)
	}
}

func (e *Execution) tables() (named, read []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.named), slices.Clone(e.read)
}

// withName adds to a sorted set.
func withName(names []string, name string) []string {
	if at, found := slices.BinarySearch(names, name); !found {
		return slices.Insert(names, at, name)
	}
	return names
}
