package planner_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

// temporary takes rows as JSON objects.
func temporary(t *testing.T, name, rows string, fields ...arrow.Field) []planner.TemporaryTable {
	batch := parameters(t, rows, fields...)
	return []planner.TemporaryTable{{Name: name, Schema: batch.Schema(), Rows: batch.NumRows(), Batches: func(yield func(arrow.RecordBatch, error) bool) {
		yield(batch, nil)
	}}}
}

func nullable(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func places(t *testing.T) []planner.TemporaryTable {
	return temporary(t, "Places", `{"city": "oslo", "n": 2}, {"city": "rome", "n": 5}, {"n": 7}`,
		nullable("city", arrow.BinaryTypes.String), nullable("n", arrow.PrimitiveTypes.Int64))
}

func (l *lake) rowsWith(tables []planner.TemporaryTable, dialect planner.Dialect, sql string) []string {
	l.t.Helper()
	rows, err := l.try(planner.Request{SQL: sql, Dialect: dialect, Temporary: tables})
	require.NoError(l.t, err, sql)
	return rows
}

func TestATemporaryTablePrunesWhatItIsJoinedTo(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	plain, tables := l.withoutRuntimeFilters(), places(t)
	for from, want := range map[string]string{
		"trips JOIN places USING (city)":                                 "city IN ('oslo', 'rome')",
		"trips JOIN temp.places p USING (city) WHERE p.n > 2":            "city IN ('rome')",
		"trips JOIN hudi.TEMP.places p USING (city) WHERE abs(p.n) = 2":  "city IN ('oslo')",
		"trips JOIN places USING (city) WHERE n > 100":                   "false",
		"trips WHERE id IN (SELECT n FROM places)":                       "id IN (2, 5, 7)",
		"trips WHERE id > (SELECT max(n) FROM places WHERE city < 'p')":  "id > 2",
		"trips LEFT JOIN places USING (city)":                            "",
		"trips WHERE city NOT IN (SELECT city FROM places WHERE n < 6)":  "",
		"trips t JOIN places p ON t.city = p.city AND (n = 2 OR id > 3)": "city IN ('oslo', 'rome')",
	} {
		sql := "SELECT id FROM " + from
		for _, dialect := range []planner.Dialect{planner.DuckDB, planner.Spark} {
			assert.ElementsMatch(t, plain.rowsWith(tables, dialect, sql), l.rowsWith(tables, dialect, sql), sql)
			steps := l.rowsWith(tables, dialect, `SELECT detail FROM hudi_explain(`+sqltext.Text(strings.ReplaceAll(sql, "'p'", "chr(112)"))+")")
			assert.Equal(t, want, runtimeFiltersIn(steps), "%s in %s", sql, dialect)
		}
	}
	assert.Len(t, l.rowsWith(tables, planner.DuckDB, "FROM trips JOIN places USING (city) WHERE n = 5"), 1)
}

func TestATemporaryTableIsListedAndDescribed(t *testing.T) {
	l, tables := open(t, "trips", "sql_h12"), places(t)
	for sql, want := range map[string][]string{
		"SHOW TABLES": {`["trips","main","trips"]`, `["temp.Places","temp","Places"]`},
		`SELECT name, "temporary" FROM (SHOW ALL TABLES)`: {`["trips",false]`, `["Places",true]`},
		"SELECT schema_name FROM (SHOW SCHEMAS)":          {`["main"]`, `["temp"]`},
		"SELECT column_type FROM (DESCRIBE places)":       {`["VARCHAR"]`, `["BIGINT"]`},
	} {
		assert.Equal(t, want, l.rowsWith(tables, planner.DuckDB, sql), sql)
	}
	for sql, want := range map[string][]string{
		"SHOW TABLES":            {`["","Places",true]`, `["default","trips",false]`},
		"DESCRIBE places":        {`["city","string",null]`, `["n","bigint",null]`},
		"SHOW COLUMNS IN places": {`["city"]`, `["n"]`},
	} {
		assert.Equal(t, want, l.rowsWith(tables, planner.Spark, sql), sql)
	}
	for _, sql := range []string{"FROM hudi_timeline('places')", "FROM places TIMESTAMP AS OF '2025-01-01'"} {
		_, err := l.try(planner.Request{SQL: sql, Temporary: tables})
		assert.ErrorContains(t, err, "Places is a temporary table")
	}
	l.fails("SELECT column_type FROM (DESCRIBE places)", fault.ErrNotFound, "no table places")
}

func TestAPlanOfATemporaryTableStaysInItsProcess(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for sql, private := range map[string]bool{
		"FROM trips": false, "FROM places": true, "SHOW TABLES": true, "FROM hudi_explain('FROM trips, places')": true,
		"FROM trips AT (TIMESTAMP => (SELECT (2900 + max(n)) || '-01-01' FROM places))": true,
	} {
		plan, err := l.Plan(t.Context(), planner.Request{SQL: sql, Temporary: places(t)})
		require.NoError(t, err, sql)
		_, err = plan.Split(t.Context(), 2)
		assert.Equal(t, []bool{private, private, private}, []bool{plan.IsPrivate(), !plan.IsPinned(), err != nil}, sql)
	}
}

func TestThePlanCacheTellsTemporaryTablesApart(t *testing.T) {
	l, long := open(t, "trips", "sql_h12"), arrow.PrimitiveTypes.Int64
	two := temporary(t, "t", `{"a": 1, "b": 2}`, nullable("a", long), nullable("b", long))
	contrived := "a{" + long.Fingerprint() + "};Fnb"
	one := temporary(t, "t", `{"`+contrived+`": 3}`, nullable(contrived, long))
	require.Equal(t, two[0].Schema.Fingerprint(), one[0].Schema.Fingerprint())

	assert.Equal(t, []string{"[3]"}, l.rowsWith(one, planner.DuckDB, "FROM t"))
	assert.Equal(t, []string{"[1,2]"}, l.rowsWith(two, planner.DuckDB, "FROM t"))
	two = temporary(t, "t", `{"a": 4, "b": 5}`, nullable("a", long), nullable("b", long))
	assert.Equal(t, []string{"[4,5]"}, l.rowsWith(two, planner.DuckDB, "FROM t"))
}

func TestTimesAndIntervalsReachDuckDB(t *testing.T) {
	tables := temporary(t, "t", `{"clock": "01:02:03", "span": {"months": 1, "days": 2, "nanoseconds": 3000}}, {}`,
		nullable("clock", arrow.FixedWidthTypes.Time64us), nullable("span", arrow.FixedWidthTypes.MonthDayNanoInterval))
	rows := open(t).rowsWith(tables, planner.DuckDB, "SELECT clock::TEXT, span::TEXT FROM t WHERE clock > '01:00' AND span > INTERVAL 1 DAY")
	assert.Equal(t, []string{`["01:02:03","1 month 2 days 00:00:00.000003"]`}, rows)
}

func TestNoViewReadsATemporaryTable(t *testing.T) {
	l, _ := open(t, "temp/trips", "sql_h12", "sales/trips", "sql_h12").declaring(
		declared{"sales.declared": "SELECT id FROM trips UNION SELECT id FROM temp.trips", "sales.sparked": "spark:SELECT id FROM trips"},
		views{"stored": sparkView("sales", "id int", "SELECT id FROM trips"), "hidden": sparkView("temp", "id int", "SELECT id FROM trips")})
	tables := temporary(t, "trips", `{"id": 99}`, nullable("id", arrow.PrimitiveTypes.Int32))
	for _, dialect := range []planner.Dialect{planner.DuckDB, planner.Spark} {
		for _, view := range []string{"sales.declared", "sales.sparked", "stored"} {
			assert.Equal(t, []string{"[13,99]"}, l.rowsWith(tables, dialect, "SELECT max(v.id), max(t.id) FROM "+view+" v, trips t"), view)
		}
		_, err := l.try(planner.Request{SQL: "SELECT id FROM hidden", Dialect: dialect, Temporary: tables})
		assert.ErrorContains(t, err, "a temporary table of this session hides")
	}
}
