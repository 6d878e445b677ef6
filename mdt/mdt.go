// Package mdt looks things up in a table's metadata table, the merge-on-read table of HFiles under
// .hoodie/metadata. Each of its partitions is an index. An index's keys are hashed to its file
// groups, which are called shards here.
//
// [Definitions] lists a table's indexes. [Open] returns a [Table], which has look-ups for each
// kind.
//
// A look-up never returns a partial answer. If an index may be incomplete, the look-up fails, and
// the caller does without the index.
package mdt

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage"
	"hudiflight/table"
)

const directory = ".hoodie/metadata"

// A Table is a metadata table, pinned to one timeline of its data table: it sees only the commits
// that are complete on that timeline. It is safe for concurrent use.
type Table struct {
	data     *table.Timeline
	latest   *table.Snapshot // of the data table
	snapshot *table.Snapshot
	store    storage.Store
	cache    *cache.Cache
}

type snapshotKey struct{ data string }

// A tableID stands for a [Table] in cache keys, which must not keep its timelines in memory.
type tableID string

func (t *Table) id() tableID { return tableID(t.snapshot.ID()) }

// Open returns the metadata table that describes the latest state on a timeline. It fails if the
// metadata table lacks one of the timeline's commits.
func Open(ctx context.Context, data *table.Timeline) (*Table, error) {
	latest, err := data.Latest(ctx)
	if err != nil {
		return nil, err
	}
	shared := data.Table().Options().Cache
	snapshot, err := loadCached(ctx, shared, snapshotKey{latest.ID()}, func() (*table.Snapshot, int64, error) {
		store := storage.Sub(data.Table().Store(), directory)
		if storage.IsRemote(store) {
			store = &remoteStore{Store: store, cache: shared}
		}
		// The data timeline is listed again after the metadata timeline, so that it shows every
		// writer that has written to the metadata table.
		var fresh *table.Timeline
		var freshErr error
		metadata, err := table.New(store, table.Options{Cache: shared}).TimelineAnd(ctx, func() error {
			fresh, freshErr = data.Table().Timeline(ctx)
			return nil
		})
		if errors.Is(err, fault.ErrNotFound) {
			return nil, 0, fault.Corrupt("%s is missing", directory)
		} else if err := cmp.Or(err, freshErr); err != nil {
			return nil, 0, err
		}
		ahead, err := commitsAhead(metadata, data, fresh)
		if err == nil {
			err = checkComplete(metadata, data)
		}
		return metadata.Only("for "+latest.ID(), func(requested string) bool { return !ahead[requested] }), metadata.Size(), err
	})
	if err != nil {
		return nil, err
	}
	return &Table{data, latest, snapshot, snapshot.Table().Store(), shared}, nil
}

// commitsAhead returns the commits of the metadata table that must be ignored. Writers commit to it
// before the data table, so it can have commits that are not complete on the pinned timeline. It
// fails if a compaction or an index build may already have merged one of those into base files.
func commitsAhead(metadata, pinned, fresh *table.Timeline) (map[string]bool, error) {
	completed, ahead := map[string]bool{}, map[string]bool{}
	var newest string
	for _, instant := range pinned.Instants() {
		completed[instant.Requested] = completed[instant.Requested] || instant.State == table.Completed
		newest = max(newest, instant.Requested, instant.Completed)
	}
	var newer []string // commits that completed after the timeline was pinned
	for _, instant := range slices.Concat(pinned.Instants(), fresh.Instants()) {
		if !completed[instant.Requested] {
			if ahead[instant.Requested] = true; instant.State == table.Completed {
				newer = append(newer, instant.Requested)
			}
		}
	}
	for _, commit := range metadata.Commits() {
		// Before table version 8, the metadata table's own maintenance commits are named after a
		// data commit, with a suffix.
		if !commit.IsService() && commit.Requested > newest && !strings.HasPrefix(commit.Requested, newest) {
			ahead[commit.Requested], newer = true, append(newer, commit.Requested)
		}
	}
	for _, commit := range metadata.Commits() {
		if len(newer) > 0 && commit.Checkpoint() > slices.Min(newer) && !ahead[commit.Requested] && rewrites(commit) {
			return nil, fault.Gone("the metadata table has merged commit %s, which is newer than this query", slices.Min(newer))
		}
	}
	return ahead, nil
}

