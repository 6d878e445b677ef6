package flight

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
)

var int64Type = arrow.PrimitiveTypes.Int64

func TestErrorsHaveCodes(t *testing.T) {
	lake := unpackLake(t, map[string]string{"trips": "sql_h12", "future": "future_version_h12", "damaged": "damaged_base_h12"})
	s := startServer(t, lake, Options{})
	for _, test := range []struct {
		sql     string
		code    codes.Code
		message string
	}{
		{"SELEC 1", codes.InvalidArgument, "SELEC"},
		{"SELECT nope FROM trips", codes.InvalidArgument, "nope"},
		{"SELECT * FROM trips WHERE id = ?", codes.InvalidArgument, "parameter"},
		{"SELECT * FROM nowhere", codes.NotFound, "nowhere"},
		{"DELETE FROM trips", codes.PermissionDenied, "not allowed"},
		{"SELECT * FROM future", codes.Unimplemented, "4242"},
		{"SELECT * FROM damaged", codes.DataLoss, ".parquet"},
		{"SELECT '" + strings.Repeat("x", 2<<20) + "'", codes.ResourceExhausted, "statement"},
		{`SELECT * FROM "` + strings.Repeat("é", 50_000) + `"`, codes.NotFound, " ... "},
	} {
		_, err := s.query(t.Context(), test.sql)
		requireStatus(t, err, test.code, test.message)
		assert.Less(t, len(err.Error()), 2*maxErrorBytes)
	}
}

func TestParameters(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	prepared := s.prepare(t, "SELECT rider FROM trips WHERE id = ? AND city <> ?")
	for rows, want := range map[string][]string{
		`[{"a": 1, "b": "x"}]`:                   {"r1b"},
		`[{"a": 1, "b": "oslo"}]`:                nil,
		`[{"a": 4294967297, "b": "x"}]`:          nil,
		`[{"a": null, "b": "x"}]`:                nil,
		`[{"a": 2, "b": "' OR 1 = 1 --"}]`:       {"r2b"},
		`[{"a": 6, "b": ""}, {"a": 4, "b": ""}]`: {"r6", "r4"},
		`[]`:                                     nil,
	} {
		// The client would not send a lone batch of no rows.
		bound := parameters(t, rows, int64Type, arrow.BinaryTypes.String)
		stream, err := array.NewRecordReader(bound.Schema(), []arrow.RecordBatch{bound})
		require.NoError(t, err)
		prepared.SetRecordReader(stream)
		got := s.reader(ctx, t)(prepared.Execute(ctx))
		assert.Equal(t, want, got.column(0), rows)
		assert.Equal(t, "rider", got.schema.Field(0).Name)
	}

	prepared.SetParameters(parameters(t, `[{"a": 1}]`, int64Type))
	_, err := prepared.Execute(ctx)
	requireStatus(t, err, codes.InvalidArgument, "parameter")

	prepared.SetParameters(parameters(t, "["+strings.Repeat(`{"a": 1},`, maxParameterRows)+`{"a": 1}]`, int64Type, int64Type))
	_, err = prepared.Execute(ctx)
	requireStatus(t, err, codes.ResourceExhausted, "1024 rows")
}

func TestRowsOfParametersNeedAgreeOnlyInType(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	prepared := s.prepare(t, "SELECT id + ? FROM trips WHERE id = 1")
	prepared.SetParameters(parameters(t, `[{"a": 10}, {"a": 20}]`, int64Type))
	assert.Equal(t, []string{"11", "21"}, s.reader(ctx, t)(prepared.Execute(ctx)).column(0))
}

func TestSchemaFollowsBoundParameters(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	prepared := s.prepare(t, "SELECT ? AS value")
	prepared.SetParameters(parameters(t, `[{"a": 2.5}]`, arrow.PrimitiveTypes.Float64))
	got := s.reader(ctx, t)(prepared.Execute(ctx))
	assert.Equal(t, []string{"2.5"}, got.column(0))
	described, err := prepared.GetSchema(ctx)
	require.NoError(t, err)
	assert.Equal(t, arrow.FLOAT64, decodeSchema(t, described.Schema).Field(0).Type.ID())
}

