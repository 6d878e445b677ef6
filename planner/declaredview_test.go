package planner_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
)

// declared has views' SQL by their dotted names. It is in Spark's dialect if it starts with "spark:".
type declared map[string]string

func (d declared) options() catalog.Options {
	options := catalog.Options{Views: map[catalog.Name]catalog.DeclaredView{}, Log: slog.New(slog.DiscardHandler)}
	for name, sql := range d {
		sql, inSpark := strings.CutPrefix(sql, "spark:")
		options.Views[catalog.ParseName(name)] = catalog.DeclaredView{SQL: sql, InSpark: inSpark, Comment: "about " + name}
	}
	return options
}

// declaring returns another planner of the same tables, with some declared views and some of a metastore's kind, and its catalog.
func (l *lake) declaring(own declared, stored views) (*lake, *catalog.Catalog) {
	options := own.options()
	options.Roots, options.Sources = []storage.Store{l.store}, []catalog.Source{stored}
	tables, err := catalog.New(l.t.Context(), options)
	require.NoError(l.t, err)
	other := *l
	other.Planner, err = planner.New(tables, planner.Options{Log: options.Log})
	require.NoError(l.t, err)
	l.t.Cleanup(other.Close)
	return &other, tables
}

func TestDeclaredViewsMixDialectsAndPrune(t *testing.T) {
	l, _ := open(t, "sales/trips", "sql_h12", "trips", "record_index_h12", "keys", "record_index_h12").declaring(declared{
		"sales.dear":      "FROM trips WHERE fare > 6; -- of sales",
		"sales.halves":    `spark:SELECT id, id div 2 AS half, city FROM dear WHERE "a" = 'a' /* in Spark */ ;`,
		"reports.sizes":   "SELECT city, count(*), sum(half) AS total FROM sales.halves GROUP BY city",
		"reports.sparked": "spark:SELECT city, total / 2 AS half FROM sizes",
		"sales.keyed":     "WITH trips AS (FROM keys) SELECT id, upper(rider) AS rider FROM trips",
		"over_stored":     "SELECT id FROM stored WHERE id > 4",
		"sales.changed":   "SELECT after.id, op FROM hudi_changes('trips', 'earliest')",
		"sales.first":     "SELECT id, rider FROM trips AT (VERSION => (SELECT min(requested) FROM hudi_timeline('trips')))",
		"constant":        "VALUES (1, 'a'), (2, 'b')",
	}, views{"stored": sparkView("sales", "id int", "SELECT id FROM halves")})
	const dear = " FROM sales.trips WHERE fare > 6 "
	for viewed, plain := range map[string]string{
		"SELECT id FROM sales.dear WHERE city = 'oslo'":                                         "SELECT id" + dear + "AND city = 'oslo'",
		"SELECT halves.half FROM sales.halves WHERE length(city) = 4 AND city LIKE 'p%'":        "SELECT id // 2" + dear + "AND city LIKE 'p%'",
		"SELECT * FROM reports.sizes WHERE city = 'lima'":                                       "SELECT city, count(*), sum(id // 2)" + dear + "AND city = 'lima' GROUP BY 1",
		"SELECT CAST(half AS DOUBLE) FROM reports.sparked WHERE city = 'lima'":                  "SELECT sum(id // 2) / 2" + dear + "AND city = 'lima' GROUP BY city",
		"SELECT rider FROM sales.keyed WHERE id = 12":                                           "SELECT upper(rider) FROM keys WHERE id = 12",
		"SELECT rider FROM sales.keyed JOIN constant ON id = col0":                              "SELECT upper(rider) FROM keys JOIN (VALUES (1), (2)) v(id) USING (id)",
		"WITH trips AS (SELECT 1), dear AS (SELECT 2) SELECT id FROM sales.halves":              "SELECT id" + dear,
		"SELECT id FROM over_stored":                                                            "SELECT id" + dear + "AND id > 4",
		"SELECT id FROM stored UNION ALL SELECT col0 FROM constant":                             "SELECT id" + dear + "UNION ALL VALUES (1), (2)",
		"SELECT id FROM trips WHERE id = 1 UNION ALL SELECT id FROM sales.changed WHERE op='u'": "SELECT id FROM trips WHERE id = 1 UNION ALL SELECT after.id FROM hudi_changes('sales.trips', 'earliest') WHERE op = 'u'",
		"SELECT rider FROM sales.first WHERE id = 1":                                            "SELECT rider FROM sales.trips AT (VERSION => (SELECT min(requested) FROM hudi_timeline('sales.trips'))) WHERE id = 1",
	} {
		for _, request := range inBothDialects(viewed) {
			assert.ElementsMatch(t, l.rows(plain), l.rowsFor(request), viewed)
			assert.ElementsMatch(t, l.stepsOf(planner.Request{SQL: plain}), l.stepsOf(request), viewed)
		}
	}
	assert.Equal(t, []string{"[3]"}, l.rows("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n, constant WHERE i = col0) SELECT max(i) FROM n"))
	assert.Equal(t, []string{"id"}, l.texts(planner.Request{SQL: "SUMMARIZE over_stored"}))
	assert.NotEmpty(t, l.rows("EXPLAIN FROM reports.sparked"))
	for _, request := range inBothDialects("SELECT id FROM dear WHERE id = ?") {
		request.Schema, request.Parameters = "sales", parameters(t, `{"id": 7}`, arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64})
		assert.Equal(t, []string{"[7]"}, l.rowsFor(request))
		assert.False(t, l.planFor(request).UsesEngine(), "a look-up needs only the reader")
	}
}

