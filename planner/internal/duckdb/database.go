package duckdb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	capi "github.com/duckdb/duckdb-go-bindings"
)

const maxIdleConnections = 32

// safetySettings are the second line of defence, in case a statement gets past the safety check.
var safetySettings = map[string]string{
	"autoinstall_known_extensions": "false",
	"autoload_known_extensions":    "false",
	"allow_community_extensions":   "false",
	// Otherwise one query's internal error would fail all later ones.
	"disable_database_invalidation": "true",
}

// A database is a DuckDB instance and its pool of connections.
type database struct {
	handle capi.Database
	// streamBytes is how far a query may work ahead of its consumer.
	streamBytes int64
	// inUse leads callbacks from a connection's ID to its *execution.
	inUse sync.Map

	mu   sync.Mutex
	idle []*conn
}

func openDatabase(settings map[string]string, streamBytes int64, adjust func(*conn) error) (*database, error) {
	var config capi.Config
	capi.CreateConfig(&config)
	defer capi.DestroyConfig(&config)
	maps.Copy(settings, safetySettings)
	// Statements may nest 1,000 operators. Printing one puts brackets around each, and those count too.
	settings["max_expression_depth"] = "2100"
	for name, value := range settings {
		if capi.SetConfig(config, name, value) != capi.StateSuccess {
			return nil, fmt.Errorf("cannot set %s to %q", name, value)
		}
	}
	db := &database{streamBytes: streamBytes}
	var message string
	if capi.OpenExt("", &db.handle, config, &message) != capi.StateSuccess {
		return nil, errors.New(message)
	}
	return db, db.use(context.Background(), Query{}, func(c *conn) error {
		return errors.Join(c.limitAllocations(), db.registerInputs(c), db.registerFunctions(c), c.exec(sessionSetUp), adjust(c),
			c.exec("SET enable_external_access = false; SET allowed_configs = ['preserve_insertion_order', 'max_streaming_buffer_size', 'TimeZone']; SET lock_configuration = true"))
	})
}

func (db *database) close() {
	if db == nil {
		return
	}
	for _, c := range db.idle {
		c.close()
	}
	capi.Close(&db.handle)
}

// use lends a connection on which a query's inputs and session are in effect.
func (db *database) use(ctx context.Context, query Query, work func(*conn) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, err := db.take()
	if err != nil {
		return err
	}
	inputCtx, stopInputs := context.WithCancel(ctx)
	run := &execution{ctx: inputCtx, timeZone: query.Session.TimeZone, inputs: query.Inputs, dictionaries: !query.NoDictionaries && takesDictionaries(query.SQL)}
	db.inUse.Store(c.id, run)
	stopWatching := c.interruptWhenDone(ctx)
	reusable := false
	defer func() {
		stopInputs()
		stopWatching()
		if !reusable {
			c.close() // Only this makes DuckDB's threads let go of an unfinished query.
		}
		db.inUse.Delete(c.id)
		if reusable {
			db.putBack(c)
		}
	}()
	if err = errors.Join(c.enter(query.Session), c.allowAnyOrder(query.AnyOrder)); err == nil {
		err = work(c)
	}
	if reusable = err == nil && ctx.Err() == nil; err == nil {
		return nil
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if failure := run.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

func (db *database) take() (*conn, error) {
	db.mu.Lock()
	if last := len(db.idle) - 1; last >= 0 {
		defer db.mu.Unlock()
		c := db.idle[last]
		db.idle = db.idle[:last]
		return c, nil
	}
	db.mu.Unlock()
	c := &conn{}
	if capi.Connect(db.handle, &c.handle) != capi.StateSuccess {
		return nil, errors.New("cannot connect to DuckDB")
	}
	var client capi.ClientContext
	capi.ConnectionGetClientContext(c.handle, &client)
	c.id = connectionID(client)
	if err := c.exec(fmt.Sprintf("SET max_streaming_buffer_size = '%dB'", db.streamBytes)); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (db *database) putBack(c *conn) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if len(db.idle) < maxIdleConnections {
		db.idle = append(db.idle, c)
	} else {
		c.close()
	}
}

// connectionID consumes a client context.
func connectionID(client capi.ClientContext) uint64 {
	defer capi.DestroyClientContext(&client)
	return uint64(capi.ClientContextGetConnectionId(client))
}

// A conn runs one statement at a time.
type conn struct {
	handle   capi.Connection
	id       uint64
	session  Session
	anyOrder bool
}

// allowAnyOrder lets several threads stream a result, in whatever order they finish. DuckDB then
// shuffles even the result of an ORDER BY. If it is not allowed, an input that streams straight
// to the result is read by one thread, since DuckDB cannot tell the order of its batches.
func (c *conn) allowAnyOrder(allowed bool) error {
	if c.anyOrder == allowed {
		return nil
	}
	c.anyOrder = allowed
	return c.exec(fmt.Sprint("SET SESSION preserve_insertion_order = ", !allowed))
}

func (c *conn) close() {
	capi.Interrupt(c.handle)
	capi.Disconnect(&c.handle)
}

// interruptWhenDone keeps interrupting, since DuckDB forgets an interrupt when a statement starts.
func (c *conn) interruptWhenDone(ctx context.Context) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for ticks := time.Tick(10 * time.Millisecond); ; {
			capi.Interrupt(c.handle)
			select {
			case <-ticks:
			case <-stopping:
				return
			}
		}
	})
	return func() {
		if !cancel() {
			close(stopping)
			<-stopped
		}
	}
}

func (c *conn) exec(sql string) error {
	var result capi.Result
	defer capi.DestroyResult(&result)
	capi.Query(c.handle, sql, &result)
	return resultError(&result)
}

// text returns the one string that a query yields.
func (c *conn) text(sql string) (string, error) {
	var result capi.Result
	defer capi.DestroyResult(&result)
	if capi.Query(c.handle, sql, &result) != capi.StateSuccess {
		return "", resultError(&result)
	}
	chunk := capi.FetchChunk(result)
	defer capi.DestroyDataChunk(&chunk)
	return capi.StringTData((*capi.StringT)(capi.VectorGetData(capi.DataChunkGetVector(chunk, 0)))), nil
}
