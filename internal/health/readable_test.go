package health_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/internal/health"
	"hudiflight/internal/testlake"
)

func TestDamageToAnyLiveFileIsAWarning(t *testing.T) {
	for _, name := range []string{"life_cow_h12", "life_mor_h015", "life_mor_h12", "log_only_h015", "base_mixed_h12"} {
		dir := testlake.Unpack(t, name, t.TempDir())
		index, snapshot := latest(t, dir)
		live, err := index.Locate(snapshot, fileindex.Query{}).All(t.Context())
		require.NoError(t, err)
		for _, slice := range live {
			for _, file := range slice.Files() {
				requireWarning := func(deep bool) {
					finding := findings(t, dir, health.Options{Deep: deep})["data_files"]
					require.Equal(t, health.Warn, finding.Status, "%s %s", name, file.Path)
					require.Contains(t, finding.Found, file.Path)
				}
				location := filepath.Join(dir, file.Path)
				whole, err := os.ReadFile(location)
				require.NoError(t, err)
				require.NoError(t, os.Truncate(location, int64(len(whole)-1)))
				requireWarning(false)
				require.NoError(t, os.Remove(location))
				requireWarning(false)
				require.NoError(t, os.WriteFile(location, make([]byte, len(whole)), 0o644))
				require.Equal(t, health.OK, findings(t, dir, health.Options{})["data_files"].Status, "it has its size, and is not opened")
				requireWarning(true)
				require.NoError(t, os.WriteFile(location, whole, 0o644))
			}
		}
	}
}

func TestAnUnusableIndexIsAWarning(t *testing.T) {
	for index, deep := range map[string]bool{"files": false, "record_index": true} {
		dir := testlake.Unpack(t, "record_index_h12", t.TempDir())
		files, err := filepath.Glob(filepath.Join(dir, ".hoodie/metadata", index, "*"))
		require.NoError(t, err)
		for _, file := range files {
			require.NoError(t, os.Truncate(file, 10))
		}
		require.Contains(t, findings(t, dir, health.Options{Deep: deep})["metadata_table"].Found, index+" is unusable")
		require.NoError(t, os.RemoveAll(filepath.Dir(files[0])))
		require.Contains(t, findings(t, dir, health.Options{})["metadata_table"].Found, index+" is unusable")
	}
}

func TestSoundTablesPassADeepCheck(t *testing.T) {
	for name := range strings.FieldsSeq(`crashed_write_mor_h015 torn_append_h015 rolled_back_h015 pending_compaction_h12 log_compaction_h12
		partial_merge_into_h12 evolve_on_read_mor_h12 base_hfile_h12 record_index_bucketed_h12 secondary_index_h12 expression_index_h11 column_stats_h015`) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := findings(t, testlake.Unpack(t, name, t.TempDir()), health.Options{Deep: true})
			for _, rule := range []string{"data_files", "metadata_table"} {
				require.Equal(t, health.OK, all[rule].Status, all[rule].Found)
			}
		})
	}
}

func TestWhatQueriesHaveCachedHidesNoDamage(t *testing.T) {
	dir := testlake.Unpack(t, "log_only_h12", t.TempDir())
	index, snapshot := latest(t, dir)
	live, err := index.Locate(snapshot, fileindex.Query{}).All(t.Context())
	require.NoError(t, err)
	_, err = snapshot.LogBlocks(t.Context(), live[0])
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(dir, live[0].Logs[0].Path)))
	all, err := health.Check(t.Context(), index, snapshot, health.Options{})
	require.NoError(t, err)
	require.Contains(t, all[len(all)-1].Found, live[0].Logs[0].Path+" is missing")
}
