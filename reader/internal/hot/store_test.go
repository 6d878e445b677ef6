package hot

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/packed"
)

const (
	blockRows  = 5000
	storeBytes = 1 << 20 // It has room for about 80 blocks.
)

// A lake has files of one block each.
type lake struct {
	*Store
	t     *testing.T
	block *packed.Column
}

func newLake(t *testing.T) lake {
	builder := array.NewInt64Builder(memory.DefaultAllocator)
	for n := range int64(blockRows) {
		builder.Append(n)
	}
	block, err := packed.Pack(builder.NewArray())
	require.NoError(t, err)
	return lake{New(storeBytes), t, block}
}

// scan reads some rows of each of a table's files, and returns how many files were hot.
func (l lake) scan(table string, files, rows int) (hits int) {
	l.BeginScan()
	for file := range files {
		if key := (FileKey{Path: fmt.Sprint(table, file)}); l.Find(key).Use(0, 0) != nil {
			hits++
		} else if l.Admit(key.Block(0, 0), blockRows, rows) {
			l.Keep(key, Layout{Groups: []int64{blockRows}, Columns: 1}, 0, 0, l.block)
		}
		require.LessOrEqual(l.t, l.Stats().Bytes, int64(storeBytes))
	}
	return hits
}

func TestABlockIsKeptOnceItsReadsAddUpToItself(t *testing.T) {
	l := newLake(t)
	l.scan("whole", 10, blockRows)
	for range 10 {
		l.scan("part", 10, blockRows/10)
	}
	require.Zero(t, l.Stats())
	l.scan("whole", 10, blockRows)
	l.scan("part", 10, blockRows/10)
	require.Equal(t, 10, l.scan("whole", 10, blockRows))
	require.Equal(t, 10, l.scan("part", 10, blockRows/10))
}

func TestALargeScanEvictsNothingInUse(t *testing.T) {
	l := newLake(t)
	l.scan("dashboard", 20, blockRows)
	l.scan("dashboard", 20, blockRows)
	var hits int
	for range 10 {
		hits = l.scan("large", 200, blockRows)
		require.Equal(t, 20, l.scan("dashboard", 20, blockRows))
	}
	require.Greater(t, hits, 50, "as much as fits stays")
	require.EqualValues(t, 20+hits, l.Stats().Loads, "the rest is never packed")
}

func TestBlocksThatGoUnusedMakeWay(t *testing.T) {
	l := newLake(t)
	l.scan("old", 100, blockRows)
	l.scan("old", 100, blockRows)
	for range readsToEvict {
		l.scan("new", 50, blockRows)
	}
	require.Zero(t, l.Stats().Evictions)
	l.scan("new", 50, blockRows)
	require.Equal(t, 50, l.scan("new", 50, blockRows))
	require.Len(t, l.files, len(l.queue), "a file leaves with its last block")
	for _, e := range l.queue {
		l.evict(e)
	}
	require.Zero(t, l.Stats().Bytes)
	require.Empty(t, l.tables)
}

func TestARefusedBlockIsSeldomTriedAgain(t *testing.T) {
	l := newLake(t)
	l.Refuse(FileKey{Path: "long0"}.Block(0, 0), blockRows)
	for range readsAfterRefusal {
		l.scan("long", 1, blockRows)
	}
	require.Zero(t, l.Stats().Loads)
}

func TestDemandsAreBounded(t *testing.T) {
	l := newLake(t)
	l.scan("endless", 10_000, blockRows)
	require.LessOrEqual(t, len(l.demand.recent)+len(l.demand.older), storeBytes/demandShare/demandBytes)
}
