package flight

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/upload"
)

// upload creates a temporary table of one row, with a number in the column a.
func (s *testServer) upload(ctx context.Context, t *testing.T, table string, a int) error {
	return s.ingest(ctx, t, &flightsql.ExecuteIngestOpts{Table: table, Temporary: true}, parameters(t, `[{"a": `+strconv.Itoa(a)+`}]`, int64Type))
}

func (s *testServer) ingest(ctx context.Context, t *testing.T, options *flightsql.ExecuteIngestOpts, batch arrow.RecordBatch) error {
	rows, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	require.NoError(t, err)
	options.TableDefinitionOptions = &flightsql.TableDefinitionOptions{}
	count, err := s.ExecuteIngest(ctx, rows, options)
	assert.True(t, err != nil || count == batch.NumRows())
	return err
}

// open makes the call with which ADBC begins.
func (s *testServer) open(ctx context.Context, t *testing.T) *testServer {
	_, err := s.GetSqlInfo(ctx, []flightsql.SqlInfo{flightsql.SqlInfoFlightSqlServerTransaction})
	require.NoError(t, err)
	return s
}

func (s *testServer) requireNoTable(ctx context.Context, t *testing.T, name string) {
	t.Helper()
	_, err := s.Execute(ctx, "FROM "+name)
	requireStatus(t, err, codes.NotFound, "no table "+name)
	assert.NotContains(t, s.reader(ctx, t)(s.GetTables(ctx, &flightsql.GetTablesOpts{})).column(2), name)
}

func TestATemporaryTableIsOneSessions(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	bob := withHeader(t.Context(), "authorization", "Bearer "+bobToken)
	ann, err := s.Client.Client.AuthenticateBasicToken(t.Context(), "ann", annPassword)
	require.NoError(t, err)
	jar := cookieJar()
	withCookies := s.connect(t, jar).open(bob, t)
	for i, client := range []*testServer{s.connect(t), s.connect(t).open(bob, t), withCookies} {
		client.requireNoTable(bob, t, "mine")
		require.NoError(t, client.upload(bob, t, "mine", i))
		client.open(bob, t)
		assert.Equal(t, []string{strconv.Itoa(i)}, client.run(bob, t, "FROM mine").column(0))
		assert.Equal(t, []string{"orders", "trips", "mine"}, client.reader(bob, t)(client.GetTables(bob, &flightsql.GetTablesOpts{IncludeSchema: true})).column(2))
		assert.Contains(t, client.reader(bob, t)(client.GetDBSchemas(bob, &flightsql.GetDBSchemasOpts{})).column(1), "temp")
		client.requireNoTable(ann, t, "mine")
	}
	assert.Equal(t, []string{"2"}, s.connect(t, jar).run(bob, t, "FROM mine").column(0), "the cookie on another connection")
}

func TestASharedConnectionNeedsCookies(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	proxied := withHeader(ctx, "x-forwarded-for", "192.0.2.1")
	requireStatus(t, s.connect(t).upload(proxied, t, "mine", 1), codes.InvalidArgument, "with_cookie_middleware")

	jar := cookieJar()
	first := s.connect(t, jar).open(proxied, t)
	require.NoError(t, first.upload(proxied, t, "mine", 1))
	require.NoError(t, first.Close())
	assert.Equal(t, []string{"1"}, s.connect(t, jar).run(proxied, t, "FROM mine").column(0))

	client, err := flightsql.NewClient(s.address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUserAgent("ADBC Flight SQL Driver"))
	require.NoError(t, err)
	defer client.Close()
	silentProxy := &testServer{client, s.server, s.address}
	require.NoError(t, silentProxy.open(ctx, t).upload(ctx, t, "mine", 2))
	silentProxy.open(ctx, t).requireNoTable(ctx, t, "mine")
}

