package planner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
)

func TestSpellingsOfOneQueryAgree(t *testing.T) {
	l := open(t, "trips", "sql_h12", "sales/trips", "life_cow_h12", `odd "one's"`, "sql_h12")
	want := l.rows("SELECT id FROM trips")
	require.Len(t, want, 12)
	for _, sql := range []string{
		"select ID from TRIPS;", "\ufeffSELECT\u00a0id\r\nFROM /* é /* ? */ */ trips -- ?", `SELECT id FROM "hudi"."main"."Trips"`,
		"SELECT main.trips.id FROM trips", "SELECT hudi.main.trips.id FROM hudi.trips", "SELECT t.id FROM t: trips",
		"SELECT f FROM trips AS t(a, b, c, d, e, f)", "SELECT id FROM (TABLE trips)", "SELECT id FROM trips WHERE $$?$$ = E'\\?'[-1]",
		`SELECT id FROM "odd ""one's"""`, `SELECT id FROM hudi_query('odd "one''s"')`, "SELECT id FROM HUDI_QUERY('Main.Trips', 'SNAPSHOT')",
		"SELECT hudi_query.id FROM hudi_query('tr' || 'ips', mode := 'snapshot')",
		"SELECT id FROM trips FOR SYSTEM_TIME AS OF TIMESTAMP '2099-01-01'", "SELECT t.id FROM trips VERSION AS OF 20990101000000 t",
		"SELECT id FROM trips t AT (TIMESTAMP => now() + INTERVAL 100 YEAR)",
		"SELECT id FROM hudi_query('trips', 'snapshot', (SELECT max(completed) FROM hudi_timeline('trips')))",
		"SELECT DISTINCT main.trips.id FROM main.trips, sales.trips WHERE sales.trips.id IS NOT NULL",
		"SELECT id FROM trips TIMESTAMP AS OF current_timestamp + INTERVAL 100 years t", "SELECT id FROM trips TIMESTAMP AS OF '2099-01-02'::date - 1",
		"SELECT `id` AS `it's -- ?` FROM `main`.`trips` WHERE length('a/*x*/b') = 7 AND '/*' = chr(47) || '*'",
		"SELECT id FROM trips TIMESTAMP AS OF current_timestamp()", `SELECT id FROM trips TIMESTAMP AS OF "2099-01-01 12:00"`, `SELECT id FROM hudi_query("trips")`,
		"SELECT id FROM trips TIMESTAMP AS OF timestamp with time zone '2099-01-01'", "SELECT id FROM trips TIMESTAMP AS OF '2099-01-01'::timestamp without time zone t",
		"WITH trips AS (FROM trips) SELECT id FROM trips", "SELECT of FROM (SELECT version AS of FROM (SELECT id AS version FROM trips))",
		"SELECT id FROM hudi_query('trips') WITH ORDINALITY WHERE ordinality <= 12", "SELECT t.id FROM trips t TIMESTAMP AS OF '2099-01-01'",
		"WITH RECURSIVE r AS (SELECT min(id) AS id FROM trips UNION SELECT t.id FROM r JOIN trips t ON t.id > r.id) FROM r",
	} {
		require.ElementsMatch(t, want, l.rows(sql), sql)
	}
	inSales, err := l.try(planner.Request{SQL: "FROM trips", Schema: "sales"})
	require.NoError(t, err)
	require.ElementsMatch(t, l.rows("FROM sales.trips"), inSales)
}

func TestOrdinalityNumbersAReportInItsOrder(t *testing.T) {
	l := open(t, "t", "sql_h12")
	want := l.rows("SELECT requested, row_number() OVER (ORDER BY requested) FROM hudi_timeline('t') ORDER BY 1")
	require.Greater(t, len(want), 1)
	require.Equal(t, want, l.rows("SELECT requested, ordinality FROM hudi_timeline('t') WITH ORDINALITY"))
	require.Equal(t, want[1:2], l.rows("SELECT a, n FROM hudi_timeline('t') WITH ORDINALITY AS x(a, b, c, d, e, f, n) WHERE n = 2"))
}

