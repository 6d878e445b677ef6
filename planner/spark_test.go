package planner_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
)

// What Spark's queries mean is tested against its own answers in internal/dialect/internal/replay.
// These tests are of the way from there through the planner.

func inSpark(sql string) planner.Request { return planner.Request{SQL: sql, Dialect: planner.Spark} }

func (l *lake) planFor(request planner.Request) *planner.Plan {
	l.t.Helper()
	plan, err := l.Plan(l.t.Context(), request)
	require.NoError(l.t, err, request.SQL)
	return plan
}

// stepsOf returns what each step of pruning leaves of each of a query's scans.
func (l *lake) stepsOf(request planner.Request) []string {
	l.t.Helper()
	argument := sqltext.Text(request.SQL)
	if request.Dialect == planner.Spark {
		argument = `"` + request.SQL + `"`
	}
	request.SQL = "SELECT table_name, step, partitions, slices FROM hudi_explain(" + argument + ")"
	return l.rowsFor(request)
}

func columnNames(schema *arrow.Schema) (names []string) {
	for _, field := range schema.Fields() {
		names = append(names, field.Name)
	}
	return names
}

func TestSparksQueriesPruneAsDuckDBsDo(t *testing.T) {
	l := open(t, "trips", "sql_h12", "days", "partitions_typed_kept_h12", "stats", "column_stats_h12",
		"keyed", "secondary_index_h12", "indexed", "expression_index_h11")
	// A query is the same in both dialects, unless DuckDB's follows an arrow.
	for line := range strings.Lines(`SELECT * FROM trips WHERE city = 'oslo'
		SELECT id FROM trips WHERE city IN ('oslo', 'lima', NULL) AND NOT city = 'lima'
		SELECT id FROM trips WHERE city LIKE 'o_l%'
		SELECT id FROM trips WHERE city <=> 'oslo' → SELECT id FROM trips WHERE city IS NOT DISTINCT FROM 'oslo'
		SELECT id FROM trips WHERE city RLIKE '^os' → SELECT id FROM trips WHERE regexp_matches(city, '^os')
		SELECT id FROM trips WHERE upper(city) = 'OSLO' OR substr(city, 1, 2) = 'li'
		SELECT id FROM trips WHERE concat(city, '!') = 'oslo!'
		SELECT id, x FROM trips LATERAL VIEW explode(array(1)) v AS x WHERE city = 'oslo' → SELECT id, unnest([1]) FROM trips WHERE city = 'oslo'
		WITH c AS (SELECT city, sum(fare) AS total FROM trips GROUP BY city) SELECT * FROM c WHERE city = 'oslo'
		SELECT id FROM (SELECT id, city, rank() OVER (PARTITION BY city ORDER BY id) AS n FROM trips) WHERE city = 'oslo' AND n = 1
		SELECT id FROM days WHERE day = '2024-01-09' AND hour = '10'
		SELECT id FROM days WHERE day BETWEEN DATE '2024-01-08' AND DATE '2024-01-08' + INTERVAL 1 DAY
		SELECT id FROM days WHERE day < date_add('2024-01-08', 2) → SELECT id FROM days WHERE day < '2024-01-10'
		SELECT id FROM days WHERE date_add(day, 1) = '2024-01-10'
		SELECT id FROM days WHERE year(day) = 2024 AND day(day) = 9
		SELECT id FROM days WHERE date_format(day, 'yyyyMMdd') = '20240109'
		SELECT id FROM days WHERE make_date(2024, month(day), hour) = '2024-01-02'
		SELECT id FROM days WHERE hour + 1 = 11 OR hour % 7 = 3
		SELECT id FROM days WHERE day > date_sub(current_date(), 7) → SELECT id FROM days WHERE day > current_date - 7
		SELECT id FROM stats WHERE id = 101
		SELECT id FROM stats WHERE id > 100.5 AND id < 3000000000
		SELECT id FROM stats WHERE id IN (1, 2, 101L) → SELECT id FROM stats WHERE id IN (1, 2, 101)
		SELECT id FROM stats WHERE fare BETWEEN 100 AND 150.5
		SELECT id FROM stats WHERE price < -10
		SELECT id FROM stats WHERE price = -4.25
		SELECT id FROM stats WHERE rider > 'b1'
		SELECT id FROM stats WHERE seen < '2024-02-01'
		SELECT id FROM stats WHERE seen < DATE '2024-02-01'
		SELECT id FROM stats WHERE CAST(seen AS DATE) = '2024-02-11'
		SELECT id FROM stats WHERE day < TIMESTAMP '2024-02-01 00:00:00'
		SELECT id FROM stats WHERE seen > now() - INTERVAL 1 HOUR
		SELECT * FROM keyed WHERE id = 4
		SELECT * FROM keyed WHERE id = '4'
		SELECT * FROM keyed WHERE rider IN ('r4')
		SELECT id FROM indexed WHERE from_unixtime(ts, 'yyyy-MM-dd') > '2024-01-05'
		SELECT id FROM indexed WHERE lower(rider) = 'c2'
		SELECT id FROM trips JOIN (VALUES ('oslo')) v(city) USING (city)
		SELECT id FROM trips LEFT SEMI JOIN (VALUES ('oslo')) v(c) ON city = c → SELECT id FROM trips SEMI JOIN (VALUES ('oslo')) v(c) ON city = c
		SELECT id FROM trips WHERE city IN (SELECT city FROM keyed WHERE id = 4)
		SELECT t.id FROM trips t, keyed k WHERE t.city = k.city AND k.id = 4
		SELECT count(*), count(fare), min(ts), max(t.fare) FROM trips t
		SELECT city, count(*) + 1 FROM trips WHERE city > 'm' GROUP BY city HAVING count(*) > 1
		SELECT DISTINCT city FROM trips
		SELECT id FROM trips ORDER BY id DESC LIMIT 1
		SELECT rider FROM trips ORDER BY id LIMIT 1 → SELECT rider FROM trips ORDER BY id NULLS FIRST LIMIT 1`) {
		spark, duckdb, differs := strings.Cut(strings.TrimSpace(line), " → ")
		if !differs {
			duckdb = spark
		}
		steps := l.stepsOf(planner.Request{SQL: duckdb})
		_, whole, _ := strings.Cut(duckdb, " FROM ")
		assert.Equal(t, steps, l.stepsOf(inSpark(spark)), spark)
		assert.ElementsMatch(t, l.rows(duckdb), l.rowsFor(inSpark(spark)), spark)
		assert.Equal(t, l.planFor(planner.Request{SQL: duckdb}).UsesEngine(), l.planFor(inSpark(spark)).UsesEngine(), spark)
		if table := strings.Fields(whole)[0]; !strings.HasPrefix(table, "(") {
			assert.NotEqual(t, l.stepsOf(planner.Request{SQL: "FROM " + table}), steps, "it does not prune: %s", duckdb)
		}
	}
}

