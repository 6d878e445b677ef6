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
	"hudiflight/internal/packed"
)

// An Input is a table that Go supplies to a query.
type Input struct {
	Schema *arrow.Schema
	// Rows estimates the input's size, for the order of joins. Zero is unknown.
	Rows int64
	// Statistics, if set, describes a column. It may be called many times.
	Statistics func(column int) Statistics
	// Serial inputs are read by one cursor, which keeps their order.
	Serial bool
	// Open starts a pass over some columns, or over none to count rows. A query
	// may make any number of passes, also at once.
	Open func(ctx context.Context, columns []int) (Pass, error)
}

// A Pass reads an input once. Each row goes to one of its cursors. It is closed after all of them.
type Pass interface {
	Cursor() Cursor
	Close()
}

// A Cursor is used by one thread at a time, though not always by the same.
type Cursor interface {
	// Next returns a batch, which the caller releases, or nil at the end.
	Next() (arrow.RecordBatch, error)
	Close()
}

// inputFunction is the table function through which DuckDB reads an input. It is also the name of a
// dummy first column. DuckDB asks for the first column when a query needs none, as count(*) does,
// and the dummy saves decoding a real one.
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
	if err := askForStatistics(function); err != nil {
		return err
	}
	err := withType(arrow.PrimitiveTypes.Int64, func(t capi.LogicalType) { capi.TableFunctionAddParameter(function, t) })
	if err != nil || capi.RegisterTableFunction(c.handle, function) != capi.StateSuccess {
		return errors.New("cannot register " + inputFunction)
	}
	return nil
}

// An execution is what a connection's callbacks share.
type execution struct {
	ctx      context.Context
	timeZone string
	inputs   []Input
	// dictionaries is whether inputs may come as those: see takesDictionaries.
	dictionaries bool
	// failure is the first error of an input. DuckDB passes on only the text, which would lose its class.
	failure atomic.Pointer[error]
}

func (x *execution) recordFailure(err error) error {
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
			return run.recordFailure(fmt.Errorf("column %s: %w", field.Name, err))
		}
	}
	if input.Rows > 0 {
		capi.BindSetCardinality(info, capi.IdxT(input.Rows), false)
	}
	capi.BindSetBindData(info, newHandle(input), cReleaseHandle)
	return nil
}

// An openPass is a pass as DuckDB holds it. DuckDB releases it and its chunkFillers in any order,
// so it counts its users and the last one closes it.
type openPass struct {
	run  *execution
	pass Pass
	// sources has each vector's column in the batches, or -1 for the dummy.
	sources []int
	users   atomic.Int32
}

func (f *boundInput) open(info capi.InitInfo) (err error) {
	defer fault.Recover(&err)
	opened := &openPass{run: f.run}
	columns := []int{}
	for i := range capi.InitGetColumnCount(info) {
		source := -1
		if column := int(capi.InitGetColumnIndex(info, i)); column > 0 {
			source, columns = len(columns), append(columns, column-1)
		}
		opened.sources = append(opened.sources, source)
	}
	if opened.pass, err = f.Open(f.run.ctx, columns); err != nil {
		return f.run.recordFailure(err)
	}
	opened.users.Store(1)
	if !f.Serial {
		capi.InitSetMaxThreads(info, capi.IdxT(runtime.GOMAXPROCS(0)))
	}
	capi.InitSetInitData(info, newHandle(opened), cReleaseHandle)
	return nil
}

func (f *openPass) release() {
	if f.users.Add(-1) == 0 {
		f.pass.Close()
	}
}

// A chunkFiller copies one cursor's batches into chunks.
type chunkFiller struct {
	opened *openPass
	cursor Cursor
	batch  arrow.RecordBatch
	copied int
	ended  bool

	pieces       []piece // of the chunk that is being filled from packed batches
	text         textWriter
	dictionaries []dictionary // by column of the batches
}

// fill leaves the chunk empty at the end.
func (f *chunkFiller) fill(opened *openPass, chunk capi.DataChunk) (err error) {
	defer fault.Recover(&err)
	if f.opened == nil {
		f.cursor, f.opened = opened.pass.Cursor(), opened
		f.dictionaries = make([]dictionary, len(opened.sources))
		opened.users.Add(1)
	}
	for f.batch == nil || f.copied == int(f.batch.NumRows()) {
		if err := f.nextBatch(); f.batch == nil {
			return err
		}
	}
	if _, isPacked := f.batch.(*packed.Batch); isPacked {
		return f.fillPacked(chunk)
	}
	rows := min(int(f.batch.NumRows())-f.copied, vectorRows)
	for i, source := range opened.sources {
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

// nextBatch leaves f.batch nil at the end.
func (f *chunkFiller) nextBatch() (err error) {
	if f.dropBatch(); !f.ended {
		f.batch, err = f.cursor.Next()
		f.ended = f.batch == nil
	}
	return err
}

func (f *chunkFiller) dropBatch() {
	if f.batch != nil {
		f.batch.Release()
	}
	f.batch, f.copied = nil, 0
}

func (f *chunkFiller) release() {
	for i := range f.dictionaries {
		f.dictionaries[i].release()
	}
	if f.dropBatch(); f.opened != nil {
		f.cursor.Close()
		f.opened.release()
	}
}
