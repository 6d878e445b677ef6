// Package source has what a query can read: a table's rows, its changes, a live feed of them, and
// reports that Go code writes.
//
// A [Pinner] makes a [Source] of a table at some commits. Given a [ScanSpec], which says what the
// query needs of it, a source makes a [Scan], which yields batches.
package source

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
)

// A ScanSpec says what a query reads of one source. A ticket holds the part that is in
// the JSON; the server that redeems it derives the rest from the query again.
type ScanSpec struct {
	// Target is zero for a source that cannot be pinned: a report or a live feed.
	Target Target `json:"target,omitzero"`
	// Groups, unless nil, has the IDs of the only file groups to read, by partition.
	Groups map[string][]string `json:"groups,omitzero"`
	// Share takes the place of Groups in the ticket of a user who must not learn of them.
	Share Share `json:"share,omitzero"`

	// Filter holds for every row that the query can use. Unless Exact is set, the query
	// applies it again, and the scan may yield other rows too.
	Filter filter.Expr `json:"-"`
	Exact  bool        `json:"-"`
	// Conditions hold for those rows as well, but only DuckDB can evaluate them.
	Conditions []pushdown.Condition `json:"-"`
	// Excluded has the paths of the partitions that fail the conditions.
	Excluded map[string]bool `json:"-"`
	// Links hold for those rows too, but their values are known only once the other sides of joins
	// have been read. RuntimeFilters are those that have become known, and are now part of Filter.
	Links          []pushdown.Link `json:"-"`
	RuntimeFilters []RuntimeFilter `json:"-"`
	ownFilter      filter.Expr     // Filter without them
	// afterMasks is an exact filter that tests masked columns, and so cannot be left to the reader.
	afterMasks filter.Expr

	// Shape lets a table's scan use summaries of slices in place of rows, or yield only the first rows.
	// Weighted reports that the statement can count weights in place of the scan's rows.
	Shape    pushdown.Shape `json:"-"`
	Weighted bool           `json:"-"`

	// Columns and Limit are set for a query that needs no engine. DuckDB
	// tells which columns it needs only when it runs. A negative Limit is none.
	Columns []int `json:"-"`
	Limit   int64 `json:"-"`
}

// A Share is one of Count sets of a table's file groups, which a hash of their IDs tells apart. The zero value is all of them.
type Share struct {
	Index uint32 `json:"index"`
	Count uint32 `json:"count"`
}

// A Source is what a reference in a statement stands for.
type Source interface {
	Schema() *arrow.Schema
	// Spec returns the spec of all of its rows.
	Spec() ScanSpec
	// Scan does no I/O.
	Scan(ScanSpec) Scan
}

// A Scan yields the rows of a spec.
type Scan interface {
	// Open starts a pass over some columns. There may be several passes, also at once.
	Open(ctx context.Context, columns []int) (duckdb.Pass, error)
}

// An Explainer is a scan of a table's files. It tells how the steps of pruning narrowed them.
type Explainer interface {
	Explain(ctx context.Context) (catalog.Name, []fileindex.Step, error)
}

// A Sizer is a scan that keeps a table's commits in memory between passes. It tells about how many bytes it holds.
type Sizer interface{ Size() int64 }

// Batch returns a scan of rows that are in memory.
func Batch(rows arrow.RecordBatch) Scan { return batchScan{rows} }

type batchScan struct{ rows arrow.RecordBatch }

func (b batchScan) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	return prefetchInOrder(ctx, func(context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			selected := columnar.Project(b.rows, columns)
			defer selected.Release()
			yield(selected, nil)
		}
	}), nil
}

// columnNames never returns nil, which would mean all of them.
func columnNames(schema *arrow.Schema, columns []int) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = schema.Field(column).Name
	}
	return names
}
