package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
)

// A request asks a server for a count, whose right value follows from the size n of the job.
type request struct {
	name string
	ask  func(ctx context.Context, client *flightsql.Client, n int) (int64, error)
	want func(n int) int
}

func (r request) check(ctx context.Context, client *flightsql.Client, n int) error {
	got, err := r.ask(ctx, client, n)
	if err == nil && got != int64(r.want(n)) {
		return fmt.Errorf("the answer at size %d is %d, and should be %d", n, got, r.want(n))
	}
	return err
}

func query(name, sql string, want func(n int) int) request {
	return request{name, func(ctx context.Context, client *flightsql.Client, _ int) (int64, error) {
		return queryCount(ctx, client, sql)
	}, want}
}

// list counts the rows that pass a condition with n items, each of which selects one row. The rows are spread
// evenly over the table, so that statistics rule out none of it.
func list(name, condition, separator string, item func(id int) string) request {
	return request{name, func(ctx context.Context, client *flightsql.Client, n int) (int64, error) {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i * listedRows / n)
		}
		return queryCount(ctx, client, countRows+" WHERE "+fmt.Sprintf(condition, strings.Join(items, separator)))
	}, times(1)}
}

func queryCount(ctx context.Context, client *flightsql.Client, sql string) (int64, error) {
	info, err := client.Execute(ctx, sql)
	if err != nil {
		return 0, err
	}
	return sum(ctx, client, info, func(batch arrow.RecordBatch) (total int64) {
		for _, count := range batch.Column(0).(*array.Int64).Values() {
			total += count
		}
		return total
	})
}

func listTables(ctx context.Context, client *flightsql.Client, _ int) (int64, error) {
	info, err := client.GetTables(ctx, &flightsql.GetTablesOpts{IncludeSchema: true, TableTypes: []string{"TABLE"}})
	if err != nil {
		return 0, err
	}
	return sum(ctx, client, info, arrow.RecordBatch.NumRows)
}

// sum fetches a result, and adds up a figure of each batch.
func sum(ctx context.Context, client *flightsql.Client, info *flight.FlightInfo, figure func(arrow.RecordBatch) int64) (total int64, _ error) {
	batches, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return 0, err
	}
	defer batches.Release()
	for batches.Next() {
		total += figure(batches.RecordBatch())
	}
	return total, batches.Err()
}
