package planner

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/planner/internal/source"
)

// runLive marks where a feed starts, where each commit ends, and what it waits for. DuckDB
// would hold rows back to fill its buffers, so the query runs on one batch at a time.
func (p *Plan) runLive(ctx context.Context, feed *source.LiveFeed, out *output) error {
	noRows := array.NewRecordBuilder(memory.DefaultAllocator, p.Schema()).NewRecordBatch()
	defer noRows.Release()
	mark := func(value any) error {
		encoded, err := json.Marshal(value)
		return errors.Join(err, out.send(Batch{Rows: noRows, Mark: encoded}))
	}
	if err := mark(feed.Start()); err != nil {
		return err
	}
	for event, err := range feed.Events(ctx) {
		switch {
		case err != nil:
		case event.End != nil:
			err = mark(event.End)
		case event.Waiting != "":
			err = mark(map[string]string{"waiting": event.Waiting})
		default:
			err = p.runOn(ctx, []source.Scan{source.Batch(event.Batch)}, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
