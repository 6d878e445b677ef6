package flight

import (
	"bytes"
	"strings"
	"testing"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestSignedTicketsArePinnedAndGoodAtEveryReplica(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	commit := holdLastCommit(t, lake)
	shared := Options{TicketKey: []byte("shared")}
	s := startServer(t, lake, shared)
	info, err := s.Execute(withHeader(ctx, endpointsHeader, "3"), "SELECT id FROM trips")
	require.NoError(t, err)
	require.Len(t, info.Endpoint, 3)
	assert.False(t, info.Ordered)
	commit()

	replica := startServer(t, lake, shared)
	for _, server := range []*testServer{s, replica, replica} {
		assert.ElementsMatch(t, append([]string{"3"}, tripIDs...), server.reader(ctx, t)(info, nil).column(0))
	}
	_, err = startServer(t, lake, Options{}).fetch(ctx, info.Endpoint...)
	requireStatus(t, err, codes.PermissionDenied, "another ticket key")

	whole, err := s.Execute(withHeader(ctx, endpointsHeader, "3"), "SELECT count(*) FROM trips")
	assert.Equal(t, []string{"12"}, replica.reader(ctx, t)(whole, err).column(0))
}

func TestDamagedTicketsAreRefused(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	refusals := []codes.Code{codes.InvalidArgument, codes.PermissionDenied, codes.NotFound}
	for _, endpoints := range []string{"", "1"} {
		info, err := s.Execute(withHeader(ctx, endpointsHeader, endpoints), "SELECT id FROM trips WHERE city = 'rome'")
		require.NoError(t, err)
		ticket := info.Endpoint[0].Ticket.Ticket
		for i := range ticket {
			altered := bytes.Clone(ticket)
			altered[i] ^= 1
			for _, damaged := range [][]byte{altered, ticket[:i]} {
				_, err := s.fetch(ctx, &pb.FlightEndpoint{Ticket: &pb.Ticket{Ticket: damaged}})
				require.Contains(t, refusals, status.Code(err), "byte %d: %v", i, err)
			}
		}
	}
}

func TestTicketsExpire(t *testing.T) {
	s, ctx := startSample(t, Options{TicketLifetime: time.Millisecond}), t.Context()
	for _, endpoints := range []string{"", "2"} {
		info, err := s.Execute(withHeader(ctx, endpointsHeader, endpoints), "SELECT id FROM trips")
		require.NoError(t, err)
		require.Eventually(t, func() bool { _, err = s.fetch(ctx, info.Endpoint...); return err != nil }, waitTimeout, time.Millisecond)
		requireStatus(t, err, codes.NotFound, "expired")
	}
}

func TestBadHeadersAreNamed(t *testing.T) {
	s := startSample(t, Options{})
	for _, bad := range [][2]string{{endpointsHeader, "0"}, {endpointsHeader, "1025"}, {endpointsHeader, "many"}, {compressionHeader, "gzip"}} {
		_, err := s.query(withHeader(t.Context(), bad[0], bad[1]), "SELECT 1")
		requireStatus(t, err, codes.InvalidArgument, bad[0])
	}
}

func TestAShelvedTicketKeepsItsCommits(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	commit := holdLastCommit(t, lake)
	s := startServer(t, lake, Options{})
	info, err := s.Execute(ctx, "SELECT id FROM trips"+strings.Repeat(" UNION SELECT id FROM trips", 10))
	require.NoError(t, err)
	service := s.server.service
	for user, held := range service.results.byUser {
		for id := range held.byID {
			service.shelve(user, id)
			shelved, _ := service.results.get(user, id)
			require.NotNil(t, shelved.pins)
			require.Zero(t, shelved.Size())
		}
	}
	commit()
	for range 2 {
		assert.ElementsMatch(t, append([]string{"3"}, tripIDs...), s.reader(ctx, t)(info, nil).column(0))
	}
}

func TestATicketThatReadsAReportKeepsItsCommitsToo(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	commit := holdLastCommit(t, lake)
	s := startServer(t, lake, Options{})
	sql := "SELECT count(*) FROM hudi_timeline('trips') WHERE lower(state) = 'completed'" + strings.Repeat(" UNION ALL SELECT count(*) FROM trips", 10)
	want := s.reader(ctx, t)(s.Execute(ctx, sql)).column(0)
	info, err := s.Execute(ctx, sql)
	require.NoError(t, err)
	service := s.server.service
	for user, held := range service.results.byUser {
		for id := range held.byID {
			service.shelve(user, id)
		}
	}
	commit()
	assert.ElementsMatch(t, want, s.reader(ctx, t)(info, nil).column(0))
}
