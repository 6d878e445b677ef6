package table_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

func nativeSlice(t *testing.T, s *scripted, names ...string) table.Slice {
	var listed []storage.Entry
	for _, name := range names {
		listed = append(listed, storage.Entry{Name: name, Size: 1})
	}
	found, err := s.latest().Slices(t.Context(), "p", listed)
	require.NoError(t, err)
	require.Len(t, found, 1)
	return found[0]
}

func TestNativeLogsApplyInHudisOrder(t *testing.T) {
	s := script(t, "10")
	s.instants("10_11.deltacommit +a_0-1-0_10.parquet", "20_21.deltacommit", "30_31.deltacommit +a_0-1-0_30_1.cdc.parquet", "40.deltacommit.inflight")
	want := []string{
		".a_20.log.1_0-1-0", "a_0-1-0_30_2.log.parquet", "a_0-1-0_30_2.deletes.parquet", "a_0-1-0_30_10.log.parquet", "a_0-1-0_30_10.deletes.parquet",
	}
	slice := nativeSlice(t, s, append(want, "a_0-1-0_40_1.log.parquet", "a_0-1-0_30_1.cdc.parquet")...)
	var logs []string
	for _, log := range slice.Logs {
		logs = append(logs, path.Base(log.Path))
	}
	require.Equal(t, "p/a_0-1-0_10.parquet", slice.Base.Path)
	require.Equal(t, want, logs)
}

func TestNativeLogsThatCannotBeReadAreRefusedByName(t *testing.T) {
	base := testlake.Store(t, "version10_upgraded_made")
	bases, err := filepath.Glob(base.Location("*/*[0-9].parquet"))
	require.NoError(t, err)
	headless, err := os.ReadFile(bases[0])
	require.NoError(t, err)
	for name, refusal := range map[string]struct{ content, cause string }{
		"a_0-1-0_10_1.log.orc":         {"ORC", "native logs in orc are not supported"},
		"a_0-1-0_10_1.deletes.parquet": {"PAR1 cut short", "is damaged"},
		"a_0-1-0_10_1.log.parquet":     {string(headless), "no log header"},
	} {
		s := script(t, "10")
		s.instants("10_11.deltacommit +" + name)
		s.write("p/"+name, refusal.content)
		_, err := s.latest().LogBlocks(t.Context(), nativeSlice(t, s))
		require.ErrorContains(t, err, "p/"+name)
		require.ErrorContains(t, err, refusal.cause)
	}
}

func TestALostLogOfDeletesIsNoticed(t *testing.T) {
	store := testlake.Store(t, "version10_log_compaction_made")
	lost, err := filepath.Glob(store.Location("*/*.deletes.parquet"))
	require.NoError(t, err)
	require.FileExists(t, strings.Replace(lost[1], ".deletes.", ".log.", 1)) // The commit's write names that one.
	require.NoError(t, os.Remove(lost[1]))
	latest, err := table.New(store, table.Options{}).Latest(t.Context())
	require.NoError(t, err)
	found, err := latest.Slices(t.Context(), filepath.Base(filepath.Dir(lost[1])), nil)
	require.NoError(t, err)
	_, err = latest.LogBlocks(t.Context(), found[0])
	require.ErrorContains(t, err, ".deletes.parquet is missing")
}

func TestWhatVersion10LeavesUnsettledIsRefusedByName(t *testing.T) {
	for property, cause := range map[string]string{
		"hoodie.table.storage.layout=b_tree":       "hoodie.table.storage.layout b_tree",
		"hoodie.meta.fields.mode=SEQNO_ONLY":       "hoodie.meta.fields.mode SEQNO_ONLY",
		"hoodie.meta.fields.mode=commit_time_only": "only for copy-on-write",
		"hoodie.table.base.file.format=VORTEX":     "VORTEX",
	} {
		_, err := script(t, "10", property).Latest(t.Context())
		require.ErrorIs(t, err, table.ErrUnsupported)
		require.ErrorContains(t, err, cause)
	}
	_, err := script(t, "10", "hoodie.table.storage.layout=lsm_tree").latest().MergeRules()
	require.ErrorContains(t, err, "logs cannot be merged in the hoodie.table.storage.layout lsm_tree")
}

func TestTheMetaFieldsModeOverridesTheOlderProperty(t *testing.T) {
	require.True(t, script(t, "10", noMetaFields, "hoodie.meta.fields.mode=ALL").latest().Config().MetaFields)
	require.False(t, script(t, "10", "hoodie.populate.meta.fields=true", "hoodie.meta.fields.mode=NONE").latest().Config().HasCommitTimes())
	latest, err := table.New(testlake.Store(t, "version10_commit_times_made"), table.Options{}).Latest(t.Context())
	require.NoError(t, err)
	require.Equal(t, [][2]string{{table.CommitTimeColumn, "string"}, {"id", "int"}}, testlake.Columns(latest.Schema())[:2])
}
