package reader

import (
	"context"
	"slices"
	"sync"

	"hudiflight/internal/fault"
	"hudiflight/table"
)

// minSplitRows is the fewest rows that are worth splitting between two cursors. A split is not
// free: the second cursor decodes each column's dictionary, and one of its pages, again.
const minSplitRows = 100_000

// Slices is a sequence of slices that may be found lazily. At is called concurrently.
type Slices interface {
	At(ctx context.Context, i int) (slice table.Slice, ok bool, err error)
}

// A Scan shares the rows of some slices among any number of cursors. Each row goes to one
// cursor, in no particular order. A scan has no goroutines: all work happens in [Cursor.Next],
// so a consumer that pauses holds no more than its open pages.
type Scan struct {
	ctx    context.Context
	reader *Reader
	open   func(i int) (*openSlice, error) // returns nil after the last slice
	// arrange, if set, may reorder, narrow and drop the tasks of the i'th slice.
	arrange func(i int, tasks []*scanTask) []*scanTask

	mu        sync.Mutex
	opened    sync.Cond // signalled when opening falls
	opening   int       // how many slices are being opened
	nextSlice int
	exhausted bool
	waiting   []*scanTask
	running   []*scanTask
	err       error
}

// Scan starts a parallel read. Close the scan after all of its cursors.
func (r *Reader) Scan(ctx context.Context, all Slices) *Scan {
	open := r.open
	if r.options.HotColumns != nil {
		r.options.HotColumns.store.BeginScan()
		tableKey := r.hotTable()
		open = func(ctx context.Context, slice table.Slice) (*openSlice, error) {
			return r.openHot(ctx, tableKey, slice)
		}
	}
	return newScan(ctx, r, func(i int) (*openSlice, error) {
		slice, ok, err := all.At(ctx, i)
		if !ok || err != nil {
			return nil, err
		}
		return open(ctx, slice)
	})
}

func newScan(ctx context.Context, r *Reader, open func(int) (*openSlice, error)) *Scan {
	s := &Scan{ctx: ctx, reader: r, open: open}
	s.opened.L = &s.mu
	return s
}

// Close gives up the rows that no cursor has taken.
func (s *Scan) Close() {
	for _, task := range s.waiting {
		task.slice.release()
	}
	s.waiting = nil
}

// take returns the next task for a cursor, or nil when none is left.
func (s *Scan) take() (*scanTask, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil {
		switch {
		case len(s.waiting) > 0:
			task := s.waiting[0]
			s.waiting, s.running = s.waiting[1:], append(s.running, task)
			return task, nil
		case !s.exhausted:
			s.openNext()
		case s.splitLargest():
		case s.opening > 0:
			s.opened.Wait()
		default:
			return nil, nil
		}
	}
	return nil, s.err
}

// openNext opens the next slice and queues its tasks. It is called with s.mu held, and
// releases it meanwhile.
func (s *Scan) openNext() {
	i := s.nextSlice
	s.nextSlice++
	s.opening++
	s.mu.Unlock()
	tasks, ok, err := s.tasksOf(i)
	s.mu.Lock()
	s.opening--
	s.opened.Broadcast()
	s.waiting, s.exhausted = append(s.waiting, tasks...), s.exhausted || !ok
	if s.err == nil {
		s.err = err
	}
}

func (s *Scan) tasksOf(i int) (tasks []*scanTask, ok bool, err error) {
	defer fault.Recover(&err)
	slice, err := s.open(i)
	if slice == nil {
		return nil, false, err
	}
	defer slice.release()
	if tasks, err = s.reader.tasks(s.ctx, slice); s.arrange != nil {
		tasks = s.arrange(i, tasks)
	}
	slice.users.Add(int32(len(tasks)))
	return tasks, true, err
}

// splitLargest queues half of what the busiest cursor has left, so that all
// cores decode even when there is a single row group.
func (s *Scan) splitLargest() bool {
	if len(s.running) == 0 {
		return false
	}
	largest := slices.MaxFunc(s.running, func(a, b *scanTask) int { return int(a.remaining.rows() - b.remaining.rows()) })
	rows := largest.remaining.rows()
	if rows < minSplitRows {
		return false
	}
	half := *largest
	largest.remaining, half.remaining = largest.remaining.cut(rows / 2)
	half.slice.users.Add(1)
	s.waiting = append(s.waiting, &half)
	return true
}

// advance claims up to n consecutive rows of a running task.
func (s *Scan) advance(task *scanTask, n int) (span, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(task.remaining) == 0 || task.searcher.isDone(task) {
		task.remaining = nil
		return span{}, false
	}
	next := &task.remaining[0]
	claimed := span{next.first, min(next.end, next.first+int64(n))}
	if task.slice.hot != nil {
		claimed.end = min(claimed.end, next.first+withinBlock(next.first))
	}
	if next.first = claimed.end; next.rows() == 0 {
		task.remaining = task.remaining[1:]
	}
	return claimed, true
}

// retreat gives back the rows that advance last claimed.
func (s *Scan) retreat(task *scanTask, rows span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	remaining := spans{rows}
	for _, later := range task.remaining {
		remaining = remaining.add(later)
	}
	task.remaining = remaining
}

func (s *Scan) rowsLeft(task *scanTask) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return task.remaining.rows()
}

func (s *Scan) finish(task *scanTask) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = slices.DeleteFunc(s.running, func(other *scanTask) bool { return other == task })
	task.slice.release()
}
