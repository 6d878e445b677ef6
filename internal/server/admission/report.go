package admission

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

// maxLoggedBytes bounds a query's text and its error in the log.
const maxLoggedBytes = 2000

// PartSQL is logged in place of the SQL of a parallel read's part, until its ticket has been decoded.
const PartSQL = "-- a part of a parallel read"

type metrics struct {
	ended            *prometheus.CounterVec
	seconds, waited  prometheus.Histogram
	rows, bytes      prometheus.Counter
	scans, remaining *prometheus.CounterVec
	pruned           *prometheus.CounterVec
	stoppedForMemory prometheus.Counter
}

func newMetrics(registry prometheus.Registerer, count func(State) int) *metrics {
	add := promauto.With(registry)
	for _, state := range []State{Queued, Running, Stalled, Following} {
		add.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "flightd_queries_active", Help: "Queries that have not ended.", ConstLabels: prometheus.Labels{"state": string(state)},
		}, func() float64 { return float64(count(state)) })
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 4, 11)})
	}
	m := &metrics{
		ended:     counter("flightd_queries_total", "Queries that have ended.", "outcome"),
		seconds:   histogram("flightd_query_seconds", "Time from a query's arrival to its end, except for live feeds."),
		waited:    histogram("flightd_query_queued_seconds", "Time that a query waited for its turn."),
		rows:      counter("flightd_result_rows_total", "Rows of results.").WithLabelValues(),
		bytes:     counter("flightd_result_bytes_total", "Bytes of results, as uncompressed Arrow.").WithLabelValues(),
		scans:     counter("flightd_scans_total", "Scans that listed all of their file slices.", "table"),
		remaining: counter("flightd_slices_scanned_total", "File slices left after pruning.", "table"),
		pruned:    counter("flightd_pruned_total", "Partitions and file slices that a step of pruning ruled out.", "table", "step", "unit"),

		stoppedForMemory: counter("flightd_memory_stops_total", "Queries stopped because the process reached its memory budget.").WithLabelValues(),
	}
	for _, outcome := range []string{"ok", "cancelled", "limited", "rejected", "failed"} {
		m.ended.WithLabelValues(outcome)
	}
	return m
}

// report logs and counts a query that has finished.
func (r *Runner) report(q *query, scans []planner.Scan, err error) {
	whole, outcome, m := q.steps(), outcomeOf(err), r.metrics
	m.ended.WithLabelValues(outcome).Inc()
	m.rows.Add(float64(q.rows.Load()))
	m.bytes.Add(float64(q.bytes.Load()))
	if !q.feed {
		m.seconds.Observe(whole.took.Seconds())
		m.waited.Observe(q.waited.Seconds()) // The waits of earlier steps have been counted.
	}
	_, tables := q.execution.tables()
	for _, scan := range scans {
		m.countPruning(scan)
		tables = withName(tables, scan.Table.String()) // It may have been planned without the runner.
	}

	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.Int64("id", q.id), slog.String("user", q.user.Name), slog.String("outcome", outcome),
		slog.Float64("ms", milliseconds(whole.took)), slog.Float64("queued_ms", milliseconds(whole.waited)),
		slog.Int64("rows", q.rows.Load()), slog.Int64("bytes", q.bytes.Load()), slog.String("sql", shorten(q.sql, maxLoggedBytes)),
		slog.String("address", q.user.Address), slog.String("tables", shorten(strings.Join(tables, ","), maxLoggedBytes)),
	}
	if err != nil {
		attributes = append(attributes, slog.String("error", shorten(q.errorText(), maxLoggedBytes)))
	}
	if outcome == "failed" {
		level = slog.LevelError
	}
	r.log.LogAttrs(context.Background(), level, "query", attributes...)
}

// errorText returns what may be kept of the error of a query that has failed.
func (q *query) errorText() string {
	if outcomeOf(q.outcome) == "rejected" && mayHaveParameters(q.sql) {
		return rejection(q.outcome).Error() + " (the message may quote a parameter)"
	}
	return q.outcome.Error()
}

// reportWait logs and counts a wait before planning. On a busy server, that is where most queries queue.
func (r *Runner) reportWait(q *query) {
	r.metrics.waited.Observe(q.waited.Seconds())
	r.log.Info("a query waited to be planned", "id", q.id, "user", q.user.Name, "queued_ms", milliseconds(q.waited), "sql", shorten(q.sql, maxLoggedBytes))
}

func (m *metrics) countPruning(scan planner.Scan) {
	if len(scan.Steps) == 0 {
		return
	}
	table := scan.Table.String()
	m.scans.WithLabelValues(table).Inc()
	m.remaining.WithLabelValues(table).Add(float64(max(0, scan.Steps[len(scan.Steps)-1].Slices)))
	for i, step := range scan.Steps[1:] {
		before := scan.Steps[i]
		if n := before.Partitions - step.Partitions; n > 0 {
			m.pruned.WithLabelValues(table, step.Name, "partitions").Add(float64(n))
		}
		if n := before.Slices - step.Slices; n > 0 {
			m.pruned.WithLabelValues(table, step.Name, "slices").Add(float64(n))
		}
	}
}

// outcomeOf classifies how a query ended. Only "failed" needs an operator's attention; the rest follow from what the
// client did.
func outcomeOf(err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, fault.ErrLimit):
		return "limited"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded), errors.Is(err, ErrDraining):
		return "cancelled"
	case rejection(err) != nil:
		return "rejected"
	}
	return "failed"
}

// rejection returns the class of an error that the request itself caused, and nil for any other error.
func rejection(err error) error {
	for _, class := range []error{fault.ErrInvalid, fault.ErrNotFound, fault.ErrForbidden, fault.ErrUnsupported, fault.ErrGone, auth.ErrUnauthenticated} {
		if errors.Is(err, class) {
			return class
		}
	}
	return nil
}

// mayHaveParameters only looks for the characters, since it must also work on statements that do not parse. A false
// positive is harmless.
func mayHaveParameters(sql string) bool { return sql == PartSQL || strings.ContainsAny(sql, "?$") }

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// shorten returns valid UTF-8, which a statement that was refused may not be.
func shorten(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
