package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func savedAs(t *testing.T, name, content string) string {
	name = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestSQLJoinsLocalFiles(t *testing.T) {
	dir := lakeWith(t, map[string]string{"trips": "life_mor_h12"})
	_, address, _ := startServing(t, dir)
	fares, notes := filepath.Join(t.TempDir(), "it's [1].Parquet"), filepath.Join(t.TempDir(), "notes.CSV.gz")
	for name, sql := range map[string]string{fares: "SELECT id, fare::DECIMAL(9, 2) AS paid FROM trips", notes: "SELECT 1 AS id, 'a,b' AS note"} {
		_, _, err := typeCommand(t.Context(), "", "sql", address, sql, "-o", name)
		require.NoError(t, err)
	}
	file, err := os.Open(notes)
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.Equal(t, "id,note\n1,\"a,b\"\n", string(text))

	for where, dialect := range map[string]string{dir: "duckdb", address: "spark"} {
		out, _, err := typeCommand(t.Context(), "", "sql", where, "SELECT rider, paid, note FROM trips JOIN f USING (id) JOIN n USING (id)",
			"--with", "f="+fares, "--with", "n="+notes, "-f", "csv", "--dialect", dialect)
		require.NoError(t, err)
		assert.Equal(t, "rider,paid,note\nr1c,11.00,\"a,b\"\n", out)
	}
	_, _, err = typeCommand(t.Context(), "", "sql", dir, "FROM read_csv('"+notes+"')", "--with", "n="+notes)
	assert.ErrorContains(t, err, "not allowed")
}

func TestCSVFilesAreReadAsTheyAreOrRefused(t *testing.T) {
	_, address, _ := startServing(t, t.TempDir())
	read := func(pair string) (string, error) {
		out, _, err := typeCommand(t.Context(), "", "sql", address, "FROM t", "--with", pair, "-f", "json")
		return strings.Join(strings.Fields(out), ""), err
	}
	for content, want := range map[string]string{
		"\uFEFFa;b\r\n1;007\r\n":          `{"a":1,"b":"007"}`,
		"a,b\n#1,2\n3,4\n":                `{"a":"#1","b":2}{"a":"3","b":4}`,
		"a\n01/02/2024\n":                 `{"a":"01/02/2024"}`,
		"a\n2024-01-02\n":                 `{"a":"2024-01-02"}`,
		"a\n01-02-03\n":                   `{"a":"01-02-03"}`,
		"7\n8\n":                          `{"column0":7}{"column0":8}`,
		"a,b\n":                           ``,
		"a\n12345678901234567890123\n1\n": `{"a":12345678901234567890123}{"a":1}`,
	} {
		got, err := read("t=" + savedAs(t, "t.csv", content))
		require.NoError(t, err, content)
		assert.Equal(t, want, got, content)
	}
	for pair, message := range map[string]string{
		"t.csv": "write NAME=FILE", "t=absent.csv": "no file absent.csv", "t=.": "a directory",
		"t=" + savedAs(t, "t.csv", ""):                       "empty",
		"t=" + savedAs(t, "t.csv", "a,b\n1,2\n3,4,5\n6,7\n"): "Line: 3",
		"t=" + savedAs(t, "t.csv", "sep=;\na;b;c\n1;2;3\n"):  "same number of cells",
		"t=" + savedAs(t, "t.csv", "a,b\ncaf\xe9,1\n"):       "not utf-8 encoded.\nSave it",
		"t=" + savedAs(t, "t.parquet", "a,b\n1,2\n3,4\n"):    "No magic bytes",
	} {
		_, err := read(pair)
		assert.ErrorContains(t, err, message)
	}
}

func TestSQLBindsParameters(t *testing.T) {
	_, address, _ := startServing(t, lakeWith(t, map[string]string{"trips": "life_mor_h12"}))
	run := func(script string, flags ...string) (string, error) {
		out, _, err := typeCommand(t.Context(), script, append([]string{"sql", address, "-f", "csv"}, flags...)...)
		return out, err
	}
	out, err := run("SELECT id FROM trips WHERE rider = $Who; SET TIME ZONE 'UTC'; SELECT $text AS t; SELECT max(id) AS id FROM trips WHERE id <= $most",
		"--param", "who=r1c", "--param", "text=it's a=b", "--param", "$most=1.9")
	require.NoError(t, err)
	assert.Equal(t, "id\n1\nt\nit's a=b\nid\n1\n", out)

	for _, dialect := range []string{"duckdb", "spark"} {
		out, err = run("SELECT id FROM trips WHERE fare = ? AND rider = ?", "--param", "2=r1c", "--param", "1=11", "--dialect", dialect)
		require.NoError(t, err)
		assert.Equal(t, "id\n1\n", out)
	}
	for flag, message := range map[string]string{"b=1": "pass --param a=VALUE", "a=one": "must be a number", "a": "write NAME=VALUE"} {
		_, err = run("FROM trips WHERE id = $a", "--param", flag)
		assert.ErrorContains(t, err, message)
	}
}
