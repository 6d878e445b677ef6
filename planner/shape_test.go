package planner_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/reader"
)

var allCases = flag.Bool("all-cases", false, "compare the shortcuts with plain scans on every case, not just on a sample")

// withoutShortcuts returns another planner of the same tables.
func (l *lake) withoutShortcuts() *lake {
	return l.reopen(planner.Options{DisabledShortcuts: planner.Shortcuts{RuntimeFilters: true, MetadataAnswers: true, TopN: true}})
}

// shortcutStep returns the name of the shortcut that a query takes and the slices that it leaves, or nothing.
func (l *lake) shortcutStep(sql string) string {
	return strings.Join(l.rows(`SELECT step, slices FROM hudi_explain($$`+sql+`$$) WHERE step IN ('metadata_answers', 'top_n')`), "")
}

func TestShortcutsAgreeWithPlainScans(t *testing.T) {
	names := []string{
		"stats_edges_h12", "legacy_calendar_stats_h12", "timestamp_millis_h015", "emptied_h12", "retyped_mor_h12", "partitions_typed_dropped_h12", "unmoved_rows_cow_h12",
		"skeleton_unpartitioned_cow_h12", "skeleton_paths_h12", "xtable_iceberg_h12",
	}
	if *allCases {
		names = append(testlake.Cases(t, "*"), testlake.Cases(t, "skeleton_*")...)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := open(t, "t", name)
			plain := l.withoutShortcuts()
			if _, err := plain.try(planner.Request{SQL: "FROM t"}); err != nil {
				t.Skip("the case cannot be read: ", err)
			}
			random := newPredicates(plain)
			var aggregates []string
			for _, column := range random.columns {
				aggregates = append(aggregates, fmt.Sprintf("min(%[1]s)::VARCHAR, max(%[1]s)::VARCHAR, count(%[1]s)", column[0]))
			}
			all := strings.Join(aggregates, ", ")
			queries := []string{"SELECT count(*) FROM t", "SELECT " + all + " FROM t", "SELECT " + all + " FROM t GROUP BY _hoodie_partition_path ORDER BY ALL"}
			for i, column := range random.columns {
				order := column[0] + random.pick("", " DESC") + random.pick("", " NULLS FIRST")
				condition := "true"
				if len(random.values[column[0]]) > 0 {
					condition = random.next(i % 2)
				}
				queries = append(queries,
					fmt.Sprintf("SELECT %s, count(*) FROM t GROUP BY 1 ORDER BY 1", column[0]),
					fmt.Sprintf("SELECT count(1), %s FROM t WHERE %s", aggregates[i], condition),
					fmt.Sprintf("SELECT %s FROM t ORDER BY %s LIMIT 2 OFFSET %d", column[0], order, i%3),
					fmt.Sprintf("SELECT t::VARCHAR FROM t WHERE %s ORDER BY %s, 1 LIMIT 2", random.pick("true", condition), order))
			}
			for _, sql := range queries {
				if want, err := plain.try(planner.Request{SQL: sql}); err == nil { // Otherwise a cast overflows, or there is no such column.
					assert.Equal(t, want, l.rows(sql), sql)
				}
			}
		})
	}
}

func TestWhichQueriesTakeAShortcut(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	plain := l.withoutShortcuts()
	const answered, none = `["metadata_answers",0]`, ""
	for sql, step := range map[string]string{
		"SELECT count(*), count(1), count(fare), min(ts), max(t.fare) FROM trips t":                            answered,
		"SELECT DISTINCT upper(city) FROM trips ORDER BY 1":                                                    answered,
		"SELECT count(DISTINCT city), max(length(city)) FROM trips":                                            answered,
		"SELECT city, count(*) FROM trips GROUP BY ROLLUP (city) HAVING count(*) > 1 ORDER BY count(*), 1":     answered,
		"SELECT count(*) FROM trips WHERE reverse(city) = 'olso' AND city > 'm'":                               answered,
		"SELECT count(*), min(id) FROM trips WHERE city = 'atlantis'":                                          none,
		"SELECT sum(id) FROM trips WHERE city = (SELECT max(city) FROM trips)":                                 answered,
		"WITH c AS (SELECT id AS n FROM trips) SELECT max(n) FROM c":                                           answered,
		"SELECT to_json(c) FROM (SELECT count(*) FROM trips) c":                                                answered,
		"SELECT count(*) FROM (FROM trips)":                                                                    answered,
		"SELECT count(*) FROM (FROM trips) WHERE city > 'm'":                                                   none,
		"SELECT to_json(c) FROM (SELECT count(*) + 1 FROM trips) c":                                            answered,
		"SELECT to_json(c) FROM (SELECT count(id) FROM trips) c":                                               none,
		"SELECT count(*) FROM (SELECT id FROM trips LIMIT 3)":                                                  none,
		"SELECT count(*), min(COLUMNS('^id$')) FROM trips":                                                     none,
		"SELECT count(*), count(id::INTEGER) FROM trips":                                                       none,
		"SELECT count(*), (SELECT count(id)) FROM trips":                                                       none,
		"SELECT (SELECT count(*) + count(n) FROM trips) FROM (SELECT 1 AS n)":                                  answered,
		"SELECT count(*) FROM trips UNION ALL SELECT 1 ORDER BY 1":                                             answered,
		"SELECT city, count(*) FROM trips GROUP BY 1 UNION ALL SELECT 'x', 1 ORDER BY count(*), 1":             none,
		"FROM (SELECT count(*) FROM trips WHERE city > 'm' UNION SELECT 1 ORDER BY count(*) DESC LIMIT 1)":     none,
		"SELECT count(*) FILTER (id > 2) FROM trips":                                                           none,
		"SELECT count(*), sum(id) FROM trips":                                                                  none,
		"SELECT min(-id), max(id) FROM trips":                                                                  none,
		"SELECT count(DISTINCT id) FROM trips":                                                                 none,
		"SELECT count(*) FROM trips WHERE id % 2 = 0":                                                          none,
		"SELECT count(*) FROM trips WHERE random() < 2":                                                        none,
		"SELECT max(city COLLATE NOCASE) FROM trips":                                                           none,
		"SELECT id FROM trips ORDER BY id DESC LIMIT 1":                                                        `["top_n",1]`,
		"SELECT sum(n) FROM (SELECT id AS n, city FROM trips WHERE id > 0 ORDER BY city, id LIMIT 1 OFFSET 1)": `["top_n",1]`,
		"SELECT id FROM trips ORDER BY -id LIMIT 1":                                                            none,
		"SELECT id FROM trips ORDER BY city COLLATE NOCASE, id LIMIT 1":                                        none,
		"SELECT id FROM trips WHERE id % 2 = 0 ORDER BY id LIMIT 1":                                            none,
		"SELECT id, count(*) OVER () FROM trips ORDER BY id LIMIT 1":                                           none,
		"SELECT id FROM trips ORDER BY id LIMIT 50%":                                                           none,
		"WITH c AS MATERIALIZED (FROM trips) (FROM c ORDER BY id LIMIT 1) UNION ALL FROM c ORDER BY id":        none,
	} {
		want, wantErr := plain.try(planner.Request{SQL: sql})
		got, err := l.try(planner.Request{SQL: sql})
		require.Equal(t, wantErr, err, sql)
		assert.Equal(t, want, got, sql)
		if err == nil {
			assert.Equal(t, step, l.shortcutStep(sql), sql)
			assert.Empty(t, plain.shortcutStep(sql), sql)
		}
	}
}

