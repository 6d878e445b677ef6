package fileindex_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
)

// hide moves files out of the table, as if a copy had yet to bring them, until restore is called.
func (l *lake) hide(patterns ...string) (restore func()) {
	away := map[string]string{}
	for _, pattern := range patterns {
		for _, file := range l.glob(pattern) {
			away[file] = filepath.Join(l.TempDir(), "hidden")
			require.NoError(l, os.Rename(file, away[file]))
		}
	}
	return func() {
		for file, hidden := range away {
			require.NoError(l, os.Rename(hidden, file))
		}
	}
}

// openArchived returns a table in which only a listing finds the partition old.
func openArchived(t *testing.T) *lake {
	l := open(t, "life_cow_h015", fileindex.Options{NoIndexes: true})
	l.write("old/.hoodie_partition_metadata", "")
	l.write("old/a-0_0-0-0_20200101000000000.parquet", "")
	l.write("old/b-0_0-0-0_20200101000000000.parquet", "")
	l.restart()
	return l
}

func TestListingsDuringACopyAreNotKept(t *testing.T) {
	for name, missing := range map[string][]string{
		"a written partition": {"old", "oslo"},
		"a written file":      {"old/b-*", "oslo/*.parquet"},
		"every file":          {"old/*"},
		"the marker":          {"old/.hoodie_partition_metadata"},
	} {
		t.Run(name, func(t *testing.T) {
			l := openArchived(t)
			restore := l.hide(missing...)
			require.Less(t, len(l.find("city = 'old'")), 2)
			l.find("city = 'oslo'")
			restore()
			assert.Len(t, l.find("city = 'old'"), 2)

			l.store.Take()
			l.find("city = 'old'")
			listed, opened := l.store.Take()
			assert.Equal(t, []string{".hoodie"}, append(listed, opened...))
		})
	}
}

func TestListingsAreTakenAgainAtGrowingIntervals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := openArchived(t)
		restore := l.hide("old")
		require.Empty(t, l.find("city = 'old'"))
		restore()
		var relisted []int
		for minute := 1; minute <= 20; minute++ {
			time.Sleep(time.Minute + time.Second)
			l.store.Take()
			assert.Len(t, l.find("city = 'old'"), 2)
			if listed, _ := l.store.Take(); len(dataDirs(listed)) > 0 {
				relisted = append(relisted, minute)
			}
		}
		assert.Equal(t, []int{1, 3, 7, 15}, relisted)
	})
}

func TestHealthyTablesAreListedOnce(t *testing.T) {
	for _, name := range []string{"archived_h015", "cleaned_h12", "replaced_h015", "replaced_h12", "life_mor_h015", "restored_h12", "partitions_typed_dropped_h12"} {
		l := open(t, name, fileindex.Options{NoIndexes: true})
		l.find("")
		l.store.Take()
		l.find("")
		listed, opened := l.store.Take()
		assert.Len(t, append(listed, opened...), 1, name)
	}
}
