package planner_test

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/testcatalog"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
)

// The case life_mor_h12 has 8 rows, and 9 in its base files.
const snapshotRows, baseRows = "[8]", "[9]"

func openMetastore(t *testing.T) (*lake, *testcatalog.Metastore) {
	dir := testlake.Unpack(t, "life_mor_h12", filepath.Join(t.TempDir(), "trips"))
	metastore := testcatalog.New(map[string]catalog.Entry{
		"sales.trips":    {Location: dir, Comments: &catalog.Comments{Table: "rides", Columns: map[string]string{"rider": "who's riding"}}},
		"sales.trips_rt": {Location: dir}, "sales.trips_ro": {Location: dir, ReadOptimized: true},
		"default.cabs": {Location: dir}, "sales.ice": {Foreign: "an Iceberg table"},
		"sales.riders": {
			View:     &catalog.View{Engine: catalog.Spark, Schema: "sales", SQL: "SELECT rider FROM trips", Columns: []catalog.ViewColumn{{Name: "Who", Type: "string"}}},
			Comments: &catalog.Comments{Columns: map[string]string{"who": "a name"}},
		},
	})
	quiet := slog.New(slog.DiscardHandler)
	tables, err := catalog.New(t.Context(), catalog.Options{Metastores: []catalog.Metastore{metastore}, Log: quiet})
	require.NoError(t, err)
	plans, err := planner.New(tables, planner.Options{Log: quiet})
	require.NoError(t, err)
	t.Cleanup(plans.Close)
	return &lake{Planner: plans, t: t}, metastore
}

func TestTheNamesOfAMergeOnReadTable(t *testing.T) {
	inMetastore, _ := openMetastore(t)
	for _, l := range []*lake{inMetastore, open(t, "sales.db/trips", "life_mor_h12", "cabs", "life_mor_h12")} {
		for from, want := range map[string]string{
			"sales.trips": snapshotRows, "sales.trips_rt": snapshotRows, "SALES.TRIPS_RO": baseRows,
			"hudi_query('sales.trips_ro')": baseRows, "hudi_query('sales.trips_ro', 'snapshot')": snapshotRows,
			"default.cabs WHERE default.cabs.id = main.cabs.id": snapshotRows, `hudi."default".cabs`: snapshotRows, "hudi_query('Default.cabs')": snapshotRows,
		} {
			require.Equal(t, []string{want}, l.rows("SELECT count(*) FROM "+from), from)
		}
		require.Equal(t, []string{`["cabs"]`}, l.rows("SHOW TABLES FROM default"))

		for _, from := range []string{"sales.trips", "sales.trips_rt", "sales.trips_ro", "hudi_files('sales.trips_ro')"} {
			_, err := l.try(planner.Request{SQL: "FROM " + from, Allowed: func(name catalog.Name) bool { return name.Table == "trips" }})
			require.NoError(t, err)
			_, err = l.try(planner.Request{SQL: "FROM " + from, Allowed: func(name catalog.Name) bool { return name.Table != "trips" }})
			require.ErrorIs(t, err, fault.ErrNotFound, from)
		}
	}
}

