package tablefunc

import (
	"context"
	"time"

	"hudiflight/internal/admitted"
	"hudiflight/planner/internal/source"
)

var queriesColumns = reportColumns(
	"id count, user, address, sql, state, started time, ended time, ms number, queued_ms number, rows count, bytes count, tables names, outcome, error")

// bindQueries lists the queries that the user who runs it may see, whoever planned it or wrote the view that it is in.
func bindQueries(context.Context, Call) (source.Source, error) {
	return source.Report(queriesColumns, func(ctx context.Context, out *source.ReportWriter) error {
		for _, q := range admitted.From(ctx).History() {
			out.Add(q.ID, q.User, orNull(q.Address), q.SQL, q.State, q.Started, orNull(q.Ended), milliseconds(q.Took), milliseconds(q.Waited),
				q.Rows, q.Bytes, q.Tables, orNull(q.Outcome), orNull(q.Error))
		}
		return nil
	}), nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
