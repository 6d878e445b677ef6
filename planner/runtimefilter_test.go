package planner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/sqltext"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
)

func (l *lake) withoutRuntimeFilters() *lake {
	return serve(l.t, l.dir, planner.Options{DisabledShortcuts: planner.Shortcuts{RuntimeFilters: true}})
}

var runtimeFilter = regexp.MustCompile(`run-time filter: ([^;]*?)(;|"]$)`)

// runtimeFilters returns those that hudi_explain shows.
func (l *lake) runtimeFilters(sql string) string {
	return runtimeFiltersIn(l.rows("SELECT detail FROM hudi_explain(" + sqltext.Text(sql) + ")"))
}

func runtimeFiltersIn(details []string) string {
	var filters []string
	for _, row := range details {
		row = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(row)
		for _, match := range runtimeFilter.FindAllStringSubmatch(row, -1) {
			filters = append(filters, match[1])
		}
	}
	return strings.Join(filters, "; ")
}

func TestRuntimeFiltersGoWhereTheyChangeNoAnswer(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	plain := l.withoutRuntimeFilters()
	const v, oslo = "(VALUES ('oslo'), (NULL)) v(city)", "city IN ('oslo')"
	for _, c := range [][2]string{
		{"FROM trips JOIN @ USING (city)", oslo},
		{"FROM trips SEMI JOIN @ USING (city)", oslo},
		{"SELECT id, place FROM range(9) WITH ORDINALITY r(id, place) JOIN trips USING (id) JOIN @ USING (city)", oslo},
		{"SELECT id FROM range(2), trips JOIN @ USING (city)", oslo},
		{"FROM trips RIGHT JOIN @ USING (city)", oslo},
		{"FROM @ LEFT JOIN trips USING (city)", oslo},
		{"FROM @ ANTI JOIN trips USING (city)", oslo},
		{"FROM trips LEFT JOIN @ USING (city)", ""},
		{"FROM trips FULL JOIN @ USING (city)", ""},
		{"FROM trips ANTI JOIN @ USING (city)", ""},
		{"FROM trips ASOF JOIN (VALUES ('p')) v(c) ON c >= city", ""},
		{"FROM trips t JOIN @ ON t.city IS NOT DISTINCT FROM v.city", "city IN ('oslo') OR city IS NULL"},
		{"FROM trips t JOIN @ ON t.city >= v.city", "city >= 'oslo'"},
		{"FROM trips t JOIN @ ON t.city <> v.city", ""},
		{"FROM trips t JOIN @ ON t.city = v.city OR id = 1", ""},
		{"FROM trips t JOIN (VALUES ('OSLO')) v(city) ON t.city COLLATE nocase = v.city", ""},
		{"FROM trips t JOIN (VALUES ('OSLO')) v(city) ON t.city = lower(v.city)", oslo},
		{"FROM trips t JOIN @ ON t.city = concat(v.city, 'rome')", ""},
		{"FROM trips t JOIN @ ON t.city = coalesce(v.city, 'rome')", ""},
		{"FROM trips JOIN (VALUES ('2'), ('3')) v(id) USING (id)", "id IN (2, 3)"},
		{"FROM trips JOIN (VALUES (2.0), (2.5)) v(id) USING (id)", "(id >= 3 AND id <= 2) OR id IN (2)"},
		{"FROM trips JOIN (VALUES ('nan'::DOUBLE), ('-0.0')) v(fare) USING (fare)", "fare IN (0, NaN)"},
		{"FROM trips JOIN (VALUES (1), (floor(random())::INT + 2)) v(id) USING (id)", ""},

		{"FROM trips WHERE city = ANY(['oslo', NULL])", oslo},
		{"FROM trips WHERE city = ANY([]::VARCHAR[])", "false"},
		{"FROM trips WHERE city IN (FROM @)", oslo},
		{"FROM trips WHERE city NOT IN (FROM @)", ""},
		{"FROM trips WHERE city IN (FROM @) OR id = 1", ""},
		{"SELECT id, city IN (FROM @) FROM trips", ""},
		{"SELECT 'x' IN (SELECT nullif(city, 'rome') FROM trips) FROM @", ""},
		{"FROM trips t WHERE EXISTS (FROM @ WHERE v.city = t.city)", oslo},
		{"FROM trips t WHERE NOT EXISTS (FROM @ WHERE v.city = t.city)", ""},
		{"SELECT (SELECT count(*) FROM trips t WHERE t.city = v.city) FROM @", oslo},
		{"FROM trips WHERE city = (SELECT max(city) FROM trips WHERE city < 'p')", oslo + "; " + oslo},
		{"FROM trips WHERE city = (SELECT max(city) FROM trips WHERE id < 0)", "false; false"},
		{"FROM trips JOIN (SELECT min(city) AS city, count(*) FROM trips WHERE city > 'm') USING (city)", oslo},
		{"FROM trips WHERE id > (SELECT max(id) - 2 FROM trips)", "id > 11"},
		{"FROM trips WHERE city = (SELECT max(city) FILTER (city < 'p') FROM trips)", ""},
		{"FROM trips WHERE city = (SELECT max(city) FROM trips WHERE md5(city) = md5('oslo'))", ""},
		{"FROM trips WHERE city IN (FROM @ UNION SELECT 'rome')", "city IN ('oslo', 'rome')"},
		{"FROM trips WHERE city IN (FROM (VALUES ('oslo'), ('rome')) ORDER BY 1 LIMIT 1)", "city IN ('oslo', 'rome')"},

		{"FROM (SELECT city, count(*) FROM trips GROUP BY city) JOIN @ USING (city)", oslo},
		{"FROM (SELECT city, count(*) FROM trips GROUP BY ROLLUP (city)) t JOIN @ ON t.city IS NOT DISTINCT FROM v.city", ""},
		{"FROM (SELECT min(city) AS city FROM trips) JOIN @ USING (city)", ""},
		{"FROM (SELECT DISTINCT city FROM trips) JOIN @ USING (city)", oslo},
		{"FROM (SELECT DISTINCT ON (id % 2) city FROM trips ORDER BY id % 2, city) JOIN @ USING (city)", ""},
		{"FROM (SELECT city, rank() OVER (PARTITION BY city ORDER BY id) FROM trips) JOIN @ USING (city)", oslo},
		{"FROM (SELECT city, rank() OVER (ORDER BY id) FROM trips) JOIN @ USING (city)", ""},
		{"FROM (FROM trips ORDER BY id LIMIT 5) JOIN @ USING (city)", ""},
		{"FROM (FROM trips USING SAMPLE 1000 ROWS) JOIN @ USING (city)", ""},
		{"FROM (FROM trips UNION ALL FROM trips) JOIN @ USING (city)", oslo + "; " + oslo},
		{"FROM (FROM trips EXCEPT FROM trips WHERE id = 1) JOIN @ USING (city)", ""},
		{"FROM (SELECT t.city FROM (VALUES (1), (99)) i(id) LEFT JOIN trips t USING (id)) t JOIN @ ON t.city IS NOT DISTINCT FROM v.city", "id IN (1, 99)"},
		{"WITH c AS MATERIALIZED (FROM trips) FROM c JOIN @ USING (city) UNION ALL FROM c WHERE city = ANY(['rome'])", "city IN ('oslo', 'rome')"},
		{"WITH c AS MATERIALIZED (FROM trips) FROM c JOIN @ USING (city) UNION ALL FROM c", ""},
		{"WITH c AS (SELECT id FROM trips JOIN range(9) r(id) USING (id) WHERE city IN (FROM @)) FROM c", oslo},
		{"WITH c AS NOT MATERIALIZED (FROM trips) FROM c JOIN @ USING (city) UNION ALL FROM c WHERE id = ANY([1])", ""},
	} {
		sql := strings.ReplaceAll(c[0], "@", v)
		assert.Equal(t, c[1], l.runtimeFilters(sql), sql)
		assert.ElementsMatch(t, plain.rows(sql), l.rows(sql), sql)
		assert.Empty(t, plain.runtimeFilters(sql), sql)
	}
}

