package table_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/table"
)

// smallCache has room for a table's properties and schema, but not for a commit of manyFiles.
const smallCache, manyFiles = 64 << 10, 1000

// commit adds the nth commit of a table of version 6, which writes some files.
func (s *scripted) commit(n, files int) {
	requested := fmt.Sprintf("202501010000%02d000", n)
	words := []string{requested + ".commit"}
	for i := range files {
		words = append(words, fmt.Sprintf("+%036d-0_0-0-0_%s.parquet", i, requested))
	}
	s.instants(strings.Join(words, " "))
}

// withCache returns a table of two large commits.
func withCache(t *testing.T, bytes int64) *scripted {
	s := script(t, "6")
	s.Table = table.New(s.store, table.Options{Cache: table.NewCache(bytes)})
	s.commit(1, manyFiles)
	s.commit(2, manyFiles)
	return s
}

// opened returns the files that were opened since the last call.
func (s *scripted) opened() []string {
	_, opened := s.store.Take()
	return opened
}

func TestOnlyTheCacheAndCallersHoldCommits(t *testing.T) {
	s := withCache(t, smallCache)
	id, commit := s.latest().ID(), weak.Make(s.latest().Timeline().Commits()[0])
	runtime.GC()
	require.Nil(t, commit.Value())

	held := s.latest()
	assert.Equal(t, id, held.ID(), "what is cached under the ID would be lost")
	assert.Len(t, held.Timeline().Commits()[0].Writes["p"], manyFiles)

	s.opened()
	runtime.GC()
	assert.Same(t, held, s.latest())
	s.commit(3, 1)
	assert.Same(t, held.Timeline().Commits()[0], s.latest().Timeline().Commits()[0])
	assert.Equal(t, []string{".hoodie/hoodie.properties", ".hoodie/20250101000003000.commit"}, s.opened())
}

func TestATimelineIsBuiltAgainFromTheCache(t *testing.T) {
	s := script(t, "9")
	s.archive(2)
	s.instants("200000_200001.deltacommit")
	for range 2 {
		s.store.Take()
		timeline := s.latest().Timeline()
		history, err := timeline.History(t.Context())
		require.NoError(t, err)
		require.Len(t, history, 3)
		collected := weak.Make(timeline)
		runtime.GC()
		require.Nil(t, collected.Value())
	}
	listed, opened := s.store.Take()
	assert.Equal(t, []string{s.dir}, append(listed, opened...))
}

func TestAChangeIsNoticedAfterTheTimelineIsGone(t *testing.T) {
	s := withCache(t, smallCache)
	before := s.latest().ID()
	runtime.GC()
	s.commit(2, 1)
	assert.NotEqual(t, before, s.latest().ID())
	assert.Len(t, s.latest().Timeline().Commits()[1].Writes["p"], 1)
}

func TestCommitsAreChargedTheirTrueSize(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The first leaves what pools hold.
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	s := withCache(t, 1<<30)
	s.commit(3, 20*manyFiles)
	before := heap()
	s.latest()
	assert.InEpsilon(t, heap()-before, s.Options().Cache.Stats().Bytes, 0.1)
}

func TestDescribingAnUnchangedTableReadsNoCommit(t *testing.T) {
	s := withCache(t, smallCache)
	describe := func() *table.Description {
		runtime.GC()
		description, err := s.Describe(t.Context())
		require.NoError(t, err)
		return description
	}
	require.True(t, describe().Schema.HasField("ts"))
	s.opened()
	describe()
	assert.Empty(t, s.opened())

	s.write(".hoodie/20250101000003000.commit", `{"operationType": "UPSERT", "extraMetadata": {"schema": `+
		fmt.Sprintf("%q}}", strings.Replace(scriptedSchema, `"ts"`, `"renamed"`, 1)))
	assert.True(t, describe().Schema.HasField("renamed"))
}

func TestLastWriteReadsEachCommitOnce(t *testing.T) {
	s := withCache(t, smallCache)
	lastSecond := func() int {
		moment, err := s.LastWrite(t.Context())
		require.NoError(t, err)
		return int(moment.Sub(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds())
	}
	assert.Equal(t, 2, lastSecond())
	s.opened()
	assert.Equal(t, 2, lastSecond())
	assert.Empty(t, s.opened())

	s.commit(3, manyFiles)
	assert.Equal(t, 3, lastSecond())
	assert.Equal(t, []string{".hoodie/hoodie.properties", ".hoodie/20250101000003000.commit"}, s.opened())

	s.write(".hoodie/20250101000004000.commit", `{"half`)
	assert.Equal(t, 3, lastSecond(), "a commit that is being written does not count")

	s.write(".hoodie/20250101000001000.commit", `{"damaged`)
	long := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(s.store.Location(".hoodie/20250101000001000.commit"), long, long))
	_, err := s.LastWrite(t.Context())
	assert.ErrorIs(t, err, table.ErrCorrupt)
}
