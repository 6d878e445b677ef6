package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"hudiflight/bench/internal/flightd"
)

// stuckAfter is how long a query may take before it counts as a deadlock.
const stuckAfter = 10 * time.Minute

// An outcome is how a query ended.
type outcome int

const (
	right     outcome = iota
	cancelled         // as the client meant
	cleaned           // The files of its commit were gone.
	limited           // It did not fit in the budget.
	failed
)

// A tally counts outcomes by kind.
type tally struct {
	mu       sync.Mutex
	counts   map[string][failed + 1]int
	failures []error
}

func (t *tally) add(k queryKind, o outcome, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	counts := t.counts[k.name]
	counts[o]++
	t.counts[k.name] = counts
	if o == failed && len(t.failures) < 10 {
		t.failures = append(t.failures, fmt.Errorf("%s: %w", k.name, err))
	}
}

// runClient runs random queries on a connection of its own until ctx ends.
func runClient(ctx context.Context, s *flightd.Server, tables map[string]table, random *rand.Rand, t *tally) error {
	c, err := s.Connect()
	if err != nil {
		return err
	}
	defer c.Close()
	var weighted []queryKind
	for _, k := range queryKinds {
		for range k.weight {
			weighted = append(weighted, k)
		}
	}
	for ctx.Err() == nil {
		k := weighted[random.IntN(len(weighted))]
		from := tables[cmp.Or(k.table, "ledger")]
		err := k.run(c, from, random)
		t.add(k, k.classify(err, from.writer), err)
	}
	return nil
}

func (k queryKind) classify(err error, w *writer) outcome {
	switch code := status.Code(err); {
	case err == nil:
		return right
	case k.cancels && (code == codes.Canceled || errors.Is(err, context.Canceled)):
		return cancelled
	case code == codes.FailedPrecondition && strings.Contains(err.Error(), "clean"), w.removedFileIn(err.Error()):
		return cleaned
	case code == codes.ResourceExhausted:
		return limited
	}
	return failed
}

// run runs one query. It fails unless the answer matches a commit that was the newest at some time during the call.
func (k queryKind) run(c *flightsql.Client, t table, random *rand.Rand) error {
	w := t.writer
	ctx, cancel := context.WithTimeout(context.Background(), stuckAfter)
	defer cancel()
	if k.cancels {
		defer time.AfterFunc(time.Duration(random.Int64N(int64(2*time.Second))), cancel).Stop()
	}
	from := random.Int64N(t.rows/k.rows) * k.rows
	asked, source, oldest := span{from, from + k.rows}, t.name, w.done.Load()
	if k.timeTravels {
		var instant string
		oldest, instant = w.pastCommit(random)
		source += fmt.Sprintf(" AT (VERSION => '%s')", instant)
	}
	source += " WHERE " + asked.String()
	if k.table == "" && k.rows <= groupRows {
		source += fmt.Sprintf(" AND part = '%s'", partition(from/groupRows))
	}
	sql := strings.ReplaceAll(k.sql, "{rows}", source)
	info, err := c.Execute(ctx, sql)
	if err != nil {
		return err
	}
	newest := w.begun.Load()
	if k.timeTravels {
		newest = oldest
	}

	rows, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return err
	}
	defer rows.Release()
	got := answer{table: t, sorted: k.sorts}
	for rows.Next() {
		if k.careless {
			return fmt.Errorf("%s was answered, so it is not careless enough", sql)
		} else if k.stalls && got.rows == 0 {
			time.Sleep(time.Duration(random.Int64N(int64(30 * time.Second))))
		}
		if err := got.add(rows.RecordBatch()); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for commit := oldest; commit <= newest; commit++ {
		if got.digest == asked.digestAt(commit) {
			return nil
		}
	}
	return fmt.Errorf("%s gave %+v, which fits no commit from %d (%+v) to %d", sql, got.digest, oldest, asked.digestAt(oldest), newest)
}

// An answer is the digest of a result so far.
type answer struct {
	digest
	table  table
	sorted bool
	last   string // the last payload, if they must be sorted
}

// add takes a batch that holds either rows, whose payloads it checks, or a digest that the server computed.
func (a *answer) add(batch arrow.RecordBatch) error {
	first, second := batch.Column(0).(*array.Int64).Values(), batch.Column(1).(*array.Int64).Values()
	for i := range first {
		switch third := batch.Column(2).(type) {
		case *array.String:
			payload := third.Value(i)
			if !a.table.holds(first[i], second[i], payload) {
				return fmt.Errorf("version %d of row %d has the payload %.100q", second[i], first[i], payload)
			} else if a.sorted {
				if payload < a.last {
					return fmt.Errorf("row %d is out of order", first[i])
				}
				a.last = strings.Clone(payload)
			}
			a.digest = digest{a.rows + 1, a.ids + first[i], a.versions + second[i]}
		case *array.Int64:
			a.digest = digest{a.rows + first[i], a.ids + second[i], a.versions + third.Value(i)}
		}
	}
	return nil
}