// DuckDB prints a tree with brackets around each operator and join.
func TestLongChainsWithinTheLimitsRun(t *testing.T) {
	l := open(t)
	require.Equal(t, []string{"[991]"}, l.rows("SELECT 1"+strings.Repeat(" + 1", 990)))
	require.Len(t, l.rows("SELECT 1"+strings.Repeat(" UNION ALL SELECT 1", 900)), 901)
	require.Len(t, l.rows("SELECT 1"+strings.Repeat(" UNION SELECT 1 EXCEPT SELECT 2", 100)), 1)
	require.Equal(t, []string{"[1]"}, l.rows("SELECT "+strings.Repeat("abs(", 400)+"1"+strings.Repeat(")", 400)))
	require.Equal(t, []string{"[1]"}, l.rows("SELECT count(*) FROM range(1)"+strings.Repeat(", (VALUES (1))", 30)))
}

func TestBothRoutesGiveTheSameValuesAndSchema(t *testing.T) {
	for _, name := range testlake.Cases(t, "types_*_h12") {
		l := open(t, "t", name)
		direct, err := l.Plan(t.Context(), planner.Request{SQL: "FROM t"})
		require.NoError(t, err)
		sorted, err := l.Plan(t.Context(), planner.Request{SQL: "FROM t ORDER BY id"})
		require.NoError(t, err)
		require.True(t, direct.Schema().Equal(sorted.Schema()))
		require.ElementsMatch(t, l.rows("FROM t"), l.rows("FROM t ORDER BY id"))
	}
}

func TestColumnsComeInSparksOrder(t *testing.T) {
	l := open(t, "t", "indexed_dms_h11")
	last := func(source string) []string {
		return l.rows("SELECT list(column_name)[-2:] FROM (DESCRIBE FROM " + source + ")")
	}
	require.Equal(t, []string{`[["Op","city"]]`}, last("t"))
	require.Equal(t, last("t"), last("t AT (VERSION => '20990101')"))
	require.Equal(t, last("t"), l.rows("SELECT list(column_name ORDER BY ordinal_position)[-2:] FROM information_schema.columns"))
	require.Equal(t, []string{`[["city","Op"]]`}, last("hudi_table_changes('t', 'latest_state', 'earliest')"))
	for _, sql := range []string{"FROM t WHERE id = 4", "FROM t WHERE id = 4 ORDER BY id"} {
		require.Regexp(t, `"I","lima"]$`, l.rows(sql)[0])
	}
}

func TestCatalogStatements(t *testing.T) {
	l := open(t, "trips", "sql_h12", "a/b/c", "sql_h12", "future", "future_version_h12")
	require.Equal(t, []string{`["a_b.c","a_b","c"]`, `["future","main","future"]`, `["trips","main","trips"]`}, l.rows("show tables"))
	require.Equal(t, []string{`["c"]`}, l.rows("SHOW TABLES FROM A_B"))
	require.Len(t, l.rows("SHOW ALL TABLES"), 3)
	require.Equal(t, []string{`["hudi"]`}, l.rows("SHOW DATABASES"))
	for _, sql := range []string{"DESCRIBE trips", "desc table a_b.c;", "SHOW trips", "SHOW COLUMNS FROM trips", "DESCRIBE SELECT * FROM trips",
		"DESCRIBE hudi_query('trips')", "DESCRIBE trips AT (VERSION => '20990101')"} {
		require.Contains(t, l.rows(sql), `["fare","DOUBLE","YES",null,null,null]`, sql)
	}
	require.Equal(t, []string{`["13"]`}, l.rows("SELECT max FROM (SUMMARIZE trips) WHERE column_name = 'id'"))
	require.Equal(t, []string{`["c",8]`, `["trips",8]`},
		l.rows("SELECT table_name, ordinal_position FROM information_schema.columns WHERE column_name = 'fare' ORDER BY 1"))
	require.Contains(t, l.rows("EXPLAIN SELECT id FROM trips")[0], "physical_plan")
	require.Equal(t, []string{`["a"]`}, l.rows("SELECT 'a'::ENUM('a', 'b')"))
}

