package reader_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/format/logfile"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

// A file that only archived commits name can go missing unnoticed, so these tables have none.
func TestLosingAnyPartOfADataFileNeverChangesTheAnswer(t *testing.T) {
	names := []string{
		"life_cow_h12", "life_mor_h015", "life_mor_h12", "log_only_h015", "log_only_h12", "log_compaction_h015", "pending_compaction_h015",
		"crashed_write_mor_h015", "torn_append_h015", "nonblocking_h12", "base_mixed_h12", "base_hfile_h12", "version5_mor_h015",
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := testlake.Store(t, name)
			read := func() (result, error) { return readLatest(t, table.New(store, table.Options{}), reader.Options{}) }
			want, err := read()
			require.NoError(t, err)
			failures := 0
			for _, file := range dataFiles(t, store.Location("")) {
				check := func(damage string) {
					if got, err := read(); err == nil {
						assert.ElementsMatch(t, want.rows, got.rows, "%s %s", file, damage)
					} else {
						failures++
						assert.ErrorIs(t, err, table.ErrCorrupt, "%s %s", file, damage)
						assert.ErrorContains(t, err, path.Base(file), damage)
					}
				}
				whole, err := os.ReadFile(store.Location(file))
				require.NoError(t, err)
				for _, size := range cuts(whole) {
					require.NoError(t, os.WriteFile(store.Location(file), whole[:size], 0o644))
					check(fmt.Sprintf("cut to %d bytes of %d", size, len(whole)))
				}
				require.NoError(t, os.Remove(store.Location(file)))
				check("removed")
				require.NoError(t, os.WriteFile(store.Location(file), whole, 0o644))
			}
			require.NotZero(t, failures)
		})
	}
}

func dataFiles(t *testing.T, root string) (files []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if _, _, isData := table.ParseFileName(path.Base(name)); isData && !strings.HasPrefix(name, ".hoodie/") {
			files = append(files, name)
		}
		return err
	}))
	return files
}

// cuts includes the ends of a log's blocks, where what is left looks whole.
func cuts(file []byte) []int64 {
	size := int64(len(file))
	sizes := []int64{0, size / 2, max(size-1, 0)}
	if index, err := logfile.Scan("", strings.NewReader(string(file)), size); err == nil {
		for _, block := range index.Blocks {
			sizes = append(sizes, block.Offset)
		}
	}
	return sizes
}

func TestArchivedFilesAreMissedWhereATraceRemains(t *testing.T) {
	for pattern, damage := range map[string]func(string) error{
		"lima/*.parquet":      os.Remove,                                                // Later commits name it as their base.
		"lima/.[^.]*.2_1-0-1": func(name string) error { return os.Truncate(name, 90) }, // It holds a rollback.
	} {
		store := testlake.Store(t, "rolled_back_h015")
		files, err := fs.Glob(os.DirFS(store.Location("")), pattern)
		require.NoError(t, err)
		require.NoError(t, damage(store.Location(files[0])))
		_, err = readLatest(t, table.New(store, table.Options{}), reader.Options{})
		require.ErrorIs(t, err, table.ErrCorrupt)
		require.ErrorContains(t, err, files[0])
	}
}
