package cdc

import (
	"cmp"
	"context"
	"maps"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// maxWorkers bounds how many file groups one read compares at once.
const maxWorkers = 8

// A task asks for one file group's deletes, its inserts and updates, or both.
type task struct {
	before, after *table.Slice // nil where the group does not exist
	run           *run         // if set, its history has the changes, and there are no slices
	deletes       bool
	upserts       bool
}

// readStep yields the changes of one commit of a window. With no state before it, all rows are inserts.
func (c *Changes) readStep(ctx context.Context, w *window, at int, yield func(arrow.RecordBatch) bool) error {
	step := w.steps[at]
	if step.Before != nil && step.Commit.IsService() {
		if changes, err := c.mayChangeRows(ctx, step); !changes {
			return cmp.Or(err, ctx.Err())
		}
	}
	runs, err := w.advance(ctx, at)
	if err != nil {
		return err
	}
	phases, err := c.planTasks(ctx, step, runs)
	if err == nil && step.Commit.Archived() {
		err = cmp.Or(step.Before, step.After).CheckKept(ctx)
	}
	for _, tasks := range phases {
		if err == nil && len(tasks) > 0 {
			err = c.run(ctx, step, tasks, yield)
		}
	}
	return err
}

// planTasks returns the tasks of a commit in two phases. A row can move to another file group,
// and its delete must come before its insert. So the first phase reports the deletes that may
// be such moves, and the second everything else. runs are those whose histories include the commit.
func (c *Changes) planTasks(ctx context.Context, step table.Step, runs []*run) (phases [2][]task, err error) {
	touched, withDeletes := groupSet{}, groupsWithDeletes(step.Commit)
	touched.addWrites(step.Commit)
	maps.Copy(touched, withDeletes)
	mayMove := len(touched) > 1 && step.Commit.Operation != "DELETE"
	for _, r := range runs {
		delete(touched, r.group)
		if r.history.has(deletesOf(r.current)) {
			phases[0] = append(phases[0], task{run: r, deletes: true})
		}
		phases[1] = append(phases[1], task{run: r, upserts: true})
	}
	slicesIn := func(state *table.Snapshot) ([]table.Slice, error) {
		if step.Before == nil || step.Commit.IsBlank() { // Any group may have changed.
			return c.options.Index.Locate(state, fileindex.Query{}).All(ctx)
		}
		return step.Slices(ctx, state, touched.byPartition(), c.options.Index.Files)
	}
	var before []table.Slice
	if step.Before != nil {
		if before, err = slicesIn(step.Before); err != nil {
			return phases, err
		}
	}
	after, err := slicesIn(step.After)
	if err != nil {
		return phases, err
	}
	unpaired := make(map[group]*table.Slice, len(before))
	for i, slice := range before {
		unpaired[group{slice.Partition, slice.FileID}] = &before[i]
	}
	for i, slice := range after {
		g := group{slice.Partition, slice.FileID}
		t := task{before: unpaired[g], after: &after[i], deletes: true, upserts: true}
		if t.before != nil && (step.Commit.IsBlank() || withDeletes[g] && mayMove) {
			phases[0], t.deletes = append(phases[0], task{before: t.before, after: t.after, deletes: true}), false
		}
		phases[1] = append(phases[1], t)
		delete(unpaired, g)
	}
	for i, slice := range before {
		if unpaired[group{slice.Partition, slice.FileID}] != nil {
			phases[0] = append(phases[0], task{before: &before[i], deletes: true})
		}
	}
	return phases, nil
}

// run runs tasks in parallel and yields their batches. It returns only after all its
// goroutines have ended.
func (c *Changes) run(ctx context.Context, step table.Step, tasks []task, yield func(arrow.RecordBatch) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	workers, ctx := errgroup.WithContext(ctx)
	count := min(2*runtime.GOMAXPROCS(0), maxWorkers, len(tasks)) // More than the cores, so that none idles at the end.
	queue, batches := make(chan task, len(tasks)), make(chan arrow.RecordBatch, count)
	for _, t := range tasks {
		queue <- t
	}
	close(queue)
	for range count {
		workers.Go(func() (err error) {
			defer fault.Recover(&err)
			d := differ{Changes: c, step: step, out: batches, workers: int64(count)}
			for t := range queue {
				if err := d.diff(ctx, t); err != nil {
					return err
				}
			}
			return nil
		})
	}
	var err error
	go func() {
		err = workers.Wait()
		close(batches)
	}()
	defer func() {
		cancel()
		for batch := range batches {
			batch.Release()
		}
	}()
	for batch := range batches {
		more := yield(batch)
		if batch.Release(); !more {
			return errStopped
		}
	}
	return err
}
