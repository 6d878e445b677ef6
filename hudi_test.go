package hudi_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	hudi "hudiflight"
	"hudiflight/catalog"
	"hudiflight/internal/testcatalog"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/storage/bucket"
	"hudiflight/table"
)

func TestErrorsHaveAClassAndNameTheTable(t *testing.T) {
	for _, test := range []struct {
		table string
		query hudi.Query
		class error
	}{
		{"sql_h12", hudi.Query{Columns: []string{"typo"}}, hudi.ErrInvalid},
		{"sql_h12", hudi.Query{AsOf: "yesterday"}, hudi.ErrInvalid},
		{"cleaned_h12", hudi.Query{AsOf: "20261225195721144"}, hudi.ErrGone},
		{"damaged_base_h12", hudi.Query{}, hudi.ErrCorrupt},
		{"payload_unknown_h015", hudi.Query{}, hudi.ErrUnsupported},
	} {
		opened := openCase(t, test.table)
		_, err := scanRows(t.Context(), opened, test.query)
		require.ErrorIs(t, err, test.class)
		require.ErrorContains(t, err, "table "+opened.Location()+": ")
	}

	cleaned := openCase(t, "cleaned_h12")
	_, err := cleaned.Changes(t.Context(), hudi.ChangeQuery{Start: "20261225195721144"})
	require.ErrorIs(t, err, hudi.ErrGone)
	require.ErrorContains(t, err, cleaned.Name())
	for _, query := range []hudi.ChangeQuery{{End: hudi.Latest}, {Start: "yesterday"}} {
		var last error
		for _, last = range cleaned.Follow(t.Context(), query) {
			require.ErrorContains(t, last, cleaned.Name())
		}
		require.ErrorIs(t, last, hudi.ErrInvalid)
	}
}

func TestOpeningWhatIsNoTableFails(t *testing.T) {
	dir := t.TempDir()
	for location, class := range map[string]error{
		dir: hudi.ErrNotFound, filepath.Join(dir, "typo"): hudi.ErrNotFound, "": hudi.ErrInvalid,
		testlake.CaseFile("sql_h12", "case.json"):             hudi.ErrInvalid,
		testlake.Unpack(t, "future_version_h12", t.TempDir()): hudi.ErrUnsupported,
	} {
		_, err := hudi.Open(t.Context(), location, hudi.Options{})
		require.ErrorIs(t, err, class, location)
		require.ErrorContains(t, err, location)
	}
	_, err := hudi.OpenLake(t.Context(), filepath.Join(dir, "typo"), hudi.LakeOptions{})
	require.ErrorIs(t, err, hudi.ErrNotFound)
}

func TestALakeFindsTablesByName(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"sales/orders", "a/b/c", "a_b/c"} {
		testlake.Unpack(t, "payload_unknown_h015", filepath.Join(dir, path))
	}
	lake, err := hudi.OpenLake(t.Context(), dir, hudi.LakeOptions{Catalog: catalog.Options{Tables: map[catalog.Name]catalog.Settings{
		catalog.ParseName("sales.orders"): {Table: table.Options{MergeAs: table.CommitTime}},
	}}})
	require.NoError(t, err)
	testlake.Unpack(t, "sql_h12", filepath.Join(dir, "trips.v2"))
	for _, name := range []string{"trips.v2", "SALES.orders"} {
		found, err := lake.Table(t.Context(), name)
		require.NoError(t, err)
		require.Equal(t, strings.ToLower(name), found.Name())
		rows, err := scanRows(t.Context(), found, hudi.Query{})
		require.NoError(t, err)
		require.NotEmpty(t, rows)
	}
	_, err = lake.Table(t.Context(), "orders")
	require.ErrorIs(t, err, hudi.ErrNotFound)

	tables, err := lake.Tables(t.Context())
	require.NoError(t, err)
	require.Len(t, tables, 3)
	_, err = tables[0].Schema(t.Context())
	require.ErrorContains(t, err, "table a_b.c: both")
	for _, err := range tables[0].Follow(t.Context(), hudi.ChangeQuery{}) {
		require.ErrorContains(t, err, "table a_b.c: both")
	}
}

func TestAMergerStandsInForAPayloadClass(t *testing.T) {
	dir, ids := testlake.Unpack(t, "payload_unknown_h015", t.TempDir()), hudi.Query{Columns: []string{"id"}}
	deleting, err := hudi.Open(t.Context(), dir, hudi.Options{Mergers: map[string]reader.Merger{
		"com.example.SumPayload": func(arrow.RecordBatch) (arrow.RecordBatch, error) { return nil, nil },
	}})
	require.NoError(t, err)
	merged, err := scanRows(t.Context(), deleting, ids)
	require.NoError(t, err)
	require.Less(t, len(merged), len(testlake.Checks(t, "payload_unknown_h015")[0].Rows))
}

