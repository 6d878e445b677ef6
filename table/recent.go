package table

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/storage"
)

// A recentListing records when the table's newest listing began. The listing itself is cached.
type recentListing struct {
	key   listingKey
	began time.Time
}

type listingKey fingerprint

// RecentTimeline is [Table.Timeline], except that it may lack the commits that completed in the
// last [Options.MaxStaleness]. It then makes no request. It never goes back before a timeline that
// the table has already returned.
func (t *Table) RecentTimeline(ctx context.Context) (*Timeline, error) {
	return t.timelineWithin(ctx, t.options.MaxStaleness)
}

// LikelyTimeline is [Table.RecentTimeline] for a caller that makes only an estimate, and so should
// not wait for an object store. There it may also lack the commits of the last minute.
func (t *Table) LikelyTimeline(ctx context.Context) (*Timeline, error) {
	if storage.IsRemote(t.store) {
		return t.timelineWithin(ctx, max(t.options.MaxStaleness, time.Minute))
	}
	return t.RecentTimeline(ctx)
}

func (t *Table) timelineWithin(ctx context.Context, age time.Duration) (*Timeline, error) {
	if recent := t.recent.Load(); recent != nil && time.Since(recent.began) < age {
		if listed, cached := cache.Get[timelineListing](t.options.Cache, recent.key); cached && t.version.Load().isCurrent(listed) {
			// A commit that the cache has dropped may have been archived since.
			if timeline, err := t.readTimeline(ctx, listed); !errors.Is(err, fs.ErrNotExist) {
				return timeline, err
			}
		}
	}
	return t.Timeline(ctx)
}

// rememberListing keeps a listing for timelineWithin. Its age counts from when it was asked for,
// since it may lack a commit that completed while the answer was on its way.
func (t *Table) rememberListing(listed timelineListing, began time.Time) {
	if t.options.MaxStaleness <= 0 && !storage.IsRemote(t.store) {
		return
	}
	next := &recentListing{listingKey(listed.fingerprint), began}
	t.options.Cache.Put(next.key, listed, instantBytes*int64(len(listed.entries)))
	for {
		if last := t.recent.Load(); last != nil && last.began.After(began) || t.recent.CompareAndSwap(last, next) {
			return
		}
	}
}
