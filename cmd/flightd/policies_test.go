package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/cmd/flightd/internal/demo"
)

// In the demo's trips, ann and bob see one city, no rider's name and no driver_id. The reader applies
// ann's row filter, and DuckDB bob's. root sees all, which shows that a route could tell a secret.
const (
	restrictedUsers = `
roles:
  local:
    tables: [trips]
    policies:
      trips: {rows: city = current_claim('city'), hide: [driver_id], mask: {rider: "'masked'"}}
users:
  root: {token: token-of-root, tables: [trips]}
  ann: {token: token-of-ann, roles: [local], claims: {city: amsterdam}}
  bob:
    token: token-of-bob
    tables: [trips]
    policies:
      trips: {rows: "reverse(city) || trip_id LIKE 'madretsma%'", hide: [Driver_ID], mask: {RIDER: md5(rider)}}
`
	visibleCity = "amsterdam"
)

var secret = regexp.MustCompile(`nairobi|tokyo|rider-\d|driver_id`)

// An outcome is what a route gives to ann.
type outcome int

const (
	// visibleRows and visibleColumns tell root a secret, and ann what she may see.
	visibleRows outcome = iota
	visibleColumns
	// reduced and refused tell root a secret. The first succeeds for ann.
	reduced
	refused
	// harmless tells nobody a secret, and may fail.
	harmless
)

// statements go by every route that takes SQL.
var statements = map[string]outcome{
	"FROM trips":    visibleRows,
	"FROM trips_ro": visibleRows,
	"FROM trips_rt": visibleRows,
	"FROM trips AT (VERSION => (SELECT min(requested) FROM hudi_timeline('trips') WHERE action = 'deltacommit'))": visibleRows,
	"SELECT min(city), max(city), max(rider) FROM trips":                                                          visibleRows,
	"SELECT city, count(*) FROM trips GROUP BY 1":                                                                 visibleRows,
	"SELECT city, rider FROM trips ORDER BY city DESC LIMIT 1":                                                    visibleRows,
	"SELECT a.city, b.rider FROM trips a JOIN trips b USING (trip_id)":                                            visibleRows,
	"SELECT DISTINCT city, stats(rider)::TEXT, rider FROM trips":                                                  visibleRows,
	"SUMMARIZE trips": visibleRows,
	"FROM hudi_query('trips', 'read_optimized')":                                     visibleRows,
	"FROM hudi_table_changes('trips', 'latest_state', 'earliest')":                   visibleRows,
	"FROM hudi_table_changes('trips', 'cdc', 'earliest')":                            visibleRows,
	"FROM hudi_changes('trips', 'earliest')":                                         visibleRows,
	"FROM hudi_partitions('trips')":                                                  visibleRows,
	"FROM hudi_files('trips')":                                                       visibleRows,
	"FROM hudi_freshness('trips')":                                                   visibleRows,
	"FROM hudi_filesystem_view('trips')":                                             visibleRows,
	"FROM hudi_show_partitions('trips')":                                             visibleRows,
	"DESCRIBE trips":                                                                 visibleColumns,
	"SHOW ALL TABLES":                                                                visibleColumns,
	"FROM information_schema.columns":                                                visibleColumns,
	"FROM hudi_describe('trips', extended => true)":                                  visibleColumns,
	"FROM hudi_describe_query('FROM trips')":                                         visibleColumns,
	"FROM hudi_show_columns('trips')":                                                visibleColumns,
	"FROM hudi_show_create_table('trips')":                                           visibleColumns,
	"EXPLAIN ANALYZE FROM trips":                                                     reduced,
	"SELECT city::INT FROM trips WHERE city > 'm'":                                   reduced,
	"FROM trips WHERE CASE WHEN rider LIKE 'r%' THEN rider::INT = 1 END":             reduced,
	"FROM hudi_explain('FROM trips WHERE city = (SELECT max(city) FROM trips)')":     reduced,
	"FROM hudi_metadata('trips')":                                                    refused,
	"SELECT driver FROM trips":                                                       refused,
	"FROM hudi_describe_column('trips', (SELECT max(city) FROM trips))":              refused,
	"FROM hudi_query('trips', (SELECT max(rider) FROM trips))":                       refused,
	"FROM hudi_properties('trips')":                                                  harmless,
	"FROM hudi_show_tblproperties('trips')":                                          harmless,
	"FROM hudi_indexes('trips')":                                                     harmless,
	"FROM hudi_health('trips', deep => true)":                                        harmless,
	"FROM hudi_timeline('trips')":                                                    harmless,
	`FROM "trips$timeline"`:                                                          harmless,
	"FROM hudi_query_timeline('trips')":                                              harmless,
	"FROM hudi_show_commits('trips')":                                                harmless,
	"FROM hudi_queries()":                                                            harmless,
	"FROM information_schema.key_column_usage, information_schema.table_constraints": harmless,
}

