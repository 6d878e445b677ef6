package fileindex

import (
	"context"
	"slices"
	"strings"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/mdt"
	"hudiflight/reader"
	"hudiflight/table"
)

// This file has the stricter rules for the columns in [Query.Inferred].

const errUnprovenRecords = skipReason("the keys come from a join, and the counts do not prove that it has every row")

func (s *search) isInferred(column string) bool {
	return slices.ContainsFunc(s.query.Inferred, func(inferred string) bool { return strings.EqualFold(inferred, column) })
}

// trustStats returns the statistics of a column in a file or a partition, as far as they can be relied
// on. Hudi counts as null the rows that it found no bounds for, so only a range without nulls is sure
// to cover a partition, and only one with values to cover a file.
func (s *search) trustStats(column string, r filter.Range, ofPartition bool) filter.Range {
	if (r.NoValues || ofPartition && !r.NoNulls) && s.isInferred(column) {
		return filter.Range{}
	}
	return r
}

// shownColumns reports, for each path column, whether the rows of a partition show the value in its
// path. Otherwise an update may have given a row another value, and left it there.
func (p *partition) shownColumns(snapshot *table.Snapshot) []bool {
	columns := pathColumnsOf(snapshot)
	shown := make([]bool, len(columns))
	for i, column := range columns {
		inexact := slices.ContainsFunc(p.interpretations, func(ranges []filter.Range) bool {
			return !ranges[i].NoValues && (ranges[i].Min.IsNull() || ranges[i].Min != ranges[i].Max)
		})
		// Only a path of several fields can be split in several ways.
		splitsOneWay := len(p.interpretations) == 1 || len(columns) == 2
		shown[i] = column == table.PartitionPathColumn ||
			snapshot.PathDecides(column) && !inexact && (splitsOneWay || snapshot.PathRule(p.path, column) != nil)
	}
	return shown
}

type recordProofKey struct{ snapshot string }

// proveRecordIndex fails if inferred tests lead to the record index, and that may lack a row.
//
// Compacting the index keeps one place for each key, and none for a key whose delete lost the merge.
// What has happened since is in its logs. So it is complete if it then had an entry for every row.
func (s *search) proveRecordIndex(ctx context.Context, l keyLookup) error {
	columns := append([]string{table.RecordKeyColumn}, s.snapshot.Config().KeyFields...)
	for _, d := range s.indexes {
		if slices.Contains(l.secondaryIndexes, d.Name) {
			columns = append(columns, d.Columns...)
		}
	}
	if !slices.ContainsFunc(columns, s.isInferred) {
		return nil
	}
	proven, err := cache.Load(ctx, s.cache, recordProofKey{s.snapshot.ID()}, func() (bool, int64, error) {
		compacted, err := s.meta.CompactedRecords(ctx)
		if err != nil || compacted == (mdt.Compacted{}) {
			return true, 0, err
		}
		added, known := rowsAddedAfter(s.snapshot.Timeline().Commits(), compacted.Instant)
		if !known {
			return false, 0, nil
		}
		rows, err := s.rowsInBaseFiles(ctx)
		return rows-added == compacted.Entries, 0, err
	})
	if err == nil && !proven {
		return errUnprovenRecords
	}
	return err
}

// rowsAddedAfter returns by how much the rows in base files have grown after a time, if the commits tell.
func rowsAddedAfter(commits []*table.Commit, instant string) (rows int64, known bool) {
	for _, commit := range commits {
		if commit.Checkpoint() <= instant || commit.Operation == "CLUSTER" {
			continue
		} else if commit.IsBlank() || len(commit.Replaced) > 0 {
			return 0, false
		}
		for _, writes := range commit.Writes {
			for _, write := range writes {
				if !write.IsLog() {
					rows += write.Inserts - write.Deletes
				}
			}
		}
	}
	return rows, true
}

func (s *search) rowsInBaseFiles(ctx context.Context) (rows int64, _ error) {
	all, err := s.Locate(s.snapshot, Query{BaseOnly: true}).All(ctx)
	if err != nil {
		return 0, err
	}
	counts, err := parallel.Map(all, func(slice table.Slice) (int64, error) { return reader.BaseRows(ctx, s.snapshot, slice) })
	for _, count := range counts {
		rows += count
	}
	return rows, err
}
