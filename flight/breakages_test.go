package flight

// The twelve ways in which Flight SQL servers most often fail their clients.

import (
	"context"
	"encoding/base64"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/server/auth"
)

var shapesOfQuery = []string{
	"SELECT * FROM trips",
	"SELECT * FROM trips WHERE id < 0",
	"SELECT * FROM types",
	"SELECT * FROM types ORDER BY id",
	"SELECT * FROM types WHERE 1 = 0",
	"SELECT city, count(*), sum(id), avg(fare), list(rider) FROM trips GROUP BY ALL",
	"SELECT 1, NULL, 'x'::ENUM('x', 'y'), uuid(), INTERVAL 1 DAY, [1, 2]::INTEGER[2], 1 AS twice, 2 AS twice",
	"SHOW TABLES",
	"DESCRIBE trips",
	"EXPLAIN SELECT * FROM trips",
}

func TestAdvertisedAndStreamedSchemasAreEqual(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	for _, sql := range shapesOfQuery {
		t.Run(sql, func(t *testing.T) {
			got := s.reader(ctx, t)(s.Execute(ctx, sql))
			described, err := s.GetExecuteSchema(ctx, sql)
			require.NoError(t, err)
			assert.Equal(t, got.schema.String(), decodeSchema(t, described.Schema).String())
		})
	}
}

func TestPreparedQueriesHaveADatasetSchema(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	for _, sql := range shapesOfQuery {
		prepared := s.prepare(t, sql)
		require.NotZero(t, prepared.DatasetSchema().NumFields(), "JDBC would take %s for an update", sql)
		assert.Equal(t, s.reader(ctx, t)(prepared.Execute(ctx)).schema.String(), prepared.DatasetSchema().String())
	}
}

func TestSqlInfoIsComplete(t *testing.T) {
	s, ctx := startSample(t, Options{Version: "1.2.3"}), t.Context()
	got := s.reader(ctx, t)(s.GetSqlInfo(ctx, nil))
	require.True(t, schema_ref.SqlInfo.Equal(got.schema))
	var want []string
	for key := range pb.SqlInfo_name {
		want = append(want, strconv.Itoa(int(key)))
	}
	assert.ElementsMatch(t, want, got.column(0))

	const unknown = 9999
	got = s.reader(ctx, t)(s.GetSqlInfo(ctx, []flightsql.SqlInfo{unknown, flightsql.SqlInfoFlightSqlServerVersion, flightsql.SqlInfoMaxStatements}))
	assert.Equal(t, [][]string{{"1", `[0,"1.2.3"]`}, {"558", "[2,0]"}}, got.rows())
}

func TestThereIsOneEndpointWithNoLocation(t *testing.T) {
	s := startSample(t, Options{})
	info, err := s.Execute(t.Context(), "SELECT * FROM trips")
	require.NoError(t, err)
	require.Len(t, info.Endpoint, 1)
	assert.Empty(t, info.Endpoint[0].Location)
}

func TestHandshakeTakesEverySpelling(t *testing.T) {
	s := startSample(t, Options{Auth: accounts(t)})
	for name, authorization := range map[string]string{
		"padded":              "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:"+annPassword)),
		"unpadded":            "basic " + base64.RawStdEncoding.EncodeToString([]byte("ann:"+annPassword)),
		"token":               "Bearer " + bobToken,
		"token as a password": "Basic " + base64.StdEncoding.EncodeToString([]byte("token:"+bobToken)),
	} {
		stream, err := s.Client.Client.Handshake(withHeader(t.Context(), "authorization", authorization))
		require.NoError(t, err)
		require.NoError(t, stream.CloseSend())
		_, err = stream.Recv()
		require.ErrorIs(t, err, io.EOF, name)
		headers, err := stream.Header()
		require.NoError(t, err)
		require.Len(t, headers["authorization"], 1, "the token must be in a header, not a trailer")
		_, err = s.query(withHeader(t.Context(), "authorization", headers["authorization"][0]), "SELECT 1")
		assert.NoError(t, err, name)
	}
}

func TestMessagesFitADefaultClient(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	// Sizes are uneven, so equal slices are not enough.
	got := s.reader(ctx, t)(s.Execute(ctx, "SELECT i, repeat(i::VARCHAR, CASE WHEN i < 10 THEN 1000000 ELSE 1 END) AS text FROM range(1000) AS t(i)"))
	rows := got.rows()
	require.Len(t, rows, 1000)
	for i, row := range rows {
		require.Equal(t, strconv.Itoa(i), row[0])
		require.Equal(t, row[0], row[1][len(row[1])-len(row[0]):])
	}
	assert.Len(t, rows[9][1], 1000000)
}

func TestPreparedQueriesHaveAParameterSchema(t *testing.T) {
	s := startSample(t, Options{})
	prepared := s.prepare(t, "SELECT id FROM types WHERE id = ? AND text = ? AND small = ? AND day = ? AND moment < ? AND f64 > ? AND flag = ?")
	var types []string
	for _, field := range prepared.ParameterSchema().Fields() {
		assert.True(t, field.Nullable)
		types = append(types, field.Type.String())
	}
	assert.Equal(t, []string{"int64", "utf8", "decimal(7, 2)", "date32", "timestamp[ms, tz=UTC]", "float64", "bool"}, types)
	assert.Zero(t, s.prepare(t, "SELECT 1").ParameterSchema().NumFields())
}

