package source

import (
	"context"
	"iter"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
)

// Batches are each valid until the next one, unless retained. An error ends them.
type Batches = iter.Seq2[arrow.RecordBatch, error]

// CursorBatches adds a cursor to a pass each time that it is ranged over.
func CursorBatches(pass duckdb.Pass) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		cursor := pass.Cursor()
		defer cursor.Close()
		for more := true; more; {
			batch, err := cursor.Next()
			if batch == nil {
				if err != nil {
					yield(nil, err)
				}
				return
			}
			more = yield(batch, nil)
			batch.Release()
		}
	}
}

// mapBatches yields what change makes of each batch, unless that has no rows, and releases it.
func mapBatches(batches Batches, change func(arrow.RecordBatch) (arrow.RecordBatch, error)) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range batches {
			if err == nil {
				batch, err = change(batch)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			more := batch.NumRows() == 0 || yield(batch, nil)
			if batch.Release(); !more {
				return
			}
		}
	}
}

// A prefetcher is a pass whose batches are made by goroutines, each one batch ahead.
type prefetcher struct {
	ready   chan arrow.RecordBatch
	stop    context.CancelFunc
	failure sync.Once
	err     error // may be read once ready is closed
}

// startPrefetcher ranges over each producer. They heed ctx, which stop cancels. cleanUp runs after them all.
func startPrefetcher(ctx context.Context, stop context.CancelFunc, producers []Batches, cleanUp func()) *prefetcher {
	p := &prefetcher{ready: make(chan arrow.RecordBatch, 1), stop: stop}
	var running sync.WaitGroup
	for _, producer := range producers {
		running.Go(func() {
			if err := p.drain(ctx, producer); err != nil {
				p.failure.Do(func() { p.err = err })
				stop()
			}
		})
	}
	go func() {
		running.Wait()
		cleanUp()
		close(p.ready)
	}()
	return p
}

// prefetchInOrder returns a pass over a sequence, in its order.
func prefetchInOrder(ctx context.Context, producer func(context.Context) Batches) *prefetcher {
	ctx, stop := context.WithCancel(ctx)
	return startPrefetcher(ctx, stop, []Batches{producer(ctx)}, func() {})
}

func (p *prefetcher) drain(ctx context.Context, producer Batches) (err error) {
	defer fault.Recover(&err)
	for batch, err := range producer {
		if err != nil {
			return err
		}
		batch.Retain()
		select {
		case p.ready <- batch:
		case <-ctx.Done():
			batch.Release()
			return ctx.Err()
		}
	}
	return nil
}

func (p *prefetcher) Cursor() duckdb.Cursor { return prefetchCursor{p} }

func (p *prefetcher) Close() {
	p.stop()
	for batch := range p.ready {
		batch.Release()
	}
}

type prefetchCursor struct{ prefetcher *prefetcher }

func (c prefetchCursor) Next() (arrow.RecordBatch, error) {
	if batch, ok := <-c.prefetcher.ready; ok {
		return batch, nil
	}
	return nil, c.prefetcher.err
}

func (prefetchCursor) Close() {}