func TestASmallTableNarrowsALargeOneThroughAChainOfJoins(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	plain := l.withoutRuntimeFilters()
	for _, sql := range []string{
		"SELECT b.id FROM trips a JOIN trips b ON b.city = a.city || '' WHERE a.city = 'oslo' AND a.id % 2 = 0",
		"SELECT c.id FROM (VALUES ('oslo')) a(city) JOIN trips b USING (city) JOIN trips c ON c._hoodie_partition_path = b._hoodie_partition_path",
		"SELECT id FROM trips WHERE city IN (SELECT lower(city) FROM trips WHERE city = 'oslo' AND random() < 2)",
		"SELECT id FROM trips WHERE city IN (" + strings.Repeat("'atlantis', ", 6000) + "'oslo')",
	} {
		want := plain.rows(sql)
		require.NotEmpty(t, want, sql)
		require.ElementsMatch(t, want, l.rows(sql), sql)
		require.Equal(t, 1, l.dataFilesOpened(), sql[:min(len(sql), 200)])
	}
}

func TestAnErrorOnTheSmallSideIsLeftToTheQuery(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	// Only the join to v keeps the cast from the texts that are not numbers.
	const sql = `SELECT id FROM trips WHERE id IN (
		SELECT n::INT FROM (FROM (VALUES ('1', 1), ('one', 2)) a(n, k) SEMI JOIN (VALUES (1)) v(k) USING (k)))`
	require.Equal(t, []string{"[1]"}, l.rows(sql))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := l.Plan(ctx, planner.Request{SQL: sql})
	require.ErrorIs(t, err, context.Canceled)
}

