package fileindex_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/table"
)

func TestExternalFilesNeedTheFilesIndexOnceCommitsAreArchived(t *testing.T) {
	for name, archived := range map[string]bool{"xtable_delta_h12": true, "xtable_iceberg_h12": false} {
		l := open(t, name, fileindex.Options{})
		want, err := l.index.Locate(l.latest(), fileindex.Query{}).All(t.Context())
		require.NoError(t, err)
		require.NoError(t, os.RemoveAll(l.store.Location(".hoodie/metadata")))
		l.restart()
		got, err := l.index.Locate(l.latest(), fileindex.Query{}).All(t.Context())
		_, filesErr := l.index.Files(t.Context(), l.latest(), want[0].Partition)
		if !archived {
			require.NoError(t, err)
			require.NoError(t, filesErr)
			require.Equal(t, want, got)
			continue
		}
		require.ErrorIs(t, err, table.ErrCorrupt)
		require.ErrorContains(t, err, ".hoodie/metadata is missing")
		require.ErrorContains(t, filesErr, "XTable")
	}
}
