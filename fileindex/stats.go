package fileindex

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/mdt"
	"hudiflight/table"
)

// When at most one in fewPartitions of a table's partitions is left, their column statistics cost
// less to read than the partition statistics of the whole table.
const fewPartitions = 32

const errCustomMerger = skipReason("a custom merger can make values that no file has")

// statsColumns returns the columns that the filter tests and an index has statistics of.
func (s *search) statsColumns(ctx context.Context, d mdt.Definition) []arrow.Field {
	var columns []arrow.Field
	var reason error
	for _, term := range s.terms {
		if term.Call != "" || s.snapshot.PathDecides(term.Column) || d.Columns != nil && !slices.Contains(d.Columns, term.Column) {
			continue
		}
		if column, err := s.column(ctx, term.Column); err != nil {
			reason = err
		} else {
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 && reason != nil {
		s.skip(ctx, d.Name, reason)
	}
	return columns
}

// mergeKeepsValues reports whether every value of a merged row comes from one of the slice's files.
// A custom merger may compute new values, which statistics do not cover.
func (s *search) mergeKeepsValues() bool {
	if !s.snapshot.Config().MergeOnRead || s.query.BaseOnly {
		return true
	}
	rules, err := s.snapshot.MergeRules()
	return err == nil && rules.Custom == ""
}

// partitionRanges are the statistics of one column in the known partitions.
type partitionRanges struct {
	each      []filter.Range
	blocks    zoneMap
	revisions []table.Revision // of the partitions, when their ranges were read
	size      int64
}

type partitionRangesKey struct {
	known  uint64 // the ID of the set
	column string
}

// usePartitionStats prunes the queued partitions. It returns the statistics that it used, or nil.
func (s *search) usePartitionStats(ctx context.Context) map[filter.Term]*partitionRanges {
	d, ok := s.usable(mdt.PartitionStats)
	if !ok {
		return nil
	}
	columns := s.statsColumns(ctx, d)
	_, byFile := s.usable(mdt.ColumnStats)
	switch {
	case len(columns) == 0:
		return nil
	case s.pruners[0].name != mdt.Files:
		s.skip(ctx, d.Name, errNoFilesIndex)
		return nil
	case s.query.Groups != nil || len(s.queue) == 0 || byFile && (len(s.queue) == 1 || len(s.queue)*fewPartitions <= len(s.known.partitions)):
		s.skip(ctx, d.Name, skipReason("few partitions are left"))
		return nil
	case !s.mergeKeepsValues():
		s.skip(ctx, d.Name, errCustomMerger)
		return nil
	}
	stats := map[filter.Term]*partitionRanges{}
	for _, column := range columns {
		ranges, err := s.partitionRanges(ctx, column)
		if err != nil {
			s.skip(ctx, d.Name, err)
			return nil
		}
		stats[filter.Term{Column: column.Name}] = ranges
	}
	s.queue = s.prunePartitions(s.queue, func(term filter.Term) zoneMap {
		if ranges := stats[term]; ranges != nil {
			return ranges.blocks
		}
		return nil
	}, func(p *partition) bool {
		return s.mayMatch(p, func(term filter.Term) (filter.Range, bool) {
			if ranges := stats[term]; ranges != nil {
				return s.trustStats(term.Column, ranges.each[p.at], true), true
			}
			return filter.Range{}, false
		})
	})
	s.stages = append(s.stages, stage{name: d.Name, detail: onColumns(columns), partitions: len(s.queue)})
	return stats
}

// partitionRanges reads the statistics of only those partitions that have changed since they were
// last read.
func (s *search) partitionRanges(ctx context.Context, column arrow.Field) (*partitionRanges, error) {
	return loadRevised(ctx, s, partitionRangesKey{s.known.id, column.Name}, func(last *partitionRanges) (*partitionRanges, int64, error) {
		known := s.known.partitions
		ranges := &partitionRanges{each: make([]filter.Range, len(known)), revisions: make([]table.Revision, len(known))}
		var changed []*partition
		var paths []string
		for i, p := range known {
			if ranges.revisions[i] = s.snapshot.Revision(p.path); last != nil && last.revisions[i] == ranges.revisions[i] {
				ranges.each[i], ranges.size = last.each[i], last.size
			} else if !p.straySlashes {
				changed, paths = append(changed, p), append(paths, p.path)
			}
		}
		read, size, err := s.meta.PartitionRanges(ctx, column, paths)
		if err != nil {
			return nil, 0, err
		}
		for i, p := range changed {
			ranges.each[p.at] = read[i]
		}
		for i, r := range ranges.each {
			ranges.blocks.add(i, r)
		}
		ranges.size = max(ranges.size, size)
		return ranges, ranges.size + 24*int64(len(known)), nil
	})
}

func onColumns(columns []arrow.Field) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return "on " + strings.Join(names, ", ")
}

func (s *search) useColumnStats(ctx context.Context, d mdt.Definition, partitionStats map[filter.Term]*partitionRanges) {
	columns := s.statsColumns(ctx, d)
	if len(columns) == 0 {
		return
	}
	indexes := map[filter.Term]rangeSource{}
	for _, column := range columns {
		indexes[filter.Term{Column: column.Name}] = s.statsRanges(d.Name, column, func(r filter.Range) filter.Range { return s.trustStats(column.Name, r, false) })
	}
	keep := s.pruneByRanges(indexes)
	s.pruners = append(s.pruners, pruner{stage{name: d.Name, detail: onColumns(columns)}, func(ctx context.Context, p *partition, all []table.Slice) ([]table.Slice, error) {
		// The column statistics of a partition's only slice repeat the partition's statistics.
		redundant := len(all) == 1 && partitionStats != nil
		for _, ranges := range partitionStats {
			redundant = redundant && !ranges.each[p.at].Max.IsNull()
		}
		if redundant {
			return nil, skipReason("its one slice has passed the partition statistics")
		}
		return keep(ctx, p, all)
	}})
}
