package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/testcatalog"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
)

type entries = map[string]catalog.Entry

// pastRecheck is long enough for a metastore to be asked again.
const pastRecheck = 3 * time.Second

func mirror(t *testing.T, options catalog.Options, initial entries) (*catalog.Catalog, *testcatalog.Metastore) {
	metastore := testcatalog.New(initial)
	if options.Metastores = append(options.Metastores, metastore); options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	c, err := catalog.New(t.Context(), options)
	require.NoError(t, err)
	return c, metastore
}

// locate returns "" for names that have no table.
func locate(t *testing.T, c *catalog.Catalog, texts ...string) string {
	t.Helper()
	var names []catalog.Name
	for _, text := range texts {
		names = append(names, catalog.ParseName(text))
	}
	found, err := c.Find(t.Context(), names...)
	require.NoError(t, err)
	if found == nil {
		return ""
	}
	return found.Location()
}

func TestALargeMetastoreIsAskedOnlyForWhatIsNamedAndListingOpensNothing(t *testing.T) {
	many := entries{}
	for i := range 10_000 {
		many[fmt.Sprintf("d%d.t%d", i%100, i)] = catalog.Entry{Location: fmt.Sprint("s3://lake/", i)}
	}
	synctest.Test(t, func(t *testing.T) {
		opened := 0
		c, metastore := mirror(t, catalog.Options{Open: func(context.Context, string) (storage.Store, error) { opened++; return nil, nil }}, many)
		time.Sleep(time.Millisecond)
		require.Equal(t, "s3://lake/107", locate(t, c, "D7.T107"))
		require.Equal(t, "s3://lake/107", locate(t, c, "d7.t107"))
		require.Equal(t, []string{"databases", "table d7.t107"}, slices.Compact(metastore.TakeCalls()))

		some, err := c.TablesIn(t.Context(), func(schema string) bool { return schema == "d7" })
		require.NoError(t, err)
		require.Len(t, some, 100)
		require.Equal(t, []string{"databases", "tables d7"}, metastore.TakeCalls())
		require.Len(t, names(t, c), 10_000)
		require.Empty(t, c.Monitored())
		require.Zero(t, opened)

		metastore.TakeCalls()
		schemas, err := c.Schemas(t.Context(), func(string) bool { return true }, nil)
		require.NoError(t, err)
		require.Len(t, schemas, 101)
		require.Equal(t, []string{"databases"}, metastore.TakeCalls())
	})
}

func TestNewMovedAndDroppedTablesAreSeenWithoutAListing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, metastore := mirror(t, catalog.Options{}, entries{"default.orders": {Location: "file:/main"}})
		require.Empty(t, locate(t, c, "sales.orders"))
		require.Equal(t, "/main", locate(t, c, "sales.orders", "orders"))

		metastore.Put("sales.orders", catalog.Entry{Location: "file:///v1/"})
		require.Equal(t, "/v1", locate(t, c, "sales.orders"))
		index := c.LookUp(catalog.ParseName("sales.orders")).Index
		time.Sleep(pastRecheck)
		require.Equal(t, "/v1", locate(t, c, "sales.orders"))
		require.Same(t, index, c.LookUp(catalog.ParseName("sales.orders")).Index)

		followed, stop := c.LookUp(catalog.ParseName("sales.orders")).WhileInPlace(t.Context())
		defer stop()
		time.Sleep(time.Minute)
		require.NoError(t, followed.Err())
		metastore.Put("sales.orders", catalog.Entry{Location: "file:/a b%20c"})
		time.Sleep(pastRecheck)
		require.Equal(t, "/a b%20c", locate(t, c, "sales.orders"))
		<-followed.Done()
		require.ErrorIs(t, context.Cause(followed), fault.ErrGone)

		metastore.Drop("sales.orders")
		time.Sleep(pastRecheck)
		require.Equal(t, "/main", locate(t, c, "sales.orders", "default.orders"))
		require.NotContains(t, strings.Join(metastore.TakeCalls(), ","), "tables")
		require.Equal(t, []string{"orders"}, names(t, c))
	})
}

