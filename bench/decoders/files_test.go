// Package decoders compares flightd's own Parquet and gzip decoders with the
// libraries that they replace, on the Parquet files under a directory:
//
//	go test ./bench/decoders -bench . -cpu 1 -table DIR
//
// Add -tags purego to measure flightd's gzip without its assembly.
package decoders

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	tableDir = flag.String("table", "", "the directory of the Parquet files to decode; benchmarks are skipped without it")
	maxFiles = flag.Int("files", 4, "the most files to decode")
)

// loadFiles reads the table's first files into memory, so that no benchmark waits for a disk.
func loadFiles(b *testing.B) (files [][]byte) {
	b.Helper()
	if *tableDir == "" {
		b.Skip("name a table's directory with -table")
	}
	require.NoError(b, filepath.WalkDir(*tableDir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(files) == *maxFiles:
			return fs.SkipAll
		case entry.Name() == ".hoodie":
			return fs.SkipDir
		case filepath.Ext(path) != ".parquet":
			return nil
		}
		file, err := os.ReadFile(path)
		files = append(files, file)
		return err
	}))
	require.NotEmpty(b, files, "%s has no Parquet files", *tableDir)
	return files
}
