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

// Directory listings expire after as long as the timeline had already gone unchanged when they
// were taken, within these bounds. An idle table is therefore listed less and less often,
// which matters where listing is slow.
const minListingTTL, maxListingTTL = time.Minute, time.Hour

// A listingValidity tracks whether the directory listings taken under some successive timelines
// can still be trusted.
//
// A writer never adds a committed file without a commit that names its partition, but a copy or a
// restore from backup does. So listings go stale when they expire, or when one is found to lack a
// committed file. The next timeline then gets a new ID and a new [Lineage] even if its instants are
// the same, and nothing cached under the old ones is used again.
type listingValidity struct {
	taken, incomplete atomic.Bool
	// changed is set once the timeline has changed under the listings. The table is then not idle,
	// and they last only the shortest time.
	changed        atomic.Bool
	unchangedSince time.Time
	began, expires time.Time
	// generation is the ID of the first of the timelines.
	generation uint64
}

func (l *listingValidity) stale() bool {
	return l.incomplete.Load() || l.taken.Load() && (time.Now().After(l.expires) || l.changed.Load() && time.Since(l.began) > minListingTTL)
}

// listingValidityOf returns the validity of a new timeline's listings. last is the table's previous
// timeline, or nil.
func listingValidityOf(id uint64, listed fingerprint, last *timelineVersion) *listingValidity {
	if last != nil {
		if last.files != listed.files {
			last.listings.changed.Store(true)
		}
		if !last.listings.stale() {
			return last.listings
		}
	}
	now := time.Now()
	l := &listingValidity{unchangedSince: now, began: now, generation: id}
	if last != nil && !last.listings.incomplete.Load() && !last.listings.changed.Load() {
		l.unchangedSince = last.listings.unchangedSince
	}
	l.expires = now.Add(min(max(now.Sub(l.unchangedSince), minListingTTL), maxListingTTL))
	return l
}

// List returns the entries of a directory of the table, or none if it does not exist. Anything
// derived from them may be cached under the snapshot's ID or the directory's [Revision]: when they
// expire, or if they lack a file that an active commit wrote, the table's next snapshot has others.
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

// lacksPartition reports whether a directory's entries lack a subdirectory that is, or
// contains, a partition with live slices.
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