func TestAMetastoresEntriesAreListedWithTheirComments(t *testing.T) {
	l, metastore := openMetastore(t)
	l.rows("SHOW TABLES FROM Sales")
	require.NotContains(t, metastore.TakeCalls(), "tables default")

	require.Equal(t, []string{`["riders","VIEW",null]`, `["trips","BASE TABLE","rides"]`, `["trips_ro","BASE TABLE","rides"]`, `["trips_rt","BASE TABLE","rides"]`},
		l.rows("SELECT table_name, table_type, table_comment FROM information_schema.tables WHERE table_schema = 'sales' ORDER BY 1"))
	require.Equal(t, []string{`["riders","SELECT rider FROM trips"]`}, l.rows("SELECT table_name, view_definition FROM information_schema.views"))
	require.Equal(t, []string{`["Who","a name"]`, `["rider","who's riding"]`},
		l.rows("SELECT DISTINCT column_name, column_comment FROM information_schema.columns WHERE column_comment IS NOT NULL ORDER BY 1"))
	l.fails("FROM sales.ice", fault.ErrUnsupported, "table sales.ice: it is an Iceberg table")

	require.Equal(t, []string{`["Who","a name"]`, `["rider","who's riding"]`}, l.rows(
		"SELECT column_name, extra FROM (FROM (DESCRIBE sales.trips_ro) UNION ALL FROM (DESCRIBE sales.riders)) WHERE extra IS NOT NULL ORDER BY 1"))
	plain, commented := l.rows("DESCRIBE cabs"), l.rows("DESCRIBE sales.trips")
	require.Equal(t, strings.Join(plain, ""), strings.Replace(strings.Join(commented, ""), `"who's riding"`, "null", 1))
	require.Equal(t, plain, l.rows("DESCRIBE SELECT * FROM sales.trips WHERE true"))

	plan, err := l.Plan(t.Context(), planner.Request{SQL: "DESCRIBE sales.riders"})
	require.NoError(t, err)
	parts, err := plan.Split(t.Context(), 1)
	require.NoError(t, err)
	resumed, err := l.Resume(t.Context(), parts[0], nil)
	require.NoError(t, err)
	rows, err := rowsOf(t.Context(), resumed)
	require.NoError(t, err)
	require.Contains(t, rows[0], "a name")
}

func TestEveryPrintedNameCanBePasted(t *testing.T) {
	var tables []string
	for _, dir := range []string{"my-trips", "2024", "order", "t.v2", "a b/c\"d", "hr/staff", "hr.db/staff", "sales.db/Élan", "hudi/select"} {
		tables = append(tables, dir, "keyless_h12")
	}
	l := open(t, tables...)
	plan, err := l.Plan(t.Context(), planner.Request{SQL: "SHOW TABLES"})
	require.NoError(t, err)
	var printed []string
	for batch, err := range plan.Run(t.Context()) {
		require.NoError(t, err)
		for row := range int(batch.Rows.NumRows()) {
			text := func(column int) string { return strings.Clone(batch.Rows.Column(column).ValueStr(row)) }
			require.Equal(t, catalog.Name{Schema: text(1), Table: text(2)}.SQL(), text(0))
			printed = append(printed, text(0))
		}
	}
	require.Len(t, printed, len(tables)/2)
	require.True(t, slices.Contains(printed, "sales.Élan"))
	for _, name := range append(printed, "sales.db.Élan", `"sales.db".Élan`, "hr.db.staff", "t.v2") {
		l.rows("DESCRIBE " + name)
		l.rows("FROM hudi_properties(" + sqltext.Text(name) + ")")
	}
	l.fails("FROM other.order", fault.ErrNotFound, `did you mean "order"?`)
}

func TestSparksShowTablesListsOneDatabase(t *testing.T) {
	l, metastore := openMetastore(t)
	metastore.Put("other.ice", catalog.Entry{Foreign: "an Iceberg table"})
	for _, sql := range []string{"SHOW TABLES", "SHOW VIEWS IN Sales"} {
		require.NotEmpty(t, l.rowsFor(planner.Request{SQL: sql, Schema: "sales", Dialect: planner.Spark}))
		require.NotContains(t, metastore.TakeCalls(), "tables other", sql)
	}
}

func TestATimelineIsServedThoughTheMetastoreFailsOnItsName(t *testing.T) {
	for _, failure := range []error{catalog.ErrDenied, errors.New("no route")} {
		l, metastore := openMetastore(t)
		metastore.Intercept(func(call string) error {
			if strings.Contains(call, "$") {
				return failure
			}
			return nil
		})
		require.NotEmpty(t, l.rows(`FROM sales."trips$timeline"`))
	}
}

func TestAWarehousesDirectoryCanBeListed(t *testing.T) {
	require.Equal(t, []string{`["orders"]`}, open(t, "sales.db/orders", "keyless_h12").rows(`SHOW TABLES FROM "sales.db"`))
}
