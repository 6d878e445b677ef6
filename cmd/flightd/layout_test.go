package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// layers is the list in docs/architecture.md.
var layers = []string{"cmd/flightd", "flight", "planner", "cdc", "fileindex", "mdt", "reader", "table", "filter", "storage"}

// dependencies includes those reached through internal packages.
func dependencies(t *testing.T, layer string) []string {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Deps " "}}`, "hudiflight/"+layer).Output()
	require.NoError(t, err)
	return strings.Fields(string(listed))
}

func TestImportsPointDown(t *testing.T) {
	for i, layer := range layers {
		all := dependencies(t, layer)
		for _, above := range layers[:i] {
			require.NotContains(t, all, "hudiflight/"+above, layer)
		}
		needsCgo := slices.Contains(all, "hudiflight/planner/internal/duckdb")
		require.Equal(t, i <= slices.Index(layers, "planner"), needsCgo, layer)
	}
}
