package source

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/planner/internal/duckdb"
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
}

func (p *Pinner) changes(ctx context.Context, served *catalog.Table, timeline *table.Timeline, target Target) (_ Source, err error) {
	c := &changes{served: served, target: target, timeline: timeline}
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

var changeSteps = []fileindex.Step{{
	Name: "commits", Partitions: fileindex.Unknown, Slices: fileindex.Unknown,
	Detail: "reads the file groups that each commit wrote; filters prune none",
}}

func (c *changes) Explain(context.Context) (catalog.Name, []fileindex.Step, error) {
	return c.served.Name, changeSteps, nil
}

func (c *changes) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	options := c.options
	options.Columns = columnNames(c.schema, columns)
	selected, err := c.commits.Changes(ctx, options)
	if err != nil {
		return nil, c.served.Error(err)
	}
	return prefetchInOrder(ctx, func(ctx context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			joinSmall(selected.Read(ctx))(func(batch arrow.RecordBatch, err error) bool { return yield(batch, c.served.Error(err)) })
		}
	}), nil
}
