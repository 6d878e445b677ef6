package catalog_test

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
)

// lake returns a store with an empty table at each path.
func lake(t *testing.T, paths ...string) storage.Store {
	dir := t.TempDir()
	for _, path := range paths {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, path, ".hoodie"), 0o755))
	}
	store, err := storage.Local(dir + "/")
	require.NoError(t, err)
	return store
}

func open(t *testing.T, settings map[catalog.Name]catalog.Settings, roots ...storage.Store) *catalog.Catalog {
	c, err := catalog.New(t.Context(), catalog.Options{Roots: roots, Tables: settings, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	return c
}

func names(t *testing.T, c *catalog.Catalog) (names []string) {
	tables, err := c.Tables(t.Context())
	require.NoError(t, err)
	for _, each := range tables {
		names = append(names, each.Name.String())
	}
	return names
}

func TestDirectoriesBecomeNamesAndNoTableIsOpened(t *testing.T) {
	root := &testlake.CountingStore{Store: lake(t, "trips", "trips/inner", "sales/orders", "a/b/c", ".trash/old")}
	require.Equal(t, []string{"a_b.c", "main_table", "trips", "sales.orders"}, names(t, open(t, nil, root, storage.Sub(lake(t, "main_table"), "main_table"))))
	_, opened := root.Take()
	require.Empty(t, opened)
}

func TestTablesThatAppearAreFound(t *testing.T) {
	root := lake(t)
	c := open(t, nil, root)
	require.NoError(t, os.MkdirAll(root.Location("Late/.hoodie"), 0o755))
	found, err := c.Find(t.Context(), catalog.ParseName("missing"), catalog.ParseName("LATE"))
	require.NoError(t, err)
	require.Equal(t, root.Location("Late"), found.Location())
}

func TestANewTableComesToHideOneOfTheDefaultSchema(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := lake(t, "drivers")
		c := open(t, nil, root)
		require.NoError(t, os.MkdirAll(root.Location("sales/drivers/.hoodie"), 0o755))
		time.Sleep(time.Second)
		found, err := c.Find(t.Context(), catalog.ParseName("HUDI.sales.drivers"), catalog.ParseName("drivers"))
		require.NoError(t, err)
		require.Equal(t, root.Location("sales/drivers"), found.Location())
	})
}

// A failingStore answers listings with its failure, once it has one.
type failingStore struct {
	storage.Store
	failure func(context.Context) error
}

func (s *failingStore) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	if s.failure != nil {
		return nil, s.failure(ctx)
	}
	return s.Store.List(ctx, dir)
}

func TestARootThatFailsKeepsItsTablesAndHidesNoOthers(t *testing.T) {
	far, near, denied := &failingStore{Store: lake(t, "far")}, lake(t), errors.New("denied")
	c := open(t, nil, far, near)
	far.failure = func(context.Context) error { return denied }
	require.NoError(t, os.MkdirAll(near.Location("late/.hoodie"), 0o755))
	require.Equal(t, []string{"far", "late"}, names(t, c))
	_, err := c.Find(t.Context(), catalog.ParseName("perhaps_far"))
	require.ErrorIs(t, err, denied)
}

func TestASilentTableDoesNotStallBrowsing(t *testing.T) {
	near := lake(t)
	testlake.Unpack(t, "sql_h12", near.Location("trips"))
	testlake.Unpack(t, "sql_h12", near.Location(".far"))
	synctest.Test(t, func(t *testing.T) {
		silent := &failingStore{storage.Sub(near, ".far"), func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}
		c := open(t, map[catalog.Name]catalog.Settings{catalog.ParseName("far"): {Store: silent}}, near)
		snapshots, err := catalog.Browse(t.Context(), c.Known())
		require.NoError(t, err)
		require.Nil(t, snapshots[0])
		require.NotNil(t, snapshots[1])
	})
}

func TestOneNameForTwoTablesFailsOnlyThatName(t *testing.T) {
	root := lake(t, "a/b/c", "a_b/c")
	testlake.Unpack(t, "sql_h12", root.Location("trips"))
	c := open(t, nil, root, root)
	for _, each := range c.Known() {
		if _, err := each.Latest(t.Context()); each.Name.Table == "trips" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, root.Location("a/b/c"))
			require.ErrorContains(t, err, root.Location("a_b/c"))
		}
	}
	require.Len(t, c.Known(), 2)

	chosen := open(t, map[catalog.Name]catalog.Settings{catalog.ParseName("a_b.c"): {Store: storage.Sub(root, "trips")}}, root)
	_, err := chosen.Known()[0].Latest(t.Context())
	require.NoError(t, err)
}

