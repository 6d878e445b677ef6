package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"hudiflight/catalog"
	"hudiflight/internal/server/admission"
	"hudiflight/postgres"
)

// postgresURL is as psql takes it, which finds a Unix socket only if that is called .s.PGSQL.PORT.
func (s *server) postgresURL() string {
	address := s.postgresListener.Addr()
	if address.Network() == "unix" {
		return "unix://" + address.String()
	}
	return "postgresql://" + address.String() + "/" + catalog.Database
}

// startPostgres serves until ctx ends, and then drains for drain_time. It returns the function that waits for that.
func (s *server) startPostgres(ctx context.Context, group *errgroup.Group, l *lake, runner *admission.Runner) (wait func() error) {
	var draining errgroup.Group
	if s.postgresListener == nil {
		return draining.Wait
	}
	settings := s.settings
	served := postgres.NewServer(l.planner, l.catalog, postgres.Options{
		Auth: s.auth, Queries: runner, TLS: s.tlsOf(s.postgresListener), Insecure: settings.Insecure, Dialect: s.dialect(), Log: s.log,
		MaxConnections: settings.Limits.Connections, MaxPrepared: settings.Limits.Prepared, MaxStatementBytes: int(settings.Limits.StatementSize),
		MaxHeldBytes: int(min(l.budget.total/8, postgres.DefaultMaxHeldBytes)),
	})
	group.Go(func() error { return served.Serve(s.postgresListener) })
	draining.Go(func() error {
		<-ctx.Done()
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), settings.DrainTime)
		defer cancel()
		return served.Shutdown(deadline)
	})
	return draining.Wait
}
