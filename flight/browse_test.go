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
	"google.golang.org/grpc/codes"

	"hudiflight/catalog"
	"hudiflight/internal/testcatalog"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
)

func TestBrowse(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	read := s.reader(ctx, t)
	assert.Equal(t, [][]string{{"hudi"}}, read(s.GetCatalogs(ctx)).rows())
	assert.Equal(t, [][]string{{"TABLE"}}, read(s.GetTableTypes(ctx)).rows())
	assert.Equal(t, [][]string{{"hudi", "main"}, {"hudi", "sales"}}, read(s.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{})).rows())
	assert.Equal(t, []string{"sales"}, read(s.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{DbSchemaFilterPattern: new("S%")})).column(1))
	assert.Empty(t, read(s.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{Catalog: new("other")})).rows())
	assert.Empty(t, read(s.GetImportedKeys(ctx, flightsql.TableRef{Table: "trips"})).rows())

	for want, filter := range map[string]*flightsql.GetTablesOpts{
		"main.broken main.trips main.types sales.orders sales.trips": {TableTypes: []string{"VIEW", "TABLE"}},
		"main.trips sales.trips":                                     {Catalog: new("HUDI"), TableNameFilterPattern: new("Tr_ps")},
		"sales.orders sales.trips":                                   {DbSchemaFilterPattern: new("sales")},
		"":                                                           {TableTypes: []string{"VIEW"}},
	} {
		var names []string
		for _, row := range read(s.GetTables(ctx, filter)).rows() {
			names = append(names, row[1]+"."+row[2])
		}
		assert.Equal(t, want, strings.Join(names, " "))
	}

	assert.Equal(t, [][]string{
		{"hudi", "sales", "orders", "a", "1", "orders_record_key"},
		{"hudi", "sales", "orders", "b", "2", "orders_record_key"},
	}, read(s.GetPrimaryKeys(ctx, flightsql.TableRef{Table: "Orders"})).rows())
	assert.Equal(t, []string{"id"}, read(s.GetPrimaryKeys(ctx, flightsql.TableRef{DBSchema: new("main"), Table: "trips"})).column(3))
}

func TestABrokenTableIsListedWithoutColumns(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	read := s.reader(ctx, t)
	got := read(s.GetTables(ctx, &flightsql.GetTablesOpts{IncludeSchema: true}))
	require.Equal(t, []string{"broken", "trips", "types", "orders", "trips"}, got.column(2))
	schemas := got.batches[0].Column(4).(*array.Binary)
	assert.Zero(t, decodeSchema(t, schemas.Value(0)).NumFields())
	assert.True(t, decodeSchema(t, schemas.Value(1)).HasField("rider"))
	assert.Empty(t, read(s.GetPrimaryKeys(ctx, flightsql.TableRef{Table: "broken"})).rows())
}

