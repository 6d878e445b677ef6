package duckdb

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/admitted"
	"hudiflight/internal/fault"
)

// A Query is a SELECT or EXPLAIN that has passed the safety check.
type Query struct {
	// SQL names each input as [InputSQL] does.
	SQL     string
	Inputs  []Input
	Session Session
	// AnyOrder gives up the order of the rows for speed. It must not be set for a query that sorts.
	AnyOrder bool
	// NoDictionaries keeps DuckDB from computing on values that only rows which the query drops have.
	NoDictionaries bool
	// Memory tells how the query uses it.
	Memory MemoryUse
	// Computed, if set, is called when DuckDB has let go of the query, before the batches that were held back.
	Computed func()
}

// A MemoryUse decides how a query is shielded from others that fill the engine's memory.
type MemoryUse int

const (
	// Streams is for a query that handles each row alone.
	Streams MemoryUse = iota + 1
	// KeepsRows is for one that may hold many, as a sort or a join does. Its result may be held back: see holdBack.
	KeepsRows
)

// A Description is what binding a query tells.
type Description struct {
	// Result is nil if it depends on the types of parameters.
	Result *arrow.Schema
	// Parameters has the types that could be inferred, by name.
	Parameters map[string]arrow.DataType
}

// Describe binds a query without opening its inputs. It does so where no sort can have filled the memory.
func (e *Engine) Describe(ctx context.Context, query Query) (Description, error) {
	var described Description
	err := e.streaming.prepare(ctx, query, func(statement capi.PreparedStatement, out exporter) (err error) {
		described.Parameters = map[string]arrow.DataType{}
		for i := range capi.NParams(statement) {
			if schema, _ := out.schema([]string{""}, []capi.LogicalType{capi.ParamLogicalType(statement, i+1)}); schema != nil {
				described.Parameters[capi.ParameterName(statement, i+1)] = schema.Field(0).Type
			}
		}
		if described.Result, err = out.resultSchema(statement); described.Result != nil {
			described.Result, err = withoutEnums(described.Result)
		}
		return err
	})
	return described, err
}

var errAbandoned = errors.New("the consumer stopped")

// Run streams a query's result, in batches that are valid until the next one
// unless retained. DuckDB pauses while the consumer does. An error ends the sequence.
func (e *Engine) Run(ctx context.Context, query Query) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		more := true
		held := holdBack{engine: e, crowded: e.IsCrowded, gaveUp: query.Memory != KeepsRows, emit: func(batch arrow.RecordBatch) bool {
			more = yield(batch, nil)
			return more
		}}
		defer held.drop()
		err := e.run(ctx, query, &held)
		if err == nil {
			if query.Computed != nil {
				query.Computed()
			}
			err = held.flush()
		}
		if err != nil && more {
			yield(nil, err)
		}
	}
}

func (e *Engine) run(ctx context.Context, query Query, held *holdBack) error {
	if user, memory := e.userLimit(ctx); memory > 0 {
		return e.runInShare(ctx, user, memory, query, held)
	} else if query.Memory == Streams {
		return e.streaming.run(ctx, query, held.add)
	}
	return e.running.run(ctx, query, held.add)
}

func (db *database) run(ctx context.Context, query Query, emit func(arrow.RecordBatch) error) error {
	return db.prepare(ctx, query, func(statement capi.PreparedStatement, out exporter) error { return stream(ctx, statement, out, emit) })
}

func stream(ctx context.Context, statement capi.PreparedStatement, out exporter, emit func(arrow.RecordBatch) error) error {
	var result capi.Result
	defer capi.DestroyResult(&result)
	if err := execute(ctx, statement, &result); err != nil {
		return err
	}
	schema, err := out.columns(capi.ColumnCount(&result), func(i capi.IdxT) (string, capi.LogicalType) {
		return capi.ColumnName(&result, i), capi.ColumnLogicalType(&result, i)
	})
	for err == nil {
		chunk := capi.FetchChunk(result)
		if chunk.Ptr == nil {
			// The end and a failure look alike, and so might an interrupt.
			return errors.Join(resultError(&result), ctx.Err())
		}
		var batch arrow.RecordBatch
		if batch, err = out.batch(ctx, schema, chunk); err == nil {
			err = emit(batch)
			batch.Release()
		}
		if err == nil { // The batch may have been held back.
			err = admitted.From(ctx).Yield()
		}
	}
	return err
}

// While other threads run all of a query's tasks, its own thread looks for more: constantly at first, and then at intervals.
const (
	eagerFor     = 5 * time.Millisecond
	taskInterval = 200 * time.Microsecond
)

// execute works on a query until its first rows are ready. DuckDB's own loop for that
// would keep a core busy while another thread runs a long task, or waits for a store.
func execute(ctx context.Context, statement capi.PreparedStatement, result *capi.Result) error {
	var pending capi.PendingResult
	defer capi.DestroyPending(&pending)
	// The call is deprecated, but the C API has no other that does not hold the whole result.
	if capi.PendingPreparedStreaming(statement, &pending) != capi.StateSuccess {
		return classify(capi.PendingError(pending))
	}
	for worked, query := time.Now(), admitted.From(ctx); ; {
		if err := query.Yield(); err != nil {
			return err
		}
		switch capi.PendingExecuteTask(pending) {
		case capi.PendingStateError:
			return classify(capi.PendingError(pending))
		case capi.PendingStateResultReady:
			capi.ExecutePending(pending, result)
			return resultError(result)
		case capi.PendingStateResultNotReady:
			worked = time.Now()
		case capi.PendingStateNoTasksAvailable:
			if time.Since(worked) > eagerFor {
				time.Sleep(taskInterval)
			}
		}
	}
}

func (db *database) prepare(ctx context.Context, query Query, work func(capi.PreparedStatement, exporter) error) error {
	return db.use(ctx, query, func(c *conn) error {
		var statement capi.PreparedStatement
		defer capi.DestroyPrepare(&statement)
		if capi.Prepare(c.handle, query.SQL, &statement) != capi.StateSuccess {
			return classify(capi.PrepareError(statement))
		} else if kind := capi.PreparedStatementType(statement); kind != capi.StatementTypeSelect && kind != capi.StatementTypeExplain {
			return fault.Forbidden("a statement other than a query is not allowed")
		}
		var out exporter
		capi.ConnectionGetArrowOptions(c.handle, &out.options)
		defer capi.DestroyArrowOptions(&out.options)
		return work(statement, out)
	})
}