func TestAScanStopsWithItsLoopOrItsContext(t *testing.T) {
	scan, err := openCase(t, "column_stats_h12").Scan(t.Context(), hudi.Query{Allocator: checkedAllocator(t)})
	require.NoError(t, err)
	for batch, err := range scan.Batches(t.Context()) {
		require.NoError(t, err)
		require.True(t, scan.Schema().Equal(batch.Schema()))
		break
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = collect(scan.Batches(ended))
	require.ErrorIs(t, err, context.Canceled)

	rows, err := collect(scan.Batches(t.Context()))
	require.NoError(t, err)
	require.Len(t, rows, len(testlake.Checks(t, "column_stats_h12")[0].Rows))
}

func TestChangesResumeFromAPosition(t *testing.T) {
	opened := openCase(t, "cdc_mor_both_h12")
	read := func(query hudi.ChangeQuery) (rows []string, position string) {
		changes, err := opened.Changes(t.Context(), query)
		require.NoError(t, err)
		rows, err = collect(changes.Batches(t.Context()))
		require.NoError(t, err)
		return rows, changes.Position()
	}
	var first []string
	var saved string
	for event, err := range opened.Follow(t.Context(), hudi.ChangeQuery{}) {
		require.NoError(t, err)
		if event.End != nil {
			saved = event.End.String()
			break
		}
		first = append(first, testlake.Rows(event.Batch)...)
	}
	whole, _ := read(hudi.ChangeQuery{})
	rest, end := read(hudi.ChangeQuery{Start: saved})
	require.NotEmpty(t, first)
	require.NotEmpty(t, rest)
	require.ElementsMatch(t, whole, append(first, rest...))
	none, _ := read(hudi.ChangeQuery{Start: end})
	require.Empty(t, none)
}

// serveAsS3 serves a directory as the bucket "lake".
func serveAsS3(t *testing.T, dir string) bucket.S3Options {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("list-type") {
			http.StripPrefix("/lake", http.FileServer(http.Dir(dir))).ServeHTTP(w, r)
			return
		}
		prefix := r.URL.Query().Get("prefix")
		entries, _ := os.ReadDir(filepath.Join(dir, prefix)) // A missing prefix has no objects.
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>false</IsTruncated>")
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.IsDir() {
				fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s%s/</Prefix></CommonPrefixes>", prefix, entry.Name())
			} else if err == nil {
				fmt.Fprintf(w, "<Contents><Key>%s%s</Key><Size>%d</Size></Contents>", prefix, entry.Name(), info.Size())
			}
		}
		fmt.Fprint(w, "</ListBucketResult>")
	}))
	t.Cleanup(server.Close)
	// The SDK is to see nothing of the machine's own settings or identity.
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "none"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "none"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	return bucket.S3Options{Endpoint: server.URL, Region: "us-east-1", AccessKeyID: "id", SecretAccessKey: "secret"}
}

func TestTablesAndLakesOpenAtAURL(t *testing.T) {
	dir := t.TempDir()
	testlake.Unpack(t, "life_mor_h12", filepath.Join(dir, "trips"))
	stores := bucket.Options{S3: serveAsS3(t, dir)}
	alone, err := hudi.Open(t.Context(), "s3://lake/trips", hudi.Options{Storage: stores})
	require.NoError(t, err)
	lake, err := hudi.OpenLake(t.Context(), "s3://lake", hudi.LakeOptions{Storage: stores})
	require.NoError(t, err)
	inLake, err := lake.Table(t.Context(), "trips")
	require.NoError(t, err)
	metastore := testcatalog.New(map[string]catalog.Entry{"sales.trips": {Location: "s3a://lake/trips"}})
	lake, err = hudi.OpenMetastore(t.Context(), metastore, hudi.LakeOptions{Storage: stores})
	require.NoError(t, err)
	inMetastore, err := lake.Table(t.Context(), "sales.trips")
	require.NoError(t, err)

	check := testlake.Checks(t, "life_mor_h12")[0]
	query, ok := parseQuery(check.SQL)
	require.True(t, ok)
	for _, remote := range []*hudi.Table{alone, inLake, inMetastore} {
		rows, err := scanRows(t.Context(), remote, query)
		require.NoError(t, err)
		require.ElementsMatch(t, check.Want(), rows)
	}
}
