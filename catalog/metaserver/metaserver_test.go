package metaserver

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/catalog"
	"hudiflight/internal/testlake"
	"hudiflight/internal/testmetaserver"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var trips = catalog.Name{Schema: "sales", Table: "trips"}

func connect(t *testing.T, url string) *Metastore {
	m, err := New(url)
	require.NoError(t, err)
	t.Cleanup(func() { m.Close() })
	return m
}

func catalogOf(t *testing.T, metastores ...catalog.Metastore) *catalog.Catalog {
	tables, err := catalog.New(t.Context(), catalog.Options{Metastores: metastores, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	return tables
}

// serve returns a server of one table, and that table as a catalog finds it.
func serve(t *testing.T, held testmetaserver.Table) (*testmetaserver.Server, *catalog.Table) {
	server := testmetaserver.Start(t)
	server.Put(held)
	found, err := catalogOf(t, connect(t, server.URL())).Find(t.Context(), trips)
	require.NoError(t, err)
	require.NotNil(t, found)
	return server, found
}

func timelineOf(t *testing.T, found *catalog.Table) *table.Timeline {
	t.Helper()
	timeline, err := found.RecentTimeline(t.Context())
	require.NoError(t, err)
	return timeline
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"metaserver://host:9091": "metaserver://host:9091",
		"MetaServer://HOST/\r\n": "metaserver://host:9090",
		"metaserver://[::1]":     "metaserver://[::1]:9090",
	} {
		assert.Equal(t, want, connect(t, url).Location())
	}
	for _, url := range []string{"metaserver://", "metaserver://a:b", "metaserver://a:1,b:1", "metaserver://ann:secret@host", "metaserver://host/sales", "thrift://host"} {
		_, err := New(url)
		assert.EqualError(t, err, "write a metaserver as metaserver://HOST:PORT", url)
	}
}

func TestTablesAreListedOnceFound(t *testing.T) {
	server, held := testmetaserver.Start(t), testmetaserver.Recorded(t, "life_cow_h015")
	tables := catalogOf(t, connect(t, server.URL()))
	found, err := tables.Find(t.Context(), trips)
	require.NoError(t, err)
	require.Nil(t, found)

	held.Database, held.Name = "Sales", "Trips"
	server.Put(held)
	found, err = tables.Find(t.Context(), trips)
	require.NoError(t, err)
	require.Len(t, timelineOf(t, found).Commits(), 5)
	listed, err := tables.Tables(t.Context())
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, "Trips", listed[0].Name.Table)
	assert.Equal(t, held.Location, listed[0].Location())
}

func TestAListingIsNoProofThatATableIsAbsent(t *testing.T) {
	server, held := testmetaserver.Start(t), testmetaserver.Recorded(t, "life_cow_h015")
	server.Put(held)
	held.Database = catalog.DefaultDatabase
	server.Put(held)
	tables, fallback := catalogOf(t, connect(t, server.URL())), catalog.Name{Schema: catalog.DefaultSchema, Table: "trips"}
	_, err := tables.Find(t.Context(), fallback)
	require.NoError(t, err)
	_, err = tables.Tables(t.Context())
	require.NoError(t, err)
	found, err := tables.Find(t.Context(), trips, fallback)
	require.NoError(t, err)
	assert.Equal(t, trips, found.Name)
}

func TestACommitIsSeenAtOnce(t *testing.T) {
	held := testmetaserver.Recorded(t, "life_mor_h015")
	all := held.Instants
	held.Instants = all[:1]
	server, found := serve(t, held)
	for commits := 1; commits <= 5; commits++ {
		held.Instants = all[:commits]
		server.Put(held)
		require.Len(t, timelineOf(t, found).Commits(), commits)
	}
}

func TestAnUnchangedTimelineIsNotFetchedAgain(t *testing.T) {
	server, found := serve(t, testmetaserver.Recorded(t, "life_cow_h015"))
	timelineOf(t, found)
	server.Before(func(method string) string {
		assert.Equal(t, "listInstants", method)
		return ""
	})
	timelineOf(t, found)
}

func TestACommitThatIsUndoneAfterTheListingIsNotTakenForABlankOne(t *testing.T) {
	held := testmetaserver.Recorded(t, "life_cow_h015")
	server, found := serve(t, held)
	held.Instants = held.Instants[:4]
	server.Before(func(method string) string {
		if method == "getInstantMetadata" {
			server.Put(held)
		}
		return ""
	})
	assert.Len(t, timelineOf(t, found).Commits(), 4)
}

func TestAWriteThatTheListingMissesHoldsBackChanges(t *testing.T) {
	held := testmetaserver.Recorded(t, "life_cow_h015")
	held.Instants[3].State = testmetaserver.Inflight
	missed := held.Instants[3].Time
	server, found := serve(t, held)
	held.Instants = append(held.Instants[:3], held.Instants[4])
	var calls atomic.Int32
	server.Before(func(string) string {
		if calls.Add(1) == 2 {
			server.Put(held)
		}
		return ""
	})
	blocker, err := timelineOf(t, found).Blocker(t.Context())
	require.NoError(t, err)
	assert.Equal(t, missed, blocker)
}

func TestVersion8IsOrderedByRequest(t *testing.T) {
	held := testmetaserver.Recorded(t, "first_commit_h10")
	pending := testmetaserver.Instant{Time: "30000101000000000", Action: 1, State: testmetaserver.Inflight}
	held.Instants = append(held.Instants, pending)
	_, found := serve(t, held)
	blocker, err := timelineOf(t, found).Blocker(t.Context())
	require.NoError(t, err)
	assert.Equal(t, pending.Time, blocker)
	assert.False(t, timelineOf(t, found).CompletionClock())
}

