package fileindex

import (
	"slices"
	"strings"
	"sync"

	"hudiflight/filter"
	"hudiflight/table"
)

// partitionsPerBlock is how many neighbouring partitions one test can rule out.
const partitionsPerBlock = 64

// A partition is also any directory on the way to one.
type partition struct {
	path string
	at   int // in its level
	// stray is set if writers also recorded it under a name with stray slashes.
	// Neither its path nor what the indexes hold under that path then covers every row.
	stray bool
	// readings are the alternatives that the path allows for the path columns.
	// They are set by the level's first call of zones.
	readings [][]filter.Range
}

// A level is a sorted set of partitions, shared between queries.
type level struct {
	partitions []*partition
	// zones returns what the paths say about each path column. Queries that test none never pay for that.
	zones func() []zones
}

// pathColumnsOf returns the columns that a path speaks of.
func pathColumnsOf(snapshot *table.Snapshot) []string {
	return append(snapshot.PartitionColumns(), table.PartitionPathColumn)
}

// newLevel takes partitions by their recorded names. With below set, what it
// knows about each also holds for those in its subdirectories.
func newLevel(snapshot *table.Snapshot, names []string, below bool) *level {
	all := make([]partition, len(names))
	for i, name := range names {
		dir := table.PartitionDir(name)
		all[i] = partition{path: dir, stray: dir != name}
	}
	slices.SortFunc(all, func(a, b partition) int { return strings.Compare(a.path, b.path) })
	l := &level{}
	for i := range all {
		if last := len(l.partitions) - 1; last >= 0 && l.partitions[last].path == all[i].path {
			l.partitions[last].stray = l.partitions[last].stray || all[i].stray
		} else {
			all[i].at, l.partitions = last+1, append(l.partitions, &all[i])
		}
	}
	l.zones = sync.OnceValue(func() []zones {
		columns := make([]zones, len(pathColumnsOf(snapshot)))
		for _, p := range l.partitions {
			p.read(snapshot, below)
			for _, reading := range p.readings {
				for i, r := range reading {
					columns[i].add(p.at, r)
				}
			}
		}
		return columns
	})
	return l
}

func (p *partition) read(snapshot *table.Snapshot, below bool) {
	own := filter.Exactly(filter.Text(p.path))
	if p.stray || below && p.path == "" {
		p.readings = [][]filter.Range{make([]filter.Range, len(pathColumnsOf(snapshot)))}
		return
	} else if below {
		own.Max = filter.Text(p.path + "0") // '0' follows '/'.
	}
	for _, reading := range snapshot.PartitionRanges(p.path, below) {
		p.readings = append(p.readings, append(slices.Clip(reading), own))
	}
}

// slashesInValues returns how many slashes of the path do not separate its fields.
func (p *partition) slashesInValues(fields int) int {
	return max(strings.Count(p.path, "/")+1-fields, 0)
}

// size estimates the bytes that the level takes once its paths are read.
func (l *level) size(snapshot *table.Snapshot) (size int64) {
	fields := len(snapshot.PartitionColumns())
	for _, p := range l.partitions {
		// Each slash within a value may have been a dash, which doubles the readings.
		size += 256 + 192*int64(fields+1)<<min(p.slashesInValues(fields), 6)
	}
	return size
}

// find returns the partition in a directory, or nil, among sorted ones.
func find(partitions []*partition, dir string) *partition {
	if at, ok := slices.BinarySearchFunc(partitions, dir, func(p *partition, dir string) int { return strings.Compare(p.path, dir) }); ok {
		return partitions[at]
	}
	return nil
}

// zones hold the range of one column in each block of a level's partitions.
type zones []filter.Range

// add widens the block of a partition. Partitions come in order.
func (z *zones) add(at int, r filter.Range) {
	if block := at / partitionsPerBlock; block < len(*z) {
		(*z)[block] = (*z)[block].Union(r)
	} else {
		*z = append(*z, r)
	}
}

// narrow returns the partitions of a level that pass a test, and skips that for
// the blocks that the query's filter rules out. zonesOf may return nil.
func (s *search) narrow(partitions []*partition, zonesOf func(filter.Term) zones, test func(*partition) bool) []*partition {
	block, possible := -1, false
	return keepIf(partitions, func(p *partition) bool {
		if p.at/partitionsPerBlock != block {
			block = p.at / partitionsPerBlock
			possible = filter.MayMatch(s.query.Filter, func(term filter.Term) filter.Range {
				if z := zonesOf(term); z != nil {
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
	test := func(reading []filter.Range) bool {
		return filter.MayMatch(s.query.Filter, func(term filter.Term) filter.Range {
			if r, ok := indexed(term); ok {
				return r
			} else if at := s.pathColumn(term); at >= 0 {
				return reading[at]
			}
			return filter.Range{}
		})
	}
	if s.pathColumns == nil {
		return test(nil)
	}
	return slices.ContainsFunc(p.readings, test)
}

func (s *search) pathColumn(term filter.Term) int {
	if term.Call != "" {
		return -1
	}
	return slices.Index(s.pathColumns, term.Column)
}