// In some of these tables an index or a path leaves out rows that a scan finds.
func TestARuntimeFilterFindsEveryRowThatAScanDoes(t *testing.T) {
	for _, name := range []string{
		"repeated_keys_indexed_h12", "lost_delete_compacted_h12", "lost_delete_logged_h12",
		"unmoved_rows_by_time_h12", "unmoved_rows_unrecorded_mor_h015", "secondary_index_h12", "stats_edges_h12", "evolve_on_read_mor_h12",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := open(t, "t", name)
			plain, table := l.withoutRuntimeFilters(), newPredicates(l)
			for column, values := range table.values {
				for _, value := range values[:min(len(values), 4)] {
					sql := fmt.Sprintf("FROM t WHERE %s = ANY([%s])", column, value)
					require.ElementsMatch(t, plain.rows(sql), l.rows(sql), sql)
				}
			}
		})
	}
}

func TestKeysFromAJoinAreLookedUpOnlyInAnIndexThatIsProvenComplete(t *testing.T) {
	const explain = "SELECT detail FROM hudi_explain('FROM t WHERE id = ANY([1, 2])') WHERE step = 'record_index'"
	for _, name := range []string{"record_index_h12", "record_index_h015", "record_index_partitioned_h11"} {
		assert.Equal(t, []string{`["looked up 2 keys"]`}, open(t, "t", name).rows(explain), name)
	}

	// The index has lost the first of two rows with the key 1. Only the commit that wrote that row tells so.
	dir := t.TempDir()
	first, err := filepath.Glob(filepath.Join(testlake.Unpack(t, "repeated_keys_indexed_h12", filepath.Join(dir, "t")), ".hoodie/timeline/2*"))
	require.NoError(t, err)
	for _, archived := range first[:3] {
		require.NoError(t, os.Remove(archived))
	}
	l := serve(t, dir, planner.Options{})
	require.Len(t, l.rows("FROM t WHERE id = 1"), 1)
	require.Len(t, l.rows("FROM t WHERE id = ANY([1])"), 2)
	require.Contains(t, l.rows(explain)[0], "do not prove")
}

func TestJoinsAreOrderedByCountsFromCommits(t *testing.T) {
	l := open(t, "trips", "sql_h12").withoutRuntimeFilters()
	plan := l.rows("EXPLAIN (FORMAT json) FROM trips a JOIN trips b USING (id)")[0]
	require.Zero(t, l.dataFilesOpened())
	require.Contains(t, plan, `\"Estimated Cardinality\": \"13\"`, "the rows of the base files")
}
