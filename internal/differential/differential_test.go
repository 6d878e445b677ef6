package differential

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"hudiflight/catalog"
	"hudiflight/flight"
	"hudiflight/planner"
	"hudiflight/reader"
	"hudiflight/storage"
)

var (
	seed     = flag.Uint64("seed", 1, "decides the queries")
	duration = flag.Duration("duration", 0, "go on generating queries for this long")
)

// quickQueries are generated for each number of threads.
const quickQueries = 20

// largeSorts end in each operator whose result several threads stream.
var largeSorts = []string{
	"SELECT id FROM cow ORDER BY id DESC",
	"SELECT a.id, b.i FROM mor a JOIN cow b USING (id) ORDER BY 2, 1 LIMIT 200000",
	"SELECT id FROM cow WHERE flag UNION ALL SELECT l FROM mor WHERE flag ORDER BY 1",
	"FROM (SELECT l, count(*) FROM mor GROUP BY l ORDER BY l)",
	"SELECT rank() OVER (PARTITION BY part ORDER BY id) AS place FROM mor ORDER BY 1",
}

func TestAnswersAgreeWithPlainDuckDB(t *testing.T) {
	plain, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	defer plain.Close()
	lake := writeLake(t, plain)
	threadCounts := []int{1, 2, 8}
	if testing.Short() {
		threadCounts = []int{8}
	}
	for _, threads := range threadCounts {
		t.Run(fmt.Sprint(threads, " threads"), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
			flightd := serve(t, lake)
			for _, sql := range largeSorts {
				require.True(t, compare(t, plain, query{sql: sql, ordered: true}, flightd))
			}
			compareGenerated(t, *duration/2/time.Duration(len(threadCounts)), func(number uint64) bool {
				return compare(t, plain, generate(*seed, uint64(threads)<<32+number), flightd)
			})
		})
	}
	if testing.Short() { // The rest takes minutes under the race detector.
		return
	}
	t.Run("shortcuts", func(t *testing.T) { compareShortcuts(t, plain, lake, *duration/4) })
	t.Run("hot columns", func(t *testing.T) { compareHotColumns(t, plain, lake, *duration/4) })
}

// shortcutQueries generates, for each shortcut, queries that are apt to take it.
var shortcutQueries = map[string]func(seed, number uint64) query{}

// compareShortcuts asks the queries of each shortcut of a server that takes all shortcuts, and of one that does not take that one.
func compareShortcuts(t *testing.T, plain *sql.DB, lake string, duration time.Duration) {
	with := serve(t, lake)
	for shortcut, generate := range shortcutQueries {
		t.Run(shortcut, func(t *testing.T) {
			without := serve(t, lake, shortcut)
			compareGenerated(t, duration/time.Duration(len(shortcutQueries)), func(number uint64) bool {
				return compare(t, plain, generate(*seed, number), with, without)
			})
		})
	}
}

// compareGenerated compares the queries of numbers from 0 up, for at least some time.
func compareGenerated(t *testing.T, duration time.Duration, compare func(number uint64) bool) {
	var generated, compared uint64
	for end := time.Now().Add(duration); generated < quickQueries || time.Now().Before(end); generated++ {
		if compare(generated) {
			compared++
		}
	}
	t.Logf("seed %d: compared %d of %d queries", *seed, compared, generated)
	require.Greater(t, compared, generated*9/10, "DuckDB refuses too many of the generated queries")
}

// compare reports false if DuckDB has no answer to compare with.
func compare(t *testing.T, plain *sql.DB, q query, servers ...server) bool {
	want, err := askDuckDB(t.Context(), plain, q)
	if err != nil {
		t.Logf("DuckDB refuses %s: %v", q.withLiterals(), err)
		return false
	}
	if !q.ordered {
		slices.Sort(want)
	}
	for _, s := range servers {
		got, err := askFlightd(t.Context(), s.client, q)
		if !q.ordered {
			slices.Sort(got)
		}
		if assert.NoError(t, err, "%s with %v, without the shortcuts %v", q.sql, q.parameters, s.disabled) && !slices.Equal(want, got) {
			at := 0
			for at < min(len(want), len(got)) && want[at] == got[at] {
				at++
			}
			t.Errorf("%s with %v\nhas %d rows in DuckDB and %d in flightd without the shortcuts %v. From row %d they are\n%q and\n%q",
				q.sql, q.parameters, len(want), len(got), s.disabled, at, want[at:min(at+3, len(want))], got[at:min(at+3, len(got))])
		}
	}
	return true
}

// A server is a client of a flightd that does not take some shortcuts.
type server struct {
	client   *flightsql.Client
	disabled []string
}

// serve starts a server that has as many threads as GOMAXPROCS allows now.
func serve(t *testing.T, lake string, disabled ...string) server {
	return serveWith(t, lake, reader.NewHotColumns(1<<30), disabled...)
}

func serveWith(t *testing.T, lake string, hot *reader.HotColumns, disabled ...string) server {
	quiet := slog.New(slog.DiscardHandler)
	root, err := storage.Local(lake)
	require.NoError(t, err)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: quiet})
	require.NoError(t, err)
	shortcuts, err := planner.ParseShortcuts(disabled...)
	require.NoError(t, err)
	plans, err := planner.New(tables, planner.Options{Memory: 4 << 30, TempDir: t.TempDir(), HotColumns: hot, DisabledShortcuts: shortcuts, Log: quiet})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	service, served := flight.NewServer(plans, tables, flight.Options{Log: quiet}), make(chan error)
	go func() { served <- service.Serve(listener) }()
	client, err := flightsql.NewClient(listener.Addr().String(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, client.Close())
		assert.NoError(t, service.Shutdown(context.Background()))
		assert.NoError(t, <-served)
		plans.Close()
	})
	return server{client, disabled}
}