func TestAViewSeesNothingOfTheQueryAroundIt(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(declared{
		"mine":   "SELECT id FROM trips WHERE rider = current_user",
		"others": "SELECT id FROM trips WHERE id NOT IN (SELECT id FROM trips WHERE id > 1)",
		"sorted": "SELECT id FROM trips WHERE id < 5 ORDER BY id DESC",
	}, nil)
	assert.Equal(t, []string{"[4]"}, l.rowsFor(planner.Request{SQL: `SELECT id FROM (SELECT 'r5' AS "current_user"), mine`, User: "r4"}))
	assert.Equal(t, []string{"[4]", "[2]", "[1]"}, l.rows("FROM sorted"))
	for _, request := range inBothDialects("SELECT * FROM sorted") {
		request.Temporary = temporary(t, "trips", `{"id": 3}`, arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int32})
		assert.Len(t, l.rowsFor(request), 3)
	}
	var standIns []string
	for i := range 20 { // They have the names of the tables that a query is planned over.
		standIns = append(standIns, fmt.Sprintf("hudi_empty_%d AS (SELECT 0 AS id)", i))
	}
	assert.Equal(t, []string{"[1]"}, l.rows("WITH "+strings.Join(standIns, ", ")+" FROM others"))
}

func TestAChangedViewIsReadAtOnce(t *testing.T) {
	l, tables := open(t, "trips", "sql_h12").declaring(nil, nil)
	var planned []*planner.Plan
	for version := range 3 {
		require.NoError(t, tables.Reconfigure(t.Context(), declared{"v": "FROM w", "w": fmt.Sprintf("SELECT id FROM trips WHERE id > %d", 2*version)}.options()))
		for _, request := range inBothDialects("SELECT min(id) FROM v WHERE id < 9") {
			assert.Equal(t, l.rows(fmt.Sprint("SELECT min(id) FROM trips WHERE id > ", 2*version)), l.rowsFor(request))
			planned = append(planned, l.planFor(request))
		}
	}
	assert.ErrorIs(t, planned[0].CheckViews(), fault.ErrGone)
	assert.NoError(t, planned[len(planned)-1].CheckViews())
	require.NoError(t, tables.Reconfigure(t.Context(), catalog.Options{}))
	l.fails("FROM v", fault.ErrNotFound, "there is no table v")
	rows, err := rowsOf(t.Context(), planned[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"[1]"}, rows, "a query that has been planned keeps its view")
}

