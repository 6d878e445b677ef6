package table

import (
	"slices"
	"strings"

	"hudiflight/storage"
)

// A Timeline is a table's properties and active instants, as they were at one moment.
type Timeline struct {
	table      *Table
	config     *Config
	properties configKey
	id         uint64
	// location is that of the timeline's directory.
	location string
	store    storage.Store // as in [timelineListing]

	instants []Instant
	writes   map[string]Instant // keyed by requested time; includes pending writes
	commits  []*Commit          // the completed writes, ordered by checkpoint
	// incomplete holds the commits whose files may still be being written, by checkpoint.
	incomplete []incompleteCommit
	// archivedBefore is the time before which every write counts as committed.
	archivedBefore string

	listings *listingValidity

	latest           lazy[*Snapshot]
	archive          lazy[*archive]
	earliestRetained lazy[string]
}

// parallelReads is enough to hide an object store's latency.
const parallelReads = 16

// newTimeline returns a timeline that has its instants, but no commits and no ID yet.
func (t *Table) newTimeline(listed timelineListing) *Timeline {
	timeline := &Timeline{table: t, config: listed.config, properties: listed.properties, location: t.store.Location(listed.config.timelineDir())}
	if timeline.store = listed.store; listed.store != nil {
		timeline.location = listed.store.Location("")
	}
	timeline.index(parseInstants(listed.entries))
	return timeline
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

// Size returns about how many bytes the timeline keeps in memory, for a caller that caches it.
func (t *Timeline) Size() int64 {
	size := 2 * instantBytes * int64(len(t.instants))
	for _, commit := range t.commits {
		size += commit.bytes
	}
	return size
}
