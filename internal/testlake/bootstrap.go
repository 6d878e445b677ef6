package testlake

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/storage"
)

// skeletonPrefix starts the names of the cases that need files outside their tables. They lie in
// testdata/skeletons, and only a pattern with this prefix matches them.
const skeletonPrefix = "skeleton_"

var bootstrapPath = regexp.MustCompile(`(?m)^hoodie\.bootstrap\.base\.path=(.*)$`)

// BootstrapPath returns the directory that a table was bootstrapped from.
func BootstrapPath(t testing.TB, table storage.Store) string {
	t.Helper()
	properties, err := storage.ReadFile(t.Context(), table, ".hoodie/hoodie.properties")
	require.NoError(t, err)
	return string(bootstrapPath.FindSubmatch(properties)[1])
}

// BootstrapSources returns a copy of the source files of a case's table, by the directory in which
// the table expects them. It returns nil for a case without any.
func BootstrapSources(t testing.TB, name string, table storage.Store) map[string]storage.Store {
	t.Helper()
	if !strings.HasPrefix(name, skeletonPrefix) {
		return nil
	}
	store, err := storage.Local(unpack(t, CaseFile(name, "source.tar.gz"), t.TempDir()))
	require.NoError(t, err)
	return map[string]storage.Store{BootstrapPath(t, table): store}
}