func TestAMissingRootIsAnError(t *testing.T) {
	_, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{storage.Sub(lake(t), "typo")}})
	require.ErrorIs(t, err, fault.ErrNotFound)
	require.ErrorContains(t, err, "typo")
}

func TestNamesAreValidText(t *testing.T) {
	if os.Mkdir(filepath.Join(t.TempDir(), "\xe9"), 0o755) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	root := lake(t, "caf\xe9", "caf\xe8", "café", "\xff/t")
	c := open(t, nil, root, storage.Sub(lake(t, "\xfe"), "\xfe"))
	require.Equal(t, []string{"%FF.t", "%FE", "caf%E8", "caf%E9", "café"}, names(t, c))
	require.Equal(t, root.Location("caf\xe9"), c.LookUp(catalog.ParseName("caf%E9")).Location())
}

func TestLinksLeadToTablesButNotInCircles(t *testing.T) {
	root, elsewhere := lake(t, "trips", "a/t", "b/u"), lake(t, "far", "hr/pay")
	for link, target := range map[string]string{
		"x": ".", "y": ".", "z": "..", "a/up": "..", "a/b": "../b", "b/a": "../a",
		"alias": "trips", "far": elsewhere.Location("far"), "hr": elsewhere.Location("hr"),
	} {
		require.NoError(t, os.Symlink(target, root.Location(link)))
	}
	require.NoError(t, os.Symlink(root.Location(""), elsewhere.Location("hr/back")))
	require.Equal(t, []string{"a.t", "a_b.u", "b.u", "b_a.t", "hr.pay", "alias", "far", "trips"}, names(t, open(t, nil, root)))
}

func TestAConfiguredPathWithoutATableIsAWarning(t *testing.T) {
	var log strings.Builder
	root := lake(t, "trips")
	c, err := catalog.New(t.Context(), catalog.Options{Log: slog.New(slog.NewTextHandler(&log, nil)), Tables: map[catalog.Name]catalog.Settings{
		catalog.ParseName("good"): {Store: storage.Sub(root, "trips")}, catalog.ParseName("bad"): {Store: storage.Sub(root, "typo")},
	}})
	require.NoError(t, err)
	c.Warm(t.Context())
	require.Contains(t, log.String(), "table bad: there is no Hudi table at "+root.Location("typo"))
	require.NotContains(t, log.String(), "table good")
}

// A metastore is a source that lists what it is told to.
type metastore struct {
	entries []catalog.Entry
	err     error
}

func (m *metastore) Tables(context.Context) ([]catalog.Entry, error) { return m.entries, m.err }
func (*metastore) Location() string                                  { return "metastore://test" }

func TestASourceNamesMovesAndDropsItsTables(t *testing.T) {
	root, orders := lake(t, "v1", "v2"), catalog.ParseName("sales.orders")
	source := &metastore{entries: []catalog.Entry{
		{Name: orders, Store: storage.Sub(root, "v1")}, {Name: catalog.Name{Table: "caf\xe9"}, Store: storage.Sub(root, "v2")},
	}}
	c, err := catalog.New(t.Context(), catalog.Options{
		Sources: []catalog.Source{source, catalog.Directory{Root: lake(t, "trips")}}, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	require.Equal(t, []string{"caf%E9", "trips", "sales.orders"}, names(t, c))
	require.Equal(t, root.Location("v1"), c.LookUp(orders).Location())

	source.entries = []catalog.Entry{{Name: orders, Store: storage.Sub(root, "v2")}}
	require.Equal(t, []string{"trips", "sales.orders"}, names(t, c))
	require.Equal(t, root.Location("v2"), c.LookUp(orders).Location())

	source.entries, source.err = nil, errors.New("timeout")
	require.Equal(t, []string{"trips", "sales.orders"}, names(t, c))
	_, err = c.Find(t.Context(), catalog.ParseName("other"))
	require.EqualError(t, err, "looking for tables in metastore://test: timeout")

	source.err = fs.ErrNotExist
	require.Equal(t, []string{"trips"}, names(t, c))
}

func TestAnIncompleteEntryIsAnError(t *testing.T) {
	for _, entry := range []catalog.Entry{{Name: catalog.ParseName("trips")}, {Store: lake(t)}} {
		_, err := catalog.New(t.Context(), catalog.Options{Sources: []catalog.Source{&metastore{entries: []catalog.Entry{entry}}}})
		require.ErrorIs(t, err, fault.ErrInvalid)
		require.ErrorContains(t, err, "metastore://test")
	}
}
