package fileindex_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/table"
)

func TestDamageToAnyOneIndexFileChangesNoAnswer(t *testing.T) {
	for _, name := range []string{
		"column_stats_h015", "partition_stats_h12", "record_index_h015", "record_index_bucketed_h12", "record_index_partitioned_h11",
		"secondary_index_h10", "secondary_index_h12", "expression_index_h11", "expression_bloom_h12", "key_bloom_h12",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := open(t, name, fileindex.Options{})
			all, err := readAll(t, l.latest(), false)
			require.NoError(t, err)
			filters := []filter.Expr{nil}
			for sql := range needsOf(t, name) {
				filters = append(filters, where(t, l.latest().Schema(), sql))
			}
			noticed := 0
			check := func() {
				l.restart()
				for _, e := range filters {
					found, err := l.index.Locate(l.latest(), fileindex.Query{Filter: e}).All(t.Context())
					require.NoError(t, err)
					all.requireSameRows(t, e, found)
				}
				noticed += min(l.log.Len(), 1)
			}
			for i, file := range indexFiles(l) {
				data, err := os.ReadFile(file)
				require.NoError(t, err)
				t.Log(file)
				require.NoError(t, os.Truncate(file, int64(len(data)*(i%3)/3)))
				check()
				require.NoError(t, os.Remove(file))
				check()
				require.NoError(t, os.WriteFile(file, data, 0o644))
			}
			assert.Positive(t, noticed)
		})
	}
}

func indexFiles(l *lake) (files []string) {
	require.NoError(l, filepath.WalkDir(l.store.Location(".hoodie"), func(file string, entry fs.DirEntry, err error) error {
		unread := slices.Contains([]string{".crc", ".requested", ".inflight"}, filepath.Ext(file))
		if err == nil && !entry.IsDir() && !unread && (strings.Contains(file, "metadata") || strings.Contains(file, ".index_defs")) {
			files = append(files, file)
		}
		return err
	}))
	return files
}

func TestReasonsReachTheStepsAndTheLog(t *testing.T) {
	const properties = ".hoodie/hoodie.properties"
	for _, c := range []struct {
		name, sql, index, reason string
		change                   func(*lake)
	}{
		{"stale_metadata_h12", "fare > 50", "column_stats", "lacks commit", func(*lake) {}},
		{"record_index_h12", "id = 5", "record_index", "record_index is missing", func(l *lake) { l.remove(".hoodie/metadata/record_index") }},
		{"record_index_h12", "id = 5", "files", "metadata is missing", func(l *lake) { l.remove(".hoodie/metadata") }},
		{"record_index_h12", "id = 5", "record_index", "still being built", func(l *lake) {
			l.edit(properties, "files,record_index", "files")
			l.edit(properties, "inflight=", "inflight=record_index")
		}},
		{"record_index_h015", "id = 5", "record_index", "stale", func(l *lake) {
			commits := l.glob(".hoodie/*.deltacommit")
			l.edit(".hoodie/metadata/.hoodie/"+filepath.Base(commits[3]), `"record_index" :`, `"other" :`)
		}},
		{"secondary_index_h12", "rider = 'r1'", "secondary_index_by_rider", "index.json is missing", func(l *lake) { l.remove(".hoodie/.index_defs") }},
		{"secondary_index_h12", "rider = 'r1'", "secondary_index_by_rider", "not supported", func(l *lake) { l.edit(".hoodie/.index_defs/index.json", "V2", "V3") }},
	} {
		l := open(t, c.name, fileindex.Options{})
		c.change(l)
		step := l.step(c.sql, c.index)
		assert.Regexp(t, "^not used: .*"+c.reason, step.Detail)
		assert.Len(t, l.find(""), step.Slices)
		assert.Equal(t, 1, strings.Count(l.log.String(), "index="+c.index+" "), l.log.String())

		infos, err := l.index.Indexes(t.Context(), l.latest())
		require.NoError(t, err)
		info := infos[slices.IndexFunc(infos, func(i fileindex.Info) bool { return i.Name == c.index })]
		assert.False(t, info.Usable)
		assert.Contains(t, info.Reason, c.reason)
	}
}

func TestALostLastShardIsNoticed(t *testing.T) {
	l := open(t, "record_index_h015", fileindex.Options{})
	all, err := readAll(t, l.latest(), false)
	require.NoError(t, err)
	l.remove(".hoodie/metadata/record_index/*record-index-0002*")
	l.edit(".hoodie/metadata/.hoodie/*commit", "totalWriteBytes", "forgotten") // As once they are archived.
	l.edit(".hoodie/*commit", "numWrites", "forgotten")
	l.restart()
	for _, sql := range []string{"id = 1", "id = 2", "id = 3", "id = 4", "id = 5"} {
		all.requireSameRows(t, where(t, l.latest().Schema(), sql), l.find(sql))
	}
	assert.Contains(t, l.log.String(), "one is missing")
}

