package mdt

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/table"
)

func TestCountingAfterEachCommitAgreesWithCountingAll(t *testing.T) {
	for _, name := range []string{"life_cow_h12", "life_mor_h12", "record_index_h12"} {
		store := testlake.Store(t, name)
		commits, err := filepath.Glob(store.Location(".hoodie/timeline/[0-9]*_*commit"))
		require.NoError(t, err)
		for _, commit := range commits {
			require.NoError(t, os.Rename(commit, commit+".held"))
		}
		data := table.New(store, table.Options{})
		for _, commit := range commits {
			require.NoError(t, os.Rename(commit+".held", commit))
			latest, err := data.Latest(t.Context())
			require.NoError(t, err)
			metadata := &Table{data: latest.Timeline(), latest: latest, cache: data.Options().Cache}
			require.Equal(t, minRowCount(latest.Timeline().Commits()), metadata.minRows(), commit)
		}
	}
}
