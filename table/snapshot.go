package table

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"hudiflight/internal/fault"
)

// A Snapshot is one state of a table: a set of commits and their schema.
type Snapshot struct {
	timeline *Timeline
	id       string
	// includes tells, given its requested time, whether a committed write is part of the
	// snapshot. It is nil if all are.
	includes func(requested string) bool
	past     bool // set for an earlier state of a data table, whose files may have been cleaned

	commits      []*Commit // the active commits that are included, ordered by checkpoint
	later        []*Commit // those that are not, if past is set
	schema       *schema
	partitioning partitioning

	commitIndex, laterIndex commitIndex
	checked                 lazy[struct{}] // set once checkCommits has passed

	revisionsOnce sync.Once
	revisions     *revisions
}

// Latest returns the state after every commit on the timeline.
func (t *Timeline) Latest(ctx context.Context) (*Snapshot, error) {
	return t.latest.get(func() (*Snapshot, error) { return t.snapshot(ctx, &Snapshot{}) })
}

// AsOf returns the state after the commits requested up to and including a time.
// This is Hudi's time travel.
func (t *Timeline) AsOf(ctx context.Context, requested string) (*Snapshot, error) {
	blocker, err := t.firstUnfinishedWrite(ctx)
	if err != nil {
		return nil, err
	} else if blocker != "" && blocker <= requested {
		return nil, fault.Invalid("the write requested at %s has not finished, so the state at %s is not settled; choose an earlier time", blocker, requested)
	}
	return t.pastSnapshot(ctx, byRequest, requested, func(write string) bool { return write <= requested })
}

// AtCheckpoint returns the state after the commits whose checkpoints are up to
// and including a time. The changes after that time start from it.
func (t *Timeline) AtCheckpoint(ctx context.Context, checkpoint string) (*Snapshot, error) {
	if blocker, err := t.Blocker(ctx); err != nil {
		return nil, err
	} else if blocker != "" && blocker <= checkpoint {
		return nil, fault.Invalid("the write requested at %s has not finished, so the changes up to %s are not settled; end earlier, or wait for it", blocker, checkpoint)
	}
	old := &archive{}
	if t.config.hasCompletionTimes() {
		var err error
		if old, err = t.readArchive(ctx); err != nil {
			return nil, err
		}
	}
	return t.pastSnapshot(ctx, byCompletion, checkpoint, func(write string) bool {
		if instant, active := t.writes[write]; active {
			return instant.Checkpoint() <= checkpoint
		}
		return max(write, old.writes[write].Completed) <= checkpoint
	})
}

// Only returns a snapshot, without a schema, of the committed writes whose requested times
// include accepts. name goes into the snapshot's ID, so it must differ for each choice of
// writes. This is how a metadata table is read, since each of its commits counts only once the
// data table's has completed too.
func (t *Timeline) Only(name string, include func(requested string) bool) *Snapshot {
	s := &Snapshot{id: name, includes: include, schema: &schema{}}
	t.attach(s)
	return s
}

// A timeBasis says whether a time is compared with requested times or with checkpoints. Its
// value is the wording for error messages.
type timeBasis string

const (
	byRequest    timeBasis = "as of"
	byCompletion timeBasis = "at checkpoint"
)

// pastSnapshot returns the state with the writes that includes accepts. It fails if the
// cleaner has removed that state's files.
func (t *Timeline) pastSnapshot(ctx context.Context, basis timeBasis, time string, includes func(string) bool) (*Snapshot, error) {
	if len(t.commits) > 0 && !slices.ContainsFunc(t.commits, func(c *Commit) bool { return !includes(c.Requested) }) &&
		time >= t.commits[len(t.commits)-1].Checkpoint() {
		return t.Latest(ctx)
	}
	s, err := t.snapshot(ctx, &Snapshot{id: string(basis) + " " + time, includes: includes, past: true})
	if err != nil {
		return nil, err
	}
	earliestRetained, err := t.CleanedBefore(ctx)
	if err != nil {
		return nil, err
	} else if earliestRetained == "" || includes(earliestRetained) {
		return s, nil
	}
	if saved, err := s.isSavepoint(ctx); err != nil {
		return nil, err
	} else if saved {
		return s, nil
	}
	if basis == byCompletion {
		if earliestRetained, err = t.checkpointOf(ctx, earliestRetained); err != nil {
			return nil, err
		}
	}
	return nil, fault.Gone("the cleaner has removed the files of the state %s %s; the earliest time that works is %s", basis, time, earliestRetained)
}

// isSavepoint reports whether the snapshot is exactly a savepointed state, whose files the
// cleaner keeps: its last active commit has a savepoint, and it includes no later, archived
// commit.
func (s *Snapshot) isSavepoint(ctx context.Context) (bool, error) {
	if len(s.commits) == 0 {
		return false, nil
	}
	last := s.commits[len(s.commits)-1].Requested
	if !s.timeline.savepointed(last) {
		return false, nil
	}
	old, err := s.timeline.readArchive(ctx)
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(old.instants, func(i Instant) bool { return i.IsWrite() && i.Requested > last && s.Sees(i.Requested) }), nil
}

// snapshot completes s with its commits, schema and partitioning.
func (t *Timeline) snapshot(ctx context.Context, s *Snapshot) (*Snapshot, error) {
	t.attach(s)
	err := s.checkCommits()
	if err != nil {
		return nil, err
	} else if s.schema, err = s.readSchema(ctx); err != nil {
		return nil, err
	}
	// A timeline that is built again keeps its ID, but may infer other types from the directories.
	s.id += " " + s.schema.id
	s.partitioning = newPartitioning(t.config, s.schema.arrow, t.table.options, t.hasExternalFiles())
	return s, nil
}

// attach ties s to the timeline, and gives it its ID and its commits.
func (t *Timeline) attach(s *Snapshot) {
	s.timeline, s.id = t, fmt.Sprint(t.id, " ", s.id)
	for _, commit := range t.commits {
		if s.Sees(commit.Requested) {
			s.commits = append(s.commits, commit)
		} else if s.past {
			s.later = append(s.later, commit)
		}
	}
}

// checkCommits fails if the snapshot would lack rows that its commits wrote.
func (s *Snapshot) checkCommits() error {
	_, err := s.checked.get(func() (passed struct{}, _ error) {
		for _, commit := range s.commits {
			if commit.unknownFile != "" {
				return passed, CheckFileName(path.Split(commit.unknownFile))
			}
		}
		return passed, s.checkNoGap()
	})
	return err
}

// Timeline returns the timeline that the snapshot lies on.
func (s *Snapshot) Timeline() *Timeline { return s.timeline }

// Table returns the snapshot's table.
func (s *Snapshot) Table() *Table { return s.timeline.table }

// Config returns the table's properties.
func (s *Snapshot) Config() *Config { return s.timeline.config }

// ID is unique to this state within the process, for use in cache keys.
func (s *Snapshot) ID() string { return s.id }

// IsLatest reports whether the snapshot has every commit of its timeline.
func (s *Snapshot) IsLatest() bool { return s.includes == nil }

// Sees reports whether the write requested at the given time is part of the snapshot.
func (s *Snapshot) Sees(requested string) bool {
	return s.timeline.Committed(requested) && (s.includes == nil || s.includes(requested))
}
