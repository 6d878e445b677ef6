package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"

	"github.com/spf13/cobra"

	"hudiflight/cmd/flightd/internal/config"
)

// statusFlawed is the exit status for settings with which a server would start, but not work as they say.
const statusFlawed = 2

// An exitError has an exit status other than 1.
type exitError struct {
	error
	status int
}

func checkConfigCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check-config [PATH...]",
		Short: "Check the settings of serve, without serving",
		Long: `Check all that "flightd serve" would with the same PATHs, flags and variables,
without opening a port: the settings, secrets and certificates, and whether the
views, policies and patterns fit the tables. Without a PATH, the tables are unknown.

The exit status is 1 if the server would not start, and 2 if it would start with
an error, such as a broken view. With --strict it is 2 for a warning too.`,
		Example: `  flightd check-config s3://lake/warehouse --config flightd.yaml && systemctl reload flightd`,
	}
	cmd.Flags().SortFlags = false
	strict := cmd.Flags().Bool("strict", false, "fail on a warning too, such as a pattern that matches no table")
	config.Declare(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		settings, err := loadConfig(cmd)
		if err != nil {
			return err
		}
		var found findings
		checked, err := checkConfig(cmd.Context(), paths, settings, found.log(cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		errors, warnings := found.errors.Load(), found.warnings.Load()
		if errors > 0 || *strict && warnings > 0 {
			return exitError{fmt.Errorf("the server would start, but with errors: %d, warnings: %d", errors, warnings), statusFlawed}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The server would start (warnings: %d). %s\n", warnings, checked)
		return nil
	}
	return cmd
}

// checkConfig takes the steps of a start, but for listening. It returns a sentence on how far the tables were checked.
func checkConfig(ctx context.Context, paths []string, settings *config.Config, log *slog.Logger) (string, error) {
	warnOfIgnored(settings, log)
	s := &server{settings: settings, log: log}
	if err := s.secure(ctx); err != nil {
		return "", err
	}
	for _, port := range s.ports() {
		if _, err := s.vet(port.setting, port.address); err != nil {
			return "", err
		}
	}
	settings.Store.CacheDir = "" // It may be a running server's.
	if len(paths) == 0 && !namesPaths(settings) {
		return "Give its PATHs to check the views, policies and patterns against the tables too.", new(lake).try(ctx, settings)
	}
	l, err := openLake(ctx, paths, settings, log)
	if err != nil {
		return "", err
	}
	defer l.Close()
	warnIfEmpty(l, log)
	s.review(ctx, l)
	l.catalog.Warm(ctx)
	return "The views, policies and patterns were checked against the tables.", ctx.Err()
}

// findings counts what a check has logged.
type findings struct{ errors, warnings atomic.Int64 }

// log returns a log of warnings and errors, without their times.
func (f *findings) log(to io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		switch level, isLevel := attr.Value.Any().(slog.Level); {
		case attr.Key == slog.TimeKey:
			return slog.Attr{}
		case isLevel && level >= slog.LevelError:
			f.errors.Add(1)
		case isLevel:
			f.warnings.Add(1)
		}
		return attr
	}}))
}
