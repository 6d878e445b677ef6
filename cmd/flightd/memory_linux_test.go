package main

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/cmd/flightd/internal/nativeheap"
)

func TestExpressionsBeyondTheBudgetAreRefused(t *testing.T) {
	defer nativeheap.SetLimit(math.MaxInt64)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	lake := lakeWith(t, map[string]string{"trips": "life_mor_h12"})
	for _, huge := range []string{
		"range(300000000)", "system.main.repeat('x', 1000000 + range)", "lpad('', 2000000000, 'x')", "repeat([1], 1000000 + range)",
		"range || (SELECT string_agg(md5(range::VARCHAR)) FROM range(100000))", "printf('%1000000d', range)",
		"generate_series(TIMESTAMP '2024-01-01' + to_seconds(range), TIMESTAMP '2025-01-01', INTERVAL 1 MINUTE)",
	} {
		_, _, err := typeCommand(t.Context(), "", "sql", lake, "--memory", "256MiB", "SELECT max(len("+huge+")) FROM range(2000)")
		require.ErrorContains(t, err, "memory budget", huge)
	}
	out, _, err := typeCommand(t.Context(), "", "sql", lake, "--memory", "256MiB", "-f", "csv", "SELECT len(repeat('x', 10000000)) AS n")
	require.NoError(t, err)
	require.Equal(t, "n\n10000000\n", out)
}
