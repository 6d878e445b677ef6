package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// layers has every package, from the top down. docs/architecture.md explains the order.
// Packages that match one pattern cannot import each other.
var layers = strings.Fields(`
	bench/* bench/internal/* examples/* examples/go/* internal/differential
	cmd/flightd cmd/flightd/internal/*
	flight flight/internal/*
	postgres postgres/internal/settings postgres/internal/encode postgres/internal/command postgres/internal/parameter postgres/internal/sqlstate
	internal/server/console internal/server/session internal/server/upload internal/server/admission internal/server/auth
	planner planner/internal/pgcatalog planner/internal/tablefunc planner/internal/source planner/internal/policy planner/internal/dialect planner/internal/duckdb
	planner/internal/dialect/internal/replay planner/internal/dialect/internal/functions planner/internal/dialect/internal/expr planner/internal/dialect/internal/types
	planner/internal/dialect/internal/ast planner/internal/sparkfunc planner/internal/sparkfunc/* planner/internal/syntax planner/internal/*
	. catalog/* catalog/internal/* internal/testcatalog catalog internal/health cdc fileindex mdt reader reader/internal/* internal/recordkey table
	internal/testmetaserver internal/testlake internal/fuzztest internal/format/logfile/logtest
	internal/format/logfile internal/format/parquet internal/format/orc internal/format/hfile internal/format/*
	internal/packed internal/spark filter
	storage/bucket storage/readahead storage/internal/* storage
	internal/kerberos internal/pgtype internal/render internal/sqltoken internal/sqltext internal/textfile internal/javazone internal/spill internal/columnar internal/parallel internal/lease internal/admitted internal/cache internal/fault`)

// layerOf returns false for a package of another module.
func layerOf(t *testing.T, importPath string) (int, bool) {
	name, ours := strings.CutPrefix(importPath+"/", "hudiflight/")
	layer := slices.IndexFunc(layers, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Clean(name))
		return matches
	})
	require.True(t, !ours || layer >= 0, "%s has no place in the layers", importPath)
	return layer, ours
}

func TestImportsPointDown(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "hudiflight/...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listed)) {
		importer, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		layer, _ := layerOf(t, importer)
		for _, imported := range imports {
			if below, ours := layerOf(t, imported); ours {
				require.Greater(t, below, layer, "%s imports %s", importer, imported)
			} else if imported == "C" || strings.HasPrefix(imported, "github.com/duckdb/") {
				require.Less(t, layer, slices.Index(layers, "."), "%s is a part of the library, which needs no cgo", importer)
			}
		}
	}
}
