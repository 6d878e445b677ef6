package catalog_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

type declaredViews = map[catalog.Name]catalog.DeclaredView

func TestDeclaredViewsAreServedBesideTables(t *testing.T) {
	view := catalog.DeclaredView{SQL: "FROM trips", Comment: "all of them"}
	c, _ := mirror(t, catalog.Options{
		Roots: []storage.Store{lake(t, "trips", "fees", "sales.db/orders")},
		Views: declaredViews{{Schema: "reports", Table: "Daily"}: view, {Schema: "default", Table: "v"}: view, {Schema: "main", Table: "FEES"}: view, {Schema: "sales", Table: "orders"}: view, {Schema: "hr", Table: "staff"}: view},
	}, entries{"hr.staff": {Location: "file:/staff"}})

	daily := c.LookUp(catalog.ParseName("REPORTS.daily"))
	require.True(t, daily.IsDeclaredView())
	require.Equal(t, &catalog.View{SQL: "FROM trips", Engine: catalog.DuckDB, Schema: "reports"}, daily.View)
	require.Equal(t, "all of them", daily.Comment())
	require.Subset(t, names(t, c), []string{"reports.Daily", "trips", "v"})
	schemas, err := c.Schemas(t.Context(), func(string) bool { return true }, func(name catalog.Name) bool { return name.Table == "Daily" })
	require.NoError(t, err)
	require.Equal(t, []string{"main", "reports"}, schemas)

	for _, clash := range []string{"fees", "sales.orders", "hr.staff"} {
		both := c.LookUp(catalog.ParseName(clash))
		require.False(t, both.IsDeclaredView(), clash)
		_, err := both.Hudi()
		require.ErrorContains(t, err, "have this name; rename the configuration's view", clash)
	}
}

func TestReconfiguringChangesOnlyWhatDiffers(t *testing.T) {
	inZone := func(name string) catalog.Settings {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		return catalog.Settings{Table: table.Options{Zone: zone}}
	}
	root, elsewhere := lake(t, "same", "rezoned", "moved"), lake(t, "")
	c, _ := mirror(t, catalog.Options{
		Roots:  []storage.Store{root},
		Tables: map[catalog.Name]catalog.Settings{{Schema: "main", Table: "same"}: inZone("Asia/Tokyo"), {Schema: "main", Table: "dropped"}: {Store: elsewhere}},
		Views:  declaredViews{{Schema: "main", Table: "old"}: {SQL: "SELECT 1"}, {Schema: "main", Table: "v"}: {SQL: "SELECT 1"}},
	}, entries{"hr.same": {Location: "file:/same"}, "hr.rezoned": {Location: "file:/rezoned"}})
	before, err := c.Tables(t.Context())
	require.NoError(t, err)

	require.NoError(t, c.Reconfigure(t.Context(), catalog.Options{
		Tables: map[catalog.Name]catalog.Settings{
			{Schema: "main", Table: "same"}: inZone("Asia/Tokyo"), {Schema: "main", Table: "rezoned"}: inZone("Europe/Oslo"), {Schema: "hr", Table: "rezoned"}: inZone("Europe/Oslo"), {Schema: "main", Table: "moved"}: {Store: elsewhere},
		},
		Views: declaredViews{{Schema: "main", Table: "v"}: {SQL: "SELECT 2"}},
	}))
	require.Equal(t, []string{"hr.rezoned", "hr.same", "moved", "rezoned", "same", "v"}, names(t, c))
	require.Equal(t, elsewhere.Location(""), locate(t, c, "moved"))
	for _, old := range before {
		switch now := c.LookUp(old.Name); old.Name.Table {
		case "same":
			require.Same(t, old.Index, now.Index)
		case "rezoned":
			hudi, err := now.Hudi()
			require.NoError(t, err)
			require.Equal(t, "Europe/Oslo", hudi.Options().Zone.String())
			require.NotSame(t, old.Index, now.Index)
		case "v":
			require.Equal(t, []string{"SELECT 1", "SELECT 2"}, []string{old.View.SQL, now.View.SQL})
		}
	}
}

func TestBadDeclarationsChangeNothing(t *testing.T) {
	c := open(t, nil, lake(t, "trips"))
	for message, name := range map[string]catalog.Name{
		"are the same view": {Schema: "default", Table: "V"}, "is no name": {Schema: "sales", Table: ""}, "a schema of flightd's own": {Schema: "information_schema", Table: "tables"},
		"both a view and a table with a path": {Schema: "main", Table: "placed"},
	} {
		err := c.Reconfigure(t.Context(), catalog.Options{
			Tables: map[catalog.Name]catalog.Settings{{Schema: "main", Table: "placed"}: {Store: lake(t, "")}},
			Views:  declaredViews{{Schema: "main", Table: "v"}: {SQL: "SELECT 1"}, name: {SQL: "SELECT 2"}},
		})
		require.ErrorIs(t, err, fault.ErrInvalid)
		require.ErrorContains(t, err, message)
		require.Equal(t, []string{"trips"}, names(t, c))
	}
}
