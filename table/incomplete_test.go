package table_test

import (
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/table"
)

// age makes a file of the timeline look as if it was last written some time ago.
func (s *scripted) age(name string, age time.Duration) {
	s.Helper()
	require.NoError(s, os.Chtimes(s.store.Location(path.Join(s.dir, name)), time.Time{}, time.Now().Add(-age)))
}

func TestTheNewestCommitCountsOnceItsFileIsWhole(t *testing.T) {
	for name, pattern := range map[string]string{"life_cow_h015": ".hoodie/2*.commit", "life_cow_h12": ".hoodie/timeline/2*commit"} {
		store := testlake.Store(t, name)
		files, err := filepath.Glob(store.Location(pattern))
		require.NoError(t, err)
		newest, lake := files[len(files)-1], table.New(store, table.Options{})
		whole, err := os.ReadFile(newest)
		require.NoError(t, err)
		modified := time.Now()
		commitsWith := func(content []byte) int {
			require.NoError(t, os.WriteFile(newest, content, 0o644))
			require.NoError(t, os.Chtimes(newest, modified, modified))
			snapshot, err := lake.Latest(t.Context())
			require.NoError(t, err, "%d bytes", len(content))
			return len(snapshot.Timeline().Commits())
		}
		sizes := []int{0, 1, 4, 5, len(whole) / 2, len(whole) - 17, len(whole) - 16, len(whole) - 1}
		before := commitsWith(nil)
		for _, size := range sizes {
			require.Equal(t, before, commitsWith(whole[:size]), "%s cut to %d bytes", name, size)
		}
		// A file that was given its length first looks the same in a listing once it is filled.
		require.Equal(t, before, commitsWith(make([]byte, len(whole))))
		require.Equal(t, before+1, commitsWith(whole))
	}
}

func TestATruncatedCommitThatStaysSoIsAnErrorThatNamesIt(t *testing.T) {
	for name, content := range map[string]string{"10_11.commit": `{"partitionToWriteStats": {`, "10_11.deltacommit": "Obj\x01\x02", "10_11.replacecommit": ""} {
		s := script(t, "9")
		s.write(s.dir+"/"+name, content)
		require.False(t, s.latest().Sees("10"))
		s.age(name, time.Hour)
		_, err := s.Timeline(t.Context())
		require.ErrorIs(t, err, table.ErrCorrupt)
		require.ErrorContains(t, err, name)
	}
}

func TestABlankCommitThatStaysSoCounts(t *testing.T) {
	s := script(t, "6")
	s.instants("10.commit")
	s.write(s.dir+"/20.commit", "")
	require.False(t, s.latest().Sees("20"))
	s.age("20.commit", time.Hour)
	require.True(t, s.latest().Sees("20"))
}

func TestLaterCommitsNeverHideAnIncompleteOne(t *testing.T) {
	s := script(t, "9")
	s.instants("10_11.commit", "30_31.commit")
	s.write(s.dir+"/20_21.commit", "")
	require.True(t, s.latest().Sees("20"), "its files are found by listing")

	for name, content := range map[string]string{"20_21.commit": "{", "20_21.replacecommit": ""} {
		s := script(t, "9")
		s.instants("10_11.commit", "30_31.commit")
		s.write(s.dir+"/"+name, content)
		timeline, err := s.Timeline(t.Context())
		require.NoError(t, err)
		_, err = timeline.Latest(t.Context())
		require.ErrorContains(t, err, name+" is blank or half written")
		_, err = timeline.AtCheckpoint(t.Context(), "11")
		require.NoError(t, err)
	}
}

func TestAnIncompleteCleanIsReadFromItsPlan(t *testing.T) {
	store := testlake.Store(t, "cleaned_h12")
	floor := func() string {
		timeline, err := table.New(store, table.Options{}).Timeline(t.Context())
		require.NoError(t, err)
		floor, err := timeline.CleanedBefore(t.Context())
		require.NoError(t, err)
		return floor
	}
	want := floor()
	cleans, err := filepath.Glob(store.Location(".hoodie/timeline/2*.clean"))
	require.NoError(t, err)
	for _, size := range []int64{100, 0} {
		require.NoError(t, os.Truncate(cleans[len(cleans)-1], size))
		require.Equal(t, want, floor())
	}
}
