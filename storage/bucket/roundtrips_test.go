package bucket

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

const roundTrip = 30 * time.Millisecond

// A distantDir is a client that serves a directory, and takes one round trip for each request.
// Under synctest nothing else takes any time, so the clock counts the requests made in sequence.
type distantDir string

func (d distantDir) list(_ context.Context, prefix, _ string) (page []object, _ string, _ error) {
	time.Sleep(roundTrip)
	entries, _ := os.ReadDir(filepath.Join(string(d), prefix))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, "", err
		}
		name := prefix + entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		page = append(page, object{Entry: storage.Entry{Name: name, Size: info.Size(), Modified: info.ModTime()}})
	}
	return page, "", nil
}

func (d distantDir) get(_ context.Context, key string, offset, length int64) (reply, error) {
	time.Sleep(roundTrip)
	data, err := os.ReadFile(filepath.Join(string(d), key))
	return reply{body: io.NopCloser(io.NewSectionReader(bytes.NewReader(data), offset, length)), offset: offset, size: int64(len(data))}, err
}

func (distantDir) failure(err error) *failure {
	if os.IsNotExist(err) {
		return httpFailure(http.StatusNotFound, "", nil)
	}
	return nil
}

func (d distantDir) origin() string { return string(d) }

// A distantTable is a table on a distantDir, as a server would hold it.
type distantTable struct {
	*testing.T
	table *table.Table
	index *fileindex.Index
}

// storeOf returns a store that uses a client.
func storeOf(c client, attempts int) *store {
	shared := &sharedBucket{slots: make(chan struct{}, maxRequests), listed: cache.New(listedBytes)}
	shared.current.Store(&c)
	return &store{address: address{service: s3Service}, sharedBucket: shared, attempts: attempts, timeout: time.Minute}
}

func openDistant(t *testing.T, dir string, options table.Options) distantTable {
	return distantTable{t, table.New(storeOf(distantDir(dir), 1), options), fileindex.New(fileindex.Options{})}
}

// lookUp returns how many rows have an ID, and how many round trips it took to read them.
func (d distantTable) lookUp(id int64) (rows, trips int) {
	began, where := time.Now(), filter.Comparison{Term: filter.Term{Column: "id"}, Op: filter.Equal, Value: filter.Int(id)}
	timeline, err := d.table.RecentTimeline(d.Context())
	require.NoError(d, err)
	snapshot, err := timeline.Latest(d.Context())
	require.NoError(d, err)
	slices, err := d.index.Locate(snapshot, fileindex.Query{Filter: where}).All(d.Context())
	require.NoError(d, err)
	r, err := reader.New(snapshot, reader.Options{Filter: where})
	require.NoError(d, err)
	for _, slice := range slices {
		for batch, err := range r.Read(d.Context(), slice) {
			require.NoError(d, err)
			rows += int(batch.NumRows())
		}
	}
	return rows, int(time.Since(began) / roundTrip)
}

func (d distantTable) assertLookUp(mostTrips int, which string) {
	rows, trips := d.lookUp(5)
	assert.Equal(d, 1, rows, which)
	assert.LessOrEqual(d, trips, mostTrips, which)
}

func TestRoundTripsOfAKeyLookUp(t *testing.T) {
	for _, name := range []string{"record_index_h12", "record_index_h015"} {
		dir := testlake.Unpack(t, name, t.TempDir())
		synctest.Test(t, func(t *testing.T) {
			lake := openDistant(t, dir, table.Options{})
			lake.assertLookUp(8, name+": cold")
			lake.assertLookUp(1, name+": warm")
			for key := range int64(12) {
				_, trips := lake.lookUp(key)
				assert.LessOrEqual(t, trips, 3, "%s: the new key %d", name, key)
			}
		})
	}
}

func TestMaxStalenessSavesTheLastRoundTrip(t *testing.T) {
	dir := testlake.Unpack(t, "record_index_h12", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		lake := openDistant(t, dir, table.Options{MaxStaleness: time.Minute})
		lake.assertLookUp(8, "cold")
		lake.assertLookUp(0, "warm")
		time.Sleep(time.Minute)
		_, trips := lake.lookUp(5)
		assert.Positive(t, trips)
		lake.assertLookUp(0, "warm again")
	})
}

func TestATruncatedIndexChangesNoAnswer(t *testing.T) {
	dir := testlake.Unpack(t, "record_index_h12", t.TempDir())
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".hoodie/metadata/record_index", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.Contains(path.Base(name), ".log.") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Truncate(filepath.Join(dir, name), info.Size()/2)
	}))
	synctest.Test(t, func(t *testing.T) {
		rows, _ := openDistant(t, dir, table.Options{}).lookUp(5)
		assert.Equal(t, 1, rows)
	})
}

func allRows(t *testing.T, lake *table.Table) (rows []string) {
	snapshot, err := lake.Latest(t.Context())
	require.NoError(t, err)
	slices, err := fileindex.New(fileindex.Options{}).Locate(snapshot, fileindex.Query{}).All(t.Context())
	require.NoError(t, err)
	r, err := reader.New(snapshot, reader.Options{})
	require.NoError(t, err)
	for _, slice := range slices {
		for batch, err := range r.Read(t.Context(), slice) {
			require.NoError(t, err)
			rows = append(rows, testlake.Rows(batch)...)
		}
	}
	return rows
}

func TestRemoteLogsGiveTheSameRows(t *testing.T) {
	for _, name := range []string{"life_mor_h015", "life_mor_h12", "evolve_on_read_mor_h12"} {
		local := testlake.Store(t, name)
		want := allRows(t, table.New(local, table.Options{}))
		synctest.Test(t, func(t *testing.T) {
			for _, room := range []int64{0, 64 << 20} {
				assert.Equal(t, want, allRows(t, openDistant(t, local.Location(""), table.Options{Cache: table.NewCache(room)}).table), name)
			}
		})
	}
}
