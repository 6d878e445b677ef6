package table_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/table"
)

func (s *scripted) recentCommits() int {
	s.Helper()
	timeline, err := s.RecentTimeline(s.Context())
	require.NoError(s, err)
	return len(timeline.Commits())
}

func TestARecentTimelineIsCurrentByDefault(t *testing.T) {
	s := script(t, "6")
	s.instants("001.deltacommit")
	require.Equal(t, 1, s.recentCommits())
	s.instants("002.deltacommit")
	require.Equal(t, 2, s.recentCommits())
}

func TestARecentTimelineLagsNoMoreThanMaxStaleness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script(t, "6")
		s.Table = table.New(s.store, table.Options{MaxStaleness: 10 * time.Second})
		s.instants("001.deltacommit")
		require.Equal(t, 1, s.recentCommits())

		s.instants("002.deltacommit")
		s.store.Take()
		runtime.GC() // The table holds no timeline, and has to build it again.
		time.Sleep(9 * time.Second)
		require.Equal(t, 1, s.recentCommits())
		listed, opened := s.store.Take()
		require.Empty(t, append(listed, opened...))
		time.Sleep(time.Second)
		require.Equal(t, 2, s.recentCommits())

		s.instants("003.deltacommit")
		require.Len(t, s.latest().Timeline().Commits(), 3, "the current timeline is always listed")
		require.Equal(t, 3, s.recentCommits(), "what has been seen stays visible")
	})
}
