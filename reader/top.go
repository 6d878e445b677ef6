package reader

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"hudiflight/filter"
	"hudiflight/table"
)

// A BoundedSlice is a slice, and a range that covers its values in the column of an [Order].
type BoundedSlice struct {
	Slice  *table.Slice
	Values *filter.Range
}

// TopRows says where the first rows of an [Order] are. It never changes.
type TopRows struct {
	// Filter holds for all of them.
	Filter filter.Expr
	// Slices are those that have some.
	Slices SliceList
	// Searched is how many slices had to be opened to find them.
	Searched int

	// places has, for each of Slices, the rows that may have some, or nil for all of its rows.
	places [][]place
}

// A place is some rows of a row group, and a rank before which none of them comes.
type place struct {
	slice, group int
	rows         span
	best         rank
}

// FindTop finds the first rows in an order, among those that pass an exact filter. It reads no
// columns but the order's and the filter's, with some goroutines.
//
// The slices must be sorted by [Order.Compare]. It visits them, and the row groups in each, best
// bound first, and stops when the bounds prove that no others have a wanted row.
func FindTop(ctx context.Context, snapshot *table.Snapshot, options Options, order Order, all []BoundedSlice, workers int) (*TopRows, error) {
	options.Columns, options.Advisory, options.Packed = []string{order.Column}, false, false
	r, err := New(snapshot, options)
	if err != nil {
		return nil, err
	}
	t := &topSearch{all: all, searched: map[int]bool{}, cutOff: cutOff{Order: order}, column: r.needed[r.output[0]], helpers: workers - 1}
	t.workers, ctx = errgroup.WithContext(ctx)
	t.scan = r.Scan(ctx, t)
	t.scan.arrange = t.arrange
	defer t.scan.Close()
	t.workers.Go(t.work)
	if err := t.workers.Wait(); err != nil {
		return nil, err
	}
	return t.result(), nil
}

// A topSearch is the state of [FindTop].
type topSearch struct {
	all     []BoundedSlice
	scan    *Scan
	cutOff  cutOff
	column  int
	workers *errgroup.Group
	helpers int // the workers besides the first
	steps   atomic.Int64

	mu       sync.Mutex
	searched map[int]bool // the slices that were opened
	places   []place
}

// At implements [Slices]. They end at the first that cannot change the cut-off.
func (t *topSearch) At(_ context.Context, i int) (table.Slice, bool, error) {
	if i >= len(t.all) || !t.goesOn(t.cutOff.best(t.all[i].Values)) {
		return table.Slice{}, false, nil
	}
	return *t.all[i].Slice, true, nil
}

// goesOn reports whether to open a slice or read a batch, given a bound on its rows. The first
// slice's first batch often settles the matter, so the helpers start only at the step after those two.
func (t *topSearch) goesOn(bound rank) bool {
	improves, _ := t.cutOff.admits(bound)
	if improves && t.steps.Add(1) == 3 {
		for range t.helpers {
			t.workers.Go(t.work)
		}
	}
	return improves
}

// work only drives the scan, whose tasks show their batches to the search.
func (t *topSearch) work() error {
	cursor := t.scan.Cursor()
	defer cursor.Close()
	for {
		batch, err := cursor.Next()
		if batch == nil {
			return err
		}
		batch.Release()
	}
}

// arrange sorts the tasks of a slice by their bounds.
func (t *topSearch) arrange(slice int, tasks []*scanTask) []*scanTask {
	var base *source
	if len(tasks) > 1 {
		if base = tasks[0].slice.base; base == nil && tasks[0].group != patchGroup { // Its columns are hot.
			if base, _ = t.scan.reader.openBase(t.scan.ctx, *t.all[slice].Slice); base != nil { // The slice's own bound will do too.
				defer base.file.Close()
			}
		}
	}
	for _, task := range tasks {
		bounds := []rank{t.cutOff.best(t.all[slice].Values)}
		if base != nil && task.group != patchGroup {
			bounds = append(bounds, t.cutOff.best(new(base.groupSummary(task.group, t.column).Values)))
		}
		task.searcher = &taskSearcher{t, slice, slices.MaxFunc(bounds, t.cutOff.compare)}
	}
	slices.SortStableFunc(tasks, func(a, b *scanTask) int { return t.cutOff.compare(a.searcher.bound, b.searcher.bound) })
	t.mu.Lock()
	defer t.mu.Unlock()
	t.searched[slice] = true
	return tasks
}

// A taskSearcher ties a task to a search. It is nil for the tasks of other scans.
type taskSearcher struct {
	search *topSearch
	slice  int
	bound  rank
}

// isDone reports whether the remaining rows of a task cannot change the cut-off. They may still tie with it.
func (s *taskSearcher) isDone(task *scanTask) bool {
	if s == nil || s.search.goesOn(s.bound) {
		return false
	} else if _, wanted := s.search.cutOff.admits(s.bound); wanted {
		s.search.record(place{s.slice, task.group, span{task.remaining[0].first, task.remaining[len(task.remaining)-1].end}, s.bound})
	}
	return true
}

// show takes the batch, or nil, that some rows of a task gave.
func (s *taskSearcher) show(task *scanTask, rows span, batch arrow.RecordBatch) {
	if s == nil || batch == nil {
		return
	}
	if best, wanted := s.search.cutOff.show(batch.Column(0)); wanted {
		s.search.record(place{s.slice, task.group, rows, best})
	}
}

func (t *topSearch) record(p place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.places = append(t.places, p)
}

func (t *topSearch) result() *TopRows {
	top, c := &TopRows{Searched: len(t.searched)}, &t.cutOff
	if c.full {
		top.Filter = c.upTo(c.last, true)
	}
	slices.SortFunc(t.places, func(a, b place) int { return cmp.Compare(a.rows.first, b.rows.first) })
	placesIn := map[int][]place{}
	for _, p := range t.places {
		if !c.full || c.compare(p.best, c.last) <= 0 {
			placesIn[p.slice] = append(placesIn[p.slice], p)
		}
	}
	for i, slice := range t.all {
		if c.full && c.compare(c.best(slice.Values), c.last) > 0 {
			break
		} else if placesIn[i] != nil || c.Ties && !t.searched[i] {
			top.Slices, top.places = append(top.Slices, *slice.Slice), append(top.places, placesIn[i])
		}
	}
	return top
}

// ScanTop is [Reader.Scan] for the rows that [FindTop] found, and some others near them. To leave
// out most of those, give the reader [TopRows.Filter] too.
func (r *Reader) ScanTop(ctx context.Context, top *TopRows) *Scan {
	scan := r.Scan(ctx, top.Slices)
	scan.arrange = func(slice int, tasks []*scanTask) []*scanTask {
		return slices.DeleteFunc(tasks, func(task *scanTask) bool {
			task.remaining = rowsIn(top.places[slice], task)
			return len(task.remaining) == 0
		})
	}
	return scan
}

// rowsIn returns those of a task's rows that lie in some places, which are in the order of their rows.
func rowsIn(places []place, task *scanTask) (kept spans) {
	if places == nil {
		return task.remaining
	} else if task.group == patchGroup { // Merged rows may come in another order if the patch is built again.
		if slices.ContainsFunc(places, func(p place) bool { return p.group == patchGroup }) {
			return task.remaining
		}
		return nil
	}
	for _, p := range places {
		for _, rows := range task.remaining {
			both := span{max(rows.first, p.rows.first), min(rows.end, p.rows.end)}
			if p.group == task.group && both.rows() > 0 {
				kept = kept.add(both)
			}
		}
	}
	return kept
}
