package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/flight"
	"hudiflight/internal/fault"
)

// pollInterval is how often the files of secrets and certificates are compared with what was read of them.
const pollInterval = time.Second

// A reloader puts new settings into effect on a running server.
type reloader struct {
	*server
	lake   *lake
	flight *flight.Server
	// current are the last settings that were good.
	current *config.Reloadable
	// badSettings is set if the last SIGHUP failed, and badFiles while the files are as they were when they failed.
	badSettings bool
	badFiles    *config.Fingerprint
	lastPolled  config.Fingerprint

	attempts  *prometheus.CounterVec
	succeeded prometheus.Gauge
}

func (s *server) newReloader(l *lake, flightServer *flight.Server, registry prometheus.Registerer) *reloader {
	metrics := promauto.With(registry)
	r := &reloader{
		server: s, lake: l, flight: flightServer, current: s.reloadable,
		attempts:  metrics.NewCounterVec(prometheus.CounterOpts{Name: "flightd_reloads_total", Help: "Reloads of the settings."}, []string{"outcome"}),
		succeeded: metrics.NewGauge(prometheus.GaugeOpts{Name: "flightd_last_reload_successful", Help: "Whether the last SIGHUP and the last change of files took effect."}),
	}
	r.attempts.WithLabelValues("ok")
	r.attempts.WithLabelValues("failed")
	r.succeeded.Set(1)
	if s.tls != nil {
		metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flightd_certificate_expiry_timestamp_seconds", Help: "When the server's certificate expires."},
			func() float64 { return float64(s.certificates.Load().own.Leaf.NotAfter.Unix()) })
	}
	return r
}

// watch reloads all settings at each SIGHUP, and the secrets and certificates when their files change, until ctx ends.
func (r *reloader) watch(ctx context.Context) {
	stopReview := inBackground(ctx, func(ctx context.Context) { r.review(ctx, r.lake) })
	defer func() { stopReview() }()
	for polls := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-polls:
			r.poll(ctx)
		case <-r.hangups:
			if r.badSettings = !r.reload(ctx, "SIGHUP", r.current.Reload); !r.badSettings {
				r.badFiles = nil
				stopReview()
				stopReview = inBackground(ctx, func(ctx context.Context) {
					r.review(ctx, r.lake)
					r.lake.catalog.Warm(ctx)
				})
			}
		}
		if r.badSettings || r.badFiles != nil {
			r.succeeded.Set(0)
		} else {
			r.succeeded.Set(1)
		}
	}
}

// poll reloads changed files once they have held still since the last poll: one may be half written, or a certificate ahead of its key.
func (r *reloader) poll(ctx context.Context) {
	read, now := r.current.Fingerprints()
	switch {
	case now == read:
		r.badFiles = nil
	case now != r.lastPolled, r.badFiles != nil && now == *r.badFiles:
	case r.reload(ctx, "changed files", r.current.ReloadSecrets):
		r.badFiles = nil
	default:
		r.badFiles = &now
	}
	r.lastPolled = now
}

// inBackground starts some work, and returns the function that cancels it and waits for it.
func inBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() { cancel(); running.Wait() }
}

// reload logs and counts an attempt, and reports whether it succeeded.
func (r *reloader) reload(ctx context.Context, cause string, read func() (*config.Reloadable, error)) bool {
	if err := r.apply(ctx, read); err != nil {
		r.attempts.WithLabelValues("failed").Inc()
		r.log.Error("cannot reload, so the old settings stay", "cause", cause, "error", err)
		return false
	}
	r.attempts.WithLabelValues("ok").Inc()
	r.log.Info("reloaded the settings", "cause", cause)
	return true
}

// apply checks all of the new settings before it puts any into effect.
func (r *reloader) apply(ctx context.Context, read func() (*config.Reloadable, error)) (err error) {
	defer fault.Recover(&err)
	next, err := read()
	if err != nil {
		return err
	}
	fixed := next.KeepFixed(r.current.Config)
	certificates, err := loadCertificates(next.TLS)
	if err != nil {
		return err
	} else if certificates != nil && expired(certificates) && !expired(r.certificates.Load()) {
		return fmt.Errorf("tls.cert: it expired at %s", certificates.own.Leaf.NotAfter.Format(time.RFC3339))
	}
	applyRights, err := r.auth.Prepare(authOptions(next.Config, certificates, r.log))
	if err != nil {
		return err
	}
	if err := r.lake.try(ctx, next.Config); err != nil {
		return err
	} else if err := r.lake.stores.Renew(next.Stores()); err != nil { // It is the last check, and the first change.
		return err
	}
	err = r.lake.reconfigure(ctx, next.Config, func(swapTables func()) {
		// Otherwise a view could be read for a moment without the denial that comes or goes with it.
		r.auth.Pause(func() {
			swapTables()
			applyRights()
			r.certificates.Store(certificates)
			if next.Key != r.current.Key {
				r.flight.SetTicketKey([]byte(next.Key))
			}
		})
	})
	if err != nil {
		return err
	}
	r.current = next
	if len(fixed) > 0 {
		r.log.Warn("these settings keep their old values until a restart", "settings", strings.Join(fixed, ", "))
	}
	return nil
}

func expired(c *certificates) bool { return time.Now().After(c.own.Leaf.NotAfter) }
