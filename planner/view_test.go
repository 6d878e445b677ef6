package planner_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/planner"
	"hudiflight/storage"
)

// views is a source of views, by their dotted names.
type views map[string]catalog.View

func (views) Location() string { return "views" }

func (v views) Tables(context.Context) (entries []catalog.Entry, _ error) {
	for name, view := range v {
		entries = append(entries, catalog.Entry{Name: catalog.ParseName(name), View: &view})
	}
	return entries, nil
}

// sparkView takes columns as "name type, name type", which the query gave under the same names.
func sparkView(schema, columns, sql string, settings ...string) catalog.View {
	view := catalog.View{SQL: sql, Engine: catalog.Spark, Schema: schema, Settings: map[string]string{}}
	for column := range strings.SplitSeq(columns, ", ") {
		name, kind, _ := strings.Cut(column, " ")
		view.Columns, view.Outputs = append(view.Columns, catalog.ViewColumn{Name: name, Type: kind}), append(view.Outputs, name)
	}
	for i := 0; i < len(settings); i += 2 {
		view.Settings["spark.sql."+settings[i]] = settings[i+1]
	}
	return view
}

// with returns another planner of the same tables, and of some views.
func (l *lake) with(v views) *lake {
	log := slog.New(slog.DiscardHandler)
	tables, err := catalog.New(l.t.Context(), catalog.Options{Roots: []storage.Store{l.store}, Sources: []catalog.Source{v}, Log: log})
	require.NoError(l.t, err)
	other := *l
	other.Planner, err = planner.New(tables, planner.Options{Log: log})
	require.NoError(l.t, err)
	l.t.Cleanup(other.Close)
	return &other
}

func inBothDialects(sql string) []planner.Request { return []planner.Request{{SQL: sql}, inSpark(sql)} }

func TestViewsServeBothDialects(t *testing.T) {
	renamed := sparkView("sales", "key bigint, place string", "SELECT * FROM trips")
	renamed.Outputs = []string{"ID", "city"}
	byPosition := sparkView("sales", "a int, b string", "SELECT id, city FROM trips")
	byPosition.Outputs = nil
	l := open(t, "sales/trips", "sql_h12", "trips", "record_index_h12").with(views{
		"sales.halves": sparkView("sales", "id int, half bigint, city string", `SELECT id, id div 2 AS half, city FROM trips WHERE "a" = 'a'`),
		"nested":       sparkView("default", "city string, n bigint", "SELECT city, count(*) AS n FROM sales.halves WHERE half > 1 GROUP BY city"),
		"sizes":        sparkView("sales", "city string, n bigint", "SELECT city, count(*) AS n FROM trips GROUP BY city"),
		"base":         sparkView("sales", "id int", "SELECT id FROM hudi_query('trips', concat('read_', 'optimized')) WHERE now() > '2020'"),
		"renamed":      renamed, "by_position": byPosition,
	})
	for viewed, plain := range map[string]string{
		"SELECT halves.half FROM sales.halves WHERE city = 'oslo'":         "SELECT id // 2 FROM sales.trips WHERE city = 'oslo'",
		"SELECT n FROM nested WHERE city = 'oslo'":                         "SELECT count(*) FROM sales.trips WHERE city = 'oslo' AND id // 2 > 1",
		"SELECT count(*), max(n) FROM sizes":                               "SELECT count(*), max(n) FROM (SELECT count(*) n FROM sales.trips GROUP BY city)",
		"SELECT count(*) FROM renamed WHERE place > 'm' AND key % 2 = 0":   "SELECT count(*) FROM sales.trips WHERE city > 'm' AND id % 2 = 0",
		"SELECT * FROM by_position ORDER BY a DESC LIMIT 1":                "SELECT id, city FROM sales.trips ORDER BY id DESC LIMIT 1",
		"WITH trips AS (SELECT 1) SELECT * FROM renamed":                   "SELECT id, city FROM sales.trips",
		"SELECT id FROM base":                                              "SELECT id FROM hudi_query('sales.trips', 'read_optimized')",
		"SELECT key, (SELECT count(*) FROM trips) FROM renamed":            "SELECT id, (SELECT count(*) FROM trips) FROM sales.trips",
		"SELECT a FROM by_position, trips WHERE b = city AND trips.id = 1": "SELECT s.id FROM sales.trips s, trips t WHERE s.city = t.city AND t.id = 1",
	} {
		for _, request := range inBothDialects(viewed) {
			assert.ElementsMatch(t, l.rows(plain), l.rowsFor(request), viewed)
			assert.ElementsMatch(t, l.stepsOf(planner.Request{SQL: plain}), l.stepsOf(request), viewed)
		}
	}
	for _, request := range inBothDialects("SELECT * FROM renamed, base WHERE key = ?") {
		described, _, err := l.Describe(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, []string{"key", "place", "id"}, columnNames(described))
		assert.Equal(t, arrow.PrimitiveTypes.Int64, described.Field(0).Type)
		request.Parameters = parameters(t, `{"key": 4}`, described.Field(0))
		assert.Len(t, l.rowsFor(request), len(l.rows("FROM base")))
	}
}

