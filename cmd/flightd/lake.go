package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hudiflight/catalog"
	"hudiflight/catalog/glue"
	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/planner"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/storage/bucket"
	"hudiflight/table"
)

// loadConfig reads the settings of a command whose flags came from [config.Declare].
func loadConfig(cmd *cobra.Command) (*config.Config, error) {
	return config.Load(cmd.Flags(), os.Environ())
}

func newLog(to io.Writer, settings config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.Level}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// A lake is a catalog of tables and the planner of queries on them.
type lake struct {
	catalog *catalog.Catalog
	planner *planner.Planner
	cache   *table.Cache
	merges  *table.MergeSpace
	hot     *reader.HotColumns // nil if the budget has no share for them
	budget  budget
	stores  *bucket.Opener
	roots   []storage.Store // the PATHs that are directories
	traffic *traffic
	closers []io.Closer
	glue    []*glue.Catalog
}

// openLake finds the tables at the paths and in the settings, and applies the
// settings' memory budget to the process. The caller closes the lake.
func openLake(ctx context.Context, paths []string, settings *config.Config, log *slog.Logger) (*lake, error) {
	l := &lake{budget: newBudget(settings.Memory), traffic: newTraffic()}
	stores := settings.Stores()
	stores.Observe = l.traffic.observe
	l.stores = bucket.NewOpener(stores)
	l.budget.enforce()
	l.cache, l.merges = table.NewCache(l.budget.cache), table.NewMergeSpace(l.budget.merges, string(settings.TempDir))
	if l.budget.hot > 0 {
		l.hot = reader.NewHotColumns(l.budget.hot)
	}
	options := catalog.Options{Open: l.openStore, Databases: settings.Databases, Cache: l.cache, MergeSpace: l.merges, Log: log}
	for _, path := range paths {
		if err := l.addPath(ctx, &options, path, settings); err != nil {
			return nil, err
		}
	}
	l.roots = options.Roots
	err := l.declare(ctx, &options, settings)
	if err != nil {
		return nil, err
	}
	if l.catalog, err = catalog.New(ctx, options); err != nil {
		return nil, err
	}
	disabled, err := planner.ParseShortcuts(settings.DisabledShortcuts...)
	if err != nil {
		return nil, err
	}
	l.planner, err = planner.New(l.catalog, planner.Options{
		Memory:            l.budget.engine,
		ScanMemory:        l.budget.scans,
		HotColumns:        l.hot,
		TempDir:           string(settings.TempDir),
		MaxStatementBytes: int(settings.Limits.StatementSize),
		MaxNesting:        settings.Limits.Nesting,
		DisabledShortcuts: disabled,
		Log:               log,
	})
	return l, err
}

// declare adds the settings' tables, views and bootstrap sources to the options.
func (l *lake) declare(ctx context.Context, options *catalog.Options, settings *config.Config) (err error) {
	options.Tables, options.Views = map[catalog.Name]catalog.Settings{}, settings.DeclaredViews()
	for name, declared := range settings.Tables {
		if options.Tables[catalog.ParseName(name)], err = l.tableSettings(ctx, declared); err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
	}
	options.BootstrapSources, err = l.bootstrapSources(ctx, *options, settings.BootstrapSources)
	return err
}

// try checks new settings on a lake of their own, which has no PATH and reads nothing.
func (l *lake) try(ctx context.Context, settings *config.Config) (err error) {
	trial, options := &lake{stores: bucket.NewOpener(settings.Stores())}, catalog.Options{Log: slog.New(slog.DiscardHandler)}
	if err = trial.declare(ctx, &options, settings); err == nil {
		_, err = catalog.New(ctx, options)
	}
	if err == nil && len(l.glue) > 0 {
		_, err = openGlue(ctx, l.glue[0].Location(), settings)
	}
	return err
}

// reconfigure serves the tables and views of settings that have been tried, and gives Glue their keys.
// within is as for [catalog.Catalog.ReconfigureWithin].
func (l *lake) reconfigure(ctx context.Context, settings *config.Config, within func(swap func())) error {
	for _, metastore := range l.glue {
		if err := metastore.Renew(ctx, settings.GlueOptions()); err != nil {
			return err
		}
	}
	options := catalog.Options{Roots: l.roots}
	if err := l.declare(ctx, &options, settings); err != nil {
		return err
	}
	return l.catalog.ReconfigureWithin(ctx, options, within)
}

// addPath adds a PATH to the options: as a metastore if it has the scheme of one, and otherwise as a directory.
func (l *lake) addPath(ctx context.Context, options *catalog.Options, path string, settings *config.Config) error {
	scheme, _, isURL := strings.Cut(path, "://")
	open := metastores[strings.ToLower(scheme)]
	if open == nil || !isURL {
		root, err := l.openStore(ctx, path)
		options.Roots = append(options.Roots, root)
		return err
	}
	metastore, err := open(ctx, path, settings)
	if err != nil {
		return err
	} else if closer, ok := metastore.(io.Closer); ok {
		l.closers = append(l.closers, closer)
	} else if renewable, ok := metastore.(*glue.Catalog); ok {
		l.glue = append(l.glue, renewable)
	}
	options.Metastores = append(options.Metastores, metastore)
	return nil
}

// Close frees the planner and the connections to metastores. Call it only after all queries have ended.
func (l *lake) Close() {
	l.planner.Close()
	for _, closer := range l.closers {
		closer.Close()
	}
}

func (l *lake) tableSettings(ctx context.Context, declared config.Table) (settings catalog.Settings, err error) {
	settings = catalog.Settings{
		Table: table.Options{Zone: declared.Timezone.Location, MergeAs: declared.MergeAs, MaxStaleness: declared.MaxStaleness},
		Index: fileindex.Options{Buckets: fileindex.Buckets(declared.Buckets), Disabled: declared.DisabledIndexes},
		Eager: declared.Listing == "eager",
	}
	if declared.Path != "" {
		settings.Store, err = l.openStore(ctx, string(declared.Path))
	}
	return settings, err
}

func (l *lake) openStore(ctx context.Context, location string) (storage.Store, error) {
	if strings.TrimSpace(location) == "" {
		return nil, errors.New("a PATH is empty; give the path of a Hudi table or of a directory of them")
	}
	if info, err := os.Stat(location); err == nil && !info.IsDir() {
		return nil, fault.Invalid("%s is a file; give the directory of a Hudi table (it holds .hoodie), or a directory of tables", location)
	}
	return l.stores.Open(ctx, location)
}
