package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
)

// CleanedBefore returns the requested time of the oldest commit whose state the
// cleaner has kept whole, or "" if nothing was ever cleaned.
func (t *Timeline) CleanedBefore(ctx context.Context) (string, error) {
	return t.floor.get(func() (floor string, err error) {
		// Every clean counts: raising the retention brings no file back.
		for _, instant := range t.instants {
			if instant.Action != "clean" || instant.State == Requested {
				continue
			}
			clean, err := t.readClean(ctx, instant)
			if isTorn(err) && isAwaited(instant, false) {
				instant.State = Inflight // Its plan tells the same.
				clean, err = t.readClean(ctx, instant)
			}
			switch {
			case errors.Is(err, fs.ErrNotExist): // It has just been archived.
				floor = max(floor, t.oldestActiveCommit())
			case err != nil:
				return "", err
			default:
				floor = max(floor, t.floorAfter(clean))
			}
		}
		if floor != "" {
			return floor, nil
		}
		old, err := t.readArchive(ctx)
		if err != nil || !slices.ContainsFunc(old.instants, func(i Instant) bool { return i.Action == "clean" }) {
			return "", err
		}
		return t.oldestActiveCommit(), nil
	})
}

// CheckKept reads the timeline anew, and fails if the cleaner has passed the
// snapshot since it was pinned. Call it after listing a state that is older than
// the active timeline: no commit then names the files that a listing has missed.
func (s *Snapshot) CheckKept(ctx context.Context) error {
	now, err := s.Table().Timeline(ctx)
	if err != nil || now == s.timeline {
		return err
	}
	pinned, err := s.timeline.CleanedBefore(ctx)
	if err != nil {
		return err
	}
	floor, err := now.CleanedBefore(ctx)
	if err == nil && floor > pinned && !s.Sees(floor) {
		return fault.Gone("the cleaner removed the files of states before %s while this query was reading one; start later, or have it retain more commits", floor)
	}
	return err
}

// A clean is how far one run of the cleaner reaches.
type clean struct {
	// retained is the oldest commit that it keeps whole. A policy that counts
	// file versions names none, and then deleted holds, by partition and file
	// ID, the newest instant among the files that it removes.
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

func (t *Timeline) readClean(ctx context.Context, instant Instant) (*clean, error) {
	key := cleanKey{t.table.store.Location(t.config.timelineDir()), instant.file}
	return cache.Load(ctx, t.table.options.Cache, key, func() (*clean, int64, error) {
		if instant.State != Completed || instant.file.Size == 0 {
			instant.file.Name = instant.Requested + ".clean.requested"
		}
		var metadata cleanMetadata
		if err := t.decode(ctx, instant, &metadata); err != nil {
			return nil, 0, err
		} else if metadata.PlanRetained != nil {
			metadata.Retained = metadata.PlanRetained.Requested
		}
		c := &clean{retained: metadata.Retained, deleted: map[[2]string]string{}}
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

func (c *clean) add(partition, file string) {
	if id, instant, ok := ParseFileName(path.Base(file)); ok && c.retained == "" {
		group := [2]string{partition, id}
		c.deleted[group] = max(c.deleted[group], instant)
	}
}

// floorAfter returns the commit that a clean retains, or else the last one that
// superseded a file that it deleted.
func (t *Timeline) floorAfter(c *clean) string {
	if len(c.deleted) == 0 {
		return c.retained
	}
	floor, bases := t.oldestActiveCommit(), map[[2]string]string{}
	for _, commit := range t.commits {
		supersedes := func(partition, id, previous string) {
			if deleted, ok := c.deleted[[2]string{partition, id}]; ok && previous <= deleted && deleted < commit.Requested {
				floor = max(floor, commit.Requested)
			}
		}
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				if !strings.HasPrefix(path.Base(write.Path), ".") { // A log adds to its slice.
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
	return floor
}

func (t *Timeline) oldestActiveCommit() string {
	for _, instant := range t.instants {
		if instant.IsWrite() && instant.State == Completed && instant.Requested >= t.archivedBefore {
			return instant.Requested
		}
	}
	return ""
}
