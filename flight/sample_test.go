package flight

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"hudiflight/internal/server/auth"
)

const (
	endlessRows = "SELECT i, 'row ' || i FROM range(1000000000000) AS t(i)"
	endlessWork = "SELECT sum(hash(i)) FROM range(1000000000000) AS t(i)"
	// waitTimeout is for things that take milliseconds, on a machine that may be busy.
	waitTimeout = 30 * time.Second

	annPassword, bobToken = "ann's password", "bob-0123456789-0123456789"
)

// tripIDs are those in the table trips. Its last commit deleted the ID 3.
var tripIDs = strings.Fields("1 2 4 5 6 7 8 9 10 11 12 13")

func sampleLake(t testing.TB) string {
	return unpackLake(t, map[string]string{
		"trips": "sql_h12", "types": "types_avro_h12", "broken": "future_version_h12",
		"sales/orders": "composite_key_h12", "sales/trips": "composite_key_h015",
	})
}

func startSample(t testing.TB, options Options) *testServer {
	return startServer(t, sampleLake(t), options)
}

// holdLastCommit takes the last commit of trips off its timeline, and returns a function that completes it again.
func holdLastCommit(t testing.TB, lake string) (commit func()) {
	commits, err := filepath.Glob(filepath.Join(lake, "trips", ".hoodie", "timeline", "2*.deltacommit"))
	require.NoError(t, err)
	last, held := commits[len(commits)-1], filepath.Join(t.TempDir(), "held")
	require.NoError(t, os.Rename(last, held))
	return func() { require.NoError(t, os.Rename(held, last)) }
}

var annHash = sync.OnceValues(func() (string, error) { return auth.HashPassword(annPassword) })

// accounts has ann, who may read every table, and bob, who may read those of sales.
func accounts(t testing.TB) *auth.Authenticator {
	hash, err := annHash()
	require.NoError(t, err)
	users, err := auth.New(t.Context(), auth.Options{Accounts: map[string]auth.Account{
		"ann": {PasswordHash: hash},
		"bob": {Token: bobToken, Tables: []string{"sales.*"}},
	}})
	require.NoError(t, err)
	return users
}

func (s *testServer) prepare(t testing.TB, sql string) *flightsql.PreparedStatement {
	t.Helper()
	prepared, err := s.Prepare(t.Context(), sql)
	require.NoError(t, err)
	return prepared
}

// parameters returns rows, given as JSON objects, of columns named a, b, c and so on.
func parameters(t testing.TB, rows string, types ...arrow.DataType) arrow.RecordBatch {
	t.Helper()
	fields := make([]arrow.Field, len(types))
	for i, dataType := range types {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: dataType, Nullable: true}
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	require.NoError(t, err)
	return batch
}

// begin starts the server's only query, and returns once that is under way.
func (s *testServer) begin(ctx context.Context, t testing.TB, sql string) (*pb.FlightInfo, *arrowflight.Reader) {
	t.Helper()
	info, err := s.Execute(ctx, sql)
	require.NoError(t, err)
	reader, err := s.DoGet(ctx, info.Endpoint[0].Ticket)
	require.NoError(t, err, "the schema must come before the first row")
	t.Cleanup(reader.Release)
	require.Eventually(t, func() bool { return len(s.server.service.options.Queries.List(auth.Anonymous)) == 1 }, waitTimeout, time.Millisecond)
	return info, reader
}

// messages returns a query's stream as it is on the wire.
func (s *testServer) messages(ctx context.Context, t testing.TB, sql string) []*pb.FlightData {
	t.Helper()
	info, err := s.Execute(ctx, sql)
	require.NoError(t, err)
	stream, err := s.Client.Client.DoGet(ctx, info.Endpoint[0].Ticket)
	require.NoError(t, err)
	all, err := receiveAll(stream)
	require.NoError(t, err)
	return all
}

func receiveAll[T any](stream interface{ Recv() (T, error) }) (all []T, err error) {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all = append(all, message)
	}
}

// drain reads to the end of a stream and returns its error.
func drain(reader *arrowflight.Reader) error {
	for reader.Next() {
	}
	return reader.Err()
}

func (s *testServer) listFlights(ctx context.Context, t testing.TB, pattern string) (infos []*pb.FlightInfo, paths []string) {
	t.Helper()
	stream, err := s.Client.Client.ListFlights(ctx, &pb.Criteria{Expression: []byte(pattern)})
	require.NoError(t, err)
	infos, err = receiveAll(stream)
	require.NoError(t, err)
	for _, info := range infos {
		paths = append(paths, strings.Join(info.FlightDescriptor.Path, "."))
	}
	return infos, paths
}

func pathOf(names ...string) *pb.FlightDescriptor {
	return &pb.FlightDescriptor{Type: pb.FlightDescriptor_PATH, Path: names}
}

func (s *testServer) dial(t testing.TB) *grpc.ClientConn {
	connection, err := grpc.NewClient(s.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	return connection
}
