package mdt

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/parallel"
)

const recordIndexPrefix = "record-index"

// A Location is a file group that the record index has placed a key in.
type Location struct {
	Key, Partition, FileID string
	// Former is set if the key has since been moved or deleted. Its row may still
	// be there: writers also record the deletes that lose the merge.
	Former bool
}

// IsGlobal reports whether one record index covers the whole table, rather than one for each
// partition.
func (t *Table) IsGlobal(ctx context.Context) (bool, error) {
	set, err := t.shards(ctx, RecordIndex)
	return set[recordIndexPrefix] != nil, err
}

// Locate looks up record keys in a global record index.
func (t *Table) Locate(ctx context.Context, keys []string) ([]Location, error) {
	shards, err := t.globalShards(ctx, RecordIndex)
	if err != nil {
		return nil, err
	}
	return t.locate(ctx, shards, keys)
}

// LocateIn looks up record keys in the record index of one partition.
func (t *Table) LocateIn(ctx context.Context, partition string, keys []string) ([]Location, error) {
	set, err := t.shards(ctx, RecordIndex)
	if err != nil {
		return nil, err
	}
	shards := set[recordIndexPrefix+"-"+escapeFileName(partition)]
	if shards == nil {
		return nil, fault.Corrupt("the record index has no shard for partition %q", partition)
	}
	return t.locate(ctx, shards, keys)
}

func escapeFileName(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^_-", b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func (t *Table) locate(ctx context.Context, shards []*shard, keys []string) ([]Location, error) {
	byShard := map[int][]string{}
	for _, key := range keys {
		number := shardNumber(key, len(shards))
		byShard[number] = append(byShard[number], key)
	}
	found, err := parallel.Map(slices.Sorted(maps.Keys(byShard)), func(number int) ([]Location, error) {
		slices.Sort(byShard[number]) // Each block is then read once, however small the cache.
		found, err := mapReads(t, byShard[number], func(key string) ([]Location, error) { return t.locateKey(ctx, shards, number, key) })
		return slices.Concat(found...), cmp.Or(err, ctx.Err())
	})
	return slices.Concat(found...), err
}

// locateKey looks up a key in the shard of the given number, to which it hashes.
func (t *Table) locateKey(ctx context.Context, shards []*shard, number int, key string) (locations []Location, _ error) {
	versions, err := t.find(ctx, shards[number], keyQuery{text: key})
	if err == nil && len(versions) == 0 {
		err = t.checkShardCount(ctx, shards, number, wholeKey)
	}
	if err != nil {
		return nil, err
	}
	for i, version := range versions {
		location := Location{Key: key, Former: i < len(versions)-1}
		if live, err := version.decode(locationPayload, location.read); err != nil {
			return nil, err
		} else if live {
			locations = append(locations, location)
		}
	}
	return locations, nil
}

// read decodes a HoodieRecordIndexInfo. A file ID is stored as it is (encoding 1),
// or as the halves of a UUID and the number that follows it, if any.
func (l *Location) read(c *avro.Cursor) {
	l.Partition = string(optionalBytes(c))
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], uint64(optionalLong(c)))
	binary.BigEndian.PutUint64(id[8:], uint64(optionalLong(c)))
	number, text := optionalLong(c), optionalBytes(c)
	optionalLong(c) // When the key was written.
	switch {
	case c.Index(2) == 1:
		l.FileID = string(text)
	case number < 0:
		l.FileID = id.String()
	default:
		l.FileID = id.String() + "-" + strconv.FormatInt(number, 10)
	}
}

// GroupsWithCompactedDeletes returns, by partition, the file groups that may hold rows of which the
// record index has no trace.
//
// A writer removes a key from the index when it logs a delete, even if the delete then loses the
// merge. Until the index is compacted, the key's earlier entry is still found, as a [Location] with
// Former set. After that, the row may be in any group that had logged deletes by then. Only active
// commits are examined.
func (t *Table) GroupsWithCompactedDeletes(ctx context.Context) (map[string][]string, error) {
	set, err := t.shards(ctx, RecordIndex)
	if err != nil {
		return nil, err
	}
	return loadCached(ctx, t.cache, compactedDeletesKey{t.id()}, func() (map[string][]string, int64, error) {
		compacted, groups, size := t.compactedAt(set), map[string][]string{}, int64(0)
		for _, commit := range t.data.Commits() {
			for partition, writes := range commit.Writes {
				for _, write := range writes {
					if write.Deletes > 0 && write.IsLog() && commit.Requested <= compacted {
						groups[partition], size = append(groups[partition], write.FileID), size+64
					}
				}
			}
		}
		return groups, size, nil
	})
}

type compactedDeletesKey struct{ table tableID }

// compactedAt returns the latest instant at which a compaction may have dropped old versions of
// keys from the shards, or "".
func (t *Table) compactedAt(set shardSet) (instant string) {
	for _, series := range set {
		for _, s := range series {
			if s.slice.Base != nil {
				instant = max(instant, s.slice.Base.Instant)
			}
		}
	}
	for _, commit := range t.snapshot.Timeline().Commits() {
		if commit.Operation == "LOG_COMPACT" {
			instant = max(instant, commit.Requested)
		}
	}
	return instant
}
