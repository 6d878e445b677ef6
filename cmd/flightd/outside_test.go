package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// outsideModule returns the directory of a module that has copies of the examples, and
// depends on this one as docs/library.md says. It starts from this module's go.mod and
// go.sum, instead of running go mod tidy, so that it needs no network.
func outsideModule(t *testing.T, checkout string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(checkout, "examples", "go"))))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	goCommand(t, dir, nil, "mod", "edit", "-module=example.com/app", "-require=hudiflight@v0.0.0", "-replace=hudiflight="+checkout)
	return dir
}

func TestAnotherModuleCanUseThisOne(t *testing.T) {
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	dir := outsideModule(t, checkout)

	t.Run("the library runs without cgo", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "scan")
		goCommand(t, dir, []string{"CGO_ENABLED=0"}, "build", "-ldflags=-s -w", "-o", program, "./scan")
		output, err := exec.CommandContext(t.Context(), program, filepath.Join(checkout, "reader", "testdata", "trips"), "2").CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.JSONEq(t, `{"id": 2, "rider": "c2"}`, string(output))
	})
	t.Run("a server with every option compiles", func(t *testing.T) {
		goCommand(t, dir, nil, "list", "-export", "./server") // This compiles, and saves linking DuckDB.
	})
}
