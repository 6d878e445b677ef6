package health

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hudiflight/fileindex"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
	"hudiflight/table"
)

// tableFacts holds everything that the rules need to know about a table. It is gathered once.
type tableFacts struct {
	Options
	snapshot *table.Snapshot
	timeline *table.Timeline

	writes           []table.Instant // completed, active or archived, ordered by requested time
	lastClean        string          // or "" if none has completed
	earliestRetained string          // see [table.Timeline.CleanedBefore]

	slices    []table.Slice
	liveBytes int64
	// Old files are those in no live slice. freeableBytes is what a cleaner that retains 1
	// commit would remove. It excludes the files that the last commit superseded, which even
	// that cleaner keeps.
	oldFiles                int
	oldBytes, freeableBytes int64

	unreadable []error // one for each live slice that cannot be read

	indexes     []string // of the metadata table
	metadataErr error
}

func gatherFacts(ctx context.Context, index *fileindex.Index, snapshot *table.Snapshot, options Options) (*tableFacts, error) {
	f := &tableFacts{Options: options, snapshot: snapshot, timeline: snapshot.Timeline()}
	history, err := f.timeline.History(ctx)
	if err != nil {
		return nil, err
	}
	for _, instant := range history {
		if instant.IsWrite() {
			f.writes = append(f.writes, instant)
		} else if instant.Action == "clean" {
			f.lastClean = max(f.lastClean, instant.Requested)
		}
	}
	slices.SortFunc(f.writes, func(a, b table.Instant) int { return strings.Compare(a.Requested, b.Requested) })
	if f.earliestRetained, err = f.timeline.CleanedBefore(ctx); err != nil {
		return nil, err
	} else if f.slices, err = index.Locate(snapshot, fileindex.Query{}).All(ctx); err != nil {
		return nil, err
	}
	listings, err := f.listPartitions(ctx)
	if err != nil {
		return nil, err
	}
	f.measureFiles(listings)
	if f.unreadable, err = f.verifySlices(ctx, listings); err != nil {
		return nil, err
	}
	if f.indexes = snapshot.Config().BuiltIndexes(); len(f.indexes) > 0 {
		f.metadataErr = f.checkMetadata(ctx)
	}
	return f, ctx.Err()
}

// listPartitions lists each partition in storage, bypassing the metadata table.
func (f *tableFacts) listPartitions(ctx context.Context) (map[string][]storage.Entry, error) {
	listings := map[string][]storage.Entry{}
	for _, slice := range f.slices {
		listings[slice.Partition] = nil
	}
	for _, commit := range f.timeline.Commits() {
		for partition := range commit.Replaced {
			listings[partition] = nil // It may have been dropped.
		}
	}
	partitions := slices.Collect(maps.Keys(listings))
	listed, err := parallel.Map(partitions, func(dir string) ([]storage.Entry, error) {
		entries, err := f.snapshot.Table().Store().List(ctx, dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return entries, table.FileError(dir, err)
	})
	for i, partition := range partitions {
		listings[partition] = listed[i]
	}
	return listings, err
}

func (f *tableFacts) measureFiles(listings map[string][]storage.Entry) {
	live := map[string]bool{}
	for _, slice := range f.slices {
		for _, file := range slice.Files() {
			live[file.Path] = true
			f.liveBytes += file.Size
		}
	}
	for partition, entries := range listings {
		retainedVersions := f.retainedVersions(partition, entries)
		for _, entry := range entries {
			id, instant, ok := table.ParseFileName(entry.Name)
			if !ok || live[path.Join(partition, entry.Name)] || !f.snapshot.Sees(instant) {
				continue
			}
			f.oldFiles++
			if f.oldBytes += entry.Size; retainedVersions[id] != instant {
				f.freeableBytes += entry.Size
			}
		}
	}
}

// retainedVersions returns the file versions that a cleaner that retains 1 commit would keep
// besides the live ones: by file ID, the instant of the newest file from before the last
// commit. A group that an earlier commit replaced has none.
func (f *tableFacts) retainedVersions(partition string, entries []storage.Entry) map[string]string {
	retainedVersions := map[string]string{}
	if len(f.writes) == 0 {
		return retainedVersions
	}
	last := f.writes[len(f.writes)-1].Requested
	for _, entry := range entries {
		if id, instant, ok := table.ParseFileName(entry.Name); ok && instant < last {
			retainedVersions[id] = max(retainedVersions[id], instant)
		}
	}
	for _, commit := range f.timeline.Commits() {
		for _, id := range commit.Replaced[partition] {
			if commit.Requested < last {
				delete(retainedVersions, id)
			}
		}
	}
	return retainedVersions
}
