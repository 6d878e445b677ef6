package cdc

import (
	"context"
	"errors"
	"iter"
	"path"
	"slices"

	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// A window is consecutive steps of a range, which are looked at together to find their runs.
type window struct {
	*Changes
	steps []table.Step
	bytes int64          // that the steps and the runs take
	order map[string]int // by requested time, a commit's index in steps

	runs      [][]*run // by step
	unbroken  map[group]*run
	histories historyFile
}

// A run is commits that do nothing to a file group but append to its logs. Comparing the group before
// and after each would merge all of its logs again each time. So a long run's changes are found at once,
// and wait in a history.
type run struct {
	group
	steps   []int   // ascending indexes into the window's
	bytes   []int64 // what each of those wrote
	history *history
	current int // the index in steps of the one that is being read
}

const (
	// The first window is short, so that the first changes come soon. Each reads all the logs that its
	// runs append to, so the later ones grow.
	firstWindowSteps = 64
	windowGrowth     = 16

	// The rough bytes of a step, and of its part in a run.
	stepBytes, runStepBytes = 1 << 10, 64
	// An archived commit is in memory only for its step, whose states copy the list of active ones.
	archivedWriteBytes, activeCommitBytes = 320, 16
)

// windows yields the range's steps. If one cannot be read, the last window has those before it, and the error.
func (c *Changes) windows(ctx context.Context) iter.Seq2[*window, error] {
	return func(yield func(*window, error) bool) {
		w, mostSteps, isFirst := c.newWindow(), firstWindowSteps, true
		flush := func(err error) bool {
			defer w.histories.close()
			return yield(w, err)
		}
		for step, err := range c.source.end.Replay(ctx, c.source.commits()[c.skip:]) {
			if err != nil {
				flush(err)
				return
			} else if isFirst && c.startsWithSnapshot {
				step.Before = nil
			}
			isFirst = false
			if w.add(step); len(w.steps) >= mostSteps || w.bytes > c.mergeSpace().SpillingBytes()/2+firstWindowSteps*stepBytes {
				if !flush(nil) {
					return
				}
				w, mostSteps = c.newWindow(), windowGrowth*len(w.steps)
			}
		}
		flush(nil)
	}
}

func (c *Changes) newWindow() *window {
	return &window{Changes: c, order: map[string]int{}, unbroken: map[group]*run{}, histories: historyFile{space: c.mergeSpace()}}
}

// add appends a step, and extends or ends the runs of its file groups.
func (w *window) add(step table.Step) {
	at, commit := len(w.steps), step.Commit
	w.steps, w.runs, w.order[commit.Requested] = append(w.steps, step), append(w.runs, nil), at
	if w.bytes += stepBytes; commit.Archived() {
		w.bytes += activeCommitBytes * int64(len(step.After.Timeline().Commits()))
	}
	if step.Before == nil || commit.IsBlank() {
		clear(w.unbroken)
		return
	}
	appended, rewritten := map[group]int64{}, groupSet{}
	for partition, ids := range commit.Replaced {
		for _, id := range ids {
			rewritten[group{partition, id}] = true
		}
	}
	for partition, writes := range commit.Writes {
		if commit.Archived() {
			w.bytes += archivedWriteBytes * int64(len(writes))
		}
		for _, write := range writes {
			if g := (group{partition, write.FileID}); isLog(write) && !commit.IsService() {
				appended[g] += write.Bytes
			} else {
				rewritten[g] = true
			}
		}
	}
	for g := range rewritten {
		delete(w.unbroken, g)
		delete(appended, g)
	}
	for g, bytes := range appended {
		if w.unbroken[g] == nil {
			w.unbroken[g] = &run{group: g}
		}
		r := w.unbroken[g]
		r.steps, r.bytes = append(r.steps, at), append(r.bytes, bytes)
		w.runs[at], w.bytes = append(w.runs[at], r), w.bytes+runStepBytes
	}
}

func isLog(write table.Write) bool {
	id, _, ok := table.ParseFileName(path.Base(write.Path))
	return ok && id == write.FileID && write.IsLog()
}

// advance moves on to a step, and returns those of its runs that have histories. It records the
// histories of the long runs that begin there.
func (w *window) advance(ctx context.Context, at int) (recorded []*run, _ error) {
	var beginning []*run
	for _, r := range w.runs[at] {
		if r.current, _ = slices.BinarySearch(r.steps, at); r.current == 0 && len(r.steps) >= w.shortestRun {
			beginning = append(beginning, r)
		}
	}
	_, err := parallel.Map(beginning, func(r *run) (struct{}, error) {
		// A run without a history is compared commit by commit. If a file is damaged, that delivers
		// the commits before the one that needs it, and then fails.
		if history, err := w.record(ctx, r); err == nil {
			r.history = history
		}
		return struct{}{}, ctx.Err()
	})
	for _, r := range w.runs[at] {
		if r.history != nil {
			recorded = append(recorded, r)
		}
	}
	return recorded, err
}

var errNotOneSlice = errors.New("the file group has no slice after the run, or had another before it")

// sliceAfter returns the slice that a run has appended to.
func (w *window) sliceAfter(ctx context.Context, r *run) (table.Slice, error) {
	first, last, groups := w.steps[r.steps[0]], w.lastStep(r), map[string][]string{r.partition: {r.fileID}}
	before, err := first.Slices(ctx, first.Before, groups, w.options.Index.Files)
	if err != nil {
		return table.Slice{}, err
	}
	after, err := last.Slices(ctx, last.After, groups, w.options.Index.Files)
	if err != nil {
		return table.Slice{}, err
	} else if len(after) == 0 || basePath(before) != basePath(after) {
		return table.Slice{}, errNotOneSlice
	}
	return after[0], nil
}

func (w *window) lastStep(r *run) table.Step { return w.steps[r.steps[len(r.steps)-1]] }

func basePath(found []table.Slice) string {
	if len(found) == 0 || found[0].Base == nil {
		return ""
	}
	return found[0].Base.Path
}
