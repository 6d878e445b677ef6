package duckdb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

// An Input is a table that Go supplies to a query.
type Input struct {
	Schema *arrow.Schema
	// Rows estimates the input's size, for the order of joins. Zero is unknown.
	Rows int64
	// Serial inputs are read by one cursor, which keeps their order.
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

// inputFunction is also the name of an input's first column, which is blank: a
// query that needs no column is given the first, and should not cost a real one.
const inputFunction = "hudi_scan"

// InputSQL returns the subquery that reads the i'th input of a query.
func InputSQL(i int) string {
	return fmt.Sprintf("(SELECT * EXCLUDE (%s) FROM %[1]s(%d))", inputFunction, i)
}

var inputInName = regexp.MustCompile(`\(SELECT \* EXCLUDE \(` + inputFunction + `\) FROM ` + inputFunction + `\(\d+\)\)( AS )?`)

// HideInputs tidies a column name that DuckDB made from a subquery's text.
func HideInputs(name string) string { return inputInName.ReplaceAllString(name, "") }

func (db *database) registerInputs(c *conn) error {
	function := capi.CreateTableFunction()
	defer capi.DestroyTableFunction(&function)
	capi.TableFunctionSetName(function, inputFunction)
	capi.TableFunctionSetExtraInfo(function, newHandle(db), cReleaseHandle)
	capi.TableFunctionSetBind(function, cInputBind)
	capi.TableFunctionSetInit(function, cInputOpen)
	capi.TableFunctionSetLocalInit(function, cInputOpenCursor)
	capi.TableFunctionSetFunction(function, cInputFill)
	capi.TableFunctionSupportsProjectionPushdown(function, true)
	err := withType(arrow.PrimitiveTypes.Int64, func(t capi.LogicalType) { capi.TableFunctionAddParameter(function, t) })
	if err != nil || capi.RegisterTableFunction(c.handle, function) != capi.StateSuccess {
		return errors.New("cannot register " + inputFunction)
	}
	return nil
}

// An execution is what a connection's callbacks share.
type execution struct {
	ctx    context.Context
	inputs []Input
	// failure keeps the first error whole. DuckDB passes on only its text.
	failure atomic.Pointer[error]
}

func (x *execution) note(err error) error {
	if err != nil && x.ctx.Err() == nil {
		x.failure.CompareAndSwap(nil, &err)
	}
	return err
}

type boundInput struct {
	Input
	run *execution
}

func bindInput(info capi.BindInfo) (err error) {
	defer fault.Recover(&err)
	var client capi.ClientContext
	capi.TableFunctionGetClientContext(info, &client)
	inUse, _ := fromHandle[*database](capi.BindGetExtraInfo(info)).inUse.Load(connectionID(client))
	number := capi.BindGetParameter(info, 0)
	defer capi.DestroyValue(&number)
	run := inUse.(*execution)
	input := &boundInput{run.inputs[capi.GetInt64(number)], run}

	for _, field := range slices.Insert(columnar.SQLNames(input.Schema.Fields()), 0, arrow.Field{Name: inputFunction, Type: arrow.FixedWidthTypes.Boolean}) {
		if err := withType(field.Type, func(t capi.LogicalType) { capi.BindAddResultColumn(info, field.Name, t) }); err != nil {
			return run.note(fmt.Errorf("column %s: %w", field.Name, err))
		}
	}
	if input.Rows > 0 {
		capi.BindSetCardinality(info, capi.IdxT(input.Rows), false)
	}
	capi.BindSetBindData(info, newHandle(input), cReleaseHandle)
	return nil
}

// An openInput is one pass. DuckDB drops it and its fillers in any order, so it counts them.
type openInput struct {
	run  *execution
	scan Scan
	// sources has each vector's column in the batches, or -1 for the blank one.
	sources []int
	users   atomic.Int32
}

func (f *boundInput) open(info capi.InitInfo) (err error) {
	defer fault.Recover(&err)
	pass := &openInput{run: f.run}
	columns := []int{}
	for i := range capi.InitGetColumnCount(info) {
		source := -1
		if column := int(capi.InitGetColumnIndex(info, i)); column > 0 {
			source, columns = len(columns), append(columns, column-1)
		}
		pass.sources = append(pass.sources, source)
	}
	if pass.scan, err = f.Open(f.run.ctx, columns); err != nil {
		return f.run.note(err)
	}
	pass.users.Store(1)
	if !f.Serial {
		capi.InitSetMaxThreads(info, capi.IdxT(runtime.GOMAXPROCS(0)))
	}
	capi.InitSetInitData(info, newHandle(pass), cReleaseHandle)
	return nil
}

func (f *openInput) release() {
	if f.users.Add(-1) == 0 {
		f.scan.Close()
	}
}

// A filler copies one cursor's batches into chunks.
type filler struct {
	pass   *openInput
	cursor Cursor
	batch  arrow.RecordBatch
	copied int
}

// fill leaves the chunk empty at the end.
func (f *filler) fill(pass *openInput, chunk capi.DataChunk) (err error) {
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
		vector := capi.DataChunkGetVector(chunk, capi.IdxT(i))
		if source < 0 {
			clear(valuesOf[bool](vector, rows))
		} else if err := writeVector(vector, f.batch.Column(source), f.copied, rows, nil); err != nil {
			return err
		}
	}
	f.copied += rows
	capi.DataChunkSetSize(chunk, capi.IdxT(rows))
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
