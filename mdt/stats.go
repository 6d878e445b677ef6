package mdt

import (
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// mergedStats are the statistics of one file or partition, merged from all versions of its key.
type mergedStats struct {
	filter.Range
	file       string
	values     int64
	mayHideNaN bool // see stats.mayHideNaN
}

type fileRangesKey struct {
	revision                            table.Revision
	index, column, valueType, partition string
}

// FileRanges returns the range of a column in each file of a partition, by file name, from the
// column_stats index or an expression index. column must have the type that the query sees:
// statistics that were recorded under another type give no bounds. Do not modify the result.
func (t *Table) FileRanges(ctx context.Context, index string, column arrow.Field, partition string) (map[string]filter.Range, error) {
	key := fileRangesKey{t.latest.Revision(partition), index, column.Name, column.Type.Fingerprint(), partition}
	return loadAcrossCommits(ctx, t, key, func() (map[string]filter.Range, int64, error) {
		merged, err := t.mergeStats(ctx, index, column, nameID(column.Name)+partitionID(partition))
		ranges, size := make(map[string]filter.Range, len(merged)), int64(0)
		for _, s := range merged {
			if !s.mayHideNaN || s.values <= minRowGroupRows {
				ranges[path.Base(s.file)] = s.Range
				size += s.size()
			}
		}
		return ranges, size, err
	})
}

// PartitionRanges returns the range of a column in each of the partitions, from the partition_stats
// index, and the bytes that the result takes.
func (t *Table) PartitionRanges(ctx context.Context, column arrow.Field, partitions []string) ([]filter.Range, int64, error) {
	// A partition's statistics leave out the files that have none for the column, such as those
	// written before it was indexed. That shows as a lower value count than that of
	// _hoodie_commit_time, which every file has.
	columns := []arrow.Field{column, {Name: table.CommitTimeColumn, Type: arrow.Null}}
	found, err := parallel.Map(columns, func(column arrow.Field) (map[string]mergedStats, error) {
		return t.partitionStats(ctx, column, partitions)
	})
	if err != nil {
		return nil, 0, err
	}
	ranges, size := make([]filter.Range, len(partitions)), int64(0)
	for i, partition := range partitions {
		id := partitionID(partition)
		s := found[0][id]
		proven := s.values > 0 && s.values == found[1][id].values
		if proven && s.mayHideNaN {
			if proven = s.values <= minRowGroupRows; proven {
				files, err := t.Files(ctx, partition)
				if err != nil {
					return nil, 0, err
				}
				proven = len(files) == 1
			}
		}
		if size += s.size(); proven {
			ranges[i] = s.Range
		}
	}
	return ranges, size, nil
}

// partitionStats returns the statistics of a column in at least some partitions, by [partitionID].
func (t *Table) partitionStats(ctx context.Context, column arrow.Field, partitions []string) (map[string]mergedStats, error) {
	const fewPartitions = 16 // Up to here, looking each up costs less than reading all.
	if len(partitions) > fewPartitions {
		return t.mergeStats(ctx, PartitionStats, column, nameID(column.Name))
	}
	found, err := mapReads(t, partitions, func(partition string) (map[string]mergedStats, error) {
		return t.mergeStats(ctx, PartitionStats, column, nameID(column.Name)+partitionID(partition))
	})
	byID := make(map[string]mergedStats, len(partitions))
	for i, merged := range found {
		byID[partitionID(partitions[i])] = merged[""]
	}
	return byID, err
}

func (s *mergedStats) size() int64 {
	low, _ := s.Min.Any().(string)
	high, _ := s.Max.Any().(string)
	return int64(128 + len(s.file) + len(low) + len(high))
}

// mergeStats reads the statistics whose keys have a prefix, and returns them by the rest of the
// key.
func (t *Table) mergeStats(ctx context.Context, index string, column arrow.Field, prefix string) (map[string]mergedStats, error) {
	versions, err := t.scan(ctx, index, keyQuery{text: prefix, prefix: true})
	if err != nil {
		return nil, err
	}
	merged := make(map[string]mergedStats, len(versions))
	for _, version := range versions {
		s := stats{deleted: true, computed: index != ColumnStats && index != PartitionStats}
		if _, err := version.decode(statsPayload, func(c *avro.Cursor) { s.read(c, version.layer.layout.fields[statsPayload]) }); err != nil {
			return nil, err
		}
		key := string(version.key[len(prefix):])
		if s.deleted {
			delete(merged, key)
			continue
		}
		next := mergedStats{s.safeRange(column), string(s.file), s.values, s.mayHideNaN()}
		// Newer bounds only ever widen older ones, even if they are marked as replacing them
		// (isTightBound). Logs are ordered by when their writers began, and the last to begin may
		// not have seen the others' rows.
		if older, ok := merged[key]; ok {
			next = mergedStats{older.Union(next.Range), next.file, older.values + next.values, older.mayHideNaN || next.mayHideNaN}
		}
		merged[key] = next
	}
	return merged, nil
}

// stats is a HoodieMetadataColumnStats. Counts are -1 when unknown.
type stats struct {
	file                 []byte
	min, max             bound
	values, nulls, bytes int64
	deleted              bool
	// valueType is the logical type of the bounds. It is untyped in version 1 records, which also
	// occur in version 2 indexes.
	valueType valueType
	scale     int32
	computed  bool // by Spark, for an expression index, and not copied from a footer
}

func (s *stats) read(c *avro.Cursor, fields int) {
	s.file = optionalBytes(c)
	optionalBytes(c) // The column.
	s.min, s.max = readBound(c), readBound(c)
	s.values, s.nulls = optionalLong(c), optionalLong(c)
	optionalLong(c) // Compressed bytes.
	s.bytes, s.deleted = optionalLong(c), c.Bool()
	if fields > 9 {
		c.Bool() // Whether the bounds replace older ones.
	}
	if s.scale = wrapperScale; fields > 10 && present(c) {
		s.valueType = valueType(c.Long())
		if _, scale, ok := strings.Cut(string(optionalBytes(c)), ","); s.valueType == decimalType {
			n, err := strconv.ParseUint(scale, 10, 6)
			if s.scale = int32(n); !ok || err != nil {
				s.min, s.max = bound{}, bound{}
			}
		}
	}
}
