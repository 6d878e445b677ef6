package fileindex

import (
	"context"
	"maps"
	"slices"
	"weak"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/mdt"
	"hudiflight/table"
)

type knownKey struct {
	lineage table.Lineage
	indexed bool
}

// findPartitions queues the known partitions whose paths match the filter. Without the files index
// not all partitions are known, so it also starts a walk at the table's root.
func (s *search) findPartitions(ctx context.Context) (err error) {
	columns := pathColumnsOf(s.snapshot)
	disabled := s.options.DisablesPaths()
	if disabled {
		s.query.Sift = nil
	} else if s.collector != nil || s.query.Sift != nil || slices.ContainsFunc(s.terms, func(t filter.Term) bool { return slices.Contains(columns, t.Column) }) {
		s.pathColumns = columns
	}
	_, indexed := s.usable(mdt.Files)
	if indexed && s.query.Groups == nil {
		if s.known, err = s.knownPartitions(ctx, true); err != nil {
			s.skip(ctx, mdt.Files, err)
			indexed = false
		}
	}
	switch {
	case s.query.Groups != nil:
		s.known = newPartitionSet(slices.Collect(maps.Keys(s.query.Groups)), false)
	case !indexed:
		if s.known, err = s.knownPartitions(ctx, false); err != nil {
			return err
		} else if !s.snapshot.HasExternalFiles() {
			s.dirs, s.leaves = []*partition{{}}, make([]bool, len(s.known.partitions))
		} else if err := s.checkCommitsSuffice(ctx, nil); err != nil {
			return err
		}
	}
	if s.queue, err = s.exclude(ctx, s.matchPaths(s.known)); err != nil {
		return err
	}
	s.stages = []stage{{name: pathStep, partitions: len(s.queue)}}
	if s.pruners = []pruner{{stage: stage{name: listingStep}}}; indexed {
		s.stages[0].detail, s.pruners[0].name = "of "+counted(len(s.known.partitions), "partition"), mdt.Files
	}
	if disabled {
		s.stages[0].detail = "not used: " + errDisabled.Error()
	}
	return nil
}

// knownPartitions returns the partitions that active commits wrote to and, if indexed, those in the
// files index. The former are always included, so that the loss of a whole directory is an error
// and not a short answer. Within a lineage only a write adds a partition, so the last set is kept if
// it has all that were written. One that has since been dropped merely has no slices.
func (s *search) knownPartitions(ctx context.Context, indexed bool) (*partitionSet, error) {
	known, err := loadRevised(ctx, s, knownKey{s.snapshot.Lineage(), indexed}, func(known markedSet) (markedSet, int64, error) {
		if !known.covers(s.snapshot) {
			var names []string
			if indexed {
				var err error
				if names, err = s.meta.Partitions(ctx); err != nil {
					return known, 0, err
				}
			}
			known.set = newPartitionSet(append(names, s.snapshot.WrittenPartitions()...), false)
		}
		return markedSet{known.set, s.snapshot.Mark()}, known.set.size(), nil
	})
	if err != nil {
		return nil, err
	}
	return s.forMatching(ctx, known.set)
}

// A markedSet has every partition of the marked snapshot.
type markedSet struct {
	set  *partitionSet
	mark table.Mark
}

// covers reports whether it also has those of a later snapshot. An earlier one may have had a partition that is gone.
func (m markedSet) covers(snapshot *table.Snapshot) bool {
	added, follows := snapshot.CommitsSince(m.mark)
	return follows && m.set.hasAll(table.WrittenPartitions(added))
}

type parsedKey struct{ set weak.Pointer[partitionSet] }

// forMatching returns a cached set in the form that matchPaths needs. If the query tests paths, that
// is a copy with an entry of its own: parsed paths take several times the memory, which other
// queries should not cost the cache.
func (s *search) forMatching(ctx context.Context, l *partitionSet) (*partitionSet, error) {
	if s.pathColumns == nil || len(l.partitions) == 0 {
		return l, nil
	}
	return cache.Load(ctx, s.cache, parsedKey{weak.Make(l)}, func() (*partitionSet, int64, error) {
		return l.clone(), l.parsedSize(s.snapshot), nil
	})
}

// matchPaths returns the partitions whose paths the filter admits. Do not modify the result.
func (s *search) matchPaths(l *partitionSet) []*partition {
	if s.pathColumns == nil {
		return slices.Clip(l.partitions)
	}
	columns := l.zoneMaps(s.snapshot)
	return s.prunePartitions(l.partitions, func(term filter.Term) zoneMap {
		if at := s.pathColumn(term); at >= 0 {
			return columns[at]
		}
		return nil
	}, func(p *partition) bool {
		return s.mayMatch(p, func(filter.Term) (filter.Range, bool) { return filter.Range{}, false })
	})
}
