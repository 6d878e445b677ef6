package table_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestEachCallSeesTheCommitsCompleteAtThatMoment(t *testing.T) {
	s := script(t, "9")
	assert.Empty(t, s.latest().Timeline().Commits())
	s.instants("10_11.commit", "20.commit.inflight")
	before := s.latest()
	assert.Same(t, before, s.latest())

	s.instants("20_21.commit")
	assert.True(t, s.latest().Sees("20"))
	assert.False(t, before.Sees("20"))
	assert.NotEqual(t, before.ID(), s.latest().ID())

	require.NoError(t, os.RemoveAll(s.store.Location(".hoodie")))
	_, err := s.Timeline(t.Context())
	assert.ErrorIs(t, err, table.ErrNotFound)
}

func TestPropertiesAreReadAgainWithAnInstantOrAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script(t, "9")
		s.instants("10_11.commit")
		s.latest()
		s.write(".hoodie/hoodie.properties", "hoodie.table.version=9\nedit=1")
		s.instants("20.indexing.requested")
		assert.Equal(t, "1", s.latest().Config().Get("edit"))

		s.write(".hoodie/hoodie.properties", "hoodie.table.version=9\nedit=2")
		time.Sleep(time.Minute)
		assert.Equal(t, "2", s.latest().Config().Get("edit"))
	})
}

func TestAnUpgradeMovesTheTimeline(t *testing.T) {
	s := script(t, "6")
	s.instants("10.commit")
	s.latest()
	s.write(".hoodie/hoodie.properties", "hoodie.table.version=8")
	s.dir = ".hoodie/timeline"
	s.instants("10_11.commit", "20_21.commit")
	assert.Len(t, s.latest().Timeline().Commits(), 2)
}

// archive gives a table a history of commits, each requested at 100000 plus an even number.
func (s *scripted) archive(commits int) {
	var rows []string
	for i := range commits {
		rows = append(rows, fmt.Sprintf(`{"instantTime": "%d", "completionTime": "%d", "action": "deltacommit"}`, 100000+2*i, 100001+2*i))
	}
	text := arrow.BinaryTypes.String
	schema := arrow.NewSchema([]arrow.Field{{Name: "instantTime", Type: text}, {Name: "completionTime", Type: text}, {Name: "action", Type: text}}, nil)
	history, err := array.TableFromJSON(memory.NewGoAllocator(), schema, []string{"[" + strings.Join(rows, ",") + "]"})
	require.NoError(s, err)
	var file bytes.Buffer
	require.NoError(s, pqarrow.WriteTable(history, &file, 4096, nil, pqarrow.DefaultWriterProps()))
	s.write(s.dir+"/history/all.parquet", file.String())
	s.write(s.dir+"/history/manifest_1", `{"files": [{"fileName": "all.parquet"}]}`)
	s.write(s.dir+"/history/_version_", "1\n")
}

func TestAWarmSnapshotCostsOneListingHoweverLongTheHistory(t *testing.T) {
	for _, archived := range []int{2, 10_000} {
		s := script(t, "9")
		s.archive(archived)
		s.instants("200000_200001.deltacommit")
		// Only the history can tell that the log went into the base file.
		files := []storage.Entry{{Name: ".a_100000.log.1_0"}, {Name: "a_0_100002.parquet"}}
		for range 2 {
			s.store.Take()
			found, err := s.latest().Slices(t.Context(), "p", files)
			require.NoError(t, err)
			require.Empty(t, found[0].Logs)
		}
		listed, opened := s.store.Take()
		assert.Equal(t, []string{s.dir}, listed)
		assert.Empty(t, opened)

		s.instants("200002_200003.deltacommit")
		history, err := s.latest().Timeline().History(t.Context())
		require.NoError(t, err)
		assert.Len(t, history, archived+2)
		_, opened = s.store.Take()
		assert.NotContains(t, opened, s.dir+"/history/all.parquet", "a new commit made the history be read again")
	}
}

func TestArchivedCommitsCanBeRead(t *testing.T) {
	for _, name := range testlake.Cases(t, "archived_*") {
		timeline, err := table.New(testlake.Store(t, name), table.Options{}).Timeline(t.Context())
		require.NoError(t, err)
		history, err := timeline.History(t.Context())
		require.NoError(t, err)
		require.Less(t, history[0].Requested, timeline.Instants()[0].Requested)
		first, err := timeline.Commit(t.Context(), history[0])
		require.NoError(t, err)
		assert.NotEmpty(t, first.Writes, name)
	}
}

func TestHistoryIsWholeOrAnError(t *testing.T) {
	store := testlake.Store(t, "archived_h12")
	history := func() ([]table.Instant, error) {
		timeline, err := table.New(store, table.Options{}).Timeline(t.Context())
		require.NoError(t, err)
		return timeline.History(t.Context())
	}
	want, err := history()
	require.NoError(t, err)

	require.NoError(t, os.Remove(store.Location(".hoodie/timeline/history/_version_")))
	got, err := history()
	require.NoError(t, err)
	require.Equal(t, want, got, "as between the archiver's two steps")

	require.NoError(t, os.Truncate(store.Location(".hoodie/timeline/history/manifest_7"), 0))
	_, err = history()
	require.ErrorContains(t, err, "manifest_7")
}

func TestParseTime(t *testing.T) {
	timeline, err := table.New(script(t, "9").store, table.Options{Zone: time.FixedZone("", 9*3600)}).Timeline(t.Context())
	require.NoError(t, err)
	for text, want := range map[string]string{
		"20250131":                     "20250131000000000",
		" 20250131235959 ":             "20250131235959000",
		"2025-01-31":                   "20250131090000000",
		"2025/1/31 1:02":               "20250131100200000",
		"2025-01-31t01:02:03.45+09:00": "20250131010203450",
		"9999-12-31 23:59:59":          "99991231235959999",
		"20251331":                     "",
		"01/02/2025":                   "",
	} {
		got, err := timeline.ParseTime(text)
		if assert.Equal(t, want, got, text); want == "" {
			assert.ErrorIs(t, err, table.ErrInvalid, text)
		}
	}
}
