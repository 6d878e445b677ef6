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

// A summary is the merged versions of one key of statistics.
type summary struct {
	filter.Range
	file   string
	values int64
	zeroed bool // see stats.zeroed
}

type fileRangesKey struct {
	table                               *Table
	index, column, valueType, partition string
}

// FileRanges returns, by file name, what the column_stats index or an expression
// index proves about a column in one partition. column has the type of the
// values as the query sees them; a file whose statistics have another gives no proof.
// Do not modify the result.
func (t *Table) FileRanges(ctx context.Context, index string, column arrow.Field, partition string) (map[string]filter.Range, error) {
	key := fileRangesKey{t, index, column.Name, column.Type.Fingerprint(), partition}
	return remember(ctx, t.cache, key, func() (map[string]filter.Range, int64, error) {
		summaries, err := t.summarize(ctx, index, column, nameID(column.Name)+partitionID(partition))
		ranges, size := make(map[string]filter.Range, len(summaries)), int64(0)
		for _, s := range summaries {
			if !s.zeroed || s.values <= fewestRowsInGroup {
				ranges[path.Base(s.file)] = s.Range
				size += s.size()
			}
		}
		return ranges, size, err
	})
}

// PartitionRanges returns what the partition_stats index proves about a column in
// each of the partitions, and the bytes that the result takes.
func (t *Table) PartitionRanges(ctx context.Context, column arrow.Field, partitions []string) ([]filter.Range, int64, error) {
	// Writers leave out the files that lack statistics of a column, such as those from
	// before it was indexed. Then it has fewer values than a column that every file has.
	columns := []arrow.Field{column, {Name: table.CommitTimeColumn, Type: arrow.Null}}
	found, err := parallel.Map(columns, func(column arrow.Field) (map[string]summary, error) {
		return t.summarize(ctx, PartitionStats, column, nameID(column.Name))
	})
	if err != nil {
		return nil, 0, err
	}
	ranges, size := make([]filter.Range, len(partitions)), int64(0)
	for i, partition := range partitions {
		id := partitionID(partition)
		s := found[0][id]
		proven := s.values > 0 && s.values == found[1][id].values
		if proven && s.zeroed {
			if proven = s.values <= fewestRowsInGroup; proven {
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

func (s *summary) size() int64 {
	low, _ := s.Min.Any().(string)
	high, _ := s.Max.Any().(string)
	return int64(128 + len(s.file) + len(low) + len(high))
}

// summarize merges the statistics whose keys have a prefix, by the rest of the key.
func (t *Table) summarize(ctx context.Context, index string, column arrow.Field, prefix string) (map[string]summary, error) {
	versions, err := t.scan(ctx, index, search{text: prefix, prefix: true})
	if err != nil {
		return nil, err
	}
	summaries := make(map[string]summary, len(versions))
	for _, version := range versions {
		s := stats{deleted: true, computed: index != ColumnStats && index != PartitionStats}
		if _, err := version.decode(statsPayload, func(c *avro.Cursor) { s.read(c, version.layer.layout.fields[statsPayload]) }); err != nil {
			return nil, err
		}
		key := string(version.key[len(prefix):])
		if s.deleted {
			delete(summaries, key)
			continue
		}
		next := summary{s.proof(column), string(s.file), s.values, s.zeroed()}
		// Even bounds that claim to replace the older ones only widen them: logs are
		// ordered by when writers began, and the last to begin may not have seen the others.
		if older, ok := summaries[key]; ok {
			next = summary{older.Union(next.Range), next.file, older.values + next.values, older.zeroed || next.zeroed}
		}
		summaries[key] = next
	}
	return summaries, nil
}

// stats is a HoodieMetadataColumnStats. Counts are -1 when unknown.
type stats struct {
	file                 []byte
	min, max             bound
	values, nulls, bytes int64
	deleted              bool
	// valueType refines the wrappers of the bounds. It is untyped in the first
	// layout, whose records also occur in indexes of the second.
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
