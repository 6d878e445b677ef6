package planner_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner"
)

// answers checks the rows of some statements from a client of PostgreSQL. A semicolon ends each row but the last.
func (l *lake) answers(change func(*planner.Request), cases map[string]string) {
	l.t.Helper()
	for sql, want := range cases {
		request := inPostgres(sql)
		if change != nil {
			change(&request)
		}
		if lines, err := l.printed(request); assert.NoError(l.t, err, sql) {
			assert.Equal(l.t, want, strings.Join(lines[1:], "; "), sql)
		}
	}
}

const listRelations = `SELECT nspname, relname, relkind FROM pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace`

func TestPostgreSQLsCatalogListsAndDescribes(t *testing.T) {
	l, _ := openMetastore(t)
	l.answers(nil, map[string]string{
		listRelations + " ORDER BY 1, 2":                                                                           "main|cabs|r; sales|riders|v; sales|trips|r; sales|trips_ro|r; sales|trips_rt|r",
		listRelations + " WHERE pg_table_is_visible(c.oid)":                                                        "main|cabs|r",
		"SELECT oid::regclass FROM pg_class WHERE relname IN ('cabs', 'riders') ORDER BY relname":                  "cabs; sales.riders",
		`SELECT 'cabs'::regclass = 'public.CABS'::regclass, 'hudi.main."cabs"'::regclass::oid`:                     "t|1948758317",
		"SELECT count(*) FROM public.cabs WHERE public.cabs.id > 0":                                                "8",
		"SELECT obj_description('sales.trips'::regclass, 'pg_class'), obj_description('cabs'::regclass)":           "rides|NULL",
		"SELECT pg_get_viewdef('sales.riders', true), (SELECT definition FROM pg_views)":                           "SELECT rider FROM trips|SELECT rider FROM trips",
		"SELECT column_name, udt_name FROM information_schema.columns WHERE table_name = 'riders'":                 "Who|text",
		"SELECT current_database(), current_schema, current_user, (current_schemas(true))[1], left(version(), 15)": "hudi|main|ann|pg_catalog|PostgreSQL 15.0",
		"SELECT current_setting('timezone'), current_setting('x.y', true), set_config('jit', 'off', false)":        "UTC|NULL|off",
		"SELECT current_setting(name) FROM pg_settings WHERE name LIKE 'search%'":                                  "main",
		`SELECT attname, format_type(atttypid, atttypmod), col_description(attrelid, attnum) FROM pg_attribute
			WHERE attrelid = 'sales.trips'::regclass AND attname IN ('id', 'rider') ORDER BY attnum`: "id|integer|NULL; rider|text|who's riding",
	})
	l.answers(func(r *planner.Request) { r.Schema = "sales" }, map[string]string{
		"SELECT count(*), 'sales.riders'::regclass FROM pg_class WHERE pg_table_is_visible(oid)": "5|riders",
	})
	l.answers(func(r *planner.Request) { r.Dialect = planner.Spark }, map[string]string{
		`SELECT "relname" FROM pg_catalog.pg_class WHERE relkind = 'v'::"char"`: "riders", `SELECT "pg_catalog.", 1 / 2`: "pg_catalog.|0.5",
	})
	for sql, class := range map[string]error{
		"SELECT set_config('TimeZone', 'Europe/Oslo', false)": fault.ErrUnsupported, "SELECT current_setting('memory_limit')": fault.ErrInvalid,
		"SELECT 'riders'::regclass": fault.ErrNotFound, "SELECT regexp_matches('a', 'a')": fault.ErrUnsupported, `SELECT U&'\0061'`: fault.ErrUnsupported,
	} {
		_, err := l.try(inPostgres(sql))
		require.ErrorIs(t, err, class, sql)
	}
}

