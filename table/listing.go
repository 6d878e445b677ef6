package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/storage"
)

// A timeline whose directories were listed is read anew after as long again as it had
// gone unchanged, within these bounds, so that a table that is slow to list is seldom listed.
const shortestListingLife, longestListingLife = time.Minute, time.Hour

// listings tells for how long the directory listings that were taken under a timeline hold.
//
// Writers add no committed file without changing the timeline, but a copy or a restore
// does. Once listings are stale, the next timeline has a new ID though its instants are
// the same, and so all that was cached under the old one is left behind.
type listings struct {
	taken, incomplete atomic.Bool
	unchangedSince    time.Time
	expires           time.Time
	// generation stays the same from one timeline to the next, until listings are stale.
	generation uint64
}

func (l *listings) stale() bool {
	return l.incomplete.Load() || l.taken.Load() && time.Now().After(l.expires)
}

// startListings prepares a timeline that is to follow last, which may be nil.
func (t *Timeline) startListings(last *sighting) {
	l, now := &t.listings, time.Now()
	l.unchangedSince, l.generation = now, t.id
	if last != nil && !last.listings.stale() {
		l.generation = last.listings.generation
	} else if last != nil && !last.listings.incomplete.Load() && slices.Equal(last.files, t.files) {
		l.unchangedSince = last.listings.unchangedSince
	}
	l.expires = now.Add(min(max(now.Sub(l.unchangedSince), shortestListingLife), longestListingLife))
}

// List returns the entries of a directory of the table, and none if it does not exist.
// What is made of them may be cached under the snapshot's ID: if they lack something
// that an active commit wrote, or grow old, the table's next snapshot has another ID.
func (s *Snapshot) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	entries, err := s.Table().store.List(ctx, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, FileError(dir, err)
	}
	s.timeline.listings.taken.Store(true)
	written, err := cache.Load(ctx, s.Table().options.Cache, writtenKey{s.id}, func() ([]string, int64, error) {
		written := s.WrittenPartitions()
		return written, 64 * int64(len(written)), nil
	})
	if err != nil {
		return nil, err
	} else if s.lacksFile(ctx, dir, entries, written) || s.lacksPartition(ctx, dir, entries, written) {
		s.timeline.listings.incomplete.Store(true)
	}
	return entries, nil
}

type writtenKey struct{ snapshot string }

// lacksFile reports whether a file of a live slice is not among a directory's entries.
func (s *Snapshot) lacksFile(ctx context.Context, dir string, entries []storage.Entry, written []string) bool {
	if _, isWritten := slices.BinarySearch(written, dir); !isWritten {
		return false
	}
	live, _ := s.Slices(ctx, dir, entries) // A failure is for the query to report.
	return slices.ContainsFunc(live, func(slice Slice) bool {
		return slices.ContainsFunc(slice.Files(), func(file File) bool { return !hasEntry(entries, path.Base(file.Path)) })
	})
}

// lacksPartition reports whether the way to a partition with live slices is not among a directory's entries.
func (s *Snapshot) lacksPartition(ctx context.Context, dir string, entries []storage.Entry, written []string) bool {
	prefix := strings.TrimPrefix(dir+"/", "/")
	first, _ := slices.BinarySearch(written, prefix)
	for _, partition := range written[first:] {
		rest, isBelow := strings.CutPrefix(partition, prefix)
		if !isBelow {
			break
		} else if child, _, _ := strings.Cut(rest, "/"); child == "" || hasEntry(entries, child) {
			continue
		} else if live, _ := s.Slices(ctx, partition, nil); len(live) > 0 {
			return true
		}
	}
	return false
}

func hasEntry(entries []storage.Entry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(entry storage.Entry, name string) int { return strings.Compare(entry.Name, name) })
	return found
}