// A route is a way to a table.
type route struct {
	name string
	want outcome
	take func(*caller) error
}

func routes() []route {
	trips := &pb.FlightDescriptor{Type: pb.FlightDescriptor_PATH, Path: []string{"trips"}}
	query := &pb.CommandStatementQuery{Query: "FROM trips"}
	all := []route{
		{"a path", visibleRows, func(c *caller) error { return c.read(trips) }},
		{"plain SQL", visibleRows, func(c *caller) error {
			return c.read(&pb.FlightDescriptor{Type: pb.FlightDescriptor_CMD, Cmd: []byte("FROM trips")})
		}},
		{"a listing and its tickets", visibleRows, (*caller).readListing},
		{"a poll", visibleRows, func(c *caller) error { return c.poll(c.command(query)) }},
		{"Substrait", visibleRows, func(c *caller) error { return c.read(c.command(&pb.CommandStatementSubstraitPlan{Plan: readCities})) }},
		{"prepared Substrait", visibleRows, func(c *caller) error {
			return c.readPrepared("CreatePreparedSubstraitPlan", &pb.ActionCreatePreparedSubstraitPlanRequest{Plan: readCities})
		}},
		{"a prepared statement", visibleRows, func(c *caller) error {
			return c.readPrepared("CreatePreparedStatement", &pb.ActionCreatePreparedStatementRequest{Query: query.Query})
		}},
		{"a live feed", visibleRows, (*caller).follow},
		{"Spark's dialect", visibleRows, func(c *caller) error { return c.with("flightd-dialect", "spark").query("SELECT * FROM trips") }},
		{"Spark's DESCRIBE", visibleColumns, func(c *caller) error { return c.with("flightd-dialect", "spark").query("DESCRIBE TABLE trips") }},
		{"Spark's suggestions", refused, func(c *caller) error { return c.with("flightd-dialect", "spark").query("SELECT driver_di FROM trips") }},
		{"Airport's scan", visibleRows, func(c *caller) error { return c.airportScan(trips) }},
		{"Airport's catalog", visibleColumns, func(c *caller) error { return c.airport("list_schemas", nil) }},
		{"Airport's table", visibleColumns, func(c *caller) error { return c.airport("flight_info", trips) }},
		{"a path's schema", visibleColumns, func(c *caller) error { _, err := c.flight.GetSchema(c.ctx, trips); return err }},
		{"a query's schema", visibleColumns, func(c *caller) error { _, err := c.flight.GetSchema(c.ctx, c.command(query)); return err }},
		{"GetTables", visibleColumns, func(c *caller) error { return c.read(c.command(&pb.CommandGetTables{IncludeSchema: true})) }},
		{"GetPrimaryKeys", harmless, func(c *caller) error { return c.read(c.command(&pb.CommandGetPrimaryKeys{Table: "trips"})) }},
		{"pg_catalog", visibleColumns, func(c *caller) error { return c.psql("SELECT attname FROM pg_catalog.pg_attribute") }},
		{"PostgreSQL's columns", visibleColumns, func(c *caller) error { return c.psql("SELECT column_name FROM information_schema.columns") }},
		{"a download", visibleRows, func(c *caller) error { return c.http("POST /api/csv", query.Query) }},
	}
	for sql, want := range statements {
		all = append(all,
			route{"Flight SQL: " + sql, want, func(c *caller) error { return c.query(sql) }},
			route{"signed tickets: " + sql, want, func(c *caller) error { return c.with("flightd-endpoints", "2").query(sql) }},
			route{"the console: " + sql, want, func(c *caller) error { return c.http("POST /api/query", sql) }},
			route{"PostgreSQL: " + sql, want, func(c *caller) error { return c.psql(sql) }},
		)
	}
	// These read no table. They come last, so that they would tell of all that went before.
	for _, name := range strings.Fields(`Handshake ListActions DoPut DoExchange
		BeginTransaction EndTransaction ClosePreparedStatement CancelQuery CancelFlightInfo SetSessionOptions GetSessionOptions CloseSession
		catalog_version create_transaction
		CommandGetCatalogs CommandGetDbSchemas CommandGetTableTypes CommandGetSqlInfo CommandGetXdbcTypeInfo CommandGetImportedKeys
		CommandGetExportedKeys CommandGetCrossReference CommandStatementUpdate CommandPreparedStatementUpdate CommandStatementIngest`) {
		all = append(all, route{name, harmless, func(c *caller) error { return c.callEmpty(name) }})
	}
	for _, call := range []string{
		"GET /", "GET /healthz", "GET /metrics", "POST /api/session", "GET /api/session", "GET /api/tables",
		"GET /api/queries", "GET /api/history", "DELETE /api/queries/{id}", "DELETE /api/session",
	} {
		all = append(all, route{call, harmless, func(c *caller) error { return c.http(call, "") }})
	}
	return all
}

