package table

import (
	"context"
	"fmt"
	"path"
	"slices"

	"hudiflight/internal/fault"
)

// A Snapshot is one state of a table: a set of commits and their schema.
type Snapshot struct {
	timeline *Timeline
	id       string
	// includes narrows the committed writes, by requested time. It is nil for all of them.
	includes func(requested string) bool
	past     bool

	commits      []*Commit // the active ones that are included, by checkpoint
	later        []*Commit // the active ones that are not
	schema       *schema
	partitioning partitioning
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
	if t.config.completionClock() {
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

// Only returns the state after the committed writes that include accepts, by
// requested time. name must identify that choice. A metadata table is read so,
// since its commits count only together with those of its data table. It has no schema.
func (t *Timeline) Only(name string, include func(requested string) bool) *Snapshot {
	s := &Snapshot{id: name, includes: include, schema: &schema{}}
	t.attach(s)
	return s
}

// A clock tells what a time is compared with, in the words of a message.
type clock string

const (
	byRequest    clock = "as of"
	byCompletion clock = "at checkpoint"
)

func (t *Timeline) pastSnapshot(ctx context.Context, on clock, time string, includes func(string) bool) (*Snapshot, error) {
	if len(t.commits) > 0 && !slices.ContainsFunc(t.commits, func(c *Commit) bool { return !includes(c.Requested) }) &&
		time >= t.commits[len(t.commits)-1].Checkpoint() {
		return t.Latest(ctx)
	}
	s, err := t.snapshot(ctx, &Snapshot{id: string(on) + " " + time, includes: includes, past: true})
	if err != nil {
		return nil, err
	}
	floor, err := t.CleanedBefore(ctx)
	if err != nil {
		return nil, err
	} else if floor == "" || includes(floor) {
		return s, nil
	}
	if saved, err := s.isSavepoint(ctx); err != nil {
		return nil, err
	} else if saved {
		return s, nil
	}
	if on == byCompletion {
		if floor, err = t.checkpointOf(ctx, floor); err != nil {
			return nil, err
		}
	}
	return nil, fault.Gone("the cleaner has removed the files of the state %s %s; the earliest time that works is %s", on, time, floor)
}

// isSavepoint reports whether the snapshot's last commit, archived ones counted, has a savepoint.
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

func (t *Timeline) snapshot(ctx context.Context, s *Snapshot) (*Snapshot, error) {
	t.attach(s)
	err := s.checkCommits()
	if err != nil {
		return nil, err
	} else if s.schema, err = s.readSchema(ctx); err != nil {
		return nil, err
	}
	s.partitioning = newPartitioning(t.config, s.schema.arrow, t.table.options)
	return s, nil
}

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
	for _, commit := range s.commits {
		if commit.unknownFile != "" {
			return CheckFileName(path.Split(commit.unknownFile))
		}
	}
	return s.checkNoGap()
}

// Timeline returns the timeline that the snapshot lies on.
func (s *Snapshot) Timeline() *Timeline { return s.timeline }

// Table returns the snapshot's table.
func (s *Snapshot) Table() *Table { return s.timeline.table }

// Config returns the table's properties.
func (s *Snapshot) Config() *Config { return s.timeline.config }

// ID tells this state from all others in the process. It serves in cache keys.
func (s *Snapshot) ID() string { return s.id }

// IsLatest reports whether the snapshot has every commit of its timeline.
func (s *Snapshot) IsLatest() bool { return s.includes == nil }

// Sees reports whether the write requested at the given time is part of the snapshot.
func (s *Snapshot) Sees(requested string) bool {
	return s.timeline.Committed(requested) && (s.includes == nil || s.includes(requested))
}
