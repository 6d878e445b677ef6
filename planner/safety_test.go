package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner"
)

func TestOnlyQueriesOfServedTablesAreAllowed(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for _, sql := range []string{
		"FROM 'rows.csv'", `FROM "dir/rows"`, "FROM rows.parquet", "DESCRIBE 'rows.csv'", "SUMMARIZE FROM read_csv('rows.csv')",
		"FROM system.main.READ_TEXT('x')", "FROM query_table('trips')", "FROM duckdb_settings()", "FROM hudi_scan(0)", "CALL dbgen(sf = 0)",
		"SELECT current_setting('threads')", "SELECT ('threads').current_setting()", "SELECT json_serialize_plan('FROM x')",
		"SELECT list_transform(['threads'], lambda s: Current_Setting(s))", "FROM trips ORDER BY (SELECT count(*) FROM glob('*'))",
		"FROM range((SELECT count(*) FROM glob('*')))", "FROM trips AT (VERSION => current_setting('threads'))",
		"FROM hudi_timeline((SELECT file FROM glob('*')))", "FROM hudi_explain('FROM glob(''*'')')",
		"PIVOT trips ON city IN ('oslo') USING first(current_setting('threads'))", "PIVOT trips ON city USING sum(fare)",
		"WITH gone AS (DELETE FROM trips RETURNING *) FROM gone", "EXPLAIN ANALYZE CREATE TABLE t (a INT)",
		"SET threads = 1", "PRAGMA version", "INSTALL httpfs", "CREATE MACRO now() AS 1", "FROM trips; FROM trips", "EXPORT DATABASE 'x'",
		"WITH csv AS (SELECT 1) FROM recurring.csv",
	} {
		l.fails(sql, fault.ErrForbidden, "not allowed")
	}
}

func TestDuckDBsOwnViewsAreOutOfReach(t *testing.T) {
	l := open(t)
	for _, sql := range []string{
		"FROM pg_settings", "FROM pg_catalog.pg_settings", "FROM system.main.duckdb_databases", "DESCRIBE pg_settings",
		"WITH early AS (FROM pg_settings), pg_settings AS (SELECT 1) FROM early",
		"WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
		"WITH RECURSIVE pg_settings AS (FROM pg_settings UNION ALL FROM pg_settings) FROM pg_settings",
		"FROM (WITH pg_settings AS (SELECT 1) FROM pg_settings), pg_settings",
		"WITH duc\u212adb_databases AS (SELECT 1) FROM duckdb_databases",
	} {
		l.fails(sql, fault.ErrNotFound, "there is no table")
	}
}

func TestAllowListHidesTables(t *testing.T) {
	l := open(t, "trips", "sql_h12", "hr/pay", "sql_h12")
	onlyTrips := func(name catalog.Name) bool { return name.Table == "trips" }
	for _, sql := range []string{
		"FROM hr.pay", "FROM pay", "DESCRIBE hr.pay", "FROM hudi_files('hr.pay')", "FROM hudi_explain('FROM hr.pay')",
		"FROM trips AT (VERSION => (SELECT max(_hoodie_commit_time) FROM HR.PAY))",
	} {
		_, err := l.try(planner.Request{SQL: sql, Allowed: onlyTrips})
		require.ErrorIs(t, err, fault.ErrNotFound, sql)
		require.NotContains(t, err.Error(), "did you mean")
	}
	for _, sql := range []string{"SHOW TABLES", "SHOW ALL TABLES", "SHOW SCHEMAS", "FROM information_schema.columns", "FROM information_schema.key_column_usage"} {
		rows, err := l.try(planner.Request{SQL: sql, Allowed: onlyTrips})
		require.NoError(t, err)
		require.NotEmpty(t, rows)
		require.NotContains(t, strings.Join(rows, ""), `"hr"`, sql)
	}
}

func TestStatementsPastALimitAreRefused(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	l.fails("SELECT '"+strings.Repeat("x", 1<<20)+"'", fault.ErrLimit, "the limit is 1048576")
	l.fails("SELECT "+strings.Repeat("(", 501)+"1"+strings.Repeat(")", 501), fault.ErrLimit, "500 levels")
	l.fails("SELECT "+strings.Repeat("NOT ", 5000)+"true", fault.ErrLimit, "1000 operators")
	l.fails("SELECT 1"+strings.Repeat(" + 1", 1000), fault.ErrLimit, "1000 operators")
	l.fails("SELECT 1"+strings.Repeat(" UNION ALL SELECT 1", 1000), fault.ErrLimit, "1000 SELECTs")
	l.fails("FROM trips"+strings.Repeat(", trips", 1000), fault.ErrLimit, "or tables")
	l.fails("SELECT $70000", fault.ErrLimit, "65535")
	nested := "SELECT 'trips'"
	for range 9 {
		nested = "SELECT 'trips' FROM hudi_properties((" + nested + ")) LIMIT 1"
	}
	l.fails(nested, fault.ErrLimit, "8 deep")
}

func TestConstantsOfALookUpAreCheckedLikeTheRest(t *testing.T) {
	l := serve(t, open(t, "trips", "sql_h12").dir, planner.Options{MaxStatementBytes: 64})
	l.fails("FROM trips WHERE city = '"+strings.Repeat("x", 64)+"'", fault.ErrLimit, "the limit is 64")
	l.fails("FROM trips WHERE city = '\xff'", fault.ErrInvalid, "not UTF-8")
	l.fails("FROM trips WHERE city = '\x00'", fault.ErrInvalid, "not UTF-8")
}

func TestMistakesAreExplained(t *testing.T) {
	l := open(t, "sales/orders", "sql_h12", "broken", "damaged_base_h12")
	for sql, message := range map[string]string{
		"":                               "empty",
		"SELECT 1\nFORM x y":             "line 2",
		"SELECT '\xff'":                  "not UTF-8",
		"SELECT fair FROM sales.orders":  `"fare"`,
		"SELECT ?":                       "1 parameters, and 0 values",
		"FROM hudi_query()":              "the table is missing; write hudi_query('table'",
		"FROM hudi_files('broken', 1)":   "no place for the argument",
		"FROM hudi_query('broken', 'x')": "'snapshot' or 'read_optimized'",
		"FROM sales.orders AT (VERSION => 'soon')":                              "table sales.orders",
		"FROM sales.orders AT (VERSION => NULL)":                                "null or empty",
		"FROM (SELECT 1) TIMESTAMP AS OF '2020-01-01'":                          "must follow the name",
		"SELECT count(*) FROM hudi_changes('broken', 'latest', follow => true)": "never ends",
	} {
		l.fails(sql, fault.ErrInvalid, message)
	}
	for _, value := range []string{"md5_number('a')", "[{'a': '10'::BIT}]", "MAP {1: 12::BIGNUM}", "union_value(a := '1'::BIT)"} {
		l.fails("SELECT "+value, fault.ErrUnsupported, "cast that to VARCHAR")
	}
	l.fails("FROM orders", fault.ErrNotFound, "did you mean sales.orders?")
	l.fails("FROM broken", fault.ErrCorrupt, "table broken: ")
	l.fails("SELECT sum(fare) FROM broken", fault.ErrCorrupt, "table broken: ")
}