func TestATableNeverReadsAsEmptyWithoutItsTimeline(t *testing.T) {
	held := testmetaserver.Recorded(t, "life_mor_h015")
	store, err := storage.Local(held.Location)
	require.NoError(t, err)
	_, err = table.New(store, table.Options{}).Latest(t.Context())
	assert.ErrorContains(t, err, "read it through metaserver://HOST:PORT")

	held.Instants = nil
	_, found := serve(t, held)
	_, err = found.Latest(t.Context())
	assert.ErrorContains(t, err, "check that its writers use this metaserver")
}

// namesOnly is a metastore like Hive's, which knows a table's location and not its timeline.
type namesOnly struct{ *Metastore }

func (n namesOnly) Table(ctx context.Context, database, name string) (*catalog.Entry, error) {
	entry, err := n.Metastore.Table(ctx, database, name)
	if entry != nil {
		entry.Timeline = nil
	}
	return entry, err
}

func TestTheMetaserverPrevailsOverAnotherCatalogOfTheSameTable(t *testing.T) {
	server, _ := serve(t, testmetaserver.Recorded(t, "life_cow_h015"))
	metaserver, hive := connect(t, server.URL()), namesOnly{connect(t, server.URL())}
	found, err := catalogOf(t, hive).Find(t.Context(), trips)
	require.NoError(t, err)
	_, err = found.Latest(t.Context())
	assert.ErrorContains(t, err, "table sales.trips: it has data files")
	for _, both := range [][]catalog.Metastore{{hive, metaserver}, {metaserver, hive}} {
		found, err := catalogOf(t, both...).Find(t.Context(), trips)
		require.NoError(t, err)
		assert.Len(t, timelineOf(t, found).Commits(), 5)
	}
}

func TestATimelineInTheTablesDirectory(t *testing.T) {
	held := testmetaserver.Table{Database: "sales", Name: "trips", Location: testlake.Store(t, "life_cow_h015").Location("")}
	server, found := serve(t, held)
	assert.NotEmpty(t, timelineOf(t, found).Commits())

	held.Instants = testmetaserver.Recorded(t, "life_cow_h015").Instants
	server.Put(held)
	_, err := found.Latest(t.Context())
	assert.ErrorContains(t, err, "it has two timelines")
}

func TestAnOutageFailsQueriesUntilItEnds(t *testing.T) {
	server, found := serve(t, testmetaserver.Recorded(t, "life_cow_h015"))
	timelineOf(t, found)
	server.Stop()
	server.Restart()
	timelineOf(t, found) // Its idle connections are stale.

	server.Stop()
	_, err := found.RecentTimeline(t.Context())
	assert.ErrorContains(t, err, "table sales.trips: reading its timeline from "+server.URL()+": it cannot be reached")
	assert.ErrorContains(t, err, "connection refused")
	server.Restart()
	timelineOf(t, found)

	server.Before(func(string) string { return "too many connections" })
	_, err = found.RecentTimeline(t.Context())
	assert.ErrorContains(t, err, "its database failed: too many connections")
}

func TestAnUnknownInstantIsRefused(t *testing.T) {
	for _, unknown := range []testmetaserver.Instant{{Time: "3", Action: 9, State: 3}, {Time: "3", Action: 1, State: 4}, {Time: "../3", Action: 1, State: 3}, {}} {
		held := testmetaserver.Recorded(t, "life_cow_h015")
		held.Instants = append(held.Instants, unknown)
		_, found := serve(t, held)
		_, err := found.Latest(t.Context())
		assert.ErrorIs(t, err, table.ErrUnsupported)
	}
}

func TestOnlyInstantsCanBeOpened(t *testing.T) {
	for _, name := range []string{"", "1", "1.commit.done", "1.indexing"} {
		_, err := timeline{}.Open(t.Context(), name)
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

// answering returns a client of a server that sends some bytes, and then nothing more.
func answering(t *testing.T, reply string) *Metastore {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_, _ = conn.Write([]byte(reply)) // The client tells if it fails.
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	return connect(t, "metaserver://"+listener.Addr().String())
}

func TestOtherServersAreNamedAsSuch(t *testing.T) {
	const getTable, stop = "\x00\x00\x00\x08getTable\x00\x00\x00\x01", "\x00"
	const reply, exception = "\x80\x01\x00\x02" + getTable, "\x80\x01\x00\x03" + getTable + "\x08\x00\x02\x00\x00\x00"
	for sent, want := range map[string]string{
		"HTTP/1.1 400 Bad Request\r\n\r\n":                 "it does not answer as a Hudi metaserver does",
		exception + "\x01" + stop:                          "write a Hive metastore as thrift://HOST:PORT",
		exception + "\x06" + stop:                          "its log has the cause",
		reply + stop:                                       "its reply has no result",
		reply + "\x08\x00\x00":                             "field 0 is a I32",
		reply + "\x0c\x00\x00\x0b\x00\x01\x7f\xff\xff\xff": "size exceeded",
	} {
		_, err := answering(t, sent).Databases(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	silent := answering(t, "")
	silent.client.timeout = 50 * time.Millisecond
	_, err := silent.Databases(t.Context())
	assert.EqualError(t, err, "it has not answered within 50ms")
}
