package cdc_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/cdc"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

// eachReadable runs a test on every case that matches a pattern, and whose latest rows can be read.
func eachReadable(t *testing.T, pattern string, test func(f *fixture, checkpoints []string)) {
	for _, name := range testlake.Cases(t, pattern) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			snapshots := slices.DeleteFunc(testlake.Checks(t, name), func(c testlake.Check) bool { return !strings.HasSuffix(c.SQL, "FROM {t}") })
			if len(snapshots) > 0 && !slices.ContainsFunc(snapshots, func(c testlake.Check) bool { return c.Error == "" }) {
				t.Skip("flightd refuses this table")
			}
			f := open(t, name)
			f.restamped = slices.ContainsFunc(f.timeline().Commits(), func(c *table.Commit) bool { return c.Operation == "LOG_COMPACT" })
			floor, err := f.timeline().CleanedBefore(t.Context())
			require.NoError(t, err)
			blocker, err := f.timeline().Blocker(t.Context())
			require.NoError(t, err)
			var checkpoints []string
			for _, write := range f.writes() {
				if write.Requested >= floor && write.Checkpoint() < cmp.Or(blocker, "9") {
					checkpoints = append(checkpoints, write.Checkpoint())
				}
			}
			test(f, checkpoints)
		})
	}
}

func (f *fixture) schemaAt(checkpoint string) string {
	snapshot, err := f.timeline().AtCheckpoint(f.Context(), checkpoint)
	require.NoError(f, err)
	return snapshot.SchemaID()
}

func TestReplayAndSplitOnEveryTable(t *testing.T) {
	eachReadable(t, "*", func(f *fixture, checkpoints []string) {
		whole := f.mustChanges(cdc.Earliest, "")
		requireOrdered(f.T, whole)
		for i, checkpoint := range checkpoints {
			rows, err := f.rowsAt(checkpoint)
			require.NoError(f, err)
			head, tail := f.mustChanges(cdc.Earliest, checkpoint), f.mustChanges(checkpoint, "")
			replayed := bag{}
			replayed.apply(f.T, head)
			require.Equal(f, bagOf(rows), replayed, "at %s", checkpoint)

			// Images have the columns of the range's end, so only their number can agree across a change of schema.
			require.Len(f, whole, len(head)+len(tail), "split at %s", checkpoint)
			if f.schemaAt(checkpoint) == f.schemaAt(checkpoints[len(checkpoints)-1]) {
				require.Equal(f, changeBag(whole[:len(head)]), changeBag(head), "up to %s", checkpoint)
			}
			require.Equal(f, changeBag(whole[len(head):]), changeBag(tail), "after %s", checkpoint)

			if i > 0 && f.timeline().Config().MetaFields {
				requireIncremental(f, checkpoints[i-1], checkpoint)
				requireIncremental(f, checkpoints[i-1], checkpoints[len(checkpoints)-1])
			}
		}
		narrow, err := f.changes(cdc.Earliest, "", cdc.Options{Columns: []string{"instant", "op"}})
		require.NoError(f, err)
		for i, change := range whole {
			whole[i] = row{"instant": change["instant"], "op": change["op"]}
		}
		require.Equal(f, bagOf(whole), bagOf(narrow), "without images")
	})
}

func TestHotColumnsGiveTheSameChanges(t *testing.T) {
	hot := reader.NewHotColumns(64 << 20)
	t.Cleanup(func() { require.Positive(t, hot.Stats().Loads) })
	eachReadable(t, "*mor*", func(f *fixture, _ []string) {
		want := changeBag(f.mustChanges(cdc.Earliest, ""))
		for _, read := range []string{"cold", "becoming hot", "hot"} {
			got, err := f.changes(cdc.Earliest, "", cdc.Options{HotColumns: hot})
			require.NoError(f, err)
			require.Equal(f, want, changeBag(got), read)
		}
	})
}

func changeBag(changes []row) bag {
	b := bag{}
	for _, c := range changes {
		b[fmt.Sprint(c["op"], c["instant"], c["checkpoint"], canonicalJSON(c["before"]), canonicalJSON(c["after"]))]++
	}
	return b
}

// requireOrdered checks that commits come in order, and that within each no delete follows an insert.
func requireOrdered(t *testing.T, changes []row) {
	last, inserted := "", false
	for _, change := range changes {
		if checkpoint := change["checkpoint"].(string); checkpoint != last {
			require.Greater(t, checkpoint, last)
			last, inserted = checkpoint, false
		}
		inserted = inserted || change["op"] == "i"
		require.False(t, inserted && change["op"] == "d", change)
	}
}

// requireIncremental holds an incremental read against a full one.
func requireIncremental(f *fixture, start, end string) {
	inRange := map[any]bool{}
	for _, write := range f.writes() {
		inRange[write.Requested] = write.Checkpoint() > start
	}
	all, err := f.rowsAt(end)
	require.NoError(f, err)
	got, err := f.incremental(start, end)
	require.NoError(f, err)
	if f.restamped { // Unchanged rows may come along, but no changed one may be missing.
		for _, change := range f.mustChanges(start, end) {
			require.Equal(f, bagOf(all)[canonicalJSON(change["after"])], bagOf(got)[canonicalJSON(change["after"])])
		}
		return
	}
	require.Equal(f, bagOf(slices.DeleteFunc(all, func(r row) bool { return !inRange[r[table.CommitTimeColumn]] })), bagOf(got), "(%s, %s]", start, end)
}
