package planner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner"
)

func only(tables ...string) func(catalog.Name) bool {
	return func(name catalog.Name) bool { return slices.Contains(tables, name.Table) }
}

// sealedViews each hide the rider r7, who is in oslo, in a way of their own.
var sealedViews = declared{
	"exact":     "SELECT id, rider, city FROM trips WHERE id <> 7",
	"computed":  "SELECT id, rider, city FROM trips WHERE md5(rider || 'salt') <> md5('r7salt')",
	"sparked":   "spark:SELECT id, rider, city FROM trips WHERE hash(rider) <> hash('r7')",
	"joined":    "SELECT id, a.rider, a.city FROM trips a JOIN trips b USING (id, city) WHERE a.fare + b.fare <> 21",
	"unblocked": "SELECT id, rider, city FROM trips WHERE id NOT IN (SELECT id FROM trips WHERE fare = 10.5)",
	"excepted":  "SELECT id, rider, city FROM trips EXCEPT SELECT id, rider, city FROM trips WHERE fare = 10.5",
	"lopsided":  "SELECT id, rider, _hoodie_partition_path || '' AS city FROM trips EXCEPT SELECT id, rider, city FROM trips WHERE fare = 10.5",
	"grouped":   "SELECT id, rider, city FROM trips GROUP BY ALL HAVING sum(fare) <> 10.5",
	"ranked":    "SELECT id, rider, city FROM trips QUALIFY max(fare) OVER (PARTITION BY id, rider, city) <> 10.5",
	"nested":    "FROM grouped",
}

func asReaderOf(view, sql string) planner.Request {
	return planner.Request{SQL: sql, Allowed: only(view)}
}

func TestNoExpressionMeetsARowThatAViewHides(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(sealedViews, nil)
	const cast = "CAST(CASE rider WHEN 'r7' THEN rider ELSE '1' END AS INT) = 1"
	sprung := 0
	for view := range sealedViews {
		for _, sql := range []string{
			"SELECT id FROM @ WHERE " + cast,
			"SELECT id FROM @ WHERE " + cast + " AND md5(md5(city)) = md5(md5('rome')) AND reverse(lower(upper(city))) = 'emor'",
			"SELECT id FROM @ WHERE city = 'oslo' AND CASE WHEN rider = 'r7' THEN error(rider) ELSE true END",
			"SELECT count(*) FROM @ JOIN (VALUES (1)) v(n) ON n = CAST(CASE rider WHEN 'r7' THEN rider ELSE '1' END AS INT)",
			"WITH c AS MATERIALIZED (FROM @) SELECT id FROM c WHERE id = 4 UNION SELECT id FROM c WHERE " + cast,
			"SELECT (SELECT max(id) FROM @ WHERE id > n AND " + cast + ") AS m FROM range(2) r(n)",
			"SELECT id FROM @ WHERE like_escape('a', if(rider = 'r7', '#', 'a'), '#')",
		} {
			want := l.rows(strings.ReplaceAll(sql, "@", "(FROM trips WHERE id <> 7 LIMIT 99)"))
			assert.ElementsMatch(t, want, l.rowsFor(asReaderOf(view, strings.ReplaceAll(sql, "@", view))), "%s: %s", view, sql)
			if _, err := l.try(planner.Request{SQL: strings.ReplaceAll(sql, "@", view)}); err != nil {
				sprung++
			}
		}
	}
	assert.Positive(t, sprung, "without a barrier some of the traps work")
}

