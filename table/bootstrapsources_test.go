package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/storage"
)

func TestASourceMustLieInAnAllowedDirectory(t *testing.T) {
	store, err := storage.Local(t.TempDir())
	require.NoError(t, err)
	sources := NewBootstrapSources(map[string]storage.Store{
		"/data/": store, "s3://lake/raw": store, "gs://whole": store, "hdfs://node/raw": store, "abfss://box@acme.dfs.core.windows.net/raw": store,
	})
	for location, want := range map[string]string{
		"/data/a.parquet":                                      "a.parquet",
		"file:/data/day=a%3Ab/a.parquet":                       "day=a%3Ab/a.parquet",
		"file:///data//x/../a.parquet":                         "a.parquet",
		"S3A://lake/raw/a.parquet":                             "a.parquet",
		"gs://whole/a.parquet":                                 "a.parquet",
		"hdfs://node:8020/raw/a.parquet":                       "a.parquet",
		"wasbs://box@acme.blob.core.windows.net/raw/a.parquet": "a.parquet",

		"file:/data2/a.parquet":          "",
		"file:/data/../secret/a.parquet": "",
		"file:/DATA/a.parquet":           "",
		"file://other/data/a.parquet":    "",
		"data/a.parquet":                 "",
		"s3://lake/raw2/a.parquet":       "",
		"s3://lake/raw/../a.parquet":     "",
		"s3://other/../lake/raw/a":       "",
		"s3://data/a.parquet":            "",
		"gs://whole2/a.parquet":          "",
		"hdfs://node:9000/raw/a.parquet": "",
		"hdfs:/data/a.parquet":           "",
	} {
		found, name := sources.find(location)
		assert.Equal(t, want, name, location)
		assert.Equal(t, want != "", found != nil, location)
	}
	found, _ := (*BootstrapSources)(nil).find("/data/a.parquet")
	assert.Nil(t, found)
}
