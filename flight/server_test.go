package flight

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"hudiflight/catalog"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quiet = slog.New(slog.DiscardHandler)

// A testServer is a server on loopback, and a client of it with default settings.
type testServer struct {
	*flightsql.Client
	server  *Server
	address string
}

// unpackLake returns a directory that has each case's table at a path such as "trips" or "sales/orders".
func unpackLake(t testing.TB, cases map[string]string) string {
	t.Helper()
	lake := t.TempDir()
	for path, name := range cases {
		testlake.Unpack(t, name, filepath.Join(lake, path))
	}
	return lake
}

// startServer serves a directory until the test ends, which then fails if any Arrow buffer has leaked.
func startServer(t testing.TB, lake string, options Options) *testServer {
	t.Helper()
	root, err := storage.Local(lake)
	require.NoError(t, err)
	return serveCatalog(t, catalog.Options{Roots: []storage.Store{root}}, options)
}

func serveCatalog(t testing.TB, where catalog.Options, options Options) *testServer {
	t.Helper()
	where.Log, options.Log = quiet, quiet
	tables, err := catalog.New(t.Context(), where)
	require.NoError(t, err)
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	plans, err := planner.New(tables, planner.Options{Allocator: buffers, TempDir: t.TempDir(), Log: quiet})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	s := &testServer{server: NewServer(plans, tables, options), address: listener.Addr().String()}
	served := make(chan error, 1)
	go func() { served <- s.server.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		assert.NoError(t, s.server.Shutdown(ctx), "a call outlived its client")
		assert.NoError(t, <-served)
		s.server.service.options.Queries.Wait()
		plans.Close()
		// What a broken connection held comes back when it is collected.
		for ctx.Err() == nil && buffers.CurrentAlloc() != 0 {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
		}
		buffers.AssertSize(t, 0)
	})
	s.Client = s.connect(t).Client
	return s
}

// connect returns the same server with a client on another connection.
func (s *testServer) connect(t testing.TB, middleware ...arrowflight.ClientMiddleware) *testServer {
	t.Helper()
	client, err := flightsql.NewClient(s.address, nil, middleware, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() }) // Some tests have hung up already.
	return &testServer{client, s.server, s.address}
}

// cookieJar is arrow-go's cookie middleware, made to read each reply's headers. Left to itself it
// reads them when the stream ends, and loses them if it sees the stream's context end first.
func cookieJar() arrowflight.ClientMiddleware {
	jar := arrowflight.NewClientCookieMiddleware()
	open := jar.Stream
	jar.Stream = func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, streamer grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
		stream, err := open(ctx, desc, conn, method, streamer, options...)
		return headersFirst{stream}, err
	}
	return jar
}

type headersFirst struct{ grpc.ClientStream }

func (s headersFirst) RecvMsg(message any) error {
	if _, err := s.Header(); err != nil {
		return err
	}
	return s.ClientStream.RecvMsg(message)
}

// An answer is all that a client got. Its batches need no release.
type answer struct {
	schema  *arrow.Schema
	batches []arrow.RecordBatch
}

// query runs a statement and reads its result.
func (s *testServer) query(ctx context.Context, sql string) (answer, error) {
	info, err := s.Execute(ctx, sql)
	if err != nil {
		return answer{}, err
	}
	return s.fetch(ctx, info.Endpoint...)
}

// fetch reads endpoints in order.
func (s *testServer) fetch(ctx context.Context, endpoints ...*pb.FlightEndpoint) (got answer, err error) {
	for _, endpoint := range endpoints {
		reader, err := s.DoGet(ctx, endpoint.Ticket)
		if err != nil {
			return got, err
		}
		for got.schema = reader.Schema(); reader.Next(); {
			reader.RecordBatch().Retain()
			got.batches = append(got.batches, reader.RecordBatch())
		}
		err = reader.Err()
		if reader.Release(); err != nil {
			return got, err
		}
	}
	return got, nil
}

// reader returns a function that reads what a call such as Execute returned. Both must succeed.
func (s *testServer) reader(ctx context.Context, t testing.TB) func(*pb.FlightInfo, error) answer {
	return func(info *pb.FlightInfo, err error) answer {
		t.Helper()
		require.NoError(t, err)
		got, err := s.fetch(ctx, info.Endpoint...)
		require.NoError(t, err)
		advertised := decodeSchema(t, info.Schema)
		require.True(t, advertised.Equal(got.schema), "advertised %v but streamed %v", advertised, got.schema)
		return got
	}
}

// rows spells each value.
func (a answer) rows() [][]string {
	var rows [][]string
	for _, batch := range a.batches {
		for i := range int(batch.NumRows()) {
			var values []string
			for _, column := range batch.Columns() {
				values = append(values, column.ValueStr(i))
			}
			rows = append(rows, values)
		}
	}
	return rows
}

func (a answer) column(i int) []string {
	var values []string
	for _, row := range a.rows() {
		values = append(values, row[i])
	}
	return values
}

func decodeSchema(t testing.TB, encoded []byte) *arrow.Schema {
	t.Helper()
	schema, err := arrowflight.DeserializeSchema(encoded, memory.DefaultAllocator)
	require.NoError(t, err)
	return schema
}

func withHeader(ctx context.Context, name, value string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, name, value)
}

// requireStatus checks an error's code and a part of its message.
func requireStatus(t testing.TB, err error, code codes.Code, message string) {
	t.Helper()
	require.ErrorContains(t, err, message)
	require.Equal(t, code, status.Code(err), "%v", err)
}