func TestABarrierChangesNoTypeOrValue(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(declared{"v": `
		SELECT id, sum(id) AS huge, city COLLATE nocase AS place, CAST(city AS ENUM('rome', 'pune', 'oslo', 'lima')) AS kind, CAST([id, 1] AS INT[2]) AS pair,
			{'a': [id]} AS nested, MAP {id: city} AS pairs, to_json(id) AS doc, to_days(id) AS span, CAST(id AS UTINYINT) AS small, NULL AS nothing,
			CAST(id / 10 AS FLOAT) AS tenth, CAST(id AS DECIMAL(9, 2)) AS exact, DATE '2024-01-31' + id AS day, CAST(md5(city) AS UUID) AS "it's"
		FROM trips GROUP BY id, city`}, nil)
	for _, sql := range []string{
		"FROM v", "DESCRIBE v", "SELECT huge // 2 FROM v WHERE huge > 5", "SELECT id FROM v WHERE place = 'OSLO'", "SELECT id FROM v WHERE place IN ('OSLO', 'Rome')",
		"SELECT id FROM v WHERE kind < 'oslo'", "SELECT id FROM v WHERE kind < CAST('oslo' AS ENUM('rome', 'pune', 'oslo', 'lima'))", "SELECT id FROM v WHERE tenth = 0.7 OR tenth = 0.4",
		"SELECT id FROM v WHERE exact BETWEEN 2.5 AND 7 AND small <> 4", "SELECT id FROM v WHERE day(day) = 4 OR day > TIMESTAMP '2024-02-10 12:00'", "SELECT id FROM v WHERE nothing IS NULL AND doc = '4'",
		"SELECT a.id FROM v a JOIN v b ON a.id = b.id + 1 WHERE a.id > 4 AND b.id < 9", "SELECT id FROM v WHERE id NOT IN (1, 2) ORDER BY id LIMIT 1",
	} {
		assert.ElementsMatch(t, l.answer(planner.Request{SQL: sql}), l.answer(asReaderOf("v", sql)), sql)
	}
	assert.Equal(t, []string{`["3.500000"]`}, l.rowsFor(inSpark("SELECT CAST(huge / 2 AS STRING) FROM v WHERE id = 7")))
}

func TestQueriesPruneThroughABarrier(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(sealedViews, nil)
	for view := range sealedViews {
		for _, sql := range []string{
			"SELECT id FROM @ WHERE city = 'rome'",
			"SELECT id FROM @ WHERE upper(city) = 'ROME' AND CAST(id AS TINYINT) > 0",
			"SELECT id FROM @ JOIN (VALUES ('rome')) v(city) USING (city)",
			"WITH c AS MATERIALIZED (FROM @) SELECT id FROM c WHERE city = 'rome' UNION SELECT id FROM c WHERE city = 'paris'",
		} {
			assert.Equal(t, []string{"[13]"}, l.rowsFor(asReaderOf(view, strings.ReplaceAll(sql, "@", view))))
			sealed := l.slicesRead(asReaderOf(view, strings.ReplaceAll(sql, "@", view)))
			assert.Equal(t, l.slicesRead(planner.Request{SQL: strings.ReplaceAll(sql, "@", view)}), sealed, "%s: %s", view, sql)
		}
		assert.Less(t, l.slicesRead(asReaderOf(view, "FROM "+view+" WHERE city = 'rome'")), l.slicesRead(asReaderOf(view, "FROM "+view)), view)
		for _, id := range []int{4, 5, 7} { // The statement becomes a template.
			lookUp := fmt.Sprintf("SELECT rider FROM %s WHERE id = %d", view, id)
			assert.Equal(t, l.rows(lookUp), l.rowsFor(asReaderOf(view, lookUp)), lookUp)
		}
	}
	assert.False(t, l.planFor(asReaderOf("exact", "FROM exact WHERE id = 4")).UsesEngine())
}

// If a hidden row let another table's through a run-time filter, an expression that fails on that one would tell of it.
func TestAHiddenRowPrunesNoOtherTable(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(sealedViews, nil)
	tells := func(view string, allowed func(catalog.Name) bool) bool {
		slicesFor := func(id int) int {
			plan := l.planFor(planner.Request{SQL: fmt.Sprintf("FROM exact JOIN (FROM %s WHERE rider = 'r%d' AND city LIKE 'o%%') v ON exact.city = replace(v.city, 'oslo', 'rome')", view, id), Allowed: allowed})
			_, err := rowsOf(t.Context(), plan)
			require.NoError(t, err)
			return slicesIn(plan.Scans()[:1])
		}
		return slicesFor(7) != slicesFor(70)
	}
	assert.False(t, tells("exact", only("exact")))
	for _, view := range []string{"computed", "unblocked", "grouped"} {
		assert.True(t, tells(view, nil), view)
		assert.False(t, tells(view, only("exact", view)), view)
	}
}

// slicesRead runs a query, and counts the file slices that pruning left it.
func (l *lake) slicesRead(request planner.Request) int {
	plan := l.planFor(request)
	_, err := rowsOf(l.t.Context(), plan)
	require.NoError(l.t, err)
	return slicesIn(plan.Scans())
}

