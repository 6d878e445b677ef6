package fileindex_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
	"hudiflight/table"
)

// A cached key or value that pointed to a timeline would keep its commits in memory, uncharged.
func TestTheCacheKeepsNoTimeline(t *testing.T) {
	for _, name := range testlake.Cases(t, "*") {
		if needs := needsOf(t, name); len(needs) > 0 {
			t.Run(name, func(t *testing.T) {
				l := open(t, name, fileindex.Options{})
				snapshot := l.latest()
				_, err := readAll(t, snapshot, false)
				require.NoError(t, err)
				found := map[string][]table.Slice{}
				for sql := range needs {
					found[sql] = l.find(sql)
				}
				timeline := weak.Make(snapshot.Timeline())
				runtime.GC()
				require.Nil(t, timeline.Value())

				l.store.Take()
				for sql := range needs {
					assert.Equal(t, found[sql], l.find(sql))
				}
				listed, opened := l.store.Take()
				assert.Len(t, listed, len(needs), "each query lists the timeline, and nothing else")
				assert.Empty(t, opened)
			})
		}
	}
}
