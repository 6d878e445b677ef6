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
func (t *Timeline) CompletionClock() bool { return t.ordersByCompletion() }

// A Step is a commit with the states on either side of it.
type Step struct {
	Commit        *Commit
	Before, After *Snapshot

	start, end *Snapshot // the states before and after the whole replay
	applied    string    // the latest checkpoint among the writes replayed so far, this one included
}

// Replay starts from the snapshot without the given writes, applies them one by one in the
// given order, and yields a step for each. Every state has the snapshot's schema. The caller
// must check that the cleaner has kept the files of those states: see
// [Timeline.CleanedBefore].
func (s *Snapshot) Replay(ctx context.Context, writes []Instant) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		r := newReplay(s, writes)
		step := Step{start: r.state(), end: s}
		for i, write := range writes {
			var err error
			if step.Commit, err = r.commit(ctx, write); err != nil {
				yield(Step{}, err)
				return
			}
			step.Before = r.state()
			r.apply(write)
			step.After, step.applied = r.state(), max(step.applied, write.Checkpoint())
			if write.Archived() {
				// Knowing what the commit wrote makes a file that has gone an error.
				step.Before.id += " before " + write.Requested
				step.Before.later = append(step.Before.later, step.Commit)
				step.After.id += " after " + write.Requested
				step.After.commits = append(step.After.commits, step.Commit)
			} else if i == len(writes)-1 {
				step.After = s
			}
			if !yield(step, nil) {
				return
			}
		}
	}
}

// A replay tracks which writes have been applied, so that a state can be made without a pass
// over the timeline.
type replay struct {
	end     *Snapshot
	order   map[string]int // by requested time, a write's place among the replayed ones
	applied int
	// excludedHash identifies the set of writes that are not yet applied.
	excludedHash uint64

	active map[string]int // by requested time, a commit's index among the timeline's
	// The state includes so many of the timeline's commits, all of them before the index reach.
	included, reach int
}

func newReplay(end *Snapshot, writes []Instant) *replay {
	r := &replay{end: end, order: make(map[string]int, len(writes)), active: make(map[string]int, len(end.timeline.commits))}
	for i, write := range writes {
		r.order[write.Requested] = i
		r.excludedHash += xxhash.Sum64String(write.Requested)
	}
	for i, commit := range end.timeline.commits {
		r.active[commit.Requested] = i
		if _, replayed := r.order[commit.Requested]; !replayed {
			r.include(commit.Requested)
		}
	}
	return r
}

func (r *replay) apply(write Instant) {
	r.applied++
	r.excludedHash -= xxhash.Sum64String(write.Requested)
	r.include(write.Requested)
}

func (r *replay) include(write string) {
	if at, active := r.active[write]; active && r.end.Sees(write) {
		r.included, r.reach = r.included+1, max(r.reach, at+1)
	}
}

// state returns the snapshot with the writes that have been applied so far.
func (r *replay) state() *Snapshot {
	end, t, applied := r.end, r.end.timeline, r.applied
	s := &Snapshot{timeline: t, id: fmt.Sprint(end.id, " less ", r.excludedHash), past: true, schema: end.schema, partitioning: end.partitioning}
	s.includes = func(write string) bool {
		place, replayed := r.order[write]
		return (!replayed || place < applied) && (end.includes == nil || end.includes(write))
	}
	if r.included == r.reach {
		s.commits, s.later = slices.Clip(t.commits[:r.reach]), slices.Clip(t.commits[r.reach:])
	} else {
		t.attach(s) // A commit that appeared late leaves a gap until it is applied.
	}
	return s
}

// commit returns a write's metadata. It prefers the copy that the timeline holds, since the
// archiver may have moved the file since the timeline was read.
func (r *replay) commit(ctx context.Context, write Instant) (*Commit, error) {
	if at, active := r.active[write.Requested]; active {
		return r.end.timeline.commits[at], nil
	}
	return r.end.timeline.Commit(ctx, write)
}
