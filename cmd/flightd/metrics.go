package main

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
	"hudiflight/storage/bucket"
)

// newRegistry returns the metrics of the process, a lake and its users, which may be nil.
func newRegistry(l *lake, users *auth.Authenticator) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		l.traffic.requests, l.traffic.bytes, l.traffic.seconds, freshnessCollector{l.catalog})
	gauge := func(name, help string, value func() int64) {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	counter := func(name, help string, value func() int64) {
		promauto.With(registry).NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("flightd_memory_budget_bytes", "The memory budget.", func() int64 { return l.budget.total })
	gauge("flightd_merge_temp_bytes", "What merges and changes have in temp_dir.", l.merges.DiskBytes)
	gauge("flightd_cache_limit_bytes", "The cache's share of the budget.", func() int64 { return l.budget.cache })
	gauge("flightd_cache_bytes", "What the cache holds.", func() int64 { return l.cache.Stats().Bytes })
	counter("flightd_cache_hits_total", "Look-ups that the cache answered.", func() int64 { return l.cache.Stats().Hits })
	counter("flightd_cache_misses_total", "Look-ups that it did not.", func() int64 { return l.cache.Stats().Misses })
	counter("flightd_cache_evictions_total", "Entries dropped to make room.", func() int64 { return l.cache.Stats().Evictions })
	gauge("flightd_hot_columns_limit_bytes", "The hot columns' share of the budget.", func() int64 { return l.budget.hot })
	if l.hot != nil {
		gauge("flightd_hot_columns_bytes", "What the hot columns take.", func() int64 { return l.hot.Stats().Bytes })
		counter("flightd_hot_columns_loads_total", "Blocks of columns that became hot.", func() int64 { return l.hot.Stats().Loads })
		counter("flightd_hot_columns_evictions_total", "Blocks dropped to make room.", func() int64 { return l.hot.Stats().Evictions })
	}
	for location := range l.catalog.Reachable() {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{
			Name: "flightd_catalog_up", Help: "Whether the catalog answered when it was last asked.", ConstLabels: prometheus.Labels{"catalog": location},
		}, func() float64 {
			if l.catalog.Reachable()[location] {
				return 1
			}
			return 0
		})
	}
	if users != nil {
		counter("flightd_credentials_refused_total", "Calls whose credentials were refused.", users.Refused)
	}
	return registry
}

// traffic counts the requests to object stores.
type traffic struct {
	requests, bytes *prometheus.CounterVec
	seconds         *prometheus.HistogramVec
}

func newTraffic() *traffic {
	return &traffic{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flightd_store_requests_total", Help: "Requests to object stores and their disk cache.",
		}, []string{"service", "operation", "outcome"}),
		bytes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flightd_store_bytes_total", Help: "Bytes read by those requests.",
		}, []string{"service"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "flightd_store_request_seconds", Help: "The time that those requests took.",
		}, []string{"service", "operation"}),
	}
}

func (t *traffic) observe(request bucket.Request) {
	outcome := "failed"
	switch {
	case request.Err == nil:
		outcome = "ok"
	case errors.Is(request.Err, fs.ErrNotExist):
		outcome = "missing"
	case errors.Is(request.Err, context.Canceled):
		outcome = "cancelled"
	}
	t.requests.WithLabelValues(request.Service, request.Operation, outcome).Inc()
	t.bytes.WithLabelValues(request.Service).Add(float64(request.Bytes))
	t.seconds.WithLabelValues(request.Service, request.Operation).Observe(request.Duration.Seconds())
}

const (
	// freshnessTimeout is half of the time that Prometheus gives a scrape by default.
	freshnessTimeout  = 5 * time.Second
	parallelTimelines = 32
)

var (
	tableUp = prometheus.NewDesc("flightd_table_up",
		"Whether the table's timeline could be read during this scrape.", []string{"table"}, nil)
	tableLastCommit = prometheus.NewDesc("flightd_table_last_commit_timestamp_seconds",
		"When the table's newest completed write was made.", []string{"table"}, nil)
)

// A freshnessCollector lists every table's timeline at each scrape, since a table that has gone stale may be one that
// nobody queries.
type freshnessCollector struct{ catalog *catalog.Catalog }

func (freshnessCollector) Describe(to chan<- *prometheus.Desc) { to <- tableUp; to <- tableLastCommit }

func (f freshnessCollector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), freshnessTimeout)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(parallelTimelines)
	for _, t := range f.catalog.Monitored() {
		group.Go(func() error {
			name, up := t.Name.String(), 1.0
			if moment, err := lastCommit(ctx, t); err != nil {
				up = 0
			} else if !moment.IsZero() {
				to <- prometheus.MustNewConstMetric(tableLastCommit, prometheus.GaugeValue, float64(moment.Unix()), name)
			}
			to <- prometheus.MustNewConstMetric(tableUp, prometheus.GaugeValue, up, name)
			return nil
		})
	}
	_ = group.Wait() // Failures have become metrics.
}

func lastCommit(ctx context.Context, t *catalog.Table) (moment time.Time, err error) {
	defer fault.Recover(&err)
	return t.LastWrite(ctx)
}
