package flight

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsersFindTheirOwnQueriesInTheHistory(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	ann, bob := s.signIn(t)
	column := func(ctx context.Context, sql string) []string { return s.reader(ctx, t)(s.Execute(ctx, sql)).column(0) }
	column(ann, "SELECT count(*) FROM trips, hudi_timeline('sales.orders')")
	column(withHeader(ann, "flightd-dialect", "spark"), "SELECT id FROM trips")
	_, err := s.Execute(bob, "FROM sales.orders, trips")
	require.Error(t, err)

	const summary = "SELECT concat_ws(' ', user, state, outcome, rows, array_to_string(tables, '+')) FROM hudi_queries() WHERE tables <> [] ORDER BY id"
	assert.Equal(t, []string{"ann ended ok 1 sales.orders+trips", "ann ended ok 12 trips"}, column(ann, summary))
	assert.Equal(t, []string{"bob ended rejected 0 sales.orders"}, column(bob, summary))

	const running = "SELECT sql FROM hudi_queries() WHERE ended IS NULL AND user = 'bob' AND state = 'running' AND ms >= queued_ms"
	assert.Equal(t, []string{running}, column(bob, running))
	assert.Equal(t, []string{running}, column(withHeader(bob, "flightd-dialect", "spark"), running))
	assert.Equal(t, []string{running}, column(withHeader(bob, endpointsHeader, "2"), running), "by a signed ticket")
	assert.Equal(t, []string{"2"}, column(withHeader(ann, "flightd-dialect", "spark"), "SELECT count(*) FROM hudi_queries() WHERE array_contains(tables, 'trips')"))

	_, err = s.Execute(bob, "FROM hudi_queries('ann')")
	require.ErrorContains(t, err, "write hudi_queries()")
}