func TestPostgreSQLsCatalogHasOnlyWhatTheUserMayRead(t *testing.T) {
	l := open(t, "trips", "sql_h12", "hr/pay", "sql_h12")
	hidden, err := l.printed(inPostgres("SELECT 'hr.pay'::regclass::oid"))
	require.NoError(t, err)
	restrict := func(r *planner.Request) {
		r.Allowed = func(name catalog.Name) bool { return name.Table == "trips" }
		r.Policies = func(*catalog.Table) []catalog.Policy { return []catalog.Policy{{Hide: []string{"rider"}}} }
	}
	l.answers(restrict, map[string]string{
		listRelations: "main|trips|r",
		"SELECT schema_name FROM information_schema.schemata":                                   "information_schema; main; pg_catalog",
		"SELECT count(*) FROM pg_attribute WHERE attrelid = " + hidden[1]:                       "0",
		"SELECT to_regclass('hr.pay'), " + hidden[1] + "::regclass":                             "NULL|" + hidden[1],
		`SELECT attname FROM pg_attribute WHERE attname NOT LIKE '\_%' ORDER BY attnum`:         "id; fare; ts; city",
		"SELECT count(*) FROM information_schema.columns WHERE column_name = 'rider'":           "0",
		"SELECT has_table_privilege('trips', 'SELECT'), has_table_privilege('trips', 'insert')": "t|f",
	})
}

func TestDescribingOneTableOpensNoOther(t *testing.T) {
	l := open(t, "my_trips", "sql_h12", "myxtrips", "sql_h12", "cabs", "sql_h12", "sales/my_trips", "sql_h12")
	const joined = `SELECT attname, typname, description FROM pg_namespace n JOIN pg_class c ON relnamespace = n.oid
		LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 LEFT JOIN pg_type t ON t.oid = atttypid
		LEFT JOIN pg_description ON objoid = attrelid AND objsubid = attnum WHERE nspname = 'main' AND `
	for _, sql := range []string{
		"SELECT attname FROM pg_attribute WHERE attrelid = 'my_trips'::regclass AND $1 <> ''",
		"SELECT attname, col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = $1::regclass",
		"SELECT attname FROM pg_attribute WHERE attrelid = (SELECT oid FROM pg_class WHERE relname = $1 AND relnamespace = 2200)",
		joined + "relname IN ($1) AND relkind = ANY(ARRAY['r', 'v']) AND pg_table_is_visible(c.oid)",
		joined + `relname LIKE replace($1, '_', '\_')`,
		joined + "relname ~ ('^(' || $1 || ')$')",
		"SELECT column_name FROM information_schema.columns WHERE table_schema = 'main' AND quote_ident(table_name) = $1",
		"SELECT column_name FROM information_schema.columns WHERE table_schema = 'main' AND lower(table_name) = $1",
		`SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass UNION ALL SELECT (SELECT min(attname) FROM generate_series(0, cardinality(prattrs)) s,
			pg_attribute WHERE attrelid = r.prrelid AND attnum = prattrs[s]) FROM pg_publication_rel r JOIN pg_class c ON c.oid = prrelid`,
		`SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass UNION ALL SELECT min(attname)
			FROM (SELECT conrelid, unnest(conkey) AS place FROM pg_constraint) JOIN pg_attribute ON attrelid = conrelid AND attnum = place GROUP BY conrelid`,
		"SELECT column_name FROM information_schema.tables t JOIN information_schema.columns USING (table_schema, table_name) WHERE t.table_name = $1 AND t.table_schema = 'main'",
	} {
		fresh, request := l.reopen(planner.Options{}), inPostgres(sql)
		request.Parameters = parameters(t, `{"1": "my_trips"}`, arrow.Field{Name: "1", Type: arrow.BinaryTypes.String})
		rows, err := fresh.try(request)
		require.NoError(t, err, sql)
		assert.Len(t, rows, 10, sql)
		_, files := fresh.store.Take()
		opened := map[string]bool{}
		for _, file := range files {
			table, _, _ := strings.Cut(file, "/.hoodie")
			opened[table] = true
		}
		assert.Equal(t, []string{"my_trips"}, slices.Sorted(maps.Keys(opened)), sql)
	}
}