// Each state of the data timeline is pinned with all later commits already in the metadata table.
func TestMetadataNewerThanThePinnedTimelineIsIgnored(t *testing.T) {
	for _, name := range []string{"record_index_h015", "record_index_h12", "secondary_index_h12", "partition_stats_h12", "column_stats_h10"} {
		t.Run(name, func(t *testing.T) {
			l := open(t, name, fileindex.Options{})
			commits, hidden, pruned := l.latest().Timeline().Commits(), map[string]string{}, 0
			dir := ".hoodie/timeline"
			if l.latest().Config().Version < 8 {
				dir = ".hoodie"
			}
			for _, commit := range slices.Backward(commits[1:]) {
				for _, file := range l.glob(path.Join(dir, commit.Requested+"*")) {
					hidden[file] = filepath.Join(t.TempDir(), "hidden")
				}
				for file, away := range hidden {
					require.NoError(t, os.Rename(file, away))
				}
				l.restart()
				pinned := l.latest()
				for file, away := range hidden {
					require.NoError(t, os.Rename(away, file))
				}
				pruned += compare(l, pinned, false, 300)
			}
			assert.Positive(t, pruned)
		})
	}
}

func TestAMissingDataFileIsAnErrorThatNamesIt(t *testing.T) {
	for name, forget := range map[string]func(*lake){
		"the timeline":       func(l *lake) { l.remove(".hoodie/metadata") },
		"the metadata table": archiveWrites,
	} {
		l := open(t, "life_cow_h015", fileindex.Options{})
		lost := l.find("city = 'oslo'")[0]
		forget(l)
		l.remove(lost.Partition)
		l.restart()
		at := slices.IndexFunc(l.find(""), func(s table.Slice) bool { return s.Base.Path == lost.Base.Path })
		require.GreaterOrEqual(t, at, 0, "%s names it", name)
		err := firstError(t, l.latest(), l.find("")[at])
		require.ErrorIs(t, err, table.ErrCorrupt)
		assert.ErrorContains(t, err, lost.Base.Path)
	}
}

func TestAValueWithAStraySlashIsFoundOnce(t *testing.T) {
	l := open(t, "life_cow_h015", fileindex.Options{NoIndexes: true})
	all, oslo := l.find(""), l.find("city = 'oslo'")
	l.edit(".hoodie/"+oslo[0].Base.Instant+".*commit", `"oslo" :`, `"oslo/" :`)
	l.restart()
	assert.Equal(t, oslo, l.find("city = 'oslo/'"))
	assert.Equal(t, all, l.find(""))
}

func TestIndexesDescribesEach(t *testing.T) {
	l := open(t, "expression_index_h11", fileindex.Options{Buckets: fileindex.Buckets{Count: 4}})
	infos, err := l.index.Indexes(t.Context(), l.latest())
	require.NoError(t, err)
	assert.Subset(t, infos, []fileindex.Info{
		{Name: "files", Kind: "files", Usable: true},
		{Name: "expr_index_by_day", Kind: "expr_index", Columns: []string{"ts"}, Usable: true,
			Expression: "from_unixtime(ts, 'yyyy-MM-dd')", SparkExpression: "from_unixtime(ts, 'yyyy-MM-dd')"},
		{Name: "bucket_index", Kind: "bucket_index", Columns: []string{"id"}, Usable: true},
	})
}

func TestARecordIndexWithFewerKeysThanRowsIsNotUsed(t *testing.T) {
	for name, reason := range map[string]string{
		"repeated_keys_indexed_h12": "not used: it has 3 keys for at least 4 rows",
		"lost_delete_compacted_h12": "not used: it has 4 keys for at least 5 rows",
	} {
		l := open(t, name, fileindex.Options{})
		assert.Contains(t, l.step("id = 1", "record_index").Detail, reason)
		assert.Equal(t, l.find(""), l.find("id = 1"))
	}
}

func TestOnlyAMissingKeyIsSoughtWhereDeletesWereLogged(t *testing.T) {
	l := open(t, "lost_delete_logged_h12", fileindex.Options{})
	for sql, partition := range map[string]string{"id = 1": "lima", "id = 4": "rome"} {
		found := l.find(sql)
		require.Len(t, found, 1, sql)
		assert.Equal(t, partition, found[0].Partition)
	}
}
