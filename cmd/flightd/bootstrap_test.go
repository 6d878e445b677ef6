package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/internal/testlake"
	"hudiflight/storage"
	"hudiflight/storage/bucket"
	"hudiflight/table"
)

func TestBootstrapSourcesAreTheServedAndTheListedDirectories(t *testing.T) {
	store := testlake.Store(t, "bootstrapped_h015")
	source := testlake.BootstrapPath(t, store)
	parent, link := filepath.Dir(source), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink("/", link))
	local := func(dir string) storage.Store {
		opened, err := storage.Local(dir)
		require.NoError(t, err)
		return opened
	}
	for name, c := range map[string]struct {
		served  catalog.Options
		listed  []config.Path
		allowed bool
	}{
		"only the table":       {served: catalog.Options{Roots: []storage.Store{store}}},
		"a PATH":               {served: catalog.Options{Roots: []storage.Store{store, local(parent)}}, allowed: true},
		"a link as the PATH":   {served: catalog.Options{Roots: []storage.Store{local(link)}}, allowed: true},
		"a table's path":       {served: catalog.Options{Tables: map[catalog.Name]catalog.Settings{{Table: "t"}: {Store: local(source)}}}, allowed: true},
		"a listed directory":   {listed: []config.Path{config.Path(source + "/")}, allowed: true},
		"a listed URL":         {listed: []config.Path{config.Path("file://" + parent)}, allowed: true},
		"the start of a name":  {listed: []config.Path{config.Path(source[:len(source)-1])}},
		"a directory's sister": {listed: []config.Path{config.Path(source + "/../other")}},
	} {
		sources, err := (&lake{stores: bucket.NewOpener(bucket.Options{})}).bootstrapSources(t.Context(), c.served, c.listed)
		require.NoError(t, err, name)
		snapshot, err := table.New(store, table.Options{BootstrapSources: sources}).Latest(t.Context())
		require.NoError(t, err)
		found, err := snapshot.Slices(t.Context(), "city=oslo", nil)
		require.NoError(t, err)
		if _, err = snapshot.BootstrapSource(t.Context(), found[0]); c.allowed {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, source+"/city=oslo/", name)
			require.ErrorContains(t, err, "bootstrap_sources", name)
		}
	}
}
