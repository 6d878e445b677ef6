package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
)

// typeCommand runs a command line in this process.
func typeCommand(ctx context.Context, input string, args ...string) (out, notes string, err error) {
	var stdout, stderr strings.Builder
	root := rootCommand(args)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err = root.ExecuteContext(ctx)
	return stdout.String(), stderr.String(), err
}

// lakeWith unpacks a case under each name.
func lakeWith(t *testing.T, cases map[string]string) string {
	dir := t.TempDir()
	for name, source := range cases {
		testlake.Unpack(t, source, filepath.Join(dir, name))
	}
	return dir
}

const twoTrips = "SELECT id, rider, fare FROM trips WHERE id IN (1, 6) ORDER BY id"

func TestSQLPrints(t *testing.T) {
	dir := lakeWith(t, map[string]string{"trips": "life_mor_h12"})
	for _, c := range []struct {
		name, input string
		args        []string
		out, notes  string
	}{
		{"a table", "", []string{twoTrips}, "id │ rider │ fare\n───┼───────┼─────\n 1 │ r1c   │ 11.0\n 6 │ NULL  │ 60.0\n(2 rows)\n", ""},
		{"CSV", "", []string{twoTrips, "--format", "CSV", "-o", "-"}, "id,rider,fare\n1,r1c,11.0\n6,,60.0\n", ""},
		{"a script", "SELECT ';' AS a;\r\nSELECT count(*) AS n\r\nFROM trips", []string{"-f", "json"}, "{\"a\":\";\"}\n{\"n\":8}\n", ""},
		{"a leading comment", "", []string{"-- a=b\nSELECT 1 AS n", "--format=csv"}, "n\n1\n", ""},
		{
			"the ends of time", "", []string{"SELECT 'infinity'::DATE AS d, '-infinity'::TIMESTAMPTZ AS z, TIME '24:00:00' AS t", "-f", "csv"},
			"d,z,t\ninfinity,-infinity,24:00:00.000000\n", "",
		},
		{"a formula", "", []string{"SELECT '=A1' AS f", "-f", "csv"}, "f\n'=A1\n", "--verbatim"},
		{"a formula verbatim", "", []string{"SELECT '=A1' AS f", "-f", "csv", "--verbatim"}, "f\n=A1\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, notes, err := typeCommand(t.Context(), c.input, append([]string{"sql", dir + "/"}, c.args...)...)
			require.NoError(t, err)
			assert.Equal(t, c.out, out)
			assert.Contains(t, notes, c.notes)
			assert.Equal(t, c.notes == "", notes == "", notes)
		})
	}
}

func TestSQLRefuses(t *testing.T) {
	dir := lakeWith(t, map[string]string{"trips": "life_mor_h12"})
	for _, c := range []struct {
		input   string
		args    []string
		message string
	}{
		{"", nil, "expected a PATH or ADDRESS"},
		{"", []string{dir, "SELECT", "1"}, "in quotes"},
		{"", []string{dir}, "there is no statement"},
		{"", []string{dir, "FROM nowhere"}, "no table nowhere"},
		{"", []string{dir, "SELECT 1", "-f", "xml"}, "choose table, csv"},
		{"", []string{dir, "SELECT 1", "-o", filepath.Join(dir, "out.xlsx")}, "pass --format"},
		{"", []string{dir, "SELECT 1", "-o", filepath.Join(dir, "absent", "out.csv")}, "cannot write"},
		{"SELECT 1; SELECT missing; SELECT 3", []string{dir}, "statement 2: "},
		{"SELECT 1; SELECT 2", []string{dir, "-f", "arrow"}, "holds one result"},
		{"", []string{"localhost:31337", "SELECT 1"}, "write grpc://localhost:31337"},
	} {
		_, _, err := typeCommand(t.Context(), c.input, append([]string{"sql"}, c.args...)...)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestSQLSavesAFileWholeOrNotAtAll(t *testing.T) {
	dir, saved := lakeWith(t, map[string]string{"trips": "life_mor_h12"}), t.TempDir()
	name := filepath.Join(saved, "trips.Parquet")
	requireOnlyTheTrips := func() {
		files, err := os.ReadDir(saved)
		require.NoError(t, err)
		require.Len(t, files, 1)
		read, err := file.OpenParquetFile(name, false)
		require.NoError(t, err)
		defer read.Close()
		require.EqualValues(t, 8, read.NumRows())
	}
	_, _, err := typeCommand(t.Context(), "", "sql", dir, "FROM trips", "-o", name)
	require.NoError(t, err)
	requireOnlyTheTrips()

	_, _, err = typeCommand(t.Context(), "", "sql", dir, "SELECT if(range < 300000, range, error('late')) FROM range(400000)", "-o", name)
	require.ErrorContains(t, err, "late")
	requireOnlyTheTrips()
}

func TestSQLWritesThroughALinkAndKeepsPermissions(t *testing.T) {
	dir := t.TempDir()
	private, link := filepath.Join(dir, "private.csv"), filepath.Join(dir, "link.csv")
	require.NoError(t, os.WriteFile(private, nil, 0o600))
	require.NoError(t, os.Symlink(private, link))
	_, _, err := typeCommand(t.Context(), "", "sql", dir, "SELECT 1 AS n", "-o", link)
	require.NoError(t, err)
	info, err := os.Stat(private)
	require.NoError(t, err)
	assert.EqualValues(t, len("n\n1\n"), info.Size())
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestAScriptKeepsItsSession(t *testing.T) {
	dir := lakeWith(t, map[string]string{"sales/trips": "life_mor_h12"})
	const script = `USE sales; SET TIME ZONE '+05:30'; SELECT to_timestamp(0) AS t, '\' AS s;
		SET dialect = spark; SET spark.sql.shuffle.partitions=1; SHOW TABLES LIKE 'it\'s;|t*'`
	_, address, _ := startServing(t, dir)
	for _, where := range []string{dir, address} {
		out, _, err := typeCommand(t.Context(), script, "sql", where, "-f", "csv")
		require.NoError(t, err)
		assert.Equal(t, "t,s\n1970-01-01T05:30:00+05:30,\\\nnamespace,tableName,isTemporary\nsales,trips,false\n", out)

		out, _, err = typeCommand(t.Context(), "", "sql", where, "SHOW DATABASES", "--dialect", "Spark", "-f", "csv")
		require.NoError(t, err)
		assert.Equal(t, "namespace\ndefault\nsales\n", out)
	}
	_, _, err := typeCommand(t.Context(), "USE sales; FROM trips", "sql", dir, "-o", filepath.Join(t.TempDir(), "trips.parquet"))
	assert.NoError(t, err)
}

func TestTheServersDialectLeavesOurOwnStatementsAlone(t *testing.T) {
	_, address, console := startServing(t, lakeWith(t, map[string]string{"trips": "life_mor_h12"}), "--dialect", "spark")
	out, _, err := typeCommand(t.Context(), "", "sql", address, "SET dialect", "-f", "csv")
	require.NoError(t, err)
	assert.Equal(t, "key,value\ndialect,spark\n", out)
	out, _, _ = typeCommand(t.Context(), "", "doctor", address) // It fails if it has a warning.
	assert.Contains(t, out, "compaction")

	for query, want := range map[string]string{"": "namespace", "?dialect=duckdb": "database_name"} {
		response, err := http.Post(console+"/api/csv"+query, "text/plain", strings.NewReader("SHOW DATABASES"))
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Contains(t, string(body), want)
	}
}