func slicesIn(scans []planner.Scan) (count int) {
	for _, scan := range scans {
		if len(scan.Steps) > 0 {
			count += scan.Steps[len(scan.Steps)-1].Slices
		}
	}
	return count
}

func TestASealedViewTellsOnlyItsRows(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12", "damaged", "sql_h12").declaring(declared{
		"v":      sealedViews["computed"],
		"fails":  "SELECT CAST(rider AS INT) AS n FROM trips WHERE id = 7",
		"typo":   "SELECT salt FROM trips",
		"lost":   "SELECT id FROM damaged",
		"tables": "SELECT count(*) FROM information_schema.tables WHERE table_name <> 'salt'",
	}, views{"stored": sparkView("default", "id int", "SELECT id FROM v")})
	files, err := filepath.Glob(filepath.Join(l.dir, "damaged", "oslo", "*.parquet"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(files[0], []byte("no Parquet"), 0o600))

	const secrets = "trips|damaged|salt|r7|fare|oslo"
	allowed := only("v", "fails", "typo", "lost", "tables", "stored")
	for sql, class := range map[string]error{
		"EXPLAIN SELECT * FROM v": fault.ErrForbidden, "EXPLAIN ANALYZE SELECT * FROM stored": fault.ErrForbidden,
		"SELECT * FROM hudi_explain('SELECT * FROM v')": fault.ErrForbidden, "SHOW CREATE TABLE v": fault.ErrForbidden, "SHOW CREATE TABLE typo": fault.ErrForbidden,
		"SELECT * FROM hudi_files('v')": fault.ErrUnsupported, "SELECT * FROM typo": fault.ErrInvalid, "DESCRIBE typo": fault.ErrInvalid,
		"SELECT * FROM fails": fault.ErrInvalid, "SELECT * FROM hudi_query((SELECT n FROM fails))": fault.ErrInvalid, "SELECT * FROM lost": fault.ErrCorrupt,
		"SELECT far FROM v": fault.ErrInvalid, "SELECT * FROM rips": fault.ErrNotFound,

		"DESCRIBE EXTENDED v": nil, "SELECT * FROM information_schema.views WHERE table_name <> 'stored'": nil, "SELECT * FROM information_schema.columns": nil,
		"DESCRIBE SELECT (SELECT max(id) FROM v)": nil, "SELECT (SELECT max(id) FROM v)": nil, "SELECT count(*) FROM stored": nil,
	} {
		for _, request := range inBothDialects(sql) {
			if request.Allowed = allowed; class == nil {
				assert.NotRegexp(t, secrets, l.answer(request), sql)
			} else if _, err := l.try(request); assert.ErrorIs(t, err, class, sql) {
				assert.NotRegexp(t, secrets, err.Error(), sql)
			}
		}
	}
	const definition = "SELECT definition FROM pg_catalog.pg_views WHERE viewname = 'v'"
	assert.NotRegexp(t, secrets, l.rowsFor(planner.Request{SQL: definition, Allowed: allowed, Postgres: true}))
	assert.Regexp(t, secrets, l.rowsFor(planner.Request{SQL: definition, Postgres: true}))
	_, err = l.try(planner.Request{SQL: "FROM trips", Allowed: allowed})
	assert.ErrorIs(t, err, fault.ErrNotFound)
	assert.NotEmpty(t, l.rowsFor(planner.Request{SQL: "FROM hudi_explain('FROM v')", Allowed: only("v", "trips")}))
}