func TestSparksNamesOfTablesAndColumns(t *testing.T) {
	l := open(t, "trips", "sql_h12", "sales/trips", "record_index_h12")
	want := l.rows("SELECT id FROM trips")
	for _, sql := range []string{
		"SELECT TRIPS.id FROM Trips", "SELECT default.trips.id FROM trips", "SELECT main.trips.id FROM `default`.trips",
		"SELECT spark_catalog.default.trips.id FROM spark_catalog.default.trips", "SELECT id FROM hudi.main.trips;\r\n",
		`SELECT id FROM hudi_query("trips")`, "SELECT id FROM hudi_query(concat('tri', 'ps'), mode => 'snapshot')",
		"WITH trips AS (SELECT * FROM trips) SELECT id FROM trips", "WITH t1 AS (SELECT 1) SELECT id FROM trips",
		"SELECT default.trips.id FROM trips LEFT JOIN sales.trips ON false AND sales.trips.id = 1",
	} {
		assert.ElementsMatch(t, want, l.rowsFor(inSpark(sql)), sql)
	}
	request := inSpark("SELECT ID, id, id AS `Id`, fare + 1, t.* FROM (SELECT id, fare FROM trips) t")
	names := []string{"ID", "id", "Id", "(fare + 1)", "id", "fare"}
	assert.Equal(t, names, columnNames(l.planFor(request).Schema()))
	described, _, err := l.Describe(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, l.planFor(request).Schema(), described)

	request = inSpark("SELECT missing FROM sales.trips")
	request.Allowed = func(name catalog.Name) bool { return name.Schema != "sales" }
	_, err = l.try(request)
	assert.ErrorContains(t, err, "there is no table sales.trips", "the columns of a table that may not be read stay secret")
}

func TestSparksTimeTravel(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	first := strings.Trim(l.rows("SELECT min(requested) FROM hudi_timeline('trips')")[0], `[]"`)
	want := l.rows("SELECT id, fare FROM trips AT (VERSION => '" + first + "') ORDER BY id")
	require.NotEqual(t, l.rows("SELECT id, fare FROM trips ORDER BY id"), want)
	for _, clause := range []string{
		"TIMESTAMP AS OF '" + first + "' t", "FOR SYSTEM_VERSION AS OF " + first + " AS t", "TIMESTAMP AS OF (SELECT min(requested) FROM hudi_timeline('trips')) t",
	} {
		assert.Equal(t, want, l.rowsFor(inSpark("SELECT t.id, fare FROM trips "+clause+" ORDER BY id")), clause)
	}
}

