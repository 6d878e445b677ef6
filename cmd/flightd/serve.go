package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/config"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve PATH...",
		Short: "Serve tables over Arrow Flight SQL",
		Long: `Serve the Hudi tables at each PATH over Arrow Flight SQL, until SIGTERM or Ctrl-C.

A PATH is a table or a directory of tables: local, s3://, gs://, azblob:// or
hdfs://. PATH/trips is served as trips, and PATH/sales/orders as sales.orders.
Tables and commits that appear later are served without a restart.

A PATH may also be a catalog: a Hive metastore at thrift://HOST:PORT, AWS Glue at
glue:// or glue://CATALOG_ID, or Hudi's metaserver at metaserver://HOST:PORT. Its
tables are served as DATABASE.TABLE.

Every flag is also a variable and a key of the --config file: --limits-query-time
is FLIGHTD_LIMITS_QUERY_TIME, and query_time under limits. Flags win over
variables, and variables over the file.

SIGHUP reloads users, roles, views, tables, secrets and certificates. Changed files
of secrets and certificates are also picked up without it.`,
		Example: `  flightd serve ./lake
  flightd serve ./lake --console 127.0.0.1:31338
  flightd serve ./lake --postgres 127.0.0.1:5432
  flightd serve thrift://metastore:9083
  flightd serve s3://lake/warehouse --listen :31337 --config flightd.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			settings, err := config.LoadReloadable(cmd.Flags(), os.Environ())
			if err != nil {
				return err
			}
			if len(paths) == 0 && !namesPaths(settings.Config) {
				return errors.New("give the PATH of a Hudi table, a directory of them or a catalog; see `flightd serve --help`")
			}
			return serve(cmd.Context(), paths, settings, cmd.OutOrStdout(), newLog(cmd.ErrOrStderr(), settings.Log))
		},
	}
	cmd.Flags().SortFlags = false
	config.Declare(cmd.Flags())
	return cmd
}

func namesPaths(settings *config.Config) bool {
	for _, declared := range settings.Tables {
		if declared.Path != "" {
			return true
		}
	}
	return false
}

// serve prints its addresses to out, serves until ctx ends, and then drains.
func serve(ctx context.Context, paths []string, settings *config.Reloadable, out io.Writer, log *slog.Logger) error {
	slog.SetDefault(log) // Libraries and recovered panics log there.
	warnOfIgnored(settings.Config, log)
	s := &server{settings: settings.Config, reloadable: settings, log: log, hangups: make(chan os.Signal, 1)}
	signal.Notify(s.hangups, syscall.SIGHUP)
	defer signal.Stop(s.hangups)
	// The addresses come first, so that a busy port is reported before a slow search for tables.
	defer s.closeListeners()
	if err := s.listen(ctx); err != nil {
		return err
	}
	l, err := openLake(ctx, paths, settings.Config, log)
	if err != nil {
		return err
	}
	tables, catalogs := len(l.catalog.Known()), len(l.catalog.Reachable())
	warnIfEmpty(l, log)
	log.Info("serving", "version", buildVersion(), "pid", os.Getpid(), "tables", tables, "catalogs", catalogs, "memory", config.Size(l.budget.total).String())
	fmt.Fprintf(out, "Flight SQL: %s\n", s.flightURL())
	if s.consoleListener != nil {
		fmt.Fprintf(out, "Console:    %s\n", s.consoleURL())
	}
	if s.postgresListener != nil {
		fmt.Fprintf(out, "PostgreSQL: %s\n", s.postgresURL())
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go l.catalog.Watch(ctx) // Not for the commands that serve themselves, which would list a catalog to read one table.
	return s.run(ctx, l)
}

func warnOfIgnored(settings *config.Config, log *slog.Logger) {
	for _, name := range settings.Ignored {
		log.Warn("this variable is not a setting", "name", name)
	}
}

func warnIfEmpty(l *lake, log *slog.Logger) {
	if !l.catalog.HasMetastores() && !slices.ContainsFunc(l.catalog.Known(), func(t *catalog.Table) bool { return t.View == nil }) {
		log.Warn("found no Hudi table, which is a directory that holds .hoodie; tables will be served as they appear")
	}
}
