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
