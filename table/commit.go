package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/storage"
)

// A Commit is what a completed write recorded. Do not modify it.
type Commit struct {
	Instant
	Operation string             // UPSERT, DELETE, COMPACT, CLUSTER...
	Writes    map[string][]Write // by partition path
	// Replaced holds the IDs of the file groups that the commit replaces, by partition path.
	Replaced map[string][]string
	Extra    map[string]string

	// partitionAliases holds the recorded partition names that differ from their [PartitionDir].
	partitionAliases []string
	// unknownFile is the path of a written file whose name has an unknown shape, or "".
	unknownFile string
	// external is set if the commit adds or removes external files.
	external bool
	// bytes is about what the commit takes in memory.
	bytes int64
}

// A Write is what a commit recorded about one file.
type Write struct {
	FileID string `json:"fileId" avro:"fileId"`
	Path   string `json:"path" avro:"path"`
	// BaseFile is the name of the base file that a log was written against, if recorded.
	BaseFile string `json:"baseFile" avro:"baseFile"`
	// PreviousCommit is the instant of the slice that was changed, or "null".
	PreviousCommit string `json:"prevCommit" avro:"prevCommit"`
	Rows           int64  `json:"numWrites" avro:"numWrites"`
	Inserts        int64  `json:"numInserts" avro:"numInserts"`
	Deletes        int64  `json:"numDeletes" avro:"numDeletes"`
	Updates        int64  `json:"numUpdateWrites" avro:"numUpdateWrites"`
	Errors         int64  `json:"totalWriteErrors" avro:"totalWriteErrors"`
	Bytes          int64  `json:"totalWriteBytes" avro:"totalWriteBytes"`
	// MinEventTime and MaxEventTime are epoch milliseconds, or nil.
	MinEventTime *int64 `json:"minEventTime" avro:"minEventTime"`
	MaxEventTime *int64 `json:"maxEventTime" avro:"maxEventTime"`
}

// IsLog reports whether the write was to a log rather than to a base file.
func (w Write) IsLog() bool { return isLogName(path.Base(w.Path)) }

// IsService reports whether the commit is a table service: a compaction, log compaction or
// clustering, which only rearranges rows.
func (c *Commit) IsService() bool {
	return c.Operation == "COMPACT" || c.Operation == "LOG_COMPACT" || c.Operation == "CLUSTER"
}

// IsBlank reports whether the commit's metadata file is empty. Its data files are committed
// all the same, and may be in any file group.
func (c *Commit) IsBlank() bool { return c.Operation == "" && c.Writes == nil }

// commitMetadata is HoodieCommitMetadata and HoodieReplaceCommitMetadata.
type commitMetadata struct {
	Operation string              `json:"operationType" avro:"operationType"`
	Writes    map[string][]Write  `json:"partitionToWriteStats" avro:"partitionToWriteStats"`
	Replaced  map[string][]string `json:"partitionToReplaceFileIds" avro:"partitionToReplaceFileIds"`
	Extra     map[string]string   `json:"extraMetadata" avro:"extraMetadata"`
}

func (m *commitMetadata) commit(instant Instant) *Commit {
	partitionAliases := append(rekeyByDir(m.Writes), rekeyByDir(m.Replaced)...)
	c := &Commit{instant, strings.ToUpper(m.Operation), m.Writes, m.Replaced, m.Extra, partitionAliases, firstUnknownFile(m.Writes), false, 0}
	c.external = identifyExternalFiles(c)
	c.bytes = c.compact()
	return c
}

// PartitionDir returns the directory of a partition. It differs from the name
// that writers record when a value has a stray slash, as in "a/" or "a//b".
func PartitionDir(name string) string { return path.Clean("/" + name)[1:] }

// rekeyByDir replaces each key of a map with its [PartitionDir], and returns the keys that
// this removes.
func rekeyByDir[T any](byPartition map[string][]T) (partitionAliases []string) {
	for name, entries := range byPartition {
		if dir := PartitionDir(name); dir != name {
			byPartition[dir], partitionAliases = append(byPartition[dir], entries...), append(partitionAliases, name)
			delete(byPartition, name)
		}
	}
	return partitionAliases
}

