package table

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Writes returns the completed writes, ordered by checkpoint. The result reaches back at least
// to the last write at or before since. Archived writes are left out if the active timeline
// reaches that far.
func (t *Timeline) Writes(ctx context.Context, since string) ([]Instant, error) {
	// With completion times the archive is always needed: an archived write may have completed
	// after every active one.
	if oldest := t.oldestActiveCommit(); !t.config.hasCompletionTimes() && oldest != "" && oldest <= since {
		return slices.DeleteFunc(slices.Clone(t.instants), func(i Instant) bool {
			return !i.IsWrite() || i.State != Completed || i.Requested < oldest
		}), nil
	}
	history, err := t.History(ctx)
	return slices.DeleteFunc(history, func(i Instant) bool { return !i.IsWrite() }), err
}

// CompletionClock reports whether checkpoints are completion times.
func (t *Timeline) CompletionClock() bool { return t.config.hasCompletionTimes() }

// A Step is a commit with the states on either side of it.
type Step struct {
	Commit        *Commit
	Before, After *Snapshot
}

// Replay starts from the snapshot without the given writes, applies them one by one in the
// given order, and yields a step for each. Every state has the snapshot's schema. The caller
// must check that the cleaner has kept the files of those states: see
// [Timeline.CleanedBefore].
func (s *Snapshot) Replay(ctx context.Context, writes []Instant) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		indexOf := make(map[string]int, len(writes))
		var excludedHash uint64 // identifies the set of writes that are not yet applied
		for i, write := range writes {
			indexOf[write.Requested] = i
			excludedHash += xxhash.Sum64String(write.Requested)
		}
		stateAt := func(i int) *Snapshot {
			state := &Snapshot{id: fmt.Sprint(s.id, " less ", excludedHash), past: true, schema: s.schema, partitioning: s.partitioning}
			state.includes = func(write string) bool {
				index, replayed := indexOf[write]
				return (!replayed || index < i) && (s.includes == nil || s.includes(write))
			}
			s.timeline.attach(state)
			return state
		}
		for i, write := range writes {
			commit, err := s.commit(ctx, write)
			if err != nil {
				yield(Step{}, err)
				return
			}
			step := Step{Commit: commit, Before: stateAt(i)}
			excludedHash -= xxhash.Sum64String(write.Requested)
			if step.After = stateAt(i + 1); write.Archived() {
				// Knowing what the commit wrote makes a file that has gone an error.
				step.Before.id += " before " + write.Requested
				step.Before.later = append(step.Before.later, commit)
				step.After.id += " after " + write.Requested
				step.After.commits = append(step.After.commits, commit)
			} else if i == len(writes)-1 {
				step.After = s
			}
			if !yield(step, nil) {
				return
			}
		}
	}
}

// commit returns a write's metadata. It prefers the copy that the snapshot holds, since the
// archiver may have moved the file since the timeline was read.
func (s *Snapshot) commit(ctx context.Context, write Instant) (*Commit, error) {
	if at := slices.IndexFunc(s.commits, func(c *Commit) bool { return c.Requested == write.Requested }); at >= 0 {
		return s.commits[at], nil
	}
	return s.timeline.Commit(ctx, write)
}