func TestFileReportsAgree(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	require.ElementsMatch(t, l.rows("SELECT partition_path, file_groups, base_bytes, log_bytes FROM hudi_partitions('trips')"),
		l.rows(`SELECT partition_path, count(DISTINCT file_id), sum(if(kind = 'base', bytes, 0))::BIGINT, sum(if(kind = 'log', bytes, 0))::BIGINT
			FROM hudi_files('trips') GROUP BY 1`))
	files := l.rows("SELECT path, bytes FROM hudi_files('trips') WHERE partition_path = 'oslo' AND kind = 'base'")
	onDisk, err := filepath.Glob(filepath.Join(l.dir, "trips", "oslo", "*.parquet"))
	require.NoError(t, err)
	info, err := os.Stat(onDisk[0])
	require.NoError(t, err)
	require.Equal(t, []string{testlake.Spell([]any{"oslo/" + info.Name(), info.Size()})}, files)
}

func TestParametersStayValues(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	text := func(name string) arrow.Field { return arrow.Field{Name: name, Type: arrow.BinaryTypes.String} }
	number := arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}
	for sql, c := range map[string]struct {
		bound arrow.RecordBatch
		want  []string
	}{
		"SELECT '?', ?": {parameters(t, `{"s": "'); --\u0000"}`, text("s")), []string{`["?","'); --\u0000"]`}},
		"SELECT 1-?":    {parameters(t, `{"n": -5}`, number), []string{"[6]"}},
		"SELECT chr(?)": {parameters(t, `{"n": 65}`, number), []string{`["A"]`}},
		"SELECT $2, $1": {parameters(t, `{"s": "x", "n": 1}`, text("s"), number), []string{`[1,"x"]`}},
		"SELECT id FROM trips WHERE id = $N AND city = $s":    {parameters(t, `{"s": "oslo", "n": 4}`, text("s"), number), []string{"[4]"}},
		"SELECT id FROM trips TIMESTAMP AS OF ? WHERE id = ?": {parameters(t, `{"s": "2099-01-01", "n": 4}`, text("s"), number), []string{"[4]"}},
		"SELECT id FROM trips WHERE id IN ?": {
			parameters(t, `{"l": [4, 99]}`, arrow.Field{Name: "l", Type: arrow.ListOf(number.Type)}), []string{"[4]"},
		},
	} {
		got, err := l.try(planner.Request{SQL: sql, Parameters: c.bound})
		require.NoError(t, err, sql)
		require.Equal(t, c.want, got, sql)
	}
}

func TestDescribeInfersParameters(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	result, bound, err := l.Describe(t.Context(), planner.Request{SQL: "SELECT fare FROM trips AT (VERSION => ?) WHERE id = ? AND ts > ?"})
	require.NoError(t, err)
	require.Equal(t, [][2]string{{"fare", "double"}}, testlake.Columns(result))
	require.Equal(t, [][2]string{{"$1", "string"}, {"$2", "int"}, {"$3", "bigint"}}, testlake.Columns(bound))
	result, _, err = l.Describe(t.Context(), planner.Request{SQL: "SELECT ? AS anything"})
	require.NoError(t, err)
	require.Equal(t, [][2]string{{"anything", "string"}}, testlake.Columns(result))
	require.Zero(t, l.dataFilesOpened())
}

func TestAPlanKeepsItsTime(t *testing.T) {
	l := open(t)
	const sql = "SELECT now(), current_timestamp, localtimestamp"
	plan, err := l.Plan(t.Context(), planner.Request{SQL: sql})
	require.NoError(t, err)
	first, err := rowsOf(t.Context(), plan)
	require.NoError(t, err)
	again, err := rowsOf(t.Context(), plan)
	require.NoError(t, err)
	require.Equal(t, first, again)
	require.NotEqual(t, first, l.rows(sql))
}

func TestCurrentSchemaIsTheSessions(t *testing.T) {
	l := open(t, "trips", "life_cow_h12", "sales/orders", "life_cow_h12")
	const sql = "SELECT table_name, current_schemas(false) FROM information_schema.tables WHERE table_schema = current_schema"
	for schema, want := range map[string]string{"": `["trips",["main"]]`, "sales": `["orders",["sales","main"]]`} {
		got, err := l.try(planner.Request{SQL: sql, Schema: schema})
		require.NoError(t, err)
		require.Equal(t, []string{want}, got)
	}
}