func TestASlowListingUndoesNoLaterAnswerAndIsUsedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, metastore := mirror(t, catalog.Options{}, entries{"a.dropped": {Location: "/d"}, "a.moved": {Location: "/v1"}})
		metastore.Intercept(func(call string) error {
			if call == "tables a" {
				time.Sleep(10 * time.Second)
			}
			return nil
		})
		go func() { _, _ = c.Tables(t.Context()) }()
		time.Sleep(time.Second)
		metastore.Put("a.moved", catalog.Entry{Location: "/v2"})
		metastore.Put("a.new", catalog.Entry{Location: "/n"})
		metastore.Drop("a.dropped")
		require.Equal(t, "/v2 /n ", locate(t, c, "a.moved")+" "+locate(t, c, "a.new")+" "+locate(t, c, "a.dropped"))

		metastore.TakeCalls()
		require.Equal(t, []string{"a.moved", "a.new"}, names(t, c))
		require.Equal(t, "/v2", c.LookUp(catalog.ParseName("a.moved")).Location())
		require.Equal(t, []string{"databases"}, metastore.TakeCalls())
	})
}

func TestKnownTablesOutlastAnOutage(t *testing.T) {
	for name, delay := range map[string]time.Duration{"refused": 0, "silent": 30 * time.Second} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log strings.Builder
				c, metastore := mirror(t, catalog.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, entries{"sales.orders": {Location: "/v1"}})
				watching, stop := context.WithCancel(t.Context())
				go c.Watch(watching)
				time.Sleep(time.Second)
				metastore.Intercept(func(string) error { time.Sleep(delay); return errors.New("no route") })
				time.Sleep(10 * time.Second)
				require.Equal(t, map[string]bool{"test://": false}, c.Reachable())

				for range 20 {
					began := time.Now()
					require.Equal(t, "/v1", locate(t, c, "other.orders", "sales.orders"))
					require.Equal(t, []string{"sales.orders"}, names(t, c))
					require.Less(t, time.Since(began), time.Second)
					time.Sleep(time.Second)
				}
				_, err := c.Find(t.Context(), catalog.ParseName("sales.perhaps"))
				require.EqualError(t, err, "looking for sales.perhaps in the catalog test://: no route")
				require.ErrorIs(t, err, catalog.ErrUnavailable)

				metastore.Intercept(nil)
				metastore.Put("sales.orders", catalog.Entry{Location: "/v2"})
				time.Sleep(time.Minute)
				require.Equal(t, map[string]bool{"test://": true}, c.Reachable())
				require.Equal(t, "/v2", locate(t, c, "sales.orders"))
				stop()
				synctest.Wait()
				require.Equal(t, 1, strings.Count(log.String(), "the catalog is down"), log.String())
				require.Equal(t, 1, strings.Count(log.String(), "the catalog answers again"), log.String())
			})
		})
	}
}

func TestAnOutageGivesNeitherAnotherTableNorAShortListing(t *testing.T) {
	c, metastore := mirror(t, catalog.Options{Roots: []storage.Store{lake(t, "orders")}}, entries{"sales.orders": {Location: "/v1"}})
	failure := errors.New("no route")
	metastore.Intercept(func(string) error { return failure })
	_, err := c.Find(t.Context(), catalog.ParseName("sales.orders"), catalog.ParseName("orders"))
	require.ErrorIs(t, err, failure)
	_, err = c.Tables(t.Context())
	require.ErrorIs(t, err, failure)
	require.ErrorIs(t, err, catalog.ErrUnavailable)
	require.NotEmpty(t, locate(t, c, "orders"))

	_, err = catalog.New(t.Context(), catalog.Options{Metastores: []catalog.Metastore{metastore}})
	require.EqualError(t, err, "listing the databases of the catalog test://: no route")
}

