package fileindex

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/table"
)

// A request is the arguments of [Index.Locate].
type request struct {
	*Index
	snapshot *table.Snapshot
	query    Query
	// collector is set for [Index.PathValues].
	collector *pathCollector
	// everyState is set for [Index.Files].
	everyState bool
}

// A search is the state of a [Listing]. Its plan prunes partitions and chooses the pruners of
// slices. Each call of next then lists some partitions and runs the pruners on them.
type search struct {
	request
	cache *cache.Cache
	terms []filter.Term
	// pathColumns are the columns whose values come from paths, or nil if the query tests none.
	pathColumns []string

	meta    *mdt.Table // nil if directories have to be listed
	indexes []mdt.Definition
	unused  map[string]error // the reason why each unused index is not used

	known *partitionSet // the partitions that are known without walking
	queue []*partition  // those of them that are still to be listed
	dirs  []*partition  // the directories that are still to be walked
	// leaves marks the known partitions that a walk need not enter. It is nil if there is no walk.
	leaves []bool
	// sawCopying is set once a directory was found that a copy may still be filling.
	sawCopying atomic.Bool

	stages  []stage  // the steps that pruned partitions
	pruners []pruner // the steps that prune slices; the first stands for listing them
	// located, unless nil, holds the file groups that a global record index gave, by partition.
	located map[string][]string
	listed  int // the slices listed so far, before any pruning
}

// A pruner is a step that drops some of a partition's slices. keep must not modify its input. If it
// fails, every slice is kept.
type pruner struct {
	stage
	keep func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error)
}

// open finds out which indexes there are, and which of them cannot serve this request at all.
func (r request) open(ctx context.Context) (*search, error) {
	s := &search{request: r, cache: r.snapshot.Table().Options().Cache, terms: filter.Terms(r.query.Filter), unused: map[string]error{}}
	r.prefetchMetadata(ctx)
	defined, err := mdt.Definitions(ctx, r.snapshot)
	if err != nil {
		return nil, err
	}
	var openErr error
	if s.indexes = slices.Clip(defined); len(defined) > 0 && !r.options.NoIndexes {
		if meta, err := mdt.Open(ctx, r.snapshot.Timeline()); err == nil {
			s.meta = meta
		} else {
			openErr = err
		}
	}
	if buckets := r.options.Buckets; buckets.Count > 0 || len(buckets.Fields) > 0 {
		s.indexes = append(s.indexes, mdt.Definition{Name: bucketIndex, Kind: bucketIndex, Columns: s.bucketFields()})
	}
	for _, d := range s.indexes {
		indexesRows := d.Kind == mdt.RecordIndex || d.Kind == mdt.SecondaryIndex
		switch {
		case r.options.NoIndexes:
			s.skip(ctx, d.Name, skipReason("indexes are turned off"))
		case r.options.disables(d.Name) || r.options.disables(d.Kind):
			s.skip(ctx, d.Name, errDisabled)
		case d.Kind == bucketIndex:
		case d.Err != nil || openErr != nil:
			s.skip(ctx, d.Name, cmp.Or(d.Err, openErr))
		case (indexesRows || d.Kind == mdt.PartitionStats) && !r.snapshot.IsLatest():
			s.skip(ctx, d.Name, skipReason("it describes only the latest state"))
		case (indexesRows || d.Kind == mdt.PartitionStats) && (r.snapshot.Config().Bootstrapped() || r.snapshot.HasExternalFiles()):
			s.skip(ctx, d.Name, skipReason("it may leave out the files that Hudi did not write"))
		case indexesRows && r.query.BaseOnly && r.snapshot.Config().MergeOnRead:
			s.skip(ctx, d.Name, skipReason("it describes merged rows, not base files"))
		}
	}
	return s, cmp.Or(ctx.Err(), s.checkDisabled())
}

