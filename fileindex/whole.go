package fileindex

import (
	"hudiflight/internal/cache"
	"hudiflight/table"
)

// wholeShare is the most of the cache that the listing of a whole table may take, as a divisor. It
// repeats what the partitions' entries hold.
const wholeShare = 16

// A wholeListing has all the slices of a snapshot. It saves a query without a filter a look-up for each partition.
type wholeListing struct {
	snapshot string
	slices   []table.Slice
	steps    []Step
}

// A wholeKey has one listing, that of the snapshot which was last listed.
type wholeKey struct {
	index    *Index
	baseOnly bool
}

func (r request) wantsWhole() bool {
	q := r.query
	return q.Filter == nil && q.Groups == nil && len(q.Exclude) == 0 && q.Sift == nil && r.collector == nil
}

// cachedWhole returns the request's slices if they are all of its snapshot's, and are cached.
func (r request) cachedWhole() (wholeListing, bool) {
	if !r.wantsWhole() {
		return wholeListing{}, false
	}
	whole, _ := cache.Get[wholeListing](r.snapshot.Table().Options().Cache, wholeKey{r.Index, r.query.BaseOnly})
	return whole, whole.snapshot == r.snapshot.ID()
}

// cacheWhole keeps all that a search found, unless a copy may still add to that.
func (s *search) cacheWhole(found []table.Slice) {
	if !s.wantsWhole() || s.sawCopying.Load() {
		return
	}
	if size := sizeOf(found); size <= s.cache.Limit()/wholeShare {
		s.cache.Replace(wholeKey{s.Index, s.query.BaseOnly}, wholeListing{s.snapshot.ID(), found, s.explain()}, size)
	}
}
