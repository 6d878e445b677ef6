package duckdb

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
)

// A limited is a query of a user who has a memory limit. At each of its steps it notes what all DuckDBs have allocated.
type limited struct {
	admitted.Query
	user       string
	limit      int64
	base, peak int64
}

func limitedTo(t *testing.T, user string, limit int64) (context.Context, *limited) {
	l := &limited{Query: admitted.From(t.Context()), user: user, limit: limit, base: allocatedBytes()}
	return admitted.With(t.Context(), l), l
}

func (l *limited) MemoryLimit() (string, int64) { return l.user, l.limit }

func (l *limited) Yield() error {
	l.peak = max(l.peak, allocatedBytes()-l.base)
	return nil
}

func countRows(ctx context.Context, e *Engine, query Query) (rows int64, _ error) {
	for batch, err := range e.Run(ctx, query) {
		if err != nil {
			return 0, err
		}
		rows += batch.NumRows()
	}
	return rows, nil
}

func openWith(t *testing.T, memory int64) *Engine {
	e, err := Open(Options{Memory: memory, TempDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return e
}

var (
	sortOf100MB = Query{SQL: "SELECT repeat(range::VARCHAR, 12) FROM range(1000000) ORDER BY -range", Memory: KeepsRows}
	// DuckDB cannot spill a list.
	listOf50MB = Query{SQL: "SELECT len(list(repeat(range::VARCHAR, 200))) FROM range(50000)", Memory: KeepsRows}
)

func TestAUsersSortSpillsAtTheirLimit(t *testing.T) {
	const limit = 32 << 20
	e := openWith(t, 1<<30)
	ctx, free := limitedTo(t, "bob", 0)
	_, err := countRows(ctx, e, sortOf100MB)
	require.NoError(t, err)
	require.Greater(t, free.peak, int64(2*limit))

	ctx, ann := limitedTo(t, "ann", limit)
	rows, err := countRows(ctx, e, sortOf100MB)
	require.NoError(t, err)
	assert.EqualValues(t, 1_000_000, rows)
	assert.Less(t, ann.peak, allocationLimit(limit))
}

func TestWhatCannotSpillFailsAtTheUsersLimit(t *testing.T) {
	e := openWith(t, 1<<30)
	for _, query := range []Query{listOf50MB, {SQL: "SELECT len(repeat(range::VARCHAR, 30000)) FROM range(2000)", Memory: Streams}} {
		ctx, _ := limitedTo(t, "ann", 32<<20)
		_, err := countRows(ctx, e, query)
		require.ErrorIs(t, err, admitted.ErrOverUserMemory, query.SQL)
		require.ErrorIs(t, err, fault.ErrNoMemory)
		require.ErrorContains(t, err, "32 MiB")

		_, err = countRows(t.Context(), e, query)
		require.NoError(t, err, "others have no such limit")
		_, err = countRows(ctx, e, Query{SQL: "FROM range(10) ORDER BY 1", Memory: query.Memory})
		require.NoError(t, err, "the memory is free again")
	}
}

func TestSharesCountAgainstTheEngine(t *testing.T) {
	e := openWith(t, 256<<20)
	lent := func() int64 {
		rows, err := run(t, e, "SELECT sum(memory_usage_bytes)::BIGINT FROM duckdb_memory() WHERE tag = 'EXTENSION'")
		require.NoError(t, err)
		bytes, err := strconv.ParseInt(strings.Trim(rows[0], "[]"), 10, 64)
		require.NoError(t, err)
		return bytes
	}
	ctx, _ := limitedTo(t, "ann", 32<<20)
	for _, err := range e.Run(ctx, Query{SQL: sortOf100MB.SQL}) {
		require.NoError(t, err)
		require.Greater(t, lent(), int64(16<<20))
		break
	}
	require.Eventually(t, func() bool { return lent() < 8<<20 }, time.Minute, time.Millisecond)
}

func TestSharesAreReusedAndClosed(t *testing.T) {
	e := openWith(t, 1<<30)
	ann, again, bob := e.shares.join("ann", 1<<20), e.shares.join("ann", 1<<20), e.shares.join("bob", 1<<20)
	require.Same(t, ann, again)
	require.NotSame(t, ann, bob)
	for _, s := range []*share{ann, again, bob} {
		e.shares.leave(s)
	}
	next := e.shares.join("carl", 1<<20)
	require.Same(t, bob, next)
	e.shares.leave(next)

	for i := range int64(maxIdleShares + 1) {
		ctx, _ := limitedTo(t, "ann", (i+10)<<20)
		_, err := countRows(ctx, e, Query{SQL: "FROM range(10000) ORDER BY 1", Memory: KeepsRows})
		require.NoError(t, err)
	}
	assert.Len(t, e.shares.idle, maxIdleShares)
	assert.Empty(t, e.shares.inUse)
}