func TestBrokenViewsAreReportedAndHarmNothingElse(t *testing.T) {
	all := declared{
		"egg": "FROM hen", "hen": "spark:SELECT * FROM stored", "orphan": "FROM dropped", "typo": "SELECT fair FROM trips", "above": "FROM typo",
		"garbled": "SELEC 1", "two": "SELECT 1; SELECT 2", "asks": "SELECT ?", "plan": "EXPLAIN SELECT 1", "file": "FROM read_csv('x')", "fees": "SELECT 1",
		"fine": "FROM trips", "twice0": "SELECT 1 AS n", "lists": "FROM hudi_query((SELECT max(table_name) FROM information_schema.columns WHERE table_name IN ('lists', 'trips')))",
	}
	l, tables := open(t, "trips", "sql_h12", "fees", "sql_h12").declaring(all, views{"stored": sparkView("default", "id int", "SELECT id FROM egg")})
	want := map[string]string{
		"egg": "view egg: view hen: view stored: egg depends on itself", "hen": "depends on itself", "orphan": "view orphan: there is no table dropped",
		"typo": `view typo: Binder Error: Referenced column "fair"`, "above": "view above: view typo: ", "garbled": "view garbled: syntax error", "two": "view two: a second statement",
		"asks": "view asks: it has a parameter", "plan": "view plan: it is an EXPLAIN", "file": "view file: the table function read_csv is not allowed", "fees": "have this name",
	}
	problems := l.CheckViews(t.Context())
	assert.Len(t, problems, len(want), problems)
	for name, message := range want {
		assert.Contains(t, fmt.Sprint(problems), message)
		for _, request := range inBothDialects("SELECT * FROM " + name) {
			_, err := l.try(request)
			assert.ErrorContains(t, err, message)
		}
	}
	assert.ElementsMatch(t, l.rows("FROM trips"), l.rows("FROM fine"))
	assert.Equal(t, []string{"fine", "lists", "trips", "twice0"}, l.texts(planner.Request{SQL: "SELECT DISTINCT table_name FROM information_schema.columns ORDER BY 1"}))
	assert.Contains(t, l.texts(planner.Request{SQL: "SHOW CREATE TABLE typo"})[0], "AS SELECT fair FROM trips")

	for i := range 70 {
		all[fmt.Sprint("twice", i+1)] = []string{"", "spark:"}[i%2] + fmt.Sprintf("SELECT n FROM twice%d UNION ALL SELECT n FROM twice%[1]d", i)
	}
	require.NoError(t, tables.Reconfigure(t.Context(), all.options()))
	assert.Equal(t, []string{"[16]"}, l.rows("SELECT count(*) FROM twice4"))
	l.fails("FROM twice40", fault.ErrLimit, "written out wherever they are used")
	l.fails("FROM twice70", fault.ErrLimit, "views nest more than 64 deep")
}

func TestDeclaredViewsAreListed(t *testing.T) {
	const sql = "SELECT id, fare AS price, fare AS PRICE FROM trips"
	l, _ := open(t, "trips", "sql_h12").declaring(declared{"reports.v": sql}, nil)
	assert.Equal(t, []string{"reports.v", "trips"}, l.texts(planner.Request{SQL: "SELECT name FROM (SHOW TABLES) ORDER BY 1"}))
	assert.Equal(t, []string{"reports.v"}, l.texts(planner.Request{SQL: "SHOW VIEWS"}))
	assert.Equal(t, []string{`["reports","v",false]`}, l.rowsFor(inSpark("SHOW VIEWS IN reports")))
	assert.Equal(t, []string{`["VIEW","about reports.v"]`}, l.rows("SELECT table_type, table_comment FROM information_schema.tables WHERE table_schema = 'reports'"))
	assert.Equal(t, []string{sql}, l.texts(planner.Request{SQL: "SELECT view_definition FROM information_schema.views"}))
	for _, statement := range []string{"DESCRIBE reports.v", "SHOW COLUMNS IN reports.v", "DESCRIBE EXTENDED reports.v"} {
		for _, request := range inBothDialects(statement) {
			assert.Equal(t, []string{"id", "price_1", "PRICE_2"}, l.texts(request)[:3], statement)
		}
	}
	for _, request := range inBothDialects("SHOW CREATE VIEW reports.v") {
		assert.Equal(t, []string{"CREATE VIEW reports.v (\n  id,\n  price_1,\n  PRICE_2)\nCOMMENT 'about reports.v'\nAS " + sql + "\n"}, l.texts(request))
	}
	l.fails("FROM reports.v TIMESTAMP AS OF '2024-01-01'", fault.ErrInvalid, "is a view, which has no past")
	l.fails("FROM hudi_files('reports.v')", fault.ErrUnsupported, "it is a view")
}

