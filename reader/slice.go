package reader

import (
	"context"
	"sync/atomic"

	"hudiflight/table"
)

// An openSlice is a slice whose logs have been merged. Its rows are those of the base file
// except hiddenBase, plus the patch's merged rows except hiddenMerged.
type openSlice struct {
	base       *source // nil if the group has only logs, or if hot columns stand in for the file
	hiddenBase rowSet
	hot        *hotSlice // nil if the scan has no hot columns

	logs         *sliceLogs // logs and patch are nil if no log block is visible
	patch        *patch
	hiddenMerged rowSet

	users atomic.Int32 // a reference count; the last release closes the files
}

func (r *Reader) open(ctx context.Context, slice table.Slice) (_ *openSlice, err error) {
	s := &openSlice{}
	s.users.Store(1)
	if slice.Base != nil {
		if s.base, err = r.openBaseBesideLogs(ctx, slice); err != nil {
			return nil, err
		}
	}
	if s.logs, err = r.openLogs(ctx, slice, s.base); s.logs != nil {
		if s.patch, err = s.logs.patch(ctx); err == nil {
			s.hiddenBase = s.patch.superseded
		}
	}
	if err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (s *openSlice) release() {
	if s.users.Add(-1) > 0 {
		return
	}
	if s.base != nil {
		s.base.file.Close()
	}
	if s.patch != nil {
		s.patch.release()
	}
}

// A scanTask is rows that one decoder can read: some of a row group, or of a chunk of merged
// rows.
type scanTask struct {
	slice      *openSlice
	newDecoder func() decoder
	remaining  spans // guarded by Scan.mu
	// hidden holds the rows to leave out. It numbers the rows of the whole file or patch, in
	// which the task's row group or chunk starts at firstRow.
	hidden   rowSet
	firstRow int64
	group    int // the row group, or patchGroup
	searcher *taskSearcher
}

// patchGroup stands for the row group of merged rows.
const patchGroup = -1

// tasks divides a slice into tasks, leaving out the base rows that statistics rule out.
func (r *Reader) tasks(ctx context.Context, s *openSlice) ([]*scanTask, error) {
	if s.isClosed() {
		return r.hotTasks(ctx, s), nil
	}
	var tasks []*scanTask
	if s.base != nil {
		for group, rows := range s.base.format.groups() {
			remaining, err := r.candidates(ctx, s.base, group)
			if err != nil {
				return nil, table.FileError(s.base.name, err)
			} else if len(remaining) > 0 {
				newDecoder := func() decoder { return r.baseDecoder(ctx, s, group) }
				tasks = append(tasks, &scanTask{s, newDecoder, remaining, s.hiddenBase, rows.first, group, nil})
			}
		}
	}
	if s.patch == nil || s.patch.rows() == 0 {
		return tasks, nil
	}
	for i, chunk := range s.patch.chunks {
		newDecoder := func() decoder { return r.mergedDecoder(ctx, s, i) }
		tasks = append(tasks, &scanTask{s, newDecoder, spans{{0, chunk.rows()}}, s.hiddenMerged, chunk.first, patchGroup, nil})
	}
	return tasks, nil
}
