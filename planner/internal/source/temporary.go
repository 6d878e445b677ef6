package source

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
)

// A Temporary is a session's table, whose rows are in memory. It is its own scan.
type Temporary struct {
	Columns *arrow.Schema
	Rows    int64
	Batches Batches
	// Filter, unless nil, leaves out rows.
	Filter filter.Expr
}

// Schema implements [Source].
func (t Temporary) Schema() *arrow.Schema { return t.Columns }

// Spec implements [Source].
func (Temporary) Spec() ScanSpec { return ScanSpec{} }

// Scan leaves the spec's filter to DuckDB.
func (t Temporary) Scan(ScanSpec) Scan { return t }

// Open yields the rows in the order in which they were uploaded.
func (t Temporary) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	return prefetchInOrder(ctx, func(context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			for batch, err := range t.Batches {
				if err == nil {
					batch, err = t.selectFrom(batch, columns)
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
	}), nil
}

func (t Temporary) selectFrom(batch arrow.RecordBatch, columns []int) (_ arrow.RecordBatch, err error) {
	projected := columnar.Project(batch, columns)
	if t.Filter == nil {
		return projected, nil
	}
	defer projected.Release()
	rows := make([]int32, batch.NumRows())
	for i := range rows {
		rows[i] = int32(i)
	}
	rows = filter.Select(t.Filter, func(name string) arrow.Array { return batch.Column(t.Columns.FieldIndices(name)[0]) }, rows)
	passing := make([]arrow.Array, len(columns))
	defer columnar.Release(passing)
	for i, column := range projected.Columns() {
		if passing[i], err = columnar.Take(memory.DefaultAllocator, column, rows); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(projected.Schema(), passing, int64(len(rows))), nil
}
