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
			client := serve(t, lake)
			for _, sql := range largeSorts {
				require.True(t, compare(t, plain, client, query{sql: sql, ordered: true}))
			}
			generated, compared := 0, 0
			for end := time.Now().Add(*duration / time.Duration(len(threadCounts))); generated < quickQueries || time.Now().Before(end); generated++ {
				if compare(t, plain, client, generate(*seed, uint64(threads<<32+generated))) {
					compared++
				}
			}
			t.Logf("seed %d: compared %d of %d queries", *seed, compared, generated)
			require.Greater(t, compared, generated*9/10, "DuckDB refuses too many of the generated queries")
		})
	}
}

// compare reports false if DuckDB has no answer to compare with.
func compare(t *testing.T, plain *sql.DB, client *flightsql.Client, q query) bool {
	want, err := askDuckDB(t.Context(), plain, q)
	if err != nil {
		t.Logf("DuckDB refuses %s: %v", q.withLiterals(), err)
		return false
	}
	got, err := askFlightd(t.Context(), client, q)
	if !q.ordered {
		slices.Sort(want)
		slices.Sort(got)
	}
	if assert.NoError(t, err, "%s with %v", q.sql, q.parameters) && !slices.Equal(want, got) {
		at := 0
		for at < min(len(want), len(got)) && want[at] == got[at] {
			at++
		}
		t.Errorf("%s with %v\nhas %d rows in DuckDB and %d in flightd. From row %d they are\n%q and\n%q",
			q.sql, q.parameters, len(want), len(got), at, want[at:min(at+3, len(want))], got[at:min(at+3, len(got))])
	}
	return true
}

// serve returns a client of a server that has as many threads as GOMAXPROCS allows now.
func serve(t *testing.T, lake string) *flightsql.Client {
	quiet := slog.New(slog.DiscardHandler)
	root, err := storage.Local(lake)
	require.NoError(t, err)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: quiet})
	require.NoError(t, err)
	plans, err := planner.New(tables, planner.Options{Memory: 4 << 30, TempDir: t.TempDir(), Log: quiet})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server, served := flight.NewServer(plans, tables, flight.Options{Log: quiet}), make(chan error)
	go func() { served <- server.Serve(listener) }()
	client, err := flightsql.NewClient(listener.Addr().String(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, client.Close())
		assert.NoError(t, server.Shutdown(context.Background()))
		assert.NoError(t, <-served)
		plans.Close()
	})
	return client
}
