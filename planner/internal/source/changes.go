package source

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/policy"
	"hudiflight/table"
)

// changes are those of a range of commits. They are their own scan, since no filter prunes them.
type changes struct {
	served   *catalog.Table
	target   Target
	commits  *cdc.Range
	options  cdc.Options
	schema   *arrow.Schema
	timeline *table.Timeline
	shared   *Shared
	guard    *policy.Guard // or nil
}

func (p *Pinner) changes(ctx context.Context, served *catalog.Table, timeline *table.Timeline, target Target) (_ Rows, err error) {
	c := &changes{served: served, target: target, timeline: timeline, shared: p.shared}
	c.options = cdc.Options{JSON: target.Changes == SparkChanges, Index: served.Index, Allocator: p.shared.Allocator, HotColumns: p.shared.HotColumns}
	if c.commits, err = p.commitRange(ctx, timeline, &c.target); err != nil {
		return nil, err
	}
	all, err := c.commits.Changes(ctx, c.options)
	if err != nil {
		return nil, err
	}
	c.schema = all.Schema()
	return c, nil
}

func (c *changes) Schema() *arrow.Schema { return c.schema }
func (c *changes) Size() int64           { return c.timeline.Size() }
func (c *changes) Spec() ScanSpec        { return ScanSpec{Target: c.target} }
func (c *changes) Scan(ScanSpec) Scan    { return c }

func (c *changes) State() (*arrow.Schema, *table.Snapshot) {
	return c.commits.End().Schema(), c.commits.End()
}

func (c changes) Guarded(guard *policy.Guard) Source {
	c.guard, c.schema = guard, guardedSchema(c.schema, guard)
	return &c
}

var changeSteps = []fileindex.Step{{
	Name: "commits", Partitions: fileindex.Unknown, Slices: fileindex.Unknown,
	Detail: "reads the file groups that each commit wrote; filters prune none",
}}

func (c *changes) Explain(context.Context) (catalog.Name, []fileindex.Step, error) {
	return c.served.Name, changeSteps, nil
}

func (c *changes) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	options := c.options
	if options.Columns = columnNames(c.schema, columns); c.guard != nil {
		options.Columns, options.JSON = nil, false // Both images decide what a change is to the user.
	}
	selected, err := c.commits.Changes(ctx, options)
	if err != nil {
		return nil, c.shared.tableError(c.served, c.guard, err)
	}
	return prefetchInOrder(ctx, func(ctx context.Context) Batches {
		batches := joinSmall(selected.Read(ctx))
		if c.guard != nil {
			batches = c.screened(ctx, batches, columns)
		}
		return func(yield func(arrow.RecordBatch, error) bool) {
			batches(func(batch arrow.RecordBatch, err error) bool {
				return yield(batch, c.shared.tableError(c.served, c.guard, err))
			})
		}
	}), nil
}

// screened returns some columns of what the user sees of typed changes.
func (c *changes) screened(ctx context.Context, typed Batches, columns []int) Batches {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = c.schema.Field(column)
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		screen, schema := newChangeScreen(c.guard, c.shared.allocator()), arrow.NewSchema(fields, nil)
		defer screen.Close()
		mapBatches(typed, func(raw arrow.RecordBatch) (arrow.RecordBatch, error) { return screen.show(ctx, raw, schema) })(yield)
	}
}
