package table

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"
	"weak"

	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
)

// A table does not hold its timeline, whose commits can take many megabytes. Only the callers that
// use a timeline do, and the cache holds the commits that it has room for. The table remembers just
// enough to tell that nothing has changed. A timeline that is then built again gets the ID that it
// had, so whatever is cached under that ID stays useful.

// propertiesTTL is how long an edit of hoodie.properties can go unnoticed while the timeline stays
// the same. When Hudi itself changes a property that affects reads, it also adds an instant, so
// that change is noticed at once.
const propertiesTTL = time.Minute

// A fingerprint identifies a table's properties and the files of its timeline.
type fingerprint struct {
	properties configKey
	files      uint64
}

// A configKey is the hash of the text of hoodie.properties.
type configKey [sha256.Size]byte

// A timelineListing is a table's properties and the files of its timeline, none of them read yet.
type timelineListing struct {
	fingerprint
	config  *Config
	entries []storage.Entry
	store   storage.Store // [Options.TimelineStore] if the entries are from there, or else nil
}

// A propertiesRead records when a table's properties were last read, and what was found.
type propertiesRead struct {
	fingerprint
	at time.Time
}

// A timelineVersion is what a table remembers of its last timeline.
type timelineVersion struct {
	fingerprint
	id         uint64
	incomplete []incompleteCommit
	listings   *listingValidity
	timeline   weak.Pointer[Timeline]
}

// isSettled reports whether the version stays current as long as its fingerprint does.
func (v *timelineVersion) isSettled() bool {
	return v != nil && len(v.incomplete) == 0 && !v.listings.stale()
}

// isCurrent reports whether reading the listed timeline would give this version again.
func (v *timelineVersion) isCurrent(listed timelineListing) bool {
	return v.isSettled() && v.fingerprint == listed.fingerprint
}

var lastTimelineID atomic.Uint64

// Timeline reads the table's current timeline. If nothing has changed since the last call, and the
// timeline is still in use or its commits are cached, that costs one listing. A timeline that is
// still in use is then returned again.
func (t *Table) Timeline(ctx context.Context) (*Timeline, error) {
	return withListing(ctx, t, func(listed timelineListing) (*Timeline, error) { return t.readTimeline(ctx, listed) })
}

// TimelineAnd is [Table.Timeline], and also calls next once the timeline has been listed, while its
// commits are being read. It calls next again if it has to list again.
func (t *Table) TimelineAnd(ctx context.Context, next func() error) (*Timeline, error) {
	return withListing(ctx, t, func(listed timelineListing) (timeline *Timeline, err error) {
		err = parallel.Do(next, func() (err error) {
			timeline, err = t.readTimeline(ctx, listed)
			return err
		})
		return timeline, err
	})
}

// withListing lists a table's timeline and calls read. It starts again if read misses a file, since
// the archiver or a rollback can remove a commit between the two.
func withListing[T any](ctx context.Context, t *Table, read func(timelineListing) (T, error)) (result T, _ error) {
	for retries := 3; ; retries-- {
		began := time.Now()
		listed, err := t.listChecked(ctx)
		if err == nil {
			t.rememberListing(listed, began)
			result, err = read(listed)
		}
		if retries == 0 || !errors.Is(err, fs.ErrNotExist) {
			return result, err
		}
	}
}

// list lists the timeline, and reads the properties again if they may have changed.
func (t *Table) list(ctx context.Context) (listed timelineListing, err error) {
	if last := t.propertiesRead.Load(); last != nil {
		if config, cached := cache.Get[*Config](t.options.Cache, last.properties); cached {
			if listed, err = t.listEither(ctx, last.properties, config); err != nil {
				return listed, err
			}
			version := t.version.Load()
			if listed.fingerprint == last.fingerprint && time.Since(last.at) < propertiesTTL &&
				(version == nil || version.isSettled()) && listed.hasInstants() {
				return listed, nil
			}
		}
	}
	var text []byte
	var guessed map[string][]storage.Entry
	if listed.config == nil && storage.IsRemote(t.store) && t.options.TimelineStore == nil {
		text, guessed, err = readPropertiesAndGuess(ctx, t.store)
	} else {
		text, err = readProperties(ctx, t.store)
	}
	if err != nil {
		return listed, err
	}
	if key := configKey(sha256.Sum256(text)); key != listed.properties {
		config, err := cache.Load(ctx, t.options.Cache, key, func() (*Config, int64, error) {
			config, err := parseConfig(text)
			return config, 3 * int64(len(text)), err
		})
		if err != nil {
			return listed, err
		} else if entries := guessed[config.timelineDir()]; entries != nil {
			listed = newTimelineListing(key, config, entries)
		} else if listed, err = t.listEither(ctx, key, config); err != nil {
			return listed, err
		}
	}
	t.propertiesRead.Store(&propertiesRead{listed.fingerprint, time.Now()})
	return listed, nil
}

func (t *Table) listWith(ctx context.Context, properties configKey, config *Config) (timelineListing, error) {
	entries, err := t.store.List(ctx, config.timelineDir())
	// Object stores keep no empty directory, so a new table may lack this one.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return timelineListing{}, FileError(config.timelineDir(), err)
	}
	return newTimelineListing(properties, config, entries), nil
}

func newTimelineListing(properties configKey, config *Config, entries []storage.Entry) timelineListing {
	return timelineListing{fingerprint: fingerprint{properties, hashOfAll(entries)}, config: config, entries: entries}
}

var entrySeed = maphash.MakeSeed()

func hashOf(entry storage.Entry) uint64 {
	entry.Modified = entry.Modified.UTC()
	return maphash.Comparable(entrySeed, entry)
}

func hashOfAll(entries []storage.Entry) (sum uint64) {
	for _, entry := range entries {
		sum += hashOf(entry)
	}
	return sum
}

func (t *Table) readTimeline(ctx context.Context, listed timelineListing) (*Timeline, error) {
	var inUse *Timeline
	last := t.version.Load()
	if last != nil {
		inUse = last.timeline.Value()
	}
	if inUse != nil && last.isCurrent(listed) {
		inUse.cacheCommits()
		return inUse, nil
	}
	next := t.newTimeline(listed)
	err := next.readCommits(func(instant Instant) (*Commit, error) {
		if inUse != nil && inUse.location == next.location {
			if commit := inUse.heldCommit(instant); commit != nil {
				return commit, nil
			}
		}
		return next.Commit(ctx, instant)
	})
	if err != nil {
		return nil, err
	}
	next.cacheCommits()
	next.markIntact()
	return t.identify(next, listed.fingerprint), nil
}

// identify gives a timeline that was just read its ID, and makes it the table's last one. If the
// last one is equal and still in use, it returns that instead.
func (t *Table) identify(next *Timeline, listed fingerprint) *Timeline {
	for {
		last := t.version.Load()
		if last == nil || last.fingerprint != listed || !slices.Equal(last.incomplete, next.incomplete) || last.listings.stale() {
			next.id = lastTimelineID.Add(1)
			next.listings = listingValidityOf(next.id, listed, last)
		} else if inUse := last.timeline.Value(); inUse != nil {
			return inUse
		} else {
			next.id, next.listings = last.id, last.listings
		}
		if t.version.CompareAndSwap(last, &timelineVersion{listed, next.id, next.incomplete, next.listings, weak.Make(next)}) {
			return next
		}
	}
}