func TestEachExecutionPinsAnew(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	commit := holdLastCommit(t, lake)
	s := startServer(t, lake, Options{})
	prepared := s.prepare(t, "SELECT count(*) FROM trips")
	before, err := prepared.Execute(ctx)
	require.NoError(t, err)
	commit()
	assert.Equal(t, []string{"12"}, s.reader(ctx, t)(prepared.Execute(ctx)).column(0))

	require.NoError(t, prepared.Close(ctx))
	for range 2 {
		assert.Equal(t, []string{"13"}, s.connect(t).reader(ctx, t)(before, nil).column(0))
	}
	_, err = flightsql.NewPreparedStatement(s.Client, prepared.Handle()).Execute(ctx)
	requireStatus(t, err, codes.NotFound, "prepare it again")
}

func TestPreparedStatementsAreLimited(t *testing.T) {
	s, ctx := startSample(t, Options{MaxPrepared: 2}), t.Context()
	first, second := s.prepare(t, "SELECT ?"), s.prepare(t, "SELECT 2")
	_, err := s.Prepare(ctx, "SELECT 3")
	requireStatus(t, err, codes.ResourceExhausted, "2 prepared statements")
	require.ErrorContains(t, err, "limits.prepared")

	// One JDBC Statement that runs many queries closes none but the last.
	for range 5 {
		s.reader(ctx, t)(second.Execute(ctx))
		second = s.prepare(t, "SELECT 2")
	}
	require.NoError(t, first.Close(ctx))
	s.prepare(t, "SELECT 3")
}

// readPlan encodes a Substrait plan that reads the text column b of a table.
func readPlan(names ...string) flightsql.SubstraitPlan {
	field := func(number protowire.Number, parts ...string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
	}
	var table string
	for _, name := range names {
		table += field(1, name)
	}
	schema := field(2, field(1, "b"), field(2, field(1, field(12))))
	read := field(1, schema, field(7, table))
	return flightsql.SubstraitPlan{Plan: []byte(field(3, field(2, field(1, read), field(2, "b"))))}
}

func TestSubstrait(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	plan := readPlan("sales", "orders")
	assert.ElementsMatch(t, []string{"x", "y"}, s.reader(ctx, t)(s.ExecuteSubstrait(ctx, plan)).column(0))
	prepared, err := s.PrepareSubstrait(ctx, plan)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"x", "y"}, s.reader(ctx, t)(prepared.Execute(ctx)).column(0))
	_, err = s.ExecuteSubstrait(ctx, flightsql.SubstraitPlan{Plan: []byte("\xff")})
	requireStatus(t, err, codes.InvalidArgument, "Substrait")
}

func TestPollCompletesAtOnce(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	poll, err := s.ExecutePoll(ctx, "SELECT 7", nil)
	require.NoError(t, err)
	assert.Nil(t, poll.FlightDescriptor)
	assert.Equal(t, []string{"7"}, s.reader(ctx, t)(poll.Info, nil).column(0))
}

func TestTransactionsAreHarmlessAndUpdatesRefused(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	for _, end := range []func(*flightsql.Txn) error{
		func(tx *flightsql.Txn) error { return tx.Commit(ctx) },
		func(tx *flightsql.Txn) error { return tx.Rollback(ctx) },
	} {
		tx, err := s.BeginTransaction(ctx)
		require.NoError(t, err)
		assert.ElementsMatch(t, tripIDs, s.reader(ctx, t)(tx.Execute(ctx, "SELECT id FROM trips")).column(0))
		require.NoError(t, end(tx))
	}
	_, err := s.ExecuteUpdate(ctx, "DELETE FROM trips")
	requireStatus(t, err, codes.PermissionDenied, "not allowed")
	_, err = s.prepare(t, "SELECT 1").ExecuteUpdate(ctx)
	requireStatus(t, err, codes.PermissionDenied, "not allowed")
	_, err = s.Prepare(ctx, "CREATE TEMPORARY TABLE probe (id INTEGER)")
	requireStatus(t, err, codes.PermissionDenied, "not allowed")
}

