package table_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatChangesARevision(t *testing.T) {
	remove := func(name string) func(*scripted) {
		return func(s *scripted) { require.NoError(s, os.Remove(s.store.Location(".hoodie/"+name))) }
	}
	add := func(line string) func(*scripted) { return func(s *scripted) { s.instants(line) } }
	for name, c := range map[string]struct {
		change       func(*scripted)
		named, other bool // whether it changes the partition that the commits name, and another
	}{
		"a pending write":  {change: add("003.deltacommit.inflight")},
		"a clean":          {change: add("003.clean")},
		"a commit":         {change: add("003.deltacommit"), named: true},
		"an undone commit": {change: remove("002.deltacommit"), named: true},
		"an archival":      {remove("001.deltacommit"), true, true},
		"a rollback":       {add("003.rollback"), true, true},
		"a new index":      {add("003.indexing"), true, true},
		"a blank commit":   {func(s *scripted) { s.write(".hoodie/0015.deltacommit", "") }, true, true},
	} {
		s := script(t, "6")
		s.instants("001.deltacommit", "002.deltacommit")
		before := s.latest()
		c.change(s)
		after := s.latest()
		assert.Equal(t, c.named, before.Revision("p") != after.Revision("p"), name)
		assert.Equal(t, c.other, before.Revision("q") != after.Revision("q"), name)
	}
}

func TestAnEarlierStateHasItsOwnLineage(t *testing.T) {
	s := script(t, "6")
	s.instants("001.deltacommit", "002.deltacommit")
	latest := s.latest()
	earlier, err := latest.Timeline().AsOf(t.Context(), "001")
	require.NoError(t, err)
	assert.NotEqual(t, latest.Lineage(), earlier.Lineage())
}

func TestCommitsSinceAMark(t *testing.T) {
	s := script(t, "6")
	s.instants("001.deltacommit", "003.deltacommit")
	first := s.latest()
	s.instants("004.deltacommit")
	added, follows := s.latest().CommitsSince(first.Mark())
	require.True(t, follows)
	assert.Equal(t, s.latest().Timeline().Commits()[2:], added)

	_, follows = first.CommitsSince(s.latest().Mark())
	assert.False(t, follows, "the mark is later")
	s.instants("002.deltacommit")
	_, follows = s.latest().CommitsSince(first.Mark())
	assert.False(t, follows, "a slow writer has committed in between")
}
