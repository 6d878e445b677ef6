package bucket

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

// upload copies a case's table to the root of the bucket, and returns the name and content of its base file.
func (f *fake) upload(t *testing.T, name string) (base string, content []byte) {
	files := os.DirFS(testlake.Unpack(t, name, t.TempDir()))
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if f.put(name, data); path.Ext(name) == ".parquet" {
			base, content = name, data
		}
		return err
	}))
	return base, content
}

func countRows(t *testing.T, lake *table.Table) (rows int64, _ error) {
	snapshot, err := lake.Latest(t.Context())
	require.NoError(t, err)
	slices, err := fileindex.New(fileindex.Options{}).Locate(snapshot, fileindex.Query{}).All(t.Context())
	require.NoError(t, err)
	r, err := reader.New(snapshot, reader.Options{})
	require.NoError(t, err)
	for batch, err := range r.Read(t.Context(), slices[0]) {
		if err != nil {
			return 0, err
		}
		rows += batch.NumRows()
	}
	return rows, nil
}

func TestARecordedSizeIsAHint(t *testing.T) {
	eachService(t, func(t *testing.T, f *fake) {
		base, whole := f.upload(t, "flink_summed_sizes_made")
		lake := table.New(f.open(t, ""), table.Options{})
		for _, size := range []int{0, len(whole) / 2, len(whole) - 1} {
			f.put(base, whole[:size])
			_, err := countRows(t, lake)
			require.ErrorIs(t, err, table.ErrCorrupt)
			require.ErrorContains(t, err, base)
		}
		f.put(base, whole)
		var requests []int
		for range 2 {
			f.taken()
			rows, err := countRows(t, lake)
			require.NoError(t, err)
			require.EqualValues(t, 3, rows)
			requests = append(requests, len(f.taken()))
		}
		require.Less(t, requests[1], requests[0], "the true size is remembered")
	})
}
