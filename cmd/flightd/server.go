package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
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
	// settings are those of the start.
	settings *config.Config
	log      *slog.Logger
	auth     *auth.Authenticator
	tls      *tls.Config // nil without TLS
	// certificates are the latest, which tls follows.
	certificates atomic.Pointer[certificates]
	// reloadable is settings, and hangups ask for them to be read again. Both are nil if the server never reloads.
	reloadable *config.Reloadable
	hangups    chan os.Signal

	flightListener, consoleListener, postgresListener net.Listener // all but the first may be nil
}

// secure loads the certificates and the accounts.
func (s *server) secure(ctx context.Context) error {
	certificates, err := loadCertificates(s.settings.TLS)
	if err != nil {
		return err
	} else if certificates != nil {
		s.certificates.Store(certificates)
		s.tls = followingTLS(&s.certificates)
		if expired(certificates) {
			s.log.Warn("the certificate in tls.cert has expired", "at", certificates.own.Leaf.NotAfter)
		}
	}
	s.auth, err = auth.New(ctx, authOptions(s.settings, certificates, s.log))
	return err
}

// authOptions takes nil certificates if TLS is off.
func authOptions(settings *config.Config, certificates *certificates, log *slog.Logger) auth.Options {
	options := settings.AuthOptions(log)
	if certificates != nil {
		options.Authorities = certificates.authorities
	}
	return options
}

// A port is an address of the settings, and where its listener goes.
type port struct {
	setting, address string
	listener         *net.Listener
}

// ports returns those that are turned on.
func (s *server) ports() []port {
	ports := []port{{"listen", s.settings.Listen, &s.flightListener}}
	if s.settings.Console != "" {
		ports = append(ports, port{"console", s.settings.Console, &s.consoleListener})
	}
	if s.settings.Postgres != "" {
		ports = append(ports, port{"postgres", s.settings.Postgres, &s.postgresListener})
	}
	return ports
}

// listen opens the ports.
func (s *server) listen(ctx context.Context) (err error) {
	if err := s.secure(ctx); err != nil {
		return err
	}
	for _, port := range s.ports() {
		if *port.listener, err = s.open(port.setting, port.address); err != nil {
			return err
		}
	}
	return nil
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
		MaxUploadBytes: l.budget.uploads, Version: buildVersion(), Log: s.log,
	})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return flightServer.Serve(s.flightListener) })
	group.Go(func() error { l.catalog.Warm(ctx); return nil })
	if s.hangups != nil {
		reloader := s.newReloader(l, flightServer, registry)
		group.Go(func() error { reloader.watch(ctx); return nil })
	}
	if guard, err := l.guard(flightServer.UploadBytes); err == nil {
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