func TestSummariesSaveOpeningFiles(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	openedAgain := func(sql string) int {
		l.rows(sql)
		l.dataFilesOpened()
		l.rows(sql)
		return l.dataFilesOpened()
	}
	require.Zero(t, openedAgain("SELECT city, count(*), max(fare) FROM trips GROUP BY 1"))
	// The table has too few slices for a top-N to make summaries, so it uses those of the aggregate.
	require.Equal(t, 1, openedAgain("FROM trips ORDER BY city DESC LIMIT 1"))
}

func TestASummaryDoesNotHideDamageToItsFile(t *testing.T) {
	for name, damage := range map[string]func(name string, size int64) error{
		"removed":     func(name string, _ int64) error { return os.Remove(name) },
		"truncated":   func(name string, size int64) error { return os.Truncate(name, size/2) },
		"overwritten": func(name string, size int64) error { return os.WriteFile(name, make([]byte, size), 0o644) },
	} {
		t.Run(name, func(t *testing.T) {
			l := open(t, "trips", "sql_h12")
			const sql = "SELECT count(*), max(id) FROM trips"
			l.rows(sql)
			files, err := filepath.Glob(filepath.Join(l.dir, "trips", "*oslo", "*.parquet"))
			require.NoError(t, err)
			for _, file := range files {
				info, err := os.Stat(file)
				require.NoError(t, err)
				require.NoError(t, damage(file, info.Size()))
			}
			l.fails(sql, fault.ErrCorrupt, "oslo")
		})
	}
}

func TestSummariesAndHotColumnsFollowAChangeOfProperties(t *testing.T) {
	dir := open(t, "t", "unmoved_rows_cow_h12").dir
	l := serve(t, dir, planner.Options{HotColumns: reader.NewHotColumns(1 << 30)})
	const scanned, summarized = "SELECT city FROM t ORDER BY id", "SELECT max(city) FROM t"
	for range 3 {
		require.Equal(t, []string{`["oslo"]`, `["lima"]`}, l.rows(scanned))
		require.Equal(t, []string{`["oslo"]`}, l.rows(summarized))
	}

	// With an unknown key generator, the path no longer overrides the value in the file.
	name := filepath.Join(dir, "t", ".hoodie", "hoodie.properties")
	properties, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, append(properties, "\nhoodie.table.keygenerator.class=com.example.Keys\n"...), 0o644))
	// A new instant has the properties read again at once.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t", ".hoodie", "timeline", "29990101000000000.commit.requested"), nil, 0o644))
	assert.Equal(t, []string{`["lima"]`, `["lima"]`}, l.rows(scanned))
	assert.Equal(t, []string{`["lima"]`}, l.rows(summarized))
}

func TestTheFirstOfVeryWideRowsFitInLittleMemory(t *testing.T) {
	l := serve(t, open(t, "trips", "sql_h12").dir, planner.Options{Memory: 128 << 20})
	columns := make([]string, 600)
	for i := range columns {
		columns[i] = fmt.Sprintf("id + %d AS c%[1]d", i)
	}
	rows := l.rows("SELECT id, " + strings.Join(columns, ", ") + " FROM trips ORDER BY -id DESC LIMIT 3 OFFSET 1")
	require.Len(t, rows, 3)
	for i, id := range l.rows("SELECT id FROM trips ORDER BY id LIMIT 3 OFFSET 1") {
		require.True(t, strings.HasPrefix(rows[i], strings.TrimSuffix(id, "]")+","), id)
	}
}
