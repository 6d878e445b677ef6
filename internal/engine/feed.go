package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	duckdb "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

// A Feed is a table that Go supplies to a query.
type Feed struct {
	Schema *arrow.Schema
	// Rows estimates the feed's size, for the order of joins. Zero is unknown.
	Rows int64
	// Serial feeds are read by one cursor, which keeps their order.
	Serial bool
	// Open starts a pass over some columns, or over none to count rows. A query
	// may make any number of passes, also at once.
	Open func(ctx context.Context, columns []int) (Scan, error)
}

// A Scan deals rows out to its cursors, and is closed after all of them.
type Scan interface {
	Cursor() Cursor
	Close()
}

// A Cursor is used by one thread at a time, though not always by the same.
type Cursor interface {
	// Next returns a batch, which the caller releases, or nil at the end.
	Next() (arrow.RecordBatch, error)
	Close()
}

// feedFunction is also the name of a feed's first column, which is blank: a
// query that needs no column is given the first, and should not cost a real one.
const feedFunction = "hudi_scan"

// FeedSQL returns the subquery that reads the i'th feed of a query.
func FeedSQL(i int) string {
	return fmt.Sprintf("(SELECT * EXCLUDE (%s) FROM %[1]s(%d))", feedFunction, i)
}

var feedInName = regexp.MustCompile(`\(SELECT \* EXCLUDE \(` + feedFunction + `\) FROM ` + feedFunction + `\(\d+\)\)( AS )?`)

// HideFeeds tidies a column name that DuckDB made from a subquery's text.
func HideFeeds(name string) string { return feedInName.ReplaceAllString(name, "") }

func (db *database) registerFeeds(c *conn) error {
	function := duckdb.CreateTableFunction()
	defer duckdb.DestroyTableFunction(&function)
	duckdb.TableFunctionSetName(function, feedFunction)
	duckdb.TableFunctionSetExtraInfo(function, newHandle(db), cReleaseHandle)
	duckdb.TableFunctionSetBind(function, cFeedBind)
	duckdb.TableFunctionSetInit(function, cFeedOpen)
	duckdb.TableFunctionSetLocalInit(function, cFeedOpenCursor)
	duckdb.TableFunctionSetFunction(function, cFeedFill)
	duckdb.TableFunctionSupportsProjectionPushdown(function, true)
	err := withType(arrow.PrimitiveTypes.Int64, func(t duckdb.LogicalType) { duckdb.TableFunctionAddParameter(function, t) })
	if err != nil || duckdb.RegisterTableFunction(c.handle, function) != duckdb.StateSuccess {
		return errors.New("cannot register " + feedFunction)
	}
	return nil
}

// An execution is what a connection's callbacks share.
type execution struct {
	ctx   context.Context
	feeds []Feed
	// failure keeps the first error whole. DuckDB passes on only its text.
	failure atomic.Pointer[error]
}

func (x *execution) note(err error) error {
	if err != nil && x.ctx.Err() == nil {
		x.failure.CompareAndSwap(nil, &err)
	}
	return err
}

type boundFeed struct {
	Feed
	run *execution
}

func bindFeed(info duckdb.BindInfo) (err error) {
	defer fault.Recover(&err)
	var client duckdb.ClientContext
	duckdb.TableFunctionGetClientContext(info, &client)
	inUse, _ := fromHandle[*database](duckdb.BindGetExtraInfo(info)).inUse.Load(connectionID(client))
	number := duckdb.BindGetParameter(info, 0)
	defer duckdb.DestroyValue(&number)
	run := inUse.(*execution)
	feed := &boundFeed{run.feeds[duckdb.GetInt64(number)], run}

	for _, field := range slices.Insert(columnar.SQLNames(feed.Schema.Fields()), 0, arrow.Field{Name: feedFunction, Type: arrow.FixedWidthTypes.Boolean}) {
		if err := withType(field.Type, func(t duckdb.LogicalType) { duckdb.BindAddResultColumn(info, field.Name, t) }); err != nil {
			return run.note(fmt.Errorf("column %s: %w", field.Name, err))
		}
	}
	if feed.Rows > 0 {
		duckdb.BindSetCardinality(info, duckdb.IdxT(feed.Rows), false)
	}
	duckdb.BindSetBindData(info, newHandle(feed), cReleaseHandle)
	return nil
}

// An openFeed is one pass. DuckDB drops it and its fillers in any order, so it counts them.
type openFeed struct {
	run  *execution
	scan Scan
	// sources has each vector's column in the batches, or -1 for the blank one.
	sources []int
	users   atomic.Int32
}

func (f *boundFeed) open(info duckdb.InitInfo) (err error) {
	defer fault.Recover(&err)
	pass := &openFeed{run: f.run}
	columns := []int{}
	for i := range duckdb.InitGetColumnCount(info) {
		source := -1
		if column := int(duckdb.InitGetColumnIndex(info, i)); column > 0 {
			source, columns = len(columns), append(columns, column-1)
		}
		pass.sources = append(pass.sources, source)
	}
	if pass.scan, err = f.Open(f.run.ctx, columns); err != nil {
		return f.run.note(err)
	}
	pass.users.Store(1)
	if !f.Serial {
		duckdb.InitSetMaxThreads(info, duckdb.IdxT(runtime.GOMAXPROCS(0)))
	}
	duckdb.InitSetInitData(info, newHandle(pass), cReleaseHandle)
	return nil
}

func (f *openFeed) release() {
	if f.users.Add(-1) == 0 {
		f.scan.Close()
	}
}

// A filler copies one cursor's batches into chunks.
type filler struct {
	pass   *openFeed
	cursor Cursor
	batch  arrow.RecordBatch
	copied int
}

// fill leaves the chunk empty at the end.
func (f *filler) fill(pass *openFeed, chunk duckdb.DataChunk) (err error) {
	defer fault.Recover(&err)
	if f.pass == nil {
		f.cursor, f.pass = pass.scan.Cursor(), pass
		pass.users.Add(1)
	}
	for f.batch == nil || f.copied == int(f.batch.NumRows()) {
		f.dropBatch()
		if f.batch, err = f.cursor.Next(); f.batch == nil {
			return err
		}
	}
	rows := min(int(f.batch.NumRows())-f.copied, vectorRows)
	for i, source := range pass.sources {
		vector := duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i))
		if source < 0 {
			clear(valuesOf[bool](vector, rows))
		} else if err := writeVector(vector, f.batch.Column(source), f.copied, rows, nil); err != nil {
			return err
		}
	}
	f.copied += rows
	duckdb.DataChunkSetSize(chunk, duckdb.IdxT(rows))
	return nil
}

func (f *filler) dropBatch() {
	if f.batch != nil {
		f.batch.Release()
	}
	f.batch, f.copied = nil, 0
}

func (f *filler) release() {
	if f.dropBatch(); f.pass != nil {
		f.cursor.Close()
		f.pass.release()
	}
}
