package flight

import (
	"strings"
	"testing"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"hudiflight/catalog"
)

func TestWhatWasPlannedEndsWithTheRightsThatItNeeds(t *testing.T) {
	options := func(bob Account) AuthOptions {
		bob.Token = bobToken
		return AuthOptions{Accounts: map[string]Account{"bob": bob}}
	}
	users, err := NewAuthenticator(t.Context(), options(Account{}))
	require.NoError(t, err)
	reload := func(bob Account) {
		apply, err := users.Prepare(options(bob))
		require.NoError(t, err)
		apply()
	}
	s, ctx := startSample(t, Options{Auth: users}), withHeader(t.Context(), "authorization", "Bearer "+bobToken)
	plan := func(endpoints, sql string) []*pb.FlightEndpoint {
		info, err := s.Execute(withHeader(ctx, endpointsHeader, endpoints), sql)
		require.NoError(t, err)
		return info.Endpoint
	}
	const sql = "SELECT id FROM trips"
	shelved := plan("", sql+strings.Repeat(" UNION SELECT id FROM trips", 10))
	for id := range s.server.service.results.byUser["bob"].byID {
		s.server.service.shelve("bob", id)
	}
	tickets := [][]*pb.FlightEndpoint{shelved, plan("", sql), plan("2", sql), plan("", "FROM hudi_timeline('trips')")}
	listing := plan("", "FROM information_schema.tables")
	prepared, err := s.Prepare(ctx, sql)
	require.NoError(t, err)

	reload(Account{Tables: []string{"trips"}})
	for _, ticket := range tickets[:3] {
		_, err := s.fetch(ctx, ticket...)
		assert.NoError(t, err, "it does not need the tables that were lost")
	}
	_, err = s.fetch(ctx, listing...)
	requireStatus(t, err, codes.PermissionDenied, "has changed since the query was planned")

	for _, bob := range []Account{{Policies: map[string]catalog.Policy{"trips": {Rows: "id = 1"}}}, {Tables: []string{"*", "!trips"}}} {
		reload(bob)
		for _, ticket := range tickets {
			_, err := s.fetch(ctx, ticket...)
			requireStatus(t, err, codes.PermissionDenied, "what you may see of trips has changed")
		}
	}
	_, err = prepared.Execute(ctx)
	requireStatus(t, err, codes.NotFound, "there is no table trips")

	reload(Account{})
	s.server.SetTicketKey([]byte("another"))
	_, err = s.fetch(ctx, tickets[2]...)
	requireStatus(t, err, codes.PermissionDenied, "another ticket key")
}