func TestWatchingKnowsEveryTableThatCanBeListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := entries{"broken.t": {Location: "/t"}}
		for i := range 20 {
			all[fmt.Sprintf("d%d.t", i)] = catalog.Entry{Location: "/t"}
		}
		c, metastore := mirror(t, catalog.Options{}, all)
		metastore.Intercept(func(call string) error {
			if call == "tables broken" {
				return errors.New("a damaged row")
			}
			return nil
		})
		go c.Watch(t.Context())
		synctest.Wait()
		require.Len(t, c.Known(), 20)
		_, err := c.Tables(t.Context())
		require.EqualError(t, err, "listing the database broken of the catalog test://: a damaged row")

		metastore.Put("late.t", catalog.Entry{Location: "/t"})
		time.Sleep(10 * time.Second)
		require.Len(t, c.Known(), 21)
		metastore.Drop("d0.t")
		metastore.TakeCalls()
		time.Sleep(5 * time.Minute)
		require.Len(t, c.Known(), 20)
		require.Less(t, strings.Count(strings.Join(metastore.TakeCalls(), ","), "tables"), 10)
	})
}

func TestASlowMetastoreIsNotDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		metastore := testcatalog.New(entries{"a.t": {Location: "/t"}})
		metastore.Intercept(func(string) error { time.Sleep(5 * time.Second); return nil })
		c, err := catalog.New(t.Context(), catalog.Options{Metastores: []catalog.Metastore{metastore}})
		require.NoError(t, err)
		require.Equal(t, []string{"a.t"}, names(t, c))
		metastore.Put("b.t", catalog.Entry{Location: "/t"})
		require.Equal(t, []string{"a.t", "b.t"}, names(t, c))
		require.True(t, c.Reachable()["test://"])
	})
}

func TestWhatIsDeniedIsNotServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, metastore := mirror(t, catalog.Options{}, entries{"hr.pay": {Location: "/pay"}, "sales.orders": {Location: "/orders"}})
		require.Equal(t, "/pay", locate(t, c, "hr.pay"))
		metastore.Intercept(func(call string) error {
			if strings.Contains(call, " hr") {
				return catalog.ErrDenied
			}
			return nil
		})
		time.Sleep(pastRecheck)
		_, err := c.Find(t.Context(), catalog.ParseName("hr.pay"))
		require.ErrorIs(t, err, catalog.ErrDenied)
		require.Equal(t, []string{"sales.orders"}, names(t, c))
		require.True(t, c.Reachable()["test://"])
	})
}

func TestOtherNamesOfATableGoByItsOwn(t *testing.T) {
	comments := &catalog.Comments{Table: "rides"}
	c, _ := mirror(t, catalog.Options{Roots: []storage.Store{lake(t, "path", "real", "real_ro")}}, entries{
		"a.t": {Location: "file:/t", Comments: comments}, "a.t_rt": {Location: "/t"}, "a.t_ro": {Location: "/t", ReadOptimized: true},
		"a.old_rt": {Location: "/old"}, "a.old_ro": {Location: "/old", ReadOptimized: true},
		"a.u": {Location: "/u"}, "a.u_rt": {Location: "/another"},
	})
	for name, want := range map[string]string{
		"a.t_ro": "a.t true", "a.T_RT": "a.t false", "a.old_ro": "a.old_rt true", "a.u_rt": "a.u_rt false",
		"path_ro": "path true", "default.PATH_RT": "path false", "real_ro": "real_ro false",
	} {
		found, err := c.Find(t.Context(), catalog.ParseName(name))
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(found.Primary, " ", found.ReadOptimized), name)
		require.Same(t, c.LookUp(found.Primary).Index, found.Index)
	}
	require.Equal(t, "rides", c.LookUp(catalog.ParseName("a.t_ro")).Comment())
	require.Empty(t, locate(t, c, "a.u_ro")+locate(t, c, "path_ro_ro"))
	require.NotContains(t, names(t, c), "path_ro")
}

