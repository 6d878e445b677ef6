// Package table reads what a Hudi table records about itself: its properties, timeline and
// schema, and which files make up each file slice. All that differs between table versions is
// decided here.
//
// A [Table] is a location in a store. Its [Timeline] is what had been committed there at one
// moment. A [Snapshot] is the table's state after some of those commits: it has a schema, and
// groups a partition's files into [Slice] values, which package reader turns into rows.
// Timelines and snapshots never change, and they and tables are safe for concurrent use.
//
// A write has two times. Its requested time identifies it. Its checkpoint
// ([Instant.Checkpoint]) orders it among changes: that is its completion time from table
// version 8 on, and its requested time before.
package table

import (
	"context"
	"sync/atomic"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/internal/spill"
	"hudiflight/storage"
)

// A Cache holds footers, parsed commits, index blocks and merged logs.
type Cache = cache.Cache

// NewCache returns a cache of at most limit bytes, which tables can share.
func NewCache(limit int64) *Cache { return cache.New(limit) }

// A MergeSpace is the memory that merges of logs take turns with, and a directory for those
// that do not fit in it.
type MergeSpace = spill.Handle

// NewMergeSpace returns a space of so many bytes of memory, which tables can share. An empty
// tempDir means the system's temporary directory. No file outlives the process.
func NewMergeSpace(memory int64, tempDir string) *MergeSpace {
	return spill.NewHandle(spill.New(tempDir, memory))
}

// Options supply what a table does not record. All are optional.
type Options struct {
	// Cache defaults to 256 MiB for this table alone.
	Cache *Cache
	// Zone is the writer's time zone, in which Hudi formats instant times. When nil, they are
	// taken as UTC.
	Zone *time.Location
	// MergeAs is the mode to use in place of a custom merger: [CommitTime] or [EventTime].
	MergeAs MergeMode
	// OpaquePaths ignores what partition paths imply about the columns stored in files. Set it
	// for a table whose properties name the wrong key generator.
	OpaquePaths bool
	// MaxStaleness is for how long [Table.RecentTimeline] may go on returning a timeline without
	// listing it again. By default it always lists.
	MaxStaleness time.Duration
	// MergeSpace defaults to one of 512 MiB for the whole process.
	MergeSpace *MergeSpace
	// TimelineStore has, at its root, the files of a timeline that is kept outside the table, as
	// Hudi's metaserver keeps one. It may list their sizes as -1.
	TimelineStore storage.Store
	// BootstrapSources are where the source files of a bootstrapped table may be read. By default
	// there is no such place, and reading a file group that needs one fails.
	BootstrapSources *BootstrapSources
}

// A Table is a Hudi table at the root of a store.
type Table struct {
	store   storage.Store
	options Options

	propertiesRead atomic.Pointer[propertiesRead]
	version        atomic.Pointer[timelineVersion]
	recent         atomic.Pointer[recentListing]
	// intact holds the sorted hashes of the active commits' files that have been read whole.
	intact atomic.Pointer[[]uint64]
}

// New returns the table at the root of store, without reading anything.
func New(store storage.Store, options Options) *Table {
	if options.Cache == nil {
		options.Cache = NewCache(256 << 20)
	}
	if options.MergeSpace == nil {
		options.MergeSpace = spill.NewHandle(spill.Default)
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
