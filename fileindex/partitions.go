package fileindex

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hudiflight/filter"
	"hudiflight/table"
)

// partitionsPerBlock is how many neighbouring partitions share an entry of a zoneMap, so that one
// test can rule them all out.
const partitionsPerBlock = 64

// A partition is a partition's directory or, while directories are walked, any directory above one.
type partition struct {
	path string
	at   int // its position in its partitionSet
	// straySlashes is set if writers also recorded the partition under a name with extra slashes,
	// such as "a//b" for "a/b". Some rows then match neither its path nor the index entries under
	// that path.
	straySlashes bool
	// interpretations are the ways to read the path. Each has a range for every path column. They
	// are set by the first call of the set's zoneMaps.
	interpretations [][]filter.Range
	// shown is set with them, from [partition.shownColumns].
	shown []bool
}

// A partitionSet is a sorted set of partitions, shared between queries.
type partitionSet struct {
	id         uint64 // unique, but for the set's clones
	partitions []*partition
	// withSubdirs is set if the ranges of each partition also cover those in its subdirectories.
	withSubdirs bool

	parsed  sync.Once
	columns []zoneMap
}

var lastSetID atomic.Uint64

// pathColumnsOf returns the columns whose values come from a partition's path.
func pathColumnsOf(snapshot *table.Snapshot) []string {
	return append(snapshot.PartitionColumns(), table.PartitionPathColumn)
}

// newPartitionSet makes a set of partitions from the names that Hudi recorded.
func newPartitionSet(names []string, withSubdirs bool) *partitionSet {
	all := make([]partition, len(names))
	for i, name := range names {
		dir := table.PartitionDir(name)
		all[i] = partition{path: dir, straySlashes: dir != name}
	}
	slices.SortFunc(all, func(a, b partition) int { return strings.Compare(a.path, b.path) })
	l := &partitionSet{id: lastSetID.Add(1), withSubdirs: withSubdirs}
	for i := range all {
		if last := len(l.partitions) - 1; last >= 0 && l.partitions[last].path == all[i].path {
			l.partitions[last].straySlashes = l.partitions[last].straySlashes || all[i].straySlashes
		} else {
			all[i].at, l.partitions = last+1, append(l.partitions, &all[i])
		}
	}
	return l
}

// hasAll reports whether adding some names that Hudi recorded would leave the set as it is.
func (l *partitionSet) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		if findPartition(l.partitions, name) != nil {
			return false
		}
		p := findPartition(l.partitions, table.PartitionDir(name))
		return p == nil || !p.straySlashes
	})
}

// zoneMaps parses the paths, once, and returns a zone map for each path column. Queries that test
// no path column never call it. The set does not keep the snapshot, which would keep its commits.
func (l *partitionSet) zoneMaps(snapshot *table.Snapshot) []zoneMap {
	l.parsed.Do(func() {
		l.columns = make([]zoneMap, len(pathColumnsOf(snapshot)))
		for _, p := range l.partitions {
			p.parsePath(snapshot, l.withSubdirs)
			p.shown = p.shownColumns(snapshot)
			for _, interpretation := range p.interpretations {
				for i, r := range interpretation {
					l.columns[i].add(p.at, r)
				}
			}
		}
	})
	return l.columns
}

func (p *partition) parsePath(snapshot *table.Snapshot, withSubdirs bool) {
	own := filter.Exactly(filter.Text(p.path))
	if p.straySlashes || withSubdirs && p.path == "" {
		p.interpretations = [][]filter.Range{make([]filter.Range, len(pathColumnsOf(snapshot)))}
		return
	} else if withSubdirs {
		// '0' is the byte after '/', so "a0" is above every path that starts with "a/".
		own.Max = filter.Text(p.path + "0")
	}
	for _, interpretation := range snapshot.PartitionRanges(p.path, withSubdirs) {
		p.interpretations = append(p.interpretations, append(slices.Clip(interpretation), own))
	}
}

// slashesInValues returns how many slashes of the path do not separate its fields.
func (p *partition) slashesInValues(fields int) int {
	return max(strings.Count(p.path, "/")+1-fields, 0)
}

// size estimates the bytes that the set takes while its paths are not parsed.
func (l *partitionSet) size() (size int64) {
	for _, p := range l.partitions {
		size += 104 + int64(len(p.path))
	}
	return size
}

// parsedSize estimates the bytes that the set takes once its paths are parsed.
func (l *partitionSet) parsedSize(snapshot *table.Snapshot) int64 {
	size, fields := l.size(), len(snapshot.PartitionColumns())
	for _, p := range l.partitions {
		// Each slash within a value may have been a dash, which doubles the interpretations.
		size += 128 + 192*int64(fields+1)<<min(p.slashesInValues(fields), 6)
	}
	return size
}

// clone copies a set whose paths are not parsed.
func (l *partitionSet) clone() *partitionSet {
	all, clone := make([]partition, len(l.partitions)), &partitionSet{id: l.id, partitions: make([]*partition, len(l.partitions)), withSubdirs: l.withSubdirs}
	for i, p := range l.partitions {
		all[i], clone.partitions[i] = *p, &all[i]
	}
	return clone
}

// findPartition returns the partition whose directory is dir, or nil. partitions must be sorted.
func findPartition(partitions []*partition, dir string) *partition {
	if at, ok := slices.BinarySearchFunc(partitions, dir, func(p *partition, dir string) int { return strings.Compare(p.path, dir) }); ok {
		return partitions[at]
	}
	return nil
}

// A zoneMap holds the range of one column in each block of a set's partitions.
type zoneMap []filter.Range

// add widens the range of the block that holds the partition at a position. Partitions must be
// added in order.
func (z *zoneMap) add(at int, r filter.Range) {
	if block := at / partitionsPerBlock; block < len(*z) {
		(*z)[block] = (*z)[block].Union(r)
	} else {
		*z = append(*z, r)
	}
}

// prunePartitions returns the partitions that pass a test. It skips whole blocks that the zone maps
// rule out for the query's filter. zoneMapOf returns nil for a term that has none.
func (s *search) prunePartitions(partitions []*partition, zoneMapOf func(filter.Term) zoneMap, test func(*partition) bool) []*partition {
	block, possible := -1, false
	return keepIf(partitions, func(p *partition) bool {
		if p.at/partitionsPerBlock != block {
			block = p.at / partitionsPerBlock
			possible = filter.MayMatch(s.query.Filter, func(term filter.Term) filter.Range {
				if z := zoneMapOf(term); z != nil && !s.isInferred(term.Column) {
					return z[block]
				}
				return filter.Range{}
			})
		}
		return possible && test(p)
	})
}

// mayMatch tests the filter against a partition's path, and against what an
// index knows about the terms that it covers.
func (s *search) mayMatch(p *partition, indexed func(filter.Term) (filter.Range, bool)) bool {
	test := func(interpretation []filter.Range) bool {
		return filter.MayMatch(s.query.Filter, func(term filter.Term) filter.Range {
			if r, ok := indexed(term); ok {
				return r
			} else if at := s.pathColumn(term); at >= 0 && (p.shown[at] || !s.isInferred(term.Column)) {
				return interpretation[at]
			}
			return filter.Range{}
		})
	}
	if s.pathColumns == nil {
		return test(nil)
	}
	return slices.ContainsFunc(p.interpretations, test)
}

func (s *search) pathColumn(term filter.Term) int {
	if term.Call != "" {
		return -1
	}
	return slices.Index(s.pathColumns, term.Column)
}