func TestTypesArePlain(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	exotic := []arrow.Type{
		arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW,
		arrow.RUN_END_ENCODED, arrow.FLOAT16, arrow.DICTIONARY, arrow.DECIMAL32, arrow.DECIMAL64,
	}
	var check func(fields []arrow.Field)
	check = func(fields []arrow.Field) {
		for _, field := range fields {
			assert.NotContains(t, exotic, field.Type.ID(), "JDBC cannot read %v", field)
			if nested, ok := field.Type.(arrow.NestedType); ok {
				check(nested.Fields())
			}
		}
	}
	for _, sql := range shapesOfQuery {
		check(s.reader(ctx, t)(s.Execute(ctx, sql)).schema.Fields())
	}
}

func TestBatchesAreCompressedOnlyOnRequest(t *testing.T) {
	s := startSample(t, Options{})
	const sql, textBytes = "SELECT repeat('flight', 100) FROM range(1000)", 600_000
	bodyBytes := func(ctx context.Context) (total int) {
		for _, message := range s.messages(ctx, t, sql) {
			total += len(message.DataBody)
		}
		return total
	}
	assert.Greater(t, bodyBytes(t.Context()), textBytes)
	want := s.reader(t.Context(), t)(s.Execute(t.Context(), sql)).rows()
	for _, codec := range []string{"lz4", "ZSTD"} {
		ctx := withHeader(t.Context(), compressionHeader, codec)
		assert.Less(t, bodyBytes(ctx), textBytes/10, codec)
		assert.Equal(t, want, s.reader(ctx, t)(s.Execute(ctx, sql)).rows(), codec)
	}
}

func TestGetTablesIncludesSchemasOnRequest(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	read := s.reader(ctx, t)
	assert.True(t, schema_ref.Tables.Equal(read(s.GetTables(ctx, &flightsql.GetTablesOpts{})).schema))

	got := read(s.GetTables(ctx, &flightsql.GetTablesOpts{TableNameFilterPattern: new("types"), IncludeSchema: true}))
	require.True(t, schema_ref.TablesWithIncludedSchema.Equal(got.schema))
	listed := decodeSchema(t, got.batches[0].Column(4).(*array.Binary).Value(0))
	queried := read(s.Execute(ctx, "SELECT * FROM types")).schema
	require.Equal(t, queried.NumFields(), listed.NumFields())
	for i, field := range queried.Fields() {
		assert.Equal(t, field.Name, listed.Field(i).Name)
		assert.True(t, arrow.TypeEqual(field.Type, listed.Field(i).Type), "%v is listed as %v", field, listed.Field(i))
	}
	assert.Subset(t, listed.Field(listed.FieldIndices("small")[0]).Metadata.ToMap(), map[string]string{
		flightsql.TypeNameKey: "DECIMAL(7,2)", flightsql.PrecisionKey: "7", flightsql.ScaleKey: "2", flightsql.TableNameKey: "types",
	})
}

func TestXdbcTypeInfoNamesRealTypes(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	read := s.reader(ctx, t)
	got := read(s.GetXdbcTypeInfo(ctx, nil))
	require.True(t, schema_ref.XdbcTypeInfo.Equal(got.schema))
	assert.Subset(t, got.column(0), []string{"BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL", "VARCHAR", "BLOB", "DATE", "TIMESTAMP"})
	for _, known := range sqlTypes {
		if known.code < jdbcMap && known.parameters == nil {
			name, _ := read(s.Execute(ctx, "SELECT NULL::"+known.name)).schema.Field(0).Metadata.GetValue(flightsql.TypeNameKey)
			assert.Equal(t, known.name, name, "Power BI looks a column's type up by name")
		}
	}
	assert.Equal(t, []string{"VARCHAR"}, read(s.GetXdbcTypeInfo(ctx, new(int32(pb.XdbcDataType_XDBC_VARCHAR)))).column(0))
}

func TestHangingUpStopsTheQuery(t *testing.T) {
	s := startSample(t, Options{})
	for _, sql := range []string{endlessRows, endlessWork} {
		for name, hangUp := range map[string]func(*testServer, context.CancelFunc){
			"cancel":     func(_ *testServer, cancel context.CancelFunc) { cancel() },
			"disconnect": func(client *testServer, _ context.CancelFunc) { require.NoError(t, client.Close()) },
		} {
			client := s.connect(t)
			ctx, cancel := context.WithCancel(t.Context())
			client.begin(ctx, t, sql)
			hangUp(client, cancel)
			require.Eventually(t, func() bool { return len(s.server.service.options.Queries.List(auth.Anonymous)) == 0 },
				waitTimeout, time.Millisecond, "%s during %s", name, sql)
			cancel()
		}
	}
}
