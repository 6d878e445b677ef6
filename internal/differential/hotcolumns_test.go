package differential

import (
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/reader"
)

// compareHotColumns asks each query of a server without hot columns, and repeats it on one that
// has room for them all and on one that must keep evicting them.
func compareHotColumns(t *testing.T, plain *sql.DB, lake string, duration time.Duration) {
	all, few := reader.NewHotColumns(1<<30), reader.NewHotColumns(2<<20)
	cold, hot, cramped := serveWith(t, lake, nil), serveWith(t, lake, all), serveWith(t, lake, few)
	compareGenerated(t, duration, func(number uint64) bool {
		return compare(t, plain, generate(*seed, 1<<48+number), cold, hot, hot, hot, cramped, cramped)
	})
	require.Positive(t, all.Stats().Loads)
	require.Positive(t, few.Stats().Evictions)
}
