package duckdb

import (
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/require"
)

func TestALargeSortEndsBeforeItsFirstRowIsDelivered(t *testing.T) {
	const rows = 1_500_000
	e, err := Open(Options{Memory: 128 << 20, TempDir: t.TempDir()})
	require.NoError(t, err)
	defer e.Close()
	// sort returns how many queries DuckDB was running when the first batch came.
	sort := func(sql string, rows int64) (running int) {
		var next int64
		for batch, err := range e.Run(t.Context(), Query{SQL: sql, Memory: KeepsRows}) {
			require.NoError(t, err)
			if next == 0 {
				e.running.inUse.Range(func(_, _ any) bool { running++; return true })
			}
			for _, n := range batch.Column(0).(*array.Int64).Values() {
				if n != next {
					t.Fatalf("got %d in place of %d", n, next)
				}
				next++
			}
		}
		require.Equal(t, rows, next)
		return running
	}
	const large = "SELECT range, lpad(range::VARCHAR, 20, '0') AS s FROM range(1500000) ORDER BY s"
	require.Equal(t, 1, sort("FROM range(10000) ORDER BY 1", 10_000), "a small one streams")
	require.Equal(t, 0, sort(large, rows))

	require.NoError(t, os.Remove(e.tempDir.Path))
	e.memory = 1 << 20 // Any sort now crowds the engine, though DuckDB has no need to spill.
	defer func() { e.memory = 128 << 20 }()
	require.Equal(t, 1, sort("FROM range(500000) ORDER BY 1", 500_000), "without a disk it streams after all")
}
