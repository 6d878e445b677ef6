package fileindex

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/table"
)

type request struct {
	*Index
	snapshot *table.Snapshot
	query    Query
	// collector is set for [Index.PathValues].
	collector *pathCollector
}

// A search is the state of a listing.
type search struct {
	request
	cache *cache.Cache
	terms []filter.Term
	// pathColumns are the columns that paths speak of, or nil if the query tests none.
	pathColumns []string

	meta    *mdt.Table // nil if directories have to be listed
	indexes []mdt.Definition
	unused  map[string]error // why, by index

	known *level       // the partitions that are known without walking
	queue []*partition // those of them that are still to be listed
	dirs  []*partition // the directories that are still to be walked

	stages []stage // those that narrow partitions
	sieves []sieve // those that narrow slices; the first lists them
	// located, unless nil, holds the file groups that a global record index gave, by partition.
	located map[string][]string
	listed  int // slices so far, before any index narrowed them
}

// A sieve narrows the slices of a partition. It must not modify its input.
type sieve struct {
	stage
	keep func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error)
}

// open finds out which indexes there are, and which of them cannot serve this request at all.
func (r request) open(ctx context.Context) (*search, error) {
	s := &search{request: r, cache: r.snapshot.Table().Options().Cache, terms: filter.Terms(r.query.Filter), unused: map[string]error{}}
	defined, err := mdt.Definitions(ctx, r.snapshot)
	if err != nil {
		return nil, err
	}
	var broken error
	if s.indexes = slices.Clip(defined); len(defined) > 0 && !r.options.NoIndexes {
		if meta, err := mdt.Open(ctx, r.snapshot.Timeline()); err == nil {
			s.meta = meta
		} else {
			broken = err
		}
	}
	if buckets := r.options.Buckets; buckets.Count > 0 || len(buckets.Fields) > 0 {
		s.indexes = append(s.indexes, mdt.Definition{Name: bucketIndex, Kind: bucketIndex, Columns: s.bucketFields()})
	}
	for _, d := range s.indexes {
		ofRows := d.Kind == mdt.RecordIndex || d.Kind == mdt.SecondaryIndex
		switch {
		case r.options.NoIndexes:
			s.skip(ctx, d.Name, needless("indexes are turned off"))
		case r.options.disables(d.Name) || r.options.disables(d.Kind):
			s.skip(ctx, d.Name, errDisabled)
		case d.Kind == bucketIndex:
		case d.Err != nil || broken != nil:
			s.skip(ctx, d.Name, cmp.Or(d.Err, broken))
		case (ofRows || d.Kind == mdt.PartitionStats) && !r.snapshot.IsLatest():
			s.skip(ctx, d.Name, needless("it describes only the latest state"))
		case ofRows && r.query.BaseOnly && r.snapshot.Config().MergeOnRead:
			s.skip(ctx, d.Name, needless("it describes merged rows, not base files"))
		}
	}
	return s, cmp.Or(ctx.Err(), s.checkDisabled())
}

