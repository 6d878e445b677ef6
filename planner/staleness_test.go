package planner_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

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
		tables, err := catalog.New(t.Context(), catalog.Options{Tables: map[catalog.Name]catalog.Settings{
			{Schema: catalog.DefaultSchema, Table: "trips"}: {Store: store, Table: table.Options{MaxStaleness: time.Hour}},
		}})
		require.NoError(t, err)
		l := &lake{t: t}
		l.Planner, err = planner.New(tables, planner.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { l.Close() })

		const files = "SELECT DISTINCT _hoodie_file_name FROM trips ORDER BY 1"
		require.NoError(t, os.Rename(newest, dir+"/held"))
		before := l.rows(files)
		require.NoError(t, os.Rename(dir+"/held", newest))
		require.Equal(t, before, l.rows(files))
		l.rows(current)
		require.NotEqual(t, before, l.rows(files), current)
	}
}