type commitKey struct {
	location string
	file     storage.Entry
}

// heldCommit returns the timeline's own copy of an active commit, or nil if it has none. The cache
// may have dropped the commit, and the archiver may have moved its file.
func (t *Timeline) heldCommit(instant Instant) *Commit {
	at, _ := slices.BinarySearchFunc(t.commits, instant, func(c *Commit, i Instant) int { return byCheckpoint(c.Instant, i) })
	if at < len(t.commits) && t.commits[at].Instant == instant && !t.commits[at].IsBlank() {
		return t.commits[at]
	}
	return nil
}

// cacheCommits tells the cache that the timeline's commits are in use, so that it keeps them for
// when the timeline itself is gone.
func (t *Timeline) cacheCommits() {
	for _, commit := range t.commits {
		if !commit.IsBlank() {
			t.table.options.Cache.Put(commitKey{t.location, commit.file}, commit, commit.bytes)
		}
	}
}

// Commit returns what a completed write, active or archived, recorded.
func (t *Timeline) Commit(ctx context.Context, instant Instant) (*Commit, error) {
	if instant.Archived() {
		return t.archivedCommit(ctx, instant)
	} else if commit := t.heldCommit(instant); commit != nil {
		return commit, nil
	}
	commit, err := cache.Load(ctx, t.table.options.Cache, commitKey{t.location, instant.file}, func() (*Commit, int64, error) {
		var metadata commitMetadata
		var flushes flushMetadata
		parts := []any{&metadata}
		if t.config.hasNativeLogs() && instant.Action == "deltacommit" {
			parts = append(parts, &flushes)
		}
		if err := t.decode(ctx, instant, parts...); err != nil {
			return nil, 0, err
		}
		metadata.addDeleteLogs(flushes, instant.Requested)
		commit := metadata.commit(instant)
		if commit.IsBlank() {
			return nil, 0, errBlank
		}
		return commit, commit.bytes, nil
	})
	if !errors.Is(err, errBlank) {
		return commit, err
	} else if instant.Action == "replacecommit" {
		return nil, FileError(t.instantPath(instant), fault.Corrupt("it is empty, so the file groups that it replaced are unknown"))
	}
	return &Commit{Instant: instant}, nil
}

// errBlank keeps a blank commit out of the cache, since its file may still be filled in.
var errBlank = errors.New("blank commit")

// decode reads the file of an active instant into each of some structs.
func (t *Timeline) decode(ctx context.Context, instant Instant, parts ...any) error {
	data, err := t.readInstantFile(ctx, instant)
	for _, part := range parts {
		if err == nil && avro.IsContainer(data) {
			err = avro.UnmarshalContainerCached(ctx, t.table.options.Cache, data, part)
		} else if err == nil {
			err = unmarshal(data, part)
		}
	}
	return FileError(t.instantPath(instant), err)
}

// readInstantFile reads a file of the timeline. A long one takes an object store two requests,
// unless the size that was listed is used.
func (t *Timeline) readInstantFile(ctx context.Context, instant Instant) ([]byte, error) {
	if t.store != nil {
		return storage.ReadFile(ctx, t.store, instant.file.Name)
	}
	const longFile = 64 << 10
	name, listedSize := t.instantPath(instant), instant.file.Size
	if store := t.table.store; listedSize > longFile && storage.IsRemote(store) {
		data, err := storage.ReadFileSized(ctx, store, name, listedSize)
		if !errors.Is(err, fault.ErrCorrupt) { // Otherwise the file has been replaced since.
			return data, err
		}
	}
	return storage.ReadFile(ctx, t.table.store, name)
}

// unmarshal decodes timeline metadata, which is Avro, JSON or nothing at all.
func unmarshal(data []byte, metadata any) error {
	if avro.IsContainer(data) {
		return avro.UnmarshalContainer(data, metadata)
	} else if len(bytes.TrimSpace(data)) == 0 {
		return nil
	} else if err := json.Unmarshal(data, metadata); err != nil {
		return fault.Corrupt("neither Avro nor JSON: %w", err)
	}
	return nil
}
