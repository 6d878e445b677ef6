package postgres

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/javazone"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/session"
	"hudiflight/planner"
	"hudiflight/postgres/internal/encode"
	"hudiflight/postgres/internal/sqlstate"
)

var errNoMoreRows = errors.New("no more rows")

// rows is a result that the client takes a part of at a time. Its query starts with the first part, and pauses between them.
type rows struct {
	schema *arrow.Schema
	zone   *time.Location
	// result is zero for rows that the connection made itself.
	result session.Result

	// These are nil until the query starts.
	next   func() (planner.Batch, error, bool)
	stop   func()
	cancel context.CancelCauseFunc

	// The rows of batch from at on have not been taken.
	batch arrow.RecordBatch
	at    int
	// warned is set once the client has been told that their text has a NUL.
	warned bool
	// err is why there are no more, and errNoMoreRows if all went well.
	err error
}

func rowsOf(in session.Session, result session.Result) *rows {
	zone, _ := javazone.Parse(in.State()[session.TimeZone]) // It was checked when it was set.
	return &rows{schema: result.Schema, zone: zone, result: result}
}

// textRows returns a result of some cells, which are given row by row.
func textRows(names, cells []string) *rows {
	fields := make([]arrow.Field, len(names))
	for i, name := range names {
		fields[i] = arrow.Field{Name: name, Type: arrow.BinaryTypes.String}
	}
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	for i, cell := range cells {
		builder.Field(i % len(names)).(*array.StringBuilder).Append(cell)
	}
	return &rows{schema: builder.Schema(), batch: builder.NewRecordBatch(), err: errNoMoreRows}
}

func (r *rows) start(ctx, draining context.Context, in session.Session) {
	ctx, r.cancel = context.WithCancelCause(ctx)
	if r.result.Follows() { // It would hold up a shutdown.
		stop := context.AfterFunc(draining, func() { r.cancel(admission.ErrDraining) })
		context.AfterFunc(ctx, func() { stop() })
	}
	r.next, r.stop = iter.Pull2(in.Run(ctx, r.result))
}

// left returns how many rows of the batch have not been taken.
func (r *rows) left() int {
	if r.batch == nil {
		return 0
	}
	return int(r.batch.NumRows()) - r.at
}

// advance waits for the next batch. Its caller's context ends the query if it ends meanwhile.
func (r *rows) advance(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { r.cancel(context.Cause(ctx)) })()
	batch, err, more := r.next()
	if r.batch, r.at, r.err = batch.Rows, 0, err; !more {
		r.err = errNoMoreRows
	}
}

func (r *rows) close() {
	if r.batch = nil; r.stop != nil {
		r.stop()
		r.cancel(nil)
	}
}

// sendRows sends up to limit rows, or passes over them if there is no encoder. After an error there are no more,
// since the client would otherwise miss some without knowing.
func (c *connection) sendRows(ctx context.Context, r *rows, encoder *encode.Encoder, limit int64) (sent int64, err error) {
	if r.err == nil && r.next == nil {
		r.start(c.ctx, c.server.draining, c.session())
	} else if r.err == nil { // The client may have paused for long.
		err = r.result.CheckRights(c.user)
	}
	for sent < limit && err == nil && (r.left() > 0 || r.err == nil) {
		if r.left() > 0 {
			count := min(int64(r.left()), limit-sent)
			sent, err = sent+count, c.sendBatch(ctx, r, encoder, r.at+int(count))
		} else if !r.result.Follows() || c.out.flush() == nil { // The next batch of a live feed may be long in coming.
			r.advance(ctx)
		} else {
			err = c.out.err
		}
	}
	if err != nil {
		r.close()
		r.err = err
	}
	if errors.Is(r.err, errNoMoreRows) {
		return sent, nil
	}
	return sent, r.err
}

func (c *connection) sendBatch(ctx context.Context, r *rows, encoder *encode.Encoder, end int) (err error) {
	if encoder == nil {
		r.at = end
		return nil
	}
	err = encoder.Load(r.batch)
	if column := encoder.WithNUL(); column != "" && !r.warned {
		r.warned = true
		c.warn(sqlstate.CharacterNotInRepertoire.Errorf("column %s has a NUL, at which psql and ODBC cut a value; replace(column, chr(0), '') removes it", column))
	}
	for err == nil && r.at < end {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		pending := c.out.pending()
		if *pending, r.at, err = encoder.AppendRows(*pending, r.at, end, flushBytes); err == nil {
			err = c.out.flushIfFull()
		}
	}
	return err
}