func TestSparksParameters(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	text, number := arrow.Field{Name: "city", Type: arrow.BinaryTypes.String}, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}
	bind := func(sql, row string, fields ...arrow.Field) planner.Request {
		request := inSpark(sql)
		request.Parameters = parameters(t, row, fields...)
		return request
	}
	want := l.rows("SELECT id FROM trips WHERE city = 'oslo' ORDER BY id LIMIT 2")
	l.dataFilesOpened()
	assert.Equal(t, want, l.rowsFor(bind("SELECT id FROM trips WHERE city = ? ORDER BY id LIMIT ?", `{"city": "oslo", "n": 2}`, text, number)))
	assert.LessOrEqual(t, l.dataFilesOpened(), 1)
	assert.Equal(t, want, l.rowsFor(bind("SELECT id FROM trips WHERE city IN (:city, :City) ORDER BY id LIMIT :n", `{"city": "oslo", "n": 2}`, number, text)))
	assert.Equal(t, []string{`["it's \\n","2025-01-03"]`}, l.rowsFor(bind("SELECT ?, date_add('2025-01-01', ?)", `{"city": "it's \\n", "n": 2}`, text, number)))
	assert.Equal(t, []string{"[null]"}, l.rowsFor(bind("SELECT ? + 1", `{"n": null}`, number)))
	assert.Len(t, l.rowsFor(bind("SELECT 1 FROM trips ORDER BY ?", `{"n": 2}`, number)), len(l.rows("FROM trips")), "a parameter is not a position")

	result, described, err := l.Describe(t.Context(), inSpark(
		"SELECT id, upper(?) FROM hudi_table_changes('trips', 'latest_state', ?) WHERE fare BETWEEN ? AND 5 AND ? = id AND ts IN (?) LIMIT ?"))
	require.NoError(t, err)
	assert.Equal(t, 2, result.NumFields())
	var types []string
	for _, field := range described.Fields() {
		types = append(types, field.Name+" "+field.Type.String())
	}
	assert.Equal(t, []string{"$1 utf8", "$2 utf8", "$3 float64", "$4 int32", "$5 int64", "$6 int32"}, types)

	_, described, err = l.Describe(t.Context(), inSpark("SELECT lag(id, ?) OVER (ORDER BY id) FROM trips"))
	require.NoError(t, err)
	assert.Equal(t, arrow.PrimitiveTypes.Int32, described.Field(0).Type)

	_, err = l.try(inSpark("SELECT ?"))
	assert.ErrorContains(t, err, "1 parameters, and 0 values")
}

func TestSparksTicketsResumeAtThePinnedCommits(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	replica := serve(t, l.dir, planner.Options{})
	request := inSpark(`SELECT id div 2, "x" FROM trips WHERE fare > ?`)
	request.Parameters = parameters(t, `{"n": 1}`, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int32})
	reveal := hideLastCommit(t, filepath.Join(l.dir, "trips"))
	want := l.rowsFor(request)
	parts, err := l.planFor(request).Split(t.Context(), 3)
	require.NoError(t, err)
	require.Len(t, parts, 3)
	reveal()
	require.NotElementsMatch(t, want, l.rowsFor(request))

	got, err := replica.resume(parts)
	require.NoError(t, err)
	assert.ElementsMatch(t, want, got)
	plan, err := replica.Resume(t.Context(), parts[0], nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"(id div 2)", "x"}, columnNames(plan.Schema()))
	assert.Equal(t, request.SQL, plan.SQL())
	_, err = replica.Resume(t.Context(), parts[0], func(catalog.Name) bool { return false })
	assert.ErrorIs(t, err, fault.ErrNotFound)
}

func TestSparksDialectFollowsAFeed(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	want := l.rows("SELECT after.id // 2 FROM hudi_changes('trips', 'earliest') WHERE op = 'i'")
	plan := l.planFor(inSpark(`SELECT after.id div 2 FROM hudi_changes("trips", "earliest", follow => true) WHERE op = "i"`))
	require.True(t, plan.Follows())
	var got []string
	for batch, err := range plan.Run(t.Context()) {
		require.NoError(t, err)
		if got = append(got, testlake.Rows(batch.Rows)...); len(got) >= len(want) {
			break
		}
	}
	assert.ElementsMatch(t, want, got)
}

