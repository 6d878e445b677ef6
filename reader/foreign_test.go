package reader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

// The case has the rows 0 to 999, and the row groups of its skeletons and source files end at different ones.
func TestSkeletonsStayInStepWithTheirSourceFiles(t *testing.T) {
	const name = "skeleton_unpartitioned_cow_h12"
	for _, remote := range []bool{false, true} {
		store := testlake.Store(t, name)
		sources := testlake.BootstrapSources(t, name, store)
		if remote {
			store = &remoteStore{Store: store}
			for location, source := range sources {
				sources[location] = &remoteStore{Store: source}
			}
		}
		timeline, err := table.New(store, table.Options{BootstrapSources: table.NewBootstrapSources(sources)}).Timeline(t.Context())
		require.NoError(t, err)
		snapshot, err := timeline.AsOf(t.Context(), "00000000000001")
		require.NoError(t, err)
		for _, step := range []int{1, 2, 37, 333} {
			var ids, keys []filter.Value
			var want []string
			for id := step - 1; id < 1000; id += step {
				ids, keys = append(ids, filter.Int(int64(id))), append(keys, filter.Text(fmt.Sprint(id)))
				want = append(want, fmt.Sprintf(`[%d,"%[1]d"]`, id))
			}
			for _, where := range []filter.Expr{filter.OneOf(filter.Term{Column: "id"}, ids...), filter.OneOf(filter.Term{Column: key}, keys...)} {
				got, err := readAll(t, snapshot, fileindex.Query{}, reader.Options{Columns: []string{"id", key}, Filter: where})
				require.NoError(t, err)
				require.ElementsMatch(t, want, got.rows)
			}
		}
	}
}

func TestAnExternalFileThatIsAddedAgainIsReadAgain(t *testing.T) {
	store, err := storage.Local(t.TempDir())
	require.NoError(t, err)
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(store.Location(name)), 0o755))
		require.NoError(t, os.WriteFile(store.Location(name), []byte(content), 0o644))
	}
	write(".hoodie/hoodie.properties", "hoodie.table.version=6\nhoodie.populate.meta.fields=false")
	tbl, stored := table.New(store, table.Options{}), []column{long("n")}
	for n := 1; n <= 2; n++ { // The files have the same name and size, and other statistics.
		write("part.parquet", string(parquetFile(t, stored, []row{{"n": n}})))
		write(fmt.Sprintf(".hoodie/%d.replacecommit", n), fmt.Sprintf(`{"partitionToReplaceFileIds": {"": ["part.parquet"]}, "extraMetadata": {"schema": %q},
			"partitionToWriteStats": {"": [{"path": "part.parquet_%d_hudiext", "totalWriteBytes": 1}]}}`, avroSchema(stored), n))
		got, err := readLatest(t, tbl, reader.Options{Filter: filter.OneOf(filter.Term{Column: "n"}, filter.Int(int64(n)))})
		require.NoError(t, err)
		require.Equal(t, []string{fmt.Sprintf("[%d]", n)}, got.rows)
	}
}
