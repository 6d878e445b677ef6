package console

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/catalog"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type testConsole struct {
	*httptest.Server
	t        *testing.T
	draining chan struct{}
}

// start serves the tables trips and hr.pay.
func start(t *testing.T, accounts map[string]auth.Account) testConsole {
	lake, quiet := t.TempDir(), slog.New(slog.DiscardHandler)
	testlake.Unpack(t, "life_mor_h12", filepath.Join(lake, "trips"))
	testlake.Unpack(t, "life_cow_h12", filepath.Join(lake, "hr", "pay"))
	root, err := storage.Local(lake)
	require.NoError(t, err)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: quiet})
	require.NoError(t, err)
	plans, err := planner.New(tables, planner.Options{Log: quiet})
	require.NoError(t, err)
	users, err := auth.New(t.Context(), auth.Options{Accounts: accounts})
	require.NoError(t, err)

	registry, draining := prometheus.NewRegistry(), make(chan struct{})
	runner := admission.New(admission.Options{Log: quiet, Metrics: registry})
	t.Cleanup(func() { runner.Wait(); plans.Close() })
	server := httptest.NewServer(New(Options{
		Catalog: tables, Planner: plans, Auth: users, Queries: runner,
		Metrics: registry, Draining: draining, Hosts: []string{"lake.test"}, MaxStatementBytes: 1000,
	}))
	t.Cleanup(server.Close)
	return testConsole{server, t, draining}
}

