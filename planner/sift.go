package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/engine"
	"hudiflight/internal/pushdown"
	"hudiflight/table"
)

// siftPartitions has DuckDB test partitions against the conditions on their
// columns that a filter cannot express, such as month(day) = 3.
func (s *tableScan) siftPartitions(conditions []pushdown.Condition) {
	known := append(s.snapshot.PartitionColumns(), table.PartitionPathColumn)
	var tests []string
	for _, condition := range conditions {
		if !slices.ContainsFunc(condition.Columns, func(column string) bool { return !slices.Contains(known, column) }) {
			tests, s.query.SiftColumns = append(tests, condition.SQL), append(s.query.SiftColumns, condition.Columns...)
		}
	}
	if len(tests) == 0 {
		return
	}
	s.query.SiftColumns = slices.Compact(slices.Sorted(slices.Values(s.query.SiftColumns)))
	fields := []arrow.Field{{Name: "hudi_row", Type: countType}}
	for _, name := range s.query.SiftColumns {
		fields = append(fields, s.schema().Field(columnar.Find(s.schema().Fields(), name)))
	}
	siftBy := func(test string) func(context.Context, [][]filter.Value) ([]bool, error) {
		return func(ctx context.Context, partitions [][]filter.Value) ([]bool, error) {
			return s.sift(ctx, "SELECT hudi_row FROM "+engine.FeedSQL(0)+" WHERE "+test, arrow.NewSchema(fields, nil), partitions)
		}
	}
	all := strings.Join(tests, " AND ")
	s.query.Sift, s.query.SiftGuesses = siftBy(all), siftBy("TRY("+all+")")
}

func (s *tableScan) sift(ctx context.Context, sql string, schema *arrow.Schema, partitions [][]filter.Value) ([]bool, error) {
	values := &report{columns: schema, write: func(_ context.Context, out *reportWriter) error {
		for i, partition := range partitions {
			row := []any{i}
			for _, value := range partition {
				row = append(row, value.Any())
			}
			out.add(row...)
		}
		return nil
	}}
	passed := make([]bool, len(partitions))
	for batch, err := range s.engine.Run(ctx, engine.Query{SQL: sql, Feeds: []engine.Feed{{Schema: schema, Open: values.open}}}) {
		if err != nil {
			// The value that failed may be of a partition without rows. If it is not, the query fails by itself.
			return slices.Repeat([]bool{true}, len(partitions)), ctx.Err()
		}
		for _, i := range batch.Column(0).(*array.Int64).Values() {
			passed[i] = true
		}
	}
	return passed, nil
}
