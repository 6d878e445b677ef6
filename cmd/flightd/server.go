package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/flight"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/console"
	"hudiflight/planner"
)

// A server is the ports of Flight, the console and PostgreSQL's clients, and what they share.
type server struct {
	settings *config.Config
	log      *slog.Logger
	auth     *auth.Authenticator
	tls      *tls.Config // nil without TLS

	flightListener, consoleListener, postgresListener net.Listener // all but the first may be nil
}

// listen opens the ports. It refuses, or warns of, an address that the security settings leave exposed.
func (s *server) listen(ctx context.Context) (err error) {
	if s.tls, err = loadTLS(s.settings.TLS); err != nil {
		return err
	}
	if s.auth, err = auth.New(ctx, s.settings.AuthOptions(s.log)); err != nil {
		return err
	}
	open := func(setting, address string) (net.Listener, error) {
		listener, err := listen(setting, address, s.auth.Required() || s.settings.Insecure)
		switch {
		case err == nil && s.tlsOf(listener) == nil && s.settings.TLS.ClientCA != "":
			listener.Close()
			return nil, fmt.Errorf("--%s %s: a Unix socket has no TLS, which tls.client_ca needs; listen on HOST:PORT", setting, address)
		case err != nil || isLocal(listener):
		case !s.auth.Required():
			s.log.Warn("anyone who can reach this address can read every table", "address", address)
		case s.tls == nil:
			s.log.Warn("without TLS, credentials and rows cross the network in the clear", "address", address)
		}
		return listener, err
	}
	if s.flightListener, err = open("listen", s.settings.Listen); err == nil && s.settings.Console != "" {
		s.consoleListener, err = open("console", s.settings.Console)
	}
	if err != nil {
		return err
	}
	return s.listenForPostgres(open)
}

// tlsOf returns a listener's TLS settings. They are nil for a Unix socket, since clients have no URL scheme for TLS
// over one.
func (s *server) tlsOf(listener net.Listener) *tls.Config {
	if listener.Addr().Network() == "unix" {
		return nil
	}
	return s.tls
}

func (s *server) closeListeners() {
	for _, listener := range []net.Listener{s.flightListener, s.consoleListener, s.postgresListener} {
		if listener != nil {
			listener.Close()
		}
	}
}

func (s *server) dialect() planner.Dialect {
	dialect, _ := planner.ParseDialect(s.settings.Dialect) // The setting is a dialect, or is empty for the default.
	return dialect
}

func (s *server) flightURL() string  { return s.url(s.flightListener, "grpc", "grpc+tls") }
func (s *server) consoleURL() string { return s.url(s.consoleListener, "http", "https") }

func (s *server) url(listener net.Listener, plain, secure string) string {
	switch address := listener.Addr(); {
	case address.Network() == "unix":
		return plain + "+unix://" + address.String()
	case s.tls != nil:
		return secure + "://" + address.String()
	default:
		return plain + "://" + address.String()
	}
}

// exitTimeout is how long past drain_time the process waits for cancelled work to stop.
const exitTimeout = 3 * time.Second

// run serves a lake until ctx ends or a port fails, and then closes it. If some query cannot be stopped, the lake is
// left open for it until the process exits.
func (s *server) run(ctx context.Context, l *lake) error {
	settings, limits, registry := s.settings, s.settings.Limits, newRegistry(l, s.auth)
	runner := admission.New(admission.Options{Log: s.log, Metrics: registry, MemoryIsFree: l.planner.MemoryIsFree, Limits: admission.Limits{
		Running: limits.Running, Queued: limits.Queued, Stalled: limits.Stalled, Feeds: limits.Feeds, Time: limits.QueryTime,
	}})
	flightServer := flight.NewServer(l.planner, l.catalog, flight.Options{
		Auth: s.auth, Queries: runner, TLS: s.tlsOf(s.flightListener), TicketKey: []byte(settings.Key), TicketLifetime: settings.TicketTime,
		MaxPrepared: limits.Prepared, MaxHeldBytes: int(min(l.budget.total/8, flight.DefaultMaxHeldBytes)), Dialect: s.dialect(),
		Version: buildVersion(), Log: s.log,
	})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return flightServer.Serve(s.flightListener) })
	group.Go(func() error { l.catalog.Warm(ctx); return nil })
	if guard, err := l.guard(); err == nil {
		guarding, stop := context.WithCancel(context.WithoutCancel(ctx)) // Queries go on during the drain.
		defer stop()
		go l.budget.lendToHeap(guarding)
		go guard.Watch(guarding, runner)
	}
	postgresDrained := s.startPostgres(ctx, group, l, runner)
	stopConsole := func(context.Context) error { return nil }
	if s.consoleListener != nil {
		stopConsole = s.startConsole(ctx, group, l, runner, registry)
	}

	<-ctx.Done()
	s.log.Info("draining", "for", settings.DrainTime.String())
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), settings.DrainTime)
	defer cancel()
	stopped := make(chan error, 1)
	go func() {
		// The console goes last, to report health and metrics meanwhile.
		if errors.Join(flightServer.Shutdown(deadline), postgresDrained(), stopConsole(deadline)) != nil {
			s.log.Warn("cancelled the queries that outlasted drain_time")
		}
		runner.Wait()
		stopped <- group.Wait()
	}()
	select {
	case err := <-stopped:
		l.Close()
		return err
	case <-time.After(settings.DrainTime + exitTimeout):
		s.log.Warn("leaving behind the queries and connections that did not stop", "queries", len(runner.List(auth.Anonymous)))
		return nil
	}
}

// startConsole returns the function that drains the console until a deadline.
func (s *server) startConsole(ctx context.Context, group *errgroup.Group, l *lake, runner *admission.Runner, metrics prometheus.Gatherer) func(context.Context) error {
	handler := console.New(console.Options{
		Catalog: l.catalog, Planner: l.planner, Auth: s.auth, Queries: runner, Metrics: metrics, Draining: ctx.Done(), Dialect: s.dialect(),
		Hosts: s.settings.ConsoleHosts, MaxStatementBytes: int64(s.settings.Limits.StatementSize), Version: buildVersion(), FlightURL: s.flightURL(),
	})
	// Closing an HTTP server does not wait for its handlers, which use the planner.
	var busy sync.RWMutex
	web := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !busy.TryRLock() {
				panic(http.ErrAbortHandler)
			}
			defer busy.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		TLSConfig:         s.tlsOf(s.consoleListener).Clone(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	group.Go(func() (err error) {
		if web.TLSConfig != nil {
			err = web.ServeTLS(s.consoleListener, "", "")
		} else {
			err = web.Serve(s.consoleListener)
		}
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return err
	})
	return func(deadline context.Context) error {
		err := errors.Join(web.Shutdown(deadline), web.Close())
		busy.Lock()
		return err
	}
}
