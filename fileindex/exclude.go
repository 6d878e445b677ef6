package fileindex

import (
	"context"
	"fmt"
	"slices"

	"hudiflight/filter"
	"hudiflight/table"
)

// PathValues are the values that a partition's path gives some columns.
//
// They let a caller prune by a condition that a filter cannot express, such as month(day) = 3: it
// gets them from [Index.PathValues], and puts the paths that fail in [Query.Exclude].
type PathValues struct {
	// Path is a partition, or a directory whose partitions all have these values.
	Path string
	// Rows has one row for each way to interpret the path. The first Likely rows are what a common
	// writer means by it. The others are only possible: the path 2024/01/05 could also be the value
	// 2024-01/05.
	Rows   [][]filter.Value
	Likely int
}

// PathValues returns the values of some partition columns, or of [table.PartitionPathColumn], for
// the paths that a query would read. It leaves out those that do not give the values exactly.
func (x *Index) PathValues(ctx context.Context, snapshot *table.Snapshot, query Query, columns []string) ([]PathValues, error) {
	if x.options.DisablesPaths() {
		return nil, nil
	}
	listing := x.Locate(snapshot, query)
	listing.collector = &pathCollector{columns: columns}
	_, err := listing.All(ctx)
	return listing.collector.found, err
}

// A pathCollector gathers the result of [Index.PathValues]. The search drops each path that is
// collected, so that its files are not listed.
type pathCollector struct {
	columns []string
	found   []PathValues
}

// exclude drops the partitions that the caller rules out.
func (s *search) exclude(ctx context.Context, partitions []*partition) ([]*partition, error) {
	if len(s.query.Exclude) > 0 {
		partitions = keepIf(partitions, func(p *partition) bool { return !s.query.Exclude[p.path] })
	}
	if s.collector != nil {
		return keepIf(partitions, func(p *partition) bool {
			values, exact := s.pathValues(p, s.collector.columns)
			if exact {
				s.collector.found = append(s.collector.found, values)
			}
			return !exact
		}), nil
	}
	if s.query.Sift != nil {
		return s.applySift(ctx, partitions)
	}
	return partitions, nil
}

// pathValues returns the values that a path gives the columns. exact is false if the path gives
// only a range for one of them.
func (s *search) pathValues(p *partition, columns []string) (values PathValues, exact bool) {
	values = PathValues{Path: p.path, Likely: len(p.interpretations)}
	if p.slashesInValues(len(s.snapshot.PartitionColumns())) > 0 {
		values.Likely = min(values.Likely, 1)
	}
	for _, interpretation := range p.interpretations {
		row := make([]filter.Value, len(columns))
		for i, column := range columns {
			at := slices.Index(s.pathColumns, column)
			if at < 0 {
				return values, false
			}
			r := interpretation[at]
			if row[i] = r.Min; !r.NoValues && (!r.NoNulls || r.Min.IsNull() || r.Min != r.Max) {
				return values, false
			}
		}
		values.Rows = append(values.Rows, row)
	}
	return values, true
}

// applySift runs the callback of the deprecated [Query.Sift].
func (s *search) applySift(ctx context.Context, partitions []*partition) ([]*partition, error) {
	var rows [][]filter.Value
	spans := map[*partition][2]int{}
	for _, p := range partitions {
		if values, exact := s.pathValues(p, s.query.SiftColumns); exact {
			spans[p], rows = [2]int{len(rows), len(rows) + len(values.Rows)}, append(rows, values.Rows...)
		}
	}
	if len(rows) == 0 {
		return partitions, nil
	}
	passed, err := s.query.Sift(ctx, rows)
	if err != nil {
		return nil, err
	} else if len(passed) != len(rows) {
		return nil, fmt.Errorf("the test of partitions gave %d answers for %d rows", len(passed), len(rows))
	}
	return keepIf(partitions, func(p *partition) bool {
		span, tested := spans[p]
		return !tested || slices.Contains(passed[span[0]:span[1]], true)
	}), nil
}
