package reader

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/lease"
)

// A Cursor reads its share of a scan. It is not safe for concurrent use.
type Cursor struct {
	scan    *Scan
	task    *scanTask
	decoder decoder
	batcher batcher
	pages   *lease.Lease // nil without [Options.Memory]
}

// Cursor adds a cursor to the scan.
func (s *Scan) Cursor() *Cursor {
	c := &Cursor{scan: s, batcher: newBatcher(s.reader)}
	if memory := s.reader.options.Memory; memory != nil {
		c.pages = memory.pool.Open(c.closeDecoder)
	}
	return c
}

// Next returns a batch that is not empty, which the caller releases, or nil at the end.
func (c *Cursor) Next() (batch arrow.RecordBatch, err error) {
	defer fault.Recover(&err)
	if c.pages != nil {
		c.pages.Resume()
		defer c.pages.Pause()
	}
	for batch == nil && err == nil {
		if err := c.scan.ctx.Err(); err != nil {
			return nil, err
		}
		if c.task == nil {
			if c.task, err = c.scan.take(); c.task == nil {
				return nil, err
			}
		}
		if err := c.openDecoder(); err != nil {
			return nil, err
		}
		if rows, ok := c.scan.advance(c.task, c.batcher.rows); ok {
			if batch, err = c.batcher.read(c.task, c.decoder, rows); errors.Is(err, columnar.ErrOverBudget) {
				c.scan.retreat(c.task, rows)
				err = nil
			}
			c.task.searcher.show(c.task, rows, batch)
		}
		if c.scan.rowsLeft(c.task) == 0 {
			c.endTask()
		}
	}
	return batch, err
}

func (c *Cursor) endTask() {
	if c.task != nil {
		c.closeDecoder()
		c.scan.finish(c.task)
		c.task = nil
	}
	if c.pages != nil {
		c.pages.Release()
	}
}

// Close gives up the rows that the cursor has taken.
func (c *Cursor) Close() {
	if pages := c.pages; pages != nil {
		pages.Resume()
		defer pages.Close()
		c.pages = nil
	}
	c.endTask()
}
