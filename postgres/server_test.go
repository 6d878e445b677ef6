package postgres

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/catalog"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/postgres/internal/sqlstate"
	"hudiflight/storage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quiet = slog.New(slog.DiscardHandler)

const (
	// endless gives no row for longer than any test lasts, and flood gives rows for as long.
	endless = "SELECT count(*) FROM range(1000000000000000) t(n) WHERE n % 7 = 9"
	flood   = "SELECT n FROM range(1000000000000000) t(n)"
)

// A testServer serves the tables trips, types and sales.orders on loopback.
type testServer struct {
	*Server
	address, lake string
}

// startServer serves until the test ends, which then fails if any Arrow buffer has leaked.
func startServer(t testing.TB, options Options) *testServer {
	t.Helper()
	s := &testServer{lake: t.TempDir()}
	for path, name := range map[string]string{"trips": "sql_h12", "types": "types_avro_h12", "sales/orders": "composite_key_h12"} {
		testlake.Unpack(t, name, filepath.Join(s.lake, path))
	}
	root, err := storage.Local(s.lake)
	require.NoError(t, err)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: quiet})
	require.NoError(t, err)
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	plans, err := planner.New(tables, planner.Options{Allocator: buffers, TempDir: t.TempDir(), Log: quiet})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	options.Log = quiet
	s.Server, s.address = NewServer(plans, tables, options), listener.Addr().String()
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		assert.NoError(t, s.Shutdown(ctx), "a statement outlived its client")
		assert.NoError(t, <-served)
		s.options.Queries.Wait()
		plans.Close()
		assert.Empty(t, s.heldBytes)
		buffers.AssertSize(t, 0)
	})
	return s
}

func (s *testServer) url(user, query string) string {
	return "postgresql://" + user + "@" + s.address + "/hudi?" + query
}

func dial(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	client, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close(context.Background()) })
	return client
}

func (s *testServer) connect(t testing.TB) *pgx.Conn {
	t.Helper()
	return dial(t, s.url("ann", "sslmode=disable"))
}

// awaitQueries returns once the server has so many that have not ended.
func (s *testServer) awaitQueries(t *testing.T, count int) {
	t.Helper()
	require.Eventually(t, func() bool { return len(s.options.Queries.List(auth.Anonymous)) == count }, time.Minute, time.Millisecond)
}

// run sends a simple query, and returns the cells of its last result, row by row.
func run(t testing.TB, client *pgx.Conn, sql string) (cells []string) {
	t.Helper()
	results, err := client.PgConn().Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err, sql)
	for _, row := range results[len(results)-1].Rows {
		for _, cell := range row {
			if cell == nil {
				cell = []byte("<null>")
			}
			cells = append(cells, string(cell))
		}
	}
	return cells
}

func requireCode(t testing.TB, want sqlstate.Code, err error) {
	t.Helper()
	var refusal *pgconn.PgError
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, string(want), refusal.Code, refusal.Message)
}

func requireRefused(t testing.TB, client *pgx.Conn, want sqlstate.Code, sql string) {
	t.Helper()
	_, err := client.PgConn().Exec(t.Context(), sql).ReadAll()
	require.Error(t, err, sql)
	requireCode(t, want, err)
}

// inBackground runs a simple query, and gives its error.
func inBackground(client *pgx.Conn, sql string) <-chan error {
	done := make(chan error, 1)
	go func() { done <- client.PgConn().Exec(context.Background(), sql).Close() }()
	return done
}

func TestCancelRequestEndsOnlyTheStatement(t *testing.T) {
	s := startServer(t, Options{})
	client := s.connect(t)
	require.NoError(t, client.PgConn().CancelRequest(t.Context()), "an idle connection ignores it")
	for _, sql := range []string{endless, flood, "COPY (" + flood + ") TO STDOUT", "FROM hudi_changes('trips', 'earliest', follow => true)"} {
		done := inBackground(client, sql)
		s.awaitQueries(t, 1)
		require.NoError(t, client.PgConn().CancelRequest(t.Context()))
		requireCode(t, sqlstate.QueryCanceled, <-done)
		require.Equal(t, []string{"12"}, run(t, client, "SELECT count(*) FROM trips"))
		s.awaitQueries(t, 0)
	}
}

