package reader

import (
	"context"
	"sync/atomic"
	"unique"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/packed"
	"hudiflight/reader/internal/hot"
	"hudiflight/table"
)

// HotColumns keeps the decoded columns of base files that are read often, for the readers that
// share it. A column is kept from its second full read on, if there is room.
type HotColumns struct{ store *hot.Store }

// NewHotColumns returns one that takes at most limit bytes.
func NewHotColumns(limit int64) *HotColumns { return &HotColumns{hot.New(limit)} }

// HotStats are the Bytes that hot columns take, and the Loads and Evictions of their blocks so far.
type HotStats = hot.Stats

// Stats returns the figures of this moment.
func (h *HotColumns) Stats() HotStats { return h.store.Stats() }

// A hotTableKey is all that decides the values of a table's columns, apart from the files.
type hotTableKey struct {
	location string
	settings readSettings
}

// hotTable returns what the keys of the table's files have in common.
func (r *Reader) hotTable() unique.Handle[any] {
	return unique.Make[any](hotTableKey{r.snapshot.Table().Store().Location(""), r.readSettings()})
}

func baseKey(tableKey unique.Handle[any], slice table.Slice) hot.FileKey {
	return hot.FileKey{Table: tableKey, Path: slice.Base.Path + slice.Base.Version(), Size: slice.Base.Size}
}

var lastPatchID atomic.Uint64

// hotKey stands for this patch alone. Another of the same logs may have its rows in another order.
func (p *patch) hotKey(tableKey unique.Handle[any]) hot.FileKey {
	if p.id.Load() == 0 {
		p.id.CompareAndSwap(0, lastPatchID.Add(1))
	}
	return hot.FileKey{Table: tableKey, Patch: p.id.Load()}
}

// A hotFile is a slice's base file or its merged rows, as [HotColumns] knew them when the slice was
// opened. The chunks of merged rows count as row groups.
type hotFile struct {
	key    hot.FileKey
	layout hot.Layout
	kept   *hot.File // nil if nothing of it is
}

func (r *Reader) findHot(key hot.FileKey) hotFile {
	f := hotFile{key: key, layout: hot.Layout{Columns: len(r.fields)}, kept: r.options.HotColumns.store.Find(key)}
	if f.kept != nil {
		f.layout = f.kept.Layout
	}
	return f
}

// coldColumns returns those of some columns that have a block which is not kept.
func (f *hotFile) coldColumns(columns []int) (cold []int) {
	for _, column := range columns {
		if !f.kept.HasAll(column) {
			cold = append(cold, column)
		}
	}
	return cold
}

// A hotSlice is what an open slice has in a scan with hot columns.
type hotSlice struct {
	slice        table.Slice
	base, merged hotFile // merged is zero if those rows are not to become hot
}

// openHot opens a slice for a scan with hot columns. It leaves the base file closed if there are no
// logs to merge and the filter's columns are hot: their bounds stand in for the file's statistics.
func (r *Reader) openHot(ctx context.Context, tableKey unique.Handle[any], slice table.Slice) (*openSlice, error) {
	h := &hotSlice{slice: slice}
	if slice.Base != nil {
		h.base = r.findHot(baseKey(tableKey, slice))
	}
	if h.base.kept != nil && len(slice.Logs) == 0 && h.base.coldColumns(r.needed[:r.filterColumns]) == nil {
		s := &openSlice{hot: h}
		s.users.Store(1)
		return s, nil
	}
	s, err := r.open(ctx, slice)
	if err != nil {
		return nil, err
	}
	if s.useHotBase(h); s.patch != nil {
		if h.merged = r.findHot(s.patch.hotKey(tableKey)); h.merged.kept == nil {
			for _, chunk := range s.patch.chunks {
				h.merged.layout.Groups = append(h.merged.layout.Groups, chunk.rows())
			}
		}
	}
	return s, nil
}

// useHotBase makes an open slice read its base file through hot columns.
func (s *openSlice) useHotBase(h *hotSlice) {
	if s.hot = h; s.base != nil && h.base.kept == nil {
		for _, group := range s.base.format.groups() {
			h.base.layout.Groups = append(h.base.layout.Groups, group.rows())
		}
	}
}

// isClosed reports whether hot columns stand in for the slice's base file.
func (s *openSlice) isClosed() bool { return s.base == nil && s.hot != nil && s.hot.base.kept != nil }

// hotTasks divides a slice whose base file is closed into tasks.
func (r *Reader) hotTasks(ctx context.Context, s *openSlice) []*scanTask {
	tasks := make([]*scanTask, 0, len(s.hot.base.layout.Groups))
	for group, rows := range s.hot.base.layout.Groups {
		if rows > 0 {
			newDecoder := func() decoder { return r.baseDecoder(ctx, s, group) }
			tasks = append(tasks, &scanTask{slice: s, newDecoder: newDecoder, remaining: spans{{0, rows}}, group: group})
		}
	}
	return tasks
}

// baseDecoder returns the decoder with which a scan reads a row group of a slice's base file.
func (r *Reader) baseDecoder(ctx context.Context, s *openSlice, group int) decoder {
	if s.hot == nil {
		return s.base.decoder(group, r.options.Allocator)
	}
	return newHotDecoder(ctx, r, s, &s.hot.base, group)
}

// mergedDecoder returns the decoder with which a scan reads a chunk of a slice's merged rows.
func (r *Reader) mergedDecoder(ctx context.Context, s *openSlice, chunk int) decoder {
	cold := &chunkDecoder{ctx, s.logs, s.patch, s.patch.chunks[chunk], map[int]arrow.Array{}}
	if s.hot == nil || s.hot.merged.layout.Groups == nil {
		return cold
	}
	d := newHotDecoder(ctx, r, s, &s.hot.merged, chunk)
	d.cold = cold
	return d
}

// withinBlock returns how many rows there are from a row of a row group to the end of its block.
func withinBlock(row int64) int64 { return packed.MaxRows - row%packed.MaxRows }
