package source

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/policy"
	"hudiflight/table"
)

// ErrEndless refuses a query that would wait for the end of a live feed.
var ErrEndless = fault.Invalid("a live feed never ends, so its query can only select and filter its rows; aggregate, sort, join and limit in the client")

// A LiveFeed is a table's changes, as they are committed. It is read through [LiveFeed.Events].
type LiveFeed struct {
	served   *catalog.Table
	follower *cdc.Follower
	shared   *Shared
	guard    *policy.Guard // or nil
}

// Follow returns the live feed of a table from a start.
func (p *Pinner) Follow(ctx context.Context, served *catalog.Table, start string) (Rows, error) {
	hudi, err := served.Hudi()
	if err != nil {
		return nil, served.Error(err)
	}
	feed, _ := p.shared.feeds.LoadOrStore(hudi, cdc.NewFeed(hudi))
	follower, err := feed.(*cdc.Feed).Follow(ctx, start, cdc.Options{Index: served.Index, Allocator: p.shared.Allocator, HotColumns: p.shared.HotColumns})
	return &LiveFeed{served: served, follower: follower, shared: p.shared}, served.Error(err)
}

// Schema implements [Source].
func (f *LiveFeed) Schema() *arrow.Schema {
	if f.guard == nil {
		return f.follower.Schema()
	}
	return guardedSchema(f.follower.Schema(), f.guard)
}

// State implements [Rows]. The feed ends if the columns change.
func (f *LiveFeed) State() (*arrow.Schema, *table.Snapshot) {
	return arrow.NewSchema(f.follower.Schema().Field(afterColumn).Type.(*arrow.StructType).Fields(), nil), nil
}

// Guarded implements [Rows].
func (f LiveFeed) Guarded(guard *policy.Guard) Source {
	f.guard = guard
	return &f
}

// Spec implements [Source].
func (*LiveFeed) Spec() ScanSpec { return ScanSpec{} }

// Scan implements [Source].
func (f *LiveFeed) Scan(ScanSpec) Scan { return f }

// Open always fails.
func (*LiveFeed) Open(context.Context, []int) (duckdb.Pass, error) { return nil, ErrEndless }

// Explain implements [Explainer].
func (f *LiveFeed) Explain(context.Context) (catalog.Name, []fileindex.Step, error) {
	return f.served.Name, changeSteps, nil
}

// Start returns the position that the feed begins after.
func (f *LiveFeed) Start() cdc.Position { return f.follower.Start() }

// Events runs until ctx ends or there is an error.
func (f *LiveFeed) Events(ctx context.Context) iter.Seq2[cdc.Event, error] {
	return func(yield func(cdc.Event, error) bool) {
		ctx, stop := f.served.WhileInPlace(ctx)
		defer stop()
		for event, err := range f.screened(ctx, f.follower.Events(ctx)) {
			if cause := context.Cause(ctx); err != nil && errors.Is(cause, fault.ErrGone) {
				err = cause
			} else if err == nil && event.Waiting != "" {
				f.shared.Log.Info("a live feed waits for an unfinished write", "table", f.served.Name.String(), "write", event.Waiting)
			}
			if !yield(event, f.shared.tableError(f.served, f.guard, err)) {
				return
			}
		}
	}
}

// screened returns the events with only the changes that the user sees.
func (f *LiveFeed) screened(ctx context.Context, events iter.Seq2[cdc.Event, error]) iter.Seq2[cdc.Event, error] {
	if f.guard == nil {
		return events
	}
	return func(yield func(cdc.Event, error) bool) {
		screen, schema := newChangeScreen(f.guard, f.shared.allocator()), f.Schema()
		defer screen.Close()
		for event, err := range events {
			if err == nil && event.Batch != nil {
				event.Batch, err = screen.show(ctx, event.Batch, schema)
			}
			more := event.Batch != nil && event.Batch.NumRows() == 0 || yield(event, err) && err == nil
			if event.Batch != nil {
				event.Batch.Release()
			}
			if !more {
				return
			}
		}
	}
}