func TestPostgreSQLsMeaningsStillPrune(t *testing.T) {
	l := open(t, "trips", "sql_h12", "t", "partitions_typed_kept_h12")
	for sql, files := range map[string]int{
		"SELECT sum(ts) / 2 FROM public.trips WHERE city = ANY('{oslo,lima}')":    2,
		"SELECT * FROM trips WHERE city::text = 'oslo'":                           1,
		`SELECT * FROM trips WHERE city ~ '^o' OR city LIKE 'x\_'`:                1,
		`SELECT * FROM trips WHERE city IN ('oslo', '1.5')`:                       1,
		`SELECT * FROM trips WHERE city = 'oslo' OR city = 'a\b'`:                 1,
		"SELECT * FROM trips WHERE (city, id) = ('oslo', 1)":                      1,
		"SELECT * FROM trips WHERE city = ANY(string_to_array('oslo,lima', ','))": 2,
		"SELECT * FROM t WHERE to_char(day, 'YYYYMMDD') = '20240109'":             2,
		"SELECT * FROM t WHERE day = TO_DATE('2024-01-09', 'YYYY-MM-DD')":         2,
		"SELECT * FROM t WHERE date_trunc('day', day) = '2024-01-09'":             2,
		"SELECT * FROM t WHERE extract(doy FROM day) = 9":                         2,
	} {
		_, err := l.try(inPostgres(sql))
		require.NoError(t, err, sql)
		assert.Equal(t, files, l.dataFilesOpened(), sql)
	}
	for id := range 3 {
		plan, err := l.Plan(t.Context(), inPostgres(fmt.Sprint(`SELECT "t"."rider" AS "who", fare FROM trips AS "t" WHERE id = `, id)))
		require.NoError(t, err)
		require.False(t, plan.UsesEngine())
	}
}

func TestPostgreSQLsMeaningsStayOnItsPort(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	const sql = "SELECT id / 2 FROM trips WHERE id = 9"
	for range 2 {
		require.Equal(t, []string{"[4.5]"}, l.rows(sql))
		l.answers(nil, map[string]string{sql: "4"})
	}
	l.fails("FROM pg_catalog.pg_class", fault.ErrNotFound, "there is no table")
	l.fails("FROM public.trips", fault.ErrNotFound, "there is no table")

	plan, err := l.Plan(t.Context(), inPostgres(sql))
	require.NoError(t, err)
	_, err = plan.Split(t.Context(), 1)
	require.ErrorIs(t, err, fault.ErrUnsupported)
}

func TestTheSafetyCheckHoldsForPostgreSQL(t *testing.T) {
	l := open(t)
	nested := func(before, after string) string {
		return "SELECT " + strings.Repeat(before, 40) + "1" + strings.Repeat(after, 40)
	}
	for sql, class := range map[string]error{
		"SELECT pg_catalog.getenv('HOME')": fault.ErrForbidden, "SELECT round(pg_sleep(1))": fault.ErrForbidden,
		"FROM pg_catalog.read_text('go.mod')": fault.ErrForbidden, "FROM duckdb_settings() s": fault.ErrForbidden,
		"SELECT main.current_setting('temp_directory')": fault.ErrForbidden, "SELECT current_setting('temp_directory') OVER ()": fault.ErrForbidden,
		nested("round(", ")"): fault.ErrLimit, nested("sum(", ")"): fault.ErrLimit, nested("(", "::text::numeric)"): fault.ErrLimit,
		nested("(", "::regclass)"): fault.ErrLimit,
	} {
		_, err := l.try(inPostgres(sql))
		require.ErrorIs(t, err, class, sql)
	}
}