func TestLike(t *testing.T) {
	for _, test := range []struct{ pattern, matches, differs string }{
		{"a%", "A\nb", "ba"},
		{"a_c", "aéc", "ac"},
		{`a\_c`, "a_c", "abc"},
		{`a\\%`, `a\b`, "a%"},
		{`a\`, `a\`, "a"},
		{"a.c(", "a.c(", "abc("},
		{"", "", "a"},
	} {
		matches, err := likeMatcher(&test.pattern)
		require.NoError(t, err)
		assert.True(t, matches(test.matches), test)
		assert.False(t, matches(test.differs), test)
	}
}

func TestAdvertisedFunctionsExist(t *testing.T) {
	s := startSample(t, Options{})
	for _, key := range []pb.SqlInfo{pb.SqlInfo_SQL_NUMERIC_FUNCTIONS, pb.SqlInfo_SQL_STRING_FUNCTIONS, pb.SqlInfo_SQL_DATETIME_FUNCTIONS} {
		for _, name := range sqlInfo[key].value.([]string) {
			// Wrong arguments tell a function that exists from one that does not.
			_, err := s.query(t.Context(), `SELECT "`+name+`"({'a': 1}, 2, 3, 4, 5)`)
			if err != nil {
				assert.NotRegexp(t, "does not exist|not allowed", err.Error())
			}
		}
	}
	_, err := s.query(t.Context(), "SELECT nonesuch(1)")
	assert.Regexp(t, "does not exist|not allowed", err.Error())
}

func TestPlainFlight(t *testing.T) {
	s, ctx := startSample(t, Options{}), t.Context()
	plain, read := s.Client.Client, s.reader(ctx, t)
	_, paths := s.listFlights(ctx, t, "")
	assert.Equal(t, []string{"main.broken", "main.trips", "main.types", "sales.orders", "sales.trips"}, paths)
	infos, paths := s.listFlights(ctx, t, "main.tr%")
	require.Equal(t, []string{"main.trips"}, paths)
	listed, err := s.fetch(ctx, infos[0].Endpoint...)
	require.NoError(t, err)
	assert.ElementsMatch(t, tripIDs, listed.column(5))

	for _, path := range [][]string{{"sales", "orders"}, {"hudi", "Sales", "ORDERS"}, {"sales.orders"}, {"/sales/orders/"}} {
		assert.ElementsMatch(t, []string{"x", "y"}, read(plain.GetFlightInfo(ctx, pathOf(path...))).column(6), path)
	}
	sql := &pb.FlightDescriptor{Type: pb.FlightDescriptor_CMD, Cmd: []byte("\nSELECT 'naïve'")}
	info, err := plain.GetFlightInfo(ctx, sql)
	assert.Equal(t, []string{"naïve"}, read(info, err).column(0))
	assert.Equal(t, sql.Cmd, info.FlightDescriptor.Cmd)

	_, err = plain.GetFlightInfo(ctx, pathOf(`trips" WHERE 1 = 0 --`))
	requireStatus(t, err, codes.NotFound, "WHERE")
	_, err = plain.GetFlightInfo(ctx, pathOf())
	requireStatus(t, err, codes.InvalidArgument, "a path must be")
	_, err = plain.GetFlightInfo(ctx, &pb.FlightDescriptor{Type: pb.FlightDescriptor_CMD, Cmd: []byte{0xff}})
	requireStatus(t, err, codes.InvalidArgument, "UTF-8")

	stream, err := plain.ListActions(ctx, &pb.Empty{})
	require.NoError(t, err)
	listedActions, err := receiveAll(stream)
	require.NoError(t, err)
	assert.Len(t, listedActions, len(actions))
}

func TestSessionSchema(t *testing.T) {
	lake, ctx := sampleLake(t), t.Context()
	s := startServer(t, lake, Options{})
	set := func(client *testServer, options map[string]any) map[string]*pb.SetSessionOptionsResult_Error {
		values, err := arrowflight.NewSessionOptionValues(options)
		require.NoError(t, err)
		result, err := client.SetSessionOptions(ctx, &pb.SetSessionOptionsRequest{SessionOptions: values})
		require.NoError(t, err)
		return result.Errors
	}
	assertSchema := func(ctx context.Context, client *testServer, want string) {
		t.Helper()
		result, err := client.GetSessionOptions(ctx, &pb.GetSessionOptionsRequest{})
		require.NoError(t, err)
		assert.Equal(t, want, result.SessionOptions["schema"].GetStringValue())
		count := map[string]string{"main": "12", "sales": "2"}[want]
		assert.Equal(t, []string{count}, client.reader(ctx, t)(client.Execute(ctx, "SELECT count(*) FROM trips")).column(0))
	}

	cookies := cookieJar()
	for _, client := range []*testServer{s.connect(t), s.connect(t, cookies)} {
		require.Empty(t, set(client, map[string]any{"catalog": "hudi", "schema": "SALES"}))
		assertSchema(ctx, client, "sales")
		assertSchema(ctx, s, "main")
		_, err := client.CloseSession(ctx, &pb.CloseSessionRequest{})
		require.NoError(t, err)
		assertSchema(ctx, client, "main")
	}
	require.Empty(t, set(s.connect(t, cookies), map[string]any{"schema": "sales"}))
	assertSchema(ctx, startServer(t, lake, Options{}).connect(t, cookies), "sales")
	assertSchema(withHeader(ctx, "flightd-schema", "sales"), s, "sales")

	refused := set(s, map[string]any{"catalog": "other", "schema": "nowhere", "threads": int64(4)})
	assert.Equal(t, pb.SetSessionOptionsResult_INVALID_VALUE, refused["catalog"].GetValue())
	assert.Equal(t, pb.SetSessionOptionsResult_INVALID_VALUE, refused["schema"].GetValue())
	assert.Equal(t, pb.SetSessionOptionsResult_INVALID_NAME, refused["threads"].GetValue())
	assertSchema(ctx, s, "main")
}

func TestAPathMayNameATableWithADot(t *testing.T) {
	s := startServer(t, unpackLake(t, map[string]string{"my.table": "life_cow_h12", "sales/v1.2": "life_cow_h12"}), Options{})
	for _, name := range []string{"my.table", "main.my.table", "sales.v1.2", "sales/v1.2"} {
		_, err := s.Client.Client.GetFlightInfo(t.Context(), pathOf(name))
		assert.NoError(t, err, name)
	}
}

func TestBrowseAMetastore(t *testing.T) {
	s, ctx := serveCatalog(t, catalog.Options{Metastores: []catalog.Metastore{testcatalog.New(map[string]catalog.Entry{
		"default.trips": {
			Location: testlake.Unpack(t, "sql_h12", t.TempDir()), Comments: &catalog.Comments{Table: "rides", Columns: map[string]string{"id": "the key"}},
		},
		"sales.ids": {View: &catalog.View{Engine: catalog.Spark, SQL: "SELECT id FROM trips"}},
	})}}, Options{}), t.Context()
	read := s.reader(ctx, t)
	assert.Equal(t, []string{"TABLE", "VIEW"}, read(s.GetTableTypes(ctx)).column(0))
	assert.Equal(t, [][]string{{"hudi", "sales", "ids", "VIEW"}}, read(s.GetTables(ctx, &flightsql.GetTablesOpts{TableTypes: []string{"view"}})).rows())
	assert.Equal(t, [][]string{{"hudi", "main", "trips", "TABLE"}}, read(s.GetTables(ctx, &flightsql.GetTablesOpts{DbSchemaFilterPattern: new("default")})).rows())

	infos, _ := s.listFlights(ctx, t, "")
	trips, ids := decodeSchema(t, infos[0].Schema), decodeSchema(t, infos[1].Schema)
	assert.Equal(t, "rides", trips.Metadata().ToMap()[flightsql.RemarksKey])
	assert.Equal(t, "the key", trips.Field(trips.FieldIndices("id")[0]).Metadata.ToMap()[flightsql.RemarksKey])
	assert.Equal(t, "id", ids.Field(0).Name)
}

func TestBrowseDeclaredViews(t *testing.T) {
	s, ctx := serveCatalog(t, catalog.Options{Views: map[catalog.Name]catalog.DeclaredView{
		{Schema: "reports", Table: "one"}:    {SQL: "SELECT 1 AS n", Comment: "just one"},
		{Schema: "reports", Table: "broken"}: {SQL: "FROM nowhere"},
	}}, Options{}), t.Context()
	read := s.reader(ctx, t)
	assert.Equal(t, []string{"TABLE", "VIEW"}, read(s.GetTableTypes(ctx)).column(0))
	assert.Equal(t, []string{"main", "reports"}, read(s.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{})).column(1))
	assert.Equal(t, [][]string{{"hudi", "reports", "broken", "VIEW"}, {"hudi", "reports", "one", "VIEW"}}, read(s.GetTables(ctx, &flightsql.GetTablesOpts{})).rows())

	infos, _ := s.listFlights(ctx, t, "")
	one := decodeSchema(t, infos[1].Schema)
	assert.Equal(t, "just one", one.Metadata().ToMap()[flightsql.RemarksKey])
	assert.Equal(t, "n", one.Field(0).Name)
	assert.Equal(t, [][]string{{"1"}}, read(s.Client.Client.GetFlightInfo(ctx, pathOf("reports", "one"))).rows())
}

func TestAViewIsGrantedWithoutItsTableOnEveryRoute(t *testing.T) {
	root, err := storage.Local(unpackLake(t, map[string]string{"trips": "sql_h12"}))
	require.NoError(t, err)
	s := serveCatalog(t, catalog.Options{Roots: []storage.Store{root}, Views: map[catalog.Name]catalog.DeclaredView{
		{Schema: "sales", Table: "oslo"}: {SQL: "SELECT rider AS b FROM trips WHERE city = 'oslo' AND id > 4"},
	}}, Options{Auth: accounts(t)})
	bob, want := withHeader(t.Context(), "authorization", "Bearer "+bobToken), []string{"r7", "r10"}
	read := s.reader(bob, t)
	assert.ElementsMatch(t, want, read(s.Execute(withHeader(bob, endpointsHeader, "3"), "FROM sales.oslo")).column(0))
	assert.ElementsMatch(t, want, read(s.Client.Client.GetFlightInfo(bob, pathOf("sales", "oslo"))).column(0))
	assert.ElementsMatch(t, want, read(s.ExecuteSubstrait(bob, readPlan("sales", "oslo"))).column(0))
	attached := s.airportAttach(bob, t)
	require.Len(t, attached, 1)
	assert.ElementsMatch(t, want, s.airportScan(bob, t, attached["sales.oslo"], []uint64{0}, object{}).column(0))
}