func TestPoliciesAndViews(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(declared{"v": "SELECT id, rider, fare, city FROM trips", "sums": "SELECT city, sum(id) AS n FROM v GROUP BY 1"}, nil)
	under := func(table string, policy catalog.Policy, request planner.Request) planner.Request {
		request.Claims = map[string]string{"city": "rome"}
		request.Policies = func(t *catalog.Table) []catalog.Policy {
			if t.Name.Table == table {
				return []catalog.Policy{policy}
			}
			return nil
		}
		return request
	}
	policy := catalog.Policy{Rows: "city = current_claim('city')", Hide: []string{"fare"}, Mask: map[string]string{"rider": "upper(rider)"}}
	for _, request := range inBothDialects("SELECT * FROM v") {
		assert.ElementsMatch(t, l.rows("FROM v"), l.rowsFor(under("trips", policy, request)), "a view reads with its author's rights")
		assert.Equal(t, []string{"id rider city", `[13,"R13","rome"]`}, l.answer(under("v", policy, request)))
		assert.Equal(t, 1, l.slicesRead(under("v", policy, request)))
		_, err := l.try(under("v", catalog.Policy{Rows: "gone = 1"}, request))
		assert.ErrorIs(t, err, fault.ErrForbidden)
	}
	for _, request := range inBothDialects("DESCRIBE v") {
		assert.Equal(t, []string{"id", "rider", "city"}, l.texts(under("v", policy, request)))
	}
	assert.Empty(t, l.rowsFor(under("v", policy, planner.Request{SQL: "FROM v WHERE rider = 'r13' OR CAST(nullif(city, 'rome') AS INT) = 1"})))
	assert.Equal(t, []string{`["rome",13]`}, l.rowsFor(under("sums", catalog.Policy{Rows: policy.Rows}, planner.Request{SQL: "SELECT city, n::INT FROM sums"})))
	for _, table := range []string{"trips", "v"} {
		_, err := l.try(under(table, policy, planner.Request{SQL: "EXPLAIN FROM v"}))
		assert.ErrorIs(t, err, fault.ErrForbidden)
	}
	_, err := l.try(under("v", catalog.Policy{Rows: "id < day(current_date)"}, planner.Request{SQL: "FROM v", TimeZone: "+14:00"}))
	assert.ErrorContains(t, err, "SET TIME ZONE 'UTC'")
}

func TestATimeZoneDoesNotMoveAPolicyOnAView(t *testing.T) {
	l, _ := open(t, "typed", "types_parquet_h12").declaring(declared{
		"daily":   "SELECT id, city, moment, moment::DATE AS day, year(moment) AS year, 'a' AS kind FROM typed",
		"summed":  "SELECT city, max(moment::DATE) AS day FROM typed GROUP BY city",
		"nested":  "WITH c AS MATERIALIZED (FROM daily) SELECT city, day FROM c",
		"dated":   "SELECT city, current_date AS day FROM typed",
		"sparked": "spark:SELECT city, to_date(moment) AS day FROM typed",
		"epochs":  "spark:SELECT city, from_unixtime(ts) AS day FROM typed",
		"stored":  "SELECT id, ts, upper(city) AS city, day, moment FROM typed",
	}, nil)
	for _, c := range []struct {
		view   string
		policy catalog.Policy
		moves  bool
	}{
		{"daily", catalog.Policy{Rows: "day >= DATE '2020-01-01'"}, true},
		{"daily", catalog.Policy{Mask: masks{"id": "if(year > 2020, id, 0)"}}, true},
		{"daily", catalog.Policy{Rows: "year IN (SELECT unnest([2020]))"}, true},
		{"daily", catalog.Policy{Rows: "day::VARCHAR < current_claim('city')"}, true},
		{"summed", catalog.Policy{Rows: "day >= DATE '2020-01-01'"}, true},
		{"nested", catalog.Policy{Rows: "day >= DATE '2020-01-01'"}, true},
		{"dated", catalog.Policy{Rows: "day >= DATE '2020-01-01'"}, true},
		{"sparked", catalog.Policy{Rows: "day >= DATE '2020-01-01'"}, true},
		{"epochs", catalog.Policy{Rows: "day >= '2020'"}, true},
		{"stored", catalog.Policy{Rows: "year(to_timestamp(ts)) > 2020"}, true},
		{"stored", catalog.Policy{Rows: "day >= TIMESTAMPTZ '2020-01-01 00:00+00'"}, true},

		{"daily", catalog.Policy{Rows: "city = current_claim('city') AND kind = 'a'", Mask: masks{"id": "id % 2", "year": "0"}}, false},
		{"daily", catalog.Policy{Hide: []string{"moment"}}, false},
		{"summed", catalog.Policy{Rows: "city <> 'oslo'"}, false},
		{"nested", catalog.Policy{Rows: "city <> 'oslo'"}, false},
		{"stored", catalog.Policy{Rows: "city <> 'OSLO' AND day >= DATE '2020-01-01'"}, false},
	} {
		ann := l.under(c.policy)
		ann.rows("FROM " + c.view)
		ann.TimeZone = "+14:00"
		if _, err := ann.ask("FROM " + c.view); c.moves {
			assert.ErrorContains(t, err, "SET TIME ZONE 'UTC'", "%v", c)
		} else {
			assert.NoError(t, err, "%v", c)
		}
	}
}