func TestWorkStopsWithTheConsumer(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for _, sql := range []string{"FROM trips", "FROM trips, range(1000000000000)", "FROM hudi_changes('trips', 'earliest', follow => true) WHERE op = 'i'"} {
		plan, err := l.Plan(t.Context(), planner.Request{SQL: sql})
		require.NoError(t, err)
		for batch, err := range plan.Run(t.Context()) {
			if require.NoError(t, err); batch.Rows.NumRows() > 0 {
				break
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	plan, err := l.Plan(ctx, planner.Request{SQL: "SELECT sum(id * range) FROM trips, range(1000000000000)"})
	require.NoError(t, err)
	go cancel()
	_, err = rowsOf(ctx, plan)
	require.ErrorIs(t, err, context.Canceled)
}

func TestFromUnixtimeTakesFractions(t *testing.T) {
	require.Equal(t, []string{`["1970-01-01 00:00:01","1970",null]`},
		open(t).rows("SELECT from_unixtime(1999 / 1000), from_unixtime(5, 'yyyy'), from_unixtime('nan'::DOUBLE)"))
}

func TestDateAddStaysDuckDBsAndDateaddIsSparks(t *testing.T) {
	l := open(t)
	for _, call := range []string{
		"date_add(max(DATE '2024-01-02'), 1)", "date_add(DATE '2024-01-02', INTERVAL (count(*)) DAY)::DATE", "identity(dateadd('2024-01-02', 1))",
		"dateadd(DATE '2024-01-02', 1)", "dateadd(TIMESTAMP '2024-01-02 23:00', 1)", "dateadd(TIMESTAMPTZ '2024-01-02 23:00', 1)",
	} {
		require.Equal(t, []string{`["2024-01-03"]`}, l.rows("SELECT ("+call+")::VARCHAR"), call)
	}
}

func TestALateFailureIsNotAShortAnswer(t *testing.T) {
	open(t).fails("SELECT if(range < 3000000, range, error('too far')) FROM range(4000000)", fault.ErrInvalid, "too far")
}

func TestAQueryBeyondTheBudgetFailsAlone(t *testing.T) {
	l := serve(t, t.TempDir(), planner.Options{Memory: 32 << 20, TempDir: t.TempDir()})
	l.fails("SELECT len(list(range)) FROM range(100000000)", fault.ErrLimit, "memory budget")
	for _, huge := range []string{"range(30000000 + range)", "system.main.repeat('x', 100000 + range)", "repeat([1], 1000000 + range)"} {
		l.fails("SELECT max(len("+huge+")) FROM range(2000)", fault.ErrLimit, "memory budget")
	}
	require.Equal(t, []string{"[1500000]"}, l.rows("SELECT count(*) FROM (FROM range(1500000) t(a) ORDER BY md5(a::TEXT) OFFSET 0)"))
}

func TestALongListMeansWhatAShortOneDoes(t *testing.T) {
	l := open(t, "t", "sql_h12")
	for _, c := range []struct{ sql, items, padding string }{
		{"SELECT id, id NOT IN (%s), nullif(id, 2) IN (%[1]s) FROM t", "-1, 4, 3000000000", ", 77"},
		{"SELECT id FROM t WHERE fare IN (%s) OR id::VARCHAR IN (%[1]s)", "40, 01", ",\n77"},
		{"SELECT id FROM t WHERE city IN (%s) OR upper(city) COLLATE NOCASE IN (%[1]s)", `'oslo', 'it''s "\ <é'`, ", ''"},
		{"SELECT id FROM t WHERE id IN (%s) OR fare IN (%[1]s)", "'04', ' 5'", ", '77'"},
		{"SELECT id FROM t WHERE DATE '2025-01-01' + id IN (%s)", "'2025-1-5'", ", '2001-01-01'"},
		{"SELECT list_filter([id, 1], lambda x: x IN (%s)) FROM t", "1, 4", ", 77"},
		{"SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.id = b.id AND a.id + b.id IN (%s)", "2, 8", ", 77"},
		{"SELECT id IN (%s), count(*) FROM t GROUP BY id IN (%[1]s)", "2, 8", ", 77"},
		{"SELECT id FROM t AT (VERSION => if(1 IN (%s), '20990101', NULL))", "1", ", 77"},
	} {
		want, long := l.rows(fmt.Sprintf(c.sql, c.items+c.padding)), fmt.Sprintf(c.sql, c.items+strings.Repeat(c.padding, 5000))
		require.NotEmpty(t, want, c.sql)
		require.ElementsMatch(t, want, l.rows(long), c.sql)
		_, _, err := l.Describe(t.Context(), planner.Request{SQL: long})
		require.NoError(t, err, c.sql)
	}
	list := "4" + strings.Repeat(", 77", 5000)
	got, err := l.try(planner.Request{
		SQL: "SELECT id FROM t WHERE id IN (" + list + ") AND id > ?", Parameters: parameters(t, `{"n": 1}`, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}),
	})
	require.NoError(t, err)
	require.Equal(t, []string{"[4]"}, got)
	_, err = l.Plan(t.Context(), planner.Request{SQL: "FROM hudi_changes('t', 'earliest', follow => true) WHERE after.id IN (" + list + ")"})
	require.NoError(t, err)
}

func TestALongOrMeansWhatAShortOneDoesAndIsNotFactored(t *testing.T) {
	l := open(t, "t", "sql_h12")
	for _, c := range []struct{ sql, terms, padding string }{
		{"SELECT id FROM t WHERE %s", "city = 'oslo' AND id > 0 OR city = 'rome' AND id = NULL", " OR city = 'x' AND id = 77"},
		{"SELECT count(*) FROM t WHERE id > 0 AND (%s)", "reverse(city) = 'olso'", " OR reverse(city) = 'x'"},
		{"SELECT a.id FROM t a JOIN range(9) b ON a.id = b.range WHERE %s", "a.city = 'oslo' AND a.id > 0", " OR a.city = 'x' AND a.id = 77"},
	} {
		want, long := l.rows(fmt.Sprintf(c.sql, c.terms+c.padding)), fmt.Sprintf(c.sql, c.terms+strings.Repeat(c.padding, 60))
		require.NotEmpty(t, want, c.sql)
		files := l.dataFilesOpened()
		require.ElementsMatch(t, want, l.rows(long), c.sql)
		require.Equal(t, files, l.dataFilesOpened(), c.sql)
	}
	var pairs []string
	for id := range 60 {
		pairs = append(pairs, fmt.Sprintf("id = %d AND fare = %[1]d", id))
	}
	plan := l.rows("EXPLAIN (FORMAT json) SELECT count(*) FROM t WHERE " + strings.Join(pairs, " OR "))
	require.Equal(t, 1, strings.Count(plan[0], "(id = 59)"))
}

func TestWhatDuckDBPrintsWronglyKeepsItsMeaning(t *testing.T) {
	l := open(t)
	for sql, want := range map[string][]string{
		"(FROM range(9) ORDER BY 1 LIMIT 4) OFFSET 2":                                {"[2]", "[3]"},
		"((FROM range(9) ORDER BY 1 LIMIT 4) ORDER BY 1 DESC LIMIT 3) LIMIT 2":       {"[3]", "[2]"},
		"(FROM range(2) UNION ALL SELECT 5 ORDER BY 1 LIMIT 2) ORDER BY 1 DESC":      {"[1]", "[0]"},
		"WITH c AS (SELECT 7) (VALUES ((FROM c)), (2), (1) LIMIT 2) ORDER BY 1":      {"[2]", "[7]"},
		`SELECT l[1]."it's" FROM (SELECT [{"it's": 1, "it''s": 2}] l)`:               {"[1]"},
		"SELECT (s COLLATE nocase)[1], (s COLLATE nocase)[2:] FROM (SELECT 'abc' s)": {`["a","bc"]`},
	} {
		require.Equal(t, want, l.rows(sql), sql)
	}
}

func TestParametersAreNumberedInTheOrderOfTheText(t *testing.T) {
	number := func(name string) arrow.Field { return arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32} }
	l, bound := open(t), parameters(t, `{"x": 6, "y": 1}`, number("x"), number("y"))
	for _, marks := range [][]any{{"?", "?"}, {"$b", "$a"}} {
		sql := fmt.Sprintf("SELECT count(*) OVER w FROM range(10) WHERE range > %s WINDOW w AS (ORDER BY range ROWS %s PRECEDING) ORDER BY 1", marks...)
		got, err := l.try(planner.Request{SQL: sql, Parameters: bound})
		require.NoError(t, err)
		require.Equal(t, []string{"[1]", "[2]", "[2]"}, got, sql)
	}
}
