package hudi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	hudi "hudiflight"
	"hudiflight/internal/testlake"
	"hudiflight/table"
)

func TestABootstrappedTableReadsItsSourceOnlyWhereAllowed(t *testing.T) {
	const name = "skeleton_cow_h015"
	store := testlake.Store(t, name)
	scan := func(sources *table.BootstrapSources) ([]string, error) {
		opened, err := hudi.OpenStore(t.Context(), store, hudi.Options{Table: table.Options{BootstrapSources: sources}})
		require.NoError(t, err)
		return scanRows(t.Context(), opened, hudi.Query{Columns: []string{"rider", "city"}, Filter: hudi.Equal("id", 5)})
	}
	_, err := scan(nil)
	require.ErrorIs(t, err, hudi.ErrUnsupported)
	require.ErrorContains(t, err, testlake.BootstrapPath(t, store))

	rows, err := scan(table.NewBootstrapSources(testlake.BootstrapSources(t, name, store)))
	require.NoError(t, err)
	require.Equal(t, []string{`["r5","pune"]`}, rows)
}