func TestTemporaryTablesEndWithTheirSession(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	for name, end := range map[string]func(*testServer) error{
		"a drop": func(c *testServer) error { _, err := c.Execute(ctx, "drop table TEMP.Mine;"); return err },
		"an update": func(c *testServer) error {
			_, err := c.prepare(t, "DROP TABLE IF EXISTS mine").ExecuteUpdate(ctx)
			return err
		},
		"a close":    func(c *testServer) error { _, err := c.CloseSession(ctx, &pb.CloseSessionRequest{}); return err },
		"hanging up": func(c *testServer) error { return c.Close() },
	} {
		for _, client := range []*testServer{s.connect(t), s.connect(t, cookieJar())} {
			require.NoError(t, client.open(ctx, t).upload(ctx, t, "mine", 1))
			client.prepare(t, "DROP TABLE mine")
			info, err := client.Execute(withHeader(ctx, endpointsHeader, "4"), "FROM trips JOIN mine ON id = a")
			require.NoError(t, err)
			require.Len(t, info.Endpoint, 1)
			require.Positive(t, s.server.UploadBytes())

			require.NoError(t, end(client), name)
			require.Eventually(t, func() bool { return s.server.UploadBytes() == 0 }, waitTimeout, time.Millisecond, name)
			reader, err := s.DoGet(ctx, info.Endpoint[0].Ticket)
			require.NoError(t, err)
			requireStatus(t, drain(reader), codes.FailedPrecondition, "was dropped")
			reader.Release()
		}
	}
}

func TestIngestRefuses(t *testing.T) {
	s, ctx := startSample(t, Options{MaxUploadBytes: 1 << 20}), t.Context()
	rows := parameters(t, `[{"a": 1}]`, int64Type)
	requireStatus(t, s.ingest(ctx, t, &flightsql.ExecuteIngestOpts{Table: "t"}, rows), codes.PermissionDenied, "temporary=True")
	requireStatus(t, s.ingest(ctx, t, &flightsql.ExecuteIngestOpts{Table: "t", Temporary: true, Schema: new("sales")}, rows), codes.InvalidArgument, "hudi.temp")
	requireStatus(t, s.upload(ctx, t, "Trips", 1), codes.InvalidArgument, "hide the served table trips")
	nulls := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.Null, Nullable: true}}, nil), []arrow.Array{array.NewNull(1 << 30)}, 1<<30)
	requireStatus(t, s.ingest(ctx, t, &flightsql.ExecuteIngestOpts{Table: "t", Temporary: true}, nulls), codes.ResourceExhausted, "a session may take 256 KiB")

	for _, sql := range []string{"DROP TABLE trips", "DROP TABLE IF EXISTS trips", "DROP TABLE absent"} {
		_, err := s.Execute(ctx, sql)
		requireStatus(t, err, codes.PermissionDenied, "not allowed")
	}
	s.run(ctx, t, "DROP TABLE IF EXISTS absent")
}

func TestDamagedUploadsAreRefused(t *testing.T) {
	view := arrow.BinaryTypes.StringView
	batch := parameters(t, `[{"a": [{"x": "more than twelve bytes"}], "b": 1, "c": "two", "e": [{"key": "k", "value": 1}], "f": "three"}, {"b": 1}]`,
		arrow.ListViewOf(arrow.StructOf(arrow.Field{Name: "x", Type: view})), arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, int64Type),
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, arrow.Null,
		arrow.MapOf(arrow.BinaryTypes.String, int64Type), view)
	record := func(options ...ipc.Option) (recorded tape) {
		writer := arrowflight.NewRecordWriter(&recorded, options...)
		require.NoError(t, errors.Join(writer.Write(batch), writer.Close()))
		return recorded
	}
	store := upload.NewStore(1 << 20)
	defer store.Clear()
	load := func(messages tape) error {
		rows, err := newIngestStream(nil, &messages)
		if err == nil {
			_, err = store.Session("ann", "1").Load(t.Context(), "t", upload.Mode{Create: true, Replace: true}, rows)
		}
		return err
	}
	good := record()
	require.NoError(t, load(good))
	assert.ErrorContains(t, load(record(ipc.WithLZ4())), "without compression")
	assert.ErrorIs(t, load(nil), fault.ErrInvalid)

	for m, message := range good {
		whole := append(bytes.Clone(message.DataHeader), message.DataBody...)
		for at := 0; at+4 <= len(whole); at += 4 {
			for _, word := range []uint32{0, 1, 1 << 10, 1<<31 - 1, 1<<32 - 4} {
				damaged, changed := append(tape{}, good...), bytes.Clone(whole)
				binary.LittleEndian.PutUint32(changed[at:], word)
				damaged[m] = &pb.FlightData{DataHeader: changed[:len(message.DataHeader)], DataBody: changed[len(message.DataHeader):]}
				if err := load(damaged); err != nil {
					require.True(t, errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrLimit) || errors.Is(err, fault.ErrUnsupported), "%v", err)
				}
			}
		}
	}
}
