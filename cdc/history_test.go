package cdc_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/storage"
	"hudiflight/table"
)

func (f *fixture) changesWithRunsOf(commits int, start string, options cdc.Options) ([]row, error) {
	changes, err := f.pin(start, "", options)
	require.NoError(f, err)
	changes.SetShortestRun(commits)
	return f.read(changes)
}

func TestHistoriesAgreeWithComparingEachCommit(t *testing.T) {
	eachReadable(t, "*", func(f *fixture, checkpoints []string) {
		if !f.timeline().Config().MergeOnRead || len(checkpoints) == 0 {
			return
		}
		f.table = table.New(f.table.Store(), table.Options{MergeSpace: table.NewMergeSpace(4<<20, f.TempDir())})
		for start, options := range map[string]cdc.Options{cdc.Earliest: {}, checkpoints[len(checkpoints)/2]: {JSON: true, Columns: []string{"op", "after"}}} {
			want, err := f.changesWithRunsOf(math.MaxInt, start, options)
			require.NoError(f, err)
			got, err := f.changesWithRunsOf(1, start, options)
			require.NoError(f, err)
			require.ElementsMatch(f, want, got)
			if start == cdc.Earliest {
				requireOrdered(f.T, got)
			}
		}
	})
}

// neverCompacted returns a table of one file group that has only logs. Commit i inserts the row i, updates
// the row 0, and deletes the row i-2 if i is a multiple of 3.
func neverCompacted(t *testing.T, commits int, space *table.MergeSpace) *fixture {
	const schema = `{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"}, {"name": "ts", "type": "long"}]}`
	f := open(t, "life_mor_h015")
	require.NoError(t, os.RemoveAll(f.dir))
	put := func(name string, content []byte) {
		require.NoError(t, os.MkdirAll(filepath.Join(f.dir, ".hoodie"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, name), content, 0o644))
	}
	put(".hoodie_partition_metadata", nil)
	put(".hoodie/hoodie.properties", []byte("hoodie.table.name=t\nhoodie.table.version=6\nhoodie.table.type=MERGE_ON_READ\nhoodie.populate.meta.fields=false\n"+
		"hoodie.table.recordkey.fields=id\nhoodie.table.precombine.field=ts\nhoodie.table.keygenerator.class=org.apache.hudi.keygen.SimpleKeyGenerator\n"))
	for i := range commits {
		header := logtest.Header{logtest.Instant: instantOf(i), logtest.Schema: schema}
		log := logtest.Block(logtest.Avro, header, logtest.Records(logtest.Datum(i, i), logtest.Datum(0, i)))
		if i > 0 && i%3 == 0 {
			log = append(log, logtest.Block(logtest.Delete, header, logtest.Deletions(logtest.Deletion{Key: fmt.Sprint(i - 2)}))...)
		}
		put(logOf(i), log)
		put(".hoodie/"+instantOf(i)+".deltacommit", fmt.Appendf(nil,
			`{"operationType": "UPSERT", "partitionToWriteStats": {"": [{"fileId": "g", "path": %q, "totalWriteBytes": %d}]}, "extraMetadata": {"schema": %q}}`, logOf(i), len(log), schema))
	}
	store, err := storage.Local(f.dir)
	require.NoError(t, err)
	f.table, f.index = table.New(store, table.Options{MergeSpace: space}), fileindex.New(fileindex.Options{})
	return f
}

func instantOf(commit int) string { return fmt.Sprintf("2025010100000%04d", commit) }
func logOf(commit int) string     { return fmt.Sprintf(".g_%s.log.%d_0-0-0", instantOf(0), commit+1) }

func TestALongRunIsReadRightInAnyMemory(t *testing.T) {
	const commits = 100
	want, err := neverCompacted(t, commits, nil).changesWithRunsOf(math.MaxInt, cdc.Earliest, cdc.Options{})
	require.NoError(t, err)
	require.Len(t, want, 2*commits-1+(commits-1)/3)
	for _, bytes := range []int64{1 << 20, 40_000, 1} {
		space := table.NewMergeSpace(bytes, t.TempDir())
		got := neverCompacted(t, commits, space).mustChanges(cdc.Earliest, "")
		requireOrdered(t, got)
		require.Equal(t, changeBag(want), changeBag(got))
	}
}

func TestCostGrowsWithTheCommitsToOneLog(t *testing.T) {
	allocations := func(commits int) float64 {
		f := neverCompacted(t, commits, nil)
		return testing.AllocsPerRun(1, func() {
			changes, err := f.pin(cdc.Earliest, "", cdc.Options{})
			require.NoError(t, err)
			for _, err := range changes.Read(t.Context()) {
				require.NoError(t, err)
			}
		})
	}
	require.Less(t, allocations(400), 15*allocations(40))
}

func TestCommitsBeforeADamagedLogAreDelivered(t *testing.T) {
	f := neverCompacted(t, 20, nil)
	require.NoError(t, os.Truncate(filepath.Join(f.dir, logOf(19)), 0))
	changes, err := f.pin(cdc.Earliest, "", cdc.Options{})
	require.NoError(t, err)
	var last any
	for batch, failure := range changes.Read(t.Context()) {
		if err = failure; err == nil {
			last = f.rowsOf(batch)[0]["instant"]
		}
	}
	require.ErrorIs(t, err, table.ErrCorrupt)
	require.Equal(t, instantOf(18), last)
}
