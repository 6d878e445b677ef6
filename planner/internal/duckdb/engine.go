// Package duckdb runs SQL in an embedded DuckDB. It is flightd's only use of cgo.
//
// DuckDB has no tables here and may touch no file but its own spill. A query
// reads [Input]s, which Go fills from within DuckDB's threads, and its result
// streams out as Arrow. A second instance runs the queries that keep no rows, and a third,
// with most optimizers off, only parses and plans: see [Engine.Plan]. A user who has a memory limit gets
// instances of their own: see share.go.
package duckdb

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"hudiflight/internal/spill"
	"hudiflight/internal/sqltext"
)

// threadMemory is what a thread needs to sort or join with spilling. With more
// threads than the budget has such shares, a query would fail rather than spill.
const threadMemory = 64 << 20

// DuckDB works ahead of a result's consumer by up to maxStreamBytes, and by less if that many streams would not fit in its memory.
const (
	maxStreamBytes  = 10 << 20
	streamsInMemory = 512
)

// Options bound what queries may use.
type Options struct {
	// Memory is in bytes, for all queries together. It defaults to 80% of the machine's.
	Memory int64
	// TempDir takes what does not fit. It defaults to the system's.
	TempDir string
}

// An Engine is safe for concurrent use.
type Engine struct {
	// When a sort or a join fills running's memory, any query there may fail. One that streams its rows could not be
	// run again, so it goes to streaming, which has only the allocator's limit. That refuses large allocations alone.
	running, streaming, planning *database
	shares                       shares
	emptyTables                  emptyTables
	tempDir                      spill.Dir
	memory                       int64 // zero if it is not bounded
}

// Open starts DuckDB.
func Open(options Options) (*Engine, error) {
	tempDir, err := spill.OpenDir(options.TempDir)
	if err != nil {
		return nil, fmt.Errorf("making a directory for queries to spill to: %w", err)
	}
	e := &Engine{tempDir: tempDir, memory: options.Memory}
	addToAllocationLimit(allocationLimit(e.memory))
	var opening errgroup.Group
	open := func(db **database, settings map[string]string, adjust func(*conn) error) {
		opening.Go(func() (err error) {
			*db, err = openDatabase(settings, streamBytes(e.memory), adjust)
			return err
		})
	}
	asItIs := func(*conn) error { return nil }
	open(&e.planning, map[string]string{"threads": "1", "temp_directory": ""}, disableOtherOptimizers)
	open(&e.streaming, streamingSettings(e.memory), asItIs)
	open(&e.running, runningSettings(e.memory, tempDir.Path), asItIs)
	if err := opening.Wait(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting DuckDB: %w", err), e.Close())
	}
	return e, nil
}

func streamingSettings(memory int64) map[string]string {
	threads := runtime.GOMAXPROCS(0)
	if memory > 0 {
		threads = min(threads, max(int(memory/threadMemory), 2))
	}
	return map[string]string{"threads": strconv.Itoa(threads), "temp_directory": ""}
}

func runningSettings(memory int64, tempDir string) map[string]string {
	settings := streamingSettings(memory)
	if settings["temp_directory"] = tempDir; memory > 0 {
		settings["memory_limit"] = fmt.Sprint(memory, "B")
	}
	return settings
}

func streamBytes(memory int64) int64 {
	if memory == 0 {
		return maxStreamBytes
	}
	return min(memory/streamsInMemory, maxStreamBytes)
}

// Close frees the engine, after all of its queries have ended.
func (e *Engine) Close() error {
	for _, idle := range e.shares.idle {
		idle.close()
	}
	e.running.close()
	e.streaming.close()
	e.planning.close()
	addToAllocationLimit(-allocationLimit(e.memory))
	return e.tempDir.Remove()
}

// Parse returns DuckDB's syntax tree of some statements, or their fault, as JSON.
func (e *Engine) Parse(ctx context.Context, sql string) (tree string, err error) {
	return e.planning.selectText(ctx, "json_serialize_sql("+sqltext.Text(sql)+", skip_null := true)")
}

// Print is the inverse of [Engine.Parse].
func (e *Engine) Print(ctx context.Context, tree string) (sql string, err error) {
	return e.planning.selectText(ctx, "json_deserialize_sql("+sqltext.Text(tree)+")")
}

func (db *database) selectText(ctx context.Context, expression string) (text string, err error) {
	err = db.use(ctx, Query{}, func(c *conn) error {
		text, err = c.text("SELECT " + expression)
		return err
	})
	return text, err
}
