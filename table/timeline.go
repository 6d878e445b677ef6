package table

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hudiflight/storage"
)

// A Timeline is a table's properties and active instants, as they were at one moment.
type Timeline struct {
	table  *Table
	config *Config
	id     uint64

	properties []byte
	files      []storage.Entry

	instants []Instant
	writes   map[string]Instant // keyed by requested time; includes pending writes
	commits  []*Commit          // the completed writes, ordered by checkpoint
	// incomplete holds the commits whose files may still be being written, by checkpoint.
	incomplete []incompleteCommit
	// archivedBefore is the time before which every write counts as committed.
	archivedBefore string

	listings listingValidity

	latest           lazy[*Snapshot]
	archive          lazy[*archive]
	earliestRetained lazy[string]
	schemaHistory    lazy[[]*internalType]
}

const (
	// parallelReads is enough to hide an object store's latency.
	parallelReads = 16
	// propertiesTTL is how long an edit of hoodie.properties can go unnoticed while the
	// timeline stays the same. When Hudi itself changes a property that affects reads, it also
	// adds an instant, so that change is noticed at once.
	propertiesTTL = time.Minute
)

var lastTimelineID atomic.Uint64

// A cachedTimeline is the last timeline that a [Table] read.
type cachedTimeline struct {
	*Timeline
	propertiesReadAt time.Time
}

// Timeline reads the table's current timeline. If nothing has changed since the
// last call it returns the same value, at the cost of one listing.
func (t *Table) Timeline(ctx context.Context) (*Timeline, error) {
	// The archiver or a rollback can remove a commit between the listing and the read.
	for retries := 3; ; retries-- {
		timeline, err := t.readTimeline(ctx)
		if retries == 0 || !errors.Is(err, fs.ErrNotExist) {
			return timeline, err
		}
	}
}

func (t *Table) readTimeline(ctx context.Context) (_ *Timeline, err error) {
	last, next := t.cached.Load(), &Timeline{table: t}
	if last != nil {
		if next.files, err = t.listTimeline(ctx, last.config); err != nil {
			return nil, err
		} else if len(last.instants) > 0 && len(last.incomplete) == 0 && slices.Equal(last.files, next.files) &&
			time.Since(last.propertiesReadAt) < propertiesTTL && !last.listings.stale() {
			return last.Timeline, nil
		}
	}
	if next.properties, err = readProperties(ctx, t.store); err != nil {
		return nil, err
	}
	if last != nil && bytes.Equal(next.properties, last.properties) {
		next.config = last.config
	} else if next.config, err = parseConfig(next.properties); err != nil {
		return nil, err
	} else if next.files, err = t.listTimeline(ctx, next.config); err != nil {
		return nil, err
	}
	next.id = lastTimelineID.Add(1)
	next.initListings(last)
	next.index(parseInstants(next.files))
	if err := next.readCommits(ctx); err != nil {
		return nil, err
	}
	return t.reuseOrStore(next), nil
}

func (t *Table) listTimeline(ctx context.Context, config *Config) ([]storage.Entry, error) {
	files, err := t.store.List(ctx, config.timelineDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Object stores keep no empty directory, so a new table may lack this one.
	}
	return files, FileError(config.timelineDir(), err)
}

// reuseOrStore makes next the table's cached timeline and returns it. If the cached one is
// equal, it keeps and returns that instead, so that cache entries keyed by its ID stay useful.
func (t *Table) reuseOrStore(next *Timeline) *Timeline {
	for {
		last, chosen := t.cached.Load(), next
		if last != nil && bytes.Equal(last.properties, next.properties) && slices.Equal(last.files, next.files) &&
			slices.Equal(last.incomplete, next.incomplete) && !last.listings.stale() {
			chosen = last.Timeline
		}
		if t.cached.CompareAndSwap(last, &cachedTimeline{chosen, time.Now()}) {
			return chosen
		}
	}
}

// index stores the instants, and works out where the archived ones end.
func (t *Timeline) index(instants []Instant) {
	t.instants, t.writes = instants, map[string]Instant{}
	var first, firstUnsaved string
	for _, instant := range slices.Backward(instants) {
		if instant.IsWrite() {
			t.writes[instant.Requested], first = instant, instant.Requested
			// The archiver can leave a savepointed write on the timeline and archive later
			// ones, so such a write does not mark where the archive ends.
			if !t.savepointed(instant.Requested) {
				firstUnsaved = instant.Requested
			}
		}
	}
	t.archivedBefore = max(first, firstUnsaved)
}

func (t *Timeline) savepointed(requested string) bool {
	at, _ := slices.BinarySearchFunc(t.instants, requested, func(i Instant, time string) int { return strings.Compare(i.Requested, time) })
	for ; at < len(t.instants) && t.instants[at].Requested == requested; at++ {
		if t.instants[at].Action == "savepoint" && t.instants[at].State == Completed {
			return true
		}
	}
	return false
}

func byCheckpoint(a, b Instant) int { return strings.Compare(a.Checkpoint(), b.Checkpoint()) }

// Table returns the table that the timeline belongs to.
func (t *Timeline) Table() *Table { return t.table }

// Config returns the table's properties.
func (t *Timeline) Config() *Config { return t.config }

// Instants returns the active instants, ordered by requested time. Do not modify them.
func (t *Timeline) Instants() []Instant { return t.instants }

// Commits returns the active, completed writes, ordered by checkpoint. Do not modify them.
func (t *Timeline) Commits() []*Commit { return t.commits }

// Committed reports whether the write requested at the given time is complete. Like Hudi, it
// assumes that every write older than the active timeline is.
func (t *Timeline) Committed(requested string) bool {
	if instant, active := t.writes[requested]; active {
		return instant.State == Completed
	}
	return requested < t.archivedBefore
}