func TestATicketHoldsToItsDeclaredView(t *testing.T) {
	all := declared{"v": "spark:SELECT id FROM w", "w": "SELECT -id AS id FROM trips WHERE rider <> 'salt'"}
	tables := open(t, "trips", "sql_h12")
	l, _ := tables.declaring(all, nil)
	replica, ofReplica := tables.declaring(all, nil)
	redeem := func(parts [][]byte, allowed ...string) (rows []string, _ error) {
		for _, part := range parts {
			plan, err := replica.Resume(t.Context(), part, only(allowed...))
			if err != nil {
				return nil, err
			}
			some, err := rowsOf(t.Context(), plan)
			require.NoError(t, err)
			rows = append(rows, some...)
		}
		return rows, nil
	}
	for _, request := range inBothDialects("SELECT id FROM v WHERE id < 0") {
		require.NoError(t, ofReplica.Reconfigure(t.Context(), all.options()))
		request.Allowed = only("v")
		reveal := hideLastCommit(t, filepath.Join(l.dir, "trips"))
		want := l.rowsFor(request)
		parts, err := l.planFor(request).Split(t.Context(), 3)
		require.NoError(t, err)
		require.Len(t, parts, 3)
		assert.NotRegexp(t, "trips|salt|oslo|rider", string(parts[0]))
		reveal()

		got, err := redeem(parts, "v")
		require.NoError(t, err)
		assert.ElementsMatch(t, want, got)
		_, err = redeem(parts, "trips", "w")
		assert.ErrorIs(t, err, fault.ErrNotFound)
		require.NoError(t, ofReplica.Reconfigure(t.Context(), declared{"v": all["v"], "w": strings.Replace(all["w"], "salt", "r4", 1)}.options()))
		_, err = redeem(parts, "v")
		assert.ErrorContains(t, err, "has changed since the query was planned")
	}
	const joined = "SELECT count(*) FROM trips, v, (FROM trips LIMIT 2), w"
	got, err := l.resume(l.split(joined, 2))
	require.NoError(t, err)
	assert.Equal(t, l.rows(joined), got)
}

// BenchmarkPlanningALookUpInAView plans the look-up of [BenchmarkPlanningALookUp] through a view, and without it.
func BenchmarkPlanningALookUpInAView(b *testing.B) {
	dir := b.TempDir()
	testlake.Unpack(b, "record_index_h12", filepath.Join(dir, "trips"))
	root, err := storage.Local(dir)
	require.NoError(b, err)
	options := declared{"v": "FROM trips WHERE fare > 0", "sparked": "spark:SELECT * FROM trips WHERE fare > 0"}.options()
	options.Roots = []storage.Store{root}
	tables, err := catalog.New(b.Context(), options)
	require.NoError(b, err)
	l, err := planner.New(tables, planner.Options{})
	require.NoError(b, err)
	defer l.Close()
	for _, c := range []struct {
		name, from string
		allowed    func(catalog.Name) bool
	}{{"table", "trips", nil}, {"view", "v", nil}, {"sealed", "v", only("v")}, {"spark", "sparked", nil}} {
		b.Run(c.name, func(b *testing.B) {
			for key := 0; b.Loop(); key++ {
				_, err := l.Plan(b.Context(), planner.Request{SQL: fmt.Sprintf("SELECT * FROM %s WHERE id = %d", c.from, key), Allowed: c.allowed})
				require.NoError(b, err)
			}
		})
	}
}

func TestNoCTEStandsInForAView(t *testing.T) {
	l, _ := open(t, "trips", "sql_h12").declaring(declared{"v": "FROM trips", "w": "FROM v"}, nil)
	for _, sql := range []string{
		"WITH hudi_view_0 AS (SELECT 1) SELECT count(*) FROM v",
		"FROM (WITH HUDI_VIEW_1 AS (SELECT 1), hudi_view_2 AS (SELECT 1) SELECT count(*) FROM w)",
	} {
		assert.Equal(t, l.rows("SELECT count(*) FROM trips"), l.rows(sql), sql)
	}
}
