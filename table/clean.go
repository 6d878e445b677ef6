package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
)

// CleanedBefore returns the requested time of the oldest commit whose snapshot still has all
// its files, or "" if the cleaner has never run.
func (t *Timeline) CleanedBefore(ctx context.Context) (string, error) {
	return t.earliestRetained.get(func() (earliestRetained string, err error) {
		// Look at every clean, not only the last: after the retention is raised, a later clean
		// can name an earlier commit, whose files are already gone.
		for _, instant := range t.instants {
			if instant.Action != "clean" || instant.State == Requested {
				continue
			}
			clean, err := t.readClean(ctx, instant)
			if isTruncated(err) && inGracePeriod(instant, false) {
				instant.State = Inflight // Read its plan, which has the same facts.
				clean, err = t.readClean(ctx, instant)
			}
			switch {
			case errors.Is(err, fs.ErrNotExist): // It has just been archived.
				earliestRetained = max(earliestRetained, t.oldestActiveCommit())
			case err != nil:
				return "", err
			default:
				earliestRetained = max(earliestRetained, t.earliestRetainedAfter(clean))
			}
		}
		if earliestRetained != "" {
			return earliestRetained, nil
		}
		old, err := t.readArchive(ctx)
		if err != nil || !slices.ContainsFunc(old.instants, func(i Instant) bool { return i.Action == "clean" }) {
			return "", err
		}
		return t.oldestActiveCommit(), nil
	})
}

// CheckKept reads the timeline again, and fails if the cleaner has removed files of this
// snapshot since it was taken. Call it after listing the files of a state that is older than
// the active timeline. No active commit names those files, so nothing else would notice that
// the listing lacks some.
func (s *Snapshot) CheckKept(ctx context.Context) error {
	now, err := s.Table().Timeline(ctx)
	if err != nil || now == s.timeline {
		return err
	}
	pinned, err := s.timeline.CleanedBefore(ctx)
	if err != nil {
		return err
	}
	earliestRetained, err := now.CleanedBefore(ctx)
	if err == nil && earliestRetained > pinned && !s.Sees(earliestRetained) {
		return fault.Gone("the cleaner removed the files of states before %s while this query was reading one; start later, or have it retain more commits", earliestRetained)
	}
	return err
}

// A cleanExtent says how much history one run of the cleaner removes.
type cleanExtent struct {
	// retained is the oldest commit whose files the clean keeps. It is "" under a policy that
	// counts file versions. Then deleted holds the newest instant among the removed files of
	// each file group, keyed by partition and file ID.
	retained string
	deleted  map[[2]string]string
}

// cleanMetadata is HoodieCleanMetadata and HoodieCleanerPlan.
type cleanMetadata struct {
	Retained   string `avro:"earliestCommitToRetain"`
	Partitions map[string]struct {
		Files []string `avro:"deletePathPatterns"`
	} `avro:"partitionMetadata"`

	PlanRetained *struct {
		Requested string `avro:"timestamp"`
	} `avro:"earliestInstantToRetain"`
	PlanPartitions map[string][]struct {
		File string `avro:"filePath"`
	} `avro:"filePathsToBeDeletedPerPartition"`
}

type cleanKey commitKey

func (t *Timeline) readClean(ctx context.Context, instant Instant) (*cleanExtent, error) {
	key := cleanKey{t.location, instant.file}
	return cache.Load(ctx, t.table.options.Cache, key, func() (*cleanExtent, int64, error) {
		if instant.State != Completed || instant.file.Size == 0 {
			instant.file.Name = instant.Requested + ".clean.requested"
		}
		var metadata cleanMetadata
		if err := t.decode(ctx, instant, &metadata); err != nil {
			return nil, 0, err
		} else if metadata.PlanRetained != nil {
			metadata.Retained = metadata.PlanRetained.Requested
		}
		c := &cleanExtent{retained: metadata.Retained, deleted: map[[2]string]string{}}
		for partition, removed := range metadata.Partitions {
			for _, file := range removed.Files {
				c.add(partition, file)
			}
		}
		for partition, planned := range metadata.PlanPartitions {
			for _, entry := range planned {
				c.add(partition, entry.File)
			}
		}
		return c, int64(160 * len(c.deleted)), nil
	})
}

func (c *cleanExtent) add(partition, file string) {
	if id, instant, ok := ParseFileName(path.Base(file)); ok && c.retained == "" {
		group := [2]string{partition, id}
		c.deleted[group] = max(c.deleted[group], instant)
	}
}

// earliestRetainedAfter returns the oldest commit that is still readable after a clean. If the
// clean does not name one, that is the last commit that superseded a file that the clean
// deleted.
func (t *Timeline) earliestRetainedAfter(c *cleanExtent) string {
	if len(c.deleted) == 0 {
		return c.retained
	}
	earliestRetained, bases := t.oldestActiveCommit(), map[[2]string]string{}
	for _, commit := range t.commits {
		supersedes := func(partition, id, previous string) {
			if deleted, ok := c.deleted[[2]string{partition, id}]; ok && previous <= deleted && deleted < commit.Requested {
				earliestRetained = max(earliestRetained, commit.Requested)
			}
		}
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				if !write.IsLog() { // A log file supersedes nothing.
					supersedes(partition, write.FileID, write.PreviousCommit)
					bases[[2]string{partition, write.FileID}] = commit.Requested
				}
			}
		}
		for partition, ids := range commit.Replaced {
			for _, id := range ids {
				supersedes(partition, id, bases[[2]string{partition, id}])
			}
		}
	}
	return earliestRetained
}

func (t *Timeline) oldestActiveCommit() string {
	for _, instant := range t.instants {
		if instant.IsWrite() && instant.State == Completed && instant.Requested >= t.archivedBefore {
			return instant.Requested
		}
	}
	return ""
}
