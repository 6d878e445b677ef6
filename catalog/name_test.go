package catalog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hudiflight/catalog"
	"hudiflight/table"
)

func TestAWarehouseHasItsDatabasesNames(t *testing.T) {
	root := lake(t, "sales.db/orders", "default.db/trips", "default/fees", "hr.db/staff", "hr/staff", "rates", "default/rates")
	c := open(t, nil, root)
	require.Equal(t, strings.Fields("default.rates hr.staff hr.db.staff fees rates trips sales.orders"), names(t, c))
	for name, dir := range map[string]string{
		"sales.orders": "sales.db/orders", `"sales.db".orders`: "sales.db/orders", "`SALES.DB`.orders_ro": "sales.db/orders",
		"hr.staff": "hr/staff", `hudi."hr.db".staff`: "hr.db/staff",
		"default.trips": "default.db/trips", "fees": "default/fees", "rates": "rates", "default.rates": "default/rates",
	} {
		require.Equal(t, root.Location(dir), locate(t, c, name), name)
	}
	require.Equal(t, root.Location("default/rates"), c.LookUp(catalog.Readings([]string{"rates"}, "default")...).Location())
}

func TestSettingsApplyUnderEachSpellingOfAName(t *testing.T) {
	for name, dir := range map[string]string{"sales.orders": "sales.db/orders", "sales.db.orders": "sales.db/orders", "default.t": "t", "t.v2": "t.v2"} {
		settings := catalog.Settings{Table: table.Options{MaxStaleness: time.Hour}}
		hudi, err := open(t, map[catalog.Name]catalog.Settings{catalog.ParseName(name): settings}, lake(t, dir)).Known()[0].Hudi()
		require.NoError(t, err)
		require.Equal(t, time.Hour, hudi.Options().MaxStaleness, name)
	}
}

func TestAPrintedNameReadsBack(t *testing.T) {
	part := rapid.OneOf(rapid.StringMatching("[ab.\"` -]{1,5}"), rapid.SampledFrom([]string{"main", "hudi", "order"}))
	rapid.Check(t, func(t *rapid.T) {
		name := catalog.Name{Schema: part.Draw(t, "schema"), Table: part.Draw(t, "table")}
		require.Equal(t, name, catalog.ParseName(name.SQL()))
		require.Contains(t, catalog.Readings(strings.Split(name.String(), "."), catalog.DefaultSchema), name)
	})
}

func TestSettingsDoNotReachAWarehousesTableWhoseShortNameIsTaken(t *testing.T) {
	settings := map[catalog.Name]catalog.Settings{catalog.ParseName("hr.staff"): {Table: table.Options{MaxStaleness: time.Hour}}}
	c := open(t, settings, lake(t, "hr/staff", "hr.db/staff"))
	for name, want := range map[string]time.Duration{"hr.staff": time.Hour, `"hr.db".staff`: 0} {
		hudi, err := c.LookUp(catalog.ParseName(name)).Hudi()
		require.NoError(t, err)
		require.Equal(t, want, hudi.Options().MaxStaleness, name)
	}
}

func TestAWarehousesTableIsGrantedAndListedUnderEitherSchema(t *testing.T) {
	c := open(t, nil, lake(t, "sales.db/orders", "hr.db/staff"))
	for _, schema := range []string{"sales", "sales.db"} {
		inSchema := func(name catalog.Name) bool { return name.Schema == schema }
		require.True(t, c.LookUp(catalog.ParseName("sales.orders_ro")).AllowedBy(inSchema), schema)
		require.False(t, c.LookUp(catalog.ParseName("hr.staff")).AllowedBy(inSchema), schema)
		tables, err := c.TablesIn(t.Context(), func(name string) bool { return name == schema })
		require.NoError(t, err)
		require.Len(t, tables, 1, schema)
	}
}
