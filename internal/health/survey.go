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

// A survey is all that the rules judge by.
type survey struct {
	Options
	snapshot *table.Snapshot
	timeline *table.Timeline

	writes    []table.Instant // the completed ones, archived too, by requested time
	lastClean string          // or "" if none has completed
	floor     string          // see [table.Timeline.CleanedBefore]

	slices    []table.Slice
	liveBytes int64
	// Old files belong to no latest slice. Those that the last commit superseded
	// outlast even a cleaner that retains 1 commit, and so are not freeable.
	oldFiles                int
	oldBytes, freeableBytes int64

	unreadable []error // one for each live slice that cannot be read

	indexes     []string // of the metadata table
	metadataErr error
}

func takeSurvey(ctx context.Context, index *fileindex.Index, snapshot *table.Snapshot, options Options) (*survey, error) {
	s := &survey{Options: options, snapshot: snapshot, timeline: snapshot.Timeline()}
	history, err := s.timeline.History(ctx)
	if err != nil {
		return nil, err
	}
	for _, instant := range history {
		if instant.IsWrite() {
			s.writes = append(s.writes, instant)
		} else if instant.Action == "clean" {
			s.lastClean = max(s.lastClean, instant.Requested)
		}
	}
	slices.SortFunc(s.writes, func(a, b table.Instant) int { return strings.Compare(a.Requested, b.Requested) })
	if s.floor, err = s.timeline.CleanedBefore(ctx); err != nil {
		return nil, err
	} else if s.slices, err = index.Locate(snapshot, fileindex.Query{}).All(ctx); err != nil {
		return nil, err
	}
	listings, err := s.listPartitions(ctx)
	if err != nil {
		return nil, err
	}
	s.weighFiles(listings)
	if s.unreadable, err = s.verifySlices(ctx, listings); err != nil {
		return nil, err
	}
	if s.indexes = snapshot.Config().List("hoodie.table.metadata.partitions"); len(s.indexes) > 0 {
		s.metadataErr = s.checkMetadata(ctx)
	}
	return s, ctx.Err()
}

// listPartitions returns what is in storage, whatever the metadata table says, by partition.
func (s *survey) listPartitions(ctx context.Context) (map[string][]storage.Entry, error) {
	listings := map[string][]storage.Entry{}
	for _, slice := range s.slices {
		listings[slice.Partition] = nil
	}
	for _, commit := range s.timeline.Commits() {
		for partition := range commit.Replaced {
			listings[partition] = nil // It may have been dropped.
		}
	}
	partitions := slices.Collect(maps.Keys(listings))
	listed, err := parallel.Map(partitions, func(dir string) ([]storage.Entry, error) {
		entries, err := s.snapshot.Table().Store().List(ctx, dir)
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

func (s *survey) weighFiles(listings map[string][]storage.Entry) {
	live := map[string]bool{}
	for _, slice := range s.slices {
		for _, file := range slice.Files() {
			live[file.Path] = true
			s.liveBytes += file.Size
		}
	}
	for partition, entries := range listings {
		spared := s.spared(partition, entries)
		for _, entry := range entries {
			id, instant, ok := table.ParseFileName(entry.Name)
			if !ok || live[path.Join(partition, entry.Name)] || !s.snapshot.Sees(instant) {
				continue
			}
			s.oldFiles++
			if s.oldBytes += entry.Size; spared[id] != instant {
				s.freeableBytes += entry.Size
			}
		}
	}
}

// spared returns, by file ID, the instant of the newest file from before the last commit.
// Groups that an earlier commit replaced have none.
func (s *survey) spared(partition string, entries []storage.Entry) map[string]string {
	spared := map[string]string{}
	if len(s.writes) == 0 {
		return spared
	}
	last := s.writes[len(s.writes)-1].Requested
	for _, entry := range entries {
		if id, instant, ok := table.ParseFileName(entry.Name); ok && instant < last {
			spared[id] = max(spared[id], instant)
		}
	}
	for _, commit := range s.timeline.Commits() {
		for _, id := range commit.Replaced[partition] {
			if commit.Requested < last {
				delete(spared, id)
			}
		}
	}
	return spared
}
