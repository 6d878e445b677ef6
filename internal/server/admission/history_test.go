package admission

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

func TestAnExecutionHasOneRowAndOneLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		r, began := New(Options{Limits: Limits{Running: 1}, Log: slog.New(slog.NewTextHandler(&log, nil))}), time.Now()
		ann := auth.User{Name: "ann", Address: "192.0.2.1:7"}
		first := start(t, r, bob, newPlan(t, 3), 0)
		ctx, execution := Begin(t.Context())
		_, err := Prepare(ctx, r, ann, "FROM trips", func(ctx context.Context) (any, error) {
			admitted.From(ctx).NoteTable("view", true)
			admitted.From(ctx).NoteTable("beneath", false)
			time.Sleep(time.Second)
			return nil, nil
		})
		require.NoError(t, err)
		require.NoError(t, <-first)
		assert.Empty(t, r.History(ann), "it has not run")

		time.Sleep(time.Minute)
		second := start(t, r, bob, newPlan(t, 5), 0)
		require.NoError(t, drain(execution.Continue(t.Context()), r, ann, newPlan(t, 2)))
		require.NoError(t, <-second)
		assert.Equal(t, []Info{{
			ID: 2, User: "ann", Address: ann.Address, SQL: "FROM trips", State: Ended, Started: began, Ended: time.Now(),
			Took: 11 * time.Second, Waited: 8 * time.Second, Rows: 2, Bytes: 18, Tables: "view", Outcome: "ok",
		}}, r.History(ann))
		assert.Contains(t, log.String(),
			`id=2 user=ann outcome=ok ms=11000 queued_ms=8000 rows=2 bytes=18 sql="FROM trips" address=192.0.2.1:7 tables=beneath,trips,view`)

		require.NoError(t, drain(execution.Continue(t.Context()), r, ann, newPlan(t, 2)))
		again := r.History(ann)[1]
		assert.Equal(t, []any{int64(4), 2 * time.Second, "view"}, []any{again.ID, again.Took, again.Tables}, "a further run counts by itself")
		assert.Len(t, r.History(admin), 4)
	})
}

func TestTheHistoryHasRunningAndFailedQueries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(Limits{Running: 1})
		require.Error(t, prepare(t, r, "FROM \xff", func(context.Context) error { return fault.Invalid("no such \xff") }))
		require.Error(t, prepare(t, r, "SELECT ?::INT", func(context.Context) error { return fault.Invalid("cannot convert 'hush'") }))
		wait := flood(t, r, ann, newPlan(t, 2), 2)
		time.Sleep(1500 * time.Millisecond)

		all := r.History(ann)
		require.Len(t, all, 4)
		assert.Equal(t, []string{"FROM \uFFFD", "rejected", "no such \uFFFD"}, []string{all[0].SQL, all[0].Outcome, all[0].Error})
		assert.NotContains(t, all[1].Error, "hush")
		assert.Equal(t, []any{Running, int64(1), ""}, []any{all[2].State, all[2].Rows, all[2].Outcome})
		assert.Equal(t, []any{Queued, 1500 * time.Millisecond}, []any{all[3].State, all[3].Waited})
		assert.Empty(t, r.History(bob))
		require.NoError(t, wait())
	})
}

func TestAFloodDisplacesOnlyItsOwnKindFromTheHistory(t *testing.T) {
	for sql, most := range map[string]int{"SELECT 1": maxRecords, strings.Repeat("x", maxRecordedBytes): maxHistoryBytes / maxRecordedBytes} {
		r := newRunner(Limits{})
		r.history.add(&admitted.Record{ID: 1, User: "bob"})
		r.history.add(&admitted.Record{ID: 2, User: "ann", Took: slowQuery})
		for id := range int64(2 * maxRecords) {
			r.history.add(&admitted.Record{ID: 3 + id, User: "ann", SQL: sql})
		}
		all := r.History(admin)
		assert.LessOrEqual(t, len(all), most)
		assert.Greater(t, len(all), most*9/10)
		assert.Equal(t, []int64{1, 2, 2*maxRecords + 2}, []int64{all[0].ID, all[1].ID, all[len(all)-1].ID})
	}
}