func TestEachEntryFailsAloneAndSaysWhy(t *testing.T) {
	root := lake(t, "both", "plain", "twice")
	testlake.Unpack(t, "sql_h12", root.Location("same"))
	c, _ := mirror(t, catalog.Options{
		Roots: []storage.Store{root},
		Open:  func(context.Context, string) (storage.Store, error) { return nil, errors.New("no such scheme") },
	}, entries{
		"default.same": {Location: "file:" + root.Location("same")}, "default.both": {Location: "/elsewhere"}, "default.plain": {Foreign: "a plain Parquet table"},
		"a.ice": {Foreign: "an Iceberg table"}, "a.view": {View: &catalog.View{Engine: catalog.Hive}},
		"a.far": {Location: "oss://b/t"}, "a.empty": {Location: root.Location("typo")}, "a.nowhere": {},
	})
	require.Equal(t, strings.Fields("a.empty a.far a.nowhere a.view both plain same twice"), names(t, c))
	for name, message := range map[string]string{
		"both": "both /elsewhere and " + root.Location("both"), "a.ice": "it is an Iceberg table", "a.view": "it is a view", "a.far": "no such scheme",
		"a.empty": "the catalog has it at " + root.Location("typo") + ", but .hoodie/hoodie.properties is missing", "a.nowhere": "neither a URL nor an absolute path",
	} {
		_, err := c.LookUp(catalog.ParseName(name)).Latest(t.Context())
		require.ErrorContains(t, err, "table "+name+": ")
		require.ErrorContains(t, err, message)
	}
	_, err := c.LookUp(catalog.ParseName("same")).Latest(t.Context())
	require.NoError(t, err)
}

func TestDatabasesLimitWhatIsServed(t *testing.T) {
	var log strings.Builder
	root := lake(t, "trips", "ops_eu.db/fees", "hr/staff")
	c, metastore := mirror(t, catalog.Options{
		Roots: []storage.Store{root}, Databases: []string{"Default", "ops_*", "typo"}, Log: slog.New(slog.NewTextHandler(&log, nil)),
		Tables: map[catalog.Name]catalog.Settings{catalog.ParseName("extra.t"): {Store: storage.Sub(root, "trips")}},
	}, entries{"default.a": {Location: "/a"}, "main.b": {Location: "/b"}, "ops_us.c": {Location: "/c"}, "hr.pay": {Location: "/pay"}})
	require.Empty(t, locate(t, c, "hr.pay")+locate(t, c, "hr.staff"))
	require.Equal(t, strings.Fields("extra.t a b trips ops_eu.fees ops_us.c"), names(t, c))
	require.NotContains(t, strings.Join(metastore.TakeCalls(), ","), "hr")
	require.Regexp(t, `^[^\n]*not found" database=typo\n$`, log.String())
}

func TestASuffixDoesNotSettleWhichOfTwoTablesIsMeant(t *testing.T) {
	c, _ := mirror(t, catalog.Options{Roots: []storage.Store{lake(t, "both")}}, entries{"default.both": {Location: "/elsewhere"}})
	require.Equal(t, []string{"both"}, names(t, c))
	_, err := c.LookUp(catalog.ParseName("both_rt")).Hudi()
	require.ErrorContains(t, err, "both /elsewhere and")
}

func TestKeysInALocationAreDropped(t *testing.T) {
	for stored, want := range map[string]string{
		"s3n://ID:se%2Fcret@lake/t": "s3n://lake/t", "abfss://box@account/t": "abfss://box@account/t", "hdfs://node:8020/a@b": "hdfs://node:8020/a@b",
	} {
		c, _ := mirror(t, catalog.Options{}, entries{"a.t": {Location: stored}})
		require.Equal(t, want, locate(t, c, "a.t"))
	}
}
