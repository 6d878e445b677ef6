package planner_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestOnlyPlainReadsMayBeStale(t *testing.T) {
	for _, current := range []string{
		"FROM hudi_timeline('trips')",
		"FROM hudi_table_changes('trips', 'latest_state', 'earliest')",
		"FROM trips AT (VERSION => '29990101000000000')",
		"FROM trips, hudi_query('trips', 'snapshot')",
	} {
		dir := testlake.Unpack(t, "life_cow_h12", t.TempDir())
		commits, err := filepath.Glob(filepath.Join(dir, ".hoodie/timeline/[0-9]*_*commit"))
		require.NoError(t, err)
		newest := commits[len(commits)-1]
		store, err := storage.Local(dir)
		require.NoError(t, err)
		l := serveCatalog(t, catalog.Options{Tables: map[catalog.Name]catalog.Settings{
			{Schema: catalog.DefaultSchema, Table: "trips"}: {Store: store, Table: table.Options{MaxStaleness: time.Hour}},
		}})

		const files = "SELECT DISTINCT _hoodie_file_name FROM trips ORDER BY 1"
		require.NoError(t, os.Rename(newest, dir+"/held"))
		before := l.rows(files)
		require.NoError(t, os.Rename(dir+"/held", newest))
		require.Equal(t, before, l.rows(files))
		l.rows(current)
		require.NotEqual(t, before, l.rows(files), current)
	}
}

// A meetingStore is a remote store on which no timeline is listed until two have been asked for.
type meetingStore struct {
	storage.Store
	asked atomic.Int32
	met   chan struct{}
}

func (*meetingStore) IsRemote() bool { return true }

func (s *meetingStore) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	if strings.HasSuffix(dir, ".hoodie/timeline") {
		if s.asked.Add(1) == 2 {
			close(s.met)
		}
		select {
		case <-s.met:
		case <-time.After(time.Minute):
			panic("the timelines are listed one after another") // An error would only be retried.
		}
	}
	return s.Store.List(ctx, dir)
}

func TestRemoteTimelinesAreListedTogether(t *testing.T) {
	dir := t.TempDir()
	testlake.Unpack(t, "life_cow_h12", filepath.Join(dir, "a"))
	testlake.Unpack(t, "life_cow_h12", filepath.Join(dir, "b"))
	root, err := storage.Local(dir)
	require.NoError(t, err)
	l := serveCatalog(t, catalog.Options{Roots: []storage.Store{&meetingStore{Store: root, met: make(chan struct{})}}})
	require.Empty(t, l.rows("FROM a EXCEPT FROM b"))
}

func serveCatalog(t *testing.T, options catalog.Options) *lake {
	tables, err := catalog.New(t.Context(), options)
	require.NoError(t, err)
	l := &lake{t: t}
	l.Planner, err = planner.New(tables, planner.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

type remoteStore struct{ storage.Store }

func (remoteStore) IsRemote() bool { return true }

func TestAnEstimateListsOnlyIfItWouldFail(t *testing.T) {
	dir := testlake.Unpack(t, "evolve_on_write_h12", filepath.Join(t.TempDir(), "trips"))
	commits, err := filepath.Glob(filepath.Join(dir, ".hoodie/timeline/[0-9]*_*commit"))
	require.NoError(t, err)
	root, err := storage.Local(dir)
	require.NoError(t, err)
	store := &testlake.CountingStore{Store: remoteStore{root}}
	l := serveCatalog(t, catalog.Options{Roots: []storage.Store{store}})
	estimate := func(sql string) *arrow.Schema {
		schema, _, err := l.Describe(t.Context(), planner.Request{SQL: sql, Estimate: true})
		require.NoError(t, err)
		return schema
	}
	for _, commit := range commits[1:] {
		require.NoError(t, os.Rename(commit, commit+".held"))
	}
	before := estimate("FROM trips")
	for _, commit := range commits[1:] {
		require.NoError(t, os.Rename(commit+".held", commit))
	}
	store.Take()
	require.Equal(t, before, estimate("FROM trips"))
	listed, _ := store.Take()
	require.Empty(t, listed)

	now, err := table.New(root, table.Options{}).Latest(t.Context())
	require.NoError(t, err)
	added := slices.DeleteFunc(now.Schema().Fields(), func(f arrow.Field) bool { return before.HasField(f.Name) })
	require.NotEmpty(t, added)
	estimate("SELECT " + added[0].Name + " FROM trips")
}
