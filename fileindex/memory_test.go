package fileindex_test

import (
	"fmt"
	"runtime"
	"strings"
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

const partitions = 1000

// withPartitions returns a table without indexes whose one commit wrote a file to each of many
// partitions. A further partition, which no commit names, lies inside the first.
func withPartitions(t *testing.T, cacheBytes int64) *lake {
	l := open(t, "life_cow_h015", fileindex.Options{NoIndexes: true})
	l.remove("*/.hoodie_partition_metadata")
	l.remove("*/*.parquet")
	archiveWrites(l)
	add := func(partition, name string) string {
		l.write(partition+"/.hoodie_partition_metadata", "")
		l.write(partition+"/"+name, "x")
		return fmt.Sprintf(`%q: [{"path": "%s/%s", "totalWriteBytes": 1}]`, partition, partition, name)
	}
	writes := make([]string, partitions)
	for i := range writes {
		writes[i] = add(fmt.Sprint("part", i), "a-0_0-0-0_20990101000000000.parquet")
	}
	add("part0/inner", "b-0_0-0-0_20200101000000000.parquet")
	l.write(".hoodie/20990101000000000.commit", `{"partitionToWriteStats": {`+strings.Join(writes, ",")+"}}")
	l.table = table.New(l.store, table.Options{Cache: table.NewCache(cacheBytes)})
	return l
}

// partitionsListed finds every slice, and returns how many partitions had to be listed for that.
func (l *lake) partitionsListed() (count int) {
	l.store.Take()
	require.Len(l, l.find(""), partitions+1)
	listed, _ := l.store.Take()
	for _, dir := range listed {
		if strings.HasPrefix(dir, "part") {
			count++
		}
	}
	return count
}

func TestAPartitionIsListedOnceAndTakesLittleOfTheCache(t *testing.T) {
	l := withPartitions(t, 1<<30)
	assert.Equal(t, partitions+1, l.partitionsListed())
	assert.Zero(t, l.partitionsListed())
	assert.Less(t, l.table.Options().Cache.Stats().Bytes/partitions, int64(1600), "a partition has an entry, and a place in the listing of the whole table")
}

func TestListingMoreThanTheCacheHoldsReusesAPart(t *testing.T) {
	l := withPartitions(t, 900*partitions)
	l.partitionsListed()
	for range 3 {
		listed := l.partitionsListed()
		assert.Positive(t, listed)
		assert.Less(t, listed, partitions*6/10)
	}
}
