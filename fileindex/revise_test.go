package fileindex_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/table"
)

// holdBackCommits makes all of a table's commits but the first pending again. Each of the functions
// that it returns completes the next one.
func holdBackCommits(l *lake) (completions []func()) {
	held := l.TempDir()
	for _, commit := range l.latest().Timeline().Commits()[1:] {
		dir := ".hoodie/"
		if commit.Completed != "" {
			dir += "timeline/"
		}
		for _, file := range l.glob(dir + commit.Requested + "*commit") {
			away := filepath.Join(held, filepath.Base(file))
			require.NoError(l, os.Rename(file, away))
			completions = append(completions, func() { require.NoError(l, os.Rename(away, file)) })
		}
	}
	l.restart()
	return completions
}

func TestWhatIsKeptAcrossCommitsFindsTheSameSlices(t *testing.T) {
	for _, name := range []string{"life_cow_h12", "life_mor_h015", "life_mor_h12", "partition_stats_h12", "column_stats_h12", "record_index_h12"} {
		for _, options := range []fileindex.Options{{}, {NoIndexes: true}} {
			l := open(t, name, options)
			last, err := readAll(t, l.latest(), false)
			require.NoError(t, err)
			choose := newChooser(last)
			var filters []filter.Expr
			for range 10 {
				filters = append(filters, choose.leaf(choose.row()))
			}
			for _, complete := range append([]func(){func() {}}, holdBackCommits(l)...) {
				complete()
				fresh, err := table.New(l.store, table.Options{}).Latest(t.Context())
				require.NoError(t, err)
				for _, e := range append(filters, nil) {
					want, err := fileindex.New(options).Locate(fresh, fileindex.Query{Filter: e}).All(t.Context())
					require.NoError(t, err)
					found, err := l.index.Locate(l.latest(), fileindex.Query{Filter: e}).All(t.Context())
					require.NoError(t, err)
					require.ElementsMatch(t, want, found, "%s: %v", name, e)
				}
			}
		}
	}
}

func TestACommitLeavesTheSlicesOfOtherPartitionsCached(t *testing.T) {
	for _, options := range []fileindex.Options{{}, {NoIndexes: true}} {
		l, kept := open(t, "life_cow_h12", options), 0
		for _, complete := range holdBackCommits(l) {
			bases := map[*table.File]bool{}
			for _, slice := range l.find("") {
				bases[slice.Base] = true
			}
			complete()
			commits := l.latest().Timeline().Commits()
			newest := commits[len(commits)-1]
			for _, slice := range l.find("") {
				_, written := newest.Writes[slice.Partition]
				_, replaced := newest.Replaced[slice.Partition]
				if assert.Equal(t, !written && !replaced, bases[slice.Base], slice.Partition) && bases[slice.Base] {
					kept++
				}
			}
		}
		assert.Positive(t, kept)
	}
}