// send makes a call such as "GET /", with headers given as names and values in turn.
func (c testConsole) send(call, body string, headers ...string) (status int, text string, err error) {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	require.NoError(c.t, err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.Client().Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	assert.Equal(c.t, policy, response.Header.Get("Content-Security-Policy"))
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func (c testConsole) expect(status int, call, body string, headers ...string) string {
	c.t.Helper()
	got, text, err := c.send(call, body, headers...)
	require.NoError(c.t, err)
	assert.Equal(c.t, status, got, "%s %s %v: %.300s", call, body, headers, text)
	return text
}

func TestResultsAreTextAndBounded(t *testing.T) {
	c := start(t, nil)
	query := func(sql string) (shown result) {
		require.NoError(t, json.Unmarshal([]byte(c.expect(200, "POST /api/query", sql)), &shown))
		return shown
	}
	shown := query("SELECT 9007199254740993 AS n, 1.50 AS d, NULL::VARCHAR AS missing, repeat('é', 9000) AS long")
	assert.Equal(t, column{"d", "DECIMAL(3,2)", true}, shown.Columns[1])
	assert.Equal(t, []string{"9007199254740993", "1.50"}, []string{*shown.Rows[0][0], *shown.Rows[0][1]})
	assert.Nil(t, shown.Rows[0][2])
	assert.Equal(t, strings.Repeat("é", maxCellBytes/2)+"…", *shown.Rows[0][3])

	assert.Equal(t, [][2]int{{0, 3}}, shown.Cut)

	// Long values are whole until they have taken half of the room, so they cost no rows.
	shown = result{}
	require.NoError(t, json.Unmarshal([]byte(c.expect(200, "POST /api/query?values=long", "SELECT repeat('x', 1 << 20) FROM range(6)")), &shown))
	assert.Len(t, *shown.Rows[3][0], maxLongCellBytes)
	assert.Equal(t, [][2]int{{4, 0}, {5, 0}}, shown.Cut)

	assert.False(t, query("FROM range(1000)").More)
	shown = query("FROM range(1000000000000)")
	assert.True(t, shown.More)
	assert.Len(t, shown.Rows, maxRows)
	assert.Equal(t, "[]\n", c.expect(200, "GET /api/queries", ""))

	assert.Contains(t, c.expect(429, "POST /api/query", strings.Repeat(" ", 1001)), "limits.statement_size")
	assert.Contains(t, c.expect(400, "POST /api/query", "FROM hudi_changes('trips', 'earliest', follow => true)"), "live feed")
	c.expect(400, "POST /api/query", "SELEC 1")
	c.expect(404, "DELETE /api/queries/999", "")
	c.expect(400, "DELETE /api/queries/one", "")
}

func TestCSVIsWholeOrFails(t *testing.T) {
	c := start(t, nil)
	assert.Equal(t, "'=a,n\n'@b,-1\n", c.expect(200, "POST /api/csv", `SELECT '@b' AS "=a", -1 AS n`))
	assert.Contains(t, c.expect(400, "POST /api/csv", "SELECT (range || 'x')::INT FROM range(5)"), "0x")
	_, _, err := c.send("POST /api/csv", "SELECT CASE WHEN range < 2000000 THEN range ELSE error('late') END FROM range(2000001)")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestOtherSitesAreRefused(t *testing.T) {
	c := start(t, nil)
	c.expect(403, "POST /api/query", "SELECT 1", "Sec-Fetch-Site", "cross-site")
	c.expect(403, "POST /api/query", "SELECT 1", "Origin", "http://other.test")
	c.expect(403, "DELETE /api/queries/1", "", "Sec-Fetch-Site", "same-site")
	for host, status := range map[string]int{"other.test": 403, "127.0.0.1.other.test:80": 403, "LocalHost:80": 200, "[::1]:80": 200, "lake.test.": 200} {
		c.expect(status, "GET /api/tables", "", "Host", host)
	}
}

func TestUsersSeeOnlyTheirTables(t *testing.T) {
	c := start(t, map[string]auth.Account{"ann": {Token: "anns-token", Tables: []string{"trips"}}, "ops": {Token: "ops-token"}})
	for _, call := range []string{
		"POST /api/session", "GET /api/tables", "POST /api/query", "POST /api/csv", "GET /api/queries", "DELETE /api/queries/1", "GET /metrics",
		"GET /api/session", "DELETE /api/session", "GET /api/history",
	} {
		c.expect(401, call, "")
	}
	var session struct{ Token string }
	require.NoError(t, json.Unmarshal([]byte(c.expect(200, "POST /api/session", "", "Authorization", "Bearer anns-token")), &session))
	ann, ops := []string{"Authorization", "Bearer " + session.Token}, []string{"Authorization", "Bearer ops-token"}

	assert.Contains(t, c.expect(200, "GET /api/tables", "", ops...), `"pay"`)
	assert.NotContains(t, c.expect(200, "GET /api/tables", "", ann...), `"pay"`)
	c.expect(200, "POST /api/query", "FROM trips", ann...)
	c.expect(404, "POST /api/query", "FROM hudi_timeline('hr.pay')", ann...)
	c.expect(404, "POST /api/csv", "FROM hr.pay", ann...)
	c.expect(403, "GET /metrics", "", ann...)
	assert.Contains(t, c.expect(200, "GET /metrics", "", ops...), `flightd_queries_total{outcome="rejected"} 2`)

	assert.Contains(t, c.expect(200, "GET /", ""), "app.js")
	c.expect(200, "GET /healthz", "")
	close(c.draining)
	c.expect(503, "GET /healthz", "")
	c.expect(503, "POST /api/query", "SELECT 1", ops...)
	c.expect(503, "POST /api/csv", "SELECT 1", ops...)
	c.expect(200, "GET /metrics", "", ops...)
}

func TestSigningOutRevokesOnlyItsOwnToken(t *testing.T) {
	c := start(t, map[string]auth.Account{"ann": {Token: "anns-token"}})
	ann := []string{"Authorization", "Bearer anns-token"}
	signIn := func() []string {
		var session struct{ Token string }
		require.NoError(t, json.Unmarshal([]byte(c.expect(200, "POST /api/session", "", ann...)), &session))
		return []string{"Authorization", "Bearer " + session.Token}
	}
	first, second := signIn(), signIn()
	assert.NotContains(t, c.expect(200, "GET /api/session", "", first...), "token")
	c.expect(204, "DELETE /api/session", "", first...)
	c.expect(204, "DELETE /api/session", "", ann...)
	c.expect(401, "GET /api/session", "", first...)
	c.expect(200, "GET /api/session", "", second...)
	c.expect(200, "GET /api/session", "", ann...)
}

func TestHistoryHasTheUsersLatestQueries(t *testing.T) {
	c := start(t, map[string]auth.Account{"ann": {Token: "anns-token"}, "bob": {Token: "bobs-token"}})
	ann := []string{"Authorization", "Bearer anns-token"}
	c.expect(200, "POST /api/query", "SELECT 'bob'", "Authorization", "Bearer bobs-token")
	c.expect(200, "POST /api/query", "FROM range(3)", ann...)
	c.expect(404, "POST /api/query", "FROM tripz", ann...)
	for range maxRecent {
		c.expect(200, "POST /api/query", "/* own */ SELECT 1", ann...)
	}
	var all, typed []listedQuery
	require.NoError(t, json.Unmarshal([]byte(c.expect(200, "GET /api/history", "", ann...)), &all))
	require.NoError(t, json.Unmarshal([]byte(c.expect(200, "GET /api/history?without=/*+own", "", ann...)), &typed))
	assert.Len(t, all, maxRecent)
	require.Len(t, typed, 2)
	assert.Contains(t, typed[0].Error, "tripz")
	assert.Equal(t, []any{"FROM range(3)", "ok", int64(3)}, []any{typed[1].SQL, typed[1].Outcome, typed[1].Rows})
}

func TestAPolicyHidesWhatSQLDoesNotGuard(t *testing.T) {
	policies := map[string]catalog.Policy{"trips": {Rows: "city = 'oslo'"}}
	c := start(t, map[string]auth.Account{"ann": {Token: "anns-token", Policies: policies}})
	ann := []string{"Authorization", "Bearer anns-token"}
	assert.Contains(t, c.expect(200, "GET /api/tables", "", ann...), `"table":"trips","location":"","restricted":true`)
	c.expect(403, "GET /metrics", "", ann...)
}

func TestTheClientKeepsTheSession(t *testing.T) {
	c := start(t, nil)
	assert.Contains(t, c.expect(200, "POST /api/query?timezone=CET", "USE HR", "Flightd-Dialect", "spark"), `"session":{"dialect":"spark","schema":"hr","timezone":"CET"}`)
	assert.Contains(t, c.expect(200, "POST /api/query?schema=hr&dialect=spark", "SHOW TABLES"), `[["hr","pay","false"]]`)
	assert.Contains(t, c.expect(400, "POST /api/query?dialect=trino", "SELECT 1"), "duckdb or spark")
	c.expect(400, "POST /api/csv", "USE hr")
}
