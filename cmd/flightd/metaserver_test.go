package main

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/internal/testlake"
	"hudiflight/internal/testmetaserver"
	"hudiflight/planner"
)

func TestTablesInAMetaserverGiveSparksAnswers(t *testing.T) {
	server := testmetaserver.Start(t)
	served, err := openLake(t.Context(), []string{server.URL()}, config.Default(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer served.Close()
	check := func(t *testing.T, name string, table testmetaserver.Table, checks []testlake.Check) {
		table.Name = name
		server.Put(table)
		for _, check := range checks {
			rows, err := served.rows(t, strings.ReplaceAll(check.SQL, "{t}", "sales."+name))
			if check.Error != "" {
				assert.ErrorContains(t, err, check.Error, check.Name)
			} else if assert.NoError(t, err, check.Name) {
				assert.ElementsMatch(t, check.Want(), rows, check.Name)
			}
		}
	}
	for _, name := range testlake.Cases(t, testmetaserver.Recordings+"*") {
		t.Run(name, func(t *testing.T) {
			check(t, name, testmetaserver.Recorded(t, name), testlake.Checks(t, testmetaserver.Recordings+name))
		})
	}
	// No release of Hudi can run a table service through a metaserver, so these timelines are moved there.
	for _, name := range []string{"life_mor_h015", "cleaned_h015", "replaced_h015", "rolled_back_h015", "pending_compaction_h015", "pending_clustering_h015"} {
		t.Run("moved "+name, func(t *testing.T) {
			check(t, "moved_"+name, testmetaserver.TakenOver(t, name), testlake.Checks(t, name))
		})
	}
}

func (l *lake) rows(t *testing.T, sql string) (rows []string, _ error) {
	plan, err := l.planner.Plan(t.Context(), planner.Request{SQL: sql})
	if err != nil {
		return nil, err
	}
	for batch, err := range plan.Run(t.Context()) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, testlake.Rows(batch.Rows)...)
	}
	return rows, nil
}

func TestAMetaserverIsAPath(t *testing.T) {
	server, trips := testmetaserver.Start(t), testmetaserver.Recorded(t, "life_mor_h015")
	server.Put(trips)
	out, _, err := typeCommand(t.Context(), "", "sql", server.URL()+"/", "SELECT count(*) AS n FROM Sales.Trips", "-f", "csv")
	require.NoError(t, err)
	assert.Equal(t, "n\n4\n", out)

	out, _, err = typeCommand(t.Context(), "", "sql", server.URL(), "SELECT table_name FROM information_schema.tables", "-f", "csv", "--tables", "{sales.trips: {}}")
	require.NoError(t, err)
	assert.Equal(t, "table_name\ntrips\n", out)

	out, _, _ = typeCommand(t.Context(), "", "doctor", server.URL(), "sales.trips") // It warns that nothing was cleaned.
	assert.Contains(t, out, "no file of 3 file groups is missing")

	_, _, err = typeCommand(t.Context(), "", "doctor", server.URL())
	assert.ErrorContains(t, err, "a metaserver cannot list its tables")

	server.Stop()
	_, _, err = typeCommand(t.Context(), "", "sql", server.URL(), "FROM sales.trips")
	assert.ErrorContains(t, err, server.URL()+": it cannot be reached")
}
