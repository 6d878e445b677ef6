// Package hudi reads Apache Hudi tables as Arrow batches, without cgo or a JVM.
//
// [Open] returns the [Table] at a path or URL, and [OpenLake] a [Lake] of tables by name.
// [Table.Scan] reads a table's rows, [Table.Changes] its inserts, updates and deletes,
// and [Table.Follow] those changes as they are committed.
//
// This package joins [hudiflight/table], [hudiflight/fileindex], [hudiflight/reader] and
// [hudiflight/cdc]. Use those directly for more control, and [hudiflight/planner] for SQL.
package hudi

import (
	"context"
	"os"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/storage/bucket"
	"hudiflight/table"
)

// The classes of error, for [errors.Is]. An error of no class is a failure of the
// store or the end of a context, and wraps its cause. Errors about a table name it.
var (
	ErrInvalid     = table.ErrInvalid     // the request is wrong, as with an unknown column
	ErrNotFound    = table.ErrNotFound    // there is no such table
	ErrUnsupported = table.ErrUnsupported // the table uses a feature that this module lacks
	ErrCorrupt     = table.ErrCorrupt     // a file is damaged or missing
	ErrGone        = table.ErrGone        // a past state was cleaned or rolled back
)

// Options say how to open a table. All are optional.
type Options struct {
	// Storage has endpoints and credentials. By default they come from each cloud's usual environment.
	Storage bucket.Options
	// Table and Index supply what a table does not record, such as its writer's time zone and buckets.
	Table table.Options
	Index fileindex.Options
	// Mergers stand in for custom payload classes and record mergers, by class name or strategy ID.
	Mergers map[string]reader.Merger
}

// A Table is a Hudi table. Each read sees the commits that are complete when it begins.
//
// A Table caches what it has read, so keep it for the next read. It is safe
// for concurrent use, and holds nothing that needs closing.
type Table struct {
	named   *catalog.Table
	mergers map[string]reader.Merger
	feed    atomic.Pointer[cdc.Feed] // nil until the table is first followed
}

func newTable(named *catalog.Table, mergers map[string]reader.Merger) *Table {
	return &Table{named: named, mergers: mergers}
}

// Open returns the table at a local path, or at a URL that [bucket.Open] takes, such as
// s3://lake/trips. It reads the table's properties and timeline, and fails if it cannot.
func Open(ctx context.Context, location string, options Options) (*Table, error) {
	store, err := openStore(ctx, location, options.Storage)
	if err != nil {
		return nil, err
	}
	return OpenStore(ctx, store, options)
}

// OpenStore is [Open] for the table at the root of any store. It ignores options.Storage.
func OpenStore(ctx context.Context, store storage.Store, options Options) (*Table, error) {
	name := catalog.Name{Schema: catalog.DefaultSchema, Table: store.Location("")}
	tables, err := catalog.New(ctx, catalog.Options{
		Tables:     map[catalog.Name]catalog.Settings{name: {Store: store, Table: options.Table, Index: options.Index}},
		Cache:      options.Table.Cache,
		MergeSpace: options.Table.MergeSpace,
		Log:        options.Index.Log,
	})
	if err != nil {
		return nil, err
	}
	named := tables.LookUp(name)
	if _, err := named.Timeline(ctx); err != nil {
		return nil, err
	}
	return newTable(named, options.Mergers), nil
}

func openStore(ctx context.Context, location string, options bucket.Options) (storage.Store, error) {
	if info, err := os.Stat(location); err == nil && !info.IsDir() {
		return nil, fault.Invalid("%s is a file; give a directory, such as the one that holds .hoodie", location)
	}
	return bucket.Open(ctx, location, options)
}

// Name returns the table's name in its lake, or its location if it was opened alone.
func (t *Table) Name() string { return t.named.Name.String() }

// Location returns the table's absolute path or URL.
func (t *Table) Location() string { return t.named.Location() }

// Schema returns the columns that the table has now, Hudi's meta columns included.
func (t *Table) Schema(ctx context.Context) (*arrow.Schema, error) {
	snapshot, err := t.named.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot.Schema(), nil
}
