package functions

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the manual's list of functions")

func TestTheManualListsTheCatalogue(t *testing.T) {
	const (
		path    = "../../../../../docs/spark-functions.md"
		command = "go test ./planner/internal/dialect/internal/functions -update"
		marker  = "<!-- The rest is written by: " + command + " -->\n"
	)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	prose, _, found := strings.Cut(string(page), marker)
	require.True(t, found, "the page lacks the line %s", marker)

	names := func(all []string) string { return "`" + strings.Join(all, "`, `") + "`" }
	want := prose + marker + "\n## Supported\n\n| Family | Functions |\n|---|---|\n"
	for _, family := range Families() {
		want += "| " + family.Title + " | " + names(family.Names) + " |\n"
	}
	want += "\n## Not supported\n\n" + names(Missing) + "\n"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	require.Equal(t, want, string(page), "the page is out of date; run %s", command)
}

func TestNoFunctionIsBothSupportedAndMissing(t *testing.T) {
	for _, name := range Missing {
		require.NotContains(t, catalogue(), name)
	}
}