// plan narrows the partitions and chooses the sieves, the cheap ones first.
func (r request) plan(ctx context.Context) (*search, error) {
	if !filter.MayMatch(r.query.Filter, func(filter.Term) filter.Range { return filter.Range{} }) {
		return &search{request: r, stages: []stage{{name: pathStep}}, sieves: []sieve{{stage: stage{name: listingStep, detail: "the filter matches no row"}}}}, nil
	}
	s, err := r.open(ctx)
	if err != nil {
		return nil, err
	} else if err := s.findPartitions(ctx); err != nil {
		return nil, err
	}
	if !s.useKeys(ctx) {
		summarized := s.usePartitionStats(ctx)
		s.useFileIndexes(ctx, summarized)
	}
	// A cancelled look-up looks like a broken index, which must not stick to the listing.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// usable returns the index of a name, if the table has it and nothing speaks against it so far.
func (s *search) usable(name string) (mdt.Definition, bool) {
	at := slices.IndexFunc(s.indexes, func(d mdt.Definition) bool { return d.Name == name })
	if at < 0 || s.unused[name] != nil {
		return mdt.Definition{}, false
	}
	return s.indexes[at], true
}

// column returns the column of a name that an index recorded, if that name has always meant it.
func (s *search) column(ctx context.Context, name string) (arrow.Field, error) {
	schema := s.snapshot.Schema()
	at := columnar.Find(schema.Fields(), name)
	if at < 0 {
		return arrow.Field{}, needless("the table has no top-level column " + name)
	}
	evolved, err := s.snapshot.Evolved(ctx, schema.Field(at))
	if evolved {
		err = needless("the column " + name + " has been renamed, retyped or added anew")
	}
	return schema.Field(at), err
}

// A visit is what became of one partition.
type visit struct {
	slices []table.Slice
	listed int
	left   []int   // after each sieve
	doubts []error // of each sieve
}

// next returns the slices of up to count more partitions. If it fails, it changes nothing that would lose any.
func (s *search) next(ctx context.Context, count int) (found []table.Slice, complete bool, err error) {
	if len(s.queue) == 0 && len(s.dirs) > 0 {
		if err := s.walk(ctx, count); err != nil {
			return nil, false, err
		}
	}
	batch := s.queue[:min(count, len(s.queue))]
	visits, err := parallel.Map(batch, func(p *partition) (visit, error) { return s.visit(ctx, p) })
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, false, err
	}
	for _, v := range visits {
		found, s.listed = append(found, v.slices...), s.listed+v.listed
		for i := range s.sieves {
			s.sieves[i].count(v.left[i], v.doubts[i])
			s.warn(ctx, s.sieves[i].name, v.doubts[i])
		}
	}
	s.queue = s.queue[len(batch):]
	return found, len(s.queue) == 0 && len(s.dirs) == 0, nil
}

func (s *search) visit(ctx context.Context, p *partition) (visit, error) {
	listed, err := s.list(ctx, p)
	if err != nil {
		return visit{}, err
	}
	v := visit{slices: s.wanted(p, listed.slices), left: make([]int, len(s.sieves)), doubts: make([]error, len(s.sieves))}
	v.listed, v.doubts[0] = len(v.slices), listed.doubt
	if s.located != nil {
		v.slices = inGroups(v.slices, s.located[p.path])
	}
	for i := range s.sieves {
		if i > 0 && len(v.slices) > 0 {
			kept, err := s.sieves[i].keep(ctx, p, v.slices)
			if v.doubts[i] = err; err == nil {
				v.slices = kept
			}
		}
		v.left[i] = len(v.slices)
	}
	return v, nil
}

// wanted applies [Query.Groups] and [Query.BaseOnly].
func (s *search) wanted(p *partition, all []table.Slice) []table.Slice {
	if s.query.Groups != nil {
		all = inGroups(all, s.query.Groups[p.path])
	}
	if s.query.BaseOnly {
		all = keepIf(all, func(slice table.Slice) bool { return slice.Base != nil })
		for i := range all {
			all[i].Logs = nil
		}
	}
	return all
}

// keepIf returns a new slice, since most are shared through the cache.
func keepIf[T any](all []T, test func(T) bool) []T {
	var kept []T
	for _, element := range all {
		if test(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// needless is a reason to do without an index that is no fault of the index.
type needless string

func (n needless) Error() string { return string(n) }

// skip records why an index goes unused.
func (s *search) skip(ctx context.Context, index string, reason error) {
	s.unused[index] = reason
	s.warn(ctx, index, reason)
}

type warningKey struct {
	index          *Index
	snapshot, name string
}

func (s *search) warn(ctx context.Context, index string, reason error) {
	if _, expected := errors.AsType[needless](reason); reason == nil || expected || ctx.Err() != nil {
		return
	}
	key := warningKey{s.Index, s.snapshot.ID(), index}
	if _, warned := cache.Get[bool](s.cache, key); !warned {
		s.cache.Put(key, true, 0)
		s.options.Log.WarnContext(ctx, "queries are slower without an index", "path", s.snapshot.Table().Store().Location(""), "index", index, "reason", reason)
	}
}