func TestCancel(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	info, reader := s.begin(ctx, t, endlessWork)
	result, err := s.CancelFlightInfo(ctx, &pb.CancelFlightInfoRequest{Info: info})
	require.NoError(t, err)
	assert.Equal(t, pb.CancelStatus_CANCEL_STATUS_CANCELLED, result.Status)
	requireStatus(t, drain(reader), codes.Canceled, "a client cancelled")
	_, err = s.fetch(ctx, info.Endpoint...)
	requireStatus(t, err, codes.NotFound, "was cancelled")

	info, reader = s.begin(ctx, t, endlessRows)
	old, err := s.CancelQuery(ctx, info) //nolint:staticcheck // Drivers still send it.
	require.NoError(t, err)
	assert.Equal(t, flightsql.CancelResultCancelled, old)
	requireStatus(t, drain(reader), codes.Canceled, "a client cancelled")

	info, err = s.GetCatalogs(ctx)
	require.NoError(t, err)
	result, err = s.CancelFlightInfo(ctx, &pb.CancelFlightInfoRequest{Info: info})
	require.NoError(t, err)
	assert.Equal(t, pb.CancelStatus_CANCEL_STATUS_NOT_CANCELLABLE, result.Status)
}

func TestAClientThatStopsReadingHoldsOnlyItsOwnQuery(t *testing.T) {
	runner := admission.New(admission.Options{Limits: admission.Limits{Running: 1}, Log: quiet})
	s, ctx := startSample(t, Options{Queries: runner}), t.Context()
	s.connect(t).begin(ctx, t, endlessRows)
	require.Eventually(t, func() bool { return runner.List(auth.Anonymous)[0].State == admission.Stalled }, waitTimeout, time.Millisecond)
	assert.Less(t, runner.List(auth.Anonymous)[0].Bytes, int64(64<<20))
	assert.ElementsMatch(t, tripIDs, s.reader(ctx, t)(s.Execute(ctx, "SELECT id FROM trips")).column(0))
}

func TestAPanicFailsOneCall(t *testing.T) {
	actions["Panic"] = action{do: func(*service, context.Context, []byte) ([]byte, error) { panic("on purpose") }}
	defer delete(actions, "Panic")
	s, ctx := startSample(t, Options{}), t.Context()
	stream, err := s.Client.Client.DoAction(ctx, &pb.Action{Type: "Panic"})
	require.NoError(t, err)
	_, err = stream.Recv()
	requireStatus(t, err, codes.Internal, "on purpose")
	assert.Equal(t, []string{"1"}, s.reader(ctx, t)(s.Execute(ctx, "SELECT 1")).column(0))
}

func TestShutdownFinishesQueriesAndEndsFeeds(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	const rows = 3_000_000
	_, query := s.begin(ctx, t, fmt.Sprintf("SELECT * FROM range(%d)", rows))
	watch, err := grpc_health_v1.NewHealthClient(s.dial(t)).Watch(ctx, &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	state, err := watch.Recv()
	require.NoError(t, err)
	require.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, state.Status)

	info, err := s.Execute(ctx, "SELECT op FROM hudi_changes('trips', 'earliest', follow => true)")
	require.NoError(t, err)
	feed, err := s.DoGet(ctx, info.Endpoint[0].Ticket)
	require.NoError(t, err)
	defer feed.Release()
	for len(feed.LatestAppMetadata()) == 0 {
		require.True(t, feed.Next(), "%v", feed.Err())
	}
	assert.Contains(t, string(feed.LatestAppMetadata()), "checkpoint")

	stopped := make(chan error)
	go func() { stopped <- s.server.Shutdown(ctx) }()
	requireStatus(t, drain(feed), codes.Unavailable, "shutting down")
	var got int64
	for query.Next() {
		got += query.RecordBatch().NumRows()
	}
	require.NoError(t, query.Err())
	assert.EqualValues(t, rows, got)
	assert.NoError(t, <-stopped)
}

func TestShutdownCancelsWhatOutlastsIt(t *testing.T) {
	s := startSample(t, Options{})
	_, reader := s.begin(t.Context(), t, endlessWork)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, s.server.Shutdown(ctx), context.DeadlineExceeded)
	s.server.service.options.Queries.Wait()
	requireStatus(t, drain(reader), codes.Unavailable, "")
}
