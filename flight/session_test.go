package flight

import (
	"context"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

func (s *testServer) run(ctx context.Context, t *testing.T, sql string) answer {
	t.Helper()
	return s.reader(ctx, t)(s.Execute(ctx, sql))
}

// dialect tells which one a statement is read in, by the column that it gives.
func (s *testServer) dialect(ctx context.Context, t *testing.T) string {
	t.Helper()
	return map[string]string{"database_name": "duckdb", "namespace": "spark"}[s.run(ctx, t, "SHOW DATABASES").schema.Field(0).Name]
}

func TestThePrecedenceOfDialects(t *testing.T) {
	users, err := auth.New(t.Context(), auth.Options{Accounts: map[string]auth.Account{
		"ann": {Token: "ann-0123456789", Dialect: "duckdb"}, "bob": {Token: bobToken},
	}})
	require.NoError(t, err)
	s := startSample(t, Options{Auth: users, Dialect: planner.Spark})
	ann, bob := withHeader(t.Context(), "authorization", "Bearer ann-0123456789"), withHeader(t.Context(), "authorization", "Bearer "+bobToken)
	assert.Equal(t, "spark", s.dialect(bob, t), "the server's")
	assert.Equal(t, "duckdb", s.dialect(withHeader(bob, airportHeader, "1"), t), "Airport's")
	assert.Equal(t, "duckdb", s.dialect(ann, t), "the user's")
	ann = withHeader(ann, "flightd-dialect", "SPARK")
	assert.Equal(t, "spark", s.dialect(ann, t), "the call's")
	s.run(ann, t, "SET dialect = DuckDB")
	assert.Equal(t, "duckdb", s.dialect(ann, t), "the session's")
	assert.Equal(t, "spark", s.dialect(bob, t), "another user's on the same connection")
	s.run(ann, t, "RESET dialect")
	assert.Equal(t, "spark", s.dialect(ann, t))

	_, err = s.Execute(withHeader(bob, "flightd-dialect", "trino"), "SELECT 1")
	requireStatus(t, err, codes.InvalidArgument, "duckdb or spark")
}

func TestEveryWayToRunAnAssignment(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	s := startServer(t, lake, Options{})
	update := func(count int64, err error) {
		require.NoError(t, err)
		assert.Zero(t, count)
	}
	cookies := cookieJar()
	for _, client := range []*testServer{s.connect(t), s.connect(t, cookies)} {
		assert.Zero(t, client.run(ctx, t, "USE Sales").schema.NumFields())
		update(client.ExecuteUpdate(ctx, "SET TIME ZONE 'asia/tokyo'"))
		prepared := client.prepare(t, "SET dialect = spark")
		assert.Equal(t, "duckdb", client.dialect(ctx, t), "preparing changes nothing")
		update(prepared.ExecuteUpdate(ctx))
		assert.Equal(t, [][]string{{"schema", "sales"}, {"dialect", "spark"}, {"timezone", "Asia/Tokyo"}}, client.run(ctx, t, "SET").rows())
		assert.Equal(t, [][]string{{"spark.sql.session.timeZone", "+01:00"}}, client.run(ctx, t, "SET TIME ZONE '+01:00'").rows())
		client.run(ctx, t, "RESET")
		assert.Equal(t, []string{"sales", "spark", "UTC"}, client.run(ctx, t, "SET").column(1))
		assert.Equal(t, []string{"main", "duckdb", "UTC"}, s.run(ctx, t, "SET").column(1))
	}
	replica := startServer(t, lake, Options{}).connect(t, cookies)
	assert.Equal(t, []string{"sales", "spark", "UTC"}, replica.run(ctx, t, "SET").column(1))
	replica.run(ctx, t, "RESET ALL")
	assert.Equal(t, []string{"main", "duckdb", "UTC"}, replica.run(ctx, t, "SET").column(1))
	assert.Equal(t, []string{"sales"}, s.run(withHeader(ctx, "cookie", "flightd_schema=sales"), t, "SELECT current_schema()").column(0))
}

func TestAChangeHoldsForAClientThatLosesItsNewCookies(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	var reply metadata.MD
	_, err := s.Execute(ctx, "USE sales", grpc.Header(&reply))
	require.NoError(t, err)
	stale := withHeader(ctx, "cookie", reply.Get("set-cookie")[0]+"; flightd_schema=sales")
	s.run(stale, t, "SET dialect = spark")
	s.run(stale, t, "SET timezone = CET")
	assert.Equal(t, []string{"sales", "spark", "CET"}, s.run(stale, t, "SET").column(1))
	other := withHeader(ctx, "cookie", stampCookie+"=other")
	assert.Equal(t, []string{"main", "duckdb", "UTC"}, s.run(other, t, "SET").column(1), "behind the same proxy")
}

func TestSettingsThatWouldMisleadAreRefused(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	bob := withHeader(t.Context(), "authorization", "Bearer "+bobToken)
	for sql, want := range map[string]struct {
		code    codes.Code
		message string
	}{
		"SET spark.sql.ansi.enabled = true":              {codes.Unimplemented, "spark.sql.ansi.enabled"},
		"SET spark.sql.legacy.timeParserPolicy=LEGACY":   {codes.Unimplemented, "timeParserPolicy"},
		"SET hoodie.datasource.query.type = incremental": {codes.Unimplemented, "query.type"},
		"SET threads = 1":              {codes.PermissionDenied, "threads is not allowed"},
		"SET TIME ZONE 'Mars/Olympus'": {codes.InvalidArgument, "not a time zone"},
		"SET dialect = trino":          {codes.InvalidArgument, "duckdb or spark"},
		"USE nowhere":                  {codes.NotFound, "no schema nowhere"},
	} {
		_, err := s.Execute(bob, sql)
		requireStatus(t, err, want.code, want.message)
	}
	for _, sql := range []string{"SET spark.sql.ansi.enabled=FALSE", "SET spark.sql.shuffle.partitions = 8", "USE default", "USE hudi.sales"} {
		s.run(bob, t, sql)
	}
	assert.Equal(t, [][]string{{"bob", "sales"}}, s.run(bob, t, "SELECT current_user, current_schema()").rows())
}

func TestAUserCannotUseASchemaThatIsHiddenFromThem(t *testing.T) {
	s := startServer(t, unpackLake(t, map[string]string{"hr/pay": "sql_h12"}), Options{Auth: accounts(t)})
	_, err := s.Execute(withHeader(t.Context(), "authorization", "Bearer "+bobToken), "USE hr")
	requireStatus(t, err, codes.NotFound, "no schema hr")
}

func TestAWarehousesDirectoryCanBeTheSchema(t *testing.T) {
	lake := unpackLake(t, map[string]string{"sales.db/orders": "sql_h12", "hr/staff": "sql_h12", "hr.db/pay": "sql_h12", "hr.db/staff": "sql_h12"})
	s := startServer(t, lake, Options{})
	for directory, want := range map[string]string{"sales.db": "sales", "HR.DB": "hr.db"} {
		s.run(t.Context(), t, "USE "+directory)
		assert.Equal(t, []string{want}, s.run(t.Context(), t, "SELECT current_schema()").column(0))
	}
}

func TestWhatDriversAreToldOfASession(t *testing.T) {
	s, ctx := startSample(t, Options{}), withHeader(t.Context(), "flightd-timezone", "Asia/Tokyo")
	for dialect, want := range map[string]string{"duckdb": `"`, "spark": "`"} {
		ctx := withHeader(ctx, "flightd-dialect", dialect)
		quote := s.reader(ctx, t)(s.GetSqlInfo(ctx, []flightsql.SqlInfo{flightsql.SqlInfoIdentifierQuoteChar})).batches[0].Column(1)
		assert.Equal(t, want, quote.(*array.DenseUnion).Field(0).ValueStr(0))
	}
	java, err := flightsql.NewClient(s.address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUserAgent("grpc-java-netty"))
	require.NoError(t, err)
	defer java.Close()
	const sql = "SELECT now(), {'a': [MAP {1: now()}]}"
	assert.Equal(t, 2, strings.Count(s.run(ctx, t, sql).schema.String(), "tz=Asia/Tokyo"))
	assert.Equal(t, 2, strings.Count((&testServer{Client: java}).run(ctx, t, sql).schema.String(), "tz=UTC"))
}

func TestWhatKeepsItsMeaningWhenTheSessionChanges(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	read, prepared := s.reader(ctx, t), s.prepare(t, `SELECT "rider"[1], from_unixtime(0) FROM trips WHERE id = 1`)
	values, err := arrowflight.NewSessionOptionValues(map[string]any{"dialect": "spark", "timezone": "+09:00", "schema": "sales"})
	require.NoError(t, err)
	refused, err := s.SetSessionOptions(ctx, &pb.SetSessionOptionsRequest{SessionOptions: values})
	require.NoError(t, err)
	require.Empty(t, refused.Errors)

	assert.Equal(t, [][]string{{"r", "1970-01-01 09:00:00"}}, read(prepared.Execute(ctx)).rows(), "a prepared statement keeps all but the zone")
	assert.ElementsMatch(t, []string{"x", "y"}, read(s.ExecuteSubstrait(ctx, readPlan("sales", "orders"))).column(0))
	assert.Len(t, read(s.Client.Client.GetFlightInfo(ctx, pathOf("orders"))).rows(), 2)

	signed, err := s.Execute(withHeader(ctx, endpointsHeader, "2"), "SHOW TABLES")
	assert.Equal(t, []string{"orders", "trips"}, s.connect(t).reader(ctx, t)(signed, err).column(1), "a ticket keeps its session")
}