// plan prunes the partitions and chooses the pruners of slices, the cheap ones first.
func (r request) plan(ctx context.Context) (*search, error) {
	if !filter.MayMatch(r.query.Filter, func(filter.Term) filter.Range { return filter.Range{} }) {
		return &search{request: r, stages: []stage{{name: pathStep}}, pruners: []pruner{{stage: stage{name: listingStep, detail: "the filter matches no row"}}}}, nil
	}
	s, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	s.prefetchIndexes(ctx)
	if err := s.findPartitions(ctx); err != nil {
		return nil, err
	}
	if !s.useKeys(ctx) {
		partitionStats := s.usePartitionStats(ctx)
		s.useFileIndexes(ctx, partitionStats)
	}
	// A cancelled look-up looks like a broken index. Fail, so that a retry uses the index.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// usable returns the named index, if the table has it and it has not been marked as unused.
func (s *search) usable(name string) (mdt.Definition, bool) {
	at := slices.IndexFunc(s.indexes, func(d mdt.Definition) bool { return d.Name == name })
	if at < 0 || s.unused[name] != nil {
		return mdt.Definition{}, false
	}
	return s.indexes[at], true
}

// column returns the column that an index names. It fails if the column was renamed, retyped, or
// dropped and added again, since older entries then describe something else.
func (s *search) column(ctx context.Context, name string) (arrow.Field, error) {
	schema := s.snapshot.Schema()
	at := columnar.Find(schema.Fields(), name)
	if at < 0 {
		return arrow.Field{}, skipReason("the table has no top-level column " + name)
	}
	evolved, err := s.snapshot.Evolved(ctx, schema.Field(at))
	if evolved {
		err = skipReason("the column " + name + " has been renamed, retyped or added anew")
	} else if !s.snapshot.StatisticsHold(schema.Field(at)) {
		err = skipReason("the statistics of the column " + name + " come from another table format, and prove nothing")
	}
	return schema.Field(at), err
}

// A partitionResult is the outcome of listing and pruning one partition.
type partitionResult struct {
	slices   []table.Slice
	listed   int
	isLeaf   bool
	left     []int   // how many slices each pruner left
	skipErrs []error // why each pruner could not be used, if so
}

// next returns the slices of up to count more partitions. If it fails, it can be called again and
// no slice is lost.
func (s *search) next(ctx context.Context, count int) (found []table.Slice, complete bool, err error) {
	if len(s.queue) == 0 && len(s.dirs) > 0 {
		if err := s.walk(ctx, count); err != nil {
			return nil, false, err
		}
	}
	if found, taken := s.takeCached(ctx, count); taken > 0 {
		return found, len(s.queue) == 0 && len(s.dirs) == 0, nil
	}
	batch := s.queue[:min(count, len(s.queue))]
	results, err := parallel.Map(batch, func(p *partition) (partitionResult, error) { return s.listAndPrune(ctx, p) })
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, false, err
	}
	for at, result := range results {
		s.noteLeaf(batch[at], result.isLeaf)
		found, s.listed = append(found, result.slices...), s.listed+result.listed
		for i := range s.pruners {
			s.pruners[i].count(result.left[i], result.skipErrs[i])
			s.warn(ctx, s.pruners[i].name, result.skipErrs[i])
		}
	}
	s.queue = s.queue[len(batch):]
	return found, len(s.queue) == 0 && len(s.dirs) == 0, nil
}

// takeCached is next for a search that has no slices to prune, for as long as the partitions are
// cached. That takes less time than handing them to other goroutines would.
func (s *search) takeCached(ctx context.Context, count int) (found []table.Slice, taken int) {
	if len(s.pruners) > 1 || s.located != nil {
		return nil, 0
	}
	found = make([]table.Slice, 0, min(count, len(s.queue)))
	for ; taken < count && len(s.queue) > 0; taken++ {
		p := s.queue[0]
		listed, cached := cache.Get[partitionSlices](s.cache, s.slicesKey(p))
		if !cached {
			break
		}
		wanted := s.wanted(p, listed.slices)
		found, s.listed, s.queue = append(found, wanted...), s.listed+len(wanted), s.queue[1:]
		s.noteLeaf(p, listed.isLeaf)
		s.pruners[0].count(len(wanted), listed.indexErr)
		s.warn(ctx, s.pruners[0].name, listed.indexErr)
	}
	return found, taken
}

func (s *search) listAndPrune(ctx context.Context, p *partition) (partitionResult, error) {
	listed, err := s.list(ctx, p)
	if err != nil {
		return partitionResult{}, err
	}
	result := partitionResult{slices: s.wanted(p, listed.slices), left: make([]int, len(s.pruners)), skipErrs: make([]error, len(s.pruners))}
	result.listed, result.skipErrs[0], result.isLeaf = len(result.slices), listed.indexErr, listed.isLeaf
	if s.located != nil {
		result.slices = inGroups(result.slices, s.located[p.path])
	}
	for i := range s.pruners {
		if i > 0 && len(result.slices) > 0 {
			kept, err := s.pruners[i].keep(ctx, p, result.slices)
			if result.skipErrs[i] = err; err == nil {
				result.slices = kept
			}
		}
		result.left[i] = len(result.slices)
	}
	return result, nil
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

// keepIf returns the elements that pass a test. It copies them, since most inputs are shared
// through the cache.
func keepIf[T any](all []T, test func(T) bool) []T {
	var kept []T
	for _, element := range all {
		if test(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// A skipReason is an ordinary reason not to use an index, such as a filter that it does not serve.
// Unlike other errors, it is not logged.
type skipReason string

func (n skipReason) Error() string { return string(n) }

// skip records why an index goes unused.
func (s *search) skip(ctx context.Context, index string, reason error) {
	s.unused[index] = reason
	s.warn(ctx, index, reason)
}

type warningKey struct {
	index          *Index
	snapshot, name string
}

// warn logs that an index is stale or damaged, once for each snapshot.
func (s *search) warn(ctx context.Context, index string, reason error) {
	if _, expected := errors.AsType[skipReason](reason); reason == nil || expected || ctx.Err() != nil {
		return
	}
	key := warningKey{s.Index, s.snapshot.ID(), index}
	if _, warned := cache.Get[bool](s.cache, key); !warned {
		s.cache.Put(key, true, 0)
		s.options.Log.WarnContext(ctx, "queries are slower without an index", "path", s.snapshot.Table().Store().Location(""), "index", index, "reason", reason)
	}
}
