package main

import (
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
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// stuckAfter is how long a query may take before it counts as a deadlock.
const stuckAfter = 4 * time.Minute

const sums = "SELECT count(*), sum(id)::BIGINT, sum(version)::BIGINT FROM "

// A queryKind is one kind of query in the mix. It returns either the rows of a span, or their digest.
type queryKind struct {
	name   string
	weight int
	// rows is the size of the span: a few rows, a group, or all.
	rows int64
	// sql has {rows} in place of the span's rows.
	sql                          string
	timeTravels, stalls, cancels bool
}

var queryKinds = []queryKind{
	{name: "look-up", weight: 50, rows: 20, sql: "SELECT id, version, payload FROM {rows}"},
	{name: "time travel", weight: 8, rows: 5000, sql: "SELECT id, version, payload FROM {rows}", timeTravels: true},
	{name: "scan", weight: 10, rows: groupRows, sql: "SELECT id, version, payload FROM {rows}"},
	{name: "aggregate", weight: 8, rows: allRows, sql: sums + "{rows}"},
	{name: "join", weight: 5, rows: groupRows, sql: sums + "(FROM {rows}) JOIN (SELECT payload FROM {rows}) USING (payload)"},
	{name: "sort", weight: 4, rows: groupRows, sql: "SELECT id, version, payload FROM {rows} ORDER BY payload"},
	{name: "large group-by", weight: 1, rows: allRows, sql: sums + "(SELECT min(id) AS id, min(version) AS version FROM {rows} GROUP BY payload)"},
	{name: "cancelled scan", weight: 4, rows: allRows, sql: "SELECT id, version, payload FROM {rows}", cancels: true},
	{name: "cancelled sort", weight: 4, rows: allRows, sql: "SELECT id, version, payload FROM {rows} ORDER BY payload", cancels: true},
	{name: "stalled scan", weight: 3, rows: 4 * groupRows, sql: "SELECT id, version, payload FROM {rows}", stalls: true},
	{name: "stalled query", weight: 3, rows: 4 * groupRows, sql: "SELECT id, version, lower(payload) FROM {rows}", stalls: true},
}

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
func runClient(ctx context.Context, address string, w *writer, random *rand.Rand, t *tally) error {
	c, err := flightsql.NewClient(address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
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
		err := k.run(c, w, random)
		t.add(k, k.classify(err, w), err)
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
func (k queryKind) run(c *flightsql.Client, w *writer, random *rand.Rand) error {
	ctx, cancel := context.WithTimeout(context.Background(), stuckAfter)
	defer cancel()
	if k.cancels {
		defer time.AfterFunc(time.Duration(random.Int64N(int64(2*time.Second))), cancel).Stop()
	}
	from := random.Int64N(allRows/k.rows) * k.rows
	asked, source, oldest := span{from, from + k.rows}, "ledger", w.done.Load()
	if k.timeTravels {
		oldest = max(0, oldest-random.Int64N(retained))
		instant, _ := w.instants.Load(oldest)
		source += fmt.Sprintf(" AT (VERSION => '%s')", instant)
	}
	source += " WHERE " + asked.String()
	if k.rows <= groupRows {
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
	var got digest
	for rows.Next() {
		if k.stalls && got.rows == 0 {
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
		if got == asked.digestAt(commit) {
			return nil
		}
	}
	return fmt.Errorf("%s gave %+v, which fits no commit from %d (%+v) to %d", sql, got, oldest, asked.digestAt(oldest), newest)
}

// add adds a batch to the digest. The batch holds either rows, whose payloads it checks, or a digest that the server
// computed.
func (d *digest) add(batch arrow.RecordBatch) error {
	first, second := batch.Column(0).(*array.Int64).Values(), batch.Column(1).(*array.Int64).Values()
	var want []byte
	for i := range first {
		switch third := batch.Column(2).(type) {
		case *array.String:
			if want = appendPayload(want[:0], first[i], second[i]); third.Value(i) != string(want) {
				return fmt.Errorf("version %d of row %d has the payload %q", second[i], first[i], third.Value(i))
			}
			*d = digest{d.rows + 1, d.ids + first[i], d.versions + second[i]}
		case *array.Int64:
			*d = digest{d.rows + first[i], d.ids + second[i], d.versions + third.Value(i)}
		}
	}
	return nil
}
