package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/planner"
)

// A localTable is a file that --with names.
type localTable struct{ name, file string }

// parseLocalTables checks each NAME=FILE, before a lake is opened or a password asked for.
func parseLocalTables(pairs []string) (tables []localTable, _ error) {
	for _, pair := range pairs {
		name, file, _ := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); name == "" || file == "" {
			return nil, fmt.Errorf("--with %s: write NAME=FILE, such as keys=keys.csv", pair)
		}
		switch info, err := os.Stat(file); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("--with %s: there is no file %s", pair, file)
		case err != nil:
			return nil, fmt.Errorf("--with %s: %w", pair, err)
		case !info.Mode().IsRegular(): // Finding a CSV file's types takes a pass of its own.
			return nil, fmt.Errorf("--with %s: that is a directory or a pipe; name a CSV or Parquet file", pair)
		case info.Size() == 0:
			return nil, fmt.Errorf("--with %s: the file is empty; it needs at least a heading", pair)
		}
		tables = append(tables, localTable{name, file})
	}
	return tables, nil
}

// uploadLocalTables reads the files in this process, so that no server needs access to them.
func uploadLocalTables(ctx context.Context, server *client.Client, tables []localTable) error {
	for _, t := range tables {
		if err := server.Upload(ctx, t.name, planner.ReadFile(ctx, t.file)); err != nil {
			return fmt.Errorf("--with %s=%s: %w", t.name, t.file, err)
		}
	}
	return nil
}
