package table

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// An archive is the completed instants that have left the active timeline.
// From table version 8 it is an LSM tree of Parquet files: _version_ holds a
// number N, and manifest_N lists the live files. Before, it is a series of log files.
type archive struct {
	instants []Instant
	writes   map[string]archivedInstant // by requested time
}

// An archivedInstant is an instant in the archive, with its metadata or the way to it.
type archivedInstant struct {
	Instant
	commit *Commit // set if the archive is made of log files
	// In an LSM tree, the metadata is read on demand from this row of this file.
	file string
	row  int64
}

type archiveKey struct {
	location string
	files    uint64
}

// A timelineArchiveKey leads to the archiveKey of a timeline, which saves a listing when the
// timeline is built again.
type timelineArchiveKey struct{ timeline uint64 }

// History returns every completed instant, archived or active, ordered by checkpoint.
func (t *Timeline) History(ctx context.Context) ([]Instant, error) {
	old, err := t.readArchive(ctx)
	if err != nil {
		return nil, err
	}
	history := slices.DeleteFunc(slices.Clone(t.instants), func(i Instant) bool { return i.State != Completed })
	// The archive is read after the active timeline was, so it may repeat active instants, and
	// may hold writes that this timeline does not count as committed.
	known := map[[2]string]bool{}
	for _, instant := range history {
		known[[2]string{instant.Requested, instant.Action}] = true
	}
	for _, instant := range old.instants {
		if id := [2]string{instant.Requested, instant.Action}; !known[id] && (!instant.IsWrite() || t.Committed(instant.Requested)) {
			known[id] = true
			history = append(history, instant)
		}
	}
	slices.SortStableFunc(history, byCheckpoint)
	return history, nil
}

// HasArchivedWrites reports whether any write has left the active timeline. If none has, the
// active commits name every file of the table.
func (t *Timeline) HasArchivedWrites(ctx context.Context) (bool, error) {
	old, err := t.readArchive(ctx)
	return err == nil && len(old.writes) > 0, err
}

// checkpointOf returns the checkpoint of the committed write requested at a time.
func (t *Timeline) checkpointOf(ctx context.Context, requested string) (string, error) {
	if instant, active := t.writes[requested]; active {
		return instant.Checkpoint(), nil
	}
	old, err := t.readArchive(ctx)
	if err != nil {
		return "", err
	}
	return max(old.writes[requested].Completed, requested), nil
}

// readArchive returns the archive as it was at some time after the timeline was listed.
func (t *Timeline) readArchive(ctx context.Context) (*archive, error) {
	return t.archive.get(func() (*archive, error) {
		shared, dir := t.table.options.Cache, t.config.historyDir()
		if key, ok := cache.Get[archiveKey](shared, timelineArchiveKey{t.id}); ok {
			if old, ok := cache.Get[*archive](shared, key); ok {
				return old, nil
			}
		}
		files, err := t.table.store.List(ctx, dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, FileError(dir, err)
		}
		key := archiveKey{t.table.store.Location(dir), hashOfAll(files)}
		shared.Put(timelineArchiveKey{t.id}, key, int64(len(key.location)))
		return cache.Load(ctx, shared, key, func() (*archive, int64, error) {
			old, read := &archive{writes: map[string]archivedInstant{}}, t.readLogArchive
			if t.config.hasCompletionTimes() {
				read = t.readLSMArchive
			}
			err := read(ctx, files, old)
			size := instantBytes * int64(len(old.instants)+len(old.writes))
			for _, write := range old.writes {
				if write.commit != nil {
					size += write.commit.bytes
				}
			}
			return old, size, err
		})
	})
}

func (a *archive) add(entry archivedInstant) {
	if a.instants = append(a.instants, entry.Instant); entry.IsWrite() {
		a.writes[entry.Requested] = entry
	}
}

func (t *Timeline) archivedCommit(ctx context.Context, instant Instant) (*Commit, error) {
	old, err := t.readArchive(ctx)
	if err != nil {
		return nil, err
	}
	entry, ok := old.writes[instant.Requested]
	if !ok {
		return nil, fault.NotFound("there is no commit %s", instant.Requested)
	} else if entry.commit != nil {
		return entry.commit, nil
	}
	key := commitKey{t.table.store.Location(entry.file), storage.Entry{Name: instant.Requested}}
	return cache.Load(ctx, t.table.options.Cache, key, func() (*Commit, int64, error) {
		var metadata commitMetadata
		batch, err := t.archivedMetadata(ctx, entry.file, entry.row-entry.row%archiveBatchRows)
		if err == nil {
			err = unmarshal([]byte(batch[entry.row%archiveBatchRows]), &metadata)
		}
		commit := metadata.commit(entry.Instant)
		return commit, commit.bytes, FileError(entry.file, err)
	})
}