// rewrites reports whether a commit merged earlier ones, as a compaction does, or built an index.
func rewrites(commit *table.Commit) bool {
	return commit.IsService() || hasWrite(commit, func(w table.Write) bool { return strings.HasSuffix(w.Path, ".hfile") })
}

func hasWrite(commit *table.Commit, test func(table.Write) bool) bool {
	for _, writes := range commit.Writes {
		if slices.ContainsFunc(writes, test) {
			return true
		}
	}
	return false
}

// checkComplete fails if a data commit came after the metadata table was built, and is not in it.
func checkComplete(metadata, data *table.Timeline) error {
	if len(metadata.Commits()) == 0 {
		return fault.Corrupt("the metadata table has no commit")
	}
	for _, commit := range data.Commits() {
		changed := len(commit.Writes) > 0 || len(commit.Replaced) > 0
		if changed && !metadata.Committed(commit.Requested) && commit.Checkpoint() > metadata.Commits()[0].Checkpoint() {
			return fault.Corrupt("the metadata table lacks commit %s", commit.Requested)
		}
	}
	return nil
}

// checkUpToDate fails if a writer committed data without updating an index. Only the record index
// and partition statistics need the check, because their old entries still look complete.
func (t *Table) checkUpToDate(index string) error {
	if index != RecordIndex && index != PartitionStats {
		return nil
	}
	written := map[string]*table.Commit{}
	for _, commit := range t.data.Commits() {
		written[commit.Requested] = commit
	}
	for _, metadata := range slices.Backward(t.snapshot.Timeline().Commits()) {
		updated := false
		for dir, writes := range metadata.Writes {
			updated = updated || len(writes) > 0 && (dir == index || path.Dir(dir) == index)
		}
		switch commit := written[metadata.Requested]; {
		case commit == nil && updated && !metadata.IsService() && rewrites(metadata):
			return nil // This built the index.
		case commit != nil && !updated && !commit.IsService() && hasWrite(commit, func(w table.Write) bool {
			return w.Inserts > 0 || index == PartitionStats && w.Rows > 0
		}):
			return fault.Corrupt("%s is stale: it lacks commit %s", index, commit.Requested)
		}
	}
	return nil
}

// Check fails if an index is stale, or its files are not all there.
func (t *Table) Check(ctx context.Context, index string) error {
	_, err := t.shards(ctx, index)
	return err
}

// loadCached is [cache.Load], except that it also caches permanent failures, so that not every
// query reads a damaged index again.
func loadCached[V any](ctx context.Context, c *cache.Cache, key any, build func() (V, int64, error)) (V, error) {
	type outcome struct {
		value V
		err   error
	}
	kept, err := cache.Load(ctx, c, key, func() (outcome, int64, error) {
		value, size, err := build()
		if isPermanent(err) {
			return outcome{err: err}, 0, nil
		}
		return outcome{value: value}, size, err
	})
	if err == nil {
		err = kept.err
	}
	return kept.value, err
}

func isPermanent(err error) bool {
	return errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrGone)
}

type failureKey struct {
	table tableID
	key   any
}

// loadAcrossCommits is loadCached for a key that outlives the Table. A failure does not, since the
// next commit may mend the index.
func loadAcrossCommits[V any](ctx context.Context, t *Table, key any, build func() (V, int64, error)) (V, error) {
	return cache.Load(ctx, t.cache, key, func() (value V, size int64, err error) {
		if err, failed := cache.Get[error](t.cache, failureKey{t.id(), key}); failed {
			return value, 0, err
		}
		if value, size, err = build(); isPermanent(err) {
			t.cache.Put(failureKey{t.id(), key}, err, 0)
		}
		return value, size, err
	})
}
