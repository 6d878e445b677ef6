package planner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner"
)

func (l *lake) split(sql string, n int) [][]byte {
	plan, err := l.Plan(l.t.Context(), planner.Request{SQL: sql})
	require.NoError(l.t, err)
	parts, err := plan.Split(l.t.Context(), n)
	require.NoError(l.t, err)
	return parts
}

func (l *lake) resume(parts [][]byte) (rows []string, _ error) {
	for _, part := range parts {
		plan, err := l.Resume(l.t.Context(), part, nil)
		if err != nil {
			return nil, err
		}
		some, err := rowsOf(l.t.Context(), plan)
		require.NoError(l.t, err)
		rows = append(rows, some...)
	}
	return rows, nil
}

// hideLastCommit returns a function that makes it appear.
func hideLastCommit(t *testing.T, table string) (reveal func()) {
	completed, err := filepath.Glob(filepath.Join(table, ".hoodie", "timeline", "*_*.deltacommit"))
	require.NoError(t, err)
	last, hidden := completed[len(completed)-1], filepath.Join(t.TempDir(), "commit")
	require.NoError(t, os.Rename(last, hidden))
	return func() { require.NoError(t, os.Rename(hidden, last)) }
}

func TestPartsGiveThePinnedRowsAtAnotherReplica(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	replica := serve(t, l.dir, planner.Options{})
	for sql, count := range map[string]int{
		"FROM trips": 3,
		"SELECT id * 2 FROM trips WHERE fare % 1 = 0":                  3,
		"FROM hudi_table_changes('trips', 'latest_state', 'earliest')": 3,
		"SELECT count(*) FROM trips":                                   1,
		"FROM trips ORDER BY id LIMIT 20":                              1,
		"FROM hudi_changes('trips', 'earliest')":                       1,
	} {
		reveal := hideLastCommit(t, filepath.Join(l.dir, "trips"))
		want, parts := l.rows(sql), l.split(sql, 3)
		reveal()
		require.Len(t, parts, count, sql)
		got, err := replica.resume(parts)
		require.NoError(t, err, sql)
		require.ElementsMatch(t, want, got, sql)
	}
	require.Len(t, l.split("FROM trips WHERE city = 'nowhere'", 3), 1)
}

func TestAPartIsRefusedWhenItCannotGiveItsRows(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	parts := l.split("FROM trips", 2)
	_, err := l.Resume(t.Context(), parts[0], func(catalog.Name) bool { return false })
	require.ErrorIs(t, err, fault.ErrNotFound)
	hideLastCommit(t, filepath.Join(l.dir, "trips"))
	_, err = l.resume(parts)
	require.ErrorIs(t, err, fault.ErrGone)
}

func TestAPartWhoseFilterFoldsToNothingResumes(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	l.rows("FROM trips WHERE ts > 1 AND ts < 2") // The next is then bound with placeholders, and at the replica with its values.
	parts := l.split("FROM trips WHERE ts > 150 AND ts < 120", 3)
	require.Contains(t, string(parts[0]), `"groups"`)
	rows, err := serve(t, l.dir, planner.Options{}).resume(parts)
	require.NoError(t, err)
	require.Empty(t, rows)
}

func TestAPartOfTheFirstReleaseIsRefusedBothWays(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	_, err := l.resume([][]byte{[]byte(`{"sql": "FROM trips", "groups": {}, "schema": "main"}`)})
	require.ErrorContains(t, err, "not one of this release")
	var first struct {
		SQL string `json:"sql"`
	}
	require.Error(t, json.Unmarshal(l.split("FROM trips", 2)[0], &first))
}
