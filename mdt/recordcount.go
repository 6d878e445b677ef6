package mdt

import (
	"context"
	"maps"
	"path"
	"slices"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
)

type recordCountKey struct{ table tableID }

// CheckRecordCount fails if the record index has fewer entries than the table is known to have
// rows. The index then misses some rows: those that share a key with another, or whose delete lost
// the merge. On a healthy table the check needs only commit metadata, and opens no shard.
func (t *Table) CheckRecordCount(ctx context.Context) error {
	set, err := t.shards(ctx, RecordIndex)
	if err != nil {
		return err
	}
	_, err = loadCached(ctx, t.cache, recordCountKey{t.id()}, func() (bool, int64, error) {
		shards, rows := slices.Concat(slices.Collect(maps.Values(set))...), t.minRows()
		if t.recordedEntries(shards) >= rows {
			return true, 0, nil
		}
		entries, err := t.countEntries(ctx, shards)
		if err == nil && entries < rows {
			err = fault.Corrupt("it has %d keys for at least %d rows, so keys are repeated or lost; remove any repeated rows, and rebuild the index", entries, rows)
		}
		return err == nil, 0, err
	})
	return err
}

// recordedEntries returns the entries that active commits say they put in the shards' files.
func (t *Table) recordedEntries(shards []*shard) (entries int64) {
	live := map[string]bool{}
	for _, s := range shards {
		for _, file := range s.slice.Files() {
			live[path.Base(file.Path)] = true
		}
	}
	for _, commit := range t.snapshot.Timeline().Commits() {
		for _, writes := range commit.Writes {
			for _, write := range writes {
				if live[path.Base(write.Path)] && t.snapshot.Sees(commit.Requested) {
					entries += write.Rows
				}
			}
		}
	}
	return entries
}

// countEntries returns the entries in the shards' files, every version of a key counted.
func (t *Table) countEntries(ctx context.Context, shards []*shard) (entries int64, err error) {
	layers, err := parallel.Map(shards, func(s *shard) ([]*layer, error) { return t.layers(ctx, s) })
	for _, l := range slices.Concat(layers...) {
		if l.file != nil {
			entries += l.file.Len()
		}
	}
	return entries, err
}

// Compacted is the part of a record index that is no longer in logs, and so has one entry for each key.
type Compacted struct {
	Entries int64
	// Instant is the time of the newest base file or log compaction.
	Instant string
}

// CompactedRecords returns the zero value for a record index that still has every entry ever written.
func (t *Table) CompactedRecords(ctx context.Context) (compacted Compacted, _ error) {
	set, err := t.shards(ctx, RecordIndex)
	if err != nil {
		return compacted, err
	}
	shards := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(set))...), func(s *shard) bool { return s.slice.Base == nil })
	layers, err := parallel.Map(shards, func(s *shard) ([]*layer, error) { return t.layers(ctx, s) })
	if err != nil {
		return compacted, err
	}
	for i, s := range shards {
		if compacted.Instant = max(compacted.Instant, s.slice.Base.Instant); layers[i][0].file != nil {
			compacted.Entries += layers[i][0].file.Len()
		}
	}
	for _, commit := range t.snapshot.Timeline().Commits() {
		if commit.Operation == "LOG_COMPACT" {
			compacted.Instant = max(compacted.Instant, commit.Requested)
		}
	}
	return compacted, nil
}