func TestLeavingEndsTheQuery(t *testing.T) {
	s := startServer(t, Options{})
	client := s.connect(t)
	done := inBackground(client, endless)
	s.awaitQueries(t, 1)
	require.NoError(t, client.PgConn().Conn().Close())
	require.Error(t, <-done)
	s.awaitQueries(t, 0)
}

func TestShutdownEndsIdleClientsAndFeedsAndWaitsForCursors(t *testing.T) {
	s := startServer(t, Options{})
	idle, reading, following := s.connect(t), s.connect(t), s.connect(t)
	run(t, reading, "BEGIN; DECLARE c CURSOR FOR FROM range(3); FETCH 1 FROM c")
	feed := inBackground(following, "FROM hudi_changes('trips', 'earliest', follow => true)")
	s.awaitQueries(t, 2)
	stopped := make(chan error, 1)
	go func() { stopped <- s.Shutdown(context.Background()) }()

	requireCode(t, sqlstate.AdminShutdown, <-feed)
	_, err := idle.PgConn().ReceiveMessage(t.Context())
	requireCode(t, sqlstate.AdminShutdown, err)
	require.Empty(t, stopped)
	require.Equal(t, []string{"1", "2"}, run(t, reading, "FETCH ALL FROM c"))
	require.NoError(t, <-stopped)
}

func TestShutdownCancelsWhatOutlastsIt(t *testing.T) {
	s := startServer(t, Options{})
	busy, deaf := s.connect(t), s.connect(t)
	done := inBackground(busy, endless)
	deaf.PgConn().Exec(context.Background(), flood) // It never reads.
	s.awaitQueries(t, 2)
	past, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, s.Shutdown(past), context.Canceled)
	requireCode(t, sqlstate.AdminShutdown, <-done)
}

func TestLimits(t *testing.T) {
	queries := admission.New(admission.Options{Log: quiet, Limits: admission.Limits{Feeds: 1}})
	s := startServer(t, Options{MaxConnections: 2, MaxPrepared: 2, MaxHeldBytes: 100_000, Queries: queries})
	client, other := s.connect(t), s.connect(t)
	_, err := pgx.Connect(t.Context(), s.url("ann", "sslmode=disable"))
	requireCode(t, sqlstate.TooManyConnections, err)

	done := inBackground(other, "FROM hudi_changes('trips', 'earliest', follow => true)")
	require.Eventually(t, func() bool {
		running := queries.List(auth.Anonymous)
		return len(running) == 1 && running[0].State == admission.Following
	}, time.Minute, time.Millisecond)
	requireRefused(t, client, sqlstate.ConfigurationLimit, "FROM hudi_changes('trips', 'earliest', follow => true)")
	require.NoError(t, other.PgConn().CancelRequest(t.Context()), "a full server still takes cancel requests")
	requireCode(t, sqlstate.QueryCanceled, <-done)

	prepare := func(name string, padding int) error {
		_, err := client.PgConn().Prepare(t.Context(), name, "SELECT 1"+strings.Repeat(" ", padding), nil)
		return err
	}
	require.NoError(t, prepare("a", 60_000))
	requireCode(t, sqlstate.ConfigurationLimit, prepare("b", 60_000))
	require.NoError(t, prepare("b", 0))
	requireCode(t, sqlstate.ConfigurationLimit, prepare("c", 0))
	run(t, client, "DEALLOCATE a")
	require.NoError(t, prepare("c", 60_000))

	for i := range maxPortals - 1 {
		run(t, client, "DECLARE c"+strconv.Itoa(i)+" CURSOR WITH HOLD FOR SELECT 1")
	}
	requireRefused(t, client, sqlstate.ProgramLimitExceeded, "DECLARE one_more CURSOR WITH HOLD FOR SELECT 1")
}