func TestSparksDialectRefuses(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	nested := func(before, core, after string, n int) string {
		return strings.Repeat(before, n) + core + strings.Repeat(after, n)
	}
	var aliases strings.Builder
	for i := range 100 {
		fmt.Fprintf(&aliases, ", a%d OR a%[1]d AS a%d", i, i+1)
	}
	for _, c := range []struct {
		sql     string
		class   error
		message string
	}{
		{"INSERT INTO trips VALUES (1)", fault.ErrForbidden, "only reads"},
		{"WITH c AS (SELECT 1) DELETE FROM trips", fault.ErrForbidden, "only reads"},
		{"SELECT 1; SELECT 2", fault.ErrForbidden, "second statement"},
		{"SELECT * FROM parquet.`/etc/passwd`", fault.ErrForbidden, "reading the path"},
		{"SELECT * FROM read_text('/etc/passwd')", fault.ErrUnsupported, "the table function read_text"},
		{"SELECT getenv('HOME')", fault.ErrUnsupported, "the function getenv"},
		{"SELECT id::TEXT\nFROM trips", fault.ErrInvalid, "syntax error at :"},
		{"SELECT id\nFROM trips WHERE", fault.ErrInvalid, "(line 2)"},
		{"SELECT ridr FROM trips", fault.ErrInvalid, "no column ridr; some that are in scope are trips.rider"},
		{"SELECT ?, :a", fault.ErrInvalid, "either all ?"},
		{"SELECT " + nested("(", "1", ")", 501), fault.ErrLimit, "limits.nesting"},
		{"SELECT " + nested("NOT ", "true", "", 5000), fault.ErrLimit, "1000 operators"},
		{"SELECT " + nested("1 + ", "1", "", 5000), fault.ErrLimit, "1000 operators"},
		{"SELECT '" + strings.Repeat("x", 1<<20) + "'", fault.ErrLimit, "limits.statement_size"},
		{"SELECT " + nested("CASE ", "id", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", 100) + " FROM trips", fault.ErrLimit, ""},
		{nested("SELECT *, *, *, * FROM (", "SELECT 1", ")", 100), fault.ErrLimit, "10000 columns"},
		{"SELECT 1" + strings.Repeat(", (SELECT 1)", 1000), fault.ErrLimit, "1000 SELECTs"},
		{"SELECT id > 1 AS a0" + aliases.String() + " FROM trips", fault.ErrLimit, ""},
		{"SELECT 1 FROM trips GROUP BY CUBE(" + strings.Repeat("id, ", 20) + "id)", fault.ErrLimit, "grouping sets"},
	} {
		_, err := l.try(inSpark(c.sql))
		short := c.sql[:min(len(c.sql), 100)]
		assert.ErrorIs(t, err, c.class, short)
		assert.ErrorContains(t, err, c.message, short)
	}
}

func TestSparksDialectTakesLongStatements(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	numbered := func(format, separator string, n int) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, separator)
	}
	want := l.rows("SELECT count(*) FROM trips")
	for _, condition := range []string{
		"id IN (" + numbered("%d", ",", 10_000) + ")", "ts IN (" + numbered("%d", ",", 10_000) + ")", numbered("id = %d", " OR ", 600),
		"id IN (" + numbered("SELECT %d", " UNION ALL ", 600) + ")",
	} {
		assert.Equal(t, want, l.rowsFor(inSpark("SELECT count(*) FROM trips WHERE "+condition)), condition[:30])
	}
}

func BenchmarkPlanningALookUp(b *testing.B) {
	dir := b.TempDir()
	testlake.Unpack(b, "record_index_h12", filepath.Join(dir, "trips"))
	root, err := storage.Local(dir)
	require.NoError(b, err)
	tables, err := catalog.New(b.Context(), catalog.Options{Roots: []storage.Store{root}})
	require.NoError(b, err)
	l, err := planner.New(tables, planner.Options{})
	require.NoError(b, err)
	defer l.Close()
	for _, dialect := range []planner.Dialect{planner.DuckDB, planner.Spark} {
		for name, sql := range map[string]string{"rows": "SELECT * FROM trips WHERE id = %d", "sum": "SELECT city, sum(fare) FROM trips WHERE ts = %d GROUP BY city"} {
			b.Run(dialect.String()+"/"+name, func(b *testing.B) {
				for key := 0; b.Loop(); key++ {
					_, err := l.Plan(b.Context(), planner.Request{SQL: fmt.Sprintf(sql, key), Dialect: dialect})
					require.NoError(b, err)
				}
			})
		}
	}
}
