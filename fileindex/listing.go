package fileindex

import (
	"context"
	"math"
	"slices"
	"sync"

	"hudiflight/table"
)

// largestBatch is the most partitions that are listed at a time.
const largestBatch = 256

// A Listing holds the slices that a query has to read, each once, and finds them as they are asked
// for. It is safe for concurrent use, and a call that failed can be repeated.
type Listing struct {
	request

	searchLock chan struct{} // a lock that can be cancelled; it guards search and batch
	search     *search
	batch      int

	mu       sync.Mutex
	found    []table.Slice
	complete bool
	steps    []Step // set if the slices came from the cache, without a search
}

// At returns the i'th slice, or false if there are no more. It lists at most about twice as many
// partitions as it needs to. Do not modify a slice's files.
func (l *Listing) At(ctx context.Context, i int) (table.Slice, bool, error) {
	found, err := l.atLeast(ctx, i+1)
	if err != nil || i >= len(found) {
		return table.Slice{}, false, err
	}
	return found[i], true, nil
}

// All returns every slice. Do not modify them.
func (l *Listing) All(ctx context.Context) ([]table.Slice, error) {
	return l.atLeast(ctx, math.MaxInt)
}

// Steps finds every slice, and tells what each stage left. The indexes that went
// unused come last. The last step always has the counts of [Listing.All].
func (l *Listing) Steps(ctx context.Context) ([]Step, error) {
	if _, err := l.All(ctx); err != nil {
		return nil, err
	}
	if l.search == nil {
		return slices.Clone(l.steps), nil
	}
	return l.search.explain(), nil
}

// Size returns about how many bytes the listing keeps in memory: its snapshot's commits, and the
// slices found so far. The cache and other listings may share them.
func (l *Listing) Size() int64 {
	found, _ := l.have(0)
	return l.snapshot.Timeline().Size() + 2*(sliceBytes+fileBytes)*int64(len(found))
}

func (l *Listing) atLeast(ctx context.Context, count int) ([]table.Slice, error) {
	for {
		if found, enough := l.have(count); enough {
			return found, nil
		}
		select {
		case l.searchLock <- struct{}{}:
			if err := l.advance(ctx, count); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *Listing) have(count int) (found []table.Slice, enough bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.found), l.complete || len(l.found) >= count
}

// advance lists one more batch of partitions. The caller holds searchLock, which advance releases.
func (l *Listing) advance(ctx context.Context, count int) (err error) {
	defer func() { <-l.searchLock }()
	found, enough := l.have(count)
	if enough {
		return nil
	} else if l.search == nil {
		if whole, ok := l.cachedWhole(); ok {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.found, l.steps, l.complete = whole.slices, whole.steps, true
			return nil
		}
		if l.search, err = l.plan(ctx); err != nil {
			return err
		}
	}
	l.batch = min(max(2*l.batch, count-len(found)), largestBatch)
	more, complete, err := l.search.next(ctx, l.batch)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.found, l.complete = append(l.found, more...), complete; complete {
		l.search.cacheWhole(l.found)
	}
	return nil
}