// The statements are of the kinds that Grafana's and Metabase's source code builds.
func TestWhatDashboardsAsk(t *testing.T) {
	l := open(t, "trips", "sql_h12", "sales/orders", "composite_key_h12", "types", "types_avro_h12")
	const onSearchPath = `quote_ident(table_schema) IN (SELECT CASE WHEN trim(path[n]) = '"$user"' THEN user ELSE trim(path[n]) END
		FROM string_to_array(current_setting('search_path'), ',') path, generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
			array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS n)`
	columnsOf := func(table string) string {
		return `SELECT quote_ident(column_name), data_type FROM information_schema.columns WHERE ordinal_position = 8 AND
			CASE WHEN array_length(parse_ident(` + table + `), 1) = 2
			THEN quote_ident(table_name) = (parse_ident(` + table + `))[2] AND quote_ident(table_schema) = (parse_ident(` + table + `))[1]
			ELSE ` + onSearchPath + ` AND quote_ident(table_name) = ` + table + ` END`
	}
	l.answers(nil, map[string]string{
		"SELECT current_setting('server_version_num')::int / 100, (SELECT extversion FROM pg_extension WHERE extname = 'timescaledb')": "1500|NULL",
		`SELECT CASE WHEN ` + onSearchPath + ` THEN table_name ELSE table_schema || '.' || table_name END AS "table" FROM information_schema.tables
			ORDER BY CASE WHEN ` + onSearchPath + ` THEN 0 ELSE 1 END, 1`: "trips; types; sales.orders",
		columnsOf("'trips'"): "fare|double precision", columnsOf("'sales.orders'"): "v|double precision",
		`SELECT floor((ts + id) / 7) * 7 AS "time", count(*) FROM trips WHERE ts >= 100 AND ts <= 100 AND id IN (6, 9, 12) GROUP BY 1 ORDER BY 1`: "105|2; 112|1",

		`SELECT "c"."relname" AS "name", CASE "c"."relkind" WHEN 'r' THEN 'TABLE' ELSE NULL END AS "type", d.description, NULLIF(s.n_live_tup, 0)
			FROM pg_catalog.pg_class c INNER JOIN pg_catalog.pg_namespace n ON c.relnamespace = n.oid
			LEFT JOIN pg_catalog.pg_description d ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
			LEFT JOIN pg_stat_user_tables s ON s.schemaname = n.nspname AND s.relname = c.relname
			WHERE n.nspname !~ '^pg_' AND n.nspname IN ('sales') ORDER BY "type", "name"`: "orders|TABLE|NULL|NULL",
		`SELECT column_name, FORMAT('%s', udt_name), ordinal_position - 1, k.table_name IS NOT NULL AS "pk?", is_identity <> 'NO', is_generated = 'ALWAYS',
				COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', CAST(c.table_schema AS TEXT), CAST(c.table_name AS TEXT)) AS REGCLASS) AS OID), c.ordinal_position)
			FROM information_schema.columns c LEFT JOIN (SELECT table_name FROM information_schema.table_constraints
				JOIN information_schema.key_column_usage USING (table_name) WHERE constraint_type = 'PRIMARY KEY') k ON k.table_name = c.table_name
			WHERE column_name IN ('a', 'nested') ORDER BY 1`: "a|int4|5|f|f|f|NULL; nested|json|26|f|f|f|NULL",
		`SELECT count(*) FROM pg_constraint c JOIN pg_attribute a ON a.attrelid = c.conrelid WHERE c.contype = 'f'::char AND a.attnum = ANY(c.conkey)`: "0",
		`SELECT count(*) FROM pg_type WHERE oid IN (SELECT DISTINCT enumtypid FROM pg_enum)`:                                                           "0",
		`SELECT name AS table, pg_catalog.has_any_column_privilege(current_user, '"' || schema || '"."' || name || '"', 'select') AS select,
				pg_catalog.has_table_privilege(current_user, schema || '.' || name, 'delete') AS delete
			FROM (SELECT schemaname AS schema, tablename AS name FROM pg_tables UNION SELECT schemaname, matviewname FROM pg_matviews) t
			WHERE schema = 'sales' AND pg_catalog.has_schema_privilege(current_user, schema, 'usage')`: "orders|t|f",
		`SELECT TRUE AS "_" FROM "main"."trips" WHERE 1 <> 1 LIMIT 0`:                                                                               "",
		`SELECT SUBSTRING("main"."trips"."rider", 1, 1234) AS "s" FROM "main"."trips" WHERE LOWER("main"."trips"."rider") LIKE '%r12%' LIMIT 10000`: "r12",
		`SELECT count(*) > 0 FROM types WHERE (nested #>> (array['x']::text[])) IS NULL AND LENGTH(CAST(nested AS TEXT)) < 50000`:                   "t",
	})
}