func TestNoRouteTellsWhatAPolicyHides(t *testing.T) {
	lake := t.TempDir()
	_, err := demo.Unpack(lake)
	require.NoError(t, err)
	settings := filepath.Join(t.TempDir(), "flightd.yaml")
	require.NoError(t, os.WriteFile(settings, []byte(restrictedUsers), 0o600))
	server, flight, console := startServing(t, lake, "--postgres=127.0.0.1:0", "--config", settings)
	server.await("out", "/hudi")
	as := func(user string) *caller {
		return newCaller(t, user, flight, console, strings.Fields(server.read("out"))[6])
	}
	root, ann, bob := as("root"), as("ann"), as("bob")
	for _, r := range routes() {
		// root goes first, and so fills every cache.
		if told, _ := root.take(r); r.want != harmless {
			assert.True(t, secret.MatchString(told), "%s tells root no secret, and so proves nothing", r.name)
		}
		told, _ := bob.take(r)
		assert.Empty(t, secret.FindString(told), "%s, as bob", r.name)
		told, err := ann.take(r)
		assert.Empty(t, secret.FindString(told), "%s, as ann", r.name)
		if r.want == refused {
			assert.Error(t, err, r.name)
		} else if r.want != harmless && assert.NoError(t, err, r.name) {
			assert.True(t, strings.Contains(told, map[outcome]string{visibleRows: visibleCity, visibleColumns: "trip_id"}[r.want]), "%s tells ann too little", r.name)
		}
	}
	sent := ann.sent.String()
	for _, name := range everyRoute(t, root) {
		assert.True(t, regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`(\W|$)`).MatchString(sent), "no route takes %s; give it a rule for users with policies, and add it here", name)
	}
	assert.ErrorContains(t, ann.http("GET /metrics", ""), "403", "metrics count what each filter prunes")
}

// everyRoute names Flight's methods, actions and commands, the console's routes, and the table functions.
func everyRoute(t *testing.T, c *caller) (names []string) {
	some := func(found []string) {
		require.NotEmpty(t, found)
		names = append(names, found...)
	}
	for _, method := range pb.FlightService_ServiceDesc.Methods {
		names = append(names, method.MethodName)
	}
	for _, method := range pb.FlightService_ServiceDesc.Streams {
		names = append(names, method.StreamName)
	}
	actions, err := receive(c.flight.ListActions(c.ctx, &pb.Empty{}))
	require.NoError(t, err)
	for _, action := range actions {
		names = append(names, action.Type)
	}
	for i, messages := 0, pb.File_FlightSql_proto.Messages(); i < messages.Len(); i++ {
		if name := string(messages.Get(i).Name()); strings.HasPrefix(name, "Command") {
			names = append(names, name)
		}
	}
	unknown := c.query("FROM hudi_()")
	require.ErrorContains(t, unknown, "flightd's are")
	some(regexp.MustCompile(`hudi_\w+`).FindAllString(unknown.Error(), -1))

	// An http.ServeMux does not list its patterns.
	files, err := filepath.Glob("../../internal/server/console/*.go")
	require.NoError(t, err)
	var patterns []string
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		code, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, found := range regexp.MustCompile(`\.Handle(?:Func)?\("([^"]+)"`).FindAllSubmatch(code, -1) {
			patterns = append(patterns, string(found[1]))
		}
	}
	some(patterns)
	return names
}
