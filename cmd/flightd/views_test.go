package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/cmd/flightd/internal/client"
)

func TestAChangedViewEndsItsTicketsAndFeeds(t *testing.T) {
	s, ctx := newConfigured(t), t.Context()
	settings := func(city string) string {
		return `
users: {ann: {token: anns-token, tables: [shared.*]}}
views:
  shared.rides: SELECT id FROM trips WHERE city = '` + city + `'
  shared.news: SELECT after.id FROM hudi_changes('trips', 'latest', follow => true) WHERE after.city = '` + city + `'
  shared.count: {sql: SELECT count(*) AS n FROM trips, dialect: spark}
  shared.loop: FROM loop`
	}
	s.serve(lakeWith(t, map[string]string{"trips": "sql_h12"}), settings("rome"))
	s.await("notes", "shared.loop depends on itself")
	ann := s.connect(client.Options{Token: "anns-token"})
	feed := followQuery(t, ann, "FROM shared.news")
	rides, err := ann.Query(ctx, "FROM shared.rides")
	require.NoError(t, err)
	count, err := ann.Query(ctx, "FROM shared.count")
	require.NoError(t, err)

	s.hangUp(settings("paris"), reloaded)
	assert.ErrorContains(t, endOf(t, feed), "a view that the query reads has changed")
	failure := func(result *client.Result) (last error) {
		for _, last = range result.Batches(ctx) {
		}
		return last
	}
	assert.ErrorContains(t, failure(rides), "a view that the query reads has changed")
	assert.NoError(t, failure(count))
	rows, err := ann.Strings(ctx, "FROM shared.rides")
	require.NoError(t, err)
	assert.Empty(t, rows)

	history, err := ann.Strings(ctx, "SELECT DISTINCT unnest(tables) AS name FROM hudi_queries() ORDER BY 1")
	require.NoError(t, err)
	assert.Contains(t, history, map[string]string{"name": "shared.count"})
	assert.NotContains(t, history, map[string]string{"name": "trips"})
}
