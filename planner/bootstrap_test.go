package planner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/reader"
)

func TestSkeletonsGiveTheirRecordedAnswersByEveryRoute(t *testing.T) {
	for _, name := range testlake.Cases(t, "skeleton_*") {
		t.Run(name, func(t *testing.T) {
			l, hot := open(t, "t", name), reader.NewHotColumns(16<<20)
			warm := l.reopen(planner.Options{HotColumns: hot})
			for _, check := range testlake.Checks(t, name) {
				sql := strings.ReplaceAll(check.SQL, "{t}", "t")
				require.ElementsMatch(t, check.Want(), l.rows(sql), sql)
				for range 2 {
					require.ElementsMatch(t, check.Want(), warm.rows(sql), sql)
				}
			}
			require.Positive(t, hot.Stats().Loads)
			rows, err := warm.resume(l.split("FROM t", 2))
			require.NoError(t, err)
			require.ElementsMatch(t, l.rows("FROM t"), rows)
		})
	}
}

func TestALostOrChangedSourceFileIsNamed(t *testing.T) {
	const health = "SELECT count(*) FROM hudi_health('t') h WHERE h::VARCHAR LIKE '%cannot be read%bootstrapped from%'"
	l := open(t, "t", "skeleton_cow_h12")
	require.Equal(t, []string{"[0]"}, l.rows(health))
	l.rows("SELECT count(*), max(fare) FROM t") // Its summaries are now cached.
	var files []string
	for _, source := range l.sources {
		files, _ = filepath.Glob(source.Location("city=pune/*.parquet"))
	}
	other, err := filepath.Glob(filepath.Join(l.dir, "t", "city=rome", "*.parquet"))
	require.NoError(t, err)

	require.NoError(t, os.Remove(files[0]))
	l.fails("FROM t", fault.ErrCorrupt, files[0]+" is missing")
	l.fails("SELECT count(*), max(fare) FROM t", fault.ErrCorrupt, files[0]+" is missing")
	require.Len(t, l.rows("FROM t WHERE city = 'rome'"), 1)
	require.Equal(t, []string{"[1]"}, l.rows(health))

	require.NoError(t, os.Link(other[0], files[0]))
	l.fails("FROM t", fault.ErrCorrupt, files[0]+" has changed")
}

func TestTheBootstrapsInstantIsAVersion(t *testing.T) {
	for _, name := range []string{"skeleton_mor_h015", "skeleton_mor_h12"} {
		l := open(t, "t", name)
		require.Equal(t, []string{`[12,"00000000000001"]`}, l.rows("SELECT count(*), max(_hoodie_commit_time) FROM t AT (VERSION => '00000000000001')"))
	}
}
