package duckdb

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/columnar"
)

// An Evaluator runs one query on batch after batch, each of which is all of the query's one input.
//
// It works in the instance that has no threads, so all is done by the caller's. It therefore never
// waits for another query, and can feed one that has taken every thread. It is not safe for concurrent use.
type Evaluator struct {
	db        *database
	conn      *conn
	run       *execution
	statement capi.PreparedStatement
	out       exporter
	batch     arrow.RecordBatch
	failed    bool
}

// NewEvaluator prepares a query that has passed the safety check, and that reads [InputSQL] 0.
func (e *Engine) NewEvaluator(ctx context.Context, sql string, input *arrow.Schema, session Session) (*Evaluator, error) {
	c, err := e.planning.take()
	if err != nil {
		return nil, err
	}
	v := &Evaluator{db: e.planning, conn: c}
	v.run = &execution{ctx: ctx, timeZone: session.TimeZone, inputs: []Input{{Schema: input, Serial: true, Open: v.open}}}
	v.db.inUse.Store(c.id, v.run)
	capi.ConnectionGetArrowOptions(c.handle, &v.out.options)
	if err = c.enter(session); err == nil && capi.Prepare(c.handle, sql, &v.statement) != capi.StateSuccess {
		err = classify(capi.PrepareError(v.statement))
	}
	if v.failed = err != nil; v.failed {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Run returns the query's result for a batch, in pieces that the caller releases. After an error, only Close may be called.
func (v *Evaluator) Run(batch arrow.RecordBatch) (pieces []arrow.RecordBatch, err error) {
	ctx := v.run.ctx
	defer v.conn.interruptWhenDone(ctx)()
	v.batch = batch
	// With the query's context this could pause for others' turns, while a thread that they need waits for the batch.
	err = stream(context.Background(), v.statement, v.out, func(piece arrow.RecordBatch) error {
		piece.Retain()
		pieces = append(pieces, piece)
		return nil
	})
	if v.batch = nil; err == nil && ctx.Err() == nil { // An interrupt may look like the end.
		return pieces, nil
	}
	for _, piece := range pieces {
		piece.Release()
	}
	if v.failed = true; ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, err
}

// Close returns the evaluator's connection.
func (v *Evaluator) Close() {
	capi.DestroyPrepare(&v.statement)
	capi.DestroyArrowOptions(&v.out.options)
	reusable := !v.failed && v.run.ctx.Err() == nil
	if !reusable {
		v.conn.close()
	}
	if v.db.inUse.Delete(v.conn.id); reusable {
		v.db.putBack(v.conn)
	}
}

func (v *Evaluator) open(_ context.Context, columns []int) (Pass, error) {
	if v.batch == nil {
		return nil, errors.New("the evaluator has no batch")
	}
	return &batchPass{columnar.Project(v.batch, columns)}, nil
}

// A batchPass yields one batch to one cursor, which is the pass itself.
type batchPass struct{ unread arrow.RecordBatch }

func (p *batchPass) Cursor() Cursor { return p }

func (p *batchPass) Next() (batch arrow.RecordBatch, _ error) {
	batch, p.unread = p.unread, nil
	return batch, nil
}

func (p *batchPass) Close() {
	if batch, _ := p.Next(); batch != nil {
		batch.Release()
	}
}
