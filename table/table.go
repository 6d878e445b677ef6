// Package table understands what a Hudi table records about itself: its
// properties, timeline and schema, and which files make up each file slice.
// All that differs between table versions is decided here.
//
// A [Table] is a place. Its [Timeline] is what had been committed there at one
// moment, and a [Snapshot] is one state on that timeline. Timelines and snapshots
// never change, and all three are safe for concurrent use.
package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// The classes of error that flightd's packages return. Test with [errors.Is].
var (
	ErrInvalid     = fault.ErrInvalid     // the request is wrong
	ErrNotFound    = fault.ErrNotFound    // there is no such table
	ErrUnsupported = fault.ErrUnsupported // the table uses a feature that flightd lacks
	ErrCorrupt     = fault.ErrCorrupt     // a file is damaged or missing
	ErrGone        = fault.ErrGone        // a past state can no longer be read
)

// A Cache holds footers, parsed commits, index blocks and merged logs.
type Cache = cache.Cache

// NewCache returns a cache of at most limit bytes, which tables can share.
func NewCache(limit int64) *Cache { return cache.New(limit) }

// Options supply what a table does not record. All are optional.
type Options struct {
	// Cache defaults to 256 MiB for this table alone.
	Cache *Cache
	// Zone is the writer's time zone, in which instants are spelled.
	// When nil, instants are taken as UTC.
	Zone *time.Location
	// MergeAs stands in for a custom merger: [CommitTime] or [EventTime].
	MergeAs MergeMode
	// OpaquePaths takes partition paths to say nothing about the columns that
	// files hold, for a table whose properties name the wrong key generator.
	OpaquePaths bool
}

// A Table is a Hudi table at the root of a store.
type Table struct {
	store   storage.Store
	options Options
	last    atomic.Pointer[sighting]
}

// New returns the table at the root of store, without reading anything.
func New(store storage.Store, options Options) *Table {
	if options.Cache == nil {
		options.Cache = NewCache(256 << 20)
	}
	return &Table{store: store, options: options}
}

// Store returns the store that holds the table.
func (t *Table) Store() storage.Store { return t.store }

// Options returns the table's options, with defaults filled in.
func (t *Table) Options() Options { return t.options }

// Latest returns the table as of the commits that are complete now.
func (t *Table) Latest(ctx context.Context) (*Snapshot, error) {
	timeline, err := t.Timeline(ctx)
	if err != nil {
		return nil, err
	}
	return timeline.Latest(ctx)
}

// FileError names the file, relative to its table, that an error is about.
func FileError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return missingFile{name}
	case errors.Is(err, fault.ErrCorrupt):
		return fmt.Errorf("%s is damaged: %w; restore the file from a backup", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

type missingFile struct{ name string }

func (e missingFile) Unwrap() []error { return []error{fault.ErrCorrupt, fs.ErrNotExist} }

func (e missingFile) Error() string {
	return e.name + " is missing; if the cleaner removed it during the query, run the query again, or else restore the file from a backup"
}