func TestAViewRunsWithItsReadersRights(t *testing.T) {
	l := open(t, "trips", "sql_h12").with(views{"v": sparkView("default", "id int", "SELECT id FROM trips")})
	for _, request := range inBothDialects("SELECT * FROM v") {
		for _, hidden := range []string{"v", "trips"} {
			request.Allowed = func(name catalog.Name) bool { return name.Table != hidden }
			_, err := l.try(request)
			assert.ErrorIs(t, err, fault.ErrNotFound)
			assert.ErrorContains(t, err, "there is no table")
		}
	}
}

func TestATicketOutlivesAChangeOfItsView(t *testing.T) {
	tables := open(t, "trips", "sql_h12")
	l := tables.with(views{"v": sparkView("default", "id int", "SELECT -id AS id FROM trips")})
	replica := tables.with(views{"v": sparkView("default", "id int", "SELECT 0 AS id FROM trips")})
	for _, request := range inBothDialects("SELECT id FROM v WHERE id < 0") {
		reveal := hideLastCommit(t, filepath.Join(l.dir, "trips"))
		want := l.rowsFor(request)
		parts, err := l.planFor(request).Split(t.Context(), 2)
		require.NoError(t, err)
		require.Len(t, parts, 2)
		reveal()
		got, err := replica.resume(parts)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, got)
	}
}

func TestAViewThatCannotBeServedSaysWhy(t *testing.T) {
	const ids, oslo = "SELECT id FROM trips", "Europe/Oslo"
	l := open(t, "trips", "column_stats_h12").with(views{
		"athena":   {SQL: ids, Engine: catalog.Trino},
		"egg":      sparkView("default", "id int", "SELECT id FROM hen"),
		"hen":      sparkView("default", "id int", "SELECT id FROM egg"),
		"custom":   sparkView("default", "id int", "SELECT my_udf(id) AS id FROM trips"),
		"orphan":   sparkView("default", "id int", "SELECT id FROM dropped"),
		"shrunk":   sparkView("default", "gone int", "SELECT * FROM trips"),
		"widened":  sparkView("default", "ts int", "SELECT ts FROM trips"),
		"strict":   sparkView("default", "id int", ids, "ansi.enabled", "true"),
		"tuned":    sparkView("default", "id int", ids, "ansi.enabled", "false", "legacy.parquet.int96RebaseModeInRead", "LEGACY", "session.timeZone", "Etc/UTC"),
		"hours":    sparkView("default", "h int", "SELECT hour(seen) AS h FROM trips", "session.timeZone", oslo),
		"since":    sparkView("default", "id int", ids+" WHERE seen > '2024-02-01'", "session.timeZone", oslo),
		"instants": sparkView("default", "seen timestamp", "SELECT max(seen) OVER (ORDER BY day) AS seen FROM trips WHERE seen IS NOT NULL", "session.timeZone", oslo),
	})
	for name, message := range map[string]string{
		"athena":  "view athena: it is in the SQL of Trino",
		"egg":     "view egg: view hen: egg depends on itself",
		"custom":  "view custom: the function my_udf is not supported",
		"orphan":  "view orphan: there is no table",
		"shrunk":  "no longer gives the column gone",
		"widened": "declares the column ts as INT, and its query now gives BIGINT",
		"strict":  "spark.sql.ansi.enabled = true",
		"hours":   "SET TIME ZONE 'Europe/Oslo'",
		"since":   "SET TIME ZONE 'Europe/Oslo'",

		"tuned TIMESTAMP AS OF '2024-01-01'": "tuned is a view, which has no past",
	} {
		for _, request := range inBothDialects("SELECT * FROM " + name) {
			_, err := l.try(request)
			assert.ErrorContains(t, err, message)
		}
	}
	assert.ElementsMatch(t, l.rows(ids), l.rows("FROM tuned"))
	assert.NotEmpty(t, l.rows("FROM instants"))
	assert.Equal(t, []string{"[13]"}, l.rowsFor(planner.Request{SQL: "SELECT min(h) FROM hours", TimeZone: oslo}))
}

func TestATicketDescribesAView(t *testing.T) {
	l := open(t, "trips", "sql_h12").with(views{"v": sparkView("default", "id int", "SELECT id FROM trips")})
	for _, request := range inBothDialects("DESC TABLE v") {
		parts, err := l.planFor(request).Split(t.Context(), 1)
		require.NoError(t, err)
		got, err := l.resume(parts)
		require.NoError(t, err)
		require.Len(t, got, 1)
		assert.Contains(t, got[0], `["id",`)
	}
}
