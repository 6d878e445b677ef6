// Package testlake gives tests the Hudi-written tables under testdata/cases.
package testlake

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/storage"
)

// CaseFile returns the path of a file of a case, such as its case.json.
func CaseFile(name, file string) string {
	_, self, _, _ := runtime.Caller(0)
	dir := "cases"
	if strings.HasPrefix(name, skeletonPrefix) {
		dir = "skeletons"
	}
	return filepath.Join(filepath.Dir(self), "..", "..", "testdata", dir, name, file)
}

// Cases returns the names of the cases that match a pattern such as "life_*".
// With -short it returns a sample of a pattern that matches many.
func Cases(t testing.TB, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(CaseFile(pattern, ""))
	require.NoError(t, err)
	require.NotEmpty(t, names, "no case matches %s", pattern)
	step := 1
	if testing.Short() && len(names) > 30 {
		step = 6
	}
	var chosen []string
	for i := 0; i < len(names); i += step {
		chosen = append(chosen, filepath.Base(names[i]))
	}
	return chosen
}

// Unpack writes a case's table into dir, which it returns.
func Unpack(t testing.TB, name, dir string) string {
	t.Helper()
	return unpack(t, CaseFile(name, "table.tar.gz"), dir)
}

func unpack(t testing.TB, tarball, dir string) string {
	t.Helper()
	file, err := os.Open(tarball)
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		require.NoError(t, err)
		target := filepath.Join(dir, header.Name)
		if header.Typeflag == tar.TypeDir {
			require.NoError(t, os.MkdirAll(target, 0o755))
			continue
		}
		data, err := io.ReadAll(archive)
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(target), 0o755))
		require.NoError(t, os.WriteFile(target, data, 0o644))
	}
}

// Store returns a copy of a case's table that the test may change, at Location("").
func Store(t testing.TB, name string) storage.Store {
	t.Helper()
	store, err := storage.Local(Unpack(t, name, t.TempDir()))
	require.NoError(t, err)
	return store
}
